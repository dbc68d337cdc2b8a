package gen

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/strided/strided/internal/compile/digest"
	"github.com/strided/strided/internal/compile/front"
)

// writer makes the generated file, whose functions come first and whose data come last.
type writer struct {
	*pkg
	names       *names
	pins        *pins
	definitions map[types.Object]definition
	loop        string // the name of that package

	functions, data strings.Builder
	embedded        map[*file]embedded
}

// embedded is a source file that the program carries.
type embedded struct {
	variable string
	summary  *digest.File
}

func newWriter(p *pkg) *writer {
	n := newNames(p)
	return &writer{
		pkg: p, names: n, pins: &pins{names: n, value: n.fresh("value")}, definitions: p.definitions(),
		loop: n.imported(front.LoopPath), embedded: map[*file]embedded{},
	}
}

// function adds a Fast function, with its nests and its source.
func (w *writer) function(pl *plan) {
	fn := pl.decl
	b := w.newBasis(fn)
	b.declare(w.info.Defs[fn.Name])
	w.pins.function(w.info.Defs[fn.Name].(*types.Func))
	fast := w.plainCopy(pl.marked)
	for i, n := range pl.nests {
		fast.replace(n.statement(), w.newNestWriter(n, pl.marked, b).statement(i+1))
	}
	for _, s := range pl.selections {
		b.addSelection(s.Recv(), s.Obj(), s.Index())
	}
	for _, name := range append(pl.calls, fn.Name) {
		fast.insert(name.End(), suffix)
	}
	number := len(pl.nests)
	for _, k := range slices.Backward(pl.kept) { // the inner ones first
		comment := "// This loop stays Go, because " + k.reason + ".\n"
		if k.whole == nil || !w.canWrite(k.whole, pl.marked) {
			fast.insert(k.loop.Pos(), comment)
			continue
		}
		number++
		nw := w.newNestWriter(k.whole, pl.marked, b)
		nw.stepwise = comment + fast.of(k.loop)
		fast.replace(k.loop, nw.statement(number))
	}
	fast.insert(fn.Body.Lbrace+1, "\n"+w.source(fn, b)+".Check();")
	fmt.Fprintf(&w.functions, "\n// %s%s is [%s] with its loops compiled.\n%s\n", fn.Name.Name, suffix, key(fn), fast.of(fn))
}

func (w *writer) newBasis(fn *ast.FuncDecl) *basis {
	return &basis{pkg: w.pkg, definitions: w.definitions, pins: w.pins, from: fn.Name.Pos(), seen: map[types.Object]bool{}}
}

// newNestWriter also adds what the nest uses to a basis.
func (w *writer) newNestWriter(n *nest, m *marked, b *basis) *nestWriter {
	b.addNest(n.loop)
	return &nestWriter{writer: w, nest: n, fn: m.decl, plain: w.plainCopy(m), basis: b}
}

// canWrite reports whether a nest could be written without a problem. It tries that in a file that it throws away.
func (w *writer) canWrite(n *nest, m *marked) bool {
	known := len(w.problems)
	defer func() { w.problems = w.problems[:known] }()
	trial := newWriter(w.pkg)
	b := trial.newBasis(m.decl)
	trial.newNestWriter(n, m, b).statement(1)
	trial.source(m.decl, b)
	return len(w.problems) == known
}

// plainCopy returns a function's text with the names that packages have in the generated file.
func (w *writer) plainCopy(m *marked) *copier {
	c := &copier{file: m.file}
	ast.Inspect(m.decl, func(node ast.Node) bool {
		name, _ := node.(*ast.Ident)
		if selector, ok := node.(*ast.SelectorExpr); ok {
			name = selector.Sel
		}
		object := w.info.Uses[name]
		if object == nil || object.Pkg() == w.types || !isTopLevel(object) {
			return true
		}
		c.replace(node, w.names.object(object))
		return false
	})
	return c
}

