package strided_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/model"
)

func testCopy[T comparable](t *testing.T, value func(*rand.Rand) T) {
	t.Run(fmt.Sprintf("%T", *new(T)), func(t *testing.T) {
		model.Check(t, func(t *rapid.T) {
			dst := model.Draw(t, model.Extents(t, 4000), true, value)
			src := model.Source(t, dst, value)
			want := src.Values()
			require.Equal(t, slices.Equal(want, dst.Values()), strided.Equal(dst.View, src.View))
			clone := src.View.Clone(left.Padded(32))
			model.Same(t, want, model.List(clone))

			check := dst.Expect(t, want)
			strided.Copy(dst.View, src.View)
			check()
			require.True(t, strided.Equal(clone, dst.View))

			x := value(model.Random(t))
			check = dst.Expect(t, slices.Repeat([]T{x}, len(want)))
			dst.View.Fill(x)
			check()
		})
	})
}

func TestCopy(t *testing.T) {
	testCopy(t, model.Bits[uint8])
	testCopy(t, model.Bits[int16])
	testCopy(t, model.Bits[[3]byte])
	testCopy(t, model.Small[float32])
	testCopy(t, model.Bits[[3]uint16])
	testCopy(t, model.Bits[uint64])
	testCopy(t, model.Bits[[3]int32])
	testCopy(t, model.Small[complex128])
	testCopy(t, model.Bits[[3]int64])
	testCopy(t, model.Bits[[9]int64])
	testCopy(t, func(random *rand.Rand) string { return "abcdefgh"[random.IntN(8):] })
}

// Transposes on both sides of every block size, with guards around the rows.
func testTransposes[T any](t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lengths := []int{1, 3, 4, 7, 8, 15, 16, 17, 31, 33, 63, 64, 65, 130}
	src := strided.New[T](right, 130, 130)
	src.FillFunc(func([]int) T { return model.Bits[T](random) })
	for _, rows := range lengths {
		for _, cols := range lengths {
			got := src.Slice(strided.Range(0, min(cols+2, 130)), strided.Range(0, min(rows+2, 130))).Clone(right)
			want := got.Clone(right)
			for _, i := range model.Indices([]int{rows, cols}) {
				want.Set(src.At(i[0], i[1]), i[1], i[0])
			}
			part := []strided.Selector{strided.Range(0, rows), strided.Range(0, cols)}
			strided.Copy(got.Transpose().Slice(part...), src.Slice(part...))
			model.Same(t, model.List(want), model.List(got))
		}
	}
}

func TestTransposes(t *testing.T) {
	model.AtEveryLevel(t, func(t *testing.T) {
		for _, test := range []func(*testing.T){
			testTransposes[[1]byte], testTransposes[[2]byte], testTransposes[[3]byte], testTransposes[[4]byte], testTransposes[[5]byte],
			testTransposes[[7]byte], testTransposes[[8]byte], testTransposes[[9]byte], testTransposes[[15]byte], testTransposes[[16]byte],
		} {
			test(t)
		}
	})
}

func TestLargeCopies(t *testing.T) {
	src := model.Counting[uint32](right, 131, 3, 7001)
	model.AtEveryLevel(t, func(t *testing.T) {
		for _, axes := range [][]int{{0, 1, 2}, {2, 1, 0}, {0, 2, 1}, {1, 0, 2}} {
			view := src.Permute(axes...)
			got, _ := view.Clone(right).Data(right)
			require.True(t, slices.Equal(model.List(view), got), "%v", axes)
		}
	})
}

