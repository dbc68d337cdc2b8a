package lower

import (
	"github.com/strided/strided/internal/compile/depend"
	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/mem"
)

// Nest is a nest with all that is known of it before any call. It is safe for concurrent use.
type Nest struct {
	Frame Frame
	// Uses has an entry for each operand.
	Uses []Use
	// Steering lists the parameters on which the guesses depend.
	Steering []int
	// Sites are what a kernel's traps report, by number.
	Sites []Site
	// Cost is a guess at the cycles that a point of the body takes, with each loop going round once.
	Cost int
}

// Use is how a nest reaches an operand.
type Use struct {
	Read, Written, Added bool
	// Slope[a][l] is about how far index a moves in one turn of loop l, if that can be an axis of the box.
	// It is a guide to speed, and 0 where the index comes from data.
	Slope [mem.MaxRank][mem.MaxRank]int
}

// Site is a check. The value that its trap reports is the bad index.
type Site struct {
	Fault         ir.Fault // NoFault for an index of an operand
	Operand, Axis int
	Limit         int // of a BadIndex
}

// Prepare studies a nest, which it does not change.
func Prepare(p *ir.Program) *Nest { return &Nest{} }

// Axes returns how many of the first loops make up the box: at least 1. The bounds of each are
// pure functions of parameters. If loop 0 is Free or Adds, the points of the box may be taken in any order,
// adds aside. Otherwise there is one axis, and kernels take it in order.
func (n *Nest) Axes(loops []depend.Loop, aliased bool) int { return 1 }

// Repeatable reports whether the plain loop, run after a kernel has trapped, will panic as it would have in the first place.
func (n *Nest) Repeatable(aliased bool) bool { return false }

// Kernel returns the kernel that runs a box. It spends its work, and leaves the fence after streamed stores to its caller.
func (n *Nest) Kernel(s *Shape) *ir.Program { return nil }
