package pipeline_test

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/format/pipeline"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/model"
)

func TestMain(m *testing.M) { model.Main(m) }

var errBroken = errors.New("broken")

// arrayOf numbers a view's elements in row-major order, for a file whose elements are
// like those of type Src in memory.
func arrayOf[Src, T any](v *strided.View[T]) flat.Array {
	recoder := model.Must(flat.NewRecoder(mem.TypeFor[T](), mem.TypeFor[Src](), flat.Rules{Widen: true}))
	return flat.OfView(mem.DescOf(v), mem.OrderOf(mem.Right, v.Rank()), recoder)
}

func counting(n int) []byte {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return model.Bytes(numbers)
}

// fetchFrom returns blocks where they lie, or copied to the place that the room offers.
func fetchFrom(file []byte, cut pipeline.Cut, inPlace bool) pipeline.Fetch {
	return func(room *pipeline.Room, _, k int) ([]byte, error) {
		lo, hi := cut.Block(k)
		block := file[lo*cut.Size : hi*cut.Size]
		if !inPlace {
			return block, nil
		}
		place := room.Place(len(block))
		clear(place[:cap(place)])
		copy(place, block)
		return place, nil
	}
}

func TestBlocksCoverTheElements(t *testing.T) {
	for _, size := range []int{1, 3, 8, flat.BlockBytes/2 + 1, flat.BlockBytes, 3 * flat.BlockBytes} {
		full := max(flat.BlockBytes/size, 1)
		for _, n := range []int{0, 1, full - 1, full, full + 1, 3 * full} {
			cut, next := pipeline.Cut{Len: n, Size: size}, 0
			for k := range cut.Blocks() {
				lo, hi := cut.Block(k)
				require.Less(t, lo, hi)
				require.Equal(t, [2]int{next, min(next+full, n)}, [2]int{lo, hi})
				next = hi
			}
			require.Equal(t, n, next)
		}
	}
}

func TestOneArrayInAnyLayout(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for _, extents := range [][]int{{}, {0, 3}, {3, 5}, {130, 131}, {3, 400, 601}} {
		cut := pipeline.Cut{Len: model.Len(extents), Size: 4}
		file, want := counting(cut.Len), model.Counting[int32](strided.Right, extents...)
		for _, layout := range []strided.Layout{strided.Right, strided.Left, strided.Right.Padded(64)} {
			for _, pace := range []pipeline.Pace{pipeline.Serial, pipeline.Frugal, pipeline.Fast} {
				var written bytes.Buffer
				done := int64(0)
				source := pipeline.Source{Cut: cut, Array: arrayOf[int32](want.Clone(layout))}
				require.NoError(t, pipeline.Write(&written, source, pace, func(bytes int64) error {
					done += bytes
					return nil
				}))
				require.True(t, bytes.Equal(file, written.Bytes()), "%v %v", extents, layout)
				require.Equal(t, int64(len(file)), done)

				fetch, serial := fetchFrom(file, cut, pace != pipeline.Frugal), pace == pipeline.Serial
				same, wide := strided.New[int32](layout, extents...), strided.New[float64](layout, extents...)
				require.NoError(t, pipeline.Read(cut, pipeline.Target{Array: arrayOf[int32](same), Write: true}, fetch, serial))
				require.NoError(t, pipeline.Read(cut, pipeline.Target{Array: arrayOf[int32](wide), Write: true}, fetch, serial))
				require.True(t, strided.Equal(want, same), "%v %v", extents, layout)
				strided.Convert(same, wide)
				require.True(t, strided.Equal(want, same), "%v %v widened", extents, layout)
			}
		}
	}
}

// labeller is a format that puts the numbers of the array and the block before each block.
type labeller struct {
	cuts    []pipeline.Cut
	array   int
	room    *pipeline.Room
	file    *[]byte
	planned *int
}

func (l *labeller) Begin(array int) (*pipeline.Source, error) {
	l.array = array
	fetch := func(lo, hi int, _ *flat.Buffer) ([]byte, error) { return fmt.Appendf(nil, "%d-%d", lo, hi), nil }
	return &pipeline.Source{Cut: l.cuts[array], Fetch: fetch}, nil
}

func (l *labeller) Frame(elements []byte) {
	l.room.Out = fmt.Appendf(l.room.Out, "%d.%d:%s ", l.array, l.room.Piece.Block, elements)
}

func (l *labeller) Flush() error {
	*l.file = append(*l.file, l.room.Out...)
	*l.planned += l.room.Piece.Bytes
	return nil
}

