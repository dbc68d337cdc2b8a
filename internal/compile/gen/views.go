package gen

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/strided/strided/internal/compile/front"
)

// use is what code does with views, itself or through the functions that it names.
type use uint8

const (
	touches  use = 1 << iota // it reads or writes single elements
	loops                    // it does so in a loop
	runsFast                 // it names a Fast function
)

// viewUses has the use of each function of the package, and of each variable that holds a function.
type viewUses struct {
	*pkg
	uses map[types.Object]use
}

func findViewUses(p *pkg) *viewUses {
	v := &viewUses{p, map[types.Object]use{}}
	for _, stub := range p.fast {
		v.uses[stub] = runsFast
	}
	for changed := true; changed; {
		changed = false
		for object, nodes := range p.code {
			before := v.uses[object]
			for _, node := range nodes {
				v.uses[object] |= v.of(node)
			}
			changed = changed || v.uses[object] != before
		}
	}
	return v
}

// of returns the use of a piece of code.
func (v *viewUses) of(code ast.Node) (all use) {
	ast.PreorderStack(code, nil, func(node ast.Node, around []ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok {
			u := v.ofObject(v.used(name))
			if u&touches != 0 && slices.ContainsFunc(around, isLoop) {
				u |= loops
			}
			all |= u
		}
		return true
	})
	return all
}

func (v *viewUses) ofObject(object types.Object) use {
	_, isFunc := object.(*types.Func)
	switch {
	case isAccessor(object):
		return touches
	case isFunc && v.isForeign(object) && strings.HasSuffix(object.Name(), suffix):
		return runsFast
	}
	return v.uses[object]
}

// isViewLoop reports whether a node is a loop that must be compiled, or stay Go for a good reason.
func (v *viewUses) isViewLoop(node ast.Node) bool {
	if !isLoop(node) {
		return false
	}
	for inner := range ast.Preorder(node) {
		if call, ok := inner.(*ast.CallExpr); ok && v.looksLikeAccess(call) {
			return true
		}
	}
	return v.of(node)&touches != 0
}

// looksLikeAccess reports whether a call hands a view and an integer to code that cannot be seen.
func (v *viewUses) looksLikeAccess(call *ast.CallExpr) bool {
	callee := typeutil.StaticCallee(v.info, call)
	if callee != nil && (!v.isForeign(callee) || within(callee.Pkg().Path(), front.RootPath) || v.ofObject(callee) == runsFast) {
		return false
	}
	var view, index bool
	for _, arg := range call.Args {
		view = view || front.IsView(pointee(v.info.TypeOf(arg)))
		index = index || isInteger(v.info.TypeOf(arg)) && v.info.Types[arg].Value == nil
	}
	return view && index && !v.info.Types[call.Fun].IsBuiltin()
}

var accessorName = regexp.MustCompile(`^((At|Set|Ref)[1-8]?|Ptr|Row|All|Values)$`)

// isAccessor reports whether an object is a function or a method that reaches single elements.
func isAccessor(object types.Object) bool {
	fn, ok := object.(*types.Func)
	if !ok || fn.Pkg() == nil || fn.Pkg().Path() != front.RootPath && fn.Pkg().Path() != front.RootPath+"/autodiff" {
		return false
	}
	return accessorName.MatchString(fn.Name())
}

// pointee returns what a pointer points to, and any other type as it is.
func pointee(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

func isInteger(t types.Type) bool {
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsInteger != 0
}

func isLoop(node ast.Node) bool { return loopBody(node) != nil }

// loopBody returns nil for a node that is no loop.
func loopBody(node ast.Node) *ast.BlockStmt {
	switch node := node.(type) {
	case *ast.ForStmt:
		return node.Body
	case *ast.RangeStmt:
		return node.Body
	}
	return nil
}
