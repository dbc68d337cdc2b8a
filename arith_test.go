package strided_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/model"
)

func testArithmetic[T strided.Number](t *testing.T, value func(*rand.Rand) T) {
	t.Run(fmt.Sprintf("%T", *new(T)), func(t *testing.T) {
		model.Check(t, func(t *rapid.T) {
			random := model.Random(t)
			dst := model.Draw(t, model.Extents(t, 2000), true, value)
			a, b := model.Source(t, dst, value), model.Source(t, dst, value)
			op := []struct {
				view   func(dst, a, b *strided.View[T])
				scalar func(x, y T) T
			}{
				{strided.Add[T], func(x, y T) T { return x + y }},
				{strided.Sub[T], func(x, y T) T { return x - y }},
				{strided.Mul[T], func(x, y T) T { return x * y }},
				{strided.Div[T], func(x, y T) T { return x / y }},
			}[random.IntN(4)]
			want := a.Values()
			for n, y := range b.Values() {
				want[n] = op.scalar(want[n], y)
			}
			check := dst.Expect(t, want)
			op.view(dst.View, a.View, b.View)
			check()

			terms := make([]strided.Term[T], []int{0, 1, 2, 3, 7, 30}[random.IntN(6)])
			clear(want)
			for i := range terms {
				weight, src := value(random), []model.Case[T]{a, b, dst}[random.IntN(3)]
				terms[i] = strided.Scaled(weight, src.View)
				for n, x := range src.Values() {
					if x = T(weight * x); i > 0 {
						x += want[n]
					}
					want[n] = x
				}
			}
			check = dst.Expect(t, want)
			strided.Combine(dst.View, terms...)
			check()
		})
	})
}

type celsius float64

func TestArithmetic(t *testing.T) {
	testArithmetic(t, model.Awkward[float32])
	testArithmetic(t, model.Awkward[celsius])
	testArithmetic(t, model.Small[uint8])
	testArithmetic(t, model.Small[int])
	testArithmetic(t, func(r *rand.Rand) complex64 { return complex(model.Small[float32](r), model.Small[float32](r)) })
}

// converted is the rule of Convert, worked out with exact numbers.
func converted[D, S strided.Real](x S) D {
	if S(1)/2 == 0 || D(1)/2 != 0 {
		return D(x)
	}
	if math.IsNaN(float64(x)) {
		return 0
	}
	highest := D(1)
	for highest*2+1 > highest {
		highest = highest*2 + 1
	}
	lowest := highest + 1 // wraps around
	switch exact := big.NewFloat(float64(x)); {
	case exact.Cmp(new(big.Float).SetUint64(uint64(highest))) >= 0:
		return highest
	case exact.Cmp(new(big.Float).SetInt64(int64(lowest))) <= 0:
		return lowest
	}
	return D(x)
}

func checkConvert[D, S strided.Real](t *rapid.T) {
	value := model.Bits[S]
	if S(1)/2 != 0 {
		value = func(random *rand.Rand) S { return S(model.Awkward[float64](random)) }
	}
	dst := model.Draw(t, model.Extents(t, 400), true, model.Small[D])
	src := model.Draw(t, dst.Extents, false, value)
	var want []D
	for _, x := range src.Values() {
		want = append(want, converted[D](x))
	}
	defer dst.Expect(t, want)()
	strided.Convert(dst.View, src.View)
}

func checkConversions[T strided.Real](t *rapid.T) {
	checkConvert[T, float32](t)
	checkConvert[T, float64](t)
	checkConvert[float32, T](t)
	checkConvert[float64, T](t)
	checkConvert[int16, T](t)
}

func TestConvert(t *testing.T) {
	model.Check(t, func(t *rapid.T) {
		[]func(*rapid.T){
			checkConversions[int8], checkConversions[uint8], checkConversions[int16], checkConversions[uint16], checkConversions[int32],
			checkConversions[uint32], checkConversions[int], checkConversions[uint64], checkConversions[float32],
		}[model.Random(t).IntN(9)](t)
	})
}

func TestConvertWithinOneBuffer(t *testing.T) {
	words := []uint32{1, 2, 3, 4}
	narrow := model.Must(strided.WrapBytes[uint16](model.Bytes(words)[:8], right, 4))
	strided.Convert(narrow, strided.Of(words).Flip(0))
	strided.Convert(strided.Of(words), narrow)
	assert.Equal(t, []uint32{4, 3, 2, 1}, words)
}

