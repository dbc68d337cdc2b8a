package gen

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/strided/strided/internal/compile/digest"
)

// basis is all that a Fast function rests on: its own text, and what its nests use, however
// indirectly. What only the statements outside the nests use is still reached by name, and cannot be stale.
type basis struct {
	*pkg
	definitions map[types.Object]definition
	pins        *pins
	from        token.Pos // the function, for messages

	seen      map[types.Object]bool
	seenTypes []types.Type
	abstract  []*types.Func // the methods of interfaces that are called
	decls     []declaration
	facts     []fact
}

// declaration is one that is compared with the embedded source at the first call.
type declaration struct {
	key     string
	file    *file
	imports []string
}

// declare adds a declaration at the top level of the package.
func (b *basis) declare(object types.Object) {
	d := declaration{key: object.Name(), file: b.fileOf(object.Pos())}
	if fn := b.funcs[object]; fn != nil {
		d.key = key(fn)
	}
	if slices.ContainsFunc(b.decls, func(other declaration) bool { return other.key == d.key }) {
		return
	}
	if restriction := d.file.restriction(); restriction != "" {
		b.errorf(object.Pos(), "%s is used by a compiled loop of the function at %s, but %s %s; move it to a file that is in every build",
			d.key, b.where(b.from), d.file.name, restriction)
	}
	for _, spec := range d.file.syntax.Imports {
		if !b.usesImport(b.definitions[object], spec) {
			continue
		}
		name := ""
		if spec.Name != nil {
			name = spec.Name.Name
		}
		d.imports = append(d.imports, digest.Import(name, spec.Path.Value))
	}
	b.decls = append(b.decls, d)
}

// addNest adds a loop, and each method that a call through a type parameter in it may reach.
func (b *basis) addNest(loop ast.Stmt) {
	b.addCode(loop)
	for known := 0; known < len(b.seen); {
		known = len(b.seen)
		for _, abstract := range b.abstract {
			for _, t := range b.seenTypes {
				found, index, _ := types.LookupFieldOrMethod(t, true, abstract.Pkg(), abstract.Name())
				if b.funcs[origin(found)] != nil {
					b.addObject(origin(found))
					b.addSelection(t, found, index)
				}
			}
		}
	}
}

// addCode adds all that a piece of code uses.
func (b *basis) addCode(code ast.Node) {
	ast.Inspect(code, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.StructType:
			for _, field := range node.Fields.List {
				if !isIndirect(field.Type) { // what it leads to matters only where the field is used
					b.addCode(field.Type)
				}
			}
			return false
		case *ast.SelectorExpr:
			if s := b.info.Selections[node]; s != nil {
				b.addSelection(s.Recv(), s.Obj(), s.Index())
			}
		case *ast.Ident:
			b.addObject(b.used(node))
			for arg := range b.info.Instances[node].TypeArgs.Types() {
				b.addType(arg)
			}
		}
		if expr, ok := node.(ast.Expr); ok && b.info.Types[expr].IsValue() {
			b.addType(b.info.TypeOf(expr))
		}
		return true
	})
}

func isIndirect(typ ast.Expr) bool {
	switch typ := typ.(type) {
	case *ast.StarExpr, *ast.MapType, *ast.ChanType, *ast.FuncType, *ast.InterfaceType:
		return true
	case *ast.ArrayType:
		return typ.Len == nil
	}
	return false
}

// addSelection adds the embedded fields through which a selector goes without naming them.
func (b *basis) addSelection(receiver types.Type, selected types.Object, index []int) {
	t, path := receiver, index[:len(index)-1]
	for _, i := range path {
		field := pointee(t.Underlying()).Underlying().(*types.Struct).Field(i)
		t = field.Type()
		b.addObject(field.Origin())
		b.addType(t)
	}
	if _, isMethod := selected.(*types.Func); isMethod {
		b.pins.promotion(receiver, selected.Name(), len(path))
	}
}

func (b *basis) addObject(object types.Object) {
	if object == nil || b.seen[object] {
		return
	}
	b.seen[object] = true
	switch object := object.(type) {
	case *types.Builtin:
		b.pins.builtin(object)
	case *types.Var:
		if isTopLevel(object) {
			b.pins.variable(object)
			return
		}
		for _, function := range b.code[object] {
			b.addCode(function)
		}
	case *types.Const:
		b.addConstant(object)
	case *types.Func:
		if receiver := object.Signature().Recv(); receiver != nil && types.IsInterface(receiver.Type()) {
			b.abstract = append(b.abstract, object)
		}
	}
	if object.Pkg() != b.types || b.definitions[object] == nil {
		return
	}
	if isTopLevel(object) || b.funcs[object] != nil {
		b.declare(object)
	}
	for _, code := range b.definitions[object] {
		b.addCode(code)
	}
}

func (b *basis) addConstant(c *types.Const) {
	switch {
	case b.isForeign(c):
		b.facts = append(b.facts, b.pins.constant(c))
	case c.Pkg() != nil && (c.Pkg().Path() == "runtime" || c.Pkg().Path() == "syscall"):
		b.errorf(b.from, "a compiled loop uses %s.%s, which differs between systems; "+
			"put the value that the loop needs in a variable before it", c.Pkg().Name(), c.Name())
	}
}

func (b *basis) addType(t types.Type) {
	if slices.Contains(b.seenTypes, t) {
		return
	}
	b.seenTypes = append(b.seenTypes, t)
	if named, ok := t.(interface{ Obj() *types.TypeName }); ok {
		b.addObject(named.Obj())
		if b.isForeign(named.Obj()) {
			b.facts = append(b.facts, b.pins.foreignType(t)...)
			b.addType(meaning(t))
		}
	}
	_, isStruct := t.(*types.Struct)
	for _, part := range partsOf(t) {
		if !isStruct || isValue(part) {
			b.addType(part)
		}
	}
}

// meaning returns what an alias or a named type stands for.
func meaning(t types.Type) types.Type {
	if a, ok := t.(*types.Alias); ok {
		return a.Rhs()
	}
	return t.Underlying()
}

// isValue reports whether a type holds its contents itself.
func isValue(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Basic, *types.Array, *types.Struct:
		return true
	}
	return false
}
