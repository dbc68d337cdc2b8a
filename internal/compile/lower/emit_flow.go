package lower

import (
	"math"

	"github.com/strided/strided/internal/compile/ir"
)

// skipCost is the cycles of a body from which it pays to ask whether any lane wants it.
const skipCost = 12

func (e *emitter) branch(in *ir.Instr) {
	condition := e.value(in.Args[0])
	if e.vector != nil && condition == e.vector.gate {
		condition = e.Bool(true)
	}
	if condition.Lanes == 1 {
		e.If(condition, in.Hint, func() { e.body(in.Body) })
		return
	}
	outer := e.lanes
	e.lanes.mask, e.lanes.mayBeIdle = e.masked(condition), true
	if ownCost(in.Body) >= skipCost {
		e.unlessIdle(func() { e.body(in.Body) })
	} else {
		e.body(in.Body)
	}
	e.lanes = outer
}

// masked returns a condition that is also false in the lanes without effects.
func (e *emitter) masked(condition *ir.Instr) *ir.Instr {
	if e.lanes.mask == nil {
		return condition
	}
	return e.Do(ir.And, e.lanes.mask, e.Splat(condition, e.lanes.count))
}

// unlessIdle adds instructions that may only run if some lane wants them.
func (e *emitter) unlessIdle(build func()) {
	if !e.lanes.mayBeIdle {
		build()
		return
	}
	e.lanes.mayBeIdle = false
	e.If(e.Do(ir.Any, e.lanes.mask), 0, build)
	e.lanes.mayBeIdle = true
}

func (e *emitter) loop(in *ir.Instr) {
	switch p := e.from.notes.get(in).plan; {
	case p != nil && p.lanes == 1:
		e.unrolledLoop(in, p.unroll)
	case p != nil:
		e.vectorise(in, p)
	case e.lanesOf(in.Args...) > 1 || e.vector != nil && holds(in.Body, ir.Break):
		e.raggedLoop(in)
	case e.vector == nil && e.from.notes.get(in).guess == unknownTurns && len(in.Body) <= shortBody && !holds(in.Body, ir.For):
		e.briefLoop(in)
	default:
		e.unlessIdle(func() { e.scalarLoop(in, e.value(in.Args[0]), e.value(in.Args[1])) })
	}
}

// scalarLoop adds a loop whose index is the same in all lanes.
func (e *emitter) scalarLoop(in, lo, hi *ir.Instr) {
	e.For(in.Name, lo, hi, 1, func(index *ir.Instr) {
		e.made[in.ID] = index
		e.turn(in.Body)
	})
}

// briefLoop adds a short loop whose turns are few as a rule, such as a sparse row. To offer
// a pause in each would be much of its cost, so only a copy for many turns does.
func (e *emitter) briefLoop(in *ir.Instr) {
	const fewTurns = 64
	lo, hi := e.value(in.Args[0]), e.value(in.Args[1])
	few := below(&e.Builder, e.Do(ir.Sub, hi, lo), e.Int(fewTurns))
	e.If(few, 0, func() { e.quietLoop(in, lo, hi) })
	e.If(e.Do(ir.Not, few), ir.Rare, func() { e.scalarLoop(in, lo, hi) })
}

// quietLoop is scalarLoop for so few turns that they need no pause.
func (e *emitter) quietLoop(in, lo, hi *ir.Instr) {
	e.For(in.Name, lo, hi, 1, func(index *ir.Instr) {
		e.made[in.ID] = index
		e.body(in.Body)
	})
}

// unrolledLoop adds a scalar loop that takes several turns at a time.
func (e *emitter) unrolledLoop(in *ir.Instr, times int) {
	lo, hi := e.value(in.Args[0]), e.value(in.Args[1])
	if times == 1 {
		e.scalarLoop(in, lo, hi)
		return
	}
	end := e.wholeSteps(lo, hi, times)
	e.For(in.Name, lo, end, times, func(first *ir.Instr) {
		for turn := range int64(times) {
			e.made[in.ID] = offset(&e.Builder, first, turn)
			e.body(in.Body)
		}
		e.Do(ir.Poll)
	})
	e.quietLoop(in, end, hi)
}

// wholeSteps returns where steps of a power of two from lo end, if they may not pass hi, which is no less than lo.
func (e *emitter) wholeSteps(lo, hi *ir.Instr, step int) *ir.Instr {
	return e.Do(ir.Sub, hi, e.Do(ir.And, e.Do(ir.Sub, hi, lo), e.Int(int64(step-1))))
}

