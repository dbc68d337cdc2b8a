package front

import (
	"fmt"
	"go/ast"
	"go/types"

	"github.com/strided/strided/internal/compile/ir"
)

// restate returns the code that runs a range of the turns of the outermost loop.
func (t *translator) restate(h *header) Turns {
	count := func(index string) string {
		return fmt.Sprintf("for %[1]s := %[2]s; %[1]s < %[3]s; %[1]s++ {", index, t.names.Lo, t.names.Hi)
	}
	_, isRange := h.loop.(*ast.RangeStmt)
	if !isRange && h.step == nil && types.Identical(t.info.TypeOf(h.index), types.Typ[types.Int]) {
		return Turns{Header: count(h.name)}
	}
	t.namesMade = 0 // Bind has a scope of its own
	setup := t.newScript()
	keep := func(x *term) string {
		name := t.newName()
		setup.add(nil, t.intern(term{format: name + " := %s"}, x), nil)
		return name
	}
	integer := func(x *ir.Instr) string {
		if x.IsConst() {
			return t.termOf(x).format
		}
		return keep(t.as(t.termOf(x), types.Typ[types.Int64]))
	}
	turn := t.newName()
	header := count(turn)
	if h.index != nil {
		index := turn
		if h.step != nil {
			index = fmt.Sprintf("%s + %s*%s(%s)", integer(h.first), integer(h.step), t.predeclared("int64"), turn)
		}
		header += fmt.Sprintf("\n%[1]s := %[2]s(%[3]s)\n_ = %[1]s", h.name, t.typeCode(types.Unalias(t.info.TypeOf(h.index))), index)
	}
	if h.item != nil {
		if h.itemsCode == nil {
			t.refuse("the outermost loop ranges over a value that is in no variable; assign it to one before the loop")
		}
		header += fmt.Sprintf("\n%[1]s := %[2]s[%[3]s]\n_ = %[1]s", types.ExprString(h.item), keep(h.itemsCode), turn)
	}
	return Turns{Setup: setup.write(), Header: header}
}

// typeCode returns the name of an integer type in the generated file.
func (t *translator) typeCode(typ types.Type) string {
	named, ok := typ.(interface{ Obj() *types.TypeName })
	switch {
	case !ok:
		return t.predeclared(typ.(*types.Basic).Name())
	case named.Obj().Pkg() == t.types:
		t.checkVisible(named.Obj())
	case !named.Obj().Exported():
		t.refuse("the generated code cannot name %s, the type of this loop's index; convert the bounds to int", t.typeName(typ))
	}
	return types.TypeString(typ, func(p *types.Package) string {
		if p == t.types {
			return ""
		}
		return t.names.Import(p.Path())
	})
}
