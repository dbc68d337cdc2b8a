package front

import (
	"go/types"
	"math"
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// outer is memory that Go code can name before the loop, such as g.Ca[2].
type outer struct {
	typed
	code     *term
	indirect bool       // code is a pointer to the memory
	entries  bool       // the memory is the entries of the slice that code is
	parent   *outer     // the struct, array or slice that it is a part of
	index    *ir.Instr  // in a parent that is no struct
	variable *types.Var // that it is a part of; nil if a pointer or a slice leads to it
}

// outerVariable returns a variable of a package, or of the marked function outside the loop.
func (t *translator) outerVariable(v *types.Var) *outer {
	code := v.Name()
	if v.Pkg() != t.types {
		code = "${" + v.Pkg().Path() + "}." + code
	} else {
		t.checkVisible(v)
	}
	o := &outer{typed: typed{t.resolve(v.Type())}, code: t.intern(term{format: code}), variable: v}
	if o.isLocal() && leadsToData(o.of) && Sizes.Sizeof(elemOf(o.of)) <= maxCopiedBytes && !slices.Contains(t.pointers, v) {
		t.pointers = append(t.pointers, v)
	}
	return o
}

// leadsToData reports whether typ is a pointer to anything but a view.
func leadsToData(typ types.Type) bool { return is[*types.Pointer](typ) && !IsView(elemOf(typ)) }

// checkVisible refuses an object whose name means something else at the loop.
func (t *translator) checkVisible(object types.Object) {
	_, found := t.types.Scope().Innermost(t.loop.Pos()).LookupParent(object.Name(), t.loop.Pos())
	if found != object {
		t.refuse("the loop needs %[1]s, but another %[1]s, declared on line %[2]d, hides it where the loop starts; rename that one",
			object.Name(), t.fset.Position(found.Pos()).Line)
	}
}

// content returns the code of what the memory holds.
func (o *outer) content(t *translator) *term {
	if o.indirect {
		return t.intern(term{format: "(*%s)"}, o.code)
	}
	return o.code
}

func (o *outer) address(t *translator) *term {
	if o.indirect {
		return o.code.args[0]
	}
	return t.intern(term{format: "&%s"}, o.code)
}

// follow returns the memory that a pointer or a slice leads to.
func (o *outer) follow(t *translator) *outer {
	if is[*types.Slice](o.of) {
		return &outer{typed: o.typed, code: o.content(t), entries: true}
	}
	return t.pointee(o.content(t), elemOf(o.of))
}

func (t *translator) pointee(pointer *term, typ types.Type) *outer {
	o := &outer{typed: typed{typ}, code: t.intern(term{format: "%s", risky: true}, pointer), indirect: true}
	if !IsView(typ) { // a nil view is bound as one without elements
		t.demand(o.code)
	}
	return o
}

// table returns the outermost array or slice that the memory is in, or is, or nil.
// That is the operand if the nest writes to it.
func (o *outer) table() (table *outer) {
	for ; o != nil; o = o.parent {
		if o.entries || is[*types.Array](o.of) {
			table = o
		}
	}
	return table
}

// isLocal reports whether the memory is in a variable of the marked function.
func (o *outer) isLocal() bool {
	return o.variable != nil && o.variable.Parent() != o.variable.Pkg().Scope()
}

func (o *outer) part(t *translator, k int) place {
	fields, ok := o.of.Underlying().(*types.Struct)
	if !ok {
		return o.entry(t, t.b.Int(int64(k)))
	}
	field := fields.Field(k)
	if field.Name() == "_" || !field.Exported() && field.Pkg() != t.types {
		return &hidden{typed{field.Type()}, unusable("the generated code cannot name " + o.code.name + "." + field.Name() +
			"; copy what the loop needs of it to a variable before the loop")}
	}
	code := t.intern(term{format: "%s." + field.Name()}, o.code)
	return &outer{typed: typed{field.Type()}, code: code, parent: o, variable: o.variable}
}

func (o *outer) entry(t *translator, index *ir.Instr) place {
	key := o.table().code.key
	if !index.IsConst() && o.isLocal() {
		t.learn(isTable, key)
	}
	limit := math.MaxInt32
	if !o.entries {
		limit = partsIn(o.of)
	}
	builds := !index.IsConst() || index.Bits < uint64(limit) // Go rejects a constant that is out of range
	if !builds || !t.invariant(index) || t.knows(isStored, key) && len(t.loops) > 0 {
		return o.indexed(t).entry(t, index)
	}
	code := t.intern(term{format: "%s[%s]", risky: o.entries || !index.IsConst()}, o.code, t.termOf(index))
	t.demand(code)
	return &outer{typed: typed{elemOf(o.of)}, code: code, parent: o, index: index, variable: o.variable}
}

// indexed returns an array or a slice as an operand, or as part of one.
func (o *outer) indexed(t *translator) table {
	if o.index != nil && !o.parent.entries {
		return o.parent.indexed(t).entry(t, o.index).(table)
	}
	return &row{whole: whole{o.typed}, source: o}
}

func (o *outer) get(t *translator) value {
	switch {
	case is[*types.Array](o.of):
		return t.unsupported(o.of)
	case scalarType(o.of) == ir.Void:
		return o
	case t.readsOnce:
		return scalar{o.param(t)}
	}
	if table := o.table(); table != nil && t.knows(isStored, table.code.key) {
		t.refuseChangingBound(table.code.name)
	}
	if t.knows(isReduced, o.code.key) {
		if len(t.loops) == 0 {
			t.refuseChangingBound(o.code.name)
		}
		return t.result(o).get(t)
	}
	param := o.param(t)
	t.sources[t.termOf(param)] = o
	return scalar{param}
}

// param returns the scalar that the memory holds before the loop.
func (o *outer) param(t *translator) *ir.Instr {
	basic := o.of.Underlying().(*types.Basic)
	read := term{format: "%s", basic: types.Typ[basic.Kind()]}
	if types.Unalias(o.of) != basic || len(t.instance) > 0 {
		read.format = "$" + read.basic.Name() + "(%s)"
	}
	return t.param(t.intern(read, o.content(t)))
}

func (o *outer) put(t *translator, v value) {
	t.checkInsideNest()
	name, table := o.code.name, o.table()
	isShared := !o.isLocal() || t.survey.addressed[o.variable] || t.survey.captured[o.variable]
	switch {
	case scalarType(o.of) == ir.Void:
		t.refuse("the loop assigns to %s, which has type %s and is declared outside it; do that before or after the loop, or use a variable declared inside it",
			name, t.typeName(o.of))
	case table != nil && (isShared || t.knows(isTable, table.code.key)):
		o.noteStored(t)
	case !o.isLocal():
		t.refuse("the loop assigns to %s, which all its turns share; reduce into a local variable, and assign that after the loop", name)
	case isShared:
		t.refuse("the loop assigns to %s, which a pointer or a function literal elsewhere in this function can reach; "+
			"reduce into a new local variable, and assign that after the loop", name)
	case t.knows(isReduced, o.code.key):
		t.result(o).put(t, v)
	default:
		t.learn(isReduced, o.code.key)
		o.noteChanged(t)
	}
}

// noteStored records that the nest stores into a view, or into the table that the memory is in.
func (o *outer) noteStored(t *translator) {
	if !IsView(o.of) {
		o = o.table()
		o.noteChanged(t)
	}
	t.learn(isStored, o.code.key)
}

func (o *outer) noteChanged(t *translator) {
	for ; o != nil; o = o.parent {
		t.learn(isChanged, o.code.key)
	}
}
