package lower

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/kernel"
)

// vectorLoop is a loop that is being written in vectors.
type vectorLoop struct {
	loop   *ir.Instr
	long   bool           // it takes several steps of its widest vectors
	depth  int            // at which it stands
	gate   *ir.Instr      // is true while it runs
	inside []bool         // by ID in the draft, what it holds
	sums   []*accumulator // that are flushed when it ends
	active *ir.Instr      // the variable with the lanes that go on with the innermost ragged loop
	lead   *ir.Instr      // the Store by which streamed vectors are aligned
}

// vectorise writes a loop up to three times: for several vectors at once, for one, and for the lanes that are left.
func (e *emitter) vectorise(in *ir.Instr, p *plan) {
	lo, hi := e.value(in.Args[0]), e.value(in.Args[1])
	v := &vectorLoop{loop: in, long: p.long, inside: make([]bool, e.from.Values)}
	for held := range ir.All(in.Body) {
		v.inside[held.ID] = true
	}
	v.gate = e.gate(v)
	e.If(e.Do(ir.And, v.gate, e.Do(ir.Lt, lo, hi)), 0, func() {
		v.depth, e.vector = e.Depth(), v
		e.made[in.ID] = nil
		if p.streams {
			v.lead = e.firstOf(p.lanes, e.streamable)
		}
		switch {
		case v.lead != nil:
			e.stream(p, lo, hi)
		case p.tail == overlapped:
			e.overlapping(p, lo, hi)
		case p.unroll > 1:
			e.narrow(p, e.vectors(lo, hi, lanes{count: p.unroll * p.lanes}), hi, true)
		default:
			e.narrow(p, lo, hi, false)
		}
		e.vector, e.lanes = nil, lanes{count: 1}
		e.flush(v.sums)
	})
}

// gate returns a condition from before a loop without which it does nothing, or else true.
func (e *emitter) gate(v *vectorLoop) *ir.Instr {
	effects := slices.DeleteFunc(slices.Clone(v.loop.Body), func(in *ir.Instr) bool { return in.Op.Pure() })
	if len(effects) == 1 && effects[0].Op == ir.If && !v.inside[effects[0].Args[0].ID] {
		return e.value(effects[0].Args[0])
	}
	return e.Bool(true)
}

// vectors adds a loop over the whole vectors from lo, up to hi, and returns where they end.
func (e *emitter) vectors(lo, hi *ir.Instr, each lanes) (end *ir.Instr) {
	end = e.wholeSteps(lo, hi, each.count)
	e.steps(lo, end, each, func(turn *ir.Instr) *ir.Instr { return turn })
	return end
}

// steps adds a loop in steps of a vector. first gives the turn of lane 0 for a step.
func (e *emitter) steps(lo, hi *ir.Instr, each lanes, first func(step *ir.Instr) *ir.Instr) {
	e.For(e.vector.loop.Name, lo, hi, each.count, func(step *ir.Instr) {
		e.vectorAt(first(step), each)
		if e.vector.long && !each.leftover {
			e.long = append(e.long, step)
		}
	})
}

// vectorAt adds the body of the open loop, for the turns from a first one.
func (e *emitter) vectorAt(first *ir.Instr, each lanes) {
	each.first = first
	e.lanes = each
	if each.leftover {
		e.body(e.vector.loop.Body)
		return
	}
	e.prefetch()
	e.turn(e.vector.loop.Body)
}

// overlapping takes the turns from lo to hi, which fill at least one vector, in whole vectors. The one at
// each end overlaps its neighbour, so that those between can store to aligned addresses.
func (e *emitter) overlapping(p *plan, lo, hi *ir.Instr) {
	start := lo
	if p.aligns {
		start = e.alignedStart(e.firstOf(p.lanes, e.storesAdjacent), p.lanes, lo, hi)
	}
	rest := start
	if p.unroll > 1 {
		rest = e.vectors(start, hi, lanes{count: p.unroll * p.lanes})
	}
	step := e.Int(int64(p.lanes))
	last, end := e.Do(ir.Sub, hi, step), e.Do(ir.Select, e.Do(ir.Eq, start, lo), hi, e.Do(ir.Add, hi, step))
	e.steps(rest, end, lanes{count: p.lanes, leftover: p.unroll > 1}, func(turn *ir.Instr) *ir.Instr {
		first := e.Do(ir.Min, turn, last)
		if start != lo { // the turn past the end stands for the head
			first = e.Do(ir.Select, e.Do(ir.Lt, turn, hi), first, lo)
		}
		return first
	})
}

