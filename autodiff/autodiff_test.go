package autodiff_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/num/dual"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/autodiff"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/model"
)

func TestMain(m *testing.M) { model.Main(m) }

var right, left = strided.Right, strided.Left

func number(value, tangent float64) dual.Number { return dual.Number{Real: value, Emag: tangent} }

// gradient returns f at x = 3 and y = 4, and its two derivatives.
func gradient(f func(x, y dual.Number) dual.Number) [3]float64 {
	byX, byY := f(number(3, 1), number(4, 0)), f(number(3, 0), number(4, 1))
	return [3]float64{byX.Real, byX.Emag, byY.Emag}
}

func TestIndexing(t *testing.T) {
	assert.Equal(t, [3]float64{160, 136, 40}, gradient(func(x, y dual.Number) dual.Number {
		a, b := autodiff.New(right, 4, 4), autodiff.New(left, 4, 4)
		a00, b11 := autodiff.Ref2(a, 0, uint64(0)), autodiff.Ref2(b, uint64(1), 1)
		a00.Set(x)
		b11.Set(y)
		b11.Set(dual.Add(b11.Get(), dual.Mul(a00.Get(), b11.Get())))
		return dual.Add(dual.Mul(dual.Mul(a.At(0, 0), a.At(0, 0)), b.At(1, 1)), b.At(1, 1))
	}))
}

func TestOverwrittenValuesContributeNothing(t *testing.T) {
	assert.Equal(t, [3]float64{195, 84, 28}, gradient(func(x, y dual.Number) dual.Number {
		a, b := autodiff.New(right, 4, 4), autodiff.New(right, 4, 4)
		a.Fill(dual.Add(dual.Scale(3, x), y))
		b.Set(y, 0, 0)
		autodiff.Copy(b, a)
		b.Set(dual.Add(b.At(0, 0), dual.Mul(a.At(0, 0), b.At(0, 0))), 0, 0)
		return dual.Add(a.At(0, 0), b.At(0, 0))
	}))
}

func TestParallelLoops(t *testing.T) {
	term := func(x dual.Number, n int) dual.Number { return dual.Scale(float64((n/4+1)*(n%4+1)), x) }
	assert.Equal(t, [3]float64{300, 100, 0}, gradient(func(x, _ dual.Number) dual.Number {
		a := autodiff.New(left, 4, 4)
		strided.ParallelFor(16, func(lo, hi int) {
			for n := lo; n < hi; n++ {
				a.Set(term(x, n), n/4, n%4)
			}
		})
		return autodiff.Sum(a)
	}))
	assert.Equal(t, [3]float64{300, 100, 0}, gradient(func(x, _ dual.Number) dual.Number {
		return strided.ParallelReduce(16, func(lo, hi int) (sum dual.Number) {
			for n := lo; n < hi; n++ {
				sum = dual.Add(sum, term(x, n))
			}
			return sum
		}, dual.Add)
	}))
}

