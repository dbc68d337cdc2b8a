// Package other has a type that no other package can name.
package other

type count int

var Count count
