package container_test

import (
	"bytes"
	"io"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/model"
)

const blockOfInt32 = flat.BlockBytes / 4

func sourceOf[T any](v *strided.View[T]) container.Source {
	return container.Source{Elem: mem.TypeFor[T](), View: mem.DescOf(v), Len: v.Len()}
}

// shapeOnly is a source without memory, which only an excerpt can have.
func shapeOnly(layout mem.LayoutKind, extents ...int) container.Source {
	view := &mem.Desc{Elem: mem.TypeFor[int32]()}
	if err := view.SetExtents(extents); err != nil {
		panic(err)
	}
	*view = view.Dense(mem.OrderOf(layout, view.Rank))
	return container.Source{Elem: view.Elem, View: view, Len: view.Len}
}

// pooled returns the contents of a struct of views A, B and so on, which are excerpts
// of one pool. That holds the int32 values 0, 1, 2 and so on up to n.
func pooled(n int, shapes []container.Source, excerpts ...container.Excerpt) *container.Contents {
	c := contentsOf(append(slices.Clone(shapes), sourceOf(model.Counting[int32](strided.Right, n))), 1)
	for i, e := range excerpts {
		e.Record, e.Host = i, len(shapes)
		c.Excerpts = append(c.Excerpts, e)
	}
	return c
}

// contentsOf returns the contents of a struct of views A, B and so on, and then pools.
func contentsOf(sources []container.Source, pools int) *container.Contents {
	c := new(container.Contents)
	c.Types = []container.Type{{Kind: container.Struct}, {Kind: container.View}}
	c.Pools = pools
	for i, source := range sources {
		if err := c.Add(source); err != nil {
			panic(err)
		}
		if i < len(sources)-pools {
			c.Types[0].Fields = append(c.Types[0].Fields, container.Field{Name: string(rune('A' + i)), Type: 1})
			c.Values = append(c.Values, 0)
		}
	}
	return c
}

func written(t require.TestingT, c *container.Contents, compress bool) []byte {
	require.NoError(t, c.Seal())
	var file bytes.Buffer
	require.NoError(t, c.Write(&file, compress, &container.Meter{}))
	return file.Bytes()
}

// countingFile counts the bytes that are read from it.
type countingFile struct {
	*bytes.Reader
	read atomic.Int64
}

func (f *countingFile) ReadAt(p []byte, offset int64) (int, error) {
	f.read.Add(int64(len(p)))
	return f.Reader.ReadAt(p, offset)
}

func open(file []byte) (*container.Reader, *countingFile, error) {
	src := &countingFile{Reader: bytes.NewReader(file)}
	r, err := container.Open(src, src.Size(), &container.Budget{Max: math.MaxInt})
	src.read.Store(0)
	return r, src, err
}

func arrayOf[T any](rec *container.Record, v *strided.View[T]) flat.Array {
	return flat.OfView(mem.DescOf(v), rec.Order(), model.Must(rec.Recoder(mem.TypeFor[T](), &flat.Rules{Widen: true})))
}

func TestExcerptsAgainstTheFormula(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const n = 2*blockOfInt32 + 1000
		random, extents := model.Random(t), model.Extents(t, 3000)
		steps, below, above := make([]int, len(extents)), 0, 0
		for axis, extent := range extents {
			most := (n - 1 - below - above) / max(extent-1, 1)
			steps[axis] = min([]int{0, 1, 2, random.IntN(most + 1)}[random.IntN(4)], most) * (1 - 2*random.IntN(2))
			below += max(-steps[axis]*max(extent-1, 0), 0)
			above += max(steps[axis]*max(extent-1, 0), 0)
		}
		first := below + random.IntN(n-below-above)
		want := strided.New[int32](strided.Right, extents...)
		for _, index := range model.Indices(extents) {
			number := first
			for axis, i := range index {
				number += i * steps[axis]
			}
			want.Set(int32(number), index...)
		}
		layout := mem.LayoutKind(random.IntN(2))
		contents := pooled(n, []container.Source{shapeOnly(layout, extents...)}, container.Excerpt{First: first, Steps: steps})
		r, _, err := open(written(t, contents, random.IntN(4) == 0))
		require.NoError(t, err)
		rec := &r.Index[0]

		dst := model.Draw(t, extents, true, model.Small[int32])
		check := dst.Expect(t, model.List(want))
		require.NoError(t, readOne(r, 0, arrayOf(rec, dst.View)))
		check()

		elements := r.Elements(0)
		defer elements.Close()
		codec := model.Must(record.CodecFor(mem.TypeFor[int32]()))
		stored := make([]byte, rec.Payload())
		if array := flat.OfView(mem.DescOf(want), rec.Order(), codec.Pack); rec.Len > 0 {
			array.Pack(stored, 0, rec.Len)
		}
		require.True(t, bytes.Equal(stored, model.Must(io.ReadAll(io.NewSectionReader(elements, 0, int64(rec.Payload()))))))

		var picks [mem.MaxRank]mem.Pick
		selectors := make([]strided.Selector, len(extents))
		for axis, extent := range extents {
			lo, step := random.IntN(extent/2+1), 1+random.IntN(3)
			selectors[axis] = strided.Range(lo, extent).Step(step)
			picks[axis] = mem.Pick{First: lo, Count: mem.CeilDiv(extent-lo, step), Step: step}
		}
		part := strided.New[float64](strided.Left, want.Slice(selectors...).Extents()...)
		require.NoError(t, r.ReadWindow(0, &picks, container.Target{Array: arrayOf(rec, part), Write: true}, false))
		for _, index := range model.Indices(part.Extents()) {
			require.Equal(t, float64(want.Slice(selectors...).At(index...)), part.At(index...))
		}
	})
}