func TestEveryRank(t *testing.T) {
	a, b, c, d, e, f, g, h := uint8(1), int64(2), uint64(0), 1, int8(2), uint32(1), int16(0), uint(2)
	index := []int{1, 2, 0, 1, 2, 1, 0, 2}
	for i, ref := range []func(autodiff.Pair) autodiff.Ref{
		func(p autodiff.Pair) autodiff.Ref { return autodiff.Ref1(p, a) },
		func(p autodiff.Pair) autodiff.Ref { return autodiff.Ref2(p, a, b) },
		func(p autodiff.Pair) autodiff.Ref { return autodiff.Ref3(p, a, b, c) },
		func(p autodiff.Pair) autodiff.Ref { return autodiff.Ref4(p, a, b, c, d) },
		func(p autodiff.Pair) autodiff.Ref { return autodiff.Ref5(p, a, b, c, d, e) },
		func(p autodiff.Pair) autodiff.Ref { return autodiff.Ref6(p, a, b, c, d, e, f) },
		func(p autodiff.Pair) autodiff.Ref { return autodiff.Ref7(p, a, b, c, d, e, f, g) },
		func(p autodiff.Pair) autodiff.Ref { return autodiff.Ref8(p, a, b, c, d, e, f, g, h) },
	} {
		extents, at := []int{2, 3, 2, 2, 3, 2, 2, 3}[:i+1], index[:i+1]
		p := autodiff.Pair{Value: strided.New[float64](right, extents...), Tangent: strided.New[float64](left.Padded(64), extents...).Flip(0)}
		assert.Same(t, p.Value.Ptr(at...), ref(p).Value)
		assert.Same(t, p.Tangent.Ptr(at...), ref(p).Tangent)
		p.Set(number(5, 7), at...)
		assert.Equal(t, number(5, 7), ref(p).Get())
		assert.Zero(t, testing.AllocsPerRun(10, func() { ref(p).Set(p.At(at...)) }))

		for axis := range extents {
			short := autodiff.Pair{Value: p.Value, Tangent: p.Tangent.SliceAxis(axis, strided.Trim(0, 1))}
			model.PanicsWith(t, func() { ref(short) }, "does not match the tangent")
			model.PanicsWith(t, func() { short.At(at...) }, "does not match the tangent")
		}
		cut := p.Slice(strided.Range(0, 1))
		model.PanicsWith(t, func() { ref(cut) }, "index 1 out of range for axis 0")
		model.PanicsWith(t, func() { cut.Set(number(0, 0), at...) }, "index 1 out of range for axis 0")
	}
}

func moderate(random *rand.Rand) float64 { return 1 + random.Float64() }

// program draws random steps on three pairs, and returns them as a function.
func program(t *rapid.T) func(x dual.Number) dual.Number {
	extents, seed := model.Extents(t, 400), model.Random(t).Uint64()
	var pairs, starts [3]autodiff.Pair
	for i := range pairs {
		pairs[i] = autodiff.Pair{Value: model.Draw(t, extents, true, moderate).View, Tangent: model.Draw(t, extents, true, moderate).View}
		starts[i] = autodiff.Constant(pairs[i].Value.Clone(left))
	}
	return func(x dual.Number) dual.Number {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func() autodiff.Pair {
			p := pairs[random.IntN(3)]
			if len(extents) > 0 && random.IntN(4) == 0 {
				return autodiff.Pair{Value: p.Value.Flip(0), Tangent: p.Tangent.Flip(0)}
			}
			return p
		}
		for i, p := range pairs {
			autodiff.Combine(p, autodiff.Scaled(x, starts[i]))
		}
		for range 5 {
			dst := pick()
			switch step := random.IntN(7); step {
			case 4:
				autodiff.Copy(dst, pick())
			case 5:
				autodiff.Combine(dst, autodiff.Scaled(number(0.5, 0), pick()), autodiff.Scaled(dual.Sqrt(x), pick()), autodiff.Scaled(x, pick()))
			case 6:
				pick().Fill(autodiff.Quo(number(2, 0), x))
			default:
				[]func(dst, a, b autodiff.Pair){autodiff.Add, autodiff.Sub, autodiff.Mul, autodiff.Div}[step](dst, pick(), pick())
			}
			autodiff.Map(dst, dst, func(y dual.Number) dual.Number { return dual.Add(number(2, 0), dual.Sin(y)) })
		}
		return dual.Add(autodiff.Dot(pick(), pick()), autodiff.Sum(pick()))
	}
}

func TestAgainstCentralDifferences(t *testing.T) {
	model.Check(t, func(t *rapid.T) {
		const x, h = 1.3, 1e-6
		f := program(t)
		got, want := f(number(x, 1)), (f(number(x+h, 0)).Real-f(number(x-h, 0)).Real)/(2*h)
		require.InDelta(t, want, got.Emag, 1e-5*(math.Abs(got.Real)+math.Abs(want)))
	})
}