// turn adds the body of a loop, and a chance to pause.
func (e *emitter) turn(body []*ir.Instr) {
	e.body(body)
	e.Do(ir.Poll)
}

// raggedLoop runs an inner loop until every lane is done with it.
func (e *emitter) raggedLoop(in *ir.Instr) {
	outer, outerActive, count := e.lanes, e.vector.active, e.lanes.count
	lo, hi := e.as(in.Args[0], ir.Int64, e.lanesOf(in.Args[0])), e.as(in.Args[1], ir.Int64, e.lanesOf(in.Args[1]))
	from, to, uneven := lo, hi, lo.Lanes > 1 || hi.Lanes > 1
	if lo.Lanes > 1 {
		from = e.Int(0)
	}
	if uneven {
		to = e.Int(math.MaxInt64)
	}
	within := func(index *ir.Instr) *ir.Instr {
		lanes := max(lo.Lanes, hi.Lanes)
		return e.Splat(e.Do(ir.Lt, e.Splat(index, lanes), e.Splat(hi, lanes)), count)
	}
	e.lanes.mask, e.lanes.mayBeIdle = e.masked(within(lo)), true
	e.unlessIdle(func() {
		active := e.Do(ir.Var, e.lanes.mask)
		e.vector.active = active
		e.For(in.Name, from, to, 1, func(index *ir.Instr) {
			if lo.Lanes > 1 {
				index = e.Do(ir.Add, lo, e.Splat(index, count))
			}
			e.made[in.ID] = index
			e.lanes.mask = e.Do(ir.Get, active)
			e.turn(in.Body)
			left := e.Do(ir.Get, active)
			if uneven {
				left = e.Do(ir.And, left, within(offset(&e.Builder, index, 1)))
				e.Do(ir.Set, active, left)
			}
			e.If(e.Do(ir.Not, e.Do(ir.Any, left)), 0, func() { e.Do(ir.Break) })
		})
	})
	e.lanes, e.vector.active = outer, outerActive
}

func (e *emitter) leaveLoop() {
	if e.vector == nil {
		e.Do(ir.Break)
		return
	}
	active := e.vector.active
	e.Do(ir.Set, active, e.Do(ir.And, e.Do(ir.Get, active), e.Do(ir.Not, e.lanes.mask)))
}

// check traps unless an index is in range.
func (e *emitter) check(in *ir.Instr) {
	index, limit, numbers := in.Args[0], in.Args[1], e.spans[in.Args[0].ID]
	lanes := e.lanesOf(index, limit)
	if lanes == 1 && !e.lanes.mayBeIdle {
		e.checkScalar(e.as(index, ir.Int64, 1), e.as(limit, ir.Int64, 1), in.N)
		return
	}
	t := numbers.narrowest(ir.Int64, 1)
	if lanes == 1 || numbers.least < 0 || t == ir.Int64 || e.lanesOf(limit) > 1 {
		e.trap(e.Do(ir.Not, below(&e.Builder, e.as(index, ir.Int64, lanes), e.as(limit, ir.Int64, lanes))), in.N, index)
		return
	}
	// A limit that the type cannot hold is above every index.
	reachable := e.Splat(e.Do(ir.Le, e.value(limit), e.Int(numbers.most)), lanes)
	e.trap(e.Do(ir.And, reachable, e.Do(ir.Le, e.as(limit, t, lanes), e.as(index, t, lanes))), in.N, index)
}

func (e *emitter) checkScalar(index, limit *ir.Instr, site int) {
	if !index.IsConst() || !limit.IsConst() || index.Bits >= limit.Bits {
		e.Emit(ir.Instr{Op: ir.TrapIndex, Attr: &ir.Attr{N: site}}, index, limit)
	}
}

// trap ends the kernel if a lane with effects is bad, and reports the index if there is one.
func (e *emitter) trap(bad *ir.Instr, site int, index *ir.Instr) {
	if bad.Lanes > 1 || e.lanes.mayBeIdle {
		bad = e.masked(bad)
	}
	if bad.Is(0) {
		return
	}
	value := e.Const(ir.Int64, bad.Lanes, 0)
	if index != nil {
		value = e.as(index, ir.Int64, bad.Lanes)
	}
	e.Emit(ir.Instr{Op: ir.Trap, Lanes: bad.Lanes, Attr: &ir.Attr{N: site}}, bad, value)
}
