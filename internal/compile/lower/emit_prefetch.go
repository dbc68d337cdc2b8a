package lower

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/kernel"
)

// prefetchDistance is how many bytes ahead of a store its lines are asked for.
const prefetchDistance = 512

// prefetch asks for the memory that later turns of the open loop will store to. Processors fetch ahead
// of loads by themselves, but stores that miss the cache wait for each other.
func (e *emitter) prefetch() {
	var asked []form
	for _, in := range e.vector.loop.Body {
		if !e.shape.Prefetch || in.Op != ir.Store || e.nest.Uses[in.N].Read || !e.knownBefore(in) || e.streamed(in) {
			continue
		}
		p := e.locate(in)
		sameLine := func(f form) bool {
			return f.parallel(p.first) && only(f.constant-p.first.constant).within(span{-kernel.Line, kernel.Line})
		}
		if !p.even() || p.step <= 0 || p.step > kernel.Line || slices.ContainsFunc(asked, sameLine) {
			continue
		}
		asked = append(asked, p.first)
		for at := int64(0); at < p.step*int64(e.lanes.count); at += kernel.Line {
			e.reach(ir.Instr{Op: ir.Prefetch}, ir.Invalid, 0, place{first: p.first.shifted(prefetchDistance + at)}, nil, nil)
		}
	}
}
