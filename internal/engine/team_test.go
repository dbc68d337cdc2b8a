package engine

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/model"
	"github.com/strided/strided/internal/walk"
)

// adding returns a nest that adds src[i, j] to dst[0, at], where at is what some lines compute from i, j and x.
func adding(lines string) string {
	return head + `
for i from lo below hi {
	for j from 0 below cols {
		x = load float64 src[i, j]
		` + lines + `
		addto dst[0, at], x
	}
}
`
}

// lastWins is dst[0, int(src[i, 0])] = i.
const lastWins = head + `
for i from lo below hi {
	x = load float64 src[i, 0]
	at = convert int64 x
	y = convert float64 i
	store dst[0, at], y
}
`

func TestResultsDoNotDependOnThreads(t *testing.T) {
	const rows, cols = 90, 70
	defer walk.Shrink()()
	for name, c := range map[string]struct {
		text             string
		dstRows, dstCols int
		params           []int
		threads, private bool
	}{
		"sum":            {shifting, rows, cols, []int{cols, 0, 0}, true, false},
		"row sums":       {adding("at = add int64 i, 0"), 1, rows, []int{cols}, true, false},
		"diagonal sums":  {adding("at = add int64 i, j"), 1, rows + cols, []int{cols}, true, true},
		"histogram":      {adding("at = convert int64 x"), 1, 8, []int{cols}, true, true},
		"vast histogram": {adding("at = convert int64 x"), 1, 200_000, []int{cols}, false, false},
		"ordered":        {lastWins, 1, 8, []int{cols}, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			model.AtEveryLevel(t, func(t *testing.T) {
				s, size := newSubject(c.text), rows*cols+c.dstRows*c.dstCols
				place := func(memory []float64) arguments {
					dst := grid(memory[rows*cols:], c.dstRows, c.dstCols, c.dstCols, 1)
					return over(0, rows, dst, grid(memory, rows, cols, cols, 1)).with(c.params...)
				}
				useThreads(t, 4)
				report := s.check(t, wholeNumbers(size), place)
				if host.ready() {
					assert.Equal(t, Compiled, report.Way)
					assert.Equal(t, c.threads, report.Threads > 1, report)
					assert.Equal(t, c.private, report.Private, report)
				}

				var first []uint64
				for shift, threads := range []int{1, 2, 7} {
					runtime.GOMAXPROCS(threads)
					memory := append(make([]float64, shift), fractions(size)...)[shift:]
					_, results := s.run(place(memory))
					if first == nil {
						first = slices.Concat(results, bitsOf(memory))
					}
					assert.True(t, slices.Equal(first, slices.Concat(results, bitsOf(memory))), "%d threads", threads)
				}
			})
		})
	}
}

func TestColumnSumsAreSharedOutByColumn(t *testing.T) {
	needMachineCode(t)
	defer walk.Shrink()()
	useThreads(t, 4)
	const rows, cols = 5, 700
	report := newSubject(adding("at = add int64 j, 1")).check(t, wholeNumbers(7*cols), func(memory []float64) arguments {
		return over(0, rows, grid(memory[rows*cols:], 1, cols+1, 0, 1), grid(memory, rows, cols, cols, 1)).with(cols)
	})
	assert.Equal(t, 4, report.Threads)
	assert.False(t, report.Private)
}

func TestPrivateCopiesTouchOnlyWhatIsAddedTo(t *testing.T) {
	needMachineCode(t)
	defer walk.Shrink()()
	useThreads(t, 4)
	type bin struct {
		Other float32
		Count int16
		Sum   float64
	}
	s := newSubject(`version 1
view bins rank 1
view src rank 1
param lo int64
param hi int64

for i from lo below hi {
	x = load float64 src[i]
	at = convert int64 x
	addto bins[at]+4, int16 1
	addto bins[at]+8, x
}
`)
	const signalling = 0x7ff0000000000001 // any addition would change it
	values, bins, want := wholeNumbers(5000), make([]bin, 20), make([]bin, 20)
	for i := range bins {
		bins[i].Other = 1
	}
	bins[1].Sum = math.Float64frombits(signalling)
	bins[3].Sum = math.Copysign(0, -1)
	copy(want, bins)
	for _, x := range values {
		want[19-2*int(x)].Count++
		want[19-2*int(x)].Sum += x
	}
	backwards := model.Must(strided.Wrap(bins[1:], strided.Stride(-32), 10))
	report, _ := s.run(arguments{[]*mem.Desc{mem.DescOf(backwards), mem.DescOf(strided.Of(values))}, []uint64{0, 5000}})
	require.True(t, report.Private, report)
	assert.Equal(t, mem.BytesAt(mem.Start(want), 20*16), mem.BytesAt(mem.Start(bins), 20*16))
}

func TestStreamingAtEveryAlignment(t *testing.T) {
	defer walk.Shrink()()
	useThreads(t, 2)
	const n = 40
	model.AtEveryLevel(t, func(t *testing.T) {
		s := newSubject(doubling)
		for start := range 9 {
			report := s.check(t, fractions(3*n*n), func(memory []float64) arguments {
				return over(0, n, grid(memory[n*n+start:], n, n, n+1, 1), grid(memory, n, n, n, 1)).with(n)
			})
			assert.Equal(t, host.ready(), report.Streamed)
			assert.False(t, start > 0 && report.Compilation, "the address of one output makes no variant")
		}
	})
}

func TestThreeOutputsInThreeLayouts(t *testing.T) {
	s := newSubject(head + `view left rank 2
view spaced rank 2

for i from lo below hi {
	for j from 0 below cols {
		x = load float64 src[i, j]
		store dst[i, j], x
		store left[i, j], x
		store spaced[i, j], x
	}
}
`)
	const n = 200
	report := s.check(t, fractions(5*n*n), func(memory []float64) arguments {
		return over(0, n, grid(memory[n*n:], n, n, n, 1), grid(memory, n, n, n, 1),
			grid(memory[2*n*n:], n, n, 1, n), grid(memory[3*n*n:], n, n, -2*n, 2)).with(n)
	})
	assert.Equal(t, host.ready(), report.Way == Compiled)
}
