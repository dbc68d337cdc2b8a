package checkpoint_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/model"
)

var inner = strided.Trim(1, 1)

func TestOnePointerStaysOne(t *testing.T) {
	type state struct {
		A, B *node
		M, N map[*node]int
	}
	shared := list(2)
	saved := state{shared, shared, map[*node]int{shared: 5}, nil}
	saved.N = saved.M
	for _, loaded := range []*state{{}, {A: list(1), B: list(3), N: map[*node]int{nil: 1}}, {B: list(1)}} {
		kept := loaded.B
		require.NoError(t, transfer(t, saved, loaded))
		assert.Equal(t, shared, loaded.A)
		assert.Same(t, loaded.A, loaded.B)
		loaded.M[loaded.A]++
		assert.Equal(t, map[*node]int{loaded.A: 6}, loaded.N)
		if kept != nil && kept.Next == nil {
			assert.Same(t, kept, loaded.B, "the pointer that there was is loaded through")
		}
	}
	loaded := state{A: shared, B: shared}
	require.NoError(t, transfer(t, state{A: &node{Value: 1}, B: &node{Value: 2}}, &loaded))
	assert.Equal(t, []int{1, 2}, []int{loaded.A.Value, loaded.B.Value}, "two pointers stay two")
}

func TestSwappedBuffers(t *testing.T) {
	type state struct {
		Current, Interior grid
		Buffers           [2]grid
		Row               []float64
		Rows              [2][]float64
	}
	at := func(step int) *state {
		s := &state{Buffers: [2]grid{counting(right, 4, 4), counting(right, 4, 4)}, Rows: [2][]float64{{0}, {0}}}
		s.Current, s.Row = s.Buffers[step%2], s.Rows[step%2]
		s.Interior = s.Current.Slice(inner, inner)
		s.Interior.Fill(float64(step))
		s.Row[0] = float64(step)
		return s
	}
	for _, loaded := range []*state{{}, at(0), at(3)} {
		before := loaded.Buffers
		require.NoError(t, transfer(t, at(1), loaded))
		assert.Equal(t, encoded(t, at(1)), encoded(t, loaded))
		assert.Same(t, loaded.Buffers[1], loaded.Current)
		assert.Same(t, loaded.Current.Ptr(1, 1), loaded.Interior.Ptr(0, 0))
		assert.Same(t, &loaded.Rows[1][0], &loaded.Row[0])
		if before[0] != nil {
			assert.True(t, before == loaded.Buffers || before == [2]grid{loaded.Buffers[1], loaded.Buffers[0]})
		}
	}
}

func TestDerivedViewsStayViewsOfTheirParent(t *testing.T) {
	type state struct{ Part, Whole grid }
	rapid.Check(t, func(t *rapid.T) {
		random, extents := model.Random(t), rapid.SliceOfN(rapid.IntRange(2, 6), 1, 4).Draw(t, "extents")
		axis, axes, step, repeats := random.IntN(len(extents)), random.Perm(len(extents)), 1+random.IntN(2), 1+random.IntN(2)
		derive := func(v grid) grid {
			return v.SliceAxis(axis, strided.Trim(1, 0).Step(step)).Flip(axis).Permute(axes...).InsertAxis(0, repeats)
		}
		whole := model.Draw(t, extents, true, model.Bits[float64]).View
		other := model.Draw(t, extents, true, model.Bits[float64])
		loaded := []state{{}, {Whole: other.View}, {derive(other.View), other.View}}[random.IntN(3)]
		if loaded.Whole != nil {
			defer other.Expect(t, model.List(whole))()
		}
		require.NoError(t, transfer(t, state{derive(whole), whole}, &loaded))
		model.Same(t, model.List(whole), model.List(loaded.Whole))
		want := derive(loaded.Whole)
		for index := range want.All() {
			require.Same(t, want.Ptr(index...), loaded.Part.Ptr(index...))
		}
	})
}

func TestSliceWithAViewAroundIt(t *testing.T) {
	type state struct {
		View grid
		Data []float64
		Tail []float64
		Cell *float64
	}
	around := func(data []float64) grid { return model.Must(strided.Wrap(data, left, 2, 3)) }
	data := []float64{1, 2, 3, 4, 5, 6}
	room := make([]float64, 6)
	for _, loaded := range []*state{{}, {Data: make([]float64, 6)}, {View: strided.New[float64](left, 2, 3)}, {View: around(room), Data: room}, {Data: []float64{1}}} {
		require.NoError(t, transfer(t, state{around(data), data, data[3:], &data[4]}, loaded))
		assert.Equal(t, data, loaded.Data)
		assert.Same(t, &loaded.Data[3], loaded.View.Ptr(1, 1))
		assert.Same(t, &loaded.Data[3], &loaded.Tail[0])
		assert.Same(t, &loaded.Data[4], loaded.Cell)
	}
	assert.Equal(t, data, room)
}

