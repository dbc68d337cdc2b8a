package front

import (
	"go/types"

	"github.com/strided/strided/internal/compile/ir"
)

// operand is a view, a slice or an array that the nest indexes.
type operand struct {
	ir.Operand
	number  int
	source  *outer
	code    *term        // of what is bound
	writes  map[int]*int // how often each offset has been written
	watched bool         // the program is right only if no other operand changes it
}

func (t *translator) operand(source *outer, shape ir.Operand) *operand {
	code := source.code
	switch {
	case shape.Len > 0 && source.indirect: // a program takes for granted that an array exists
		code = t.intern(term{format: "&*%s"}, code)
	case !source.entries:
		code = source.address(t)
	}
	t.demand(code)
	for _, known := range t.operands {
		if known.code == code && known.Rank == shape.Rank {
			return known
		}
	}
	shape.Name = source.code.name
	o := &operand{Operand: shape, number: len(t.operands), source: source, code: code, writes: map[int]*int{}}
	t.operands = append(t.operands, o)
	return o
}

// element is an element of an operand, or a part of one.
type element struct {
	typed
	operand *operand
	indices []*ir.Instr
	offset  int // in bytes
}

// element returns an element, and checks its indices by a Load that is dropped if another access does that.
func (t *translator) element(o *operand, typ types.Type, indices ...*ir.Instr) *element {
	switch {
	case len(t.loops) == 0:
		t.refuse("this index of %s is out of range; mend the loop's header", o.Name)
	case Sizes.Sizeof(typ) == 0:
		t.refuse("the elements of %s have no size; leave it out of the loop", o.Name)
	}
	e := &element{typed: typed{typ}, operand: o, indices: indices}
	e.access(t, ir.Load, ir.Uint8)
	return e
}

func (e *element) access(t *translator, op ir.Op, typ ir.Type, args ...*ir.Instr) *ir.Instr {
	in := t.b.Emit(ir.Instr{Op: op, Type: typ, Attr: &ir.Attr{N: e.operand.number, Offset: e.offset}}, append(args, e.indices...)...)
	t.fallible = append(t.fallible, in)
	return in
}

func (e *element) writes() *int {
	if e.operand.writes[e.offset] == nil {
		e.operand.writes[e.offset] = new(int)
	}
	return e.operand.writes[e.offset]
}

func (e *element) part(_ *translator, k int) place {
	return &element{typed{partType(e.of, k)}, e.operand, e.indices, e.offset + partOffset(e.of, k)}
}

func (e *element) get(t *translator) value {
	switch {
	case scalarType(e.of) != ir.Void:
		t.noteRead(reading{writes: e.writes(), operand: e.operand})
		return scalar{e.access(t, ir.Load, scalarType(e.of))}
	case is[*types.Pointer](e.of) || is[*types.Slice](e.of) || is[*types.Signature](e.of) || IsView(e.of):
		return chosenByIndex
	}
	return t.unsupported(e.of)
}

func (e *element) put(t *translator, v value) {
	if scalarType(e.of) == ir.Void {
		t.reject(nil, e.of)
	}
	e.write(t, ir.Store, t.instr(v, e.of))
}

func (e *element) add(t *translator, x *ir.Instr) { e.write(t, ir.AddTo, x) }

func (e *element) write(t *translator, op ir.Op, x *ir.Instr) {
	if e.operand.Table && e.operand.source.isLocal() { // with constant indices, its entries may be reductions
		t.preferUnrolled(t.loops)
	}
	e.operand.source.noteStored(t)
	*e.writes()++
	t.stores++
	t.oldestWritten = 0
	e.access(t, op, ir.Void, x)
}

// row is a slice or an array that is an operand, or one of the arrays that such an array is made of.
// An array of arrays is one long operand.
type row struct {
	whole
	source *outer
	number *ir.Instr // among the rows of this type; nil for the whole source
}

func (r *row) part(t *translator, k int) place { return r.entry(t, t.b.Int(int64(k))) }

func (r *row) entry(t *translator, index *ir.Instr) place {
	elem := elemOf(r.of)
	hasRows := !r.source.entries && is[*types.Array](elem)
	if hasRows || r.number != nil {
		t.check(index, partsIn(r.of))
	}
	if r.number != nil {
		index = t.b.Do(ir.Add, t.b.Do(ir.Mul, r.number, t.b.Int(int64(partsIn(r.of)))), index)
	}
	if hasRows {
		return &row{whole{typed{elem}}, r.source, index}
	}
	shape := ir.Operand{Rank: 1, Table: true}
	if !r.source.entries {
		shape.Len = int(Sizes.Sizeof(r.source.of) / max(Sizes.Sizeof(elem), 1))
	}
	return t.element(t.operand(r.source, shape), elem, index)
}
