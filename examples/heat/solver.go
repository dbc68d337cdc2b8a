package main

import (
	"math"

	"github.com/strided/strided"
)

//go:generate go tool stridedgen

// r is the diffusivity times the time step over the squared spacing. The scheme is
// stable up to 1/6.
const r = 0.125

// state is all that a checkpoint must hold. The walls of the cube stay at zero.
type state struct {
	Step int
	U    *strided.View[float64]
	Next *strided.View[float64] `checkpoint:"-"` // every step overwrites it
}

func newState(n int) *state {
	s := &state{U: strided.New[float64](strided.Right, n, n, n).WithLabel("temperature")}
	s.Next = strided.NewLike[float64](s.U).WithLabel("temperature")
	inner := strided.Trim(1, 1)
	strided.Copy(s.U.Slice(inner, inner, inner), s.analytic().Slice(inner, inner, inner))
	return s
}

func (s *state) advance(indexed bool) {
	if indexed {
		stepByIndexFast(s.Next, s.U)
	} else {
		stepByCombine(s.Next, s.U)
	}
	s.U, s.Next = s.Next, s.U
	s.Step++
}

// stepByIndex is the stencil, an element at a time. The mark has go generate write
// stepByIndexFast, which does the same in vector code on every core.
//
//strided:compile
func stepByIndex(next, u *strided.View[float64]) {
	n := u.Extent(0)
	for i := 1; i < n-1; i++ {
		for j := 1; j < n-1; j++ {
			for k := 1; k < n-1; k++ {
				around := u.At(i-1, j, k) + u.At(i+1, j, k) + u.At(i, j-1, k) + u.At(i, j+1, k) + u.At(i, j, k-1) + u.At(i, j, k+1)
				next.Set((1-6*r)*u.At(i, j, k)+r*around, i, j, k)
			}
		}
	}
}

// stepByCombine is the same stencil, as a weighted sum of shifted views.
func stepByCombine(next, u *strided.View[float64]) {
	in, lo, hi := strided.Trim(1, 1), strided.Trim(0, 2), strided.Trim(2, 0)
	strided.Combine(next.Slice(in, in, in),
		strided.Scaled(1-6*r, u.Slice(in, in, in)),
		strided.Scaled(r, u.Slice(lo, in, in)), strided.Scaled(r, u.Slice(hi, in, in)),
		strided.Scaled(r, u.Slice(in, lo, in)), strided.Scaled(r, u.Slice(in, hi, in)),
		strided.Scaled(r, u.Slice(in, in, lo)), strided.Scaled(r, u.Slice(in, in, hi)))
}

func (s *state) spacing() float64 { return 1 / float64(s.U.Extent(0)-1) }

// analytic returns sin(πx)·sin(πy)·sin(πz)·exp(-3π²t) at the present time.
func (s *state) analytic() *strided.View[float64] {
	h := s.spacing()
	decay := math.Exp(-3 * math.Pi * math.Pi * r * h * h * float64(s.Step))
	wave := func(i int) float64 { return math.Sin(math.Pi * h * float64(i)) }
	exact := strided.NewLike[float64](s.U)
	exact.FillFunc(func(i []int) float64 { return decay * wave(i[0]) * wave(i[1]) * wave(i[2]) })
	return exact
}

func (s *state) error() float64 {
	difference := s.analytic()
	strided.Sub(difference, difference, s.U)
	return max(strided.Max(difference), -strided.Min(difference))
}

// tolerance is what a scheme of second order should stay within.
func (s *state) tolerance() float64 { return s.spacing() * s.spacing() }
