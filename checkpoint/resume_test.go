package checkpoint_test

import (
	"bytes"
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/model"
)

func TestALoadedStateActsAsTheSavedOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := model.Random(t)
		order, shape, moves := random.Uint64(), random.Uint64(), random.Uint64()
		for _, inPlace := range []bool{true, false} {
			saved, original := newWorld(order, shape, 1)
			state, loaded := zeroWorld(order)
			opts := []checkpoint.Option{worldTypes}
			var before []*float64
			if inPlace {
				state, loaded = newWorld(order, shape, 2)
				opts, before = nil, cellsThatStay(loaded)
			}
			require.NoError(t, transfer(t, saved, state, opts...), "in place: %v", inPlace)
			require.True(t, !inPlace || slices.Equal(before, cellsThatStay(loaded)), "cells have moved")
			for range 2 {
				want, got := see(original), see(loaded)
				require.Equal(t, want.String(), got.String(), "in place: %v", inPlace)
				require.Equal(t, want.caps, got.caps)
				play(original, moves)
				play(loaded, moves)
			}
		}
	})
}

// cellsThatStay returns all but those of the matrix, which only an empty one can load.
func cellsThatStay(w *world) []*float64 {
	cells := see(w).cells
	if *w.Matrix != nil {
		return cells[:len(cells)-4]
	}
	return cells
}

func TestAnyStateIsLoadedOrLeftAlone(t *testing.T) {
	loads := 0
	rapid.Check(t, func(t *rapid.T) {
		random := model.Random(t)
		order := random.Uint64()
		saved, original := newWorld(order, random.Uint64(), 1)
		state, loaded := newWorld(order, random.Uint64(), 2)
		withoutViews(loaded)
		before := see(loaded)
		text := before.String()
		if err := transfer(t, saved, state, worldTypes); err != nil {
			require.ErrorIs(t, err, strided.ErrExtents)
			requireUnchanged(t, before, text, loaded)
			return
		}
		loads++
		require.Equal(t, see(original).String(), see(loaded).String())
	})
	require.Greater(t, loads, 10)
}

// withoutViews drops most views, since they load only what has their extents.
func withoutViews(w *world) {
	*w.View, *w.Views, *w.Fields, *w.Any = strided.View[float64]{}, nil, nil, nil
	bodies := append([]*body{*w.Leader}, *w.Team...)
	for _, list := range [][]body{*w.Bodies, *w.Active} {
		for i := range list {
			bodies = append(bodies, &list[i])
		}
	}
	for _, one := range bodies {
		one.U = strided.View[float64]{}
	}
}

func requireUnchanged(t *rapid.T, before *sight, text string, w *world) {
	after := see(w)
	require.Equal(t, text, after.String())
	require.Equal(t, before.caps, after.caps)
	require.True(t, slices.Equal(before.cells, after.cells), "cells have moved")
}

func TestAFailedLoadChangesNothing(t *testing.T) {
	failed := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		defer func() { failures = -1 }()
		random := model.Random(t)
		order, shape := random.Uint64(), random.Uint64()
		saved, _ := newWorld(order, shape, 1)
		for _, cause := range []string{"damage", "unmarshaller", "memory", "cancelling"} {
			state, loaded := newWorld(order, shape, 2)
			twin, untouched := newWorld(order, shape, 2)
			file, before := encoded(t, saved), see(loaded)
			text := before.String()
			ctx, cancel := context.WithCancel(context.Background())
			opts := []checkpoint.Option{checkpoint.WithContext(ctx)}
			failures = -1
			switch cause {
			case "damage":
				file[random.IntN(len(file))] ^= 1 << random.IntN(8)
			case "unmarshaller":
				failures = random.IntN(3)
			case "memory":
				opts = append(opts, checkpoint.MaxBytes(int64(random.IntN(60_000))))
			default:
				opts = append(opts, checkpoint.Progress(func(_, _ int64) { cancel() }))
			}
			if checkpoint.Read(bytes.NewReader(file), state, opts...) != nil {
				failed[cause]++
				requireUnchanged(t, before, text, loaded)
				require.Equal(t, (*untouched.Random).Uint64(), (*loaded.Random).Uint64())
				require.Equal(t, model.Must(checkpoint.Size(twin)), model.Must(checkpoint.Size(state)))
			}
			cancel()
		}
	})
	require.Len(t, failed, 4)
}
