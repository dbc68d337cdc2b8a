package engine

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/par"
	"github.com/strided/strided/internal/walk"
)

// team runs the parts of a call's plan, on as many threads as that says.
type team struct {
	call     *Call
	variant  *variant
	frames   [][]uint64 // one for each worker
	skew     []int
	copies   copies
	earliest earliest[trap]
	task     func(worker, part int) // runPart, made once
}

// run returns the trap of the earliest part that has one.
func (t *team) run(c *Call, v *variant) trap {
	if t.task == nil {
		t.call, t.task = c, t.runPart
	}
	t.variant = v
	plan := &c.plan
	for len(t.frames) < plan.Workers {
		t.frames = append(t.frames, nil)
	}
	for worker, frame := range t.frames[:plan.Workers] {
		if len(frame) < v.words {
			t.frames[worker] = alignedWords(v.words)
		}
	}
	if plan.Private {
		t.copies.reserve(c)
	}
	c.startParts(plan.Parts)
	t.earliest.reset()
	runParts(plan, t.task)
	if t.earliest.failure.sprung {
		return t.earliest.failure
	}
	if plan.Private {
		t.copies.join(c)
	}
	c.joinParts(plan.Parts)
	return trap{}
}

func (t *team) runPart(worker, part int) {
	c := t.call
	if t.earliest.before(part) {
		return
	}
	layout, frame := &c.program.lowered.Frame, t.frames[worker]
	copy(frame, c.frame[:layout.Words])
	if c.plan.Private && part > 0 {
		t.copies.lend(c, part, frame)
	}
	c.plan.Tiles(part, func(tile walk.Tile) bool {
		for axis, lo := range c.setting.lo[:c.verdict.axes] {
			frame[layout.Box+2*axis] = uint64(lo + tile.Lo[axis])
			frame[layout.Box+2*axis+1] = uint64(lo + tile.Hi[axis])
		}
		trapped, site, value := t.variant.code.Run(frame)
		if trapped {
			t.earliest.record(part, trap{true, site, value})
			return false
		}
		c.program.survey.fold(c.partial(part), frame[layout.Results:])
		return !t.earliest.before(part)
	})
	if t.variant.skew != nil {
		kernel.Fence()
	}
}

func runParts(plan *walk.Plan, task func(worker, part int)) {
	if plan.Workers > 1 {
		par.Run(plan.Parts, plan.Workers, task)
		return
	}
	for part := range plan.Parts {
		task(0, part)
	}
}

// earliest keeps the failure of the part with the lowest number, in whatever order the parts run.
type earliest[F any] struct {
	mutex   sync.Mutex
	part    atomic.Int64
	failure F
}

func (e *earliest[F]) reset() {
	var none F
	e.failure = none
	e.part.Store(math.MaxInt64)
}

// before reports whether a part before the given one has failed.
func (e *earliest[F]) before(part int) bool { return e.part.Load() < int64(part) }

func (e *earliest[F]) record(part int, failure F) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if !e.before(part) {
		e.part.Store(int64(part))
		e.failure = failure
	}
}
