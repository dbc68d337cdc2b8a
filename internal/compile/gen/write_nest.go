package gen

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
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
	// stepwise is the loop as Go around nests of its own, if it may run so.
	stepwise string

	out strings.Builder
}

func (w *nestWriter) line(format string, args ...any) { fmt.Fprintf(&w.out, format+"\n", args...) }

func (w *nestWriter) lines(statements []string) {
	for _, statement := range statements {
		w.line("%s", statement)
	}
}

// statement returns the code. number counts the nests of the function from 1.
func (w *nestWriter) statement(number int) string {
	call := w.names.call
	outside, inside := w.labels()
	w.line("%s{", outside)
	w.pinInferredTypes()
	w.begin(number)
	run := "Run"
	if w.stepwise != "" {
		run = "Sweep"
	}
	w.line("switch %s.%s() {", call, run)
	w.line("case %s.Compiled:", w.loop)
	w.results()
	switch {
	case w.stepwise != "":
		w.line("case %s.Stepwise:\n%s", w.loop, w.stepwise)
	case !slices.ContainsFunc(w.nest.Reductions, func(r front.Reduction) bool { return w.isShared(r.Variable) }):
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

// begin declares the call, which in a generic function is of the variant for the type arguments.
func (w *nestWriter) begin(number int) {
	if first := w.nest.variants[0]; len(first.instance) == 0 {
		w.bind(":=", first, number)
		return
	}
	reflect := w.names.imported("reflect")
	w.line("var %s *%s.Call", w.names.call, w.loop)
	w.line("switch {")
	for _, v := range w.nest.variants {
		var tests []string
		for _, arg := range v.instance {
			tests = append(tests, fmt.Sprintf("%[1]s.TypeFor[%s]().Kind() == %[1]s.%[3]s", reflect, arg.param.Obj().Name(), arg.kind()))
		}
		w.line("case %s:", strings.Join(tests, " && "))
		w.bind("=", v, number)
	}
	w.line("default:")
	w.line("panic(%q)", "strided: "+key(w.fn)+suffix+" is stale: a constraint has changed since it was generated; run go generate")
	w.line("}")
}

// bind declares the variable that holds a program, and starts a call of that.
func (w *nestWriter) bind(assign string, v variant, number int) {
	var kinds, typeArgs string
	for _, arg := range v.instance {
		kinds += arg.kind()
		typeArgs += fmt.Sprintf(" with %s = %s", arg.param, arg.typ)
	}
	name := w.names.fresh(key(w.fn) + kinds + "Nest" + strconv.Itoa(number))
	text := v.Program.String()
	quoted := "`" + text + "`"
	if !strconv.CanBackquote(strings.ReplaceAll(text, "\n", "")) {
		quoted = strconv.Quote(text)
	}
	where := key(w.fn) + typeArgs + " at " + w.where(w.nest.loop.Pos())
	fmt.Fprintf(&w.data, "\nvar %s = %s.Nest{Where: %q, Program: %s}\n", name, w.loop, where, quoted)

	w.line("%s %s %s.Bind(func(%[1]s *%[4]s.Call) {", w.names.call, assign, name, w.loop)
	w.lines(v.Bind)
	w.line("})")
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
	at := w.nest.loop.Pos()
	target, err := types.Eval(w.fset, w.types, at, r.Target)
	if err != nil {
		w.errorf(at, "stridedgen has made code that is not Go, which is a bug: %v", err)
		return ""
	}
	typ := w.names.typeAt(target.Type, at)
	if typ == "" {
		w.errorf(at, "the type of %s cannot be named here; reduce into a variable of type %s", r.Target, target.Type.Underlying())
	}
	return typ
}
