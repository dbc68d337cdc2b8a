package gen

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// indexing is what an outer loop's variable does to the indices in its body. It tells a
// time loop from a loop over the rows of a view. It bears on the choice of nests, never on results.
type indexing struct {
	holdsLoops   bool      // there are inner loops over views, here or in functions that it calls
	longLoops    bool      // one of them may make more than shortCount turns
	innerStores  bool      // they store to a view
	indexedStore token.Pos // of such a store whose index depends on the variable
	outerStore   bool      // so does that of a store outside them, as for a probe
	sweeps       bool      // they read at an index that depends on both its variable and theirs
}

// mayStayGo reports whether the loop is like a time loop. One whose inner loops only
// read a row, from which it then stores an element, is not.
func (x indexing) mayStayGo() bool {
	reducesRows := x.sweeps && x.outerStore && !x.innerStores
	return x.holdsLoops && !x.indexedStore.IsValid() && !reducesRows
}

// worthKeeping also rules out a loop that would start a nest for each short row.
func (x indexing) worthKeeping() bool { return x.mayStayGo() && (x.longLoops || !x.sweeps) }

// shortCount is the most turns for which a call of package loop costs more than the plain loop.
const shortCount = 16

// source is the loop variables on which an integer depends.
type source uint8

const (
	outerLoop source = 1 << iota
	innerLoop
)

// tracer follows integers through one loop, or one call that it makes, in the order of the source.
type tracer struct {
	*viewUses
	found   *indexing
	sources map[types.Object]source
	callers []types.Object
}

func (v *viewUses) indexing(loop ast.Stmt) indexing {
	t := &tracer{viewUses: v, found: new(indexing), sources: map[types.Object]source{}}
	t.setVariables(loop, outerLoop)
	t.trace(loopBody(loop), false)
	return *t.found
}

func (t *tracer) setVariables(loop ast.Node, s source) {
	var variables []ast.Expr
	switch loop := loop.(type) {
	case *ast.RangeStmt:
		variables = []ast.Expr{loop.Key, loop.Value}
	case *ast.ForStmt:
		switch post := loop.Post.(type) {
		case *ast.IncDecStmt:
			variables = []ast.Expr{post.X}
		case *ast.AssignStmt:
			variables = post.Lhs
		}
	}
	for _, variable := range variables {
		if name, ok := variable.(*ast.Ident); ok && t.info.ObjectOf(name) != nil {
			t.sources[t.info.ObjectOf(name)] = s
		}
	}
}

// trace visits code, which is inside the inner loops over views or outside them.
func (t *tracer) trace(code ast.Node, inside bool) {
	ast.PreorderStack(code, nil, func(node ast.Node, around []ast.Node) bool {
		if isLoop(node) {
			t.innerLoop(node, inside)
			return false
		}
		t.eachAssignment(node, func(variable types.Object, value ast.Expr) { t.sources[variable] |= t.sourceOf(value) })
		if call, ok := node.(*ast.CallExpr); ok {
			t.call(call, around, inside)
		}
		return true
	})
}

// innerLoop lets the outer variable into an inner one only through data, as for the rows of a
// sparse matrix. A start that is computed, as from the colour of a red-black sweep, does not count.
func (t *tracer) innerLoop(loop ast.Node, inside bool) {
	s := innerLoop
	ast.Inspect(loop, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.IndexExpr:
			s |= t.sourceOf(node.Index)
		case *ast.CallExpr:
			if isAccessor(typeutil.Callee(t.info, node)) {
				s |= t.sourceOf(node.Args...)
			}
		}
		return node != loopBody(loop)
	})
	t.setVariables(loop, s)
	if t.isViewLoop(loop) {
		inside = true
		t.found.holdsLoops = true
		t.found.longLoops = t.found.longLoops || !t.isShort(loop)
	}
	t.trace(loopBody(loop), inside)
}

