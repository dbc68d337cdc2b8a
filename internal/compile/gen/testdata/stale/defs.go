package main

import . "math"

const (
	first = iota
	second
)

const (
	base   = 2
	scale  = 2 * base
	unused = 1
	rounds = 1
)

type (
	cell struct {
		pad [width]float64
		x   float64
	}
	point struct{}
	model struct {
		point
		log *logger
	}
	logger struct{ lines int }
)

const width = 1

const offset = 5

var table = [2]float64{1, 2}

func helper(x float64) float64 { return deeper(x) }
func deeper(x float64) float64 { return x + 1 }
func size(x float64) float64   { return Abs(x) }
func gain() float64            { return 1 }

func (point) weight() float64 { return 1 }

func (point) shift(x float64) float64 { return x - 7 }

type wrapper struct{ point }

func apply[F interface{ shift(float64) float64 }](x float64) float64 {
	var f F
	return f.shift(x)
}
