package front

import (
	"go/ast"
	"go/types"
	"regexp"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/mem"
)

var (
	viewMethods       = regexp.MustCompile(`^(At|Set|Ptr|Extent|Len|Rank)$`)
	numberedAccessors = regexp.MustCompile(`^(At|Set)[1-8]$`)
)

// viewFunction returns the method of views that a function of package strided is or stands for, if that compiles.
func viewFunction(f *function) string {
	pattern := numberedAccessors
	if receiver := f.object.Signature().Recv(); receiver != nil {
		if !hasPointerReceiver(f.object) || !IsView(elemOf(receiver.Type())) {
			return ""
		}
		pattern = viewMethods
	}
	if match := pattern.FindStringSubmatch(f.object.Name()); match != nil {
		return match[1]
	}
	return ""
}

func (t *translator) viewCall(f *function, e *ast.CallExpr, args []value) value {
	receiver := f.receiver
	if receiver == nil {
		receiver, args = args[0], args[1:]
	}
	view := t.view(receiver)
	if e.Ellipsis.IsValid() {
		args = append(args[:len(args)-1], t.spread(args[len(args)-1])...)
	}
	switch method := viewFunction(f); method {
	case "At":
		return t.load(t.viewElement(view, args))
	case "Set":
		t.checkInsideNest()
		t.store(t.viewElement(view, args[1:]), args[0])
		return compound{}
	case "Ptr":
		return pointer{t.viewElement(view, args)}
	default:
		indices := t.indices(args)
		if len(indices) > 0 && !t.invariant(indices[0]) {
			t.refuse("the axis of Extent changes in the loop; put the extents in an array before the loop, and index that")
		}
		return scalar{t.param(t.viewMethod(view, method, indices, types.Typ[types.Int]))}
	}
}

// view returns the View that a pointer leads to.
func (t *translator) view(v value) *outer {
	if v == nilLiteral {
		t.refuse("this view is always nil here; test it first, or pass one that exists")
	}
	p := t.follow(v, types.Typ[types.UnsafePointer])
	held := p.get(t)
	view, ok := held.(*outer)
	if !ok || !IsView(view.of) {
		t.reject(held, p.typ())
	}
	return view
}

// spread returns the entries of a slice that is passed as index...
func (t *translator) spread(v value) []value {
	if v == nilLiteral {
		return nil
	}
	slice, ok := v.(pointer)
	if !ok {
		t.refuse("the number of indices in this slice is not known before the program runs; write them out, as in At(i, j)")
	}
	entries := make([]value, min(partsIn(slice.to.typ()), mem.MaxRank+1))
	for k := range entries {
		entries[k] = t.load(slice.to.part(t, k))
	}
	return entries
}

func (t *translator) indices(args []value) []*ir.Instr {
	if len(args) > mem.MaxRank {
		t.refuse("no view has more than %d axes; give one index for each axis", mem.MaxRank)
	}
	indices := make([]*ir.Instr, len(args))
	for i, arg := range args {
		indices[i] = t.convert(ir.Int64, t.instr(arg, types.Typ[types.Int]))
	}
	return indices
}

// viewMethod returns the Go code of a call with invariant arguments.
func (t *translator) viewMethod(view *outer, method string, args []*ir.Instr, result *types.Basic) *term {
	terms := []*term{view.code}
	for _, arg := range args {
		terms = append(terms, t.as(t.termOf(arg), types.Typ[types.Int]))
	}
	return t.intern(term{format: "%s." + method + "(" + placeholders(len(args)) + ")", basic: result, risky: result != nil}, terms...)
}

func (t *translator) viewElement(view *outer, args []value) place {
	typ := types.Unalias(view.of).(*types.Named).TypeArgs().At(0)
	indices := t.indices(args)
	if len(t.loops) > 0 {
		return t.element(t.operand(view, ir.Operand{Rank: len(indices)}), typ, indices...)
	}
	// A program makes no access outside its loops, so Go code reads what the outermost header needs.
	if !t.readsOnce && t.knows(isStored, view.code.key) {
		t.refuseChangingBound(view.code.name)
	}
	return t.pointee(t.viewMethod(view, "Ptr", indices, nil), typ)
}