func TestCallbacksRunInIndexOrder(t *testing.T) {
	model.Check(t, func(t *rapid.T) {
		dst := model.Draw(t, model.Extents(t, 500), true, model.Small[int])
		a, b := model.Source(t, dst, model.Small[int]), model.Draw(t, dst.Extents, false, model.Small[int8])
		want, calls := a.Values(), 0
		for n, y := range b.Values() {
			want[n] = 100*(n+1) + 10*want[n] + int(y)
		}
		check := dst.Expect(t, want)
		strided.Zip(dst.View, a.View, b.View, func(x int, y int8) int { calls++; return 100*calls + 10*x + int(y) })
		check()

		seen, sources := []int{}, a.Values()
		check = dst.Expect(t, model.Flat(dst.Extents).Cells)
		strided.Map(dst.View, a.View, func(x int) int { seen = append(seen, x); return len(seen) - 1 })
		require.Equal(t, sources, seen)
		check()

		calls = 0
		dst.View.FillFunc(func(index []int) int {
			require.Equal(t, calls, model.Number(dst.Extents, index))
			calls++
			return calls - 1
		})
		check()
	})
}

func TestAllClose(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	model.AtEveryLevel(t, func(t *testing.T) {
		for _, c := range []struct {
			a, b, rtol, atol float64
			want             bool
		}{
			{1, 1.5, 0, 0.5, true}, {1, 1.5, 0, 0.25, false}, {1, 2, 0.5, 0, true}, {2, 1, 0.5, 0, false}, {-1, -2, 0.5, 0, true},
			{inf, inf, 0, 0, true}, {1, inf, 1, 1, false}, {-inf, inf, 1, 1, false}, {nan, nan, 1, 1, false},
		} {
			for _, n := range []int{1, 16, 37, 1000} {
				a, b := strided.New[float64](right, n), strided.New[float64](right, n)
				a.Set(c.a, n/2)
				b.Set(c.b, n/2)
				assert.Equal(t, c.want, strided.AllClose(a, b, c.rtol, c.atol), "%+v", c)
				a32, b32 := strided.NewLike[float32](a), strided.NewLike[float32](b)
				strided.Convert(a32, a)
				strided.Convert(b32, b)
				assert.Equal(t, c.want, strided.AllClose(a32, b32, float32(c.rtol), float32(c.atol)), "%+v", c)
			}
		}
	})
	assert.False(t, strided.AllClose(strided.New[float64](right, 2), strided.New[float64](right, 3), 1, 1))
}

func TestMismatchedExtentsPanicBeforeWriting(t *testing.T) {
	dst, good := strided.New[float64](right, 2, 3).WithLabel("out"), model.Counting[float64](right, 2, 3)
	bad := model.Counting[float64](right, 3, 2).WithLabel("in")
	for name, f := range map[string]func(){
		"Copy":    func() { strided.Copy(dst, bad) },
		"Roll":    func() { strided.Roll(dst, bad, 1, 1) },
		"Add":     func() { strided.Add(dst, good, bad) },
		"Combine": func() { strided.Combine(dst, strided.Scaled(1, good), strided.Scaled(1, bad)) },
		"Convert": func() { strided.Convert(dst, strided.NewLike[int](bad).WithLabel("in")) },
		"Map":     func() { strided.Map(dst, bad, math.Exp) },
		"Zip":     func() { strided.Zip(dst, good, bad, math.Max) },
		"Dot":     func() { strided.Dot(dst, bad) },
		"SumAxes": func() { strided.SumAxes(dst, bad) },
		"MaxAxes": func() { strided.MaxAxes(dst, bad, 0) },
	} {
		model.PanicsWith(t, f, name, `"out" with extents [2 3]`, `"in" with extents [3 2]`)
		assert.Equal(t, make([]float64, 6), model.List(dst), name)
	}
}

func TestLargeStencil(t *testing.T) {
	const rows, cols = 1203, 1021
	u, inner := model.Counting[float64](right, rows, cols), strided.Trim(1, 1)
	model.AtEveryLevel(t, func(t *testing.T) {
		next := strided.NewLike[float64](u)
		strided.Combine(next.Slice(inner, inner), strided.Scaled(2, u.Slice(strided.Trim(2, 0), inner)), strided.Scaled(-1, u.Slice(inner, strided.Trim(0, 2))))
		want := make([]float64, rows*cols)
		for i := 1; i < rows-1; i++ {
			for j := 1; j < cols-1; j++ {
				want[i*cols+j] = 2*u.At(i+1, j) - u.At(i, j-1)
			}
		}
		require.True(t, slices.Equal(want, model.List(next)))
	})
}

func TestAMismatchNamesTheOperand(t *testing.T) {
	u := strided.New[float64](right, 10).WithLabel("u")
	dst := strided.New[float64](right, 8)
	terms := slices.Repeat([]strided.Term[float64]{strided.Scaled(1, u.Slice(strided.Trim(1, 1)))}, 7)
	terms[2] = strided.Scaled(1, u.Slice(strided.Trim(1, 2)))
	model.PanicsWith(t, func() { strided.Combine(dst, terms...) },
		`Combine: view with extents [8] does not match term 3 of 7, view "u" with extents [7]`)
	model.PanicsWith(t, func() { strided.Combine(dst, slices.Repeat(terms, 5)...) }, "term 3 of 35")
	model.PanicsWith(t, func() { strided.Add(dst, dst, u) }, "source 2 of 2")
}
