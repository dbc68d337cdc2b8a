package checkpoint_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/model"
)

func requireValuesUnderPointersStay[T any](t *testing.T) {
	type state struct {
		Probes map[*T]*rand.Rand
		Bodies []T
	}
	build := func(seed uint64) *state {
		s := &state{Bodies: make([]T, 3)}
		s.Probes = map[*T]*rand.Rand{&s.Bodies[1]: rand.New(rand.NewPCG(seed, 0))}
		return s
	}
	loaded := build(1)
	random := loaded.Probes[&loaded.Bodies[1]]
	require.NoError(t, transfer(t, build(2), loaded))
	assert.Equal(t, rand.NewPCG(2, 0).Uint64(), random.Uint64())
}

func TestKeysThatPointIntoASlice(t *testing.T) {
	requireValuesUnderPointersStay[key](t)
	requireValuesUnderPointersStay[float64](t)
}

func TestAListKeepsItsElementFromALonePointer(t *testing.T) {
	type state struct {
		Current *cell
		Cells   []cell
	}
	loaded := state{Cells: []cell{{Scratch: []int{1}}}}
	loaded.Current = &loaded.Cells[0]
	require.NoError(t, transfer(t, state{new(cell), make([]cell, 1)}, &loaded))
	assert.Equal(t, []int{1}, loaded.Cells[0].Scratch)
	assert.NotSame(t, &loaded.Cells[0], loaded.Current)
}

func TestNumbersGiveWayToViews(t *testing.T) {
	type state struct {
		Best   [][]float64
		Newest *float64
		U      grid
		Log    *strided.Dynamic[float64]
	}
	saved := state{[][]float64{{8, 9}}, new(7.0), counting(right, 2, 2), strided.NewDynamic[float64](4, 0)}
	loaded := state{U: strided.New[float64](right, 2, 2), Log: strided.NewDynamic[float64](4, 0)}
	saved.Log.Append(5)
	loaded.Log.Append(0)
	loaded.Best, loaded.Newest = [][]float64{loaded.U.Row(0)}, loaded.Log.Ptr(0)
	require.NoError(t, transfer(t, saved, &loaded))
	assert.Equal(t, encoded(t, saved), encoded(t, loaded))
}

func TestPointerIntoAStructThatLostFields(t *testing.T) {
	saved := &struct {
		Old           [4]float64
		Buffer        [2]float64
		Current, Gone *float64
	}{}
	saved.Current, saved.Gone = &saved.Buffer[1], &saved.Old[0]
	var loaded struct {
		Buffer  [2]float64
		Current *float64
	}
	require.ErrorContains(t, transfer(t, saved, &loaded, checkpoint.AllowExtra()), "the state and Current")
}

func TestSharedColumnsComeBackWithoutTheirMatrix(t *testing.T) {
	type state struct {
		Columns []grid
		Tops    []*float64
	}
	var saved, loaded state
	matrix := counting(right, 40, 500)
	for j := range 500 {
		saved.Columns, saved.Tops = append(saved.Columns, matrix.SliceAxis(1, strided.Index(j))), append(saved.Tops, matrix.Ptr(3, j))
	}
	assert.Less(t, model.Allocated(func() { require.NoError(t, transfer(t, saved, &loaded)) }), uint64(16<<20))
	assert.Same(t, loaded.Columns[7].Ptr(3), loaded.Tops[7])
	assert.True(t, strided.Equal(saved.Columns[7], loaded.Columns[7]))
}

func TestWindowsThatOverlapShareWhatTheyPointTo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random, all := model.Random(t), make([]*int, 300)
		for i := range all {
			all[i] = new(i)
		}
		var saved, loaded [][]*int
		for range 1 + random.IntN(12) {
			saved = append(saved, window(random, all))
		}
		require.NoError(t, transfer(t, saved, &loaded))
		require.Equal(t, saved, loaded)
		require.Equal(t, model.Must(checkpoint.Size(saved)), model.Must(checkpoint.Size(loaded)))
	})
}
