package front

import (
	"fmt"
	"go/types"
	"math"
	"strconv"

	"github.com/strided/strided/internal/compile/ir"
)

// invariant reports whether a value is a pure function of parameters.
func (t *translator) invariant(in *ir.Instr) bool {
	invariant, known := t.invariants[in]
	if !known {
		invariant = in.Op.Pure()
		for _, arg := range in.Args {
			invariant = invariant && t.invariant(arg)
		}
		t.invariants[in] = invariant
	}
	return invariant
}

// computable reports whether Go code can compute a value before the loop, without a panic that a condition in the loop would prevent.
func (t *translator) computable(in *ir.Instr) bool {
	computable, known := t.computables[in]
	if !known {
		divides := (in.Op == ir.Div || in.Op == ir.Rem) && in.Type.IsInt() && (!in.Args[1].IsConst() || in.Args[1].Is(0))
		computable = in.Op.Pure() && in.Op != ir.Pick && !divides
		for _, arg := range in.Args {
			computable = computable && t.computable(arg)
		}
		t.computables[in] = computable
	}
	return computable
}

// termOf returns the Go code of an invariant value.
func (t *translator) termOf(in *ir.Instr) *term {
	if t.termsOf[in] == nil {
		t.termsOf[in] = t.formula(in)
	}
	return t.termsOf[in]
}

var operators = map[ir.Op]string{
	ir.Add: "%s + %s", ir.Sub: "%s - %s", ir.Mul: "%s * %s", ir.Div: "%s / %s", ir.Rem: "%s %% %s", ir.Neg: "-%s",
	ir.And: "%s & %s", ir.Or: "%s | %s", ir.Xor: "%s ^ %s", ir.Not: "^%s", ir.Shl: "%s << %s", ir.Shr: "%s >> %s",
	ir.Eq: "%s == %s", ir.Ne: "%s != %s", ir.Lt: "%s < %s", ir.Le: "%s <= %s",
}

var logicalOperators = map[ir.Op]string{ir.And: "%s && %s", ir.Or: "%s || %s", ir.Xor: "%s != %s", ir.Not: "!%s"}

func (t *translator) formula(in *ir.Instr) *term {
	basic := basicOf(in.Type)
	switch in.Op {
	case ir.Const:
		return t.literal(in.Type, in.Bits)
	case ir.Convert:
		return t.converted(t.termOf(in.Args[0]), basic)
	case ir.Bitcast:
		return t.bitcast(in.Type, t.termOf(in.Args[0]))
	}
	args := t.formulaArgs(in)
	switch {
	case in.Op == ir.Select:
		return t.intern(term{format: selectFormat, basic: basic}, args...)
	case in.Op == ir.Pick:
		format := "[...]$" + basic.Name() + "{" + placeholders(len(args)-1) + "}[%s]"
		return t.intern(term{format: format, basic: basic}, append(args[1:], args[0])...)
	case in.Op == ir.Min || in.Op == ir.Max:
		return t.intern(term{format: "$" + in.Op.String() + "(%s, %s)", basic: basic}, args...)
	case in.Type == ir.Bool && logicalOperators[in.Op] != "":
		return t.intern(term{format: logicalOperators[in.Op], basic: basic, loose: true}, args...)
	case operators[in.Op] == "":
		return t.mathFormula(in, args)
	}
	x := t.intern(term{format: operators[in.Op], basic: basic, loose: true}, args...)
	if in.Type.IsFloat() && (in.Op == ir.Mul || in.Op == ir.Div) {
		return t.converted(x, basic) // so that Go fuses it with no sum
	}
	return x
}

// formulaArgs returns the arguments in the types that Go needs, and never in a way that it rejects as a constant expression.
func (t *translator) formulaArgs(in *ir.Instr) []*term {
	isShift := in.Op == ir.Shl || in.Op == ir.Shr
	args := make([]*term, len(in.Args))
	for i, arg := range in.Args {
		basic := basicOf(arg.Type)
		args[i] = t.as(t.termOf(arg), basic)
		switch {
		case isShift && i == 1 && arg.IsConst():
			args[i] = t.literal(ir.Uint64, min(arg.Bits, 64))
		case isShift && i == 1:
			args[i] = t.as(t.termOf(arg), types.Typ[types.Uint64])
		case isShift && arg.IsConst():
			args[i] = t.converted(args[i], basic)
		case i == 1 && (in.Op == ir.Div || in.Op == ir.Rem) && arg.IsConst() && arg.Bits == 0:
			args[i] = t.intern(term{format: "$" + basic.Name() + "(%s)", basic: basic, named: true}, args[i])
		}
	}
	return args
}

func (t *translator) mathFormula(in *ir.Instr, args []*term) *term {
	wide := types.Typ[types.Float64]
	for i, arg := range args {
		args[i] = t.as(arg, wide)
	}
	for name, op := range mathOps {
		if op == in.Op {
			call := t.intern(term{format: "${math}." + name + "(" + placeholders(len(args)) + ")", basic: wide}, args...)
			return t.as(call, basicOf(in.Type))
		}
	}
	panic("no Go code for " + in.Op.String())
}

// bitcast is between a float and an integer.
func (t *translator) bitcast(to ir.Type, x *term) *term {
	float, unsigned := types.Typ[types.Float64], types.Typ[types.Uint64]
	if to.Size() == 4 {
		float, unsigned = types.Typ[types.Float32], types.Typ[types.Uint32]
	}
	prefix := "${math}.Float" + strconv.Itoa(8*to.Size())
	switch {
	case to.IsFloat():
		return t.intern(term{format: prefix + "frombits(%s)", basic: float}, t.as(x, unsigned))
	case x.basic.Kind() == float.Kind():
		x = t.intern(term{format: prefix + "bits(%s)", basic: unsigned}, x)
	}
	return t.as(x, basicOf(to))
}

func (t *translator) literal(typ ir.Type, bits uint64) *term {
	text := strconv.FormatUint(bits, 10)
	switch {
	case typ == ir.Bool:
		text = strconv.FormatBool(bits != 0)
	case typ.IsSigned():
		text = strconv.FormatInt(int64(bits), 10)
	case typ.IsFloat():
		x := typ.Float(bits)
		if math.IsNaN(x) || math.IsInf(x, 0) || x == 0 && bits != 0 {
			return t.bitcast(typ, t.intern(term{format: fmt.Sprintf("%#x", bits)}))
		}
		text = strconv.FormatFloat(x, 'g', -1, 8*typ.Size())
	}
	return t.intern(term{format: text, loose: text[0] == '-'})
}
