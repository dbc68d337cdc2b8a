// Package depend proves which loops of a nest may take their turns in any order.
//
// For each loop it asks of each pair of accesses whether they can reach the same bytes in
// different turns. Most pairs are settled at a glance (glance.go). The rest become a formula
// over the integers (question.go, term.go), which a solver tries to refute (formula.go, system.go).
// Whatever cannot be refuted within a bound on work counts as possible.
//
// Two things are taken for granted: that no loop makes 2^50 turns, and that different
// indices into a written operand, which are below 2^56, name different elements.
package depend

import "github.com/strided/strided/internal/compile/ir"

// Kind says how the turns of a loop, within one turn of the loops around it, bear on each other.
type Kind uint8

// The kinds, from the best to the worst.
const (
	// Free turns share no memory that one of them writes, and no variable but by Fold.
	Free Kind = iota
	// Adds is Free but for AddTo, by which several turns may add to a cell of an operand that the loop only adds to.
	Adds
	// Ordered turns may meet, depending on data.
	Ordered
	// Carried turns do meet, or may for all that could be proved.
	Carried
)

func (k Kind) String() string { return [...]string{"free", "adds", "ordered", "carried"}[k] }

// Loop is what is known of one loop.
type Loop struct {
	Kind      Kind
	Colliding []int // the operands in which AddTos of different turns may meet, in rising order
}

// Report is what is known of a nest.
type Report struct {
	Loops []Loop // by number
	// Settled is set if the values of the parameters would add nothing worth knowing.
	Settled bool
	// Params lists, in rising order, the only parameters that [Concrete] looks at, whatever
	// operands are the same. They are integers or Bool.
	Params []int
}

// Facts are what is known of one call.
type Facts struct {
	// Params has the value of each parameter, in the form of [ir.Instr.Bits]. It may be longer.
	Params []uint64
	// Same has for each operand the first operand that is the very same cells: it has the same origin,
	// rank, pitches and size of element. Nil means that each is its own. Operands that are not the
	// same must share no memory that is written.
	Same []int
}

// Conflict is two instructions that meet in different turns of a loop. They are accesses
// to one operand, or uses of one variable, or both the same Break.
type Conflict struct {
	Write *ir.Instr // a Store, an AddTo, a Set, a Fold or a Break
	Other *ir.Instr // may be Write itself
}
