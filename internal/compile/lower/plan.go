package lower

import (
	"math"

	"github.com/strided/strided/internal/compile/ir"
)

// plan is how a loop runs in vectors: lane l of each value belongs to the lth turn from the present one.
type plan struct {
	lanes  int // 1 for a loop that is only split and unrolled
	unroll int // most turns are taken this many vectors at a time
	// phases is the number of passes over the loop, each of which takes every so many turns.
	phases int
	tail   tail

	inBox      bool
	inOrder    bool // it adds to a float that must see its terms in order
	repeatable bool // taking a turn twice does no harm
	streams    bool
	short      bool // its body is, so that more copies of it cost little
	strided    bool // the lanes of an access lie evenly but apart, which with a mask is a gather or a scatter
	bytewise   bool // it reaches values of under 4 bytes, for which a mask may be very slow
}

// tail is how the turns are taken that do not fill a vector.
type tail uint8

const (
	masked     tail = iota
	overlapped      // the last vector moves back, and repeats some turns
	scalar          // one by one
	halved          // in ever shorter vectors, and then one by one
)

func (p *plan) chooseTail(t Target, hasRim bool) tail {
	cheapMasks := t.CheapMasks && !p.strided
	switch {
	case p.lanes == 1:
		return scalar
	case p.streams || p.inOrder || cheapMasks && !hasRim && p.repeatable:
		return masked
	case p.repeatable:
		return overlapped
	case p.short && (!cheapMasks || !p.inBox): // where the next turn of a loop around may load what a masked store holds up
		return halved
	case !cheapMasks && (p.bytewise || p.lanes <= 4):
		return scalar
	}
	return masked
}

// traits is what a body does that bears on its plan.
type traits struct {
	sizes      [9]int // how many values of each size differ between lanes
	values     int
	variables  int
	loops      int
	folds      int  // into variables from outside
	orderedSum int  // those of them that must keep their order; many if one is in an inner loop
	regroups   bool // the bits of a result depend on which turns share a vector
	rewrites   bool // it adds to memory, or writes what it may read
	bytewise   bool
	strided    bool
	scatters   bool // it stores or adds lane by lane
	slow       bool // it has long chains of operations that wait for each other
}

func (c *chooser) traitsOf(body []*ir.Instr, m *motions) (t traits) {
	loaded, stored := make([]bool, len(c.nest.Uses)), make([]bool, len(c.nest.Uses))
	for in := range ir.All(body) {
		switch in.Op {
		case ir.Var:
			t.variables++
		case ir.For:
			t.loops += number(!c.inBox(in))
			t.orderedSum += 2 * number(!c.inBox(in) && c.sumsInOrder(in.Body, m))
		case ir.Fold:
			t.noteFold(c, in, m)
		case ir.Load, ir.Store, ir.AddTo:
			loaded[in.N] = loaded[in.N] || in.Op != ir.Store
			stored[in.N] = stored[in.N] || in.Op != ir.Load
			t.rewrites = t.rewrites || stored[in.N] && (loaded[in.N] || c.shape.Aliased)
			t.regroups = t.regroups || in.Op == ir.AddTo
			step := m.step(in, c.shape)
			t.scatters = t.scatters || in.Op != ir.Load && math.IsInf(step, 0) && t.loops == 0
			t.strided = t.strided || !math.IsInf(step, 0) && math.Abs(step) > float64(accessed(in).Size())
			t.bytewise = t.bytewise || accessed(in).Size() < 4
		}
		t.slow = t.slow || in.Op.Approximate()
		if size := c.laneSize(in, m); size > 0 {
			t.sizes[size]++
			t.values++
		}
	}
	return t
}

func (t *traits) noteFold(c *chooser, fold *ir.Instr, m *motions) {
	if variable := fold.Args[0]; m.of[variable.ID].still() {
		t.folds++
		t.orderedSum += number(keepsOrder(c.nest.program, fold))
		t.regroups = t.regroups || variable.Type.IsFloat() && fold.With == ir.Add
	}
}

// sumsInOrder reports whether a body adds to a float from outside the loop of m that must see its terms in order.
func (c *chooser) sumsInOrder(body []*ir.Instr, m *motions) bool {
	for in := range ir.All(body) {
		if in.Op == ir.Fold && m.of[in.Args[0].ID].still() && keepsOrder(c.nest.program, in) {
			return true
		}
	}
	return false
}

// laneSize returns the bytes that an instruction works on in each lane, or 0 if it needs no lanes.
func (c *chooser) laneSize(in *ir.Instr, m *motions) int {
	switch {
	case in.Op.Accesses() && !m.of[in.ID].still():
		return accessed(in).Size()
	case !m.of[in.ID].erratic || len(in.Args) == 0 || in.Op == ir.For:
		return 0
	}
	t := c.spans.workingType(in)
	if in.Op == ir.Convert && in.Type.IsFloat() {
		t = in.Type
	}
	if t == ir.Bool || in.Op == ir.Convert && t.IsInt() {
		return 0
	}
	return t.Size()
}

// usualSize returns the size that fills a register: the least that a good part of the values do not pass.
func (t *traits) usualSize() int {
	covered := 0
	for size, count := range t.sizes {
		covered += count
		if count > 0 && 5*covered >= 2*t.values {
			return size
		}
	}
	return 8
}

// unroll returns how many vectors to take at once, to hide the cost of the loop and the latency of its chains.
func (t *traits) unroll(target Target) int {
	waits := t.loops > 0 || t.folds > 0
	switch {
	case t.orderedSum > 0 || t.scatters && t.values > 6:
		return 1
	case t.values <= 6, waits && t.values <= 24 && 4*max(t.variables, t.folds) <= target.Registers/2:
		return 4
	case t.values <= 36, t.slow && t.values <= 120, waits && t.values <= 60 && 2*max(t.variables, t.folds) <= target.Registers:
		return 2
	}
	return 1
}
