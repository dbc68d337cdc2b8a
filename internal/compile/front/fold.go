package front

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// fold is a variable that a loop is taken to reduce into.
//
// Reading it gives a Get, and assigning to it looks for that Get in the new value: s + x becomes
// a Fold of x. So it does not matter how the source spells a reduction. If any Get is still
// needed when the program is complete, the variable was no reduction after all.
type fold struct {
	variable *ir.Instr
	with     ir.Op
	fresh    []*ir.Instr // the Gets since the last Fold
	freshIn  *realLoop   // where they were made
	// fail is told where the variable was read, or assigned, as no reduction is.
	fail func(at site, assigned bool)
}

type foldRead struct {
	get  *ir.Instr
	fold *fold
	at   site
}

func (f *fold) get(t *translator) *ir.Instr {
	f.enter(t.innermost())
	get := t.b.Do(ir.Get, f.variable)
	f.fresh = append(f.fresh, get)
	t.foldReads = append(t.foldReads, foldRead{get, f, t.here()})
	return get
}

// enter forgets the Gets of another loop, which may be stale in a later turn of this one.
func (f *fold) enter(loop *realLoop) {
	if f.freshIn != loop {
		f.fresh, f.freshIn = nil, loop
	}
}

func (f *fold) put(t *translator, x *ir.Instr) {
	f.enter(t.innermost())
	with, steps, ok := f.match(t, x)
	if !ok || len(steps) > 0 && f.with != ir.Invalid && f.with != with {
		f.fail(t.here(), true)
		return
	}
	for _, step := range steps {
		f.emit(t, with, step)
	}
}

func (f *fold) emit(t *translator, with ir.Op, x *ir.Instr) {
	f.with, f.fresh = with, nil
	t.b.Emit(ir.Instr{Op: ir.Fold, Attr: &ir.Attr{With: with}}, f.variable, x)
}

// match returns the values that, folded into the variable in order, make it x.
func (f *fold) match(t *translator, x *ir.Instr) (with ir.Op, steps []*ir.Instr, ok bool) {
	if x.IsConst() && !x.Type.IsFloat() {
		switch x.Bits {
		case 0:
			return ir.And, []*ir.Instr{x}, true
		case ir.Identity(ir.And, x.Type):
			return ir.Or, []*ir.Instr{x}, true
		}
	}
	with = foldOp(x.Op)
	tried := map[*ir.Instr]bool{}
	var reaches func(x *ir.Instr) bool
	reaches = func(x *ir.Instr) bool {
		if slices.Contains(f.fresh, x) {
			return true
		}
		if tried[x] || with == ir.Invalid || foldOp(x.Op) != with {
			return false
		}
		tried[x] = true
		switch {
		case reaches(x.Args[0]):
			steps = append(steps, t.addend(x.Op, x.Args[1]))
		case x.Op != ir.Sub && reaches(x.Args[1]):
			steps = append(steps, x.Args[0])
		default:
			return false
		}
		return true
	}
	ok = reaches(x)
	return with, steps, ok
}

// foldOp returns the way of folding that can stand for op, or Invalid.
func foldOp(op ir.Op) ir.Op {
	switch op {
	case ir.Sub:
		return ir.Add
	case ir.Add, ir.Min, ir.Max, ir.MathMin, ir.MathMax, ir.And, ir.Or, ir.Xor:
		return op
	}
	return ir.Invalid
}

// result is a reduction of the whole nest.
type result struct {
	*cell
	target *outer
}

// result returns the cell that stands for an outer scalar that is reduced into.
func (t *translator) result(o *outer) *cell {
	for _, r := range t.results {
		if r.target.code == o.code {
			return r.cell
		}
	}
	f := &fold{fail: func(at site, assigned bool) { t.noReduction(o, at, assigned) }}
	t.b.At(0, func() {
		f.variable = t.b.Emit(ir.Instr{Op: ir.Var, Type: scalarType(o.of), Attr: &ir.Attr{Name: o.code.name}}, o.param(t))
	})
	c := &cell{typed: o.typed, key: o.code.key, name: o.code.name, fold: f}
	t.results = append(t.results, result{c, o})
	return c
}

func (t *translator) noReduction(o *outer, at site, assigned bool) {
	if array := o.table(); array != nil {
		t.learn(isTable, array.code.key)
		return
	}
	const inOrder = "if the order of the turns matters, leave the loop in a function without the mark"
	switch name := o.code.name; {
	case assigned:
		panic(t.errorAt(at, "%[1]s is declared outside the loop, so the loop may only reduce into it, in one way throughout: "+
			"+=, -=, ++, --, |=, &=, ^=, setting a flag, min or max (write %[1]s = max(%[1]s, x) for if x > %[1]s { %[1]s = x }); "+
			"if it is a temporary, declare it inside the loop; "+inOrder, name))
	case scalarType(o.of) == ir.Bool:
		panic(t.errorAt(at, "the loop reads the flag %[1]s while it sets it, so each turn would wait for the one before; "+
			"write if !c { %[1]s = false } for %[1]s = %[1]s && c, and if c { %[1]s = true } for ||, and read it after the loop", name))
	default:
		panic(t.errorAt(at, "the loop reads %[1]s while it reduces into it, so each turn would wait for the one before; "+
			"read it after the loop, or if it is a temporary, declare it inside the loop; "+inOrder, name))
	}
}
