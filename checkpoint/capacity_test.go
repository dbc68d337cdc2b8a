package checkpoint_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/model"
)

func TestCapacityIsKept(t *testing.T) {
	type state struct {
		X []float64
		P *float64
	}
	build := func(length, capacity int) *state {
		x := make([]float64, length, capacity)
		return &state{x, &x[:1][0]}
	}
	for _, loaded := range []*state{{}, build(2, 100), build(0, 100), build(2, 2), build(50, 200)} {
		require.NoError(t, transfer(t, build(2, 100), loaded))
		assert.Equal(t, 100, cap(loaded.X))
		loaded.X = append(loaded.X, 1)
		loaded.X[0] = 5
		assert.InDelta(t, 5, *loaded.P, 0)
	}

	outside := make([]float64, 3)
	alone := outside
	require.NoError(t, transfer(t, append(make([]float64, 0, 9), 1, 2), &alone))
	assert.Equal(t, []float64{1, 2, 0}, outside, "one that shares nothing is filled in place if it is long enough")
}

func TestAppendDoesNotReachWhatWasSavedApart(t *testing.T) {
	type state[T any] struct{ All, Tail []T }
	numbers, words := make([]int, 6), make([]string, 6)
	a, b := state[int]{numbers, numbers[4:]}, state[string]{words, words[4:]}
	require.NoError(t, transfer(t, state[int]{[]int{1, 2}, []int{8, 9}}, &a))
	require.NoError(t, transfer(t, state[string]{[]string{"1", "2"}, []string{"8", "9"}}, &b))
	a.All, b.All = append(a.All, 3, 4, 5, 6), append(b.All, "3", "4", "5", "6")
	assert.Equal(t, "{[1 2 3 4 5 6] [8 9]} {[1 2 3 4 5 6] [8 9]}", fmt.Sprint(a, b))
}

func TestPointerToTheNewestOfADynamic(t *testing.T) {
	type state struct {
		Newest *float64
		Log    *strided.Dynamic[float64]
	}
	build := func(n int) *state {
		s := &state{Log: strided.NewDynamic[float64](1024, 0)}
		s.Log.Append(counting(right, n).Row()...)
		s.Newest = s.Log.Ptr(n - 1)
		return s
	}
	for _, loaded := range []*state{{}, build(1), build(1025), build(5000)} {
		require.NoError(t, transfer(t, build(1025), loaded))
		assert.Same(t, loaded.Log.Ptr(1024), loaded.Newest)
		assert.InDelta(t, 1024, *loaded.Newest, 0)
	}
}

func TestManyTilesShareNothing(t *testing.T) {
	whole := counting(right, 18, 18, 18)
	var tiles, apart []grid
	for index := range strided.New[byte](right, 9, 9, 9).All() {
		side := func(axis int) strided.Selector { return strided.Range(2*index[axis], 2*index[axis]+2) }
		tiles, apart = append(tiles, whole.Slice(side(0), side(1), side(2))), append(apart, counting(right, 2, 2, 2))
	}
	require.NoError(t, transfer(t, tiles, &apart))
	assert.Equal(t, fmt.Sprint(tiles), fmt.Sprint(apart))
	require.NoError(t, transfer(t, apart, &tiles))
}

func requireStoredOnce[T comparable](t *testing.T, all []T, cut func(i int) []T, n, most int) {
	t.Helper()
	saved := make([][]T, n)
	for i := range saved {
		saved[i] = cut(i)
	}
	require.Less(t, model.Must(checkpoint.Size(saved)), int64(most))
	var loaded [][]T
	for range 2 {
		require.NoError(t, transfer(t, saved, &loaded))
		for i := 0; i < n; i += 97 {
			require.Equal(t, saved[i], loaded[i])
		}
		clear(loaded[n-1])
		require.NotContains(t, loaded[n/2], all[len(all)/2-1])
	}
}

func TestSharedMemoryIsStoredOnce(t *testing.T) {
	numbers, words := counting(right, 5000).Row(), make([]string, 1000)
	for i := range words {
		words[i] = fmt.Sprint(i)
	}
	requireStoredOnce(t, numbers, func(i int) []float64 { return numbers[:i+1] }, 5000, 1<<20)
	requireStoredOnce(t, numbers, func(i int) []float64 { return numbers[i : i+4000 : i+4000] }, 1000, 1<<18)
	requireStoredOnce(t, words, func(i int) []string { return words[:i+1] }, 1000, 1<<16)

	type tree struct{ Children []tree }
	loop := make([]tree, 40)
	loop[0].Children = loop
	assert.ErrorContains(t, sizeError(loop[:30]), "cycle")
}
