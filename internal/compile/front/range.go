package front

import (
	"go/ast"
	"go/token"
	"go/types"
)

func (t *translator) rangeHeader(s *ast.RangeStmt) *header {
	h := &header{loop: s, body: s.Body, lo: t.b.Int(0), index: unlessBlank(s.Key), item: unlessBlank(s.Value), indexType: types.Typ[types.Int]}
	if name, ok := h.index.(*ast.Ident); ok {
		h.name = name.Name
	}
	if s.Tok == token.ASSIGN && len(t.loops) == 0 && t.frame.caller == nil {
		t.refuse("the outermost loop assigns to variables that outlive it; declare new ones with :=")
	}
	t.once(func() {
		leave := t.visit(s.X)
		t.evaluateRange(h, s.X)
		leave()
	})
	return h
}

func unlessBlank(e ast.Expr) ast.Expr {
	if name, ok := e.(*ast.Ident); ok && name.Name == "_" {
		return nil
	}
	return e
}

func (t *translator) evaluateRange(h *header, e ast.Expr) {
	typ := t.typeOf(e)
	switch {
	case scalarType(typ).IsInt():
		h.indexType, h.hi = typ, t.clampedInt64(t.scalar(e))
	case is[*types.Array](typ):
		h.hi = t.b.Int(int64(partsIn(typ)))
		if h.item == nil && !hasCall(e) { // Go does not evaluate it
			return
		}
		array := t.place(e)
		if o, ok := array.(*outer); ok {
			h.itemsCode = o.content(t)
		}
		if h.item != nil {
			h.items = t.temporary(h.loop, typ, t.load(array))
		}
	case is[*types.Slice](typ) || is[*types.Pointer](typ):
		v := t.expression(e)
		h.hi = t.length(v, typ)
		if h.item == nil || h.hi.Is(0) && v == nilLiteral {
			h.item = nil
			return
		}
		h.items = t.follow(v, typ)
		if o, ok := h.items.(*outer); ok && o.entries {
			h.itemsCode = o.code
		} else if ok {
			h.itemsCode = o.address(t)
		}
	default:
		t.refuse("a range over the type %s does not compile; count indices, as in for i := range v.Extent(0), and read with At", t.typeName(typ))
	}
}

func hasCall(e ast.Expr) bool {
	for node := range ast.Preorder(e) {
		if _, ok := node.(*ast.CallExpr); ok {
			return true
		}
	}
	return false
}
