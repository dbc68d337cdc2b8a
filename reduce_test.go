package strided_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/model"
	"github.com/strided/strided/internal/walk"
)

func testSums[T strided.Summable](t *testing.T) {
	t.Run(fmt.Sprintf("%T", *new(T)), func(t *testing.T) {
		model.Check(t, func(t *rapid.T) {
			a := model.Draw(t, model.Extents(t, 1<<model.Random(t).IntN(16)), false, model.Small[T])
			b := model.Source(t, a, model.Small[T])
			var sum, dot T
			for n, cell := range a.Cells {
				sum, dot = sum+a.Backing[cell], dot+a.Backing[cell]*b.Backing[b.Cells[n]]
			}
			require.Equal(t, sum, strided.Sum(a.View))
			require.Equal(t, dot, strided.Dot(a.View, b.View))
		})
	})
}

func TestSumAndDot(t *testing.T) {
	testSums[float32](t)
	testSums[float64](t)
	testSums[int](t)
	testSums[complex128](t)
	assert.Equal(t, complex64(-1), strided.Dot(strided.Of([]complex64{1i}), strided.Of([]complex64{1i})), "no conjugate")
}

// foldAxes is the model of a reduction along axes. It returns one result for each
// index of the other axes, and the extents of those.
func foldAxes[D, S strided.Real](src model.Case[S], axes []int, fold func(group []S) D) ([]D, []int) {
	without := func(all []int) (kept []int) {
		for axis, n := range all {
			if !slices.Contains(axes, axis) {
				kept = append(kept, n)
			}
		}
		return kept
	}
	extents := without(src.Extents)
	groups := make([][]S, model.Len(extents))
	for n, index := range model.Indices(src.Extents) {
		at := model.Number(extents, without(index))
		groups[at] = append(groups[at], src.Backing[src.Cells[n]])
	}
	results := make([]D, len(groups))
	for i, group := range groups {
		results[i] = fold(group)
	}
	return results, extents
}

func testAxes[D, S strided.Real](t *testing.T, extreme func(*rand.Rand) S) {
	t.Run(fmt.Sprintf("%T from %T", *new(D), *new(S)), func(t *testing.T) {
		model.Check(t, func(t *rapid.T) {
			random := model.Random(t)
			extents := model.Extents(t, 1<<random.IntN(15))
			axes := random.Perm(len(extents))[:random.IntN(len(extents)+1)]
			check := func(src model.Case[S], reduce func(*strided.View[D], *strided.View[S], ...int), fold func([]S) D) {
				want, kept := foldAxes(src, axes, fold)
				dst := model.Draw(t, kept, true, model.Small[D])
				defer dst.Expect(t, want)()
				reduce(dst.View, src.View, axes...)
			}
			sum := func(group []S) (sum D) {
				for _, x := range group {
					sum += D(x)
				}
				return sum
			}
			src := model.Draw(t, extents, false, model.Small[S])
			check(src, strided.SumAxes, sum)
			require.Equal(t, sum(src.Values()), strided.SumAs[D](src.View))
			if len(src.Cells) == 0 {
				return
			}
			require.InDelta(t, float64(sum(src.Values()))/float64(len(src.Cells)), strided.Mean(src.View), 0)
			src = model.Draw(t, extents, false, extreme)
			check(src, strided.MinAxes, func(group []S) D { return D(slices.Min(group)) })
			check(src, strided.MaxAxes, func(group []S) D { return D(slices.Max(group)) })
			model.Same(t, []S{slices.Min(src.Values()), slices.Max(src.Values())}, []S{strided.Min(src.View), strided.Max(src.View)})
		})
	})
}

func TestReductionsAlongAxes(t *testing.T) {
	testAxes[float64, float64](t, (*rand.Rand).NormFloat64)
	testAxes[float32, float32](t, model.Awkward[float32])
	testAxes[float64, float32](t, (*rand.Rand).Float32)
	testAxes[int64, uint8](t, model.Bits[uint8])
	testAxes[int32, int32](t, model.Bits[int32])
}

