package gen

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/strided/strided/internal/compile/depend"
	"github.com/strided/strided/internal/compile/ir"
)

// explain names the two ends of a dependence, and the remedy.
func (p *pkg) explain(program *ir.Program, c depend.Conflict) string {
	const unmark = "or leave the loop in a function without the mark"
	write, other := p.where(token.Pos(c.Write.Pos)), p.where(token.Pos(c.Other.Pos))
	switch c.Write.Op {
	case ir.Break:
		return fmt.Sprintf("the break at %s makes each turn wait for the last; visit every index and reduce with min or max, %s", write, unmark)
	case ir.Set, ir.Fold:
		return fmt.Sprintf("%s is set at %s in one turn and used at %s in another; "+
			"declare it inside the loop, or only reduce into it with +=, min or max, %s", c.Write.Args[0].Name, write, other, unmark)
	}
	verb, remedy := "reads", "write to a second view, or sweep in red-black order"
	if c.Other.Op != ir.Load {
		verb, remedy = "writes", "give each turn its own elements, or add with *v.Ptr(...) +="
	}
	return fmt.Sprintf("%s at %s writes an element that %s at %s %s in another turn; %s, %s",
		p.quoteAccess(program, c.Write), write, p.quoteAccess(program, c.Other), other, verb, remedy, unmark)
}

// quoteAccess returns the source of an access, without the value that it stores.
func (p *pkg) quoteAccess(program *ir.Program, access *ir.Instr) string {
	pos := token.Pos(access.Pos)
	path, _ := astutil.PathEnclosingInterval(p.fileOf(pos).syntax, pos, pos+1)
	for _, node := range path {
		if star, ok := node.(*ast.StarExpr); ok {
			node = ast.Unparen(star.X)
		}
		switch node := node.(type) {
		case *ast.IndexExpr:
			if program.Operands[access.N].Table {
				return types.ExprString(node)
			}
		case *ast.CallExpr:
			if accessor := typeutil.Callee(p.info, node); isAccessor(accessor) {
				return quoteAccessor(node, accessor)
			}
		}
	}
	return "the access to " + program.Operands[access.N].Name
}

func quoteAccessor(call *ast.CallExpr, accessor types.Object) string {
	var args []string
	for _, arg := range call.Args {
		args = append(args, types.ExprString(arg))
	}
	if value := len(args) - len(indicesOf(call, accessor)) - 1; value >= 0 && strings.HasPrefix(accessor.Name(), "Set") {
		args[value] = "..."
	}
	return types.ExprString(call.Fun) + "(" + strings.Join(args, ", ") + ")"
}
