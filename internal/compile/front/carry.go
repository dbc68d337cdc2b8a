package front

import "github.com/strided/strided/internal/compile/ir"

const changesByTurn unusable = "this view, slice, pointer or function changes from one turn of a loop to the next; " +
	"keep an index that changes instead, or declare it inside that loop"

// noteCarried records that the loops that began after a cell was born assign to it.
func (t *translator) noteCarried(c *cell) {
	younger := t.loops[min(c.loops, len(t.loops)):]
	t.preferUnrolled(younger)
	for _, loop := range younger {
		if c.birth > 0 {
			t.learnIn(loop.key, isCarried, c.key)
		}
	}
}

// carriedCell is a cell whose value passes from one turn of a real loop to the next.
type carriedCell struct {
	*cell
	variable *ir.Instr // nil unless the cell holds a scalar
}

// carry makes a Var for each cell that a loop assigns, unless a loop around it is already folding into that.
func (t *translator) carry(loop *realLoop) (carried []carriedCell) {
	for _, key := range t.carried[loop.key] {
		c := t.cells[key]
		if c == nil || c.fold != nil {
			continue
		}
		if c.value == nil {
			t.replace(c, t.zero(c.of))
		}
		first, ok := c.value.(scalar)
		if !ok {
			t.replace(c, changesByTurn)
			carried = append(carried, carriedCell{cell: c})
			continue
		}
		variable := t.b.Emit(ir.Instr{Op: ir.Var, Type: first.Type, Attr: &ir.Attr{Name: c.name}}, t.refine(first.Instr))
		if !t.known[fact{isNoFold, key, loop.key}] {
			c.fold = &fold{variable: variable, fail: func(site, bool) { t.learnIn(loop.key, isNoFold, key) }}
		}
		carried = append(carried, carriedCell{c, variable})
	}
	return carried
}

func (t *translator) startTurn(carried []carriedCell) {
	for _, c := range carried {
		if c.variable != nil && c.fold == nil {
			t.replace(c.cell, scalar{t.b.Do(ir.Get, c.variable)})
		}
	}
}

func (t *translator) endTurn(carried []carriedCell) {
	for _, c := range carried {
		if c.variable != nil && c.fold == nil {
			t.b.Do(ir.Set, c.variable, t.instr(c.value, c.of))
		}
	}
}

func (t *translator) endLoop(carried []carriedCell) {
	for _, c := range carried {
		c.fold = nil
		if c.variable == nil {
			t.replace(c.cell, changesByTurn)
		} else {
			t.replace(c.cell, scalar{t.b.Do(ir.Get, c.variable)})
		}
	}
}
