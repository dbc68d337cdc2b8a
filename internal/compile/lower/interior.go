package lower

import "github.com/strided/strided/internal/compile/ir"

// interior rewrites the body of a loop under assumptions, which then give the turns that it is right for.
type interior struct {
	*splitter
	assumptions
	// free is set where more may be assumed. It is not under a condition on indices that goes both ways,
	// since what holds there need not hold for most of the loop.
	free    bool
	scalar  bool                    // so that the rim is hardly slower, should it get all turns
	masked  bool                    // a condition that differs between lanes is in force
	ragged  bool                    // an inner loop is open whose index may pass its bound, in lanes that are done
	checks  map[*ir.Instr]*ir.Instr // the last of each index
	decided map[*ir.Instr]*ir.Instr // what conditions from before the loop are taken to be
}

func newInterior(s *splitter, turn *ir.Instr, p *plan) *interior {
	return &interior{
		splitter:    s,
		assumptions: assumptions{b: &s.Builder, known: &s.forms, ranges: &s.spans, turn: turn, depth: s.Depth(), when: s.Bool(true)},
		free:        !p.inOrder(),
		scalar:      p.lanes == 1,
		checks:      map[*ir.Instr]*ir.Instr{},
		decided:     map[*ir.Instr]*ir.Instr{},
	}
}

func (r *interior) instr(old *ir.Instr) {
	var room fewArgs
	args := room[:0]
	for _, arg := range old.Args {
		args = append(args, r.argument(arg))
	}
	switch {
	case !r.free:
	case old.Op == ir.If:
		r.branch(old, args[0])
		return
	case old.Op == ir.For:
		r.innerFor(old, args[0], args[1])
		return
	case old.Op == ir.Check:
		r.check(old, args[0], args[1])
		return
	case old.Op == ir.Require && r.outside(args[0]):
		r.demand(args[0])
		return
	case old.Op == ir.Load:
		r.load(old, args)
		return
	case old.Op.Pure():
		if simpler := r.simplify(old, args); simpler != nil {
			r.made[old.ID] = simpler
			return
		}
	}
	r.copyWith(old, args)
	if made := r.made[old.ID]; linear(old) && !r.outside(made) && r.fixed(r.forms.of(made)) { // the turn has cancelled out
		r.made[old.ID] = r.Convert(old.Type, r.forms.of(made).build(&r.Builder))
	}
}

// argument returns what an old value has become, or for a condition on outer indices, its guess.
func (r *interior) argument(old *ir.Instr) *ir.Instr {
	made := r.value(old)
	if old.Type != ir.Bool || !old.Op.Pure() || !r.free || made.IsConst() || !r.outside(made) {
		return made
	}
	if known := r.decided[old]; known != nil {
		return known
	}
	switch old.Op {
	case ir.And, ir.Or:
		made = r.Do(old.Op, r.argument(old.Args[0]), r.argument(old.Args[1]))
	case ir.Not:
		made = r.Do(old.Op, r.argument(old.Args[0]))
	case ir.Eq, ir.Ne, ir.Lt, ir.Le:
		when := r.when
		r.when = r.Bool(true) // since it is remembered for every other use
		if decided := r.order(old, r.value(old.Args[0]), r.value(old.Args[1])); decided != nil {
			made = decided
		}
		r.when = when
	}
	r.decided[old] = made
	return made
}

func (r *interior) branch(old, condition *ir.Instr) {
	when, masked := r.when, r.masked
	if r.outside(condition) {
		r.when = r.Do(ir.And, when, condition)
	} else {
		r.free, r.masked = !r.onIndices(condition, 0), true
	}
	r.copyWith(old, []*ir.Instr{condition})
	r.when, r.free, r.masked = when, true, masked
}

// onIndices reports whether a comparison of indices has a part in a condition.
func (r *interior) onIndices(condition *ir.Instr, nesting int) bool {
	const maxNesting = 8
	switch {
	case nesting == maxNesting || r.outside(condition):
		return false
	case condition.Op.Compares() && condition.Args[0].Type.IsInt():
		return r.follows(condition.Args[0]) && r.follows(condition.Args[1])
	case condition.Op == ir.Not:
		return r.onIndices(condition.Args[0], nesting+1)
	case condition.Op == ir.And || condition.Op == ir.Or:
		return r.onIndices(condition.Args[0], nesting+1) || r.onIndices(condition.Args[1], nesting+1)
	}
	return false
}

// innerFor copies an inner loop. One whose window moves with the turn is counted from 0, so that all lanes take the same turns.
func (r *interior) innerFor(old, lo, hi *ir.Instr) {
	moves, _ := r.forms.of(lo).split(r.turn)
	length := r.forms.of(hi).plus(r.forms.of(lo), -1)
	grows, _ := length.split(r.turn)
	uneven := grows != 0 || !r.follows(lo) || !r.follows(hi)
	if uneven || moves == 0 {
		ragged := r.ragged
		r.ragged = ragged || uneven
		r.copyWith(old, []*ir.Instr{lo, hi})
		r.ragged = ragged
		return
	}
	r.exact(lo)
	r.exact(hi)
	r.For(old.Name, r.Int(0), length.build(&r.Builder), 1, func(count *ir.Instr) {
		r.made[old.ID] = r.Do(ir.Add, lo, count)
		r.body(old.Body)
	})
}

