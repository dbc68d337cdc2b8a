package engine

import (
	"unsafe"

	"github.com/strided/strided/internal/compile/depend"
	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/walk"
)

func (c *Call) paysForThreads() bool { return !walk.Light(c.cycles(), 0) }

// withoutDevice plans to run the user's own loop on several threads, if that is safe and pays.
// Its parts depend on the bounds alone.
func (c *Call) withoutDevice(why reason) Way {
	c.outcome.why = why
	if c.verdict.kind() != depend.Free || c.sweeps || c.program.bounds.hiddenGuards || c.aliasesArray() {
		return Plain
	}
	c.plan.Make(&walk.Job{
		Extents: c.setting.extents[:1],
		Cycles:  c.cycles(),
		Uneven:  c.program.bounds.uneven,
		Pinned:  true,
		Whole:   true,
	})
	if c.plan.Parts == 1 || c.plan.Workers == 1 && !c.program.survey.floatSum {
		return Plain
	}
	c.outcome.planned = true
	return Threaded
}

// aliasesArray reports whether an array is the same cells as another operand.
// The threaded loop may work on a copy of an array, and would then miss writes to it.
func (c *Call) aliasesArray() bool {
	if !c.aliased {
		return false
	}
	for i, first := range c.same {
		if i != first && max(c.program.Operands[i].Len, c.program.Operands[first].Len) > 0 {
			return true
		}
	}
	return false
}

// Part is a range of the turns of loop 0.
type Part struct {
	lo, hi  int
	call    *Call
	results []uint64
}

// Spread runs a Threaded call by calling body for each part. If that panics,
// Spread panics with the value from the earliest such part, as the plain loop would.
func (c *Call) Spread(body func(part *Part)) {
	c.startParts(c.plan.Parts)
	parts := make([]Part, c.plan.Workers)
	var panicked earliest[any]
	panicked.reset()
	runParts(&c.plan, func(worker, number int) {
		if panicked.before(number) {
			return
		}
		defer func() {
			if value := recover(); value != nil {
				panicked.record(number, value)
			}
		}()
		c.plan.Tiles(number, func(tile walk.Tile) bool {
			lo := c.setting.lo[0]
			parts[worker] = Part{lo: lo + tile.Lo[0], hi: lo + tile.Hi[0], call: c, results: c.partial(number)}
			body(&parts[worker])
			return true
		})
	})
	if panicked.failure != nil {
		panic(panicked.failure)
	}
	c.joinParts(c.plan.Parts)
}

// Range returns the part's first index, and one past its last.
func (p *Part) Range() (lo, hi int) { return p.lo, p.hi }

// Start returns the value from which the part's own variable for a result must start. That is the identity
// of a sum or an Xor. For the others it is the first value, which it does no harm to fold in many times.
func (p *Part) Start(n int) uint64 {
	if r := p.call.program.survey.results[n]; r.with != ir.Add && r.with != ir.Xor {
		return p.call.frame[r.first]
	}
	return p.results[n]
}

// Yield takes that variable's last value, which has up to 8 bytes.
func (p *Part) Yield(n int, value unsafe.Pointer, size uint8) {
	p.results[n] = widen(p.call.program.survey.results[n].typ, value, size)
}
