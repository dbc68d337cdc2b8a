package front

import (
	"go/ast"
	"go/constant"
	"go/token"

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
	t.assign(s.Lhs, t.targets(s.Lhs), t.values(s.Rhs))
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
