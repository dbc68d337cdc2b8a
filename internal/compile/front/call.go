package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"

	"github.com/strided/strided/internal/compile/ir"
)

// frame is the marked function, or a call that is being inlined.
type frame struct {
	caller   *frame
	callee   *function
	calledAt token.Pos

	variables  map[*types.Var]place
	typeArgs   TypeArgs
	localTypes map[*types.Named]*types.Named
	results    []place
	exits      []*exit
	// pending is the reads of the present statement that Go may put off until after its calls.
	pending []reading
}

func newFrame(caller *frame, typeArgs TypeArgs) *frame {
	return &frame{caller: caller, typeArgs: typeArgs, variables: map[*types.Var]place{}, localTypes: map[*types.Named]*types.Named{}}
}

// settle notes that all the pending reads but the first few have been made.
func (f *frame) settle(first int) { f.pending = f.pending[:min(first, len(f.pending))] }

func (t *translator) call(e *ast.CallExpr) value {
	switch kind := t.info.Types[e.Fun]; {
	case kind.IsType():
		return t.conversion(e)
	case kind.IsBuiltin():
		return t.builtin(e)
	}
	pending := len(t.frame.pending)
	f := t.callee(e.Fun)
	apply := t.implementation(f)
	args := t.values(e.Args)
	t.frame.settle(pending)
	result := apply(f, e, args)
	if slices.ContainsFunc(t.frame.pending, reading.isStale) {
		t.refuse("this call changes something that the same statement reads, and Go does not say which comes first; " +
			"make the call a statement of its own")
	}
	return result
}

// implementation returns what translates the calls of a function.
func (t *translator) implementation(f *function) func(f *function, e *ast.CallExpr, args []value) value {
	if f.object == nil || t.functions[f.object] != nil {
		return t.inline
	}
	name := f.object.Name()
	if f.object.Pkg() != t.types {
		name = f.object.Pkg().Name() + "." + name
	}
	switch path := pathOf(f.object); {
	case path == RootPath && viewFunction(f) != "":
		return t.viewCall
	case path == RootPath:
		t.refuse("%s does not compile inside a loop, where views have At, Set, Ptr, their numbered forms, Extent, Len and Rank; "+
			"use those, or call it before the loop", name)
	case path == "math" || path == "math/bits":
		return t.mathCall
	case f.object.Pkg() == t.types:
		t.refuse("%s has no body in Go, so it cannot be inlined; write it in Go, or call it before the loop", name)
	}
	t.refuse("%s is in another package, so it cannot be inlined and may have effects; "+
		"call it before or after the loop, or write it in this package", name)
	return nil
}

func (t *translator) inline(f *function, e *ast.CallExpr, args []value) value {
	t.checkDepth(f, e)
	var receiver *ast.FieldList
	var signature *ast.FuncType
	var body *ast.BlockStmt
	if declaration := t.functions[f.object]; declaration != nil {
		receiver, signature, body = declaration.Recv, declaration.Type, declaration.Body
	} else {
		signature, body = f.literal.Type, f.literal.Body
	}

	context, caller := t.context, t.frame
	t.context, t.frame = t.key(e), newFrame(caller, f.typeArgs)
	t.frame.callee, t.frame.calledAt = f, e.Pos()
	maps.Copy(t.frame.variables, f.variables)
	t.declareAll(receiver, []value{f.receiver})
	t.declareAll(signature.Params, t.packVariadic(signature.Params, e, args))
	t.declareResults(signature.Results)
	t.withExit(token.RETURN, "", body, func(*exit) { t.block(body.List) })
	var results compound
	for _, p := range t.frame.results {
		results = append(results, t.load(p))
	}
	t.context, t.frame = context, caller
	if len(results) == 1 {
		return results[0]
	}
	return results
}

func (t *translator) checkDepth(f *function, call *ast.CallExpr) {
	depth := 0
	for active := t.frame; active.caller != nil; active = active.caller {
		depth++
		// A function that is given functions may be called again by one of those, and still end.
		if active.callee.object == f.object && active.callee.literal == f.literal && active.calledAt == call.Pos() {
			t.refuse("%s calls itself, so it cannot be inlined; write it as a loop", f.name())
		}
	}
	if depth >= maxCallDepth {
		t.refuse("calls are nested more than %d deep here; write some of them out", maxCallDepth)
	}
}

// declareAll declares a list of parameters, which may be nil.
func (t *translator) declareAll(list *ast.FieldList, values []value) {
	if list == nil {
		return
	}
	for _, field := range list.List {
		for i, name := range field.Names {
			t.declare(name, values[i])
		}
		values = values[max(len(field.Names), 1):]
	}
}

func (t *translator) declareResults(list *ast.FieldList) {
	if list == nil {
		return
	}
	for _, field := range list.List {
		typ := t.typeOf(field.Type)
		for i := range max(len(field.Names), 1) {
			var result place
			var first value
			if field.Names != nil {
				first = t.zero(typ)
				result = t.declare(field.Names[i], first)
			}
			if result == nil {
				result = t.allocate(t.key(field)+"#"+strconv.Itoa(i), "", typ, first)
			}
			t.frame.results = append(t.frame.results, result)
		}
	}
}

// packVariadic returns the arguments with those for a last parameter ...T as one slice.
func (t *translator) packVariadic(params *ast.FieldList, e *ast.CallExpr, args []value) []value {
	if params.NumFields() == 0 || e.Ellipsis.IsValid() {
		return args
	}
	last, ok := params.List[len(params.List)-1].Type.(*ast.Ellipsis)
	fixed := params.NumFields() - 1
	switch {
	case !ok:
		return args
	case len(args) == fixed:
		return append(args, nilLiteral)
	}
	array := types.NewArray(t.typeOf(last.Elt), int64(len(args)-fixed))
	if !splits(array) {
		t.reject(nil, array)
	}
	return append(args[:fixed:fixed], pointer{t.temporary(last, array, compound(args[fixed:]))})
}

func (t *translator) builtin(e *ast.CallExpr) value {
	name := types.ExprString(ast.Unparen(e.Fun))
	switch name {
	case "len":
		return scalar{t.length(t.expression(e.Args[0]), t.typeOf(e.Args[0]))}
	case "min", "max":
		op := ir.Min
		if name == "max" {
			op = ir.Max
		}
		result := t.scalar(e.Args[0])
		for _, arg := range e.Args[1:] {
			result = t.b.Do(op, result, t.scalar(arg))
		}
		return scalar{result}
	case "panic":
		t.refuse("a compiled loop cannot call panic; set a flag (bad = true), and panic after the loop")
	}
	t.refuse("%s does not compile inside a loop, where the built-in functions are len, min and max; "+
		"call it before the loop, or use a local array such as [9]float64", name)
	return nil
}
