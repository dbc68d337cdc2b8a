package walk

import (
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// flowOf returns an operand of float64 with some pitches, in elements.
func flowOf(access Access, pitches ...int) Flow {
	flow := Flow{Access: access, Size: 8, Bytes: 1 << 30, Cells: 1, Weight: 1}
	for axis, pitch := range pitches {
		flow.Pitch[axis] = 8 * pitch
	}
	return flow
}

func jobOf(extents []int, flows ...Flow) *Job {
	ranking := Rank(flows, len(extents))
	return &Job{Flows: flows, Extents: extents, Order: ranking.Order(extents, 32)}
}

// cutOn plans a job for some threads, and returns the tiles of each part.
func cutOn(threads int, j *Job) (plan *Plan, parts [][]Tile) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
	plan = new(Plan)
	plan.Make(j)
	for part := range plan.Parts {
		parts = append(parts, slices.Collect(func(yield func(Tile) bool) { plan.Tiles(part, yield) }))
	}
	return plan, parts
}

func TestOrderOfAxes(t *testing.T) {
	for name, c := range map[string]struct {
		job  *Job
		want Order
	}{
		"right":                {jobOf([]int{50, 50, 50}, flowOf(Written, 2500, 50, 1)), Order{2, 1, 0}},
		"left":                 {jobOf([]int{50, 50, 50}, flowOf(Written, 1, 50, 2500)), Order{0, 1, 2}},
		"flipped":              {jobOf([]int{50, 50}, flowOf(Written, -1, 50)), Order{0, 1}},
		"stores count more":    {jobOf([]int{50, 50}, flowOf(Read, 50, 1), flowOf(Written, 1, 50)), Order{0, 1}},
		"indices from data":    {jobOf([]int{50, 50}, flowOf(Added)), Order{1, 0}},
		"short beside near":    {jobOf([]int{1000, 3}, flowOf(Written, 3, 1)), Order{0, 1}},
		"short beside far":     {jobOf([]int{1000, 3}, flowOf(Written, 500, 1)), Order{1, 0}},
		"one turn beside far":  {jobOf([]int{1000, 1}, flowOf(Written, 500, 1)), Order{0, 1}},
		"short beside another": {jobOf([]int{3, 3}, flowOf(Written, 3, 1)), Order{1, 0}},
	} {
		assert.Equal(t, c.want, c.job.Order, name)
	}
}

func drawJob(t *rapid.T) *Job {
	extents := rapid.SliceOfN(rapid.IntRange(1, 150), 1, 3).Draw(t, "extents")
	for axis := 1; axis < len(extents); axis++ {
		extents[axis] = 1 + extents[axis]%20
	}
	var flows []Flow
	for range rapid.IntRange(0, 4).Draw(t, "operands") {
		pitches := rapid.SliceOfN(rapid.SampledFrom([]int{0, 1, -1, 3, 20, 400}), len(extents), len(extents)).Draw(t, "pitches")
		flow := flowOf(rapid.SampledFrom([]Access{Read, Written, Added}).Draw(t, "access"), pitches...)
		flow.Revisited = rapid.Bool().Draw(t, "revisited")
		flows = append(flows, flow)
	}
	j := jobOf(extents, flows...)
	j.Cycles = float64(rapid.IntRange(0, 1e6).Draw(t, "cycles"))
	j.Copy = rapid.SampledFrom([]int{0, 64, 1 << 19}).Draw(t, "copy")
	j.Uneven, j.Pinned = rapid.Bool().Draw(t, "uneven"), rapid.Bool().Draw(t, "pinned")
	for axis := range extents {
		j.Joined[axis] = rapid.Bool().Draw(t, "joined")
	}
	return j
}

func TestTilesCoverTheBoxOnce(t *testing.T) {
	defer Shrink()()
	rapid.Check(t, func(t *rapid.T) {
		j := drawJob(t)
		plan, parts := cutOn(5, j)
		size := [3]int{1, 1, 1}
		copy(size[:], j.Extents)
		visits := make([]int, size[0]*size[1]*size[2])
		for _, tiles := range parts {
			for _, tile := range tiles {
				require.LessOrEqual(t, tile.Hi[j.Order[0]]-tile.Lo[j.Order[0]], tuned.longestRow)
				for x := tile.Lo[0]; x < tile.Hi[0]; x++ {
					for y := tile.Lo[1]; y < max(tile.Hi[1], 1); y++ {
						for z := tile.Lo[2]; z < max(tile.Hi[2], 1); z++ {
							visits[(x*size[1]+y)*size[2]+z]++
						}
					}
				}
			}
			for axis, extent := range j.Extents {
				if j.Joined[axis] && !plan.Private {
					require.Equal(t, extent, tiles[len(tiles)-1].Hi[axis]-tiles[0].Lo[axis], "a joined axis is cut")
				}
			}
		}
		require.Equal(t, []int{1}, slices.Compact(visits))
		require.True(t, !plan.Private || j.Copy > 0 && (plan.Parts-1)*j.Copy <= tuned.copies)
		if j.Pinned {
			alone, same := cutOn(1, j)
			require.Equal(t, parts, same)
			require.Equal(t, plan.Private, alone.Private)
		}
	})
}

func TestTilesSuitTheCaches(t *testing.T) {
	first := func(j *Job) []int {
		_, parts := cutOn(1, j)
		require.Len(t, parts, 1)
		return parts[0][0].Hi[:len(j.Extents)]
	}
	cube, stencil := []int{256, 256, 256}, flowOf(Read, 1<<16, 256, 1)
	assert.Equal(t, cube, first(jobOf(cube, flowOf(Written, 1<<16, 256, 1), stencil)), "operands that agree")
	stencil.Revisited = true
	assert.Equal(t, []int{256, 64, 256}, first(jobOf(cube, flowOf(Written, 1<<16, 256, 1), stencil)), "a stencil")
	assert.Equal(t, []int{64, 64}, first(jobOf([]int{999, 999}, flowOf(Written, 999, 1), flowOf(Read, 1, 999))), "a transposition")
}

func TestOnlyLargeOutputsAreStreamed(t *testing.T) {
	out, both := flowOf(Written, 2000, 1), flowOf(Read|Written, 2000, 1)
	large, _ := cutOn(1, jobOf([]int{2000, 2000}, out, both))
	small, _ := cutOn(1, jobOf([]int{200, 200}, out, both))
	assert.True(t, large.Streams(&out))
	assert.False(t, large.Streams(&both))
	assert.False(t, small.Streams(&out))

	both.Revisited = true
	stencil, _ := cutOn(1, jobOf([]int{2000, 2000}, out, out, both))
	assert.False(t, stencil.Streams(&out), "a stencil with several outputs")
	j := jobOf([]int{2000, 2000}, out)
	j.Cycles = 1e9
	costly, _ := cutOn(1, j)
	assert.False(t, costly.Streams(&out), "computing takes longer")
}

func TestThreadsFollowTheCost(t *testing.T) {
	j := jobOf([]int{1024}, flowOf(Written, 1))
	plan, _ := cutOn(4, j)
	assert.Equal(t, 1, plan.Workers)
	j.Cycles, j.Uneven = 1e8, true
	plan, _ = cutOn(4, j)
	assert.Equal(t, 4, plan.Workers)
	assert.GreaterOrEqual(t, plan.Parts, 16*plan.Workers, "enough to even out a triangle")
}