func TestExcerptOfSeveralBlocks(t *testing.T) {
	const rows, cols = 700, 1001
	host := model.Counting[int32](strided.Right, rows, cols)
	want := host.Slice(strided.Trim(1, 1), strided.Trim(1, 1)).Flip(0)
	for _, compress := range []bool{false, true} {
		c := contentsOf([]container.Source{sourceOf(want), sourceOf(host)}, 0)
		c.Excerpts = []container.Excerpt{{Record: 0, Host: 1, First: (rows-2)*cols + 1, Steps: []int{-cols, 1}}}
		file := written(t, c, compress)
		assert.Less(t, len(file), 4*rows*cols+1000)
		assert.Equal(t, !compress, c.Size() == int64(len(file)))
		r, _, err := open(file)
		require.NoError(t, err)
		hostOf, isExcerpt := r.HostOf(0)
		assert.True(t, isExcerpt)
		assert.Equal(t, 1, hostOf)

		got, done := strided.New[int32](strided.Left, want.Extents()...), int64(0)
		require.NoError(t, r.Read(0, 2, container.Pass{
			Meter:  &container.Meter{Progress: func(n, _ int64) { done = n }},
			Skips:  func(i int) bool { return i == 1 },
			Target: func(int) container.Target { return container.Target{Array: arrayOf(&r.Index[0], got), Write: true} },
		}))
		assert.True(t, strided.Equal(want, got))
		assert.Equal(t, int64(4*want.Len()), done)

		stored := model.Must(io.ReadAll(io.NewSectionReader(r.Elements(0), 0, int64(4*want.Len()))))
		dense := strided.New[int32](strided.Right, want.Extents()...)
		array := arrayOf(&r.Index[0], dense)
		array.Unpack(stored, 0, want.Len())
		assert.True(t, strided.Equal(want, dense))
	}
}

func TestExcerptsShareTheBlocksThatTheyRead(t *testing.T) {
	const n, count = 3 * blockOfInt32, 300
	var shapes []container.Source
	var tiles, columns []container.Excerpt
	for i := range count {
		shapes = append(shapes, shapeOnly(mem.Right, 3))
		tiles = append(tiles, container.Excerpt{First: blockOfInt32 + 3*i, Steps: []int{1}})
		columns = append(columns, container.Excerpt{First: i, Steps: []int{blockOfInt32}})
	}
	got := strided.New[int32](strided.Right, count, 3)

	r, file, err := open(written(t, pooled(n, shapes, tiles...), false))
	require.NoError(t, err)
	for i := range count {
		require.NoError(t, readOne(r, i, arrayOf(&r.Index[i], got.Slice(strided.Index(i)))))
		require.Equal(t, int32(blockOfInt32+3*i+2), got.At(i, 2))
	}
	assert.Less(t, file.read.Load(), int64(flat.BlockBytes+100), "one by one")

	r, file, err = open(written(t, pooled(n, shapes, columns...), false))
	require.NoError(t, err)
	require.NoError(t, r.Read(0, count, container.Pass{Meter: &container.Meter{}, Target: func(i int) container.Target {
		return container.Target{Array: arrayOf(&r.Index[i], got.Slice(strided.Index(i))), Write: true}
	}}))
	assert.Equal(t, int32(2*blockOfInt32+count-1), got.At(count-1, 2))
	assert.Less(t, file.read.Load(), int64(3*flat.BlockBytes+100), "in one pass")
}

