package depend

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/strided/strided/internal/compile/ir"
)

// sketch turns a shorthand for nests into a program. All values in it are integers or conditions.
//
//	for i := range to(lo, hi) { ... }   a loop; "range n" starts at 0
//	a(i, j), a(i).y, a(i).low           an element, its second word, or the first half of its first word
//	a(i) = x, a(i) += x                 a Store and an AddTo
//	x := y, if, break                   as in Go
//	var s; s = x; s += x; s |= x        a variable, a Set and two kinds of Fold
//	sel(c, x, y), pick(i, x, y, ...), min, max, abs, int8, uint8, int32, uint64, int
//
// Any other name is a parameter.
type sketch struct {
	ir.Builder
	names map[string]*ir.Instr
}

func draw(source string) *ir.Program {
	function, err := parser.ParseExpr("func() {" + strings.ReplaceAll(source, "var s", "var s int") + "}")
	if err != nil {
		panic(source + ": " + err.Error())
	}
	s := sketch{names: map[string]*ir.Instr{}}
	s.statement(function.(*ast.FuncLit).Body)
	return s.Finish()
}

func (s *sketch) statement(node ast.Stmt) {
	switch node := node.(type) {
	case *ast.BlockStmt:
		for _, inner := range node.List {
			s.statement(inner)
		}
	case *ast.RangeStmt:
		bounds := []ast.Expr{&ast.BasicLit{Value: "0"}, node.X}
		if call, ok := node.X.(*ast.CallExpr); ok && name(call.Fun) == "to" {
			bounds = call.Args
		}
		s.For(name(node.Key), s.value(bounds[0]), s.value(bounds[1]), 1, func(index *ir.Instr) {
			s.names[name(node.Key)] = index
			s.statement(node.Body)
		})
	case *ast.IfStmt:
		condition := s.value(node.Cond)
		s.If(condition, 0, func() { s.statement(node.Body) })
		if node.Else != nil {
			s.If(s.Do(ir.Not, condition), 0, func() { s.statement(node.Else) })
		}
	case *ast.BranchStmt:
		s.Do(ir.Break)
	case *ast.DeclStmt:
		s.names["s"] = s.Do(ir.Var, s.Int(0))
	case *ast.AssignStmt:
		s.assign(node.Lhs[0], node.Tok, s.value(node.Rhs[0]))
	}
}

func (s *sketch) assign(to ast.Expr, how token.Token, x *ir.Instr) {
	switch {
	case how == token.DEFINE:
		s.names[name(to)] = x
	case name(to) == "" && how == token.ASSIGN:
		s.access(ir.Store, to, x)
	case name(to) == "":
		s.access(ir.AddTo, to, x)
	case how == token.ASSIGN:
		s.Do(ir.Set, s.names[name(to)], x)
	default:
		with := map[token.Token]ir.Op{token.ADD_ASSIGN: ir.Add, token.OR_ASSIGN: ir.Or}[how]
		s.Emit(ir.Instr{Op: ir.Fold, Attr: &ir.Attr{With: with}}, s.names[name(to)], x)
	}
}

func name(e ast.Expr) string {
	if ident, ok := e.(*ast.Ident); ok {
		return ident.Name
	}
	return ""
}

func (s *sketch) access(op ir.Op, e ast.Expr, args ...*ir.Instr) *ir.Instr {
	in, t := ir.Instr{Op: op, Attr: new(ir.Attr)}, ir.Int64
	if field, ok := e.(*ast.SelectorExpr); ok {
		e = field.X
		if field.Sel.Name == "y" {
			in.Offset = 8
		} else {
			t = ir.Int32
		}
	}
	call := e.(*ast.CallExpr)
	operand := ir.Operand{Name: name(call.Fun), Rank: len(call.Args)}
	if !slices.Contains(s.Operands, operand) {
		s.Operands = append(s.Operands, operand)
	}
	in.N = slices.Index(s.Operands, operand)
	if op == ir.Load {
		in.Type = t
		return s.Convert(ir.Int64, s.Emit(in, s.values(call.Args)...))
	}
	return s.Emit(in, append([]*ir.Instr{s.Convert(t, args[0])}, s.values(call.Args)...)...)
}

func (s *sketch) values(list []ast.Expr) (values []*ir.Instr) {
	for _, e := range list {
		values = append(values, s.value(e))
	}
	return values
}

var (
	sketchOps = map[string]ir.Op{
		"+": ir.Add, "-": ir.Sub, "*": ir.Mul, "/": ir.Div, "%": ir.Rem, "&": ir.And, "|": ir.Or, "^": ir.Xor,
		"<<": ir.Shl, ">>": ir.Shr, "&&": ir.And, "||": ir.Or, "==": ir.Eq, "!=": ir.Ne, "<": ir.Lt, "<=": ir.Le,
		"min": ir.Min, "max": ir.Max, "abs": ir.Abs, "sel": ir.Select, "pick": ir.Pick,
	}
	sketchTypes = map[string]ir.Type{"int8": ir.Int8, "uint8": ir.Uint8, "int32": ir.Int32, "uint64": ir.Uint64, "int": ir.Int64}
)

func (s *sketch) value(e ast.Expr) *ir.Instr {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return s.value(e.X)
	case *ast.BasicLit:
		n, _ := strconv.ParseInt(e.Value, 0, 64)
		return s.Int(n)
	case *ast.Ident:
		if s.names[e.Name] == nil {
			s.names[e.Name] = s.NewParam(e.Name, ir.Int64)
		}
		if s.names[e.Name].Op == ir.Var {
			return s.Do(ir.Get, s.names[e.Name])
		}
		return s.names[e.Name]
	case *ast.UnaryExpr:
		if e.Op == token.SUB {
			return s.Do(ir.Neg, s.value(e.X))
		}
		return s.Do(ir.Not, s.value(e.X))
	case *ast.BinaryExpr:
		x := s.value(e.X)
		return s.Do(sketchOps[e.Op.String()], x, s.Convert(x.Type, s.value(e.Y)))
	case *ast.CallExpr:
		if op, ok := sketchOps[name(e.Fun)]; ok {
			return s.Do(op, s.values(e.Args)...)
		}
		if t, ok := sketchTypes[name(e.Fun)]; ok {
			return s.Convert(t, s.value(e.Args[0]))
		}
	}
	return s.access(ir.Load, e)
}

type values map[string]int64

func (v values) facts(p *ir.Program) *Facts {
	f := &Facts{Params: make([]uint64, len(p.Params))}
	for i, param := range p.Params {
		f.Params[i] = uint64(v[param.Name])
	}
	return f
}

func kinds(r Report) string {
	var words []string
	for _, l := range r.Loops {
		words = append(words, l.Kind.String())
	}
	return strings.Join(words, " ")
}
