package front

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/strided/strided/internal/compile/ir"
)

var arithmetic = map[token.Token]ir.Op{
	token.ADD: ir.Add, token.SUB: ir.Sub, token.MUL: ir.Mul, token.QUO: ir.Div, token.REM: ir.Rem,
	token.AND: ir.And, token.OR: ir.Or, token.XOR: ir.Xor, token.SHL: ir.Shl, token.SHR: ir.Shr,
	token.LAND: ir.And, token.LOR: ir.Or, token.LSS: ir.Lt, token.LEQ: ir.Le,
}

func (t *translator) binary(e *ast.BinaryExpr) *ir.Instr {
	switch e.Op {
	case token.LAND, token.LOR:
		return t.shortCircuit(arithmetic[e.Op], chained(e, e.Op), t.scalar)
	case token.EQL, token.NEQ:
		equal := t.equal(t.expression(e.X), t.expression(e.Y), t.typeOf(e.X), t.typeOf(e.Y))
		if e.Op == token.NEQ {
			return t.b.Do(ir.Not, equal)
		}
		return equal
	}
	x, y := t.scalar(e.X), t.scalar(e.Y)
	t.b.Pos = int(e.OpPos)
	return t.operate(e.Op, x, y)
}

// chained returns the operands of a op b op c.
func chained(e ast.Expr, op token.Token) []ast.Expr {
	e = ast.Unparen(e)
	if binary, ok := e.(*ast.BinaryExpr); ok && binary.Op == op {
		return append(chained(binary.X, op), chained(binary.Y, op)...)
	}
	return []ast.Expr{e}
}

// shortCircuit joins conditions by And or Or, and evaluates each only where those before it have not decided.
func (t *translator) shortCircuit(op ir.Op, conditions []ast.Expr, evaluate func(ast.Expr) *ir.Instr) *ir.Instr {
	pending := len(t.frame.pending)
	result := evaluate(conditions[0])
	for _, e := range conditions[1:] {
		t.frame.settle(pending)
		undecided := result
		if op == ir.Or {
			undecided = t.b.Do(ir.Not, result)
		}
		next := t.b.Const(ir.Bool, 1, ir.Identity(op, ir.Bool))
		t.branch(undecided, func() { next = evaluate(e) }, nil)
		result = t.b.Do(op, result, next)
	}
	return result
}

// operate applies a binary operator other than ==, !=, && and ||.
func (t *translator) operate(op token.Token, x, y *ir.Instr) *ir.Instr {
	b := &t.b
	switch op {
	case token.GTR, token.GEQ:
		return t.operate(mirrored[op], y, x)
	case token.AND_NOT:
		return b.Do(ir.And, x, b.Do(ir.Not, y))
	case token.QUO, token.REM:
		if y.Type.IsInt() {
			t.require(b.Do(ir.Not, b.Do(ir.Eq, y, b.IntLike(y, 0))), ir.DivideByZero)
		}
	case token.SHL, token.SHR:
		y = t.shiftCount(y, x.Type)
	}
	return b.Do(arithmetic[op], x, y)
}

// shiftCount checks a count, and converts it to the type of what is shifted.
func (t *translator) shiftCount(count *ir.Instr, typ ir.Type) *ir.Instr {
	b := &t.b
	if count.Type.IsFloat() { // a constant such as 2.0
		count = b.Convert(ir.Int64, count)
	}
	if count.Type.IsSigned() {
		t.require(b.Do(ir.Le, b.IntLike(count, 0), count), ir.NegativeShift)
	}
	if count.Type.Size() > typ.Size() {
		count = b.Do(ir.Min, count, b.IntLike(count, 64))
	}
	return b.Convert(typ, count)
}

var untypedNil types.Type = types.Typ[types.UntypedNil]

