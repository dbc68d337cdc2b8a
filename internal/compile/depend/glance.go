package depend

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

const (
	maxTurns = 1 << 50
	maxIndex = 1 << 56
	// maxSlope times maxTurns does not wrap.
	maxSlope = 1 << 12
	// glanceDepth is how far a glance looks into an index.
	glanceDepth = 5
)

// overlap reports whether two accesses would share a byte if they reached the same element.
func overlap(a, b *ir.Instr) bool {
	return a.Offset < b.Offset+b.Accessed().Size() && b.Offset < a.Offset+a.Accessed().Size()
}

// commute reports whether two accesses add to the same field.
func commute(a, b *ir.Instr) bool {
	return a.Op == ir.AddTo && b.Op == ir.AddTo && a.Offset == b.Offset && a.Accessed() == b.Accessed()
}

// inStep reports whether all the accesses have one index in common that each turn of l moves on.
func (n *nest) inStep(group []*access, l *loop) bool {
	for axis, index := range group[0].indices {
		if index.base == nil {
			continue
		}
		differs := func(a *access) bool { return a.indices[axis] != index }
		slope, ok := n.slope(index.base, l, glanceDepth)
		if ok && slope != 0 && !slices.ContainsFunc(group, differs) {
			return true
		}
	}
	return false
}

// orders is a set of the orders in which two accesses may come to one element.
type orders uint8

const (
	forwards  orders = 1 << iota // the first in an earlier turn than the second
	backwards                    // the second in an earlier turn than the first
)

// glance returns the orders, in the turns of l, that no single axis plainly rules out.
func (n *nest) glance(a, b *access, l *loop) orders {
	possible := forwards | backwards
	for axis, first := range a.indices {
		second := b.indices[axis]
		if first.base != second.base {
			continue
		}
		slope, ok := int64(0), true
		if first.base != nil {
			slope, ok = n.slope(first.base, l, glanceDepth)
		}
		// The second comes d turns after the first if slope·d = gap.
		switch gap := first.offset - second.offset; {
		case !ok, slope == 0 && gap == 0:
		case slope == 0, gap == 0, gap%slope != 0:
			return 0
		case gap > 0 == (slope > 0):
			possible &= forwards
		default:
			possible &= backwards
		}
	}
	return possible
}

// shifted is the Int64 base + offset. The base of a known value is nil.
type shifted struct {
	base   *ir.Instr
	offset int64
}

func (s shifted) equal(t shifted) bool {
	return s.offset == t.offset && alike(s.base, t.base, glanceDepth)
}

// alike reports whether two values are plainly the same formula, as those in the two arms of an if may be.
func alike(x, y *ir.Instr, depth int) bool {
	if x == y || x == nil || y == nil {
		return x == y
	}
	same := depth > 0 && x.Op.Arithmetic() && x.Op == y.Op && x.Type == y.Type
	return same && slices.EqualFunc(x.Args, y.Args, func(x, y *ir.Instr) bool { return alike(x, y, depth-1) })
}

func (n *nest) split(in *ir.Instr) shifted {
	if value, known := n.constant(in); known {
		return shifted{offset: value}
	}
	if in.Op != ir.Add && in.Op != ir.Sub {
		return shifted{base: in}
	}
	added, known := n.constant(in.Args[1])
	if !known {
		return shifted{base: in}
	}
	if in.Op == ir.Sub {
		added = -added
	}
	s := n.split(in.Args[0])
	s.offset += added
	return s
}

// slope returns how far an Int64 moves in each turn of l, if that is always the same and at most maxSlope.
func (n *nest) slope(in *ir.Instr, l *loop, depth int) (slope int64, ok bool) {
	switch {
	case n.invariant(in, l):
		return 0, true
	case in == l.Instr:
		return 1, true
	case depth == 0, in.Op != ir.Add && in.Op != ir.Sub && in.Op != ir.Mul:
		return 0, false
	}
	x, okX := n.slope(in.Args[0], l, depth-1)
	y, okY := n.slope(in.Args[1], l, depth-1)
	ok = okX && okY
	switch in.Op {
	case ir.Add:
		slope = x + y
	case ir.Sub:
		slope = x - y
	default:
		left, knownLeft := n.constant(in.Args[0])
		right, knownRight := n.constant(in.Args[1])
		if knownRight {
			slope = x * right
		} else {
			slope = left * y
		}
		ok = ok && (knownLeft || knownRight)
	}
	return slope, ok && -maxSlope <= slope && slope <= maxSlope
}
