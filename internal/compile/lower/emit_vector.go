package lower

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/kernel"
)

// vectorLoop is a loop that is being written in vectors.
type vectorLoop struct {
	loop   *ir.Instr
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
	v := &vectorLoop{loop: in, inside: make([]bool, e.from.Values)}
	for held := range ir.All(in.Body) {
		v.inside[held.ID] = true
	}
	v.gate = e.gate(v)
	e.If(e.Do(ir.And, v.gate, e.Do(ir.Lt, lo, hi)), 0, func() {
		v.depth, e.vector = e.Depth(), v
		e.made[in.ID] = nil
		if p.streams {
			v.lead = e.firstStreamed(p.lanes)
		}
		if v.lead != nil {
			e.stream(p, lo, hi)
		} else {
			e.narrow(p, e.wide(p, lo, hi), hi)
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
func (e *emitter) vectors(lo, hi *ir.Instr, count int, streams bool) (end *ir.Instr) {
	end = e.wholeSteps(lo, hi, count)
	e.For(e.vector.loop.Name, lo, end, count, func(first *ir.Instr) {
		e.lanes = lanes{count: count, first: first, streams: streams}
		e.prefetch()
		e.turn(e.vector.loop.Body)
	})
	return end
}

// wide takes turns several vectors at a time, and returns the first that it leaves.
func (e *emitter) wide(p *plan, lo, hi *ir.Instr) *ir.Instr {
	if p.unroll == 1 {
		return lo
	}
	return e.vectors(lo, hi, p.unroll*p.lanes, false)
}

// narrow takes the turns from lo to hi a vector at a time.
func (e *emitter) narrow(p *plan, lo, hi *ir.Instr) {
	loop := e.vector.loop
	if p.tail == overlapped {
		last := offset(&e.Builder, hi, int64(-p.lanes))
		e.For(loop.Name, lo, hi, p.lanes, func(first *ir.Instr) {
			e.lanes = lanes{count: p.lanes, first: e.Do(ir.Min, first, last)}
			e.prefetch()
			e.turn(loop.Body)
		})
		return
	}
	end := e.vectors(lo, hi, p.lanes, false)
	if p.tail == halved {
		for count := p.lanes / 2; count >= 4; count /= 2 {
			end = e.vectors(end, hi, count, false)
		}
	}
	if p.tail != masked {
		open := e.vector
		e.vector, e.lanes = nil, lanes{count: 1}
		e.scalarLoop(loop, end, hi)
		e.vector, e.made[loop.ID] = open, nil
		return
	}
	e.If(e.Do(ir.Lt, end, hi), 0, func() {
		e.lanes = lanes{count: p.lanes, first: end}
		t := span{0, maxLanes}.narrowest(ir.Int64, e.shape.Target.VectorBytes/p.lanes)
		e.lanes.tail = e.Do(ir.Lt, e.ramp(t, 1), e.Splat(e.Convert(t, e.Do(ir.Sub, hi, end)), p.lanes))
		e.lanes.mask = e.lanes.tail
		e.body(loop.Body)
	})
}

// stream writes the whole cache lines of a row past the cache, and the turns on both sides of them as usual.
func (e *emitter) stream(p *plan, lo, hi *ir.Instr) {
	size := int64(accessed(e.vector.lead).Size())
	count := max(p.lanes, kernel.Line/int(size))
	e.lanes = lanes{count: count, first: lo}
	skew := e.Do(ir.And, e.Do(ir.Neg, e.locate(e.vector.lead).first.build(&e.Builder)), e.Int(kernel.Line-1))
	start := e.Do(ir.Add, lo, e.Do(ir.Min, floorDiv(&e.Builder, skew, size), e.Do(ir.Sub, hi, lo)))
	end := e.vectors(start, hi, count, true)
	e.If(e.Do(ir.Lt, lo, start), 0, func() { e.prefetchEdge(lo, count) })
	e.If(e.Do(ir.Lt, end, hi), 0, func() { e.prefetchEdge(end, count) })
	e.For("side", e.Int(0), e.Int(2), 1, func(side *ir.Instr) {
		head := e.Do(ir.Eq, side, e.Int(0))
		e.narrow(p, e.Do(ir.Select, head, lo, end), e.Do(ir.Select, head, start, hi))
	})
}

// firstStreamed returns the first Store of the open loop that could pass the cache by, or nil.
func (e *emitter) firstStreamed(count int) *ir.Instr {
	e.lanes = lanes{count: count, first: e.Int(0)}
	for _, in := range e.vector.loop.Body {
		if e.streamable(in) {
			return in
		}
	}
	return nil
}

// streamable reports whether an instruction of the open loop stores to adjacent cells of an operand that may be streamed.
func (e *emitter) streamable(in *ir.Instr) bool {
	return in.Op == ir.Store && e.shape.Skew[in.N] >= 0 && e.knownBefore(in) && e.locate(in).adjacent(accessed(in))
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

// streamed reports whether a Store fills whole lines, as the lead does.
func (e *emitter) streamed(in *ir.Instr) bool {
	lead := e.vector.lead
	if !e.lanes.streams || !slices.Contains(e.vector.loop.Body, in) || !e.streamable(in) || accessed(in).Size() != accessed(lead).Size() {
		return false
	}
	apart := e.locate(in).first.plus(e.locate(lead).first, -1)
	apart = apart.plus(atom(e.origin(in.N)), -1).plus(atom(e.origin(lead.N)), 1).shifted(int64(e.shape.Skew[in.N] - e.shape.Skew[lead.N]))
	return apart.constant%kernel.Line == 0 && !slices.ContainsFunc(apart.terms, func(t term) bool { return t.times%kernel.Line != 0 })
}
