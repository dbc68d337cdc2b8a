package lower

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/kernel"
)

// How far ahead lines are asked for.
const (
	storeBytesAhead = 512
	loadBytesAhead  = 2048
	edgeRowsAhead   = 2
)

// prefetch asks for the memory that later turns of the open loop will reach. Stores that miss the cache wait for each
// other. Processors fetch ahead of loads by themselves, but not far enough to keep up with streamed stores.
func (e *emitter) prefetch() {
	if !e.shape.Prefetch {
		return
	}
	for _, p := range e.fronts(func(in *ir.Instr) bool { return in.Op == ir.Store && !e.nest.Uses[in.N].Read && !e.streamed(in) }, kernel.Line) {
		e.prefetchVector(p, storeBytesAhead)
	}
	if e.lanes.streams {
		for _, p := range e.fronts(func(in *ir.Instr) bool { return in.Op == ir.Load }, maxReach) {
			e.prefetchVector(p, loadBytesAhead)
		}
	}
}

// fronts returns the places of some accesses of the open loop that rise in short steps. Of those that
// are always within some bytes of each other it has the highest.
func (e *emitter) fronts(chosen func(access *ir.Instr) bool, within int64) (fronts []place) {
	for _, in := range e.vector.loop.Body {
		if !in.Op.Accesses() || !e.knownBefore(in) || !chosen(in) {
			continue
		}
		p := e.locate(in)
		i := slices.IndexFunc(fronts, func(q place) bool {
			return q.first.parallel(p.first) && only(q.first.constant-p.first.constant).within(span{-within, within})
		})
		switch {
		case !p.even() || p.step <= 0 || p.step > kernel.Line:
		case i < 0:
			fronts = append(fronts, p)
		case p.first.constant > fronts[i].first.constant:
			fronts[i] = p
		}
	}
	return fronts
}

func (e *emitter) prefetchVector(p place, ahead int64) {
	for at := int64(0); at < p.step*int64(e.lanes.count); at += kernel.Line {
		e.prefetchLine(p.first.shifted(ahead + at))
	}
}

func (e *emitter) prefetchLine(address form) {
	e.reach(ir.Instr{Op: ir.Prefetch}, ir.Invalid, 0, place{first: address}, nil, nil)
}

// prefetchEdge asks for the line that a turn at the end of a streamed row will store to, some rows later.
// That line is written in part, and so must be read.
func (e *emitter) prefetchEdge(turn *ir.Instr, count int) {
	e.lanes = lanes{count: count, first: turn, streams: true}
	for _, p := range e.fronts(e.streamed, 0) {
		var row term
		for _, t := range p.first.terms {
			if t.atom.Op == ir.For && (row.atom == nil || e.DepthOf(t.atom) > e.DepthOf(row.atom)) {
				row = t
			}
		}
		e.prefetchLine(p.first.shifted(edgeRowsAhead * row.times))
	}
}
