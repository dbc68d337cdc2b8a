package checkpoint_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/model"
)

func ExampleReadInto() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "run.ckpt")
	_ = checkpoint.Save(path, struct{ U []float32 }{[]float32{1, 2, 3, 4, 5, 6}})

	f, _ := checkpoint.Open(path)
	defer f.Close()

	// Put the second half between two ghost cells, as float64.
	local := strided.New[float64](strided.Right, 5)
	err := checkpoint.ReadInto(local.Slice(strided.Trim(1, 1)), f, "U", strided.Range(3, 6))
	fmt.Println(local, err)
	// Output: [0 4 5 6 0] <nil>
}

// drawPart draws selectors for the first few axes, and applies them to a model.
func drawPart(t *rapid.T, whole model.Array) (selectors []strided.Selector, part model.Array) {
	random, part := model.Random(t), whole
	var extents []int
	selectors = make([]strided.Selector, random.IntN(len(whole.Extents)+1))
	for axis, n := range whole.Extents {
		if axis >= len(selectors) {
			extents = append(extents, n)
			continue
		}
		lo, step := random.IntN(n+1), 1+random.IntN(3)
		if lo < n && random.IntN(3) == 0 {
			selectors[axis] = strided.Index(lo)
			part = part.Range(axis, lo, 1, 1)
			continue
		}
		hi := lo + random.IntN(n-lo+1)
		count := (hi - lo + step - 1) / step
		selectors[axis] = strided.Range(lo, hi).Step(step)
		part = part.Range(axis, lo, count, step)
		extents = append(extents, count)
	}
	part.Extents = extents
	return selectors, part
}

func TestReadIntoAgainstTheModel(t *testing.T) {
	path := tempPath(t)
	rapid.Check(t, func(t *rapid.T) {
		saved := model.Draw(t, model.Extents(t, 500), false, model.Bits[int32])
		opts := []checkpoint.Option{checkpoint.Zstd()}[:rapid.IntRange(0, 1).Draw(t, "compress")]
		require.NoError(t, os.WriteFile(path, encoded(t, saved.View, opts...), 0o600))
		f := model.Must(checkpoint.Open(path))
		defer f.Close()
		selectors, part := drawPart(t, saved.Array)
		want := model.Values(part, saved.Backing)

		same := model.Draw(t, part.Extents, true, model.Bits[int32])
		check := same.Expect(t, want)
		require.NoError(t, checkpoint.ReadInto(same.View, f, "", selectors...))
		check()

		wide, wantWide := model.Draw(t, part.Extents, true, model.Bits[int64]), make([]int64, len(want))
		for i, x := range want {
			wantWide[i] = int64(x)
		}
		check = wide.Expect(t, wantWide)
		require.NoError(t, checkpoint.ReadInto(wide.View, f, "", selectors...))
		check()

		var zero strided.View[int32]
		require.NoError(t, checkpoint.ReadInto(&zero, f, "", selectors...))
		require.True(t, strided.Equal(same.View, &zero))
	})
}

func TestReadIntoVerifiesFirst(t *testing.T) {
	const n = 1 << 17 // elements in a block
	saved := counting(right, 4, n)
	f, path := opened(t, struct{ U grid }{saved})
	dst := strided.New[float64](left, 4, n)
	require.NoError(t, checkpoint.ReadInto(dst, f, "U"))
	require.True(t, strided.Equal(saved, dst))

	file := model.Must(os.OpenFile(path, os.O_WRONLY, 0))
	model.Must(file.WriteAt([]byte("damage"), 7<<19))
	require.NoError(t, file.Close())
	for _, layout := range []strided.Layout{left, right} {
		dst = strided.New[float64](layout, 4, n)
		require.ErrorContains(t, checkpoint.ReadInto(dst, f, "U"), "U: checksum mismatch: in block 4 of 4")
		require.ErrorIs(t, checkpoint.ReadInto(dst.Slice(strided.Trim(1, 0)), f, "U", strided.Trim(1, 0)), strided.ErrChecksum)
		require.True(t, strided.Equal(strided.New[float64](right, 4, n), dst))
	}
	var zero strided.View[float64]
	require.ErrorIs(t, checkpoint.ReadInto(&zero, f, "U"), strided.ErrChecksum)
	assert.Equal(t, strided.View[float64]{}, zero)

	require.NoError(t, checkpoint.ReadInto(dst.Slice(strided.Trim(0, 1)), f, "U", strided.Trim(0, 1)), "the damaged block is not needed")
	assert.Equal(t, saved.At(2, 9), dst.At(2, 9))
}

