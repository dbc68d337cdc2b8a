package gen

import (
	"go/ast"
	"go/token"
	"go/types"
)

// definition is the syntax that gives a name of the package its meaning: a whole function,
// the type and the value of a constant, or the type of a variable or a field where that is written out.
type definition []ast.Node

func (p *pkg) definitions() map[types.Object]definition {
	all := map[types.Object]definition{}
	define := func(names []*ast.Ident, typ ast.Expr, values []ast.Expr) {
		for i, name := range names {
			var d definition
			if typ != nil {
				d = append(d, typ)
			}
			if i < len(values) {
				d = append(d, values[i])
			}
			all[p.info.Defs[name]] = d
		}
	}
	for _, f := range p.builtSyntax() {
		var repeated *ast.ValueSpec
		ast.PreorderStack(f, nil, func(node ast.Node, around []ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				all[p.info.Defs[node.Name]] = definition{node}
			case *ast.TypeSpec:
				all[p.info.Defs[node.Name]] = definition{node}
			case *ast.Field:
				define(p.namesOf(node), node.Type, nil)
			case *ast.ValueSpec:
				if around[len(around)-1].(*ast.GenDecl).Tok == token.VAR {
					define(node.Names, node.Type, nil)
					break
				}
				if node.Values != nil {
					repeated = node
				}
				define(node.Names, repeated.Type, repeated.Values)
			}
			return true
		})
	}
	return all
}

// namesOf returns the names that a field declares, also if it is embedded.
func (p *pkg) namesOf(field *ast.Field) []*ast.Ident {
	if field.Names != nil {
		return field.Names
	}
	for node := range ast.Preorder(field.Type) {
		if name, ok := node.(*ast.Ident); ok && p.info.Defs[name] != nil && p.info.Uses[name] != nil {
			return []*ast.Ident{name}
		}
	}
	return nil
}

func (p *pkg) usesImport(d definition, spec *ast.ImportSpec) bool {
	for _, code := range d {
		for node := range ast.Preorder(code) {
			name, _ := node.(*ast.Ident)
			if object := p.info.Uses[name]; object != nil && isTopLevel(object) && object.Pkg().Path() == importPath(spec) {
				return true
			}
		}
	}
	return false
}

// functionCode returns what [pkg.code] holds.
func (p *pkg) functionCode() map[types.Object][]ast.Node {
	code := map[types.Object][]ast.Node{}
	for object, fn := range p.funcs {
		code[object] = []ast.Node{fn}
	}
	for _, f := range p.builtSyntax() {
		for node := range ast.Preorder(f) {
			p.eachAssignment(node, func(variable types.Object, value ast.Expr) {
				if _, isFunc := variable.Type().Underlying().(*types.Signature); isFunc {
					code[variable] = append(code[variable], value)
				}
			})
		}
	}
	return code
}

// eachAssignment calls visit for each whole variable to which a node gives a value.
func (p *pkg) eachAssignment(node ast.Node, visit func(variable types.Object, value ast.Expr)) {
	var targets, values []ast.Expr
	switch node := node.(type) {
	case *ast.AssignStmt:
		targets, values = node.Lhs, node.Rhs
	case *ast.ValueSpec:
		values = node.Values
		for _, name := range node.Names {
			targets = append(targets, name)
		}
	}
	for i, target := range targets {
		if name, ok := target.(*ast.Ident); ok && len(values) > 0 && p.info.ObjectOf(name) != nil {
			visit(p.info.ObjectOf(name), values[min(i, len(values)-1)])
		}
	}
}
