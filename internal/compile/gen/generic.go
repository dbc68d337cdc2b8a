package gen

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/strided/strided/internal/compile/front"
)

// maxVariants limits the size of the generated file.
const maxVariants = 64

// variant is a nest for one choice of type arguments. A function that is not generic has one, with none.
type variant struct {
	*front.Nest
	instance instance
}

// instance has an argument for each type parameter that can stand only for numbers.
type instance []typeArg

// typeArg stands for all the types whose underlying type is typ, since one program serves them all.
type typeArg struct {
	param *types.TypeParam
	typ   *types.Basic
}

// kind returns the name of the type's [reflect.Kind].
func (a typeArg) kind() string { return strings.ToUpper(a.typ.Name()[:1]) + a.typ.Name()[1:] }

// translate fills in the variants of a nest. Its error is a [*front.Error].
func (c *chooser) translate(fn *ast.FuncDecl, n *nest) error {
	refusal := func(reason string) error { return &front.Error{Pos: c.fset.Position(n.loop.Pos()), Reason: reason} }
	all := c.instances(fn, n.loop)
	if len(all) > maxVariants {
		return refusal(fmt.Sprintf("it needs a program for each of more than %d choices of type arguments; constrain them to the types that you use", maxVariants))
	}
	for _, each := range all {
		typeArgs := front.TypeArgs{}
		for _, arg := range each {
			typeArgs[arg.param] = arg.typ
		}
		translated, err := c.front.Translate(fn, typeArgs, n.statement(), c.names)
		if err != nil {
			return err
		}
		n.variants = append(n.variants, variant{translated, each})
		n.Nest = n.variants[0].Nest
		if !shareGoCode(n.Nest, translated) {
			return refusal("its header or its reductions differ from one type argument to another; work out the bounds as ints before the loop, or mark a function for each type")
		}
	}
	return nil
}

// shareGoCode reports whether two nests differ only in Program and Bind.
func shareGoCode(a, b *front.Nest) bool {
	return slices.Equal(a.Reductions, b.Reductions) && slices.Equal(a.Stored, b.Stored) && slices.Equal(a.Snapshots, b.Snapshots) &&
		slices.Equal(a.Turns.Setup, b.Turns.Setup) && a.Turns.Header == b.Turns.Header
}

// instances returns each choice of arguments for the type parameters that can be named at a loop, or more than maxVariants of them.
func (p *pkg) instances(fn *ast.FuncDecl, loop ast.Stmt) []instance {
	signature := p.info.Defs[fn.Name].(*types.Func).Signature()
	params := signature.TypeParams()
	if params == nil {
		params = signature.RecvTypeParams()
	}
	all := []instance{nil}
	for param := range params.TypeParams() {
		numbers := numbersFor(param)
		if numbers == nil || p.lookUp(param.Obj().Name(), loop.Pos()) != param.Obj() || len(all) > maxVariants {
			continue
		}
		var longer []instance
		for _, shorter := range all {
			for _, typ := range numbers {
				longer = append(longer, append(slices.Clip(shorter), typeArg{param, typ}))
			}
		}
		all = longer
	}
	return all
}

// numbersFor returns the underlying types that a type parameter allows, or nil unless all are integers and floats, with no methods.
func numbersFor(param *types.TypeParam) (numbers []*types.Basic) {
	var terms []*types.Term
	for _, typ := range types.Typ[types.Int : types.Float64+1] {
		terms = append(terms, types.NewTerm(true, typ))
	}
	isAmong := func(terms []*types.Term) bool {
		return types.Satisfies(param, types.NewInterfaceType(nil, []types.Type{types.NewUnion(terms)}).Complete())
	}
	if !isAmong(terms) || param.Underlying().(*types.Interface).NumMethods() > 0 {
		return nil
	}
	for i, term := range terms {
		if !isAmong(slices.Concat(terms[:i], terms[i+1:])) {
			numbers = append(numbers, term.Type().(*types.Basic))
		}
	}
	return numbers
}
