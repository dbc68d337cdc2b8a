package front

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/strided/strided/internal/compile/ir"
)

// header is a loop's header, evaluated.
type header struct {
	loop ast.Stmt
	body *ast.BlockStmt
	name string // of the index
	// The For runs from lo to hi. Unless step is nil, the loop's own index is first + step times the For's. All are Int64.
	lo, hi      *ir.Instr
	first, step *ir.Instr

	index     ast.Expr // may be nil
	indexType types.Type
	item      ast.Expr // the second variable of a range; may be nil
	items     place    // the array or the slice, if there is one
	itemsCode *term    // its Go code, if it has any

	while []ast.Expr // the other conditions
	bound ast.Expr
	reads []reading // of the bound and the step
}

// turns returns the number of turns, if that is a small constant.
func (h *header) turns() (turns int, isShort bool) {
	switch {
	case !h.lo.IsConst() || !h.hi.IsConst():
		return 0, false
	case h.hi.Int() <= h.lo.Int():
		return 0, true
	}
	count := h.hi.Bits - h.lo.Bits
	return int(min(count, maxTurns)), count <= maxTurns
}

// start sets the loop's variables for a value of the For's index.
func (h *header) start(t *translator, wide *ir.Instr) {
	if h.step != nil {
		wide = t.b.Do(ir.Add, h.first, t.b.Do(ir.Mul, wide, h.step))
	}
	index := t.b.Convert(scalarType(h.indexType), wide)
	if !index.IsConst() {
		t.widened[index] = wide
	}
	if _, isRange := h.loop.(*ast.RangeStmt); !isRange {
		t.declare(h.index.(*ast.Ident), scalar{index}).(*cell).isIndex = true
		return
	}
	var left []ast.Expr
	var values []value
	if h.index != nil {
		left, values = append(left, h.index), append(values, scalar{index})
	}
	if h.item != nil {
		left, values = append(left, h.item), append(values, t.load(t.entry(h.items, wide)))
	}
	t.assign(left, t.targets(left), values)
}

// once evaluates a part of a header that Go evaluates before the first turn only.
func (t *translator) once(do func()) {
	before := t.readsOnce
	t.readsOnce = before || len(t.loops) == 0 && t.frame.caller == nil
	do()
	t.readsOnce = before
}

const countedLoop = "write for i := first; i < end; i++, with <=, >, >= or another step if need be, or for i := range n"

func (t *translator) forHeader(s *ast.ForStmt) *header {
	h := &header{loop: s, body: s.Body}
	index, step, down := t.stepOf(s.Post)
	init, _ := s.Init.(*ast.AssignStmt)
	if index == nil || init == nil || init.Tok != token.DEFINE || !within(index.Pos(), init) || !scalarType(t.resolve(index.Type())).IsInt() {
		t.refuse("this loop does not declare and step one integer index, so its turns cannot be counted beforehand; " + countedLoop)
	}
	for _, left := range init.Lhs {
		if left.Pos() == index.Pos() {
			h.index, h.name, h.indexType = left, index.Name(), t.typeOf(left)
		}
	}
	comparison, position := t.findBound(h, s.Cond, index)
	if len(t.loops) == 0 && (len(h.while) > 0 || len(init.Lhs) > 1) && t.frame.caller == nil {
		t.refuse("the outermost loop may have one variable and one bound only, since its turns may run in any order; " +
			"declare other variables before it, and test other conditions in its body, with continue")
	}
	t.once(func() { t.statement(init) })
	counter := t.frame.variables[index].(*cell)
	c := count{first: t.instr(counter.value, h.indexType), down: down, comparison: comparison}

	counter.value = unusable("the bound or the step of this loop depends on its own index; " + countedLoop)
	t.steady(h, func() {
		mayPanic := t.mayPanic(func() { c.bound = t.condition(h.bound) })
		if mayPanic && position > 0 {
			t.refuseAt(h.bound, "this bound may panic, and is evaluated only if the condition before it holds; put the bound first")
		}
		c.step = t.b.IntLike(c.first, 1)
		if step != nil && (t.mayPanic(func() { c.step = t.condition(step) }) || !t.invariant(c.step)) {
			t.refuseAt(step, "the step of this loop varies, so its turns cannot be counted beforehand; use a step that is known before the outermost loop")
		}
	})
	t.countTurns(h, c)
	t.checkEarlyConditions(h.while[:position])
	return h
}

