package checkpoint_test

import (
	"bytes"
	"container/ring"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/model"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(saverVariable); dir != "" {
		saveForever(dir)
	}
	model.Main(m)
}

type grid = *strided.View[float64]

var right, left = strided.Right, strided.Left

func counting(l strided.Layout, extents ...int) grid { return model.Counting[float64](l, extents...) }

func encoded(t require.TestingT, state any, opts ...checkpoint.Option) []byte {
	var file bytes.Buffer
	require.NoError(t, checkpoint.Write(&file, state, opts...))
	return file.Bytes()
}

// transfer saves one state and loads it into another.
func transfer(t require.TestingT, from, to any, opts ...checkpoint.Option) error {
	return checkpoint.Read(bytes.NewReader(encoded(t, from, opts...)), to, opts...)
}

// refused requires a load to fail with all of parts in its message, and to change nothing.
func refused(t *testing.T, from, to any, parts ...string) {
	t.Helper()
	before := encoded(t, to)
	err := transfer(t, from, to)
	for _, part := range parts {
		require.ErrorContains(t, err, part)
	}
	require.Equal(t, before, encoded(t, to), "the state has changed")
	require.True(t, errors.Is(err, strided.ErrType) || errors.Is(err, strided.ErrExtents))
}

func tempPath(t *testing.T) string { return filepath.Join(t.TempDir(), "run.ckpt") }

type Base struct {
	Step int
	time float64
}

type simulation struct {
	Base
	mu       sync.Mutex
	name     string
	flag     bool
	phase    complex64
	History  []float64
	Cells    *strided.View[int]
	U        grid
	Volume   *strided.View[float32]
	Pairs    *strided.View[[2]int]
	None     grid
	Inline   strided.View[uint8]
	Log      *strided.Dynamic[int32]
	Fields   map[string]grid
	Started  time.Time
	Random   *rand.Rand
	Tags     []string
	Table    [100]int16
	Renamed  uint8  `checkpoint:"old"`
	Callback func() `checkpoint:"-"`
}

func newSimulation(seed uint64) *simulation {
	random := rand.New(rand.NewPCG(seed, 1))
	s := &simulation{
		Base: Base{int(seed), random.Float64()}, name: fmt.Sprint("run \xff", seed), flag: seed%2 == 0, phase: complex(float32(seed), 1),
		History: []float64{math.Float64frombits(0x7ff0000000000001), random.Float64()},
		Cells:   model.Counting[int](left, 3, 2), U: counting(right.Padded(64), 2, 3).WithLabel("u"), Volume: model.Counting[float32](right, 2, 2, 2),
		Pairs: strided.Of([][2]int{{1, -int(seed)}}), Inline: *strided.Of([]uint8{uint8(seed)}), Log: strided.NewDynamic[int32](4, 1024),
		Fields:  map[string]grid{"rho": counting(left, 2), "a.b": counting(right)},
		Started: time.Unix(int64(seed), 5).UTC(), Random: random, Tags: []string{"", fmt.Sprint(seed)}, Table: [100]int16{99: int16(seed)}, Renamed: uint8(seed),
	}
	s.U.Set(random.Float64(), 1, 1)
	s.Fields["rho"].Set(random.Float64(), 0)
	for range seed {
		s.Log.Append(random.Int32())
	}
	return s
}

func requireSameSimulation(t *testing.T, want, got *simulation) {
	describe := func(s *simulation) string {
		return fmt.Sprint(s.Base, s.name, s.flag, s.phase, fmt.Sprintf("%x", model.Bytes(s.History)), s.Cells, s.Cells.Layout(), s.U, s.U.Layout(), s.U.Label(),
			s.Volume, s.Pairs, s.None, &s.Inline, s.Log, s.Log.Limit(), s.Fields, s.Started, s.Tags, s.Table, s.Renamed, s.Random.Uint64())
	}
	require.Equal(t, describe(want), describe(got))
}

