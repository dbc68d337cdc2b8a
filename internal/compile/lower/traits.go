package lower

import (
	"math"

	"github.com/strided/strided/internal/compile/ir"
)

// traits is what the body of a loop does that bears on its plan.
type traits struct {
	values    int    // that differ between lanes
	sizes     [9]int // how many of those have each size
	variables int
	loops     int
	slow      bool // it has long chains of operations that wait for each other

	folds       int  // into variables from outside
	orderedSums int  // those of the folds that must keep their order
	nestedSums  bool // one of those is in an inner loop
	regroups    bool // the bits of a result depend on which turns share a vector

	rewrites bool // it adds to memory, or writes what it may read
	bytewise bool // it reaches values of under 4 bytes, for which a mask may be very slow
	strided  bool // the lanes of an access lie evenly but apart, which with a mask is a gather or a scatter
	scatters bool // it stores or adds lane by lane, outside inner loops
}

// repeatable reports whether taking a turn twice does no harm.
func (t *traits) repeatable() bool { return !t.rewrites && t.folds == 0 }

// inOrder reports whether the turns must be taken in order, for the sake of a sum.
func (t *traits) inOrder() bool { return t.orderedSums > 0 }

// short reports whether more copies of the body cost little.
func (t *traits) short() bool { return t.values <= shortBody && t.loops == 0 }

func (c *chooser) traitsOf(body []*ir.Instr, m *motions) (t traits) {
	loaded, stored := make([]bool, len(c.nest.Uses)), make([]bool, len(c.nest.Uses))
	for in := range ir.All(body) {
		switch {
		case in.Op == ir.Var:
			t.variables++
		case in.Op == ir.For && !c.inBox(in):
			t.loops++
			t.nestedSums = t.nestedSums || c.sumsInOrder(in.Body, m)
		case in.Op == ir.Fold && m.of[in.Args[0].ID].still():
			t.folds++
			t.orderedSums += number(keepsOrder(c.nest.program, in))
			t.regroups = t.regroups || in.Args[0].Type.IsFloat() && in.With == ir.Add
		case in.Op.Accesses():
			loaded[in.N] = loaded[in.N] || in.Op != ir.Store
			stored[in.N] = stored[in.N] || in.Op != ir.Load
			t.rewrites = t.rewrites || stored[in.N] && (loaded[in.N] || c.shape.Aliased)
			t.noteAccess(in, math.Abs(m.step(in, c.shape)))
		}
		t.slow = t.slow || in.Op.Approximate()
		if size := c.laneSize(in, m); size > 0 {
			t.sizes[size]++
			t.values++
		}
	}
	return t
}

// noteAccess takes the bytes between the lanes of an access, which are infinite if they are far or erratic.
func (t *traits) noteAccess(in *ir.Instr, step float64) {
	size, even := in.Accessed().Size(), !math.IsInf(step, 0)
	t.regroups = t.regroups || in.Op == ir.AddTo
	t.bytewise = t.bytewise || size < 4
	t.strided = t.strided || even && step > float64(size)
	t.scatters = t.scatters || !even && in.Op != ir.Load && t.loops == 0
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
		return in.Accessed().Size()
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
