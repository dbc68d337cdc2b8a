package depend

import (
	"slices"
	"sync"

	"github.com/strided/strided/internal/compile/ir"
)

// The bounds on work, in the solver's units of a few nanoseconds.
const (
	workPerQuestion = 200_000
	workPerNest     = 3_000_000
	workPerValue    = 200
)

// turn tells the two turns in a question apart.
type turn uint8

const (
	earlier turn = iota
	later
)

// instance is the value of an instruction in one of the turns.
type instance struct {
	*ir.Instr
	turn turn
}

func (v instance) arg(i int) instance { return instance{v.Args[i], v.turn} }

// questioner states as a formula that two accesses meet. The formula is true of every run
// in which they do, and may be true of more.
type questioner struct {
	nest    *nest
	solver  solver
	work    int // that is left for the nest
	answers []answer

	// The rest is of one question.
	loop      *loop
	unknowns  []span // with an unused entry 0, as in a form
	terms     []term
	divisions []division
	inRange   []limit
	facts     []formula
	minor     []formula // facts about bounds, whose cases are split last
	forms     arena
}

// answer is whether accesses at some indices may meet, whatever their conditions.
type answer struct {
	earlier, later []shifted
	loop           *loop
	possible       bool
}

// limit is what being an index says of a value.
type limit struct {
	instance
	span
}

// questioners are kept for their buffers.
var questioners = sync.Pool{New: func() any { return new(questioner) }}

// ask is mayPrecede with the nest's questioner, which it takes when it is first needed.
func (n *nest) ask(a, b *access, l *loop) bool {
	if n.questioner == nil {
		n.questioner = questioners.Get().(*questioner)
		n.questioner.nest = n
		n.questioner.work = workPerNest
		n.questioner.answers = n.questioner.answers[:0]
	}
	return n.questioner.mayPrecede(a, b, l)
}

func (n *nest) release() {
	if n.questioner != nil {
		n.questioner.nest = nil
		questioners.Put(n.questioner)
	}
}

// mayPrecede returns false only if b never reaches an element that a did in an earlier turn of l.
func (q *questioner) mayPrecede(a, b *access, l *loop) bool {
	// Many accesses have the same indices, and those are mostly enough.
	q.work -= len(q.answers)
	at := slices.IndexFunc(q.answers, func(old answer) bool {
		return old.loop == l && slices.EqualFunc(old.earlier, a.indices, shifted.equal) && slices.EqualFunc(old.later, b.indices, shifted.equal)
	})
	if at < 0 {
		at = len(q.answers)
		q.answers = append(q.answers, answer{a.indices, b.indices, l, q.possible(a, b, l, nil, nil)})
	}
	if !q.answers[at].possible {
		return false
	}
	return !a.scope.conditional() && !b.scope.conditional() || q.possible(a, b, l, a.scope, b.scope)
}

// possible is mayPrecede under the conditions of two scopes, which may be nil.
func (q *questioner) possible(a, b *access, l *loop, aroundA, aroundB *scope) bool {
	if q.work <= 0 {
		return true
	}
	q.reset(l)
	q.noteIndices(a, earlier)
	q.noteIndices(b, later)
	q.value(instance{l.Instr, later})
	for axis, index := range a.Indices() {
		gap := q.wrapping(1, q.residue(instance{index, earlier}), -1, q.residue(instance{b.Indices()[axis], later}))
		if q.span(gap).fits(ir.Int64) {
			q.assert(formula{relation: isZero, form: gap})
		}
	}
	q.assertGuards(aroundA, earlier)
	q.assertGuards(aroundB, later)
	q.assertSpans()
	possible := q.solver.possible(all(all(q.facts...), all(q.minor...)), len(q.unknowns))
	q.work -= workPerQuestion - q.solver.work
	return possible
}

func (q *questioner) reset(l *loop) {
	q.loop = l
	q.solver.work = workPerQuestion
	q.unknowns = append(q.unknowns[:0], everything)
	q.terms = q.terms[:0]
	q.divisions = q.divisions[:0]
	q.inRange = q.inRange[:0]
	q.facts = q.facts[:0]
	q.minor = q.minor[:0]
	q.forms.reset()
}

// canonical gives a value that the two turns share one name.
func (q *questioner) canonical(v instance) instance {
	if q.nest.invariant(v.Instr, q.loop) {
		v.turn = earlier
	}
	return v
}

func (q *questioner) noteIndices(a *access, t turn) {
	for _, index := range a.indices {
		if index.base != nil && -maxIndex < index.offset && index.offset < maxIndex {
			q.inRange = append(q.inRange, limit{q.canonical(instance{index.base, t}), span{-index.offset, maxIndex - index.offset}})
		}
	}
}

func (q *questioner) assert(f formula) { q.facts = append(q.facts, f) }

func (q *questioner) assertGuards(around *scope, t turn) {
	for s := around; s != nil; s = s.outer {
		if s.Op == ir.If {
			q.assert(q.condition(instance{s.Args[0], t}, true))
		}
	}
}

