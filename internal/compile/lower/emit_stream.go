package lower

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/kernel"
)

// stream writes the whole cache lines of a row past the cache, and the turns on both sides of them as usual.
func (e *emitter) stream(p *plan, lo, hi *ir.Instr) {
	count := max(p.lanes, kernel.Line/e.vector.lead.Accessed().Size())
	start := e.alignedStart(e.vector.lead, count, lo, hi)
	end := e.vectors(start, hi, lanes{count: count, streams: true})
	e.If(e.Do(ir.Lt, lo, start), 0, func() { e.prefetchEdge(lo, count) })
	e.If(e.Do(ir.Lt, end, hi), 0, func() { e.prefetchEdge(end, count) })
	e.For("side", e.Int(0), e.Int(2), 1, func(side *ir.Instr) {
		head := e.Do(ir.Eq, side, e.Int(0))
		e.narrow(p, e.Do(ir.Select, head, lo, end), e.Do(ir.Select, head, start, hi), true)
	})
}

// streamable reports whether an instruction of the open loop stores to adjacent cells of an operand that may be streamed.
func (e *emitter) streamable(in *ir.Instr) bool {
	return e.storesAdjacent(in) && e.shape.Skew[in.N] >= 0
}

// streamed reports whether a Store fills whole lines, as the lead does.
func (e *emitter) streamed(in *ir.Instr) bool {
	lead := e.vector.lead
	if !e.lanes.streams || !slices.Contains(e.vector.loop.Body, in) || !e.streamable(in) || in.Accessed().Size() != lead.Accessed().Size() {
		return false
	}
	apart := e.locate(in).first.plus(e.locate(lead).first, -1)
	apart = apart.plus(atom(e.origin(in.N)), -1).plus(atom(e.origin(lead.N)), 1).shifted(int64(e.shape.Skew[in.N] - e.shape.Skew[lead.N]))
	return apart.constant%kernel.Line == 0 && !slices.ContainsFunc(apart.terms, func(t term) bool { return t.times%kernel.Line != 0 })
}