func TestReadIntoRefuses(t *testing.T) {
	f, _ := opened(t, struct {
		U, Zero grid
		Step    int
	}{counting(right, 2, 3), new(strided.View[float64]), 7})
	dst, narrow := strided.New[float64](right, 3, 2), strided.New[float32](right, 2, 3)
	require.ErrorIs(t, checkpoint.ReadInto(dst, f, "U"), strided.ErrExtents)
	require.ErrorIs(t, checkpoint.ReadInto(dst, f, "Zero"), strided.ErrExtents)
	require.ErrorContains(t, checkpoint.ReadInto(dst, f, "U", strided.Index(1)), "U: wrong extents: extents [3] are selected")
	require.ErrorContains(t, checkpoint.ReadInto(dst, f, "U", strided.Index(2)), "index 2 out of range")
	require.ErrorIs(t, checkpoint.ReadInto(dst, f, "V"), fs.ErrNotExist)
	require.ErrorIs(t, checkpoint.ReadInto(dst, f, "Step"), strided.ErrType)
	require.ErrorIs(t, checkpoint.ReadInto(narrow, f, "U"), strided.ErrType)
	require.ErrorContains(t, checkpoint.ReadInto[float64](nil, f, "U"), "nil")
	assert.Equal(t, "[0 0 0 0 0 0] [0 0 0 0 0 0]", fmt.Sprint(model.List(dst), model.List(narrow)))
	assert.Equal(t, &strided.View[float64]{}, model.Must(checkpoint.ReadView[float64](f, "Zero")))
}

func TestReadIntoKeepsSkippedFields(t *testing.T) {
	type cell struct {
		Mass float64
		Name string `checkpoint:"-"`
	}
	f, _ := opened(t, strided.Of([]cell{{1, "a"}, {2, "b"}, {3, "c"}}))
	cells := []cell{{Name: "x"}, {Name: "y"}, {Name: "z"}}
	require.NoError(t, checkpoint.ReadInto(strided.Of(cells).Flip(0), f, ""))
	assert.Equal(t, []cell{{3, "x"}, {2, "y"}, {1, "z"}}, cells)
	require.NoError(t, checkpoint.ReadInto(strided.Of(cells[:2]), f, "", strided.Range(0, 3).Step(2)))
	assert.Equal(t, []cell{{1, "x"}, {3, "y"}, {1, "z"}}, cells)
}

func TestReadIntoElementsThatOverlap(t *testing.T) {
	repeated := func(rows int, row ...float64) grid {
		return model.Must(strided.Wrap(row, strided.Stride(0, 8), rows, len(row)))
	}
	f, _ := opened(t, struct{ Repeated, Distinct grid }{repeated(4, 1, 2, 3), counting(right, 4, 3)})
	row := make([]float64, 3)
	require.ErrorIs(t, checkpoint.ReadInto(repeated(4, row...), f, "Distinct"), strided.ErrExtents)
	require.ErrorIs(t, checkpoint.ReadInto(repeated(2, row...), f, "Distinct", strided.Range(1, 3)), strided.ErrExtents)
	assert.Equal(t, []float64{0, 0, 0}, row)
	require.NoError(t, checkpoint.ReadInto(repeated(2, row[:2]...), f, "Repeated", strided.Range(1, 3), strided.Range(1, 3)))
	assert.Equal(t, []float64{2, 3, 0}, row)
	require.NoError(t, checkpoint.ReadInto(repeated(4, row...), f, "Repeated"))
	assert.Equal(t, []float64{1, 2, 3}, row)
}
