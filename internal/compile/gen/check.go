package gen

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/strided/strided/internal/compile/front"
)

// checkTypes reports the package's type errors as problems, and links each marked function to its stub.
func (p *pkg) checkTypes() error {
	known := len(p.problems)
	if err := p.check(0); err != nil {
		return err
	}
	// go generate goes by the alphabet, so an imported package may not have its Fast functions yet.
	if slices.ContainsFunc(p.problems[known:], func(each problem) bool { return strings.Contains(each.reason, suffix) }) {
		p.problems, p.broken = p.problems[:known], false
		return p.check(packages.NeedSyntax)
	}
	return nil
}

func (p *pkg) check(mode packages.LoadMode) error {
	syntax := p.builtSyntax()
	imports, err := p.loadImports(syntax, mode)
	if err != nil {
		return err
	}
	p.info = &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Instances:    map[*ast.Ident]types.Instance{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		Scopes:       map[ast.Node]*types.Scope{},
		FileVersions: map[*ast.File]string{},
	}
	config := types.Config{
		Importer:    imports,
		GoVersion:   p.goVersion,
		Sizes:       front.Sizes,
		FakeImportC: true,
		Error:       p.typeError,
	}
	p.types, _ = config.Check(p.path, p.fset, syntax, p.info) // each error has gone to typeError
	if !p.broken {
		p.indexFunctions()
	}
	return nil
}

func (p *pkg) typeError(err error) {
	e, _ := errors.AsType[types.Error](err)
	f := p.fileOf(e.Pos)
	inStub := f != nil && f.inStub(e.Pos)
	switch {
	case strings.HasPrefix(e.Msg, "\t"): // goes on from the last one
		return
	case !inStub:
		p.errorf(e.Pos, "%s", e.Msg)
	default:
		// A stub has a signature's errors over again, or it clashes with a field.
		if m := p.markedOfStub(f, e.Pos); m != nil && strings.HasPrefix(e.Msg, "field and method") {
			p.errorf(m.decl.Name.Pos(), "the compiled form of %s needs the name %s%s, which a field has; rename one of them",
				key(m.decl), m.decl.Name.Name, suffix)
		}
	}
	p.broken = p.broken || len(p.problems) > 0
}

// markedOfStub returns the function whose stub holds a position, or nil.
func (p *pkg) markedOfStub(f *file, pos token.Pos) *marked {
	for _, decl := range f.syntax.Decls {
		stub, ok := decl.(*ast.FuncDecl)
		for _, m := range p.marked {
			if ok && holds(stub, pos) && key(stub) == key(m.decl)+suffix {
				return m
			}
		}
	}
	return nil
}

func (p *pkg) indexFunctions() {
	p.funcs = map[types.Object]*ast.FuncDecl{}
	stubs := map[string]types.Object{}
	for _, f := range p.files {
		for _, decl := range f.syntax.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			switch {
			case !ok || !f.built:
			case f.inStub(fn.Pos()):
				stubs[key(fn)] = p.info.Defs[fn.Name]
			default:
				p.funcs[p.info.Defs[fn.Name]] = fn
			}
		}
	}
	p.code = p.functionCode()
	p.fast = map[types.Object]types.Object{}
	for _, m := range p.marked {
		p.fast[p.info.Defs[m.decl.Name]] = stubs[key(m.decl)+suffix]
	}
}

// used returns what a name refers to, as it was declared, or nil.
func (p *pkg) used(name *ast.Ident) types.Object { return origin(p.info.Uses[name]) }

// origin leads from a member of an instance of a generic type to its declaration.
func origin(object types.Object) types.Object {
	switch object := object.(type) {
	case *types.Func:
		return object.Origin()
	case *types.Var:
		return object.Origin()
	}
	return object
}

func (p *pkg) isStandard(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return !strings.Contains(first, ".") && !slices.ContainsFunc(p.modules, func(module string) bool { return within(path, module) })
}

// isForeign reports whether something is declared in a package that may change, other than the user's one.
func (p *pkg) isForeign(object types.Object) bool {
	from := object.Pkg()
	return from != nil && from != p.types && from.Path() != front.RootPath && !p.isStandard(from.Path())
}

func within(path, parent string) bool { return strings.HasPrefix(path+"/", parent+"/") }

func isTopLevel(object types.Object) bool {
	return object.Pkg() != nil && object.Parent() == object.Pkg().Scope()
}