func TestPointersIntoOtherValues(t *testing.T) {
	type state struct {
		Selected *key
		Keys     []key
		Some     []key
		Count    int
		Counter  *int
		Array    [4]float64
		Wrapped  grid
		Log      *strided.Dynamic[float64]
		Last     *float64
	}
	saved := &state{Keys: []key{{1, "a"}, {2, "b"}, {3, "c"}}, Count: 4, Array: [4]float64{1, 2, 3, 4}, Log: strided.NewDynamic[float64](2, 0)}
	saved.Log.Append(1, 2, 3, 4)
	saved.Selected, saved.Some, saved.Counter, saved.Wrapped, saved.Last = &saved.Keys[1], saved.Keys[1:], &saved.Count, strided.Of(saved.Array[1:]), saved.Log.Ptr(3)
	loaded := new(state)
	for range 2 {
		require.NoError(t, transfer(t, saved, loaded))
		assert.Equal(t, encoded(t, saved), encoded(t, loaded))
		assert.True(t, loaded.Selected == &loaded.Keys[1] && &loaded.Some[0] == loaded.Selected && loaded.Counter == &loaded.Count)
		assert.True(t, loaded.Wrapped.Ptr(0) == &loaded.Array[1] && loaded.Last == loaded.Log.Ptr(3))
	}
}

func TestSharingThatCannotBeRestored(t *testing.T) {
	type state struct{ Whole, Part grid }
	sharing := func() *state {
		whole := counting(right, 4, 4)
		return &state{whole, whole.Slice(inner, inner)}
	}
	apart := &state{counting(left, 4, 4), counting(left, 2, 2)}
	refused(t, sharing(), apart, "Whole and Part shared memory")
	refused(t, sharing(), &state{Part: apart.Part}, "Part and Whole shared memory")
	refused(t, apart, sharing(), "Whole and Part share memory")
	refused(t, counting(right, 2, 2), strided.Of([]float64{1, 2}).Broadcast(2, 2), "overlap each other")

	type moved struct {
		B, A int
		P    *int
	}
	saved := &struct {
		A, B int
		P    *int
	}{}
	saved.P = &saved.A
	refused(t, saved, new(moved), "the state and P", "laid out differently")
}

func TestInterleavedViewsShareNothing(t *testing.T) {
	type state struct{ X, Y grid }
	columns := func() *state {
		matrix := counting(right, 5, 2)
		return &state{matrix.SliceAxis(1, strided.Index(0)), matrix.SliceAxis(1, strided.Index(1))}
	}
	apart := &state{counting(right, 5), counting(right, 5)}
	require.NoError(t, transfer(t, apart, columns()))
	require.NoError(t, transfer(t, columns(), apart))
	assert.Equal(t, []float64{1, 3, 5, 7, 9}, model.List(apart.Y))
}

func TestBroadcastLoadsInPlace(t *testing.T) {
	row := []float64{0, 0}
	require.NoError(t, transfer(t, strided.Of([]float64{1, 2}).Broadcast(200000, 2), strided.Of(row).Broadcast(200000, 2)))
	assert.Equal(t, []float64{1, 2}, row)
}

func TestRepeatOfADroppedField(t *testing.T) {
	shared := list(3)
	var loaded struct{ Tail, Head *node }
	require.NoError(t, transfer(t, struct{ Gone, Tail, Head *node }{shared, shared.Next, shared}, &loaded, checkpoint.AllowExtra()))
	assert.Equal(t, shared, loaded.Head)
	assert.Same(t, loaded.Head.Next, loaded.Tail)
}

type cell struct {
	U       strided.View[float64]
	Log     strided.Dynamic[int]
	Random  rand.Source
	Scratch []int `checkpoint:"-"`
}

func TestPointersIntoSlicesThatChangeLength(t *testing.T) {
	type state struct {
		Selected *cell
		Cells    []cell
		Flat     []float64
		Rows     [2][]float64
	}
	build := func(n, selected int) *state {
		s := &state{Cells: make([]cell, n), Flat: counting(right, n).Row()}
		for i := range s.Cells {
			s.Cells[i] = cell{U: *counting(right, 2), Scratch: []int{n}}
			s.Cells[i].Log.Append(n, i)
		}
		s.Cells[0].Random = rand.NewPCG(uint64(n), 1)
		s.Selected, s.Rows = &s.Cells[selected], [2][]float64{s.Flat[:selected+1], s.Flat[selected+1:]}
		return s
	}
	for _, saved := range []*state{build(5, 0), build(5, 3)} {
		for _, loaded := range []*state{build(2, 0), build(5, 1), build(9, 7)} {
			n := len(loaded.Cells)
			require.NoError(t, transfer(t, saved, loaded))
			assert.Equal(t, encoded(t, saved), encoded(t, loaded))
			assert.Equal(t, []int{n}, loaded.Cells[0].Scratch)
			assert.Same(t, &loaded.Rows[1][0], &append(loaded.Rows[0], 0)[len(loaded.Rows[0])], "append reaches the next row, as it did")
		}
	}
}