// assertSpans leaves out the ends that are so far off that they would only overflow.
func (q *questioner) assertSpans() {
	const far = maxTurns / 2
	for k := 1; k < len(q.unknowns); k++ {
		s := q.unknowns[k]
		if -far < s.lo && s.lo < far {
			q.assert(q.atMost(q.number(s.lo), q.unit(k), 0))
		}
		if -far < s.hi && s.hi < far {
			q.assert(q.atMost(q.unit(k), q.number(s.hi), 0))
		}
	}
}

// condition returns what follows if a Bool has the given value.
func (q *questioner) condition(v instance, want bool) formula {
	q.solver.work -= workPerValue
	if value, known := q.nest.constant(v.Instr); known {
		return truth(value != 0 == want)
	}
	switch {
	case q.solver.work <= 0:
	case v.Op == ir.Not:
		return q.condition(v.arg(0), !want)
	case v.Op == ir.And && want, v.Op == ir.Or && !want:
		return all(q.condition(v.arg(0), want), q.condition(v.arg(1), want))
	case v.Op == ir.And, v.Op == ir.Or:
		return either(q.condition(v.arg(0), want), q.condition(v.arg(1), want))
	case v.Op == ir.Select:
		return q.choose(v.arg(0), q.condition(v.arg(1), want), q.condition(v.arg(2), want))
	case (v.Op == ir.Eq || v.Op == ir.Ne || v.Op == ir.Xor) && v.Args[0].Type == ir.Bool:
		same := v.Op == ir.Eq == want
		return q.choose(v.arg(0), q.condition(v.arg(1), same), q.condition(v.arg(1), !same))
	case v.Op.Compares() && v.Args[0].Type.IsInt():
		return q.compare(v.Op, q.value(v.arg(0)), q.value(v.arg(1)), want)
	case q.nest.invariant(v.Instr, q.loop):
		return q.compare(ir.Ne, q.value(v), q.number(0), want)
	}
	return truth(true)
}

func (q *questioner) choose(condition instance, yes, no formula) formula {
	return either(all(q.condition(condition, true), yes), all(q.condition(condition, false), no))
}

func (q *questioner) compare(op ir.Op, x, y form, want bool) formula {
	switch {
	case op == ir.Lt && want:
		return q.atMost(x, y, -1)
	case op == ir.Lt:
		return q.atMost(y, x, 0)
	case op == ir.Le:
		return q.compare(ir.Lt, y, x, !want)
	case op == ir.Eq == want:
		return q.equal(x, y)
	}
	return either(q.atMost(x, y, -1), q.atMost(y, x, -1))
}

// equal states that x = y, or nothing if that would overflow.
func (q *questioner) equal(x, y form) formula {
	f, exact := q.combine(1, x, -1, y)
	if !exact {
		return truth(true)
	}
	return formula{relation: isZero, form: f}
}

// atMost states that x ≤ y + slack, or nothing if that would overflow.
func (q *questioner) atMost(x, y form, slack int64) formula {
	f, exact := q.combine(-1, x, 1, y)
	constant, ok := sum(f[0], slack)
	if !exact || !ok {
		return truth(true)
	}
	f[0] = constant
	return formula{relation: notNegative, form: f}
}

func (q *questioner) combine(a int64, x form, b int64, y form) (f form, exact bool) {
	f = q.forms.form(max(len(x), len(y)))
	return f, f.combine(a, x, b, y)
}

// wrapping returns a·x + b·y modulo 2^64.
func (q *questioner) wrapping(a int64, x form, b int64, y form) form {
	f, _ := q.combine(a, x, b, y)
	return f
}

func (q *questioner) number(c int64) form {
	f := q.forms.form(1)
	f[0] = c
	return f
}

func (q *questioner) unit(k int) form {
	f := q.forms.form(k + 1)
	f[k] = 1
	return f
}

func (q *questioner) unknown(s span) form {
	q.unknowns = append(q.unknowns, s)
	return q.unit(len(q.unknowns) - 1)
}

// unknownFor returns a new unknown for a value that is within s.
func (q *questioner) unknownFor(v instance, s span) form {
	for _, l := range q.inRange {
		if l.instance == v {
			s = s.meet(l.span)
		}
	}
	return q.unknown(s.meet(spanOf(v.Type)))
}

func (q *questioner) span(f form) span {
	s := span{f[0], f[0]}
	for k := 1; k < len(f); k++ {
		if f[k] != 0 {
			s = s.plus(f[k], q.unknowns[k])
		}
	}
	return s
}

// index returns the index of a loop, and asserts its bounds.
func (q *questioner) index(v instance) form {
	before := len(q.facts)
	lo, hi := q.value(v.arg(0)), q.value(v.arg(1))
	q.minor = append(q.minor, q.facts[before:]...)
	q.facts = slices.Delete(q.facts, before, len(q.facts))

	last := q.span(hi).plus(1, span{-1, -1})
	var index form
	if v == (instance{q.loop.Instr, later}) {
		distance := span{1, min(maxTurns, last.plus(-1, q.span(lo)).hi)}
		index = q.wrapping(1, q.value(instance{v.Instr, earlier}), 1, q.unknown(distance))
	} else {
		reach := q.span(lo).plus(1, span{0, maxTurns})
		index = q.unknownFor(v, span{reach.lo, min(reach.hi, last.hi)})
		q.assert(q.atMost(lo, index, 0))
	}
	q.assert(q.atMost(index, hi, -1))
	return index
}
