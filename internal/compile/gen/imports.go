package gen

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// importer has the packages that the user's one imports.
type importer struct {
	dir    string
	loaded []*packages.Package
}

// loadImports asks the go command for compiled packages. Those that do not compile, and all
// under NeedSyntax, are read from source, with stubs in place of their generated files.
func (p *pkg) loadImports(files []*ast.File, mode packages.LoadMode) (importer, error) {
	var paths []string
	for _, f := range files {
		for _, spec := range f.Imports {
			paths = append(paths, importPath(spec))
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == "C" })
	if len(paths) == 0 {
		return importer{}, nil
	}
	loaded, err := packages.Load(&packages.Config{
		Dir:  p.dir,
		Fset: p.fset,
		Mode: mode | packages.NeedName | packages.NeedImports | packages.NeedTypes | packages.NeedModule,
		ParseFile: func(fset *token.FileSet, path string, text []byte) (*ast.File, error) {
			if filepath.Base(path) == Output {
				return parser.ParseFile(fset, path, text, parser.PackageClauseOnly)
			}
			return parseWithStubs(fset, path, text)
		},
	}, paths...)
	for _, each := range loaded {
		if each.Module != nil {
			p.modules = append(p.modules, each.Module.Path)
		}
	}
	return importer{p.dir, loaded}, err
}

func (im importer) Import(path string) (*types.Package, error) {
	i := slices.IndexFunc(im.loaded, func(each *packages.Package) bool { return each.PkgPath == path })
	if i < 0 {
		return nil, errors.New("the go command does not know it")
	}
	found := im.loaded[i]
	for _, err := range found.Errors {
		if found.Name == "" || err.Kind != packages.ListError {
			words := strings.Fields(strings.TrimPrefix(im.cause(path, err).Error(), "-: "))
			return nil, errors.New(strings.Join(words, " "))
		}
	}
	return found.Types, nil
}

// cause prefers the error of a missing package, however far down, to the errors that follow from it.
func (im importer) cause(path string, err packages.Error) packages.Error {
	graph, _ := packages.Load(&packages.Config{Dir: im.dir, Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps}, path)
	for each := range packages.Postorder(graph) {
		if each.Name == "" && len(each.Errors) > 0 {
			return each.Errors[0]
		}
	}
	return err
}