func TestWholeState(t *testing.T) {
	for name, opts := range map[string][]checkpoint.Option{"plain": nil, "zstd": {checkpoint.Zstd()}} {
		t.Run(name, func(t *testing.T) {
			path := tempPath(t)
			require.NoError(t, checkpoint.Save(path, newSimulation(6), opts...))

			fresh := &simulation{Random: rand.New(new(rand.PCG))}
			require.NoError(t, checkpoint.Load(path, fresh))
			requireSameSimulation(t, newSimulation(6), fresh)

			for _, seed := range []uint64{3, 11} {
				used, called := newSimulation(seed), false
				u, rho, history, log, fields := used.U.Ptr(1, 1), used.Fields["rho"], &used.History[1], used.Log.Ptr(0), used.Fields
				used.None, used.Fields["stale"], used.Callback = counting(right, 1), counting(right), func() { called = true }
				used.mu.Lock()
				require.NoError(t, checkpoint.Load(path, &used))
				requireSameSimulation(t, newSimulation(6), used)
				used.Callback()
				assert.True(t, called && !used.mu.TryLock(), "skipped fields and locks are left alone")
				assert.True(t, u == used.U.Ptr(1, 1) && rho == used.Fields["rho"] && history == &used.History[1] && log == used.Log.Ptr(0))
				assert.Len(t, fields, 2)
			}
		})
	}
}

func roundTrip[T any](t *testing.T, x T) {
	t.Helper()
	var got T
	require.NoError(t, transfer(t, &x, &got))
	require.Equal(t, x, got)
}

type node struct {
	Value int
	Next  *node
}

func list(n int) (head *node) {
	for i := range n {
		head = &node{i, head}
	}
	return head
}

type key struct {
	I    int8
	Name string
}

func TestValues(t *testing.T) {
	roundTrip(t, math.MinInt)
	roundTrip(t, "\xff\x00")
	roundTrip(t, struct{}{})
	roundTrip(t, [3][]string{nil, {}, {"a"}})
	roundTrip(t, [][]byte{nil, {}, {1}})
	roundTrip(t, []map[key]struct{}{nil, {}, {{1, "a"}: {}, {2, "a"}: {}}})
	roundTrip(t, map[float64][0]int{1.5: {}})
	roundTrip(t, map[time.Duration][2]*uintptr{5: {new(uintptr(7))}})
	roundTrip(t, map[string][70]uint16{"a": {1}, "b": {69: 2}})
	roundTrip(t, make([]struct{}, 5))
	roundTrip(t, make([]string, 140000))
	roundTrip(t, list(4000))
	roundTrip(t, big.NewInt(-12345))
	roundTrip(t, struct{ Err error }{})

	var counter, loaded atomic.Int64
	counter.Store(4)
	require.NoError(t, transfer(t, &counter, &loaded))
	assert.EqualValues(t, 4, loaded.Load())

	var nans map[float32]float32
	require.NoError(t, transfer(t, map[float32]float32{float32(math.NaN()): math.Float32frombits(0x7f800001)}, &nans))
	for _, x := range nans {
		assert.EqualValues(t, 0x7f800001, math.Float32bits(x))
	}
	assert.Len(t, nans, 1)
}

func TestViewsByValueInMaps(t *testing.T) {
	a, b := strided.New[float64](left, 2, 2), strided.New[float64](right, 3)
	loaded := map[int]strided.View[float64]{1: *a, 2: *b}
	require.NoError(t, transfer(t, map[int]strided.View[float64]{1: *counting(right, 2, 2), 2: *counting(right, 3), 3: *counting(right, 2)}, &loaded))
	assert.Equal(t, "[[0 1]\n [2 3]] [0 1 2] [0 1]", fmt.Sprint(a, b, new(loaded[3])))
}

func TestViewsOnEveryLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src := model.Draw(t, model.Extents(t, 20000), false, model.Small[int32])
		opts := []checkpoint.Option{checkpoint.Zstd()}[:model.Random(t).IntN(2)]
		var fresh *strided.View[int32]
		require.NoError(t, transfer(t, src.View, &fresh, opts...))
		require.Equal(t, src.Values(), model.List(fresh))
		dst := model.Draw(t, src.Extents, true, model.Bits[int32])
		defer dst.Expect(t, src.Values())()
		require.NoError(t, transfer(t, src.View, dst.View, opts...))
	})
}

func TestLargeArrays(t *testing.T) {
	type state struct {
		U     grid
		Noise []uint64
		Log   *strided.Dynamic[float64]
	}
	saved := state{counting(right, 90, 70, 80).Permute(2, 0, 1), make([]uint64, 300001), strided.NewDynamic[float64](5000, 0)}
	for i := range saved.Noise {
		saved.Noise[i] = rand.Uint64()
	}
	saved.Log.Append(counting(right, 200003).Row()...)
	plain, packed := encoded(t, saved), encoded(t, saved, checkpoint.Zstd())
	assert.EqualValues(t, len(plain), model.Must(checkpoint.Size(saved)))
	assert.Less(t, len(packed), len(plain)/2)
	for _, file := range [][]byte{plain, packed} {
		for _, loaded := range []*state{{}, {U: strided.New[float64](left, 80, 90, 70), Noise: make([]uint64, 300001)}} {
			require.NoError(t, checkpoint.Read(bytes.NewBuffer(file), loaded))
			assert.True(t, strided.Equal(saved.U, loaded.U) && strided.Equal(saved.Log.Clone(), loaded.Log.Clone()))
			assert.True(t, strided.Equal(strided.Of(saved.Noise), strided.Of(loaded.Noise)))
		}
	}
}