func TestDamageInAPool(t *testing.T) {
	const n = 2 * blockOfInt32
	contents := func() *container.Contents {
		shapes := []container.Source{shapeOnly(mem.Right, 5), shapeOnly(mem.Right, 5)}
		return pooled(n, shapes, container.Excerpt{Steps: []int{1}}, container.Excerpt{First: n - 5, Steps: []int{1}})
	}
	verify := func(r *container.Reader, i int, withRecoder bool) error {
		var target container.Target
		if withRecoder {
			target.Array = arrayOf(&r.Index[i], strided.New[int32](strided.Right, 5))
		}
		return r.Read(i, i+1, container.Pass{Meter: &container.Meter{}, Target: func(int) container.Target { return target }})
	}
	file := written(t, contents(), false)
	file[len(file)-1000]++
	r, _, err := open(file)
	require.NoError(t, err)
	require.ErrorContains(t, r.Verify(&container.Meter{}), "A: checksum mismatch: in block 2 of 2")
	require.NoError(t, verify(r, 0, true))
	require.NoError(t, verify(r, 1, false))
	require.ErrorContains(t, verify(r, 1, true), "B: checksum mismatch")
	_, err = r.Elements(1).ReadAt(make([]byte, 4), 0)
	require.ErrorContains(t, err, "B: checksum mismatch")

	other := contentsOf([]container.Source{shapeOnly(mem.Right, 5), shapeOnly(mem.Right, 5), sourceOf(strided.New[int32](strided.Right, n))}, 1)
	other.Excerpts = contents().Excerpts
	file = written(t, contents(), false)
	secondBlock := len(file) - flat.BlockBytes - 3*record.SumBytes
	r, _, err = open(slices.Concat(written(t, other, false)[:secondBlock], file[secondBlock:]))
	require.NoError(t, err)
	assert.ErrorContains(t, verify(r, 0, true), "different saves")
}

func TestForgedExcerpts(t *testing.T) {
	for name, forge := range map[string]func(c *container.Contents, e *container.Excerpt){
		"before the start":     func(_ *container.Contents, e *container.Excerpt) { e.First = 2 },
		"past the end":         func(_ *container.Contents, e *container.Excerpt) { e.First = 8 },
		"a negative first":     func(_ *container.Contents, e *container.Excerpt) { e.First = math.MinInt },
		"the largest first":    func(_ *container.Contents, e *container.Excerpt) { e.First = math.MaxInt },
		"a step that wraps":    func(_ *container.Contents, e *container.Excerpt) { e.Steps[1] = math.MinInt },
		"steps that wrap":      func(_ *container.Contents, e *container.Excerpt) { e.Steps = []int{math.MaxInt, math.MaxInt / 2} },
		"too few steps":        func(_ *container.Contents, e *container.Excerpt) { e.Steps = e.Steps[:1] },
		"its own host":         func(_ *container.Contents, e *container.Excerpt) { e.Host = 0 },
		"a host of other type": func(_ *container.Contents, e *container.Excerpt) { e.Host = 2 },
		"a host past the last": func(_ *container.Contents, e *container.Excerpt) { e.Host = 4 },
		"a negative host":      func(_ *container.Contents, e *container.Excerpt) { e.Host = -1 },
		"version 1":            func(c *container.Contents, _ *container.Excerpt) { c.Version = 1 },
		"listed twice":         func(c *container.Contents, e *container.Excerpt) { c.Excerpts = append(c.Excerpts, *e) },
		"no such record": func(c *container.Contents, _ *container.Excerpt) {
			c.Excerpts = append(c.Excerpts, container.Excerpt{Record: 9})
		},
		"a pool as an excerpt": func(c *container.Contents, _ *container.Excerpt) { c.Pools = 4 },
		"a host as an excerpt": func(c *container.Contents, e *container.Excerpt) {
			e.Host = 1
			c.Excerpts = append(c.Excerpts, container.Excerpt{Record: 1, Host: 3, Steps: []int{1}})
		},
	} {
		ten := sourceOf(model.Counting[int32](strided.Right, 10))
		c := contentsOf([]container.Source{shapeOnly(mem.Right, 2, 3), ten, sourceOf(model.Counting[uint32](strided.Right, 10)), ten}, 1)
		c.Excerpts = []container.Excerpt{{Record: 0, Host: 3, First: 7, Steps: []int{-3, 1}}}
		_, _, err := open(written(t, c, false))
		require.NoError(t, err)
		forge(c, &c.Excerpts[0])
		_, _, err = open(written(t, c, false))
		assert.ErrorIs(t, err, strided.ErrFormat, name)
	}
}

func TestAHugeExcerptCostsNothingToVerify(t *testing.T) {
	const side = min(1<<26, math.MaxInt>>17)
	c := pooled(1, []container.Source{shapeOnly(mem.Right, side, side)}, container.Excerpt{Steps: []int{0, 0}})
	require.NoError(t, c.Seal())
	c.Detach(new(container.Snapshot))
	var file bytes.Buffer
	require.NoError(t, c.Write(&file, true, &container.Meter{}))
	r, src, err := open(file.Bytes())
	require.NoError(t, err)
	require.NoError(t, r.Verify(&container.Meter{}))
	recoder := model.Must(r.Index[0].Recoder(mem.TypeFor[int32](), nil))
	require.NoError(t, r.Read(0, 1, container.Pass{Meter: &container.Meter{}, Target: func(int) container.Target {
		return container.Target{Array: flat.Array{Recoder: recoder}}
	}}))
	assert.Less(t, src.read.Load(), int64(100))
}

// readOne reads one record into an array.
func readOne(r *container.Reader, i int, array flat.Array) error {
	target := func(int) container.Target { return container.Target{Array: array, Write: true} }
	return r.Read(i, i+1, container.Pass{Meter: &container.Meter{}, Target: target})
}
