package lower

import (
	"slices"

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
	// Exact is set if every kernel leaves the very bits of the plain loop.
	Exact bool

	program *ir.Program
	params  []ir.Parameter // of a kernel
	loops   []*ir.Instr
	spans   spans
	site    []int // by ID, the first site of an instruction
	guessing
	regrouping bool // what regroups reports
	// The greatest number of axes, and whether a trap is repeatable: without aliasing, and with it.
	axes       [2]int
	repeatable [2]bool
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
func Prepare(p *ir.Program) *Nest {
	n := &Nest{program: p, loops: p.Loops(), spans: spansOf(p)}
	n.survey()
	n.prepareGuesses()
	n.findPartners()
	n.regrouping = n.regroups()
	n.Exact = !n.regrouping && !n.approximates()
	n.findOffsets()
	checking := steering(p, ifsWithoutChecks(p))
	for i, aliased := range [...]bool{false, true} {
		n.axes[i] = n.countAxes(aliased)
		n.repeatable[i] = !n.changesAny(checking, aliased)
	}
	n.layFrame()
	n.params = n.frameParams()
	n.findSlopes()
	return n
}

// Kernel returns the kernel that runs a box. It polls in every loop that may be long,
// and leaves the fence after streamed stores to its caller.
func (n *Nest) Kernel(s *Shape) *ir.Program {
	d := n.choose(s)
	d = n.check(s, d)
	d = n.gatherStores(s, d)
	d = n.split(s, d)
	return n.emit(s, d)
}

// Axes returns how many of the first loops make up the box: at least 1. The bounds of each are
// pure functions of parameters. If loop 0 is Free or Adds, the points of the box may be taken in any order,
// adds aside. Otherwise there is one axis, and kernels take it in order.
func (n *Nest) Axes(loops []depend.Loop, aliased bool) int {
	axes := 0
	for axes < n.axes[number(aliased)] && loops[axes].Kind <= depend.Adds {
		axes++
	}
	return max(axes, 1)
}

// Repeatable reports whether the plain loop, run after a kernel has trapped, will panic as it would have in the first place.
func (n *Nest) Repeatable(aliased bool) bool { return n.repeatable[number(aliased)] }

func number(b bool) int {
	if b {
		return 1
	}
	return 0
}

// changes reports whether the nest may write the memory of an operand.
func (n *Nest) changes(operand int, aliased bool) bool {
	return aliased || n.Uses[operand].Written || n.Uses[operand].Added
}

// survey finds the uses, the sites and the cost.
func (n *Nest) survey() {
	n.Uses = make([]Use, len(n.program.Operands))
	n.site = make([]int, n.program.Values)
	firstSite := make([]int, len(n.Uses))
	for operand, o := range n.program.Operands {
		firstSite[operand] = len(n.Sites)
		for axis := range o.Rank {
			n.Sites = append(n.Sites, Site{Operand: operand, Axis: axis})
		}
	}
	cycles := 1.0
	for in := range ir.All(n.loops[0].Body) {
		cycles += cost(in)
	}
	n.Cost = int(cycles)
	for in := range ir.All(n.program.Body) {
		n.site[in.ID] = len(n.Sites)
		switch in.Op {
		case ir.Check:
			n.Sites = append(n.Sites, Site{Fault: ir.BadIndex, Limit: int(in.Args[1].Int())})
		case ir.Require:
			n.Sites = append(n.Sites, Site{Fault: in.Fault})
		case ir.Load, ir.Store, ir.AddTo:
			n.site[in.ID] = firstSite[in.N]
			use := &n.Uses[in.N]
			use.Read = use.Read || in.Op == ir.Load
			use.Written = use.Written || in.Op == ir.Store
			use.Added = use.Added || in.Op == ir.AddTo
		}
	}
}

// countAxes counts the first loops that could change places, were their turns independent.
func (n *Nest) countAxes(aliased bool) int {
	fixed := func(bound *ir.Instr) bool { return slices.Contains(n.program.Body, bound) && bound.Op.Pure() }
	for axes := 1; ; axes++ {
		if axes == min(len(n.loops), mem.MaxRank) {
			return axes
		}
		body, next := n.loops[axes-1].Body, n.loops[axes]
		if len(body) == 0 || body[len(body)-1] != next || !fixed(next.Args[0]) || !fixed(next.Args[1]) {
			return axes
		}
		for in := range ir.All(body[:len(body)-1]) {
			if !n.mayRepeat(in, aliased) {
				return axes
			}
		}
	}
}

// mayRepeat reports whether an instruction does the same each time that it runs with the same arguments, and no harm.
func (n *Nest) mayRepeat(in *ir.Instr, aliased bool) bool {
	switch in.Op {
	case ir.If, ir.Check, ir.Require:
		return true
	case ir.Load:
		return !n.changes(in.N, aliased)
	}
	return in.Op.Pure()
}

func (n *Nest) layFrame() {
	f := &n.Frame
	f.Words = len(n.program.Params)
	for _, o := range n.program.Operands {
		f.Operands = append(f.Operands, f.Words)
		f.Words += 1 + 2*o.Rank
	}
	f.Box = f.Words
	f.Results = f.Box + 2*n.axes[0]
	f.Words = f.Results + len(n.program.Results)
}

// frameParams returns the parameters of a kernel.
func (n *Nest) frameParams() []ir.Parameter {
	params := make([]ir.Parameter, n.Frame.Results)
	for i := copy(params, n.program.Params); i < len(params); i++ {
		params[i] = ir.Parameter{Name: "frame", Type: ir.Int64}
	}
	return params
}

// extent returns the number of indices along an axis of an operand.
func (n *Nest) extent(b *ir.Builder, operand, axis int) *ir.Instr {
	if length := n.program.Operands[operand].Len; length > 0 {
		return b.Int(int64(length))
	}
	return b.Param(n.Frame.Operands[operand] + 1 + axis)
}