func TestEmbeddedMarshallers(t *testing.T) {
	type withView struct {
		*strided.View[float64]
		Step int
	}
	var v withView
	require.NoError(t, transfer(t, withView{counting(right, 2), 7}, &v))
	assert.Equal(t, "[0 1] 7", fmt.Sprint(v.View, v.Step))

	roundTrip(t, struct {
		time.Time
		Step int
	}{time.Unix(5, 0).UTC(), 7})

	var own ownMarshaller
	require.NoError(t, transfer(t, ownMarshaller{text: "abc", Time: time.Now()}, &own))
	assert.Equal(t, ownMarshaller{text: "abc"}, own)
	refused(t, struct{ A, B ownMarshaller }{ownMarshaller{text: "x"}, ownMarshaller{text: "bad"}}, &struct{ A, B ownMarshaller }{}, "B: ", "no good")
}

type ownMarshaller struct {
	time.Time
	text string
}

func (m ownMarshaller) MarshalBinary() ([]byte, error) { return []byte(m.text), nil }

func (m *ownMarshaller) UnmarshalBinary(data []byte) error {
	if m.text = string(data); m.text == "bad" {
		return errors.New("no good")
	}
	return nil
}

func TestWhatCannotBeSaved(t *testing.T) {
	loop := map[string]any{}
	loop["self"] = loop
	for message, state := range map[string]any{
		"Inner[0].F: wrong type: a func() cannot": struct{ Inner []struct{ F func() } }{make([]struct{ F func() }, 1)},
		`["a.b"]: wrong type: a chan int`:         map[string]chan int{"a.b": nil},
		"next.next: wrong type: a cycle":          ring.New(2),
		"self: wrong type: a cycle":               loop,
		"V: wrong type: elements of type string":  struct{ V *strided.View[string] }{strided.Of([]string{""})},
		"nest deeper than 10000":                  list(6000),
		"keys of a map[interface {}]int":          map[any]int{1: 1},
		"Zone: wrong type: a time.Location":       struct{ Zone *time.Location }{time.UTC},
		"state is nil":                            grid(nil),
		`two fields named "A"`: struct {
			A int
			B int `checkpoint:"A"`
		}{},
	} {
		path := tempPath(t)
		require.ErrorContains(t, checkpoint.Save(path, state), message)
		assert.NoFileExists(t, path)
	}
	assert.ErrorContains(t, transfer(t, 1, 2), "must be a pointer")
}

type (
	euler  struct{ Order int }
	verlet struct{ Order int }
)

func TestInterfaces(t *testing.T) {
	type state struct{ Method any }
	loaded := state{euler{}}
	require.NoError(t, transfer(t, state{euler{4}}, &loaded))
	assert.Equal(t, state{euler{4}}, loaded)
	refused(t, state{verlet{2}}, &loaded, "Method", "file has verlet", "holds euler")
	refused(t, loaded, &state{}, "Method", "interface is nil")
	require.NoError(t, transfer(t, state{}, &loaded))
	assert.Nil(t, loaded.Method)
}

func TestChangedStructs(t *testing.T) {
	type (
		point   struct{ X, Y float32 }
		point3  struct{ Z, Y, X float32 }
		earlier struct {
			A      int
			Gone   map[string]grid
			Points []point
		}
		later struct {
			Points []point3
			New    string
			A      int
		}
	)
	saved := earlier{1, map[string]grid{"u": counting(right, 3)}, []point{{1, 2}}}
	loaded := later{[]point3{{Z: 9}}, "kept", 0}
	refused(t, saved, &loaded, "New: ", "AllowMissing")
	require.ErrorContains(t, transfer(t, saved, &loaded, checkpoint.AllowMissing()), "Gone: ")
	require.NoError(t, transfer(t, saved, &loaded, checkpoint.AllowMissing(), checkpoint.AllowExtra()))
	assert.Equal(t, later{[]point3{{9, 2, 1}}, "kept", 1}, loaded)

	refused(t, struct{ P []point }{saved.Points}, &struct{ P []point3 }{}, "P: ", "field Z")
	refused(t, struct{ A, B int64 }{1, 2}, &struct {
		A int64
		B int32
	}{}, "B: ", "int32", "int64")
	type views struct {
		N    int
		U, V grid
	}
	refused(t, views{1, counting(right, 2), counting(right, 3)}, &views{0, strided.New[float64](right, 2), counting(right, 4)}, "V: ", "[3]", "[4]")
	refused(t, counting(right, 2), new(strided.View[float32]), "float64", "float32")
}