func TestCombineHasTheBitsOfTheValueAlone(t *testing.T) {
	model.Check(t, func(t *rapid.T) {
		extents := model.Extents(t, 3000)
		draw := func() model.Case[float64] { return model.Draw(t, extents, true, moderate) }
		value, tangent, x, dx := draw(), draw(), draw(), draw()
		want, wantTangent := strided.NewLike[float64](x.View), strided.NewLike[float64](x.View)
		strided.Combine(want, strided.Scaled(0.3, x.View), strided.Scaled(0.7, value.View))
		strided.Combine(wantTangent, strided.Scaled(0.3, dx.View), strided.Scaled(0.1, x.View), strided.Scaled(0.7, tangent.View))
		defer value.Expect(t, model.List(want))()
		defer tangent.Expect(t, model.List(wantTangent))()
		dst := autodiff.Pair{Value: value.View, Tangent: tangent.View}
		autodiff.Combine(dst, autodiff.Scaled(number(0.3, 0.1), autodiff.Pair{Value: x.View, Tangent: dx.View}), autodiff.Scaled(number(0.7, 0), dst))
	})
}

func TestRolesMayBeCrossed(t *testing.T) {
	p := autodiff.New(right, 1)
	p.Fill(number(2, 5))
	autodiff.Mul(p, autodiff.Pair{Value: p.Tangent, Tangent: p.Value}, p)
	assert.Equal(t, number(10, 29), p.At(0))
}

func TestDerivedPairs(t *testing.T) {
	p := autodiff.Constant(model.Counting[float64](right, 2, 3))
	p.Permute(1, 0).Slice(strided.Index(2)).Fill(number(9, 1))
	grown := p.Resized(3, 3)
	assert.Equal(t, []dual.Number{number(3, 0), number(9, 1), {}}, []dual.Number{grown.At(1, 0), grown.At(1, 2), grown.At(2, 2)})
}

func TestBadPairsAreRefused(t *testing.T) {
	v, good := strided.New[float64](right, 5), autodiff.New(right, 4)
	for message, bad := range map[string]autodiff.Pair{
		"does not match the tangent": {Value: good.Value, Tangent: v},
		"overlaps the tangent":       {Value: v.Slice(strided.Trim(0, 1)), Tangent: v.Slice(strided.Trim(1, 0))},
		"needs both":                 {Value: good.Value},
	} {
		for _, f := range []func(){
			func() { bad.Fill(number(1, 1)) }, func() { bad.Slice() }, func() { autodiff.Copy(good, bad) }, func() { autodiff.Mul(bad, good, good) },
			func() { autodiff.Sum(bad) }, func() { autodiff.Dot(good, bad) }, func() { autodiff.Combine(good, autodiff.Scaled(number(1, 0), bad)) },
		} {
			model.PanicsWith(t, f, message)
		}
	}
	model.PanicsWith(t, func() { autodiff.Pair{Value: v, Tangent: v}.At(0) }, "overlaps the tangent")
	model.PanicsWith(t, func() { autodiff.Add(good, good, autodiff.New(right, 3)) }, "Add", "[4]", "[3]")
	assert.Zero(t, strided.Max(v))

	both := strided.New[float64](right, 4, 2)
	autodiff.Pair{Value: both.SliceAxis(1, strided.Index(0)), Tangent: both.SliceAxis(1, strided.Index(1))}.Fill(number(1, 2))
	assert.Equal(t, []float64{1, 2}, both.Row(3), "views that interleave do not overlap")
}

func TestPairInACheckpoint(t *testing.T) {
	saved := autodiff.Pair{Value: model.Counting[float64](right, 2, 2), Tangent: model.Counting[float64](left, 2, 2).Flip(0)}
	var file bytes.Buffer
	require.NoError(t, checkpoint.Write(&file, saved))
	var loaded autodiff.Pair
	require.NoError(t, checkpoint.Read(&file, &loaded))
	assert.Equal(t, number(1, 3), loaded.At(0, 1))
}
