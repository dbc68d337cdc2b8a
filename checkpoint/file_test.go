package checkpoint_test

import (
	"fmt"
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/model"
)

func opened(t *testing.T, state any, opts ...checkpoint.Option) (*checkpoint.File, string) {
	path := tempPath(t)
	require.NoError(t, checkpoint.Save(path, state, opts...))
	f := model.Must(checkpoint.Open(path))
	t.Cleanup(func() { assert.NoError(t, f.Close()) })
	return f, path
}

func TestEntries(t *testing.T) {
	f, _ := opened(t, newSimulation(6))
	require.NoError(t, f.Verify())
	var names []string
	for _, e := range f.Entries() {
		names = append(names, e.Name+" "+e.Type)
		if e.Name == "U" {
			assert.Equal(t, checkpoint.Entry{Name: "U", Type: "float64", Array: true, Extents: []int{2, 3}, Layout: right.Padded(64), Label: "u", Bytes: 48}, e)
		}
	}
	assert.Equal(t, []string{
		"Base.Step int", "Base.time float64", "name string", "flag bool", "phase complex64", "History float64", "Cells int", "U float64",
		"Volume float32", "Pairs [2]int", "None *View[float64]", "Inline uint8", "Log int32", `Fields["a.b"] float64`, "Fields.rho float64",
		"Started Time", "Random.src PCG", "Tags[0] string", "Tags[1] string", "Table int16", "old uint8",
	}, names)

	assert.Equal(t, left, model.Must(checkpoint.ReadView[int](f, "Cells")).Layout())
	assert.Equal(t, 6, model.Must(checkpoint.ReadView[int32](f, "Log")).Len())
	_, err := checkpoint.ReadView[int](f, "Nothing")
	require.ErrorIs(t, err, fs.ErrNotExist)
	_, err = checkpoint.ReadView[int](f, "U")
	require.ErrorIs(t, err, strided.ErrType)
	_, err = checkpoint.ReadView[int](f, "Base.Step")
	require.ErrorContains(t, err, "holds no array")
	_, err = checkpoint.ReadView[float64](f, "U", strided.Index(2))
	assert.ErrorContains(t, err, "index 2 out of range")
}

func TestRepeatedPointersHaveBothNames(t *testing.T) {
	p := newPair(1, 2)
	f, _ := opened(t, struct {
		A, B *pair
		C    grid
	}{p, p, p.V})
	assert.Equal(t, "[0 1] [1 1]", fmt.Sprint(model.Must(checkpoint.ReadView[float64](f, "B.U")), model.Must(checkpoint.ReadView[float64](f, "C"))))
}

func TestReadViewOfAPart(t *testing.T) {
	saved := counting(right, 50, 61, 3, 47).Permute(1, 3, 0, 2).Flip(2)
	for _, opts := range [][]checkpoint.Option{nil, {checkpoint.Zstd()}} {
		f, _ := opened(t, saved, opts...)
		rapid.Check(t, func(t *rapid.T) {
			random := model.Random(t)
			selectors := make([]strided.Selector, random.IntN(5))
			for axis := range selectors {
				n := saved.Extent(axis)
				lo := random.IntN(n)
				selectors[axis] = []strided.Selector{strided.Index(lo), strided.Range(lo, lo+random.IntN(n-lo+1)).Step(1 + random.IntN(9))}[random.IntN(2)]
			}
			require.True(t, strided.Equal(saved.Slice(selectors...), model.Must(checkpoint.ReadView[float64](f, "", selectors...))))
		})
	}
}

func TestReadViewReadsOnlyItsBlocks(t *testing.T) {
	f, path := opened(t, map[string]grid{"u": counting(right, 4, 1<<17)})
	file := model.Must(os.OpenFile(path, os.O_WRONLY, 0))
	model.Must(file.WriteAt([]byte{0xff}, 5<<19))
	require.NoError(t, file.Close())

	assert.Equal(t, []float64{1<<17 + 5, 3<<17 + 5}, model.List(model.Must(checkpoint.ReadView[float64](f, "u", strided.Trim(1, 0).Step(2), strided.Index(5)))))
	_, err := checkpoint.ReadView[float64](f, "u", strided.Index(2))
	require.ErrorIs(t, err, strided.ErrChecksum)
	assert.ErrorContains(t, f.Verify(), "u: checksum mismatch: in block 3 of 4")
}