func testExtremesAtEveryPlace[T ~float32 | ~float64](t *testing.T) {
	negativeZero, nan := T(math.Copysign(0, -1)), T(math.NaN())
	for n := 2; n < 140; n++ {
		for i := range n {
			v := strided.New[T](right, n)
			v.Set(negativeZero, i)
			model.Same(t, []T{negativeZero, 0}, []T{strided.Min(v), strided.Max(v)})
			v.Fill(-3)
			v.Set(-2, i)
			model.Same(t, []T{-3, -2}, []T{strided.Min(v), strided.Max(v)})
			v.Set(nan, i)
			require.True(t, math.IsNaN(float64(strided.Min(v))) && math.IsNaN(float64(strided.Max(v))))
		}
	}
}

func TestMinAndMaxAreAsTheBuiltIns(t *testing.T) {
	model.AtEveryLevel(t, testExtremesAtEveryPlace[float32])
	model.AtEveryLevel(t, testExtremesAtEveryPlace[float64])
}

func TestReductionCases(t *testing.T) {
	assert.Equal(t, 90, strided.Sum(model.Counting[int](right, 4, 4).Slice(strided.Range(1, 4), strided.Range(1, 4))))
	assert.Equal(t, 300*255, strided.SumAs[int](strided.Of([]uint8{255}).Broadcast(300)))

	empty, two := strided.New[int](right, 0, 2).WithLabel("none"), strided.Of([]int{5, 5})
	strided.SumAxes(two, empty, 0)
	assert.Equal(t, []int{0, 0}, model.List(two))
	assert.True(t, math.IsNaN(strided.Mean(empty)))
	model.PanicsWith(t, func() { strided.Min(empty) }, `"none"`, "empty")
	model.PanicsWith(t, func() { strided.MaxAxes(two, empty, 0) }, `"none"`, "empty")
	model.PanicsWith(t, func() { strided.SumAxes(two, empty, 0, 0) }, "twice")

	square := model.Counting[int](right, 3, 3)
	strided.SumAxes(square.Slice(strided.Index(2)), square, 1)
	assert.Equal(t, []int{3, 12, 21}, square.Row(2))
}

func TestFloat32SumsDoNotStall(t *testing.T) {
	if testing.Short() {
		t.Skip("needs 256 MiB")
	}
	ones := strided.New[float32](right, 2<<25)
	ones.Fill(1)
	for _, l := range []strided.Layout{right, left} {
		sums := strided.New[float32](right, 2)
		strided.SumAxes(sums, model.Must(strided.Wrap(ones.Row(), l, 1<<25, 2)), 0)
		assert.Equal(t, []float32{33554432, 33554432}, model.List(sums), "%v", l)
	}
}

func TestSumsArePairwiseAccurate(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	near := func(got float32, v *strided.View[float32]) {
		exact := new(big.Float).SetPrec(200)
		for x := range v.Values() {
			exact.Add(exact, big.NewFloat(float64(x)))
		}
		want, _ := exact.Float64()
		require.InEpsilon(t, want, got, 8.0/(1<<24), "extents %v, pitches %v", v.Extents(), v.Pitches())
	}
	for _, value := range []func([]int) float32{func([]int) float32 { return 0.1 }, func([]int) float32 { return random.Float32() }} {
		for _, l := range []strided.Layout{right, left, right.Padded(256)} {
			for _, cols := range []int{3, 40} {
				v, sums := strided.New[float32](l, 50021, cols), strided.New[float32](right, cols)
				v.FillFunc(value)
				strided.SumAxes(sums, v, 0)
				column := v.Slice(all, strided.Index(2))
				near(sums.At(2), column)
				near(strided.Sum(column), column)
				if cols == 3 {
					near(strided.Sum(v), v)
				}
			}
		}
	}
}

