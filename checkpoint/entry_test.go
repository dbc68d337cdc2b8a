package checkpoint_test

import (
	"bytes"
	"io"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
)

func entry[T any](t *testing.T, f *checkpoint.File, name string) (value T) {
	t.Helper()
	require.NoError(t, f.Load(name, &value))
	return value
}

func TestLoadOneEntry(t *testing.T) {
	type state struct {
		Step        int32
		Head, Again *node
		None        *node
		Keys, Some  []key
		Options     map[string]any
		Grids       struct{ Inner, Whole grid }
		End         error
	}
	saved := state{Step: 3, Head: list(3), Keys: make([]key, 40), Options: map[string]any{"dt": 0.5}, End: io.EOF}
	saved.Keys[12].Name = "twelve"
	saved.Again, saved.Some = saved.Head, saved.Keys[10:]
	saved.Grids.Whole = counting(left, 10, 10)
	saved.Grids.Inner = saved.Grids.Whole.Slice(inner, inner)
	f := openBytes(t, encoded(t, saved))

	assert.Equal(t, 3, entry[int](t, f, "Step"))
	assert.Equal(t, any(int32(3)), entry[any](t, f, "Step"))
	assert.Equal(t, saved.Head, entry[*node](t, f, "Again"))
	assert.Equal(t, *saved.Head.Next, entry[node](t, f, "Again.Next"))
	assert.Equal(t, saved.Some, entry[[]key](t, f, "Some"))
	assert.Equal(t, "twelve", entry[string](t, f, "Some[2].Name"))
	assert.Equal(t, saved.Options, entry[map[string]any](t, f, "Options"))
	assert.InDelta(t, 0.5, entry[float64](t, f, "Options.dt"), 0)
	assert.Same(t, io.EOF, entry[error](t, f, "End"))
	assert.Equal(t, encoded(t, saved), encoded(t, entry[state](t, f, "")))
	assert.True(t, strided.Equal(saved.Grids.Inner, entry[grid](t, f, "Grids.Inner")))
	assert.True(t, strided.Equal(saved.Grids.Whole, entry[any](t, f, "Grids.Whole").(grid)))
	assert.InDelta(t, saved.Grids.Inner.At(1, 2), entry[[8][8]float64](t, f, "Grids.Inner")[1][2], 0)
	both := entry[struct{ Inner, Whole grid }](t, f, "Grids")
	assert.Same(t, both.Whole.Ptr(1, 1), both.Inner.Ptr(0, 0))

	existing, cleared := strided.New[float64](right, 8, 8), list(1)
	require.NoError(t, f.Load("Grids.Inner", existing))
	assert.True(t, strided.Equal(saved.Grids.Inner, existing))
	require.NoError(t, f.Load("None", &cleared))
	assert.Nil(t, cleared)

	require.ErrorIs(t, f.Load("Gone", new(int)), fs.ErrNotExist)
	require.ErrorIs(t, f.Load("Some[30]", new(key)), fs.ErrNotExist)
	require.ErrorIs(t, f.Load("None", new(node)), strided.ErrType)
	require.ErrorContains(t, f.Load("Step", new(string)), "Step: ")
	require.ErrorContains(t, f.Load("Step", 0), "must be a pointer")
}

func TestLoadOneEntryReadsOnlyItsBlocks(t *testing.T) {
	file := encoded(t, newPair(1, 1000))
	file[bytes.LastIndex(file, []byte("\x89SVW"))+500] ^= 1
	f := openBytes(t, file)
	assert.True(t, strided.Equal(counting(right, 1000), entry[grid](t, f, "U")))
	v := counting(right, 1000)
	require.ErrorIs(t, f.Load("V", v), strided.ErrChecksum)
	assert.True(t, strided.Equal(counting(right, 1000), v))
}

func TestLoadAnEntryThatPointsIntoItself(t *testing.T) {
	type solver struct {
		A, B    [3]float64
		Current *[3]float64
	}
	saved := &struct {
		Inline solver
		Own    *solver
	}{Own: new(solver)}
	saved.Inline.Current, saved.Own.Current = &saved.Inline.B, &saved.Own.B
	f := openBytes(t, encoded(t, saved))
	for _, loaded := range []*solver{entry[*solver](t, f, "Own"), new(solver)} {
		require.NoError(t, f.Load("Own", loaded))
		assert.Same(t, &loaded.B, loaded.Current)
	}
	require.ErrorContains(t, f.Load("Inline", new(solver)), "Inline.Current leads into the memory of the state")
}
