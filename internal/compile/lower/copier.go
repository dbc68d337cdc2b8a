package lower

import "github.com/strided/strided/internal/compile/ir"

// draft is a nest on its way to becoming a kernel, with notes on its instructions.
//
// Its parameters are the words of the frame. Once it is checked, its accesses check nothing,
// and its Checks and Requires have their site in N.
type draft struct {
	*ir.Program
	notes table[note]
}

type note struct {
	guess guess
	safe  bool  // a Load's indices are in range even in lanes where it does not happen
	plan  *plan // of a loop that runs in vectors
}

// copier writes a draft from another one. A pass supplies visit, and calls copy for what it leaves as it is.
type copier struct {
	ir.Builder
	from  draft
	notes table[note]
	made  []*ir.Instr // by ID in the old draft
	visit func(old *ir.Instr)
}

func (c *copier) start(n *Nest, from draft, visit func(old *ir.Instr)) {
	c.Operands, c.Params = n.program.Operands, n.params
	c.from, c.visit = from, visit
	c.made = make([]*ir.Instr, from.Values)
}

func (c *copier) finish() draft {
	for _, result := range c.from.Results {
		c.Results = append(c.Results, c.made[result.ID])
	}
	return draft{c.Finish(), c.notes}
}

func (c *copier) body(old []*ir.Instr) {
	for _, in := range old {
		c.visit(in)
	}
}

// value returns what an old value has become. One from an If that is never taken is unspecified.
func (c *copier) value(old *ir.Instr) *ir.Instr {
	if made := c.made[old.ID]; made != nil {
		return made
	}
	return c.Const(old.Type, 1, 0)
}

// values appends what old values have become.
func (c *copier) values(to, old []*ir.Instr) []*ir.Instr {
	for _, in := range old {
		to = append(to, c.value(in))
	}
	return to
}

// fewArgs is room for the arguments of nearly every instruction.
type fewArgs [4]*ir.Instr

func (c *copier) copy(old *ir.Instr) {
	var room fewArgs
	c.copyWith(old, c.values(room[:0], old.Args))
}

// copyWith copies an instruction, with new arguments.
func (c *copier) copyWith(old *ir.Instr, args []*ir.Instr) {
	switch {
	case old.Op == ir.For:
		c.For(old.Name, args[0], args[1], 1, func(index *ir.Instr) {
			c.become(old, index)
			c.body(old.Body)
		})
	case old.Op == ir.If && args[0].Is(0):
		for in := range ir.All(old.Body) {
			c.made[in.ID] = nil
		}
	case old.Op == ir.If:
		c.If(args[0], old.Hint, func() { c.body(old.Body) })
	default:
		c.become(old, c.Copy(old, args...))
	}
}

// become records what an old value has become, and passes its note on.
func (c *copier) become(old, made *ir.Instr) {
	c.made[old.ID] = made
	if n := c.from.notes.get(old); n != (note{}) && made.Op == old.Op {
		c.notes.set(made, n)
	}
}

// before reports whether a value is known before the open block of some depth begins.
func (c *copier) before(depth int, in *ir.Instr) bool { return c.DepthOf(in) < depth }

// holds reports whether an instruction with op is in a loop's body, outside any other loop.
func holds(body []*ir.Instr, op ir.Op) bool {
	for _, in := range body {
		if in.Op == op || in.Op == ir.If && holds(in.Body, op) {
			return true
		}
	}
	return false
}
