package gen

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/strided/strided/internal/compile/front"
)

// pins are statements that stop compiling when something changes that the embedded files cannot show.
type pins struct {
	names      *names
	value      string // a name for a local variable
	statements []string
}

// fact is a constant condition that the first call checks.
type fact struct{ name, condition string }

func (p *pins) add(format string, args ...any) {
	if statement := fmt.Sprintf(format, args...); !slices.Contains(p.statements, statement) {
		p.statements = append(p.statements, statement)
	}
}

// builtin pins a built-in function that a new declaration in any file could hide.
func (p *pins) builtin(b *types.Builtin) {
	switch b.Name() {
	case "min", "max":
		p.add("const _ = %s(0)", b.Name())
	case "len":
		p.add(`const _ = len("")`)
	}
}

// variable pins the type of a variable at the top level of a package. Its value is read at each call.
func (p *pins) variable(v *types.Var) {
	if typ := p.names.typ(v.Type()); typ != "" {
		p.add("var _ *%s = &%s", typ, p.names.object(v))
	}
}

// function pins that a marked function exists. That also keeps linters from calling it unused,
// when a program calls only its Fast form.
func (p *pins) function(f *types.Func) {
	signature := f.Signature()
	switch {
	case signature.TypeParams() != nil || signature.RecvTypeParams() != nil: // no value without type arguments
	case signature.Recv() == nil:
		p.add("_ = %s", f.Name())
	default:
		p.add("_ = (%s).%s", p.names.typ(signature.Recv().Type()), f.Name())
	}
}

// promotion pins that no type on the way to a promoted method has one of that name itself, which a
// new file could declare. Such a method would be as near as the probe's field, and so ambiguous.
func (p *pins) promotion(receiver types.Type, method string, depth int) {
	if depth == 0 {
		return
	}
	receiver = pointee(receiver)
	if typ := p.names.typ(receiver); typ != "" {
		p.add("{ // %[1]s has no method %[2]s of its own\ntype %[2]sOwner = %[1]s\ntype %[2]sProbe struct{ %[2]s struct{} }\n"+
			"var _ struct{} = struct{ %[2]sOwner; %[2]sProbe }{}.%[2]s\n}", typ, method)
	}
	if s, ok := receiver.Underlying().(*types.Struct); ok {
		for field := range s.Fields() {
			if field.Embedded() {
				p.promotion(field.Type(), method, depth-1)
			}
		}
	}
}

// constant pins the type of another package's constant, and returns the fact of its value.
func (p *pins) constant(c *types.Const) fact {
	name := p.names.object(c)
	typ := p.names.typ(types.Default(c.Type()))
	_, small := constant.Int64Val(constant.ToInt(c.Val()))
	switch {
	case c.Type() == types.Typ[types.UntypedInt] && (!small || constant.BitLen(c.Val()) > 31): // int may not hold it
		p.add("const _ uint = -((%s*0 + 1) / 2)", name)
	case typ != "":
		p.add("{ %[1]s := %[2]s; var _ *%[3]s = &%[1]s }", p.value, name, typ)
	}
	return fact{c.Pkg().Name() + "." + c.Name(), name + " == " + literal(c.Val())}
}

// literal returns Go code for the exact value of a constant.
func literal(value constant.Value) string {
	switch value.Kind() {
	case constant.Complex:
		return "(" + literal(constant.Real(value)) + " + " + literal(constant.Imag(value)) + "*1i)"
	case constant.Float:
		nearest, _ := constant.Float64Val(value)
		short := strconv.FormatFloat(nearest, 'g', -1, 64)
		if constant.Compare(value, token.EQL, constant.MakeFromLiteral(short, token.FLOAT, 0)) {
			return short
		}
		if above, below, isRatio := strings.Cut(value.ExactString(), "/"); isRatio {
			return above + ".0/" + below + ".0"
		}
	}
	return value.ExactString()
}

// foreignType pins what an alias or a named type of another package stands for. If a struct cannot
// be written out here, it pins the fields that can, and returns the facts of its layout.
func (p *pins) foreignType(t types.Type) []fact {
	name, means := p.names.typ(t), p.names.typ(meaning(t))
	_, isAlias := t.(*types.Alias)
	s, isStruct := meaning(t).(*types.Struct)
	switch {
	case name == "":
	case means != "" && isAlias:
		p.add("var _ *%s = (*%s)(nil)", means, name)
	case means != "":
		p.add("_ = (*%s)((*%s)(nil))", means, name)
	case isStruct:
		return []fact{{types.TypeString(t, (*types.Package).Name), p.layout(name, s)}}
	}
	return nil
}

// layout returns a condition that holds as long as a struct's layout does, wherever machine code could rest on that.
func (p *pins) layout(name string, s *types.Struct) string {
	unsafe := p.names.imported("unsafe")
	condition := fmt.Sprintf("%[1]s.Sizeof(0) != 8 || %[1]s.Sizeof(%s{}) == %d", unsafe, name, front.Sizes.Sizeof(s))
	fields := slices.Collect(s.Fields())
	for i, offset := range front.Sizes.Offsetsof(fields) {
		if typ := p.names.typ(fields[i].Type()); typ != "" && fields[i].Exported() {
			p.add("var _ *%s = &(&%s{}).%s", typ, name, fields[i].Name())
			condition += fmt.Sprintf(" &&\n%s.Offsetof(%s{}.%s) == %d", unsafe, name, fields[i].Name(), offset)
		}
	}
	return condition
}
