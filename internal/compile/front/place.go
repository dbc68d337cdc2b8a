package front

import (
	"go/types"

	"github.com/strided/strided/internal/compile/ir"
)

// place is where a value is kept: a variable of the nest ([cell], [group], [frozen]), memory that
// Go code can name before the loop ([outer]), or memory that the nest indexes ([element], [row]).
type place interface {
	typ() types.Type
	// part returns field or entry k, which exists.
	part(t *translator, k int) place
	// get and put are for a type that does not split.
	get(t *translator) value
	put(t *translator, v value)
}

// table is a place that has its own way to find an entry of an array or a slice.
type table interface {
	// entry takes an Int64, and checks it.
	entry(t *translator, index *ir.Instr) place
}

// typed is the type of a place.
type typed struct{ of types.Type }

func (p typed) typ() types.Type { return p.of }

func (t *translator) load(p place) value {
	if array := t.unchangedArray(p); array != nil {
		return array
	}
	if !splits(p.typ()) {
		return p.get(t)
	}
	parts := make(compound, partsIn(p.typ()))
	for k := range parts {
		parts[k] = t.load(p.part(t, k))
	}
	return parts
}

// unchangedArray returns the outer array that p is or has a copy of, if that can be read at any later time.
func (t *translator) unchangedArray(p place) *outer {
	if copied, ok := p.(*frozen); ok {
		p = copied.place
	}
	if o, ok := p.(*outer); ok && is[*types.Array](o.of) && !t.knows(isChanged, o.table().code.key) {
		return o
	}
	return nil
}

func (t *translator) store(p place, v value) {
	if !splits(p.typ()) {
		p.put(t, v)
		return
	}
	for k := range partsIn(p.typ()) {
		if !isBlankPart(p.typ(), k) {
			t.store(p.part(t, k), t.valuePart(v, k))
		}
	}
}

// add does p += x or p -= x, without reading p if that is in an operand.
func (t *translator) add(p place, op ir.Op, x *ir.Instr) {
	switch p := p.(type) {
	case *element:
		p.add(t, t.addend(op, x))
	case *choice:
		p.each(t, func(option place) { t.add(option, op, x) })
	default:
		p.put(t, scalar{t.b.Do(op, t.instr(p.get(t), p.typ()), x)})
	}
}

// addend returns what must be added for the effect of an Add or a Sub of x.
func (t *translator) addend(op ir.Op, x *ir.Instr) *ir.Instr {
	switch {
	case op != ir.Sub:
		return x
	case x.Type.IsFloat():
		return t.b.Do(ir.Mul, x, t.b.FloatLike(x, -1)) // keeps the sign of a NaN, as Sub does and Neg does not
	}
	return t.b.Do(ir.Neg, x)
}

// entry returns an entry of an array or a slice. It takes an Int64, and checks it.
func (t *translator) entry(p place, index *ir.Instr) place {
	if is[*types.Array](p.typ()) && partsIn(p.typ()) == 0 {
		t.check(index, 0)
		return &hidden{typed{elemOf(p.typ())}, "this array has no entries; give it some"}
	}
	if p, ok := p.(table); ok {
		return p.entry(t, index)
	}
	count := partsIn(p.typ())
	t.check(index, count)
	if index.IsConst() {
		return p.part(t, int(index.Bits%uint64(count))) // beyond the end, the check fails first
	}
	if !splits(p.typ()) {
		t.refuse("an index that varies cannot choose among more than %d numbers of a %s that is a local variable or part of an element; "+
			"use a slice that is made before the loop, or give the view another axis", maxScalars, t.typeName(p.typ()))
	}
	options := make([]place, count)
	for k := range options {
		options[k] = p.part(t, k)
	}
	return &choice{typed{elemOf(p.typ())}, index, options}
}

// follow returns what a pointer points to, or the entries of a slice.
func (t *translator) follow(v value, typ types.Type) place {
	switch v := v.(type) {
	case pointer:
		return v.to
	case *outer:
		return v.follow(t)
	case literal:
		t.refuse("this %s is always nil here; test it first, or pass one that exists", t.typeName(typ))
	}
	t.reject(v, typ)
	return nil
}

// choice is one of several places, by an index that is in range.
type choice struct {
	typed
	index   *ir.Instr
	options []place
}

const chosenByIndex unusable = "this view, slice, pointer or function is chosen by an index that changes in the loop; " +
	"choose it before the loop, or keep the data in one view with another axis"

func (c *choice) part(t *translator, k int) place {
	parts := make([]place, len(c.options))
	for n, option := range c.options {
		parts[n] = option.part(t, k)
	}
	return &choice{typed{partType(c.of, k)}, c.index, parts}
}

func (c *choice) get(t *translator) value {
	args := []*ir.Instr{c.index}
	for _, option := range c.options {
		x, ok := option.get(t).(scalar)
		if !ok {
			return chosenByIndex
		}
		args = append(args, x.Instr)
	}
	return scalar{t.b.Do(ir.Pick, args...)}
}

func (c *choice) put(t *translator, v value) {
	c.each(t, func(option place) { option.put(t, v) })
}

// each calls do for every option, under the condition that it is the one.
func (c *choice) each(t *translator, do func(option place)) {
	for k, option := range c.options {
		t.checkSize()
		t.branch(t.b.Do(ir.Eq, c.index, t.b.Int(int64(k))), func() { do(option) }, nil)
	}
}

// hidden is a place that is out of reach.
type hidden struct {
	typed
	reason unusable
}

func (h *hidden) part(_ *translator, k int) place { return &hidden{typed{partType(h.of, k)}, h.reason} }
func (h *hidden) get(*translator) value           { return h.reason }
func (h *hidden) put(t *translator, _ value)      { t.reject(h.reason, h.of) }
