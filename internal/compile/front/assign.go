package front

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/strided/strided/internal/compile/ir"
)

func (t *translator) declaration(d *ast.GenDecl) {
	if d.Tok != token.VAR {
		return
	}
	for _, spec := range d.Specs {
		spec := spec.(*ast.ValueSpec)
		t.frame.pending = nil
		values := t.values(spec.Values)
		for i, name := range spec.Names {
			if values == nil {
				t.declare(name, t.zero(t.typeOf(spec.Type)))
			} else {
				t.declare(name, values[i])
			}
		}
	}
}

func (t *translator) assignment(s *ast.AssignStmt) {
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		t.update(s.Lhs[0], s.Tok-token.ADD_ASSIGN+token.ADD, t.place(s.Lhs[0]), t.scalar(s.Rhs[0]))
		return
	}
	targets := t.targets(s.Lhs)
	if len(targets) == 1 && t.logicalReduction(targets[0], s.Lhs[0], s.Rhs[0]) {
		return
	}
	t.assign(s.Lhs, targets, t.values(s.Rhs))
}

// targets returns the places that an assignment stores to: nil for a blank, and for a variable that it declares.
func (t *translator) targets(left []ast.Expr) []place {
	targets := make([]place, len(left))
	for i, e := range left {
		name, ok := ast.Unparen(e).(*ast.Ident)
		if !ok || name.Name != "_" && t.info.Defs[name] == nil {
			targets[i] = t.place(e)
		}
	}
	return targets
}

func (t *translator) assign(left []ast.Expr, targets []place, values []value) {
	for i, target := range targets {
		if target == nil {
			t.declare(ast.Unparen(left[i]).(*ast.Ident), values[i])
			continue
		}
		leave := t.visit(left[i])
		t.store(target, values[i])
		leave()
	}
}

func (t *translator) increment(s *ast.IncDecStmt) {
	op := token.ADD
	if s.Tok == token.DEC {
		op = token.SUB
	}
	typ := t.typeOf(s.X)
	t.update(s.X, op, t.place(s.X), t.instr(t.constant(constant.MakeInt64(1), typ), typ))
}

// update does left op= x. Like Go's compiler, it reads the target last.
func (t *translator) update(left ast.Expr, op token.Token, target place, x *ir.Instr) {
	if op == token.ADD || op == token.SUB {
		t.add(target, arithmetic[op], x)
		return
	}
	target.put(t, scalar{t.operate(op, t.instr(target.get(t), t.typeOf(left)), x)})
}

// logicalReduction translates ok = ok && c, or the same with ||, if ok is declared outside the nest.
// A turn does not know what the others made of ok, so c is evaluated in every turn.
func (t *translator) logicalReduction(target place, left, right ast.Expr) bool {
	flag, isOuter := target.(*outer)
	chain, isBinary := ast.Unparen(right).(*ast.BinaryExpr)
	if !isOuter || !isBinary || chain.Op != token.LAND && chain.Op != token.LOR {
		return false
	}
	operands := chained(chain, chain.Op)
	if types.ExprString(operands[0]) != types.ExprString(ast.Unparen(left)) {
		return false
	}
	op := arithmetic[chain.Op]
	var rest *ir.Instr
	changes, mayPanic := t.effects(func() { rest = t.shortCircuit(op, operands[1:], t.condition) })
	flag.put(t, scalar{t.b.Do(op, t.instr(flag.get(t), flag.of), rest)})
	err := t.errorf("whether the rest of this line is evaluated depends on what earlier turns made of %[1]s; "+
		"write if !c { %[1]s = false } for %[1]s = %[1]s && c, and if c { %[1]s = true } for ||", flag.code.name)
	if changes {
		panic(err)
	}
	if mayPanic {
		t.unlessRepeatable = err
	}
	return true
}

// chained returns the operands of a op b op c.
func chained(e ast.Expr, op token.Token) []ast.Expr {
	e = ast.Unparen(e)
	if binary, ok := e.(*ast.BinaryExpr); ok && binary.Op == op {
		return append(chained(binary.X, op), chained(binary.Y, op)...)
	}
	return []ast.Expr{e}
}