func TestCopyCases(t *testing.T) {
	memory := make([]int64, 6)
	strided.Copy(model.Must(strided.Wrap(memory, strided.Stride(8, 16), 2, 3)), model.Counting[int64](right, 2, 3))
	assert.Equal(t, []int64{0, 3, 1, 4, 2, 5}, memory)

	stepped := strided.Of([]int{1, 0, 2, 0, 3, 0, 4}).Slice(all.Step(2))
	strided.Copy(stepped.Slice(strided.Range(1, 4)), stepped.Slice(strided.Range(0, 3)))
	assert.Equal(t, []int{1, 1, 2, 3}, model.List(stepped))

	square := model.Counting[int](right, 3, 3)
	strided.Copy(square, square.Transpose())
	assert.Equal(t, []int{0, 3, 6, 1, 4, 7, 2, 5, 8}, model.List(square))

	wide := strided.New[int64](right, 3, 5)
	model.Must(strided.Wrap(wide.Row(0)[:5:5], strided.Stride(16), 3)).Fill(2)
	wide.Slice(strided.Range(1, 3), all.Step(2)).Fill(1)
	assert.Equal(t, []int64{2, 0, 2, 0, 2, 1, 0, 1, 0, 1, 1, 0, 1, 0, 1}, model.List(wide))

	repeated := strided.New[int](right).WithLabel("cell").Broadcast(5)
	model.PanicsWith(t, func() { strided.Copy(repeated, strided.New[int](right, 5)) }, `"cell"`, "overlap")
	model.PanicsWith(t, func() { repeated.FillFunc(func([]int) int { return 0 }) }, "overlap")
	model.PanicsWith(t, func() { strided.New[int](right, 5).Clone(strided.Stride(0)) }, "overlap")
	repeated.Slice(strided.Range(2, 3)).Fill(4)
	assert.Equal(t, 4, repeated.At(0))
}

func TestHaloCopyNeedsNoTemporary(t *testing.T) {
	grid := model.Counting[float64](right, 6, 6, 6)
	ghost, face := grid.SliceAxis(2, strided.Index(0)), grid.SliceAxis(2, strided.Index(4))
	assert.Zero(t, testing.AllocsPerRun(10, func() { strided.Copy(ghost, face) }))
	assert.Equal(t, model.List(face), model.List(ghost))
}

func TestRoll(t *testing.T) {
	model.Check(t, func(t *rapid.T) {
		dst := model.Draw(t, model.Extents(t, 500), true, model.Bits[int32])
		src := model.Source(t, dst, model.Bits[int32])
		rank := len(dst.Extents)
		shifts := rapid.SliceOfN(rapid.Int(), rank, rank).Draw(t, "shifts")
		rolled := src.Remap(src.Extents, func(index []int) []int {
			for axis, n := range src.Extents {
				index[axis] = (index[axis] - shifts[axis]%n + n) % n
			}
			return index
		})
		defer dst.Expect(t, model.Values(rolled, src.Backing))()
		strided.Roll(dst.View, src.View, shifts...)
	})
	v := model.Counting[int](right, 5)
	strided.Roll(v, v, 2)
	assert.Equal(t, []int{3, 4, 0, 1, 2}, model.List(v))
	model.PanicsWith(t, func() { strided.Roll(v, v) }, "0 shifts for rank 1")
}

func TestResized(t *testing.T) {
	for _, l := range []strided.Layout{right, left, left.Padded(64)} {
		v := model.Counting[int](l, 2, 2)
		assert.Equal(t, []int{0, 1, 0, 2, 3, 0}, model.List(v.Resized(2, 3)))
		assert.Equal(t, []int{0, 2, 0}, model.List(v.Resized(3, 1)))
		assert.Equal(t, []int{0, 0}, model.List(v.Resized(0, 2).Resized(1, 2)))
		assert.Equal(t, l, v.Resized(5, 5).Layout())
	}
	assert.Equal(t, []int{1, 30, 5}, strided.New[byte](right, 2, 3, 4).Permute(2, 0, 1).Resized(5, 7, 6).Pitches())
	assert.Equal(t, left, strided.New[int](left, 4, 4).Slice(strided.Range(0, 1)).Resized(3, 3).Layout())
}

func TestEqual(t *testing.T) {
	model.AtEveryLevel(t, func(t *testing.T) {
		for n := 1; n < 70; n++ {
			a, b := strided.New[float32](right, n), strided.New[float32](right, n)
			b.Fill(float32(math.Copysign(0, -1)))
			require.True(t, strided.Equal(a, b))
			for i := range n {
				a.Set(float32(math.NaN()), i)
				require.False(t, strided.Equal(a, a) || strided.Equal(b, a), "%d of %d", i, n)
				a.Set(0, i)
			}
		}
	})
	assert.False(t, strided.Equal(strided.New[int](right, 2, 3), strided.New[int](right, 3, 2)))
	assert.False(t, strided.Equal(strided.New[int](right, 0, 3), strided.New[int](right, 0, 2)))
	assert.False(t, strided.Equal(strided.Of([]bool{true}), strided.Of([]bool{false})))
}
