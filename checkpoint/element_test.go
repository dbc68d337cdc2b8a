package checkpoint_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/model"
)

func viewOf[T any](elements ...T) *strided.View[T] {
	return model.Must(strided.Wrap(elements, strided.Right, len(elements)))
}

func elementsOf[T any](v *strided.View[T]) []T { return slices.Collect(v.Values()) }

// openBytes opens a checkpoint with the given contents.
func openBytes(t *testing.T, contents []byte) *checkpoint.File {
	path := tempPath(t)
	require.NoError(t, os.WriteFile(path, contents, 0o600))
	f, err := checkpoint.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, f.Close()) })
	return f
}

// taggedCell has fields that are not saved at each depth, and pointers only among those.
type taggedCell struct {
	Note  *int    `checkpoint:"-"`
	Mass  float64 `checkpoint:"m"`
	Pair  [2]taggedPart
	Cache int16 `checkpoint:"-"`
	Alive bool
}

type taggedPart struct {
	Skipped uint8 `checkpoint:"-"`
	Kept    int32
}

func randomTaggedCell(r *rand.Rand) taggedCell {
	return taggedCell{
		Note:  new(r.Int()),
		Mass:  r.Float64(),
		Pair:  [2]taggedPart{{uint8(r.Int()), r.Int32()}, {uint8(r.Int()), r.Int32()}},
		Cache: int16(r.Int()),
		Alive: r.IntN(2) == 0,
	}
}

// loadedOver returns what loading saved cells makes of old ones.
func loadedOver(old, saved []taggedCell) []taggedCell {
	cells := slices.Clone(old)
	for i, c := range saved {
		cells[i].Mass = c.Mass
		cells[i].Alive = c.Alive
		cells[i].Pair[0].Kept = c.Pair[0].Kept
		cells[i].Pair[1].Kept = c.Pair[1].Kept
	}
	return cells
}

func TestUnsavedFieldsOfElementsKeepTheirValuesInEveryLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		extents := model.Extents(t, 300)
		from := model.Draw(t, extents, false, randomTaggedCell)
		to := model.Draw(t, extents, true, randomTaggedCell)
		want := slices.Clone(to.Backing)
		for n, cell := range loadedOver(to.Values(), from.Values()) {
			want[to.Cells[n]] = cell
		}
		require.NoError(t, transfer(t, from.View, to.View))
		require.True(t, slices.Equal(want, to.Backing))

		var fresh strided.View[taggedCell]
		require.NoError(t, transfer(t, from.View, &fresh))
		require.True(t, slices.Equal(loadedOver(make([]taggedCell, fresh.Len()), from.Values()), elementsOf(&fresh)))
	})
}

func TestUnsavedFieldsAcrossBlocksAndWindows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	from := strided.New[taggedCell](right, 300, 250) // two blocks
	to := strided.New[taggedCell](left, 300, 250)
	for index := range from.All() {
		from.Set(randomTaggedCell(random), index...)
		to.Set(randomTaggedCell(random), index...)
	}
	want := loadedOver(elementsOf(to), elementsOf(from))
	require.NoError(t, transfer(t, from, to, checkpoint.Zstd()))
	assert.True(t, slices.Equal(want, elementsOf(to)))

	f := openBytes(t, encoded(t, from))
	for _, selectors := range [][]strided.Selector{
		nil,
		{strided.Range(3, 299).Step(7), strided.Range(1, 200).Step(2)},
		{strided.Index(299), strided.Index(4)},
	} {
		got, err := checkpoint.ReadView[taggedCell](f, "", selectors...)
		require.NoError(t, err)
		part := elementsOf(from.Slice(selectors...))
		assert.True(t, slices.Equal(loadedOver(make([]taggedCell, len(part)), part), elementsOf(got)))
		assert.Len(t, mem.DescOf(got).Elem.Fields, 5, "the view must know all its fields")
	}
}

func TestLoadedElementsCanHoldPointers(t *testing.T) {
	var loaded struct {
		V *strided.View[taggedCell]
		D *strided.Dynamic[taggedCell]
	}
	saved := loaded
	saved.V = strided.New[taggedCell](right, 20, 30)
	saved.D = strided.NewDynamic[taggedCell](16, 0)
	saved.D.Resize(600)
	require.NoError(t, transfer(t, &saved, &loaded))
	assert.Len(t, mem.DescOf(loaded.V).Elem.Fields, 5, "the view must know all its fields")

	collected := make(chan bool, 2*600)
	note := func(n int) *int {
		block := &[8]int{n}
		runtime.AddCleanup(block, func(c chan bool) { c <- true }, collected)
		return &block[0]
	}
	for n := range 600 {
		loaded.V.Set(taggedCell{Note: note(n)}, n/30, n%30)
		loaded.D.Set(taggedCell{Note: note(n)}, n)
	}
	runtime.GC()
	runtime.GC()
	transposed := loaded.V.Permute(1, 0).Clone(right)
	flipped := loaded.V.Flip(1).Clone(right)
	strided.Copy(loaded.V, flipped)
	for n := range 600 {
		require.Equal(t, n, *transposed.At(n%30, n/30).Note)
		require.Equal(t, n, *loaded.V.At(n/30, 29-n%30).Note)
		require.Equal(t, n, *loaded.D.At(n).Note)
	}
	assert.Empty(t, collected)
}

