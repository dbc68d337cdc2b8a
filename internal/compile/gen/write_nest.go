package gen

import (
	"cmp"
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

func (w *nestWriter) lines(statements []string) {
	for _, statement := range statements {
		w.line("%s", statement)
	}
}

// statement returns the code. program is the variable that holds the nest.
func (w *nestWriter) statement(program string) string {
	call := w.names.call
	outside, inside := w.labels()
	w.line("%s{", outside)
	w.pinInferredTypes()
	w.line("%s := %s.Bind(func(%[1]s *%[3]s.Call) {", call, program, w.loop)
	w.lines(w.nest.Bind)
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

// outerVariables returns, in the order of the source, the variables declared outside the
// nest that some code in it uses, itself or through the function literals that can be restated.
func (w *nestWriter) outerVariables(code ast.Node) (variables []*types.Var) {
	for node := range ast.Preorder(code) {
		name, _ := node.(*ast.Ident)
		v, ok := w.info.Uses[name].(*types.Var)
		if !ok || v.IsField() || !holds(w.fn, v.Pos()) || holds(w.nest.loop, v.Pos()) || holds(code, v.Pos()) {
			continue
		}
		variables = append(variables, v)
		if literal := w.restatable(v); literal != nil {
			variables = append(variables, w.outerVariables(literal)...)
		}
	}
	slices.SortFunc(variables, func(a, b *types.Var) int { return cmp.Compare(a.Pos(), b.Pos()) })
	return slices.Compact(variables)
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

// pinInferredTypes keeps the variables that the function declares without a type at the types that
// the program has for them. Those could change with any declaration that their first values use.
func (w *nestWriter) pinInferredTypes() {
	for _, v := range w.outerVariables(w.nest.loop) {
		if w.definitions[v] != nil || w.restatable(v) != nil {
			continue
		}
		typ := w.names.typeAt(v.Type(), w.nest.loop.Pos())
		switch {
		case typ == "" || w.code[v] != nil:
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
	var copies, literals, private []string
	for _, v := range w.outerVariables(body) {
		reduced := slices.ContainsFunc(w.nest.Reductions, func(r front.Reduction) bool { return r.Variable == v })
		whole := slices.ContainsFunc(w.nest.Reductions, func(r front.Reduction) bool { return r.Target == v.Name() })
		if literal := w.restatable(v); literal != nil {
			literals = append(literals, v.Name()+" := "+w.plain.of(literal))
		} else if !whole && !w.isShared(v) {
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
