package depend

import "github.com/strided/strided/internal/compile/ir"

// nest is what one pass over a program finds out about it.
type nest struct {
	*ir.Program
	facts      *Facts
	traits     []trait // by ID
	written    []bool  // by class
	accesses   []*access
	indices    []shifted // of all the accesses
	loops      []loop
	open       []int // the numbers of the loops around the place that the pass has reached
	questioner *questioner
}

// trait is what is known of a value without regard to conditions.
type trait struct {
	bits   uint64 // if known
	depth  int32  // how many of the loops around it, from the outermost, can change it
	from   source
	known  bool
	steers bool // it bears on an index, a bound or a condition of an access
}

// source is a set of the things that a value can be computed from.
type source uint8

const (
	fromParam source = 1 << iota
	fromTurn
	fromData // memory or a variable
)

// scope is an If or a For, with those around it.
type scope struct {
	*ir.Instr
	outer *scope
}

// conditional reports whether s or a scope around it is an If.
func (s *scope) conditional() bool { return s != nil && (s.Op == ir.If || s.outer.conditional()) }

// access is a Load, a Store or an AddTo.
type access struct {
	*ir.Instr
	class   int // the first operand that is the same as its own
	scope   *scope
	indices []shifted
}

// loop is a For.
type loop struct {
	*ir.Instr
	depth      int32 // 1 for loop 0
	first, end int   // its range of the accesses
	folds      []*ir.Instr
	chained    bool // by a variable or a Break
}

func survey(p *ir.Program, f *Facts) *nest {
	n := &nest{Program: p, facts: f, traits: make([]trait, p.Values), written: make([]bool, len(p.Operands))}
	accesses, loops := 0, 0
	for in := range ir.All(p.Body) {
		switch in.Op {
		case ir.For:
			loops++
		case ir.Load:
			accesses++
		case ir.Store, ir.AddTo:
			accesses++
			n.written[n.class(in)] = true
		}
	}
	n.accesses = make([]*access, 0, accesses)
	n.indices = make([]shifted, 0, 3*accesses)
	n.loops = make([]loop, 0, loops)
	n.open = make([]int, 0, loops)
	n.visit(p.Body, nil)
	return n
}

func (n *nest) class(in *ir.Instr) int {
	if n.facts.Same == nil {
		return in.N
	}
	return n.facts.Same[in.N]
}

func (n *nest) visit(body []*ir.Instr, around *scope) {
	for _, in := range body {
		n.traits[in.ID] = n.traitOf(in)
		switch in.Op {
		case ir.If:
			n.visit(in.Body, &scope{in, around})
		case ir.For:
			n.visitLoop(&scope{in, around})
		case ir.Load, ir.Store, ir.AddTo:
			n.visitAccess(in, around)
		case ir.Get, ir.Set, ir.Fold:
			for _, number := range n.open[n.traits[in.Args[0].ID].depth:] {
				n.loops[number].share(in)
			}
		case ir.Break:
			n.loops[n.open[len(n.open)-1]].chained = true
		}
	}
}

func (n *nest) visitAccess(in *ir.Instr, around *scope) {
	first := len(n.indices)
	for _, index := range in.Indices() {
		n.indices = append(n.indices, n.split(index))
	}
	n.accesses = append(n.accesses, &access{in, n.class(in), around, n.indices[first:]})
}

func (n *nest) visitLoop(s *scope) {
	number := len(n.loops)
	n.open = append(n.open, number)
	n.loops = append(n.loops, loop{Instr: s.Instr, depth: int32(len(n.open)), first: len(n.accesses)})
	n.visit(s.Body, s)
	n.loops[number].end = len(n.accesses)
	n.open = n.open[:len(n.open)-1]
}

// share notes a use of a variable that is declared outside the loop.
func (l *loop) share(use *ir.Instr) {
	if use.Op != ir.Fold {
		l.chained = true
		return
	}
	for _, fold := range l.folds {
		if fold.Args[0] == use.Args[0] {
			l.chained = l.chained || fold.With != use.With
			return
		}
	}
	l.folds = append(l.folds, use)
}

func (n *nest) traitOf(in *ir.Instr) (t trait) {
	t.known = in.Op.Arithmetic() && !in.Type.IsFloat()
	for _, arg := range in.Args {
		of := &n.traits[arg.ID]
		t.depth = max(t.depth, of.depth)
		t.from |= of.from
		t.known = t.known && of.known
	}
	here := int32(len(n.open))
	switch {
	case t.known:
		var bits [3]uint64
		for i, arg := range in.Args {
			bits[i] = n.traits[arg.ID].bits
		}
		t.bits = ir.Eval(in.Op, in.Type, in.Args[len(in.Args)-1].Type, bits[0], bits[1], bits[2])
	case in.Op == ir.Const:
		return trait{bits: in.Bits, known: !in.Type.IsFloat()}
	case in.Op == ir.Param && n.facts.Params != nil:
		return trait{bits: n.facts.Params[in.N], from: fromParam, known: !in.Type.IsFloat()}
	case in.Op == ir.Param:
		return trait{from: fromParam}
	case in.Op == ir.For:
		return trait{depth: here + 1, from: fromTurn | t.from&fromData}
	case in.Op == ir.Load && !n.written[n.class(in)]:
		return trait{depth: t.depth, from: fromData}
	case in.Op == ir.Load, in.Op == ir.Var, in.Op == ir.Get:
		return trait{depth: here, from: fromData}
	}
	return t
}

// constant returns the value of an integer or a Bool, if that is known.
func (n *nest) constant(in *ir.Instr) (value int64, known bool) {
	t := &n.traits[in.ID]
	return int64(t.bits), t.known
}

// invariant reports whether a value that l can see is the same in all its turns.
func (n *nest) invariant(in *ir.Instr, l *loop) bool { return n.traits[in.ID].depth < l.depth }