func TestUnsavedFieldsOfADynamic(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	filled := func(chunk, n int) *strided.Dynamic[taggedCell] {
		d := strided.NewDynamic[taggedCell](chunk, 0)
		for range n {
			d.Append(randomTaggedCell(random))
		}
		return d
	}
	for _, had := range []int{0, 5, 21, 40} {
		from := filled(4, 21)
		to := filled(8, had)
		old := append(elementsOf(to.Clone()), make([]taggedCell, 21)...)[:21]
		require.NoError(t, transfer(t, from, to))
		to.Resize(24)
		want := append(loadedOver(old, elementsOf(from.Clone())), make([]taggedCell, 3)...)
		assert.True(t, slices.Equal(want, elementsOf(to.Clone())), "over %d elements", had)
	}
}

func TestSkippedFieldsOfElementsLeaveNoTrace(t *testing.T) {
	type account struct {
		Balance  int32
		Password [8]byte `checkpoint:"-"`
	}
	file := func(password string) []byte {
		a := account{7, [8]byte([]byte(password))}
		log := new(strided.Dynamic[account])
		log.Append(a)
		return encoded(t, struct {
			V *strided.View[account]
			D *strided.Dynamic[account]
		}{viewOf(a, a, a).Flip(0), log})
	}
	assert.Equal(t, file("hunter22"), file("password"))
	assert.NotContains(t, string(file("hunter22")), "Password")

	lone := model.Must(viewOf(account{7, [8]byte([]byte("hunter22"))}).MarshalBinary())
	assert.Contains(t, string(lone), "hunter22", "the binary form of a view knows no tags")
}

func TestLocksInElementsAreLeftAlone(t *testing.T) {
	type ownLock sync.Mutex
	type stripes [2]sync.RWMutex
	type guarded struct {
		sync.Mutex
		own     ownLock
		stripes stripes
		once    sync.Once
		pool    sync.Pool
		cond    *sync.Cond
		Count   int32
	}
	from := strided.New[guarded](right, 2)
	to := strided.New[guarded](right, 2)
	held := from.Ptr(0)
	held.Count = 7
	held.Lock()
	(*sync.Mutex)(&held.own).Lock()
	held.stripes[1].Lock()
	held.once.Do(func() {})
	held.pool.Put(new(1))
	held.cond = sync.NewCond(held)
	to.Ptr(1).Lock()

	require.NoError(t, transfer(t, from, to))
	loaded := to.Ptr(0)
	assert.EqualValues(t, 7, loaded.Count)
	assert.True(t, loaded.TryLock())
	assert.True(t, (*sync.Mutex)(&loaded.own).TryLock())
	assert.True(t, loaded.stripes[1].TryLock())
	assert.Nil(t, loaded.cond)
	assert.False(t, to.Ptr(1).TryLock(), "a lock that the state holds stays held")
	built := false
	loaded.once.Do(func() { built = true })
	assert.True(t, built)
}

func TestElementsOfWhichNothingIsSaved(t *testing.T) {
	type nothing struct {
		Cache int `checkpoint:"-"`
	}
	locks := strided.New[sync.Mutex](left, 3, 40).Flip(0)
	locks.Ptr(1, 1).Lock()
	var fresh *strided.View[sync.Mutex]
	require.NoError(t, transfer(t, locks, &fresh))
	assert.True(t, fresh.Ptr(1, 1).TryLock())
	assert.Equal(t, []int{3, 40}, fresh.Extents())

	kept := viewOf([2]nothing{{5}})
	require.NoError(t, transfer(t, viewOf([2]nothing{{7}}), kept))
	assert.Equal(t, [2]nothing{{5}}, kept.At(0))
	assert.Equal(t, encoded(t, viewOf(nothing{1})), encoded(t, viewOf(nothing{2})))
}

func TestElementsThatCannotBeSaved(t *testing.T) {
	type twice struct {
		A int
		B int `checkpoint:"A"`
	}
	type tree []tree
	for want, states := range map[string][]any{
		"no part of them holds data": {viewOf(struct{ _ int }{})},
		`two fields named "A"`:       {viewOf(twice{})},
		"only bool, numbers":         {viewOf(struct{ Name string }{}), viewOf(struct{ T tree }{})},
	} {
		for _, state := range states {
			err := checkpoint.Write(new(bytes.Buffer), state)
			assert.ErrorIs(t, err, strided.ErrType)
			assert.ErrorContains(t, err, want)
		}
	}
}