// equal compares values of two types, which differ only if one is an interface or nil.
func (t *translator) equal(x, y value, xType, yType types.Type) *ir.Instr {
	switch {
	case types.IsInterface(xType) != types.IsInterface(yType) && xType != untypedNil && yType != untypedNil:
		t.refuse("a compiled loop cannot compare an interface with another type; compare them before the loop, and keep the outcome in a bool")
	case scalarType(xType) != ir.Void:
		return t.b.Do(ir.Eq, t.instr(x, xType), t.instr(y, yType))
	case !splits(xType):
		return t.equalOutside(x, y, xType)
	}
	equal := t.b.Bool(true)
	for k := range partsIn(xType) {
		if part := partType(xType, k); !isBlankPart(xType, k) {
			equal = t.b.Do(ir.And, equal, t.equal(t.valuePart(x, k), t.valuePart(y, k), part, part))
		}
	}
	return equal
}

// equalOutside compares strings, pointers and their kin, which is possible if the nest cannot change them.
func (t *translator) equalOutside(x, y value, typ types.Type) *ir.Instr {
	if _, ok := x.(literal); ok {
		x, y = y, x
	}
	switch x := x.(type) {
	case literal:
		return t.b.Bool(x == y)
	case pointer, *function:
		if y == nilLiteral {
			return t.b.Bool(false)
		}
	case *outer:
		if other := t.comparand(x, y); other != nil {
			comparison := term{format: "%s == %s", basic: types.Typ[types.Bool], loose: true}
			return t.param(t.intern(comparison, x.content(t), other))
		}
	case unusable:
		t.reject(x, typ)
	}
	t.refuse("a compiled loop cannot compare these values of type %s; compare numbers, or compare before the loop and keep the outcome in a bool", t.typeName(typ))
	return nil
}

// comparand returns the code of y, if Go code can compare x with it and the answer cannot change.
func (t *translator) comparand(x *outer, y value) *term {
	if is[*types.Array](x.of) || IsView(x.of) || isComplex(x.of) {
		return nil // an operand may overlap it
	}
	switch y := y.(type) {
	case literal:
		return t.intern(term{format: string(y)})
	case *outer:
		if types.AssignableTo(x.of, y.of) {
			t.comparesPointers = t.comparesPointers || leadsToData(x.of)
			return y.content(t)
		}
	}
	return nil
}

func isComplex(typ types.Type) bool {
	basic, ok := typ.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsComplex != 0
}

func (t *translator) conversion(e *ast.CallExpr) value {
	to, from := t.typeOf(e.Fun), t.typeOf(e.Args[0])
	if scalarType(to) != ir.Void {
		return scalar{t.convert(scalarType(to), t.scalar(e.Args[0]))}
	}
	v := t.expression(e.Args[0])
	keepsValue := types.IdenticalIgnoreTags(to.Underlying(), from.Underlying()) || is[*types.Pointer](to) && is[*types.Pointer](from)
	if !keepsValue && (v != nilLiteral || types.IsInterface(to)) {
		t.refuse("a conversion from %s to %s does not compile; convert before the loop", t.typeName(from), t.typeName(to))
	}
	return v
}

// convert converts between number types.
func (t *translator) convert(to ir.Type, x *ir.Instr) *ir.Instr {
	switch {
	case x.Type == to:
		return x
	case t.widened[x] != nil && to == ir.Int64:
		return t.widened[x]
	case to == ir.Float32 && x.Op == ir.Sqrt:
		if narrow := t.exactFloat32(x.Args[0]); narrow != nil {
			return t.b.Do(ir.Sqrt, narrow) // float64 has digits enough for rounding twice to do no harm
		}
	case to == ir.Float32 && x.Type == ir.Float64:
		if narrow := t.exactFloat32(x); narrow != nil {
			return narrow
		}
	}
	return t.b.Convert(to, x)
}

// exactFloat32 returns a Float32 that equals a Float64, or nil.
func (t *translator) exactFloat32(x *ir.Instr) *ir.Instr {
	switch x.Op {
	case ir.Convert:
		if x.Args[0].Type == ir.Float32 {
			return x.Args[0]
		}
	case ir.Abs, ir.Neg, ir.Floor, ir.Ceil, ir.Trunc, ir.RoundToEven:
		if narrow := t.exactFloat32(x.Args[0]); narrow != nil {
			return t.b.Do(x.Op, narrow)
		}
	}
	return nil
}
