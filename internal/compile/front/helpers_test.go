package front

import (
	"go/ast"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

var loadTestdata = sync.OnceValues(func() ([]*packages.Package, error) {
	return packages.Load(&packages.Config{Mode: packages.LoadSyntax}, "./testdata/corpus", "./testdata/golden", "./testdata/refused")
})

// sample is a package in testdata.
type sample struct {
	*packages.Package
	front *Package
}

func loadSample(t *testing.T, folder string) sample {
	t.Helper()
	if testing.Short() {
		t.Skip("needs the go command")
	}
	loaded, err := loadTestdata()
	require.NoError(t, err)
	for _, p := range loaded {
		if path.Base(p.PkgPath) == folder {
			return sample{p, NewPackage(p.Fset, p.Syntax, p.Types, p.TypesInfo)}
		}
	}
	require.FailNow(t, "no package in testdata/"+folder)
	return sample{}
}

// marked yields the functions that have a mark, with the last loop at the top level of each.
func (s sample) marked(yield func(function *ast.FuncDecl, loop ast.Stmt) bool) {
	for _, file := range s.Syntax {
		for _, declaration := range file.Decls {
			function, ok := declaration.(*ast.FuncDecl)
			if ok && mark(function) != "" && !yield(function, lastLoop(function)) {
				return
			}
		}
	}
}

// mark returns what follows //nest: in the last line of the comment of a function.
func mark(function *ast.FuncDecl) string {
	if function.Doc == nil {
		return ""
	}
	_, text, _ := strings.Cut(function.Doc.List[len(function.Doc.List)-1].Text, "//nest:")
	return text
}

func lastLoop(function *ast.FuncDecl) (loop ast.Stmt) {
	for _, s := range function.Body.List {
		switch inner, _ := unlabel(s); inner.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			loop = s
		}
	}
	return loop
}

func (s sample) translate(function *ast.FuncDecl, loop ast.Stmt) (*Nest, error) {
	return s.front.Translate(function, nil, loop, Names{Call: "call", Lo: "partLo", Hi: "partHi", Import: path.Base})
}