func TestElementsWiden(t *testing.T) {
	narrow := model.Counting[float32](right, 40, 50)
	wide := strided.New[complex128](left, 40, 50)
	require.NoError(t, transfer(t, narrow, wide))
	for index, x := range narrow.All() {
		require.Equal(t, complex(float64(x), 0), wide.At(index...))
	}

	var log strided.Dynamic[int16]
	var wideLog strided.Dynamic[float32]
	log.Append(-3, 300)
	require.NoError(t, transfer(t, &log, &wideLog))
	assert.Equal(t, []float32{-3, 300}, elementsOf(wideLog.Clone()))

	refused(t, viewOf(1.5), viewOf[float32](0), "float64, not float32")
	refused(t, viewOf[int8](1), viewOf[uint64](0), "int8, not uint64")
	refused(t, viewOf(true), viewOf[uint8](0), "bool, not uint8")
	_, err := checkpoint.ReadView[float64](openBytes(t, encoded(t, viewOf(true))), "")
	assert.ErrorIs(t, err, strided.ErrType)
}

func TestElementsGainAndLoseFields(t *testing.T) {
	type before struct {
		X    float32
		Lost int8
	}
	type after struct {
		Gained  int64
		Renamed float64 `checkpoint:"X"`
	}
	from := viewOf(before{1, 2}, before{3, 4})
	to := viewOf(after{5, 0}, after{6, 0}).Flip(0)
	refused(t, from, to, "Gained is not stored")
	assert.ErrorContains(t, transfer(t, from, to, checkpoint.AllowMissing()), "Lost is only in the stored")

	require.NoError(t, transfer(t, from, to, checkpoint.AllowMissing(), checkpoint.AllowExtra()))
	assert.Equal(t, []after{{6, 1}, {5, 3}}, elementsOf(to))
	var fresh strided.View[after]
	require.NoError(t, transfer(t, from, &fresh, checkpoint.AllowMissing(), checkpoint.AllowExtra()))
	assert.Equal(t, []after{{0, 1}, {0, 3}}, elementsOf(&fresh))
}

// wholeInVersion1 returns a checkpoint of a view as version 1 wrote it.
func wholeInVersion1[T any](t *testing.T, v *strided.View[T]) []byte {
	lone := model.Must(v.MarshalBinary())
	contents := container.Contents{Manifest: model.Must(container.OpenRecord(bytes.NewReader(lone), int64(len(lone)))).Manifest}
	contents.Records = 0
	require.Equal(t, 1, contents.Version)
	require.NoError(t, contents.Add(container.Source{Elem: mem.TypeFor[T](), View: mem.DescOf(v), Len: v.Len()}))
	require.NoError(t, contents.Seal())
	var file bytes.Buffer
	require.NoError(t, contents.Write(&file, false, &container.Meter{}))
	return file.Bytes()
}

func TestElementsOfVersion1(t *testing.T) {
	type cell struct {
		mu    sync.Mutex
		A     int32 `checkpoint:"B"`
		B     int32 `checkpoint:"A"`
		Cache int32 `checkpoint:"-"`
		Pair  [2]taggedPart
	}
	from := viewOf(cell{A: 1, B: 2, Cache: 3, Pair: [2]taggedPart{{4, 5}, {6, 7}}})
	from.Ptr(0).mu.Lock()
	file := wholeInVersion1(t, from)

	to := viewOf(cell{Cache: 9})
	require.NoError(t, checkpoint.Read(bytes.NewReader(file), to))
	assert.Equal(t, &cell{A: 1, B: 2, Cache: 9, Pair: [2]taggedPart{{0, 5}, {0, 7}}}, to.Ptr(0))
	read, err := checkpoint.ReadView[cell](openBytes(t, file), "", strided.Index(0))
	require.NoError(t, err)
	assert.Equal(t, &cell{A: 1, B: 2, Pair: [2]taggedPart{{0, 5}, {0, 7}}}, read.Ptr())

	file = wholeInVersion1(t, viewOf(struct{ Old, Other int32 }{1, 2}))
	type renamed struct {
		New   int32 `checkpoint:"Old"`
		Other int32
	}
	var byTag strided.View[renamed]
	require.NoError(t, checkpoint.Read(bytes.NewReader(file), &byTag))
	assert.Equal(t, renamed{1, 2}, byTag.At(0))

	type displacing struct {
		Old int32 `checkpoint:"Other"`
	}
	var byGoName strided.View[displacing]
	assert.ErrorContains(t, checkpoint.Read(bytes.NewReader(file), &byGoName), "is only in the stored")
	require.NoError(t, checkpoint.Read(bytes.NewReader(file), &byGoName, checkpoint.AllowExtra()))
	assert.Equal(t, displacing{1}, byGoName.At(0))
}
