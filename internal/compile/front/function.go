package front

import (
	"go/ast"
	"go/types"
	"maps"
)

// function is a function, a method with its receiver, or a function literal with its surroundings.
type function struct {
	object    *types.Func // as declared; nil for a literal
	literal   *ast.FuncLit
	receiver  value
	variables map[*types.Var]place
	typeArgs  TypeArgs
}

func (f *function) name() string {
	if f.object == nil {
		return "a function literal"
	}
	return f.object.Name()
}

func (t *translator) closure(literal *ast.FuncLit, around *frame) *function {
	return &function{literal: literal, variables: maps.Clone(around.variables), typeArgs: around.typeArgs}
}

// functionNamed returns the declared function or method that an expression names, or nil.
func (t *translator) functionNamed(e ast.Expr) *function {
	switch e := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		return t.functionNamed(e.X)
	case *ast.IndexListExpr:
		return t.functionNamed(e.X)
	case *ast.SelectorExpr:
		switch selection := t.info.Selections[e]; {
		case selection == nil:
			return t.functionNamed(e.Sel)
		case selection.Kind() == types.MethodVal:
			return t.method(e, selection.Obj())
		case selection.Kind() == types.MethodExpr:
			t.refuse("a method expression does not compile; call the method on its receiver, as in x.%s(...)", e.Sel.Name)
		}
	case *ast.Ident:
		if object, ok := t.info.Uses[e].(*types.Func); ok {
			return &function{object: object, typeArgs: pair(object.Signature().TypeParams(), t.resolveAll(t.info.Instances[e].TypeArgs))}
		}
	}
	return nil
}

func pair(params *types.TypeParamList, args []types.Type) TypeArgs {
	pairs := TypeArgs{}
	for i, arg := range args {
		pairs[params.At(i)] = arg
	}
	return pairs
}

// method evaluates a receiver, and finds its method anew, since its type may have been a type parameter.
func (t *translator) method(e *ast.SelectorExpr, selected types.Object) *function {
	found, path, _ := types.LookupFieldOrMethod(t.typeOf(e.X), true, selected.Pkg(), selected.Name())
	method := found.(*types.Func)
	receiverType := method.Signature().Recv().Type()
	if types.IsInterface(receiverType) {
		t.refuse("%s is called through an interface, so it cannot be inlined; use a value of a concrete type, or a type parameter", method.Name())
	}
	holder := t.fieldAt(t.place(e.X), path[:len(path)-1])
	f := &function{object: method.Origin()}
	switch wants, has := hasPointerReceiver(method), is[*types.Pointer](holder.typ()); {
	case wants == has:
		f.receiver = t.load(holder)
	case wants:
		f.receiver = pointer{holder}
	default:
		f.receiver = t.load(t.follow(holder.get(t), holder.typ()))
	}
	if hasPointerReceiver(method) {
		receiverType = elemOf(receiverType)
	}
	typeArgs := types.Unalias(receiverType).(*types.Named).TypeArgs()
	f.typeArgs = pair(f.object.Signature().RecvTypeParams(), t.resolveAll(typeArgs))
	return f
}

// callee returns the function that an expression gives.
func (t *translator) callee(e ast.Expr) *function {
	v := t.expression(e)
	switch v := v.(type) {
	case *function:
		return v
	case *outer:
		if f := t.boundOnce(v); f != nil {
			return f
		}
	case unusable:
		t.reject(v, t.typeOf(e))
	}
	t.refuse("which function %s is cannot be known before the program runs, so it cannot be inlined; "+
		"call a declared function, or a function literal that is assigned to its variable just once", types.ExprString(e))
	return nil
}

// boundOnce returns the function that a variable of the marked function holds for all its life, or nil.
func (t *translator) boundOnce(o *outer) *function {
	if o.parent != nil || t.survey.addressed[o.variable] {
		return nil
	}
	switch first := ast.Unparen(t.survey.defined[o.variable]).(type) {
	case *ast.FuncLit:
		return &function{literal: first, typeArgs: t.instance}
	case *ast.Ident:
		return t.functionNamed(first)
	case *ast.SelectorExpr:
		if t.info.Selections[first] == nil {
			return t.functionNamed(first)
		}
	}
	return nil
}
