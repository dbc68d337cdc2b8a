package main

import "github.com/strided/strided"

//go:generate go tool stridedgen

// The lattice Boltzmann method sees a fluid as crowds of particles on a grid. In each step, a crowd
// hops to one of the eight cells around it, or rests. These are the nine directions ("D2Q9"):
//
//	6 2 5
//	3 0 1
//	7 4 8
var (
	hopX     = [9]int{0, 1, 0, -1, 0, 1, -1, -1, 1}
	hopY     = [9]int{0, 0, 1, 0, -1, 1, 1, -1, -1}
	opposite = [9]int{0, 3, 4, 1, 2, 7, 8, 5, 6}
	// weight is each direction's share of a fluid at rest.
	weight = [9]float64{4. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 36, 1. / 36, 1. / 36, 1. / 36}
)

// lidSpeed is in cells a step. It must stay well below the speed of sound, which is 0.577.
const lidSpeed = 0.1

// step advances the fluid. f.At(q, y, x) is the crowd in cell y, x that is heading in direction q.
//
// The mark below has go generate write stepFast, which does the same in vector code on every core.
//
//strided:compile
func step(next, f *strided.View[float64], viscosity float64) {
	n := f.Extent(1)
	rate := 1 / (3*viscosity + 0.5)
	for y := range n {
		for x := range n {
			// The crowds arrive...
			var crowds [9]float64
			for q := range 9 {
				crowds[q] = arriving(f, q, y, x)
			}
			// ...and collide, which brings them nearer to equilibrium.
			density, u, v := moments(crowds)
			for q := range 9 {
				next.Set(crowds[q]+rate*(equilibrium(q, density, u, v)-crowds[q]), q, y, x)
			}
		}
	}
}

// arriving returns the crowd that reaches cell y, x heading in direction q.
func arriving(f *strided.View[float64], q, y, x int) float64 {
	n := f.Extent(1)
	fromY, fromX := y-hopY[q], x-hopX[q]
	switch {
	case fromY >= n: // It left this cell and bounced off the lid, which pushed it along.
		return f.At(opposite[q], y, x) + 6*weight[q]*float64(hopX[q])*lidSpeed
	case fromY < 0 || fromX < 0 || fromX >= n: // It bounced off a wall.
		return f.At(opposite[q], y, x)
	default:
		return f.At(q, fromY, fromX)
	}
}

// moments returns the density of a cell, and its velocity to the right and upwards.
func moments(crowds [9]float64) (density, u, v float64) {
	for q := range 9 {
		density += crowds[q]
		u += float64(hopX[q]) * crowds[q]
		v += float64(hopY[q]) * crowds[q]
	}
	return density, u / density, v / density
}

// equilibrium returns the crowd in direction q that collisions would leave unchanged.
func equilibrium(q int, density, u, v float64) float64 {
	along := 3 * (float64(hopX[q])*u + float64(hopY[q])*v)
	return weight[q] * density * (1 + along + 0.5*along*along - 1.5*(u*u+v*v))
}