func TestMaxBytes(t *testing.T) {
	zeros := strided.New[float64](right).Broadcast(8 << 20)
	bomb := encoded(t, zeros, checkpoint.Zstd())
	require.Less(t, len(bomb), 64<<10)
	assert.Less(t, model.Allocated(func() {
		require.ErrorIs(t, checkpoint.Read(bytes.NewReader(bomb), new(grid), checkpoint.MaxBytes(60<<20)), strided.ErrLimit)
	}), uint64(1<<20))
	require.NoError(t, checkpoint.Read(bytes.NewReader(bomb), new(grid), checkpoint.MaxBytes(65<<20)))

	small := checkpoint.MaxBytes(100_000)
	require.NoError(t, transfer(t, counting(right, 1<<17), strided.New[float64](right, 1<<17), small), "in place")
	require.ErrorIs(t, transfer(t, make([]string, 20000), new([]string), small), strided.ErrLimit)
	require.ErrorIs(t, transfer(t, make([]float64, 20000), new([]float64), small), strided.ErrLimit)
	require.ErrorIs(t, transfer(t, strings.Repeat("x", 200000), new(string), small), strided.ErrLimit)
}

func TestStreams(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	saved := counting(right, 1<<16)
	file := encoded(t, saved)
	for _, limit := range []int64{1 << 20, 1 << 30} { // through a file, and in memory
		var loaded grid
		require.NoError(t, checkpoint.Read(iotest.HalfReader(bytes.NewReader(file)), &loaded, checkpoint.MaxBytes(limit)))
		assert.True(t, strided.Equal(saved, loaded))
		endless := io.MultiReader(bytes.NewReader(file), rand.NewChaCha8([32]byte{}))
		require.ErrorIs(t, checkpoint.Read(endless, &loaded, checkpoint.MaxBytes(limit)), strided.ErrFormat)
		failing := io.MultiReader(bytes.NewReader(file[:1000]), iotest.ErrReader(os.ErrClosed))
		require.ErrorIs(t, checkpoint.Read(failing, &loaded, checkpoint.MaxBytes(limit)), os.ErrClosed)
	}
	assert.Empty(t, model.Must(os.ReadDir(temp)))

	within := bytes.NewReader(append([]byte("abc"), file...))
	model.Must(within.Seek(3, io.SeekStart))
	require.NoError(t, checkpoint.Read(within, new(grid)))
	assert.Zero(t, within.Len())
}

func TestProgressAndCancelling(t *testing.T) {
	saved, loaded, path := counting(right, 1<<19), strided.New[float64](right, 1<<19), tempPath(t)
	var last, total int64
	progress := checkpoint.Progress(func(done, of int64) {
		assert.Greater(t, done, last)
		last, total = done, of
	})
	require.NoError(t, checkpoint.Save(path, saved, progress))
	size := model.Must(os.Stat(path)).Size()
	assert.Equal(t, []int64{size, size}, []int64{last, total})

	cancelAt := func(bytes int64) []checkpoint.Option {
		ctx, cancel := context.WithCancel(t.Context())
		t.Cleanup(cancel)
		return []checkpoint.Option{checkpoint.WithContext(ctx), checkpoint.Progress(func(done, _ int64) {
			if done >= bytes {
				cancel()
			}
		})}
	}
	require.ErrorIs(t, checkpoint.Save(path, loaded, cancelAt(1<<20)...), context.Canceled)
	require.ErrorIs(t, checkpoint.Load(path, loaded, cancelAt(4<<20)...), context.Canceled)
	assert.Zero(t, strided.Max(loaded))
	require.NoError(t, checkpoint.Load(path, loaded, cancelAt(5<<20)...), "a load that has begun to write finishes")
	assert.True(t, strided.Equal(saved, loaded))

	last = 0
	require.NoError(t, checkpoint.Load(path, loaded, progress))
	assert.Equal(t, total, last)
}

