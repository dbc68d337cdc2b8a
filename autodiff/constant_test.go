package autodiff_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/num/dual"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/autodiff"
	"github.com/strided/strided/internal/model"
)

var inf, nan = math.Inf(1), math.NaN()

func constant(values ...float64) autodiff.Pair { return autodiff.Constant(strided.Of(values)) }

func TestAnInfiniteConstantAddsNothingToTangents(t *testing.T) {
	x := autodiff.New(right, 2)
	x.Fill(number(3, 1))
	one := number(1, 0)
	for _, wild := range []float64{inf, -inf, nan} {
		c := constant(5, wild)
		dst := autodiff.New(right, 2)
		for name, test := range map[string]struct {
			run  func()
			want []float64
		}{
			"Combine":     {func() { autodiff.Combine(dst, autodiff.Scaled(one, x), autodiff.Scaled(one, c)) }, []float64{1, 1}},
			"its weight":  {func() { autodiff.Combine(dst, autodiff.Scaled(number(wild, 0), c), autodiff.Scaled(one, x)) }, []float64{1, 1}},
			"Add":         {func() { autodiff.Add(dst, x, c) }, []float64{1, 1}},
			"Mul":         {func() { autodiff.Mul(dst, c, c) }, []float64{0, 0}},
			"Mul by x":    {func() { autodiff.Mul(dst, x, c) }, []float64{5, wild}},
			"Div":         {func() { autodiff.Div(dst, c, constant(0, wild)) }, []float64{0, 0}},
			"Div by zero": {func() { autodiff.Div(dst, x, constant(0, 2)) }, []float64{inf, 0.5}},
		} {
			dst.Fill(number(9, 9))
			test.run()
			t.Run(name, func(t *testing.T) { model.Same(t, test.want, dst.Tangent.Row()) })
		}

		x.Set(number(3, 0), 1)
		assert.InDelta(t, 5, autodiff.Dot(x, c).Emag, 0)
		assert.InDelta(t, 5, autodiff.Dot(c, x).Emag, 0)
		x.Set(number(3, 1), 1)
		model.Same(t, []float64{wild}, []float64{autodiff.Dot(x, c).Emag})
		assert.Equal(t, number(inf, 0.5), autodiff.Quo(number(inf, 1), number(2, 0)))
	}
}

// sometimesWild returns small whole numbers, whose sums are exact, and some that are not finite.
func sometimesWild(random *rand.Rand) float64 {
	return []float64{0, 0, 0, math.Copysign(0, -1), 1, -2, 3, 4, inf, nan}[random.IntN(10)]
}

func TestCombineSkipsZeroTangentsAtEveryLevel(t *testing.T) {
	model.Check(t, func(t *rapid.T) {
		extents := model.Extents(t, 600)
		random := model.Random(t)
		draw := func() *strided.View[float64] { return model.Draw(t, extents, true, sometimesWild).View }
		want := make([]float64, model.Len(extents))
		var terms []autodiff.Term
		for range 1 + random.IntN(3) {
			weight := dual.Number{Real: sometimesWild(random), Emag: sometimesWild(random)}
			p := autodiff.Pair{Value: draw(), Tangent: draw()}
			terms = append(terms, autodiff.Scaled(weight, p))
			values := model.List(p.Value)
			for n, dx := range model.List(p.Tangent) {
				if dx != 0 {
					want[n] += weight.Real * dx
				}
				if weight.Emag != 0 {
					want[n] += weight.Emag * values[n]
				}
			}
		}
		dst := autodiff.Pair{Value: draw(), Tangent: draw()}
		autodiff.Combine(dst, terms...)
		got := model.List(dst.Tangent)
		agree := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
		if !slices.EqualFunc(want, got, agree) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestCombineNamesTheTermAtFault(t *testing.T) {
	good := autodiff.Scaled(number(1, 0), autodiff.New(right, 4))
	for message, p := range map[string]autodiff.Pair{
		"extents [3]": autodiff.New(right, 3),
		"needs both":  {},
	} {
		bad := autodiff.Scaled(number(1, 0), p)
		model.PanicsWith(t, func() { autodiff.Combine(autodiff.New(right, 4), good, bad, good) }, "Combine", "term 2 of 3", message)
	}
}
