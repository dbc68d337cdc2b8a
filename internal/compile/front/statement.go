package front

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

const concurrency = "go, defer, select and channels have effects that a compiled loop cannot have; move this out of the loop"

func (t *translator) block(list []ast.Stmt) {
	t.sequence(0, len(list), func(n int) { t.statement(list[n]) })
}

// statement takes nil too.
func (t *translator) statement(s ast.Stmt) {
	if s == nil {
		return
	}
	leave := t.visit(s)
	t.frame.pending = nil
	s, label := unlabel(s)
	switch s := s.(type) {
	case *ast.EmptyStmt:
	case *ast.BlockStmt:
		t.block(s.List)
	case *ast.ExprStmt:
		t.expression(s.X)
	case *ast.DeclStmt:
		t.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		t.assignment(s)
	case *ast.IncDecStmt:
		t.increment(s)
	case *ast.IfStmt:
		t.statement(s.Init)
		t.branch(t.condition(s.Cond), func() { t.block(s.Body.List) }, func() { t.statement(s.Else) })
	case *ast.SwitchStmt:
		t.switchStatement(s, label)
	case *ast.ForStmt:
		t.loopStatement(t.forHeader(s), label)
	case *ast.RangeStmt:
		t.loopStatement(t.rangeHeader(s), label)
	case *ast.BranchStmt:
		t.branchStatement(s)
	case *ast.ReturnStmt:
		t.returnStatement(s)
	case *ast.TypeSwitchStmt:
		t.refuse("a type switch does not compile; do it before the loop, and keep the outcome in a bool or an integer")
	default:
		t.refuse(concurrency)
	}
	leave()
}

func unlabel(s ast.Stmt) (_ ast.Stmt, label string) {
	for {
		labelled, ok := s.(*ast.LabeledStmt)
		if !ok {
			return s, label
		}
		s, label = labelled.Stmt, labelled.Label.Name
	}
}

// condition evaluates a bool that is no part of a larger expression.
func (t *translator) condition(e ast.Expr) *ir.Instr {
	t.frame.pending = nil
	return t.scalar(e)
}

func (t *translator) branchStatement(s *ast.BranchStmt) {
	label := ""
	if s.Label != nil {
		label = s.Label.Name
	}
	switch s.Tok {
	case token.GOTO:
		t.refuse("goto does not compile; use if, or break or continue with a label")
	case token.FALLTHROUGH: // the switch has seen to it
	default:
		t.jump(t.findExit(s.Tok, label))
	}
}

func (t *translator) returnStatement(s *ast.ReturnStmt) {
	exit := t.findExit(token.RETURN, "")
	for i, v := range t.values(s.Results) {
		t.store(t.frame.results[i], v)
	}
	t.jump(exit)
}

func (t *translator) switchStatement(s *ast.SwitchStmt, label string) {
	t.statement(s.Init)
	matches := t.condition
	if s.Tag != nil {
		t.frame.pending = nil
		tag := t.expression(s.Tag)
		matches = func(e ast.Expr) *ir.Instr {
			t.frame.pending = nil
			return t.equal(tag, t.expression(e), t.typeOf(s.Tag), t.typeOf(e))
		}
	}
	clauses := make([]*ast.CaseClause, len(s.Body.List))
	for n, clause := range s.Body.List {
		clauses[n] = clause.(*ast.CaseClause)
	}
	var try func(n int)
	try = func(n int) {
		switch {
		case n == len(clauses):
			isDefault := func(c *ast.CaseClause) bool { return c.List == nil }
			t.block(caseBody(clauses, slices.IndexFunc(clauses, isDefault)))
		case clauses[n].List == nil:
			try(n + 1)
		default:
			t.branch(t.shortCircuit(ir.Or, clauses[n].List, matches), func() { t.block(caseBody(clauses, n)) }, func() { try(n + 1) })
		}
	}
	t.withExit(token.BREAK, label, s, func(*exit) { try(0) })
}

// caseBody returns the statements of clause n, and of those that it falls through to. There are none if n is -1.
func caseBody(clauses []*ast.CaseClause, n int) []ast.Stmt {
	if n < 0 {
		return nil
	}
	body := clauses[n].Body
	for _, s := range body {
		s, _ = unlabel(s)
		if jump, ok := s.(*ast.BranchStmt); ok && jump.Tok == token.FALLTHROUGH {
			return slices.Concat(body, caseBody(clauses, n+1))
		}
	}
	return body
}