// check drops a Check if it can assume the index to be in range, or the limit to be above every byte, or to be no less than
// one that the index has passed.
func (r *interior) check(old, index, limit *ir.Instr) {
	if r.inRange(index, limit) {
		return
	}
	if numbers := r.spans.of(index); r.scalar && r.outside(limit) && numbers.within(held(ir.Uint8)) {
		r.demand(r.Do(ir.Lt, r.Int(numbers.most), limit))
		return
	}
	if earlier := r.checks[index]; earlier != nil && r.Reaches(earlier) && r.outside(limit) && r.outside(earlier.Args[1]) {
		r.demand(r.Do(ir.Le, earlier.Args[1], limit))
		return
	}
	r.checks[index] = r.Copy(old, index, limit)
}

// inRange assumes that 0 ≤ index < limit, if it can.
func (r *interior) inRange(index, limit *ir.Instr) bool {
	if !r.follows(index) || !r.follows(limit) {
		return false
	}
	f := r.exact(index)
	r.assume(f)
	r.assume(r.exact(limit).plus(f, -1).shifted(-1))
	return true
}

// load copies a Load. One that only some lanes make is cheaper if all may.
func (r *interior) load(old *ir.Instr, indices []*ir.Instr) {
	r.copyWith(old, indices)
	if !r.masked || r.ragged {
		return
	}
	for _, index := range indices {
		if !r.follows(index) {
			return
		}
	}
	for axis, index := range indices {
		r.inRange(index, r.nest.extent(&r.Builder, old.N, axis))
	}
	r.notes.set(r.made[old.ID], note{safe: true})
}

// simplify returns what a pure instruction comes to under some assumption, or nil.
func (r *interior) simplify(old *ir.Instr, args []*ir.Instr) *ir.Instr {
	if len(args) == 0 || !args[0].Type.IsInt() {
		return nil
	}
	switch old.Op {
	case ir.Eq, ir.Ne, ir.Lt, ir.Le, ir.Min, ir.Max:
		return r.order(old, args[0], args[1])
	case ir.Div, ir.Rem, ir.And, ir.Shr:
		if r.outside(args[0]) || !r.follows(args[0]) || !r.outside(args[1]) || !r.follows(args[1]) {
			return nil
		}
		if simpler := r.residue(old.Op, args[0], args[1]); simpler != nil {
			return simpler
		}
		return r.period(old, args[0], args[1])
	case ir.Convert:
		if old.Type.IsInt() && !linear(old) && !r.outside(args[0]) && r.follows(args[0]) {
			return r.Convert(old.Type, r.exact(args[0]).build(&r.Builder))
		}
	}
	return nil
}

// order decides a comparison, Min or Max by its guess.
func (r *interior) order(old, x, y *ir.Instr) *ir.Instr {
	g := r.from.notes.get(old).guess
	if g == noGuess || !r.follows(x) || !r.follows(y) {
		return nil
	}
	low, high := x, y
	if g == greater {
		low, high = y, x
	}
	if !r.leavesMost(r.forms.of(high).plus(r.forms.of(low), -1)) {
		return nil
	}
	gap := r.exact(high).plus(r.exact(low), -1)
	if strict := old.Op == ir.Eq || old.Op == ir.Ne || old.Op == ir.Lt && g == less || old.Op == ir.Le && g == greater; strict {
		gap = gap.shifted(-1)
	}
	r.assume(gap)
	switch old.Op {
	case ir.Min:
		return low
	case ir.Max:
		return high
	case ir.Eq, ir.Ne:
		return r.Bool(old.Op == ir.Ne)
	}
	return r.Bool(g == less)
}

// period does a division, or takes a remainder, whose quotient has been guessed.
func (r *interior) period(old, x, y *ir.Instr) *ir.Instr {
	g := r.from.notes.get(old).guess
	if g == noGuess || !r.leavesMost(r.forms.of(x)) {
		return nil
	}
	quotient, divisor := int64(g-quotientZero), r.exact(y)
	if old.Op == ir.And {
		divisor = divisor.shifted(1)
		r.demand(r.Do(ir.Eq, r.Do(ir.And, y, offset(&r.Builder, y, 1)), r.IntLike(y, 0)))
	}
	remainder := r.exact(x).plus(divisor, -quotient)
	r.assume(remainder)
	r.assume(divisor.plus(remainder, -1).shifted(-1))
	if old.Op == ir.Div {
		return r.IntLike(x, quotient)
	}
	return r.Convert(x.Type, remainder.build(&r.Builder))
}

// residue divides by a constant, or takes the remainder, where the turn moves x by multiples of that.
func (r *interior) residue(op ir.Op, x, y *ir.Instr) *ir.Instr {
	divisor := constantDivisor(op, y)
	times, rest := r.forms.of(x).split(r.turn)
	if divisor == 0 || times%divisor != 0 || !r.fixed(rest) {
		return nil
	}
	f := r.exact(x)
	if op == ir.Div || op == ir.Rem { // which round towards 0
		r.assume(f)
		r.assume(rest)
	}
	result := r.Do(op, rest.build(&r.Builder), r.Convert(ir.Int64, y))
	if op == ir.Div || op == ir.Shr {
		result = r.Do(ir.Add, result, term{r.turn, times / divisor}.build(&r.Builder))
	}
	return r.Convert(x.Type, result)
}

// constantDivisor returns what Div, Rem, And or Shr divides by, given its second argument, or 0 if that is no positive constant.
func constantDivisor(op ir.Op, y *ir.Instr) int64 {
	n := y.Int()
	switch {
	case !y.IsConst() || !y.Type.IsInt() || n <= 0 || n > maxSlope:
		return 0
	case op == ir.Div || op == ir.Rem:
		return n
	case op == ir.And && n&(n+1) == 0:
		return n + 1
	case op == ir.Shr && n < 15:
		return 1 << n
	}
	return 0
}