func TestPointerToAFieldThatIsNotLoaded(t *testing.T) {
	type state struct {
		P, Q    *int
		Skipped int `checkpoint:"-"`
		List    []int
	}
	saved, loaded := &state{Skipped: 4, List: []int{5}}, new(state)
	saved.P, saved.Q = &saved.Skipped, &saved.List[0]
	require.NoError(t, transfer(t, saved, loaded))
	assert.Equal(t, saved, loaded)

	var alone struct{ Q *int }
	saved.P = nil
	require.NoError(t, transfer(t, saved, &alone, checkpoint.AllowExtra()))
	assert.Equal(t, 5, *alone.Q)
}

func TestWindowsOnASliceWithPointers(t *testing.T) {
	words := []string{"a", "b", "c"}
	var loaded [2][]string
	require.NoError(t, transfer(t, [2][]string{words[:2], words[1:]}, &loaded))
	assert.Equal(t, [2][]string{{"a", "b"}, {"b", "c"}}, loaded)
	assert.Same(t, &loaded[0][1], &loaded[1][0])
}

func TestCurrentPointerBeforeItsOwner(t *testing.T) {
	type (
		level struct {
			U      grid
			Random *rand.Rand
		}
		state struct {
			Current, Next *level
			Levels        []*level
		}
	)
	at := func(current int, extents ...int) *state {
		s := new(state)
		for i, n := range extents {
			s.Levels = append(s.Levels, &level{counting(right, n), rand.New(rand.NewPCG(uint64(i), uint64(current)))})
		}
		s.Current, s.Next = s.Levels[current], s.Levels[(current+1)%len(extents)]
		return s
	}
	for _, extents := range [][]int{{8, 4, 2}, {4, 4}} {
		for _, loaded := range []*state{at(0, extents...), {Levels: at(0, extents...).Levels}} {
			owners := slices.Clone(loaded.Levels)
			require.NoError(t, transfer(t, at(1, extents...), loaded))
			assert.Equal(t, encoded(t, at(1, extents...)), encoded(t, loaded))
			assert.True(t, slices.Equal(owners, loaded.Levels), "the list keeps its own")
		}
	}
}

func TestManyColumnsShareNothing(t *testing.T) {
	matrix := counting(right, 20, 20000)
	var columns, apart []grid
	for j := range 100 {
		columns, apart = append(columns, matrix.SliceAxis(1, strided.Index(j))), append(apart, counting(right, 20))
	}
	require.NoError(t, transfer(t, columns, &apart))
	slices.Reverse(columns)
	require.NoError(t, transfer(t, apart, &columns))
	assert.Equal(t, []float64{99, 98}, matrix.Row(0)[:2])
	assert.Less(t, model.Allocated(func() { require.NoError(t, transfer(t, columns, new([]grid))) }), uint64(2<<20))
}

func TestWindowsWithPointersStayInPlace(t *testing.T) {
	windows := func(seed uint64, shift int) [2][]cell {
		cells := make([]cell, 4)
		for i := range cells {
			cells[i] = cell{Random: rand.NewPCG(seed, uint64(i)), Scratch: []int{i}}
		}
		return [2][]cell{cells[:3:3], cells[shift : shift+2 : shift+2]}
	}
	for _, shift := range []int{2, 1} {
		loaded := windows(1, shift)
		first := &loaded[0][0]
		require.NoError(t, transfer(t, windows(2, 2), &loaded, checkpoint.Types(rand.PCG{})))
		assert.Equal(t, encoded(t, windows(2, 2)), encoded(t, loaded))
		assert.Equal(t, shift == 2, first == &loaded[0][0], "only windows that lie as the saved ones can stay")
		assert.Equal(t, []int{1}, loaded[0][1].Scratch)
	}
}

func TestTheDeepestStateLoads(t *testing.T) {
	deepest := list(5000)
	require.Error(t, sizeError(list(5001)))
	var loaded **node
	require.NoError(t, transfer(t, deepest, &loaded))
	assert.Equal(t, 4999, (*loaded).Value)
}