// firstOf returns the first instruction of the open loop that passes a test in some lanes, or nil.
func (e *emitter) firstOf(count int, test func(in *ir.Instr) bool) *ir.Instr {
	e.lanes = lanes{count: count, first: e.Int(0)}
	if i := slices.IndexFunc(e.vector.loop.Body, test); i >= 0 {
		return e.vector.loop.Body[i]
	}
	return nil
}

// storesAdjacent reports whether an instruction of the open loop is a Store whose lanes lie side by side.
func (e *emitter) storesAdjacent(in *ir.Instr) bool {
	return in.Op == ir.Store && e.knownBefore(in) && e.locate(in).adjacent(in.Accessed())
}

// alignedStart returns the first turn from lo at which a store of some lanes, if there is one, is aligned. It is at most hi.
func (e *emitter) alignedStart(store *ir.Instr, count int, lo, hi *ir.Instr) *ir.Instr {
	if store == nil {
		return lo
	}
	size := int64(store.Accessed().Size())
	e.lanes = lanes{count: count, first: lo}
	skew := e.Do(ir.And, e.Do(ir.Neg, e.locate(store).first.build(&e.Builder)), e.Int(min(int64(count)*size, kernel.Line)-1))
	return e.Do(ir.Add, lo, e.Do(ir.Min, floorDiv(&e.Builder, skew, size), e.Do(ir.Sub, hi, lo)))
}

// narrow takes the turns from lo to hi a vector at a time, and then those that are left.
func (e *emitter) narrow(p *plan, lo, hi *ir.Instr, leftover bool) {
	loop, each := e.vector.loop, lanes{count: p.lanes, leftover: leftover}
	end := e.vectors(lo, hi, each)
	if p.tail == masked {
		e.If(e.Do(ir.Lt, end, hi), 0, func() { e.maskedVector(p.lanes, end, hi) })
		return
	}
	for count := p.lanes / 2; p.tail == halved && count >= minLanes; count /= 2 {
		end = e.vectors(end, hi, lanes{count: count, leftover: true})
	}
	open := e.vector
	e.vector, e.lanes = nil, lanes{count: 1}
	e.quietLoop(loop, end, hi)
	e.vector, e.made[loop.ID] = open, nil
}

// maskedVector takes the turns from first to hi, which are fewer than count.
func (e *emitter) maskedVector(count int, first, hi *ir.Instr) {
	e.lanes = lanes{count: count}
	t := span{0, maxLanes}.narrowest(ir.Int64, e.shape.Target.VectorBytes/count)
	within := e.Do(ir.Lt, e.ramp(t, 1), e.Splat(e.Convert(t, e.Do(ir.Sub, hi, first)), count))
	e.vectorAt(first, lanes{count: count, mask: within, tail: within, leftover: true})
}

// knownBefore reports whether the indices of an access depend on nothing in the open loop but its turn.
func (e *emitter) knownBefore(access *ir.Instr) bool {
	for _, index := range access.Indices() {
		if slices.ContainsFunc(e.forms.of(index).terms, func(t term) bool { return e.vector.inside[t.atom.ID] }) {
			return false
		}
	}
	return true
}

// sameInEveryTurn reports whether the indices of an access do not depend on the open loop at all, and so mean something after it.
func (e *emitter) sameInEveryTurn(access *ir.Instr) bool {
	moves := func(index *ir.Instr) bool {
		times, _ := e.forms.of(index).split(e.vector.loop)
		return times != 0
	}
	return e.knownBefore(access) && !slices.ContainsFunc(access.Indices(), moves)
}
