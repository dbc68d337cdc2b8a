package lower

import (
	"math"
	"slices"

	"github.com/strided/strided/internal/compile/depend"
	"github.com/strided/strided/internal/compile/ir"
)

// chooser decides which loops run in vectors. Of the loops around an instruction at most one does:
// those outside it are scalar, and those inside take their turns in all lanes together.
type chooser struct {
	nest  *Nest
	shape *Shape
	spans spans
	notes table[note]
}

// choose returns the nest with its guesses and plans.
func (n *Nest) choose(s *Shape) draft {
	c := &chooser{nest: n, shape: s, spans: n.spansIn(s)}
	for i, in := range n.guessed {
		c.notes.entry(in).guess = s.Guesses[i]
	}
	c.best(n.loops[s.Order[0]], n.loops[0].Body)
	return draft{n.program, c.notes}
}

func (c *chooser) inBox(loop *ir.Instr) bool {
	return slices.Contains(c.nest.loops[:len(c.shape.Order)], loop)
}

func (c *chooser) turns(loop *ir.Instr) float64 { return float64(c.notes.get(loop).guess) }

// best plans a loop and the loops in it, and returns the cycles that a turn will take.
func (c *chooser) best(loop *ir.Instr, body []*ir.Instr) float64 {
	m := c.nest.motionsUnder(loop, body, &c.notes)
	cycles := c.scalarCost(body, m)
	if holds(body, ir.Fold) {
		cycles = max(cycles, latencyCost)
	}
	p := c.plan(loop, body, m)
	if p == nil {
		return cycles
	}
	turns := c.turns(loop) / float64(p.phases)
	vectors := math.Ceil(turns / float64(p.lanes))
	vectorCycles := (vectors*c.vectorCost(body, m, p, false) + loopCost) / turns
	if p.scatters {
		vectorCycles *= scatterPenalty
	}
	if vectorCycles < cycles {
		for in := range ir.All(body) {
			if in.Op == ir.For {
				c.notes.entry(in).plan = nil
			}
		}
		c.notes.entry(loop).plan = p
		return vectorCycles
	}
	if p.inBox && p.loops == 0 && !p.inOrder() && p.phases == 1 { // it still gains an interior
		p.lanes, p.unroll, p.streams = 1, 1, false
		if p.short() { // the loop itself would be much of the cost
			p.unroll = 4
		}
		c.notes.entry(loop).plan = p
	}
	return cycles
}

// scalarCost returns the cycles of a body in one turn of the loop of m, with the best plans for the loops in it.
func (c *chooser) scalarCost(body []*ir.Instr, m *motions) (cycles float64) {
	for _, in := range body {
		switch {
		case in.Op == ir.For && c.inBox(in):
			cycles += c.scalarCost(in.Body, m)
		case in.Op == ir.For:
			cycles += loopCost + c.turns(in)*c.best(in, in.Body)
		case in.Op == ir.If:
			cycles += c.scalarCost(in.Body, m) + branchCost*float64(number(m.of[in.ID].erratic))
		case m.of[in.ID].erratic || !in.Op.Pure() || c.nest.steers[in.ID] && decidable(in):
			cycles += cost(in)
		}
	}
	return cycles
}

// vectorCost returns the cycles of a body in one vector of turns.
func (c *chooser) vectorCost(body []*ir.Instr, m *motions, p *plan, masked bool) (cycles float64) {
	slowMask := masked && !c.shape.Target.CheapMasks
	for _, in := range body {
		registers := math.Ceil(float64(c.laneSize(in, m)*p.lanes) / float64(c.shape.Target.VectorBytes))
		switch {
		case in.Op == ir.For && c.inBox(in):
			cycles += c.vectorCost(in.Body, m, p, masked)
		case in.Op == ir.For && waste(in, m) > 1:
			cycles += loopCost + waste(in, m)*c.turns(in)*(2+c.vectorCost(in.Body, m, p, true))
		case in.Op == ir.For:
			cycles += loopCost + c.turns(in)*c.vectorCost(in.Body, m, p, masked)
		case in.Op == ir.If:
			cycles += c.vectorCost(in.Body, m, p, masked || m.of[in.ID].erratic)
		case in.Op.Accesses():
			cycles += accessCost(in, m.step(in, c.shape), p.lanes, max(registers, 1), slowMask)
		case in.Op == ir.Fold && m.of[in.Args[0].ID].still() && keepsOrder(c.nest.program, in):
			cycles += latencyCost * float64(p.lanes)
		default:
			cycles += cost(in) * registers
		}
	}
	return cycles
}

// waste returns by how much an inner loop is longer because lanes that are done wait for the others.
func waste(loop *ir.Instr, m *motions) float64 {
	switch lo, hi := m.of[loop.Args[0].ID], m.of[loop.Args[1].ID]; {
	case lo.erratic || hi.erratic:
		return 2
	case lo != hi || holds(loop.Body, ir.Break): // where neighbours tend to agree
		return 1.3
	}
	return 1
}

// plan returns how a loop would best run in vectors, or nil if it cannot.
func (c *chooser) plan(loop *ir.Instr, body []*ir.Instr, m *motions) *plan {
	p := &plan{traits: c.traitsOf(body, m), inBox: c.inBox(loop), phases: m.phases}
	if c.shape.Loops[slices.Index(c.nest.loops, loop)].Kind > depend.Adds || p.orderedSums > 1 || p.nestedSums {
		return nil
	}
	if p.inOrder() {
		p.phases = 1
	}
	p.fit(c.shape.Target, int(c.turns(loop)))
	p.streams = c.shape.Skew != nil && !p.regroups && p.phases == 1 && (c.shape.Target.CheapMasks || !p.bytewise)
	return p
}

// keepsOrder reports whether a Fold is part of a float sum that a nest goes on to use.
// Such a sum has the plain loop's bits, since indices and conditions may depend on them.
func keepsOrder(p *ir.Program, fold *ir.Instr) bool {
	variable := fold.Args[0]
	return fold.With == ir.Add && variable.Type.IsFloat() && !slices.Contains(p.Results, variable)
}
