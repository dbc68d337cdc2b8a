package engine

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/compile/interp"
	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/model"
)

func TestMain(m *testing.M) { model.Main(m) }

type view = strided.View[float64]

// subject is a nest whose first two parameters are the bounds of loop 0.
// The interpreter stands in for the user's own loop.
type subject struct {
	nest   Nest
	text   string
	parsed *ir.Program
}

func newSubject(text string) *subject {
	return &subject{text: text, parsed: model.Must(ir.Parse(text))}
}

// arguments are those of one call.
type arguments struct {
	operands []*mem.Desc
	params   []uint64
}

// over returns the arguments for loop 0 from lo up to hi.
func over(lo, hi int, views ...*view) arguments {
	a := arguments{params: []uint64{uint64(lo), uint64(hi)}}
	for _, v := range views {
		a.operands = append(a.operands, mem.DescOf(v))
	}
	return a
}

func (a arguments) with(params ...int) arguments {
	for _, param := range params {
		a.params = append(a.params, uint64(param))
	}
	return a
}

func (s *subject) bind(a arguments) *Call {
	c := s.nest.Begin("f at f.go:1", s.text)
	for _, d := range a.operands {
		c.View(d)
	}
	for _, bits := range a.params {
		*(*uint64)(c.Slot(8)) = bits
	}
	return c
}

// onlyCall makes one Call serve from now on, since a pool may drop it with what it remembers.
func (s *subject) onlyCall() *Call {
	call := s.bind(arguments{})
	call.End()
	s.nest.calls.New = func() any { return call }
	return call
}

// interpret runs the plain loop.
func (s *subject) interpret(a arguments) []uint64 {
	return model.Must(interp.Nest(s.parsed, a.operands, a.params))
}

// run does what generated code does.
func (s *subject) run(a arguments) (*Report, []uint64) {
	c := s.bind(a)
	defer c.End()
	way := c.Run()
	switch way {
	case Plain:
		return c.report(way), s.interpret(a)
	case Threaded:
		c.Spread(func(part *Part) {
			lo, hi := part.Range()
			params := append([]uint64{uint64(lo), uint64(hi)}, a.params[2:]...)
			for n, result := range s.parsed.Results {
				params[result.Args[0].N] = part.Start(n)
			}
			for n, bits := range s.interpret(arguments{a.operands, params}) {
				part.Yield(n, unsafe.Pointer(&bits), 8)
			}
		})
	case Compiled:
	}
	return c.report(way), append([]uint64(nil), c.results...)
}

// check requires a call to leave in memory what the plain loop does, and to return the same.
func (s *subject) check(t require.TestingT, memory []float64, place func(memory []float64) arguments) *Report {
	want := slices.Clone(memory)
	wantResults := s.interpret(place(want))
	report, results := s.run(place(memory))
	require.True(t, slices.Equal(bitsOf(want), bitsOf(memory)), "memory differs after: %v", report)
	require.Equal(t, wantResults, results, report)
	return report
}

func bitsOf(numbers []float64) (bits []uint64) {
	for _, x := range numbers {
		bits = append(bits, math.Float64bits(x))
	}
	return bits
}

// wholeNumbers returns n numbers below 8, whose sums are exact in any order.
func wholeNumbers(n int) []float64 {
	numbers := fractions(n)
	for i, x := range numbers {
		numbers[i] = math.Floor(x)
	}
	return numbers
}

// fractions returns n numbers below 8, whose sums depend on their order.
func fractions(n int) []float64 {
	random, numbers := rand.New(rand.NewPCG(1, 2)), make([]float64, n)
	for i := range numbers {
		numbers[i] = 8 * random.Float64()
	}
	return numbers
}

// grid returns a matrix at the start of memory, with pitches in elements.
func grid(memory []float64, rows, cols, rowPitch, colPitch int) *view {
	return model.Must(strided.Wrap(memory, strided.Stride(8*rowPitch, 8*colPitch), rows, cols))
}

// best returns the way of a call that nothing stands in the way of, if it is small.
func best() Way {
	if host.ready() {
		return Compiled
	}
	return Plain
}

func needMachineCode(t testing.TB) {
	if !host.ready() {
		t.Skip("needs machine code")
	}
}

func useThreads(t testing.TB, n int) {
	previous := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(previous) })
}

// Nests that several tests use. Those with two loops take the number of columns next.
const (
	head = "version 1\nview dst rank 2\nview src rank 2\nparam lo int64\nparam hi int64\nparam cols int64\n"

	// dst[i, j] = 2 * src[i, j]
	doubling = head + `
for i from lo below hi {
	for j from 0 below cols {
		x = load float64 src[i, j]
		y = add float64 x, x
		store dst[i, j], y
	}
}
`
	// dst[i, j] = src[i-by, j], and the sum of that
	shifting = head + `param by int64
param first float64

sum = var float64 first
for i from lo below hi {
	for j from 0 below cols {
		above = sub int64 i, by
		x = load float64 src[above, j]
		store dst[i, j], x
		fold add sum, x
	}
}
return sum
`
)
