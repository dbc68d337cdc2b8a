package loops

import "github.com/strided/strided"

// A point is a sample of the output, which takes 31 taps.
var firJob = Job{"fir", smallAndLarge(8000, 5_000_000), func(d *Data, n int) Work {
	const length = 31
	out, in := zeros[float32](d, n), uniform[float32](d, -1, 1, n+length-1)
	taps := table[float32](d, -1, 1, length)
	return Work{
		Plain:  func() { fir(out, in, taps) },
		Fast:   func() { firFast(out, in, taps) },
		Points: n, Numbers: []float64{float64(n), length},
	}
}}

// fir is a filter with a finite impulse response.
//
//strided:compile
func fir(out, in *V32, taps []float32) {
	for i := range out.Extent(0) {
		var sum float32
		for k, tap := range taps {
			sum += tap * in.At(i+len(taps)-1-k)
		}
		out.Set(sum, i)
	}
}

type phasor struct{ re, im float32 }

var mixJob = Job{"mix", smallAndLarge(4000, 4_000_000), func(d *Data, n int) Work {
	signal := func() *strided.View[phasor] {
		return filled(d, func(int) phasor { return phasor{float32(d.between(-1, 1)), float32(d.between(-1, 1))} }, n)
	}
	out, a, b := signal(), signal(), signal()
	return Work{
		Plain:  func() { mix(out, a, b) },
		Fast:   func() { mixFast(out, a, b) },
		Points: n, Numbers: []float64{float64(n)},
	}
}}

// mix multiplies two complex signals.
//
//strided:compile
func mix(out, a, b *strided.View[phasor]) {
	for i := range out.Extent(0) {
		p, q := a.At(i), b.At(i)
		out.Set(phasor{p.re*q.re - p.im*q.im, p.re*q.im + p.im*q.re}, i)
	}
}