func TestManySmallThings(t *testing.T) {
	type state struct {
		Records []key
		Views   []grid
	}
	saved := state{make([]key, 200_000), make([]grid, 20_000)}
	for i := range saved.Views {
		saved.Views[i], saved.Records[i*10] = strided.Of([]float64{float64(i)}), key{int8(i), fmt.Sprint(i)}
	}
	var loaded state
	for range 2 { // into new memory, and in place
		require.NoError(t, transfer(t, saved, &loaded))
		require.True(t, bytes.Equal(encoded(t, saved), encoded(t, loaded)))
		require.InDelta(t, 19999, loaded.Views[19999].At(0), 0)
	}
}

func TestFiveGiB(t *testing.T) {
	if os.Getenv("STRIDED_HUGE") == "" {
		t.Skip("set STRIDED_HUGE=1 to run; it needs 11 GiB of memory and 5 of disk")
	}
	saved, path := counting(right, 5<<7, 1<<20), tempPath(t)
	require.NoError(t, checkpoint.Save(path, saved))
	var loaded grid
	require.NoError(t, checkpoint.Load(path, &loaded))
	assert.True(t, strided.Equal(saved, loaded))
}

func TestSlicesOfStructsMayChange(t *testing.T) {
	type (
		plain  struct{ X, Y float64 }
		tagged struct {
			Position float64 `checkpoint:"X"`
			Y        float64
			Cache    []int `checkpoint:"-"`
		}
		named struct {
			X, Y float64
			Name string
		}
	)
	cached := []tagged{{Cache: []int{7}}}
	require.NoError(t, transfer(t, []plain{{1, 2}, {3, 4}}, &cached))
	assert.Equal(t, []tagged{{1, 2, []int{7}}, {3, 4, nil}}, cached)

	var names [64]named
	require.NoError(t, transfer(t, [64]plain{63: {1, 2}}, &names, checkpoint.AllowMissing()))
	assert.Equal(t, named{1, 2, ""}, names[63])
	var back []plain
	require.NoError(t, transfer(t, names[63:], &back, checkpoint.AllowExtra()))
	assert.Equal(t, []plain{{1, 2}}, back)
}

// wrapper marshals as its view does.
type wrapper struct{ v strided.View[float64] }

func (w *wrapper) MarshalBinary() ([]byte, error)    { return w.v.MarshalBinary() }
func (w *wrapper) UnmarshalBinary(data []byte) error { return w.v.UnmarshalBinary(data) }

func TestMarshallersThatRefuseChangeNothing(t *testing.T) {
	type state struct {
		Step int
		W    wrapper
	}
	refused(t, &state{9, wrapper{*counting(right, 4)}}, &state{1, wrapper{*counting(right, 3)}}, "W: ", "[4]")

	err := transfer(t, ownMarshaller{text: "an older encoding"}, new(wrapper))
	require.ErrorIs(t, err, strided.ErrType)
	require.NotErrorIs(t, err, strided.ErrFormat, "a Series would take the file for damaged")
}

func TestMapsLoadInPlaceUnderAnyKey(t *testing.T) {
	type state struct {
		Species []*key
		ByTime  map[time.Time]grid
		Random  map[*key]*rand.Rand
	}
	build := func(seed uint64) *state {
		k := &key{Name: "e"}
		return &state{[]*key{k}, map[time.Time]grid{time.Unix(5, 0).UTC(): strided.Of([]float64{float64(seed)})}, map[*key]*rand.Rand{k: rand.New(rand.NewPCG(seed, 0))}}
	}
	loaded := build(1)
	alias := loaded.ByTime[time.Unix(5, 0).UTC()]
	require.NoError(t, transfer(t, build(2), loaded))
	assert.Equal(t, encoded(t, build(2)), encoded(t, loaded))
	assert.InDelta(t, 2, alias.At(0), 0)
}

func TestSharedErrorsAreNotOverwritten(t *testing.T) {
	loaded := struct{ A, B error }{io.EOF, io.ErrShortWrite}
	require.NoError(t, transfer(t, struct{ A, B error }{io.EOF, errors.New("other")}, &loaded))
	assert.Equal(t, "other, short write", loaded.B.Error()+", "+io.ErrShortWrite.Error())
	assert.Same(t, io.EOF, loaded.A)
}

func TestStateInAnInterface(t *testing.T) {
	var saved, loaded any = map[string]int{"a": 1}, map[string]int(nil)
	require.NoError(t, transfer(t, &saved, &loaded))
	assert.Equal(t, saved, loaded)
}
