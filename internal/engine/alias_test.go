package engine

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/model"
	"github.com/strided/strided/internal/walk"
)

func TestAliasing(t *testing.T) {
	const n = 24
	type placement struct{ start, rowPitch, colPitch int }
	dense := placement{0, n, 1}
	defer walk.Shrink()()
	useThreads(t, 3)
	model.AtEveryLevel(t, func(t *testing.T) {
		s := newSubject(shifting)
		for name, c := range map[string]struct {
			dst, src placement
			by       int
			reason   string
		}{
			"apart":                 {dense, placement{n * n, n, 1}, 1, ""},
			"in place":              {dense, dense, 0, ""},
			"interleaved":           {placement{0, 2 * n, 2}, placement{1, 2 * n, 2}, 1, ""},
			"side by side":          {placement{0, 2 * n, 1}, placement{n, 2 * n, 1}, 1, ""},
			"broadcast source":      {dense, placement{n * n, 0, 1}, 1, ""},
			"in place and shifted":  {dense, dense, 1, "it writes dst, which is also src"},
			"one cell in common":    {dense, placement{n*n - 1, n, 1}, 1, "it writes dst, which overlaps src"},
			"transposed":            {dense, placement{0, 1, n}, 0, "it writes dst, which overlaps src"},
			"interleaved, shifted":  {placement{0, 2 * n, 2}, placement{2, 2 * n, 2}, 1, "overlaps"},
			"broadcast destination": {placement{0, 0, 1}, placement{n, n, 1}, 1, "it writes dst, whose own elements overlap"},
		} {
			for range 2 {
				report := s.check(t, wholeNumbers(3*n*n), func(memory []float64) arguments {
					at := func(p placement) *view { return grid(memory[p.start:], n, n, p.rowPitch, p.colPitch) }
					return over(1, n, at(c.dst), at(c.src)).with(n, c.by, 0)
				})
				assert.Equal(t, c.reason != "", report.Way == Plain, "%s: %v", name, report)
				assert.Contains(t, report.Reason, c.reason, name)
			}
		}
	})
}

func TestAnyPlacementGivesThePlainResult(t *testing.T) {
	s := newSubject(shifting)
	useThreads(t, 3)
	model.Check(t, func(t *rapid.T) {
		rows, cols := rapid.IntRange(1, 12).Draw(t, "rows"), rapid.IntRange(0, 20).Draw(t, "cols")
		pitches := rapid.SampledFrom([][2]int{{20, 1}, {40, 2}, {1, 12}, {-20, 1}, {20, -1}, {0, 1}, {3, 1}})
		starts := rapid.SampledFrom([]int{0, 1, 20, 500})
		dst, src := pitches.Draw(t, "dst"), pitches.Draw(t, "src")
		dstStart, srcStart := starts.Draw(t, "dst start"), starts.Draw(t, "src start")
		by := rapid.IntRange(0, 1).Draw(t, "by")
		s.check(t, wholeNumbers(1000), func(memory []float64) arguments {
			to, from := grid(memory[dstStart:], rows, cols, dst[0], dst[1]), grid(memory[srcStart:], rows, cols, src[0], src[1])
			return over(by, rows, to, from).with(cols, by, 0)
		})
	})
}

func TestWatchedMemory(t *testing.T) {
	needMachineCode(t)
	s, memory := newSubject(doubling), make([]float64, 64)
	for watched, want := range map[int]Way{0: Plain, 30: Plain, 1: Compiled, 31: Compiled, 32: Compiled} {
		c := s.bind(over(0, 4, grid(memory, 4, 4, 8, 2), grid(memory[32:], 4, 4, 4, 1)).with(4))
		c.Watch(uintptr(unsafe.Pointer(&memory[watched])), 8)
		assert.Equal(t, want, c.Run(), "cell %d", watched)
		c.End()

		c = s.bind(over(0, 4, grid(memory, 4, 4, 8, 2), grid(memory[32:], 4, 4, 4, 1)).with(4))
		c.WatchView(nil)
		c.WatchView(mem.DescOf(grid(memory[watched:], 1, 5, 0, 2)))
		assert.Equal(t, want, c.Run(), "every second cell from %d", watched)
		c.End()
	}
}

func TestBoundsFromAWrittenOperand(t *testing.T) {
	s := newSubject(`version 1
view dst rank 1
view counts rank 1
param lo int64
param hi int64

for i from lo below hi {
	count = load int64 counts[i]
	for j from 0 below count {
		store dst[i], j
	}
}
`)
	needMachineCode(t)
	counts, other := strided.Of([]int64{3, 2, 5}), strided.Of(make([]int64, 3))
	call := func(dst *strided.View[int64]) *Report {
		report, _ := s.run(arguments{[]*mem.Desc{mem.DescOf(dst), mem.DescOf(counts)}, []uint64{0, 3}})
		return report
	}
	require.Equal(t, Compiled, call(other).Way)
	assert.True(t, strided.Equal(strided.Of([]int64{2, 1, 4}), other))
	assert.Contains(t, call(counts).Reason, "the bounds of a loop come from there")
}

func TestMissingViewsHaveNoElements(t *testing.T) {
	s := newSubject(head + `param mirror bool

for i from lo below hi {
	store dst[i, 0], 1.0
	if mirror {
		store src[i, 0], 1.0
	}
}
`)
	for _, missing := range []*view{nil, new(view), strided.New[float64](strided.Right, 9)} {
		report := s.check(t, make([]float64, 9), func(memory []float64) arguments {
			return over(0, 9, grid(memory, 9, 1, 1, 1), missing).with(1, 0)
		})
		assert.Equal(t, best(), report.Way)
	}
}