func TestManyArraysAgainstALoop(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	lengths := rapid.SampledFrom([]int{0, 1, 9, 8000, 8192, 8193, 1 << 17, 1<<17 + 1, 5 << 17})
	rapid.Check(t, func(t *rapid.T) {
		const overhead = 40
		var cuts []pipeline.Cut
		var plan pipeline.Plan
		var want []byte
		var targets, fetches, visits, done atomic.Int64
		reader := pipeline.Reader{
			Array: func(i int) (pipeline.Cut, pipeline.Target) {
				targets.Add(int64(i + 1))
				return cuts[i], pipeline.Target{}
			},
			Fetch: func(_ *pipeline.Room, i, k int) ([]byte, error) {
				fetches.Add(int64((i + 1) << k))
				return nil, nil
			},
			Progress: func(bytes int64) error {
				done.Add(bytes)
				return nil
			},
		}
		var wantTargets, wantFetches, payload, added int
		for i, n := range rapid.SliceOfN(lengths, 0, 30).Draw(t, "lengths") {
			cuts = append(cuts, pipeline.Cut{Len: n, Size: 8})
			if rapid.IntRange(0, 5).Draw(t, "skip") == 5 {
				continue
			}
			plan.Add(i, cuts[i], overhead)
			reader.Add(i, cuts[i], overhead)
			for lo := 0; lo < n; lo += 1 << 17 {
				want = fmt.Appendf(want, "%d.%d:%d-%d ", i, lo>>17, lo, min(lo+1<<17, n))
				wantFetches += (i + 1) << (lo >> 17)
			}
			wantTargets += i + 1
			payload += 8 * n
			added++
		}

		var file []byte
		planned := 0
		require.NoError(t, plan.Write(pipeline.Fast, func(room *pipeline.Room) pipeline.Framer {
			return &labeller{cuts: cuts, room: room, file: &file, planned: &planned}
		}))
		require.Equal(t, string(want), string(file))
		require.Equal(t, payload+added*overhead, planned)

		require.NoError(t, reader.Run())
		require.Equal(t, []int64{int64(wantTargets), int64(wantFetches), int64(payload)}, []int64{targets.Load(), fetches.Load(), done.Load()})

		plan.Each(func(i, k int) { visits.Add(int64(min(cuts[i].Len, 1) * (i + 1) << k)) })
		require.Equal(t, int64(wantFetches), visits.Load())
	})
}

func TestAnErrorEndsTheWork(t *testing.T) {
	cut := pipeline.Cut{Len: 1000, Size: flat.BlockBytes}
	var fetched []int
	reader := pipeline.Reader{
		Array: func(int) (pipeline.Cut, pipeline.Target) { return cut, pipeline.Target{} },
		Fetch: func(_ *pipeline.Room, _, k int) ([]byte, error) {
			fetched = append(fetched, k)
			if k == 2 {
				return nil, errBroken
			}
			return nil, nil
		},
		Serial:  true,
		Explain: func(array int, err error) error { return fmt.Errorf("array %d: %w", array, err) },
	}
	reader.Add(7, cut, 0)
	require.EqualError(t, reader.Run(), "array 7: broken")
	assert.Equal(t, []int{0, 1, 2}, fetched)

	var file bytes.Buffer
	source := pipeline.Source{Cut: cut, Fetch: func(lo, _ int, _ *flat.Buffer) ([]byte, error) {
		if lo == 5 {
			return nil, errBroken
		}
		return []byte{byte(lo)}, nil
	}}
	require.ErrorIs(t, pipeline.Write(&file, source, pipeline.Fast, nil), errBroken)
	assert.Equal(t, []byte{0, 1, 2, 3, 4}, file.Bytes())

	file.Reset()
	require.ErrorIs(t, pipeline.Write(&file, source, pipeline.Fast, func(int64) error { return errBroken }), errBroken)
	assert.Equal(t, []byte{0}, file.Bytes())
}

func TestGatherFetchesWhatIsNeededOnce(t *testing.T) {
	const block = flat.BlockBytes / 4
	cut := pipeline.Cut{Len: 5 * block, Size: 4}
	fetch := fetchFrom(counting(cut.Len), cut, true)
	a, b := strided.New[int32](strided.Left, 2, 2), strided.New[int32](strided.Right, 3)
	window := func(first int, extents, steps []int) flat.Window {
		w, inside := flat.NewWindow(first, extents, steps, mem.OrderOf(mem.Right, len(extents)), cut.Len)
		require.True(t, inside)
		return w
	}
	var fetched []int
	done := int64(0)
	g := pipeline.Gatherer{
		Cut: cut,
		Parts: []pipeline.Part{
			pipeline.PartFor(window(4*block+7, []int{2, 2}, []int{-3 * block, 1}), pipeline.Target{Array: arrayOf[int32](a), Write: true}),
			pipeline.PartFor(window(2*block-2, []int{3}, []int{1}), pipeline.Target{Array: arrayOf[int32](b), Write: true}),
		},
		Fetch: func(room *pipeline.Room, array, k int) ([]byte, error) {
			fetched = append(fetched, k)
			return fetch(room, array, k)
		},
		Serial: true,
		Progress: func(bytes int64) error {
			done += bytes
			return nil
		},
	}
	require.NoError(t, g.Run())
	assert.Equal(t, []int{1, 2, 4}, fetched)
	assert.Equal(t, []int32{4*block + 7, 4*block + 8, block + 7, block + 8, 2*block - 2, 2*block - 1, 2 * block}, slices.Concat(model.List(a), model.List(b)))
	assert.Equal(t, int64(7*4), done)
}
