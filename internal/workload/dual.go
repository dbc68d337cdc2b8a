package workload

import (
	"gonum.org/v1/gonum/num/dual"

	"github.com/strided/strided"
	"github.com/strided/strided/autodiff"
)

// Derivatives is the 7-point stencil with a derivative, against the value alone.
func Derivatives() []Job {
	job := func(name string, n int, ours func(dst, src autodiff.Pair) func(), alone func(dst, src grid) func()) Job {
		return Job{"op=autodiff." + name, "the value alone", 2.5, func(string) Pair {
			random := func() grid { return Random[float64](strided.Right, n, n, n) }
			dst, src := autodiff.Pair{Value: random(), Tangent: random()}, autodiff.Pair{Value: random(), Tangent: random()}
			return Pair{Ours: ours(dst, src), Baseline: alone(dst.Value, src.Value), Bytes: size(dst.Value)}
		}}
	}
	combining := func(emag float64) func(dst, src autodiff.Pair) func() {
		return func(dst, src autodiff.Pair) func() {
			inner := strided.Trim(1, 1)
			interior, terms := dst.Slice(inner, inner, inner), Stencil(src, autodiff.Pair.Slice, func(w float64, p autodiff.Pair) autodiff.Term {
				return autodiff.Scaled(dual.Number{Real: w, Emag: emag}, p)
			})
			return func() { autodiff.Combine(interior, terms...) }
		}
	}
	return []Job{
		job("At", Side, func(d, s autodiff.Pair) func() { return func() { dualAt(d, s, Side) } }, func(d, s grid) func() { return func() { at3(d, s, Side) } }),
		job("Ref3", Side, func(d, s autodiff.Pair) func() { return func() { dualRef(d, s, Side) } }, func(d, s grid) func() { return func() { numbered3(d, s, Side) } }),
		job("Combine/side=50/weights=constant", 50, combining(0), combine),
		job("Combine/side=50/weights=varying", 50, combining(1), combine),
		job("Combine/side=258/weights=constant", 258, combining(0), combine),
		job("Combine/side=258/weights=varying", 258, combining(1), combine),
	}
}

func dualAt(d, s autodiff.Pair, n int) {
	for i := 1; i < n-1; i++ {
		for j := 1; j < n-1; j++ {
			for k := 1; k < n-1; k++ {
				around := dual.Add(dual.Add(s.At(i-1, j, k), s.At(i+1, j, k)), dual.Add(s.At(i, j-1, k), s.At(i, j+1, k)))
				around = dual.Add(around, dual.Add(s.At(i, j, k-1), s.At(i, j, k+1)))
				d.Set(dual.Add(dual.Scale(0.4, s.At(i, j, k)), dual.Scale(0.1, around)), i, j, k)
			}
		}
	}
}

func dualRef(d, s autodiff.Pair, n int) {
	for i := 1; i < n-1; i++ {
		for j := 1; j < n-1; j++ {
			for k := 1; k < n-1; k++ {
				around := dual.Add(autodiff.Ref3(s, i-1, j, k).Get(), autodiff.Ref3(s, i+1, j, k).Get())
				around = dual.Add(around, dual.Add(autodiff.Ref3(s, i, j-1, k).Get(), autodiff.Ref3(s, i, j+1, k).Get()))
				around = dual.Add(around, dual.Add(autodiff.Ref3(s, i, j, k-1).Get(), autodiff.Ref3(s, i, j, k+1).Get()))
				autodiff.Ref3(d, i, j, k).Set(dual.Add(dual.Scale(0.4, autodiff.Ref3(s, i, j, k).Get()), dual.Scale(0.1, around)))
			}
		}
	}
}
