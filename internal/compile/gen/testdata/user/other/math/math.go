// Package math has the name of a standard one.
package math

const Pi = 3

func Abs(x float64) float64 { return x }
