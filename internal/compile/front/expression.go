package front

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/strided/strided/internal/compile/ir"
)

func (t *translator) expression(e ast.Expr) value {
	leave := t.visit(e)
	v := t.evaluate(ast.Unparen(e))
	leave()
	return v
}

// scalar evaluates an expression that must be a bool or a number.
func (t *translator) scalar(e ast.Expr) *ir.Instr {
	leave := t.visit(e)
	x := t.instr(t.evaluate(ast.Unparen(e)), t.typeOf(e))
	leave()
	return x
}

// values evaluates a list of expressions, or one call with several results.
func (t *translator) values(list []ast.Expr) (values []value) {
	for _, e := range list {
		v := t.expression(e)
		if _, several := t.info.TypeOf(e).(*types.Tuple); several {
			return v.(compound)
		}
		values = append(values, v)
	}
	return values
}

func (t *translator) evaluate(e ast.Expr) value {
	known := t.info.Types[e]
	switch {
	case known.Value != nil:
		return t.constant(known.Value, t.typeOf(e))
	case known.IsNil():
		return nilLiteral
	}
	if f := t.functionNamed(e); f != nil {
		return f
	}
	if p := t.locate(e); p != nil {
		return t.load(p)
	}
	switch e := e.(type) {
	case *ast.CallExpr:
		return t.call(e)
	case *ast.UnaryExpr:
		return t.unary(e)
	case *ast.BinaryExpr:
		return scalar{t.binary(e)}
	case *ast.CompositeLit:
		return t.composite(e, t.typeOf(e))
	case *ast.FuncLit:
		return t.closure(e, t.frame)
	case *ast.SliceExpr:
		return t.slice(e)
	case *ast.TypeAssertExpr:
		t.refuse("a type assertion does not compile; do it before the loop, and keep the value in a variable")
	}
	t.refuseTypeError(e)
	return nil
}

// place returns where the value of an expression is, which is a new variable if it is nowhere else.
func (t *translator) place(e ast.Expr) place {
	leave := t.visit(e)
	typ := t.typeOf(e)
	p := t.locate(ast.Unparen(e))
	if p == nil {
		p = t.temporary(e, typ, t.evaluate(ast.Unparen(e)))
	}
	leave()
	return p
}

// locate returns the variable, the field, the entry or the pointer's target that an expression is, or nil.
func (t *translator) locate(e ast.Expr) place {
	switch e := e.(type) {
	case *ast.Ident:
		if v, ok := t.info.Uses[e].(*types.Var); ok {
			return t.variable(v)
		}
	case *ast.SelectorExpr:
		switch selection := t.info.Selections[e]; {
		case selection == nil:
			return t.locate(e.Sel)
		case selection.Kind() == types.FieldVal:
			return t.fieldAt(t.place(e.X), selection.Index())
		}
	case *ast.StarExpr:
		return t.follow(t.expression(e.X), t.typeOf(e.X))
	case *ast.IndexExpr:
		if !is[*types.Signature](t.typeOf(e.X)) {
			return t.entry(t.indexable(e.X), t.index(e.Index))
		}
	}
	return nil
}

func (t *translator) variable(v *types.Var) place {
	if p := t.frame.variables[v]; p != nil {
		return p
	}
	return t.outerVariable(v)
}

// fieldAt follows a path of field numbers, and the pointers on the way.
func (t *translator) fieldAt(p place, path []int) place {
	for _, k := range path {
		if is[*types.Pointer](p.typ()) {
			p = t.follow(p.get(t), p.typ())
		}
		p = p.part(t, k)
	}
	return p
}

// indexable returns the array or the entries that an array, a pointer to one, or a slice stands for.
func (t *translator) indexable(e ast.Expr) place {
	switch typ := t.typeOf(e); {
	case is[*types.Array](typ):
		return t.place(e)
	case is[*types.Slice](typ) || is[*types.Pointer](typ):
		return t.follow(t.expression(e), typ)
	default:
		t.refuse("a compiled loop cannot index the type %s; use a slice or an array as the table, or look the value up before the loop", t.typeName(typ))
		return nil
	}
}

func (t *translator) index(e ast.Expr) *ir.Instr { return t.convert(ir.Int64, t.scalar(e)) }

func (t *translator) slice(e *ast.SliceExpr) value {
	typ := t.typeOf(e.X)
	switch {
	case e.Low != nil || e.High != nil:
		t.refuse("slicing does not compile; slice before the loop, or index the whole with an offset, as in for k := lo; k < hi; k++ { s[k] }")
	case is[*types.Array](typ) || is[*types.Pointer](typ):
		return pointer{t.indexable(e.X)}
	}
	return t.expression(e.X)
}

// length returns len of a value.
func (t *translator) length(v value, typ types.Type) *ir.Instr {
	if is[*types.Pointer](typ) {
		typ = elemOf(typ)
	}
	if is[*types.Array](typ) {
		return t.b.Int(int64(partsIn(typ)))
	}
	switch v := v.(type) {
	case pointer:
		return t.b.Int(int64(partsIn(v.to.typ())))
	case *outer:
		if !is[*types.Chan](typ) {
			return t.param(t.intern(term{format: "$len(%s)", basic: types.Typ[types.Int]}, v.content(t)))
		}
	}
	if v != nilLiteral {
		t.reject(v, typ)
	}
	return t.b.Int(0)
}

func (t *translator) composite(e *ast.CompositeLit, typ types.Type) value {
	switch {
	case is[*types.Pointer](typ): // &T is left out inside another literal
		return pointer{t.temporary(e, elemOf(typ), t.composite(e, elemOf(typ)))}
	case is[*types.Slice](typ):
		length := 0
		for _, k := range t.positions(e, typ) {
			length = max(length, k+1)
		}
		array := types.NewArray(elemOf(typ), int64(length))
		return pointer{t.temporary(e, array, t.composite(e, array))}
	case !splits(typ):
		t.reject(nil, typ)
	}
	parts := t.zero(typ).(compound)
	for n, k := range t.positions(e, typ) {
		item := e.Elts[n]
		if pair, ok := item.(*ast.KeyValueExpr); ok {
			item = pair.Value
		}
		parts[k] = t.expression(item)
	}
	return parts
}

// positions returns the number of the field or the entry that each item of a literal sets.
func (t *translator) positions(e *ast.CompositeLit, typ types.Type) (positions []int) {
	next := 0
	for _, item := range e.Elts {
		pair, keyed := item.(*ast.KeyValueExpr)
		if keyed && is[*types.Struct](typ) {
			_, path, _ := types.LookupFieldOrMethod(typ.Underlying(), false, t.types, pair.Key.(*ast.Ident).Name)
			next = path[0]
		} else if keyed {
			k, _ := constant.Int64Val(constant.ToInt(t.info.Types[pair.Key].Value))
			next = int(k)
		}
		positions = append(positions, next)
		next++
	}
	return positions
}

func (t *translator) unary(e *ast.UnaryExpr) value {
	switch e.Op {
	case token.AND:
		return pointer{t.place(e.X)}
	case token.ARROW:
		t.refuse(concurrency)
	case token.SUB:
		return scalar{t.b.Do(ir.Neg, t.scalar(e.X))}
	case token.NOT, token.XOR:
		return scalar{t.b.Do(ir.Not, t.scalar(e.X))}
	}
	return scalar{t.scalar(e.X)}
}
