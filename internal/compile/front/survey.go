package front

import (
	"go/ast"
	"go/token"
	"go/types"
)

// survey is what the marked function does with its variables outside the loop.
type survey struct {
	names     map[string]bool         // of all its identifiers
	addressed map[*types.Var]bool     // a pointer or a slice may lead into it
	captured  map[*types.Var]bool     // a function literal uses it
	defined   map[*types.Var]ast.Expr // its first value, unless it is assigned again
}

func (j *job) takeSurvey() {
	j.survey = survey{map[string]bool{}, map[*types.Var]bool{}, map[*types.Var]bool{}, map[*types.Var]ast.Expr{}}
	ast.Inspect(j.function, func(node ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok {
			j.survey.names[name.Name] = true
		}
		return true
	})
	ast.Inspect(j.function, func(node ast.Node) bool {
		j.surveyNode(node)
		return node != j.loop
	})
}

func (j *job) surveyNode(node ast.Node) {
	switch node := node.(type) {
	case *ast.UnaryExpr:
		if node.Op == token.AND {
			j.survey.addressed[j.holder(node.X)] = true
		}
	case *ast.SliceExpr:
		if typ := j.info.TypeOf(node.X); typ != nil && is[*types.Array](typ) {
			j.survey.addressed[j.holder(node.X)] = true
		}
	case *ast.SelectorExpr:
		selection := j.info.Selections[node]
		if selection != nil && selection.Kind() == types.MethodVal && !is[*types.Pointer](selection.Recv()) && hasPointerReceiver(selection.Obj().(*types.Func)) {
			j.survey.addressed[j.holder(node.X)] = true
		}
	case *ast.FuncLit:
		if !within(j.loop.Pos(), node) {
			j.surveyCaptures(node)
		}
	case *ast.AssignStmt:
		for i, left := range node.Lhs {
			j.surveyAssignment(left, i, len(node.Lhs), node.Rhs)
		}
	case *ast.ValueSpec:
		for i, name := range node.Names {
			j.surveyAssignment(name, i, len(node.Names), node.Values)
		}
	case *ast.RangeStmt:
		delete(j.survey.defined, j.holder(node.Key))
		delete(j.survey.defined, j.holder(node.Value))
	}
}

func (j *job) surveyCaptures(literal *ast.FuncLit) {
	ast.Inspect(literal, func(node ast.Node) bool {
		name, _ := node.(*ast.Ident)
		if v, ok := j.info.Uses[name].(*types.Var); ok && !within(v.Pos(), literal) {
			j.survey.captured[v] = true
		}
		return true
	})
}

// surveyAssignment notes that left, which is number i of count, is given its part of values.
func (j *job) surveyAssignment(left ast.Expr, i, count int, values []ast.Expr) {
	name, _ := left.(*ast.Ident)
	if v, ok := j.info.Defs[name].(*types.Var); ok && len(values) == count {
		j.survey.defined[v] = values[i]
	}
	delete(j.survey.defined, j.holder(left))
}

// holder returns the variable whose own memory an expression names, or nil.
func (j *job) holder(e ast.Expr) *types.Var {
	var whole ast.Expr
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, _ := j.info.Uses[e].(*types.Var)
		return v
	case *ast.SelectorExpr:
		whole = e.X
	case *ast.IndexExpr:
		whole = e.X
	default:
		return nil
	}
	if typ := j.info.TypeOf(whole); typ == nil || is[*types.Pointer](typ) || is[*types.Slice](typ) {
		return nil
	}
	return j.holder(whole)
}

func within(pos token.Pos, node ast.Node) bool { return node.Pos() <= pos && pos < node.End() }

func hasPointerReceiver(method *types.Func) bool {
	return is[*types.Pointer](method.Signature().Recv().Type())
}
