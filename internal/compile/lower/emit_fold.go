package lower

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// accumulator is a vector whose lanes gather the terms of a scalar, until it is flushed.
type accumulator struct {
	into     *ir.Instr // in the draft: a Var, or the AddTo of one cell
	with     ir.Op
	variable *ir.Instr
}

func (e *emitter) declare(in *ir.Instr) {
	first := e.as(in.Args[0], in.Type, e.lanes.count)
	if i := slices.Index(e.from.Results, in); i >= 0 {
		first = e.Const(in.Type, 1, ir.Identity(e.nest.foldOf(i), in.Type))
	}
	variable := e.Emit(ir.Instr{Op: ir.Var, Type: in.Type, Lanes: first.Lanes, Attr: &ir.Attr{Name: in.Name}}, first)
	e.made[in.ID], e.masks[variable] = variable, e.lanes.mask
}

// foldOf returns the operation by which a result is reduced.
func (n *Nest) foldOf(result int) ir.Op {
	for in := range ir.All(n.program.Body) {
		if in.Op == ir.Fold && in.Args[0] == n.program.Results[result] {
			return in.With
		}
	}
	return ir.Add
}

// assign sets a variable in the lanes with effects.
func (e *emitter) assign(variable, x *ir.Instr) {
	if mask := e.lanes.mask; mask != e.masks[variable] {
		x = e.Do(ir.Select, mask, x, e.Do(ir.Get, variable))
	}
	e.Do(ir.Set, variable, x)
}

func (e *emitter) join(op ir.Op, x, y *ir.Instr) *ir.Instr {
	return e.compute(ir.Instr{Op: op, Type: x.Type, Lanes: x.Lanes}, x, y)
}

func (e *emitter) fold(in *ir.Instr) {
	variable := e.made[in.Args[0].ID]
	x := e.as(in.Args[1], variable.Type, e.lanes.count)
	switch {
	case variable.Lanes == x.Lanes:
		e.foldInto(variable, in.With, x)
	case keepsOrder(e.from.Program, in):
		x = e.neutral(ir.Add, x)
		sum := e.Do(ir.Get, variable)
		for lane := range x.Lanes {
			sum = e.Do(ir.Add, sum, e.part(x, lane, 1))
		}
		e.Do(ir.Set, variable, sum)
	case slices.Contains(e.from.Results, in.Args[0]):
		e.accumulate(e.accumulatorFor(&e.totals, 0, in.Args[0], in.With, x), x)
	default:
		e.accumulate(e.accumulatorFor(&e.vector.sums, e.vector.depth, in.Args[0], in.With, x), x)
	}
}

// foldInto combines a variable with a value of as many lanes. The mask is applied to the value, which keeps it off the chain of turns.
func (e *emitter) foldInto(variable *ir.Instr, op ir.Op, x *ir.Instr) {
	if e.lanes.mask != e.masks[variable] {
		x = e.neutral(op, x)
	}
	e.Do(ir.Set, variable, e.join(op, e.Do(ir.Get, variable), x))
}

// neutral returns x, with what changes nothing in the lanes without effects.
func (e *emitter) neutral(op ir.Op, x *ir.Instr) *ir.Instr {
	if e.lanes.mask == nil {
		return x
	}
	return e.Do(ir.Select, e.lanes.mask, x, e.Const(x.Type, x.Lanes, ir.Identity(op, x.Type)))
}

// accumulatorFor finds the accumulator for values like x in a list, or adds one that is declared at some depth.
func (e *emitter) accumulatorFor(list *[]*accumulator, depth int, into *ir.Instr, op ir.Op, x *ir.Instr) *accumulator {
	for _, a := range *list {
		if a.into == into && a.variable.Lanes == x.Lanes {
			return a
		}
	}
	a := &accumulator{into: into, with: op}
	e.At(depth, func() { a.variable = e.Do(ir.Var, e.Const(x.Type, x.Lanes, ir.Identity(op, x.Type))) })
	*list = append(*list, a)
	return a
}

func (e *emitter) accumulate(a *accumulator, x *ir.Instr) { e.foldInto(a.variable, a.with, x) }

// flush gives what the accumulators hold to their scalars. Those of one scalar are joined first, as they are halved.
func (e *emitter) flush(list []*accumulator) {
	slices.SortStableFunc(list, func(a, b *accumulator) int { return b.variable.Lanes - a.variable.Lanes })
	for len(list) > 0 {
		first := list[0]
		total := e.Do(ir.Get, first.variable)
		for _, a := range list[1:] {
			if a.into == first.into {
				total = e.join(a.with, e.halve(a.with, total, a.variable.Lanes), e.Do(ir.Get, a.variable))
			}
		}
		total = e.halve(first.with, total, 1)
		if first.into.Op == ir.Var {
			e.foldInto(e.made[first.into.ID], first.with, total)
		} else {
			p := e.locate(first.into)
			e.write(e.Do(ir.Add, e.read(total.Type, 1, p, nil), total), p, nil, 0)
		}
		list = slices.DeleteFunc(list, func(a *accumulator) bool { return a.into == first.into })
	}
}

// halve joins the halves of a vector until some lanes are left.
func (e *emitter) halve(op ir.Op, x *ir.Instr, lanes int) *ir.Instr {
	for half := x.Lanes / 2; half >= lanes; half /= 2 {
		x = e.join(op, e.part(x, 0, half), e.part(x, half, half))
	}
	return x
}

func (e *emitter) part(x *ir.Instr, first, lanes int) *ir.Instr {
	return e.Emit(ir.Instr{Op: ir.Lane, Type: x.Type, Lanes: lanes, Attr: &ir.Attr{N: first}}, x)
}
