package gen

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
)

// pkg is the user's package, without the generated file.
type pkg struct {
	dir, path, goVersion string
	modules              []string // its own, and those of its imports

	fset   *token.FileSet
	files  []*file // all in the folder, by name
	marked []*marked

	types *types.Package
	info  *types.Info
	funcs map[types.Object]*ast.FuncDecl // those that the user wrote
	// code has the declaration of each function, and all that is assigned to each variable of a function type.
	code map[types.Object][]ast.Node
	// fast has the Fast form of each marked function.
	fast map[types.Object]types.Object

	problems []problem
	broken   bool // it does not compile, so nothing more can be learnt
}

// file is a source file. Its syntax goes on past its text, with a stub for each Fast function.
type file struct {
	name   string
	text   string
	syntax *ast.File
	built  bool // it is part of the package on this machine
}

// readFolder parses every Go file, built or not, and finds the marks.
func readFolder(dir string) (*pkg, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	// The errors of this listing come from the old output, or are found again later.
	listed, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedFiles | packages.NeedModule}, ".")
	if err != nil {
		return nil, err
	}
	if len(listed) != 1 {
		return nil, fmt.Errorf("%s is not a package of a module; run go mod init", dir)
	}
	p := &pkg{dir: dir, path: listed[0].PkgPath, fset: token.NewFileSet()}
	if module := listed[0].Module; module != nil && module.GoVersion != "" {
		p.goVersion = "go" + module.GoVersion
		p.modules = append(p.modules, module.Path)
	}
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || name == Output || filepath.Ext(name) != ".go" || name[0] == '.' || name[0] == '_' {
			continue
		}
		built := slices.ContainsFunc(listed[0].GoFiles, func(path string) bool { return filepath.Base(path) == name })
		if err := p.read(name, built); err != nil {
			return nil, err
		}
	}
	if len(listed[0].GoFiles) == 0 && len(listed[0].Errors) > 0 && len(p.problems) == 0 {
		return nil, errors.New(listed[0].Errors[0].Msg)
	}
	p.refuseTakenNames()
	return p, nil
}

func (p *pkg) read(name string, built bool) error {
	path := filepath.Join(p.dir, name)
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	f := &file{name: name, text: string(text), built: built}
	f.syntax, err = parseWithStubs(p.fset, path, text)
	p.files = append(p.files, f)
	p.findMarks(f)
	if list, found := errors.AsType[scanner.ErrorList](err); found && built {
		p.broken = true
		for _, each := range list {
			p.problems = append(p.problems, problem{each.Pos, "syntax error: " + each.Msg})
		}
	}
	return nil
}

// parseWithStubs parses a file as if it went on to declare the Fast forms of its marked functions.
func parseWithStubs(fset *token.FileSet, path string, text []byte) (*ast.File, error) {
	const mode = parser.ParseComments | parser.SkipObjectResolution
	syntax, err := parser.ParseFile(fset, path, text, mode)
	if err != nil {
		return syntax, err
	}
	offset := fset.File(syntax.FileStart).Offset
	var stubs []byte
	for _, decl := range syntax.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && hasMark(fn) {
			cut := offset(fn.Name.End())
			stubs = fmt.Appendf(stubs, "\n%s%s%s { for {} }", text[offset(fn.Pos()):cut], suffix, text[cut:offset(fn.Type.End())])
		}
	}
	if stubs == nil {
		return syntax, nil
	}
	return parser.ParseFile(fset, path, slices.Concat(text, stubs), mode)
}

// position ignores //line comments.
func (p *pkg) position(pos token.Pos) token.Position { return p.fset.PositionFor(pos, false) }

// where returns a file's name and a line, the same on every machine.
func (p *pkg) where(pos token.Pos) string {
	at := p.position(pos)
	return filepath.Base(at.Filename) + ":" + strconv.Itoa(at.Line)
}

// fileOf returns nil for a position in another package.
func (p *pkg) fileOf(pos token.Pos) *file {
	for _, f := range p.files {
		if f.syntax.FileStart <= pos && pos <= f.syntax.FileEnd {
			return f
		}
	}
	return nil
}

func (f *file) offset(pos token.Pos) int { return int(pos - f.syntax.FileStart) }

func (f *file) inStub(pos token.Pos) bool { return f.offset(pos) > len(f.text) }

func (f *file) isTest() bool { return strings.HasSuffix(f.name, "_test.go") }

// restriction says why a file is not in every build of its package, or returns "".
func (f *file) restriction() string {
	if f.isTest() {
		return "is a test file"
	}
	for _, group := range f.syntax.Comments {
		for _, comment := range group.List {
			if comment.Pos() < f.syntax.Package && (constraint.IsGoBuild(comment.Text) || constraint.IsPlusBuild(comment.Text)) {
				return "has a build constraint"
			}
		}
	}
	nowhere := build.Context{GOOS: "none", GOARCH: "none", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	if everywhere, _ := nowhere.MatchFile("", f.name); !everywhere {
		return "has a build constraint in its name"
	}
	if slices.ContainsFunc(f.syntax.Imports, func(spec *ast.ImportSpec) bool { return importPath(spec) == "C" }) {
		return "uses cgo"
	}
	return ""
}

// builtSyntax returns the files that make up the package.
func (p *pkg) builtSyntax() (syntax []*ast.File) {
	for _, f := range p.files {
		if f.built {
			syntax = append(syntax, f.syntax)
		}
	}
	return syntax
}

func importPath(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value)
	return path
}