// stepOf reads i++, i--, i += step, i -= step, i = i + step and i = i - step. step is nil for 1.
func (t *translator) stepOf(post ast.Stmt) (index *types.Var, step ast.Expr, down bool) {
	switch post := post.(type) {
	case *ast.IncDecStmt:
		return t.variableOf(post.X), nil, post.Tok == token.DEC
	case *ast.AssignStmt:
		index = t.variableOf(post.Lhs[0])
		if post.Tok == token.ADD_ASSIGN || post.Tok == token.SUB_ASSIGN {
			return index, post.Rhs[0], post.Tok == token.SUB_ASSIGN
		}
		sum, ok := ast.Unparen(post.Rhs[0]).(*ast.BinaryExpr)
		if ok && post.Tok == token.ASSIGN && len(post.Lhs) == 1 && t.variableOf(sum.X) == index && (sum.Op == token.ADD || sum.Op == token.SUB) {
			return index, sum.Y, sum.Op == token.SUB
		}
	}
	return nil, nil, false
}

// variableOf returns the variable that e is the name of, or nil.
func (t *translator) variableOf(e ast.Expr) *types.Var {
	name, _ := ast.Unparen(e).(*ast.Ident)
	v, _ := t.info.Uses[name].(*types.Var)
	return v
}

var mirrored = map[token.Token]token.Token{token.LSS: token.GTR, token.LEQ: token.GEQ, token.GTR: token.LSS, token.GEQ: token.LEQ}

// findBound splits a condition into the bound and the rest. It returns how the index
// is compared with the bound, and how many of the other conditions come before that.
func (t *translator) findBound(h *header, condition ast.Expr, index *types.Var) (comparison token.Token, position int) {
	for n, e := range chained(condition, token.LAND) {
		compare, ok := e.(*ast.BinaryExpr)
		ok = ok && h.bound == nil && mirrored[compare.Op] != token.ILLEGAL
		switch {
		case ok && t.variableOf(compare.X) == index:
			h.bound, comparison, position = compare.Y, compare.Op, n
		case ok && t.variableOf(compare.Y) == index:
			h.bound, comparison, position = compare.X, mirrored[compare.Op], n
		default:
			h.while = append(h.while, e)
		}
	}
	if h.bound == nil {
		t.refuse("the condition of this loop does not compare %s itself with a bound, so its turns cannot be counted beforehand; "+countedLoop, index.Name())
	}
	return comparison, position
}

// checkEarlyConditions makes sure that it does no harm to leave out the last evaluation of the conditions before the bound.
func (t *translator) checkEarlyConditions(conditions []ast.Expr) {
	for _, e := range conditions {
		ast.Inspect(e, func(node ast.Node) bool {
			_, isCall := node.(*ast.CallExpr)
			_, isIndex := node.(*ast.IndexExpr)
			binary, isBinary := node.(*ast.BinaryExpr)
			divides := isBinary && (binary.Op == token.QUO || binary.Op == token.REM) && scalarType(t.typeOf(binary)).IsInt()
			if isCall && !t.isHarmless(node.(*ast.CallExpr)) || isIndex || divides {
				t.refuseAt(e, "this condition comes before the bound, so it would be evaluated for an index past the end; put the bound first")
			}
			return true
		})
	}
}

// isHarmless reports whether a call is a conversion, or of a built-in or of package math.
func (t *translator) isHarmless(call *ast.CallExpr) bool {
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok && t.info.Uses[selector.Sel] != nil {
		return pathOf(t.info.Uses[selector.Sel]) == "math"
	}
	return t.info.Types[call.Fun].IsType() || t.info.Types[call.Fun].IsBuiltin()
}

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
		t.refuse("a range over a %s does not compile; count indices, as in for i := range v.Extent(0), and read with At", t.typeName(typ))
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
