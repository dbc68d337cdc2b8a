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
	if !index.IsConst() && (index.Type != ir.Uint64 || h.step == nil) {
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
		t.refuse("this loop does not declare and step one integer index, so its turns cannot be counted beforehand; " + countedLoop +
			"; to stop sooner use break, and to know when, count in a second variable")
	}
	for _, left := range init.Lhs {
		if left.Pos() == index.Pos() {
			h.index, h.name, h.indexType = left, index.Name(), t.typeOf(left)
		}
	}
	comparison := t.findBound(h, s.Cond, index)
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
		if mayPanic && len(h.while) > 0 && h.while[0].Pos() < h.bound.Pos() {
			t.refuseAt(h.bound, "this bound may panic, and is evaluated only if the condition before it holds; put the bound first")
		}
		c.step = t.b.IntLike(c.first, 1)
		if step != nil && (t.mayPanic(func() { c.step = t.condition(step) }) || !t.invariant(c.step)) {
			t.refuseAt(step, "the step of this loop varies, so its turns cannot be counted beforehand; use a step that is known before the outermost loop")
		}
	})
	t.countTurns(h, c)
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

// findBound splits a condition into the bound and the rest. It returns how the index is compared with the bound.
func (t *translator) findBound(h *header, condition ast.Expr, index *types.Var) (comparison token.Token) {
	for _, e := range chained(condition, token.LAND) {
		compare, ok := e.(*ast.BinaryExpr)
		ok = ok && h.bound == nil && mirrored[compare.Op] != token.ILLEGAL
		switch {
		case ok && t.variableOf(compare.X) == index:
			h.bound, comparison = compare.Y, compare.Op
		case ok && t.variableOf(compare.Y) == index:
			h.bound, comparison = compare.X, mirrored[compare.Op]
		default:
			h.while = append(h.while, e)
		}
	}
	if h.bound == nil {
		t.refuse("the condition of this loop does not compare %s itself with a bound, so its turns cannot be counted beforehand; "+countedLoop, index.Name())
	}
	return comparison
}

// goesOn evaluates the conditions other than the bound. Go evaluates
// those before the bound once more, for the index past the end, so they must do nothing else.
func (h *header) goesOn(t *translator) *ir.Instr {
	return t.shortCircuit(ir.And, h.while, func(e ast.Expr) (holds *ir.Instr) {
		mayPanic := false
		changes := t.changes(func() { mayPanic = t.mayPanic(func() { holds = t.condition(e) }) })
		if e.Pos() < h.bound.Pos() && (changes || mayPanic) {
			t.refuseAt(e, "this condition comes before the bound, so it would be evaluated for an index past the end; put the bound first")
		}
		return holds
	})
}
