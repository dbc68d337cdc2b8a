package lower

import (
	"math"
	"math/bits"
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// assumptions collects inequalities that the turns of a loop's interior meet, and solves them for the turn.
type assumptions struct {
	b      *ir.Builder
	known  *forms
	ranges *spans
	turn   *ir.Instr // the loop
	depth  int       // of its body
	when   *ir.Instr // what is assumed from now on matters only if this is true

	groups []*group
}

// group is what must hold if a condition does.
type group struct {
	when         *ir.Instr
	inequalities []form      // none is negative; their atoms are the turn and values from before the loop
	small        []*ir.Instr // none passes 2^atomBits in magnitude, so that no form overflows
	conditions   []*ir.Instr // all are true
}

const (
	atomBits     = 40
	maxMagnitude = 1 << 58 // of a form, which leaves room to add a few
)

func (a *assumptions) assumes() bool { return len(a.groups) > 0 }

func (a *assumptions) group() *group {
	for _, g := range a.groups {
		if g.when == a.when {
			return g
		}
	}
	a.groups = append(a.groups, &group{when: a.when})
	return a.groups[len(a.groups)-1]
}

func (a *assumptions) outside(in *ir.Instr) bool { return a.b.DepthOf(in) < a.depth }

func (a *assumptions) innerLoop(in *ir.Instr) bool {
	return in.Op == ir.For && in != a.turn && !a.outside(in)
}

// fixed reports whether the loop cannot change a form.
func (a *assumptions) fixed(f form) bool {
	return !slices.ContainsFunc(f.terms, func(t term) bool { return !a.outside(t.atom) })
}

// follows reports whether an integer follows the indices of loops evenly, so that things can be assumed of it.
func (a *assumptions) follows(in *ir.Instr) bool { return a.magnitude(a.known.of(in)) < maxMagnitude }

// magnitude bounds a form, given that its atoms are small. It is infinite for one that depends on data.
func (a *assumptions) magnitude(f form) float64 {
	sum := math.Abs(float64(f.constant))
	for _, t := range f.terms {
		size := float64(1 << atomBits)
		if a.innerLoop(t.atom) {
			size = max(1, a.magnitude(a.known.of(t.atom.Args[0])), a.magnitude(a.known.of(t.atom.Args[1])))
		} else if t.atom != a.turn && !a.outside(t.atom) {
			return math.Inf(1)
		}
		sum += size * math.Abs(float64(t.times))
	}
	return sum
}

// leavesMost reports whether a guess about a form may hold in most turns. One about
// inner loops alone is true of their middle, and fails at their ends in every turn.
func (a *assumptions) leavesMost(f form) bool {
	inner := slices.ContainsFunc(f.terms, func(t term) bool { return a.innerLoop(t.atom) })
	outer := slices.ContainsFunc(f.terms, func(t term) bool {
		return t.atom == a.turn || a.outside(t.atom) && a.b.DepthOf(t.atom) > 0
	})
	return outer || !inner
}

// exact returns the form of an integer that follows the indices, and assumes that it is the very value.
func (a *assumptions) exact(in *ir.Instr) form {
	f := a.known.of(in)
	a.assumeSmall(f)
	if in.Type.Size() < 8 || !in.Type.IsSigned() {
		a.assume(f.shifted(-held(in.Type).least))
	}
	if in.Type.Size() < 8 {
		a.assume(f.scaled(-1).shifted(held(in.Type).most))
	}
	return f
}

// assumeSmall assumes that the atoms of a form are small.
func (a *assumptions) assumeSmall(f form) {
	for _, t := range f.terms {
		switch in := t.atom; {
		case a.ranges.of(in).under(atomBits):
		case in == a.turn:
			a.assume(atom(in).shifted(1 << atomBits))
			a.assume(atom(in).scaled(-1).shifted(1 << atomBits))
		case a.innerLoop(in):
			a.assumeSmall(a.known.of(in.Args[0]))
			a.assumeSmall(a.known.of(in.Args[1]))
		case !slices.Contains(a.group().small, in):
			a.group().small = append(a.group().small, in)
		}
	}
}

// assume assumes that a sum of exact forms is not negative, in any turn of the inner loops.
func (a *assumptions) assume(f form) {
	if a.ranges.notNegative(f) {
		return
	}
	for _, t := range f.terms {
		if a.innerLoop(t.atom) {
			_, rest := f.split(t.atom)
			worst := a.known.of(t.atom.Args[0])
			if t.times < 0 {
				worst = a.known.of(t.atom.Args[1]).shifted(-1)
			}
			a.assume(rest.plus(worst, t.times))
			return
		}
	}
	g := a.group()
	if same := slices.IndexFunc(g.inequalities, f.parallel); same >= 0 {
		g.inequalities[same].constant = min(g.inequalities[same].constant, f.constant)
		return
	}
	g.inequalities = append(g.inequalities, f)
}

// demand assumes a condition from before the loop.
func (a *assumptions) demand(condition *ir.Instr) {
	g := a.group()
	g.conditions = append(g.conditions, condition)
}

// bounds computes, before the loop, the first turn of the interior and its end. They lie in order within the loop's own.
func (a *assumptions) bounds() (first, end *ir.Instr) {
	b, lo, hi := a.b, a.turn.Args[0], a.turn.Args[1]
	if !a.assumes() {
		return lo, hi
	}
	first, end = lo, hi
	var conditions []*ir.Instr
	for _, g := range a.groups {
		from, to, holds := a.solve(g, first, end)
		first, end = b.Do(ir.Select, g.when, from, first), b.Do(ir.Select, g.when, to, end)
		conditions = append(conditions, b.Do(ir.Or, b.Do(ir.Not, g.when), holds))
	}
	first = b.Do(ir.Min, first, hi)
	return first, b.Do(ir.Select, combine(b, ir.And, conditions), b.Do(ir.Max, first, end), first)
}

// solve returns those of the turns from first to end that a group allows, provided that holds is true.
func (a *assumptions) solve(g *group, first, end *ir.Instr) (from, to, holds *ir.Instr) {
	b := a.b
	from, to = first, end
	conditions := append([]*ir.Instr{a.allSmall(g.small)}, g.conditions...)
	for _, same := range factor(g.inequalities, func(f form) term {
		times, _ := f.split(a.turn)
		return term{a.turn, times}
	}) {
		// times·turn + slack ≥ 0
		switch times, slack := same.times, least(b, same.rests); {
		case times > 0:
			from = b.Do(ir.Max, from, b.Do(ir.Neg, floorDiv(b, slack, times)))
		case times < 0:
			to = b.Do(ir.Min, to, offset(b, floorDiv(b, slack, -times), 1))
		default:
			conditions = append(conditions, b.Do(ir.Le, b.Int(0), slack))
		}
	}
	return from, to, combine(b, ir.And, conditions)
}

func (a *assumptions) allSmall(atoms []*ir.Instr) *ir.Instr {
	b := a.b
	raised := []*ir.Instr{b.Int(0)}
	for _, in := range atoms {
		raised = append(raised, offset(b, b.Convert(ir.Int64, in), 1<<atomBits))
	}
	return below(b, combine(b, ir.Or, raised), b.Int(2<<atomBits))
}

// combine joins values by an operation, the earliest first, so that the most can leave loops.
func combine(b *ir.Builder, op ir.Op, values []*ir.Instr) *ir.Instr {
	slices.SortStableFunc(values, func(x, y *ir.Instr) int { return b.DepthOf(x) - b.DepthOf(y) })
	result := values[0]
	for _, value := range values[1:] {
		result = b.Do(op, result, value)
	}
	return result
}

// common is a term, and what is left of the forms that have it.
type common struct {
	term
	rests []form
}

// factor groups forms by one of their terms.
func factor(forms []form, pick func(form) term) (groups []common) {
	for _, f := range forms {
		t := pick(f)
		_, rest := f.split(t.atom)
		i := slices.IndexFunc(groups, func(c common) bool { return c.term == t })
		if i < 0 {
			i, groups = len(groups), append(groups, common{term: t})
		}
		groups[i].rests = append(groups[i].rests, rest)
	}
	return groups
}

// least computes the least of some forms. Those that share their latest term are compared without it, and so earlier.
func least(b *ir.Builder, forms []form) *ir.Instr {
	var values []*ir.Instr
	for _, same := range factor(forms, func(f form) term {
		if len(f.terms) == 0 {
			return term{}
		}
		return f.latest(b)
	}) {
		if same.atom != nil {
			values = append(values, b.Do(ir.Add, least(b, same.rests), same.build(b)))
			continue
		}
		for _, f := range same.rests {
			values = append(values, b.Int(f.constant))
		}
	}
	return combine(b, ir.Min, values)
}

// floorDiv returns x/n rounded down, for a positive n.
func floorDiv(b *ir.Builder, x *ir.Instr, n int64) *ir.Instr {
	if n&(n-1) == 0 {
		return b.Do(ir.Shr, x, b.Int(int64(bits.TrailingZeros64(uint64(n)))))
	}
	return b.Do(ir.Div, b.Do(ir.Select, b.Do(ir.Lt, x, b.Int(0)), offset(b, x, 1-n), x), b.Int(n))
}
