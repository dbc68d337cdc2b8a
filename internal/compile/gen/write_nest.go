package gen

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/strided/strided/internal/compile/front"
)

// nestWriter makes the statement that stands in place of a nest.
type nestWriter struct {
	*writer
	nest  *nest
	fn    *ast.FuncDecl
	plain *copier
	basis *basis

	out strings.Builder
}

func (w *nestWriter) line(format string, args ...any) { fmt.Fprintf(&w.out, format+"\n", args...) }

// code returns the statement. program is the variable that holds the nest.
func (w *nestWriter) code(program string) string {
	call := w.names.call
	outside, inside := w.labels()
	w.line("%s{", outside)
	w.pinInferredTypes()
	w.line("%s := %s.Bind(func(%[1]s *%[3]s.Call) {", call, program, w.loop)
	for _, statement := range w.nest.Bind {
		w.line("%s", statement)
	}
	w.line("})")
	w.line("switch %s.Run() {", call)
	w.line("case %s.Compiled:", w.loop)
	w.results()
	if !slices.ContainsFunc(w.nest.Reductions, func(r front.Reduction) bool { return w.isShared(r.Variable) }) {
		w.line("case %s.Threaded:", w.loop)
		w.threaded(inside)
		w.results()
	}
	w.line("default:")
	w.line("%s%s", inside, w.plain.of(w.nest.loop))
	w.line("}")
	w.line("%s.End()", call)
	return w.out.String() + "}"
}

// labels returns the label for the whole statement, which a goto needs, and that for the
// copies of the loop, which a continue needs. Each has its colon, or is empty.
func (w *nestWriter) labels() (outside, inside string) {
	if w.nest.labeled == nil {
		return "", ""
	}
	label := w.nest.labeled.Label
	var branches []*ast.Ident
	for node := range ast.Preorder(w.fn.Body) {
		branch, ok := node.(*ast.BranchStmt)
		switch {
		case !ok || w.info.Uses[branch.Label] != w.info.Defs[label]:
		case branch.Tok == token.GOTO:
			outside = label.Name + ":\n"
		default:
			branches = append(branches, branch.Label)
		}
	}
	if branches == nil {
		return outside, ""
	}
	name := label.Name
	if outside != "" {
		name = w.names.fresh(name)
	}
	for _, branch := range branches {
		w.plain.replace(branch, name)
	}
	return outside, name + ":\n"
}

// outerVariables returns the variables of the function that some code in the nest uses, and the nest does not declare.
func (w *nestWriter) outerVariables(code ast.Node) (variables []*types.Var) {
	for node := range ast.Preorder(code) {
		name, _ := node.(*ast.Ident)
		v, ok := w.info.Uses[name].(*types.Var)
		if ok && !v.IsField() && holds(w.fn, v.Pos()) && !holds(w.nest.loop, v.Pos()) && !slices.Contains(variables, v) {
			variables = append(variables, v)
		}
	}
	return variables
}

// pinInferredTypes keeps the variables that the function declares without a type at the types that
// the program has for them. Those could change with any declaration that their first values use.
func (w *nestWriter) pinInferredTypes() {
	for _, v := range w.outerVariables(w.nest.loop) {
		if w.definitions[v] != nil {
			continue
		}
		typ := w.names.typeAt(v.Type(), w.nest.loop.Pos())
		switch {
		case typ == "":
			w.basis.addCode(w.fn)
		case hasLock(v.Type()):
			w.line("var _ *%s = &%s", typ, v.Name())
		default:
			w.line("var _ %s = %s", typ, v.Name())
		}
	}
}

func (w *nestWriter) results() {
	for i, r := range w.nest.Reductions {
		w.line("%s = %s.Result[%s](%s, %d)", r.Target, w.loop, w.typeOf(r), w.names.call, i)
	}
}

func (w *nestWriter) typeOf(r front.Reduction) string {
	typ := w.names.typeAt(r.Type, w.nest.loop.Pos())
	if typ == "" {
		w.errorf(w.nest.loop.Pos(), "the type of %s cannot be named here; reduce into a variable of type %s", r.Target, r.Type.Underlying())
	}
	return typ
}

// threaded writes the loop for a range of its turns. Its closure moves what it captures to
// the heap, so it captures copies, which are made in this branch alone.
func (w *nestWriter) threaded(label string) {
	body := loopBody(w.nest.loop)
	var copies, private []string
	for _, v := range w.outerVariables(body) {
		reduced := slices.ContainsFunc(w.nest.Reductions, func(r front.Reduction) bool { return r.Variable == v })
		whole := slices.ContainsFunc(w.nest.Reductions, func(r front.Reduction) bool { return r.Target == v.Name() })
		if !whole && !w.isShared(v) {
			copies = append(copies, v.Name())
		}
		if reduced && !whole {
			private = append(private, v.Name())
		}
	}
	n := w.names
	w.line("{")
	for _, statement := range w.nest.Turns.Setup {
		w.line("%s", statement)
	}
	w.redeclare(copies)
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
	w.line("%s%s\n%s\n}", label, w.nest.Turns.Header, w.plain.of(body))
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