// fingerprint returns the bits of many sums of random numbers in many layouts.
func fingerprint[T ~float32 | ~float64](offset int) (bits uint64) {
	random := rand.New(rand.NewPCG(5, 6))
	data := make([]T, offset+61*67*71)[offset:]
	for i := range data {
		data[i] = T(float64(random.Int32()-1<<30) / 3)
	}
	note := func(x T) { bits = bits*1099511628211 + math.Float64bits(float64(x)) }
	whole := model.Must(strided.Wrap(data, right, 61, 67, 71))
	for _, v := range []*strided.View[T]{
		whole, whole.Slice(all, strided.Trim(1, 2), strided.Trim(3, 0)), whole.Permute(2, 0, 1).Flip(0),
		whole.Slice(all, all, all.Step(9)), whole.Slice(strided.Range(0, 2), strided.Range(0, 3), strided.Range(0, 4)),
	} {
		other := v.Clone(left)
		strided.Combine(other, strided.Scaled(0.1, v), strided.Scaled(0.7, v.Flip(1)), strided.Scaled(-0.3, other))
		sums := strided.New[T](right, v.Extent(1))
		strided.SumAxes(sums, v, 0, 2)
		for _, x := range []T{strided.Sum(v), strided.Dot(v, v), strided.Dot(v, other), strided.Sum(other), strided.Sum(sums)} {
			note(x)
		}
	}
	for n := range 200 {
		note(strided.Sum(strided.Of(data[:n*n])))
	}
	z := strided.New[complex128](right, 1000)
	z.FillFunc(func(i []int) complex128 { return complex(float64(data[i[0]]), float64(data[i[0]+1])/7) })
	strided.Combine(z, strided.Scaled(0.1+0.3i, z), strided.Scaled(0.7i, z.Flip(0)))
	note(T(real(strided.Dot(z, z))))
	return bits
}

// The constants are the same on every architecture, which CI checks by emulation.
func TestSumsAreRepeatable(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	defer walk.Shrink()()
	for _, level := range kernel.Levels() {
		defer kernel.Use(kernel.Use(level))
		for _, threads := range []int{1, 2, 7} {
			runtime.GOMAXPROCS(threads)
			assert.Equal(t, "ea000a95e0000000 b1736376a1a96fdc", fmt.Sprintf("%x %x", fingerprint[float32](threads), fingerprint[float64](threads)), "%v, %d threads", level, threads)
		}
	}
}

func TestMeanOfNumbersWhoseSumOverflows(t *testing.T) {
	const most = math.MaxFloat64
	for _, test := range []struct {
		values []float64
		want   float64
	}{
		{[]float64{1e308, 1e308}, 1e308},
		{[]float64{-most, -most, -most}, -most},
		{[]float64{most, most, -most, -most, 10}, 2},
		{[]float64{1e308, 1e308, math.Inf(-1)}, math.Inf(-1)},
		{[]float64{math.Inf(1), math.Inf(-1)}, math.NaN()},
		{[]float64{1e308, 1e308, math.NaN()}, math.NaN()},
	} {
		model.Same(t, []float64{test.want}, []float64{strided.Mean(strided.Of(test.values))})
	}
	assert.InEpsilon(t, math.MaxFloat32, strided.Mean(strided.Of([]float32{math.MaxFloat32, math.MaxFloat32})), 1e-15)

	type kelvin float64
	model.Check(t, func(t *rapid.T) {
		const unit = 0x1p1020
		src := model.Draw(t, model.Extents(t, 3000), false, func(r *rand.Rand) kelvin { return kelvin(r.IntN(20)-5) * unit })
		units := 0.0
		for _, x := range src.Values() {
			units += float64(x / unit)
		}
		model.Same(t, []float64{units / float64(len(src.Cells)) * unit}, []float64{strided.Mean(src.View)})
	})
}
