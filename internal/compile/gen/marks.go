package gen

import (
	"go/ast"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/strided/strided/internal/compile/digest"
)

const mark = "//strided:compile"

// nearMark matches a comment that was surely meant as the mark.
var nearMark = regexp.MustCompile(`(?i)^/[/*]+\s*(go:)?str[a-z]*(\s*[:.]\s*comp[a-z]*|[ _-]compile)\s*(\*/)?\s*$`)

// marked is a function that has the mark.
type marked struct {
	file    *file
	decl    *ast.FuncDecl
	refused bool
}

func isMark(c *ast.Comment) bool { return strings.TrimSpace(c.Text) == mark }

func hasMark(fn *ast.FuncDecl) bool { return fn.Doc != nil && slices.ContainsFunc(fn.Doc.List, isMark) }

// findMarks lists the marked functions of a file, and reports the marks that are wrong.
func (p *pkg) findMarks(f *file) {
	docs := map[*ast.CommentGroup]bool{}
	for _, decl := range f.syntax.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && hasMark(fn) {
			docs[fn.Doc] = true
			reason := unfit(f, fn)
			if reason != "" {
				p.errorf(fn.Name.Pos(), "cannot compile %s: %s", fn.Name.Name, reason)
			}
			if f.built {
				p.marked = append(p.marked, &marked{f, fn, reason != ""})
			}
		}
	}
	for _, group := range f.syntax.Comments {
		for _, c := range group.List {
			switch {
			case isMark(c) && docs[group]:
			case isMark(c):
				p.errorf(c.Pos(), "misplaced %s: put it on the line right above the declaration of a function or a method", mark)
			case strings.HasPrefix(c.Text, "//strided:"):
				p.errorf(c.Pos(), "unknown directive %s: the only one is %s, alone on its line", strings.TrimSpace(c.Text), mark)
			case nearMark.MatchString(c.Text):
				p.errorf(c.Pos(), "misspelt mark: write exactly %s", mark)
			}
		}
	}
}

// unfit says why a function cannot have a Fast form, or returns "".
func unfit(f *file, fn *ast.FuncDecl) string {
	restriction := f.restriction()
	switch {
	case restriction != "":
		return f.name + " " + restriction + "; move the function to a file that is in every build"
	case fn.Body == nil:
		return "it has no body; remove the mark"
	case fn.Name.Name == "_" || fn.Name.Name == "init" && fn.Recv == nil:
		return "nothing can call it; move its loops to a function with another name, and mark that"
	}
	return ""
}

// key returns the name of a function or a method, as package digest has it.
func key(fn *ast.FuncDecl) string {
	if fn.Recv == nil || len(fn.Recv.List) == 0 {
		return fn.Name.Name
	}
	for node := range ast.Preorder(fn.Recv.List[0].Type) {
		if typ, ok := node.(*ast.Ident); ok {
			return digest.Method(typ.Name, fn.Name.Name)
		}
	}
	return fn.Name.Name
}

// declared yields the key and the name of all that the user declares at the top of a file, but for imports.
func (f *file) declared() iter.Seq2[string, *ast.Ident] {
	return func(yield func(string, *ast.Ident) bool) {
		more := true
		give := func(key string, name *ast.Ident) { more = more && (f.inStub(name.Pos()) || yield(key, name)) }
		ast.Inspect(f.syntax, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.File, *ast.GenDecl:
				return true
			case *ast.FuncDecl:
				give(key(node), node.Name)
			case *ast.TypeSpec:
				give(node.Name.Name, node.Name)
			case *ast.ValueSpec:
				for _, name := range node.Names {
					give(name.Name, name)
				}
			}
			return false
		})
	}
}

// refuseTakenNames reports what the user has declared under the name of a Fast function, in any build.
func (p *pkg) refuseTakenNames() {
	for _, f := range p.files {
		for taken, name := range f.declared() {
			for _, m := range p.marked {
				if taken == key(m.decl)+suffix && f.syntax.Name.Name == m.file.syntax.Name.Name {
					p.errorf(name.Pos(), "%s is the name that the compiled form of %s needs; rename one of them", taken, key(m.decl))
				}
			}
		}
	}
}