// source declares the variable that tells whether a function is stale, and returns its name.
func (w *writer) source(fn *ast.FuncDecl, b *basis) string {
	var files, decls, facts []string
	for _, d := range b.decls {
		e := w.embed(d.file, fn)
		if !slices.Contains(files, "&"+e.variable) {
			files = append(files, "&"+e.variable)
		}
		imports := ""
		if d.imports != nil {
			imports = fmt.Sprintf(", Imports: %#v", d.imports)
		}
		decls = append(decls, fmt.Sprintf("{Name: %q, Sum: 0x%016x%s},\n", d.key, e.summary.Decls[d.key], imports))
	}
	for _, f := range b.facts {
		facts = append(facts, fmt.Sprintf("{Name: %q, Holds: %s},\n", f.name, f.condition))
	}
	name := w.names.fresh(key(fn) + "Source")
	fmt.Fprintf(&w.data, "\nvar %s = %s.Source{\nFunc: %q,\n", name, w.loop, key(fn)+suffix)
	fmt.Fprintf(&w.data, "Files: []*%s.File{%s},\n", w.loop, strings.Join(files, ", "))
	fmt.Fprintf(&w.data, "Decls: []%s.Decl{\n%s},\n", w.loop, strings.Join(decls, ""))
	if facts != nil {
		fmt.Fprintf(&w.data, "Facts: []%s.Fact{\n%s},\n", w.loop, strings.Join(facts, ""))
	}
	w.data.WriteString("}\n")
	return name
}

// embed declares the variables for a source file, the first time that a function needs it.
func (w *writer) embed(f *file, fn *ast.FuncDecl) embedded {
	if e, done := w.embedded[f]; done {
		return e
	}
	info, err := os.Lstat(filepath.Join(w.dir, f.name))
	if err != nil || !info.Mode().IsRegular() || strings.ContainsAny(f.name, "\"'*<>?`|:;\\") {
		w.errorf(fn.Name.Pos(), "%s needs %s to be embedded; make that a regular file, not a link, with no punctuation in its name", key(fn), f.name)
	}
	base := strings.TrimSuffix(f.name, ".go")
	text := w.names.fresh(base + "Text")
	w.embedded[f] = embedded{w.names.fresh(base + "File"), digest.Scan(f.text)}
	pattern := strings.ReplaceAll(f.name, "[", "[[]")
	if strings.Contains(pattern, " ") {
		pattern = strconv.Quote(pattern)
	}
	fmt.Fprintf(&w.data, "\n//go:embed %s\nvar %s string\n", pattern, text)
	fmt.Fprintf(&w.data, "\nvar %s = %s.File{Text: &%s, Sum: 0x%016x}\n", w.embedded[f].variable, w.loop, text, digest.Text(f.text))
	return w.embedded[f]
}

// finish returns the whole file.
func (w *writer) finish() ([]byte, error) {
	for _, a := range w.names.aliases {
		fmt.Fprintf(&w.data, "\ntype %s = %s\n", a.name, a.typ)
	}
	if pins := w.pins.statements; pins != nil {
		fmt.Fprintf(&w.data, "\n// If this does not compile, the loops above are stale: run go generate.\nfunc _() {\n%s\n}\n", strings.Join(pins, "\n"))
	}
	top := header + "\n\npackage " + w.types.Name() + "\n\n"
	rest := w.functions.String() + w.data.String()
	syntax, err := parser.ParseFile(token.NewFileSet(), Output, top+rest, parser.SkipObjectResolution)
	if err != nil {
		return nil, fmt.Errorf("stridedgen has made code that is not Go, which is a bug: %w", err)
	}
	return format.Source([]byte(top + w.imports(syntax) + rest))
}

// imports returns the declaration of the packages that the code uses.
func (w *writer) imports(code *ast.File) string {
	used := map[string]bool{}
	for node := range ast.Preorder(code) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok {
				used[name.Name] = true
			}
		}
	}
	standard, others := "_ \"embed\"\n", ""
	for _, path := range slices.Sorted(maps.Keys(w.names.imports)) {
		name := w.names.imports[path]
		spec := strconv.Quote(path) + "\n"
		if !strings.HasSuffix("/"+path, "/"+name) || name != w.names.packageName(path) {
			spec = name + " " + spec
		}
		switch {
		case !used[name]:
		case w.isStandard(path):
			standard += spec
		default:
			others += spec
		}
	}
	return "import (\n" + standard + "\n" + others + ")\n"
}
