package front

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// The packages that loops and their generated code use.
const (
	RootPath = "github.com/strided/strided"
	LoopPath = RootPath + "/loop"
)

// Sizes are those of the only processor that runs what a nest is compiled to.
var Sizes = types.SizesFor("gc", "amd64")

var scalarTypes = map[types.BasicKind]ir.Type{
	types.Bool: ir.Bool, types.Float32: ir.Float32, types.Float64: ir.Float64,
	types.Int: ir.Int64, types.Int8: ir.Int8, types.Int16: ir.Int16, types.Int32: ir.Int32, types.Int64: ir.Int64,
	types.Uint: ir.Uint64, types.Uint8: ir.Uint8, types.Uint16: ir.Uint16, types.Uint32: ir.Uint32, types.Uint64: ir.Uint64,
	types.Uintptr: ir.Uint64,
}

// scalarType returns Void unless typ is a bool, an integer or a float.
func scalarType(typ types.Type) ir.Type {
	if basic, ok := typ.Underlying().(*types.Basic); ok {
		return scalarTypes[basic.Kind()]
	}
	return ir.Void
}

// is reports whether the underlying type of typ is a T.
func is[T types.Type](typ types.Type) bool {
	_, ok := typ.Underlying().(T)
	return ok
}

// IsView reports whether typ is a View, and no pointer to one.
func IsView(typ types.Type) bool {
	named, ok := types.Unalias(typ).(*types.Named)
	return ok && named.Obj().Name() == "View" && pathOf(named.Obj()) == RootPath
}

func pathOf(object types.Object) string {
	if object.Pkg() == nil {
		return ""
	}
	return object.Pkg().Path()
}

// elemOf returns the type of what a pointer, a slice or an array holds.
func elemOf(typ types.Type) types.Type {
	return typ.Underlying().(interface{ Elem() types.Type }).Elem()
}

// splits reports whether values of a type fall apart into fields or entries.
func splits(typ types.Type) bool {
	return is[*types.Struct](typ) && !IsView(typ) || is[*types.Array](typ) && scalarsIn(typ) <= maxScalars
}

// scalarsIn counts the leaves of a type, but stops soon after maxScalars.
func scalarsIn(typ types.Type) int {
	count := 0
	switch u := typ.Underlying().(type) {
	case *types.Array:
		count = int(min(u.Len(), maxScalars+1)) * scalarsIn(u.Elem())
	case *types.Struct:
		for field := range u.Fields() {
			count += scalarsIn(field.Type())
		}
	}
	return min(max(count, 1), maxScalars+1)
}

// partsIn returns the number of fields of a struct, or of entries of an array.
func partsIn(typ types.Type) int {
	if array, ok := typ.Underlying().(*types.Array); ok {
		return int(array.Len())
	}
	return typ.Underlying().(*types.Struct).NumFields()
}

func partType(typ types.Type, k int) types.Type {
	if fields, ok := typ.Underlying().(*types.Struct); ok {
		return fields.Field(k).Type()
	}
	return elemOf(typ)
}

// partOffset is in bytes.
func partOffset(typ types.Type, k int) int {
	fields, ok := typ.Underlying().(*types.Struct)
	if !ok {
		return k * int(Sizes.Sizeof(elemOf(typ)))
	}
	return int(Sizes.Offsetsof(slices.Collect(fields.Fields()))[k])
}

func isBlankPart(typ types.Type, k int) bool {
	fields, ok := typ.Underlying().(*types.Struct)
	return ok && fields.Field(k).Name() == "_"
}

// typeOf returns the type of an expression, with the type arguments of the present call put in.
func (t *translator) typeOf(e ast.Expr) types.Type {
	typ := t.info.TypeOf(e)
	if typ == nil || typ == types.Typ[types.Invalid] {
		t.refuseTypeError(e)
	}
	return t.resolve(types.Default(typ))
}

func (t *translator) refuseTypeError(e ast.Expr) {
	t.refuseAt(e, "%s has a type error; mend what go build reports", types.ExprString(e))
}

// resolve puts in the type arguments of the present call.
func (t *translator) resolve(typ types.Type) types.Type {
	switch typ := types.Unalias(typ).(type) {
	case *types.TypeParam:
		arg := t.frame.typeArgs[typ]
		if arg == nil {
			t.refuse("the loop depends on the type parameter %s, and machine code needs to know its types; "+
				"constrain it to integers or floats, without methods, as in [T float32 | float64]", typ)
		}
		return arg
	case *types.Pointer:
		return types.NewPointer(t.resolve(typ.Elem()))
	case *types.Slice:
		return types.NewSlice(t.resolve(typ.Elem()))
	case *types.Array:
		return types.NewArray(t.resolve(typ.Elem()), typ.Len())
	case *types.Struct:
		fields := slices.Collect(typ.Fields())
		for k, f := range fields {
			fields[k] = types.NewField(f.Pos(), f.Pkg(), f.Name(), t.resolve(f.Type()), f.Embedded())
		}
		return types.NewStruct(fields, nil)
	case *types.Named:
		return t.resolveNamed(typ)
	default:
		return typ
	}
}

func (t *translator) resolveNamed(named *types.Named) types.Type {
	if args := named.TypeArgs(); args.Len() > 0 {
		instance, _ := types.Instantiate(nil, named.Origin(), t.resolveAll(args), false) // fails only if it validates
		return instance
	}
	object := named.Obj()
	if len(t.frame.typeArgs) == 0 || object.Pkg() == nil || object.Parent() == object.Pkg().Scope() {
		return named
	}
	// A type that a generic function declares may be made of its type parameters.
	if t.frame.localTypes[named] == nil {
		local := types.NewNamed(types.NewTypeName(object.Pos(), object.Pkg(), object.Name(), nil), nil, nil)
		t.frame.localTypes[named] = local
		local.SetUnderlying(t.resolve(named.Underlying()).Underlying())
	}
	return t.frame.localTypes[named]
}

func (t *translator) resolveAll(list *types.TypeList) (resolved []types.Type) {
	for typ := range list.Types() {
		resolved = append(resolved, t.resolve(typ))
	}
	return resolved
}

// typeName returns a type as a message shows it.
func (t *translator) typeName(typ types.Type) string {
	return types.TypeString(typ, func(p *types.Package) string {
		if p == t.types {
			return ""
		}
		return p.Name()
	})
}
