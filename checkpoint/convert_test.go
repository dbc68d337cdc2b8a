package checkpoint_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/model"
)

type numbers[T strided.Number] struct {
	One     T
	Pointer *T
	Short   [2]T
	Long    [64]T
	Slice   []T
	ByKey   map[T]T
	Whole   *strided.View[T]
	Part    *strided.View[T]
	Log     *strided.Dynamic[T]
	Newest  *T
}

func newNumbers[T strided.Number](x T) *numbers[T] {
	n := &numbers[T]{One: x, Short: [2]T{1, x}, Long: [64]T{63: x}, Slice: []T{x, 2}, ByKey: map[T]T{x: x}}
	n.Whole, n.Log = strided.New[T](left, 20, 20), strided.NewDynamic[T](4, 0)
	n.Part, n.Pointer = n.Whole.Slice(inner, inner), &n.Slice[1]
	n.Part.Fill(x)
	n.Log.Append(1, x)
	n.Newest = n.Log.Ptr(1)
	return n
}

func requireWidens[From, To strided.Number](t *testing.T, from From, to To) {
	t.Helper()
	for _, loaded := range []*numbers[To]{{}, newNumbers[To](9)} {
		require.NoError(t, transfer(t, newNumbers(from), loaded))
		assert.Equal(t, encoded(t, newNumbers(to)), encoded(t, loaded))
	}
	require.ErrorIs(t, transfer(t, to, new(From)), strided.ErrType)
}

func TestNumbersWiden(t *testing.T) {
	requireWidens(t, float32(0.1), float64(float32(0.1)))
	requireWidens(t, int8(-5), -5)
	requireWidens(t, uint16(65535), float32(65535))
	requireWidens(t, float32(1.5), complex128(1.5))
	refused(t, int64(1), new(float64), "int64", "float64")
	refused(t, int8(1), new(uint64), "int8", "uint64")
	refused(t, true, new(int), "bool", "int")
}

func TestArraysAndNumbersLoadFromViews(t *testing.T) {
	type (
		views struct {
			A, Again, Long grid
			Pairs          *strided.View[[2]int16]
			Number         strided.View[float32]
		}
		arrays struct {
			A, Again [2][3]float64
			Long     [100]float64
			Pairs    [1][2]int32
			Number   float64
		}
	)
	saved := views{A: counting(left, 2, 3), Long: counting(right, 100), Pairs: strided.Of([][2]int16{{1, 2}}), Number: *strided.New[float32](right)}
	saved.Again = saved.A
	saved.Number.Set(2.5)
	var loaded arrays
	require.NoError(t, transfer(t, saved, &loaded))
	want := [2][3]float64{{0, 1, 2}, {3, 4, 5}}
	assert.Equal(t, arrays{want, want, [100]float64(model.List(saved.Long)), [1][2]int32{{1, 2}}, 2.5}, loaded)

	refused(t, saved.A, new([3][2]float64), "[2 3]", "[3][2]float64")
	refused(t, saved.Long, new(float64), "[100]")
	refused(t, struct{ A grid }{}, &struct{ A [1]float64 }{}, "A: ", "nil view")
}

func TestSlicesWithPointersIntoThemGainFields(t *testing.T) {
	type (
		before struct {
			Keys   []key
			Chosen *key
		}
		wider struct {
			Rank int
			I    int8
			Name string
		}
	)
	saved := before{Keys: []key{{1, "a"}, {2, "b"}}}
	saved.Chosen = &saved.Keys[1]
	var loaded struct {
		Keys   []wider
		Chosen *wider
	}
	require.NoError(t, transfer(t, saved, &loaded, checkpoint.AllowMissing()))
	assert.Equal(t, []wider{{0, 1, "a"}, {0, 2, "b"}}, loaded.Keys)
	assert.Same(t, &loaded.Keys[1], loaded.Chosen)
}
