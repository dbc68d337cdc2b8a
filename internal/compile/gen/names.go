package gen

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/strided/strided/internal/compile/front"
)

// names hands out the names that the generated file declares. None hides a name
// of the user's, and none is hidden in any marked function.
type names struct {
	p           *pkg
	taken       map[string]bool
	userImports map[string]bool   // no declaration of the package may have these names
	imports     map[string]string // by path
	aliases     []alias

	call, part, lo, hi string
}

// alias is a second name for a type whose own name is hidden somewhere.
type alias struct{ name, typ string }

func newNames(p *pkg) *names {
	n := &names{p: p, taken: map[string]bool{"init": true, "main": true}, userImports: map[string]bool{}, imports: map[string]string{}}
	for _, name := range types.Universe.Names() {
		n.taken[name] = true
	}
	for _, f := range p.files {
		if f.syntax.Name.Name == p.types.Name() {
			n.takeNamesOf(f)
		}
	}
	for _, m := range p.marked {
		n.taken[m.decl.Name.Name+suffix] = true
		for node := range ast.Preorder(m.decl) {
			if name, ok := node.(*ast.Ident); ok {
				_, declares := p.info.Defs[name]
				n.taken[name.Name] = n.taken[name.Name] || declares
			}
		}
	}
	n.call, n.part, n.lo, n.hi = n.fresh("call"), n.fresh("part"), n.fresh("lo"), n.fresh("hi")
	return n
}

func (n *names) takeNamesOf(f *file) {
	for key := range f.declared() {
		n.taken[key] = true
	}
	for _, spec := range f.syntax.Imports {
		n.userImports[n.packageName(importPath(spec))] = true
		if spec.Name != nil {
			n.userImports[spec.Name.Name] = true
		}
	}
}

func (n *names) forNests() front.Names {
	return front.Names{Call: n.call, Lo: n.lo, Hi: n.hi, Import: n.imported}
}

// fresh returns a new name that is not exported, and is like the wish.
func (n *names) fresh(wish string) string {
	letters := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' {
			return r
		}
		return -1
	}, wish))
	letters[0] = unicode.ToLower(letters[0])
	if !token.IsIdentifier(string(letters)) || token.IsExported(string(letters)) {
		letters = append([]rune("x"), letters...)
	}
	return n.take(string(letters), n.userImports)
}

func (n *names) take(wish string, avoid map[string]bool) string {
	name := wish
	for i := 2; n.taken[name] || avoid[name]; i++ {
		name = wish + strconv.Itoa(i)
	}
	n.taken[name] = true
	return name
}

// temporary matches the names that package front declares, with or without their number.
var temporary = regexp.MustCompile(`^v[0-9]*$`)

// imported returns the name of a package in the generated file.
func (n *names) imported(path string) string {
	if n.imports[path] == "" {
		wish := n.packageName(path)
		if temporary.MatchString(wish) || !token.IsIdentifier(wish) {
			wish = "pkg"
		}
		n.imports[path] = n.take(wish, nil)
	}
	return n.imports[path]
}

func (n *names) packageName(importPath string) string {
	for _, each := range n.p.types.Imports() {
		if each.Path() == importPath {
			return each.Name()
		}
	}
	return path.Base(importPath)
}

func (n *names) qualifier(from *types.Package) string {
	if from == n.p.types {
		return ""
	}
	return n.imported(from.Path())
}

// object returns the name of something at the top level of a package.
func (n *names) object(o types.Object) string {
	return strings.TrimPrefix(n.qualifier(o.Pkg())+"."+o.Name(), ".")
}

// typ returns Go code for a type at the top level, or "" if it has no name there.
func (n *names) typ(t types.Type) string { return n.typeAt(t, token.NoPos) }

// typeAt returns Go code for a type at a place in a marked function, or "" if it cannot be named.
func (n *names) typeAt(t types.Type, at token.Pos) string {
	if n.canName(t, at) {
		return types.TypeString(t, n.qualifier)
	}
	if !at.IsValid() || !n.canName(t, token.NoPos) {
		return ""
	}
	text := n.typ(t)
	for _, a := range n.aliases {
		if a.typ == text {
			return a.name
		}
	}
	n.aliases = append(n.aliases, alias{n.fresh("hiddenType"), text})
	return n.aliases[len(n.aliases)-1].name
}

func (n *names) canName(t types.Type, at token.Pos) bool {
	can := true
	switch t := t.(type) {
	case *types.Basic:
		can = t.Kind() == types.UnsafePointer || n.visible(types.Universe.Lookup(t.Name()), at)
	case interface{ Obj() *types.TypeName }:
		can = n.visible(t.Obj(), at)
	case *types.Struct:
		for field := range t.Fields() {
			can = can && (field.Exported() || field.Pkg() == n.p.types)
		}
	case *types.Interface:
		can = t.Empty()
	}
	for _, part := range partsOf(t) {
		can = can && n.canName(part, at)
	}
	return can
}

// visible reports whether generated code can name something at a place, or at the top level.
func (n *names) visible(o types.Object, at token.Pos) bool {
	switch {
	case o == nil:
		return false
	case o.Pkg() != nil && o.Pkg() != n.p.types:
		parent, _, internal := strings.Cut(o.Pkg().Path()+"/", "/internal/")
		return o.Exported() && isTopLevel(o) && (!internal || within(n.p.path, parent))
	case at.IsValid():
		return n.p.lookUp(o.Name(), at) == o
	}
	_, found := n.p.types.Scope().LookupParent(o.Name(), token.NoPos)
	return found == o
}

// partsOf returns the types that are written out in a type.
func partsOf(t types.Type) (parts []types.Type) {
	switch t := t.(type) {
	case interface{ TypeArgs() *types.TypeList }:
		for arg := range t.TypeArgs().Types() {
			parts = append(parts, arg)
		}
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	case *types.Signature:
		return []types.Type{t.Params(), t.Results()}
	case *types.Tuple:
		for v := range t.Variables() {
			parts = append(parts, v.Type())
		}
	case *types.Struct:
		for field := range t.Fields() {
			parts = append(parts, field.Type())
		}
	}
	return parts
}
