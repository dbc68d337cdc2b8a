package engine

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/walk"
)

func useDevice(t *testing.T, d device) {
	previous := host
	host = d
	t.Cleanup(func() { host = previous })
}

func withoutMachineCode(t *testing.T) {
	useDevice(t, &processor{available: func() bool { return false }})
}

// compilations checks a call of doubling on matrices with some pitches, and returns how often it compiled.
func compilations(t *testing.T, s *subject, rows, cols, rowPitch, colPitch int) int {
	size := rows*rowPitch + cols*colPitch
	report := s.check(t, fractions(2*size), func(memory []float64) arguments {
		return over(0, rows, grid(memory, rows, cols, rowPitch, colPitch), grid(memory[size:], rows, cols, rowPitch, colPitch)).with(cols)
	})
	require.Equal(t, Compiled, report.Way)
	if report.Compilation {
		return 1
	}
	return 0
}

func TestNewExtentsStopCompiling(t *testing.T) {
	needMachineCode(t)
	s, count := newSubject(doubling), 0
	for cols := 30; cols < 230; cols++ {
		count += compilations(t, s, 3, cols, cols, 1)
	}
	assert.LessOrEqual(t, count, exactVariants+2)
}

func TestPitchOfALoneRowMakesNoVariant(t *testing.T) {
	needMachineCode(t)
	s, count := newSubject(doubling), 0
	for pitch := range 10 {
		count += compilations(t, s, 1, 30, pitch, 1)
	}
	assert.Equal(t, 1, count)
}

func TestSmallCallsOfManyShapesStopCompiling(t *testing.T) {
	needMachineCode(t)
	s, count := newSubject(doubling), 0
	for shape := range 20 * 20 * 4 {
		rows, cols, gap := 1+shape%20, 1+shape/20%20, 1+shape/400
		count += compilations(t, s, rows, cols, cols*gap, gap)
	}
	assert.Less(t, count, 2*fineVariants)
}

func TestShortCallsAreNotProvedAnewEachTime(t *testing.T) {
	needMachineCode(t)
	s := newSubject(head + `for i from lo below hi {
		source = add int64 i, cols
		x = load float64 dst[0, source]
		store dst[0, i], x
	}`)
	s.onlyCall()
	wayFor := func(shift int) Way {
		return s.check(t, fractions(200), func(memory []float64) arguments {
			row := grid(memory, 1, 200, 200, 1)
			return over(0, 20, row, nil).with(shift)
		}).Way
	}
	for shift := range remembered - 1 {
		assert.Equal(t, Compiled, wayFor(20+shift))
	}
	assert.Equal(t, Plain, wayFor(100))
	assert.Equal(t, Compiled, wayFor(100), "since it has come again")
}

func TestNewIndicesMatterOnlyInPlace(t *testing.T) {
	needMachineCode(t)
	s, memory := newSubject(shifting), wholeNumbers(400)
	call := s.onlyCall()
	wayFor := func(source, by int) Way {
		return s.check(t, memory, func(memory []float64) arguments {
			return over(5, 10, grid(memory, 10, 20, 20, 1), grid(memory[source:], 10, 20, 20, 1)).with(20, by, 0)
		}).Way
	}
	for by := range 5 {
		assert.Equal(t, Compiled, wayFor(200, by))
	}
	assert.Len(t, call.routines.entries, 1)
	for by, want := range []Way{Compiled, Plain, Plain} {
		assert.Equal(t, want, wayFor(0, by))
	}
}

func TestCacheIsBounded(t *testing.T) {
	needMachineCode(t)
	count := 0
	useDevice(t, &processor{
		available: host.ready,
		compile: func(*ir.Program, kernel.Level) (code, error) {
			count++
			return nil, errors.New("only counted")
		},
	})
	s, memory := newSubject(shifting), make([]float64, 600)
	for pitches := range 16 * 16 * 5 {
		src := grid(memory[400:], 2, 9, pitches%16-8, pitches/16%16-8)
		s.run(over(0, 2, grid(memory, 2, 9, 100, 1+pitches/256), src).with(9, 0, 0))
	}
	assert.Greater(t, count, mostVariants)
	assert.Len(t, s.nest.program.Load().cache.variants, mostVariants)
}

func TestSumsDoNotDependOnTheCache(t *testing.T) {
	needMachineCode(t)
	sum := func(s *subject, cols int) []uint64 {
		memory := fractions(18 * cols)
		_, results := s.run(over(0, 9, grid(memory, 9, cols, cols, 1), grid(memory[9*cols:], 9, cols, cols, 1)).with(cols, 0, 0))
		return results
	}
	worn := newSubject(shifting)
	for cols := 30; cols < 30+exactVariants; cols++ {
		sum(worn, cols)
	}
	for pitches := range fineVariants {
		memory := make([]float64, 300)
		worn.run(over(0, 2, grid(memory, 2, 9, 9, 1), grid(memory[100:], 2, 9, pitches%8, pitches/8)).with(9, 0, 0))
	}
	for _, cols := range []int{3, 9, 77, 1001} {
		assert.Equal(t, sum(newSubject(shifting), cols), sum(worn, cols), "%d columns", cols)
	}
}

func TestRefusedExecutableMemory(t *testing.T) {
	needMachineCode(t)
	defer walk.Shrink()()
	useThreads(t, 2)
	asked := 0
	useDevice(t, &processor{
		available: host.ready,
		compile: func(*ir.Program, kernel.Level) (code, error) {
			asked++
			return nil, errors.New("permission denied")
		},
	})
	s := newSubject(shifting)
	for range 3 {
		for rows, want := range map[int]Way{1: Plain, 200: Threaded} {
			report := s.check(t, wholeNumbers(1600), func(memory []float64) arguments {
				return over(0, rows, grid(memory, 200, 4, 4, 1), grid(memory[800:], 200, 4, 4, 1)).with(4, 0, 0)
			})
			assert.Equal(t, want, report.Way)
			assert.Contains(t, report.Reason, "permission denied")
		}
	}
	assert.LessOrEqual(t, asked, 2)
}

func TestEachWayIsExplainedOnce(t *testing.T) {
	needMachineCode(t)
	assert.Nil(t, explanationsFor(""))
	assert.Nil(t, explanationsFor("0"))
	assert.NotNil(t, explanationsFor("1"))
	var said strings.Builder
	previous := explanations
	explanations = &said
	defer func() { explanations = previous }()

	s, memory := newSubject(doubling), make([]float64, 200)
	for range 2 {
		for _, c := range []struct{ rows, start int }{{9, 100}, {0, 100}, {9, 1}} {
			s.run(over(0, c.rows, grid(memory, 9, 9, 1, 9), grid(memory[c.start:], 9, 9, 1, 9)).with(9))
		}
		const wide = 50_000
		row := func() *view { return grid(make([]float64, wide), 1, wide, wide, 1) }
		assert.Equal(t, Stepwise, s.bind(over(0, 1, row(), row()).with(wide)).Sweep())
	}
	assert.Equal(t, "strided: f at f.go:1 ran compiled for "+kernel.Current().String()+", in the order j, i, on 1 thread\n"+
		"strided: f at f.go:1 ran as the plain loop, because it writes dst, which overlaps src\n"+
		"strided: f at f.go:1 ran as Go around its inner loops, because its turns are long, and may depend on each other\n", said.String())
}
