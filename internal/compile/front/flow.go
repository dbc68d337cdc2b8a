package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// flow is the state of the branches that are under way.
type flow struct {
	premises []premise
	journal  []change // the former values of the cells that were assigned
}

// premise is a Bool, other than a Not, whose value is known in the present branch.
type premise struct {
	condition *ir.Instr
	truth     bool
}

type change struct {
	cell  *cell
	value value
}

// replace gives a cell a new value, in the present branch.
func (t *translator) replace(c *cell, v value) {
	t.journal = append(t.journal, change{c, c.value})
	c.value = v
}

// branch translates yes for where a condition holds, and no for where it does not. Either may be nil.
func (t *translator) branch(condition *ir.Instr, yes, no func()) {
	condition = t.refine(condition)
	if condition.IsConst() {
		if condition.Is(0) {
			yes = no
		}
		if yes != nil {
			yes()
		}
		return
	}
	cells, ifYes := t.arm(condition, yes)
	more, ifNo := t.arm(t.b.Do(ir.Not, condition), no)
	for _, c := range more {
		if _, both := ifYes[c]; !both {
			cells = append(cells, c)
			ifYes[c] = c.value
		}
	}
	for _, c := range cells {
		otherwise, assigned := ifNo[c]
		if !assigned {
			otherwise = c.value
		}
		t.replace(c, t.merge(condition, ifYes[c], otherwise))
	}
}

// arm translates one side of a branch. It then undoes the assignments to older cells, and returns them.
func (t *translator) arm(condition *ir.Instr, build func()) (cells []*cell, values map[*cell]value) {
	if build == nil {
		return nil, map[*cell]value{}
	}
	premises, changes, born := len(t.premises), len(t.journal), t.born
	t.suppose(condition, true)
	if len(t.loops) == 0 { // a header has no effects to guard
		build()
	} else {
		t.b.If(condition, 0, build)
	}
	values = map[*cell]value{}
	for _, change := range t.journal[changes:] {
		c := change.cell
		if _, seen := values[c]; !seen && c.birth <= born {
			cells = append(cells, c)
			values[c], c.value = c.value, change.value
		}
	}
	t.premises, t.journal = t.premises[:premises], t.journal[:changes]
	return cells, values
}

func (t *translator) suppose(condition *ir.Instr, truth bool) {
	if condition.Op == ir.Not {
		t.suppose(condition.Args[0], !truth)
		return
	}
	if _, known := t.truthOf(condition); known {
		return
	}
	t.premises = append(t.premises, premise{condition, truth})
	if (premise{condition, truth}).splits() {
		t.suppose(condition.Args[0], truth)
		t.suppose(condition.Args[1], truth)
	}
}

// splits reports whether the premise is just that its two arguments have its truth.
func (p premise) splits() bool {
	return p.condition.Op == ir.And && p.truth || p.condition.Op == ir.Or && !p.truth
}

func (t *translator) truthOf(condition *ir.Instr) (truth, known bool) {
	if condition.Op == ir.Not {
		truth, known = t.truthOf(condition.Args[0])
		return !truth, known
	}
	for _, p := range t.premises {
		if p.condition == condition {
			return p.truth, true
		}
	}
	return false, false
}

// refine returns what a value is in the present branch.
func (t *translator) refine(x *ir.Instr) *ir.Instr {
	if x.Op == ir.Select {
		switch truth, known := t.truthOf(x.Args[0]); {
		case known && truth:
			return t.refine(x.Args[1])
		case known:
			return t.refine(x.Args[2])
		}
	}
	if x.Type == ir.Bool {
		if truth, known := t.truthOf(x); known {
			return t.b.Bool(truth)
		}
	}
	return x
}

// guard returns the premises that Go code can test before the loop.
func (t *translator) guard() (g guard) {
	for _, p := range t.premises {
		if p.splits() || !t.computable(p.condition) {
			continue
		}
		condition := p.condition
		if !p.truth {
			condition = t.b.Do(ir.Not, condition)
		}
		g = append(g, t.termOf(condition))
	}
	return g
}

// exit is where a break, a continue or a return leads. A jump sets its flag, and
// what comes between the jump and the exit is translated under the condition that no flag is set.
type exit struct {
	kind  token.Token // BREAK, CONTINUE or RETURN
	label string
	taken *cell
}

// withExit translates code that can be left by a jump.
func (t *translator) withExit(kind token.Token, label string, node ast.Node, build func(e *exit)) {
	f := t.frame
	e := &exit{kind, label, t.newFlag(t.key(node) + kind.String())}
	f.exits = append(f.exits, e)
	build(e)
	f.exits = f.exits[:len(f.exits)-1]
}

func (t *translator) newFlag(key string) *cell {
	return t.newCell(key, "", types.Typ[types.Bool], scalar{t.b.Bool(false)})
}

func (t *translator) setFlag(flag *cell) { flag.put(t, scalar{t.b.Bool(true)}) }

// findExit returns the innermost exit of a kind, which must have the label unless that is empty.
func (t *translator) findExit(kind token.Token, label string) *exit {
	for _, e := range slices.Backward(t.frame.exits) {
		leavesNest := e.taken.loops == 0 && len(t.loops) > 0
		if e.kind == kind && (label == "" || e.label == label) && !leavesNest {
			return e
		}
	}
	t.refuse("this %s leaves the outermost loop, whose turns may run in any order; "+
		"set a flag (found = true) or keep the least index (first = min(first, i)), and act on that after the loop", kind)
	return nil
}

func (t *translator) jump(e *exit) {
	if e.taken.loops == len(t.loops) {
		t.setFlag(e.taken)
		return
	}
	loop := t.innermost()
	t.b.Do(ir.Break)
	t.setFlag(loop.next.taken)
	for _, escape := range loop.escapes {
		if escape.to == e {
			t.setFlag(escape.taken)
		}
	}
}

// jumped returns whether a jump in this turn of the innermost real loop passes over the present point.
func (t *translator) jumped() *ir.Instr {
	jumped := t.b.Bool(false)
	for _, e := range t.frame.exits {
		if e.taken.loops == len(t.loops) {
			jumped = t.b.Do(ir.Or, jumped, t.refine(e.taken.value.(scalar).Instr))
		}
	}
	return jumped
}

// sequence translates steps first to end-1, each for where none before it has jumped.
func (t *translator) sequence(first, end int, step func(n int)) {
	for n := first; n < end; n++ {
		if jumped := t.jumped(); !jumped.Is(0) {
			t.branch(t.b.Do(ir.Not, jumped), func() {
				step(n)
				t.sequence(n+1, end, step)
			}, nil)
			return
		}
		step(n)
	}
}
