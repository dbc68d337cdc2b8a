package strided_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/model"
)

func TestPitches(t *testing.T) {
	for _, c := range []struct {
		layout  strided.Layout
		name    string
		pitches []int
	}{
		{strided.Layout{}, "Right", []int{80, 8, 4}},
		{left, "Left", []int{4, 168, 1680}},
		{right.Padded(128), "Right.Padded(128)", []int{1280, 128, 4}},
		{left.Padded(64), "Left.Padded(64)", []int{4, 192, 1920}},
		{right.Padded(6), "Right.Padded(6)", []int{120, 12, 4}},
		{strided.Stride(16, -1000, 8), "Stride(16, -1000, 8)", []int{16, -1000, 8}},
	} {
		t.Run(c.name, func(t *testing.T) {
			v := strided.New[float32](c.layout, 42, 10, 2)
			assert.Equal(t, c.name, c.layout.String())
			assert.Equal(t, c.pitches, v.Pitches())
			assert.Equal(t, c.layout, v.Layout())
			for _, i := range model.Indices(v.Extents()) {
				require.Equal(t, i[0]*c.pitches[0]+i[1]*c.pitches[1]+i[2]*c.pitches[2], address(v.Ptr(i...))-address(v.Ptr(0, 0, 0)))
			}
		})
	}
	assert.Equal(t, []int{0, 8, 4}, strided.New[float32](right, 42, 0, 2).Pitches())
	assert.Equal(t, []int{512, 12}, strided.New[[3]float32](right.Padded(512), 4, 5).Pitches())
	assert.Zero(t, address(strided.New[byte](right.Padded(256), 3, 5).Ptr(1, 0))%256)
	model.PanicsWith(t, func() { right.Padded(0) }, "padded to 0")
	model.PanicsWith(t, func() { strided.Stride(8).Padded(8) }, "Stride(8)")
	model.PanicsWith(t, func() { strided.Stride(make([]int, 9)...) }, "9 pitches")
}

func TestSpan(t *testing.T) {
	assert.Equal(t, 31, strided.New[byte](strided.Stride(5), 7).Span())
	assert.Equal(t, 135, strided.New[byte](strided.Stride(20, 2), 7, 8).Span())
}

func TestDerivedLayouts(t *testing.T) {
	v := strided.New[int64](right, 3, 4)
	assert.Equal(t, left, v.Transpose().Layout())
	assert.Equal(t, right, v.Slice(strided.Range(1, 3)).Layout())
	assert.Equal(t, strided.Stride(32, 16), v.Slice(all, all.Step(2)).Layout())
	assert.Equal(t, right, strided.New[int64](left, 4).Slice().Layout(), "Right wins a tie")
	assert.Equal(t, strided.Stride(32, 8), strided.New[int64](strided.Stride(32, 8), 3, 4).Layout())
}

func TestContiguityComesFromPitches(t *testing.T) {
	contiguous := func(v *strided.View[int64]) [2]bool {
		_, r := v.Data(right)
		_, l := v.Data(left)
		return [2]bool{r, l}
	}
	assert.Equal(t, [2]bool{true, false}, contiguous(strided.New[int64](strided.Stride(32, 8), 3, 4)))
	assert.Equal(t, [2]bool{true, false}, contiguous(strided.New[int64](right.Padded(32), 3, 4)))
	assert.Equal(t, [2]bool{false, false}, contiguous(strided.New[int64](right.Padded(64), 3, 4)))
	assert.Equal(t, [2]bool{true, true}, contiguous(strided.New[int64](right.Padded(64), 1, 4)))
	assert.Equal(t, [2]bool{false, false}, contiguous(strided.New[int64](right, 4).Flip(0)))
}

// Any pitches at all: a view is refused as a destination just when two elements
// meet, and copies within one buffer are right however two views interleave.
func TestOverlapWithArbitraryPitches(t *testing.T) {
	model.Check(t, func(t *rapid.T) {
		random, backing := model.Random(t), make([][2]uint16, 400)
		for i := range backing {
			backing[i] = [2]uint16{uint16(i), uint16(^i)}
		}
		words := model.Must(strided.Unfold[uint16](strided.Of(backing)))
		flat, _ := words.Data(right)
		extents := rapid.SliceOfN(rapid.IntRange(1, 4), 1, 4).Draw(t, "extents")
		draw := func() (*strided.View[[2]uint16], []int) {
			pitches := make([]int, len(extents))
			for axis := range pitches {
				pitches[axis] = 2 * (random.IntN(80) - 40)
			}
			v := model.Must(strided.WrapBytes[[2]uint16](model.Bytes(flat[random.IntN(20):]), strided.Stride(pitches...), extents...))
			var cells []int
			for _, index := range model.Indices(extents) {
				cell := (address(v.Ptr(index...)) - address(&flat[0])) / 2
				cells = append(cells, cell, cell+1)
			}
			return v, cells
		}
		dst, to := draw()
		src, from := draw()
		if !distinct(to) {
			require.Panics(t, func() { strided.Copy(dst, src) })
			return
		}
		defer model.Case[uint16]{Backing: flat, Array: model.Array{Cells: to}}.Expect(t, model.Values(model.Array{Cells: from}, flat))()
		strided.Copy(dst, src)
	})
}