func (t *tracer) isShort(loop ast.Node) bool {
	var bound ast.Expr
	switch loop := loop.(type) {
	case *ast.RangeStmt:
		if array, ok := t.info.TypeOf(loop.X).Underlying().(*types.Array); ok {
			return array.Len() <= shortCount
		}
		bound = loop.X
	case *ast.ForStmt:
		if test, ok := loop.Cond.(*ast.BinaryExpr); ok && (test.Op == token.LSS || test.Op == token.LEQ) {
			bound = test.Y
		}
	}
	value := t.info.Types[bound].Value
	return value != nil && value.Kind() == constant.Int && constant.Compare(value, token.LEQ, constant.MakeInt64(shortCount))
}

// sourceOf follows integers alone: a float that depends on the time says nothing of an index made from it.
func (t *tracer) sourceOf(values ...ast.Expr) (s source) {
	for _, value := range values {
		ast.Inspect(value, func(node ast.Node) bool {
			if name, ok := node.(*ast.Ident); ok {
				s |= t.sources[t.used(name)]
			}
			part, ok := node.(ast.Expr)
			return ok && isInteger(t.info.TypeOf(part))
		})
	}
	return s
}

func (t *tracer) call(call *ast.CallExpr, around []ast.Node, inside bool) {
	callee := origin(typeutil.Callee(t.info, call))
	fn := t.funcs[callee]
	switch u := t.ofObject(callee); {
	case isAccessor(callee):
		t.access(call, callee, around, inside)
	case u&runsFast != 0 || u&loops != 0 && fn == nil:
		t.found.holdsLoops = true
		t.found.longLoops = true
		t.found.innerStores = true
	case u&touches != 0 && fn != nil && !slices.Contains(t.callers, callee):
		inner := &tracer{t.viewUses, t.found, map[types.Object]source{}, append(slices.Clip(t.callers), callee)}
		params := callee.(*types.Func).Signature().Params()
		for i, arg := range call.Args[:min(len(call.Args), params.Len())] {
			inner.sources[params.At(i)] = t.sourceOf(arg)
		}
		inner.trace(fn.Body, inside)
	}
}

func (t *tracer) access(call *ast.CallExpr, accessor types.Object, around []ast.Node, inside bool) {
	s := t.sourceOf(indicesOf(call, accessor)...)
	stores := strings.HasPrefix(accessor.Name(), "Set") || accessor.Name() == "Ptr" && !t.onlyRead(call, around)
	switch {
	case !inside:
		t.found.outerStore = t.found.outerStore || stores && s&outerLoop != 0
	case !stores:
		t.found.sweeps = t.found.sweeps || s == outerLoop|innerLoop
	default:
		t.found.innerStores = true
		if s&outerLoop != 0 {
			t.found.indexedStore = call.Pos()
		}
	}
}

// indicesOf returns the last arguments of an accessor, which are its indices.
func indicesOf(call *ast.CallExpr, accessor types.Object) []ast.Expr {
	others := 0
	if accessor.(*types.Func).Signature().Recv() == nil {
		others++
	}
	if strings.HasPrefix(accessor.Name(), "Set") {
		others++
	}
	return call.Args[min(others, len(call.Args)):]
}

// onlyRead reports whether a pointer is followed at once, for a value.
func (t *tracer) onlyRead(pointer ast.Expr, around []ast.Node) bool {
	place := pointer
	for _, parent := range slices.Backward(around) {
		switch parent := parent.(type) {
		case *ast.ParenExpr, *ast.StarExpr, *ast.IndexExpr, *ast.SelectorExpr:
			place = parent.(ast.Expr)
			continue
		case *ast.AssignStmt:
			return place != pointer && !slices.Contains(parent.Lhs, place)
		case *ast.CallExpr:
			return place != pointer && parent.Fun != place
		case *ast.UnaryExpr:
			return parent.Op != token.AND
		case *ast.IncDecStmt:
			return false
		}
		break
	}
	return place != pointer
}
