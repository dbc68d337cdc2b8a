package gen

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/strided/strided/internal/compile/front"
)

// threaded writes the loop for a range of its turns. Its closure moves what it captures to
// the heap, with all that pointers lead to, so it captures copies, which are made in this branch alone.
func (w *nestWriter) threaded(label string) {
	body := loopBody(w.nest.loop)
	var copies, snapshots, literals, private []string
	for _, v := range w.outerVariables(body) {
		reduced := slices.ContainsFunc(w.nest.Reductions, func(r front.Reduction) bool { return r.Variable == v })
		whole := slices.ContainsFunc(w.nest.Reductions, func(r front.Reduction) bool { return r.Target == v.Name() })
		switch literal := w.restatable(v); {
		case literal != nil:
			literals = append(literals, v.Name()+" := "+w.plain.of(literal))
		case slices.Contains(w.nest.Snapshots, v):
			snapshots = append(snapshots, fmt.Sprintf("%s := %s.Snapshot(%[1]s)", v.Name(), w.loop))
		case !whole && !w.isShared(v):
			copies = append(copies, v.Name())
		}
		if reduced && !whole {
			private = append(private, v.Name())
		}
	}
	n := w.names
	w.line("{")
	w.lines(w.nest.Turns.Setup)
	w.redeclare(copies)
	w.lines(snapshots)
	w.lines(literals)
	w.line("%s.Spread(func(%s *%s.Part) {", n.call, n.part, w.loop)
	w.line("%s, %s := %s.Range()", n.lo, n.hi, n.part)
	w.redeclare(private)
	for i, r := range w.nest.Reductions {
		assign := "="
		if r.Target == r.Variable.Name() {
			assign = ":="
		}
		w.line("%s %s %s.Start[%s](%s, %d)", r.Target, assign, w.loop, w.typeOf(r), n.part, i)
	}
	if header, bare := strings.CutSuffix(w.nest.Turns.Header, "{"); bare {
		w.line("%s%s%s", label, header, w.plain.of(body))
	} else {
		w.line("%s%s\n%s\n}", label, header, w.plain.of(body))
	}
	for i, r := range w.nest.Reductions {
		w.line("%s.Yield(%s, %d, %s)", w.loop, n.part, i, r.Target)
	}
	w.line("})")
	w.line("}")
}

func (w *nestWriter) redeclare(variables []string) {
	if variables != nil {
		w.line("%s := %[1]s", strings.Join(variables, ", "))
	}
}

// isShared reports whether a copy cannot stand for a variable.
func (w *nestWriter) isShared(v *types.Var) bool {
	return slices.Contains(w.nest.Stored, v) || hasLock(v.Type())
}

// hasLock reports whether go vet would object to a copy of a value.
func hasLock(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array:
		unlock, _, _ := types.LookupFieldOrMethod(t, true, nil, "Unlock")
		return unlock != nil || slices.ContainsFunc(partsOf(t.Underlying()), hasLock)
	}
	return false
}

// restatable returns the function literal that is a variable's only value, if it means the same at the nest.
func (w *nestWriter) restatable(v *types.Var) *ast.FuncLit {
	if len(w.code[v]) != 1 || w.definitions[v] != nil {
		return nil
	}
	literal, ok := w.code[v][0].(*ast.FuncLit)
	if !ok || w.lookUp(v.Name(), literal.Body.Pos()) == v {
		return nil // it is assigned after the declaration
	}
	for node := range ast.Preorder(literal) {
		name, _ := node.(*ast.Ident)
		object := w.info.Uses[name]
		scoped := object != nil && !holds(literal, object.Pos()) && w.lookUp(object.Name(), literal.Pos()) == object
		if scoped && w.lookUp(object.Name(), w.nest.loop.Pos()) != object {
			return nil
		}
	}
	return literal
}
