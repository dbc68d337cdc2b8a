package front

import (
	"fmt"
	"go/constant"
	"go/types"
	"strconv"
	"strings"

	"github.com/strided/strided/internal/compile/ir"
)

// value is what an expression gives. Besides the types below, an [*outer] is the value that is in that
// memory, if the nest cannot change it: a view, a slice, a pointer, a string or a whole array.
// nil is the result of a function that has not yet returned.
type value interface{ isValue() }

type (
	// scalar is a bool, an integer or a float.
	scalar struct{ *ir.Instr }
	// compound is the fields of a struct, the entries of an array, or the results of a call.
	compound []value
	// pointer is a pointer, or a slice of a whole array.
	pointer struct{ to place }
	// literal is nil or a constant string, as Go code.
	literal string
	// unusable may be copied, but any other use is refused for this reason.
	unusable string
)

const nilLiteral literal = "nil"

func (scalar) isValue()    {}
func (compound) isValue()  {}
func (pointer) isValue()   {}
func (literal) isValue()   {}
func (unusable) isValue()  {}
func (*outer) isValue()    {}
func (*function) isValue() {}

func (t *translator) unsupported(typ types.Type) unusable {
	if is[*types.Array](typ) {
		return unusable(fmt.Sprintf("an array of type %s is too large for the loop to keep in registers, which hold up to %d numbers of an array; "+
			"declare it before the loop, and index it there or through a pointer", t.typeName(typ), maxScalars))
	}
	return unusable(fmt.Sprintf("a compiled loop cannot compute with values of type %s; "+
		"use bools, integers, floats, and structs and arrays of those", t.typeName(typ)))
}

// reject refuses a value of a type that is of no use where it was met.
func (t *translator) reject(v value, typ types.Type) {
	reason, ok := v.(unusable)
	if !ok {
		reason = t.unsupported(typ)
	}
	t.refuse("%s", reason)
}

// instr returns the instruction of a value that must be a scalar.
func (t *translator) instr(v value, typ types.Type) *ir.Instr {
	s, ok := v.(scalar)
	if !ok {
		t.reject(v, typ)
	}
	return s.Instr
}

func (t *translator) zero(typ types.Type) value {
	if splits(typ) {
		parts := make(compound, partsIn(typ))
		for k := range parts {
			parts[k] = t.zero(partType(typ, k))
		}
		return parts
	}
	switch {
	case scalarType(typ) != ir.Void:
		return scalar{t.b.Const(scalarType(typ), 1, 0)}
	case is[*types.Pointer](typ) || is[*types.Slice](typ) || is[*types.Signature](typ):
		return nilLiteral
	case types.Identical(typ.Underlying(), types.Typ[types.String]):
		return literal(`""`)
	}
	return t.unsupported(typ)
}

// verbatim hides the characters that mean something in the format of a term.
var verbatim = strings.NewReplacer("%", `\x25`, "$", `\x24`)

func (t *translator) constant(c constant.Value, typ types.Type) value {
	var bits uint64
	kind := scalarType(typ)
	switch {
	case c.Kind() == constant.String:
		return literal(verbatim.Replace(strconv.Quote(constant.StringVal(c))))
	case kind == ir.Void:
		return t.unsupported(typ)
	case kind == ir.Bool:
		return scalar{t.b.Bool(constant.BoolVal(c))}
	case kind == ir.Float32:
		x, _ := constant.Float32Val(constant.ToFloat(c))
		bits = kind.FloatBits(float64(x) + 0) // adding 0 makes a number that underflows 0, and not -0
	case kind == ir.Float64:
		x, _ := constant.Float64Val(constant.ToFloat(c))
		bits = kind.FloatBits(x + 0)
	case constant.Sign(c) < 0:
		n, _ := constant.Int64Val(constant.ToInt(c))
		bits = uint64(n)
	default:
		bits, _ = constant.Uint64Val(constant.ToInt(c))
	}
	return scalar{t.b.Const(kind, 1, bits)}
}

// valuePart returns field or entry k.
func (t *translator) valuePart(v value, k int) value {
	switch v := v.(type) {
	case compound:
		return v[k]
	case *outer:
		return t.load(v.part(t, k))
	}
	return v
}

// merge returns yes if a condition holds, and else no. Neither is a compound.
func (t *translator) merge(condition *ir.Instr, yes, no value) value {
	x, xIsScalar := yes.(scalar)
	y, yIsScalar := no.(scalar)
	switch {
	case yes == nil:
		return no
	case no == nil || same(yes, no):
		return yes
	case xIsScalar && yIsScalar:
		return scalar{t.choose(condition, t.refine(x.Instr), t.refine(y.Instr))}
	}
	return unusable("this view, slice, pointer or function was chosen by a condition inside the loop; " +
		"choose it before the loop, or use each one in its own branch of the if")
}

func same(x, y value) bool {
	a, aIsOuter := x.(*outer)
	b, bIsOuter := y.(*outer)
	return x == y || aIsOuter && bIsOuter && a.code == b.code
}

// choose is a Select that keeps conditions simple.
func (t *translator) choose(condition, yes, no *ir.Instr) *ir.Instr {
	switch {
	case condition.Op == ir.Not:
		return t.choose(condition.Args[0], no, yes)
	case yes == condition:
		yes = t.b.Bool(true)
	case no == condition:
		no = t.b.Bool(false)
	case yes.Op == ir.Not && yes.Args[0] == condition:
		yes = t.b.Bool(false)
	case no.Op == ir.Not && no.Args[0] == condition:
		no = t.b.Bool(true)
	}
	return t.b.Do(ir.Select, condition, yes, no)
}
