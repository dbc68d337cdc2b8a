package engine

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/mem"
)

// survey is what planning needs to know of a nest's accesses and results.
type survey struct {
	operands []usage
	changed  []int // the operands that are written or added to
	results  []reduction
	floatSum bool // is among the results
	bytes    int  // that one pass through the body loads and stores
}

// usage is how a nest reaches one operand.
type usage struct {
	accesses int
	loads    int
	weight   int  // its accesses, of which those in deeper loops count for more
	bounding bool // the bounds of a loop come from its elements
	adds     []*ir.Instr
	fields   []field // that are added to
	// separates has the axes along which different indices never add to one element.
	separates [mem.MaxRank]bool
}

// field is a number within an element.
type field struct {
	offset int
	typ    ir.Type
}

func takeSurvey(p *ir.Program, b *bounds) survey {
	s := survey{operands: make([]usage, len(p.Operands)), results: make([]reduction, len(p.Results))}
	for i, result := range p.Results {
		s.results[i] = reduction{typ: result.Type, first: result.Args[0].N}
	}
	s.scan(p, p.Body, 1)
	slices.Sort(s.changed)
	s.changed = slices.Compact(s.changed)
	s.findBounding(p, b)
	for i := range s.operands {
		use := &s.operands[i]
		for axis := range min(len(b.loops), mem.MaxRank) {
			use.separates[axis] = separates(use.adds, b.loops[axis].Instr, b)
		}
	}
	return s
}

func (s *survey) scan(p *ir.Program, body []*ir.Instr, weight int) {
	for _, in := range body {
		switch in.Op {
		case ir.If:
			s.scan(p, in.Body, weight)
		case ir.For:
			s.scan(p, in.Body, min(4*weight, 1<<16))
		case ir.Fold:
			if i := slices.Index(p.Results, in.Args[0]); i >= 0 {
				s.results[i].with = in.With
				s.floatSum = s.floatSum || in.With == ir.Add && in.Args[0].Type.IsFloat()
			}
		case ir.Load, ir.Store, ir.AddTo:
			s.access(in, weight)
		}
	}
}

func (s *survey) access(in *ir.Instr, weight int) {
	use := &s.operands[in.N]
	use.accesses++
	use.weight += weight
	if in.Op == ir.Load {
		use.loads++
		s.bytes += in.Type.Size()
		return
	}
	stored := field{in.Offset, in.Args[0].Type}
	s.bytes += stored.typ.Size()
	s.changed = append(s.changed, in.N)
	if in.Op == ir.AddTo {
		use.adds = append(use.adds, in)
		if !slices.Contains(use.fields, stored) {
			use.fields = append(use.fields, stored)
		}
	}
}

// findBounding marks the operands whose elements flow into the bounds of a loop.
func (s *survey) findBounding(p *ir.Program, b *bounds) {
	flows := make([]bool, p.Values)
	var mark func(in *ir.Instr)
	mark = func(in *ir.Instr) {
		if flows[in.ID] || b.grades[in.ID] != unknown {
			return
		}
		flows[in.ID] = true
		for _, arg := range in.Args {
			mark(arg)
		}
		switch in.Op {
		case ir.Load:
			s.operands[in.N].bounding = true
		case ir.Var:
			for other := range ir.All(p.Body) {
				if (other.Op == ir.Set || other.Op == ir.Fold) && other.Args[0] == in {
					mark(other.Args[1])
				}
			}
		}
	}
	for _, loop := range b.loops {
		mark(loop.Instr)
	}
}

// separates reports whether all adds have one index in common that tells the turns of a loop apart,
// whatever the other loops do. That the loop is Free says so only within one turn of those around it.
func separates(adds []*ir.Instr, loop *ir.Instr, b *bounds) bool {
	if len(adds) == 0 {
		return true
	}
	for axis, index := range adds[0].Indices() {
		differs := func(add *ir.Instr) bool { return add.Indices()[axis] != index }
		if follows(index, loop, b) && !slices.ContainsFunc(adds, differs) {
			return true
		}
	}
	return false
}

// follows reports whether x is the index of a loop, shifted or reversed by what no loop changes.
func follows(x, loop *ir.Instr, b *bounds) bool {
	if x.Op != ir.Add && x.Op != ir.Sub {
		return x == loop
	}
	left, right := x.Args[0], x.Args[1]
	return b.grades[right.ID] == fixed && follows(left, loop, b) || b.grades[left.ID] == fixed && follows(right, loop, b)
}
