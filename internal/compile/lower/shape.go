// Package lower turns a nest into a kernel for one layout and one width of vector.
//
// [Prepare] learns what holds for every call. [Nest.Kernel] then takes the nest through its passes: choose.go picks
// the loops that run in vectors, check.go checks indices once, stores.go spares accesses, split.go cuts off the rim where
// conditions on indices vary, the files named emit give values their lanes and accesses their addresses, and stagger.go
// overlaps turns that have long chains.
package lower

import (
	"math"

	"github.com/strided/strided/internal/compile/depend"
	"github.com/strided/strided/internal/mem"
)

// Shape is all that a kernel depends on besides its nest. The kernel is right for every
// call that agrees with Loops, Aliased, Pitch, Guesses and Skew; the rest bears on speed alone.
type Shape struct {
	Target Target
	Loops  []depend.Loop
	// Aliased is set if two operands may share memory that is written.
	Aliased bool
	// Order lists the axes of the box from the innermost out. [Nest.Axes] says how many there are.
	Order []int
	// Pitch has the pitches of each operand. One that is AnyPitch is read from the frame.
	Pitch [][mem.MaxRank]int
	// Guesses is what [Guesser.Guess] returns for the call.
	Guesses []int8
	// Skew is nil unless stores should pass the cache by. Then it has for each operand its origin
	// modulo 64, or -1 if that one should not be streamed. Only the differences count.
	Skew []int
	// Prefetch is set if the lines that are stored to are unlikely to be in a near cache.
	Prefetch bool
}

// Target is what lowering needs to know of a processor.
type Target struct {
	VectorBytes int
	Registers   int  // for vectors
	Overlap     int  // the cycles of a chain that it overlaps well with the next turn's
	CheapMax    bool // the Max of floats costs no more than their Min
	CheapMasks  bool // an access with a mask costs no more than one without
}

// AnyPitch stands for a pitch that is known only when the kernel runs. As long as it replaces
// none within NearPitch of 0, sums are grouped as they would be with the pitch itself.
const (
	AnyPitch  = math.MinInt
	NearPitch = 64
)

// Frame says in which words a kernel finds its parameters, and leaves its results.
// The parameters of the nest come first.
type Frame struct {
	// Operands has the first word of each operand: its origin, then its extents, then its pitches.
	Operands []int
	// Box is the first of the words lo, hi, lo, hi, ... that bound the axes of the box, from the
	// outermost in the source. They must lie within the loops' own bounds, and lo < hi.
	Box int
	// Results is the first of the words that receive what the box folds into each result,
	// starting from the identity.
	Results int
	Words   int
}
