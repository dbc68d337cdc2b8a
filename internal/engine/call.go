package engine

import (
	"github.com/strided/strided/internal/compile/depend"
	"github.com/strided/strided/internal/compile/lower"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/walk"
)

// Way is how a call's loops are run.
type Way int

// The ways.
const (
	Plain    Way = iota // by the caller, as they were written
	Threaded            // by [Call.Spread]
	Compiled            // by a device
	Stepwise            // by the caller, with a call for each nest in the outermost
)

// device runs a program over a box of indices, with operands that are read, written or added to.
type device interface {
	// ready reports whether it is worth calling compute.
	ready() bool
	// compute runs a call whose turns are not Carried, or one that sweeps, and sets its results unless a check fails.
	// After an error it has changed nothing.
	compute(c *Call) (failed trap, err error)
}

// Call is one execution of a nest. It is used again after [Call.End], with all that it remembers.
type Call struct {
	nest    *Nest
	program *program
	sweeps  bool // the nest is run by Sweep

	// The arguments.
	frame                    []uint64 // as a kernel expects them
	sizes                    []uint8  // of the parameters, as they were supplied
	operands                 []operand
	watches                  []uint64 // address, size, address, size, ...
	watchedViews             []*mem.Desc
	operandCount, paramCount int
	failed                   bool // computing them panicked
	lacksCell                bool // an operand is missing whose accesses have no index to check

	// What follows from them.
	routine *entry[routine] // for the device to fill in, if it can
	setting *setting
	layout  *layout
	same    []int // for each operand, the first that is the very same cells
	aliased bool  // and one of those is written
	verdict *verdict
	results []uint64
	outcome outcome

	// What follows from those of earlier calls.
	routines recent[routine]
	settings recent[setting]
	layouts  recent[layout]
	verdicts recent[*verdict]

	// Room for the work.
	key, values, partials []uint64
	turns                 []float64
	general               []int8
	guesser               lower.Guesser
	plan                  walk.Plan
	team                  team
}

func newCall(n *Nest, p *program) *Call {
	c := &Call{
		nest:     n,
		program:  p,
		frame:    alignedWords(p.lowered.Frame.Words),
		sizes:    make([]uint8, len(p.Params)),
		operands: make([]operand, len(p.Operands)),
		same:     make([]int, len(p.Operands)),
		results:  make([]uint64, len(p.Results)),
		key:      make([]uint64, p.lowered.Frame.Words),
		values:   make([]uint64, p.Values),
		turns:    make([]float64, len(p.bounds.loops)),
	}
	for i := range c.operands {
		c.operands[i].prepare(p.lowered.Frame.Operands[i], p.Operands[i].Rank)
	}
	return c
}

// Run does the work if a device can, and returns what is left to the caller.
// It panics for a bad index, unless the plain loop can still do that.
func (c *Call) Run() Way {
	c.outcome = outcome{}
	way := c.run(host)
	if c.sweeps && way == Plain && c.innerNestsGain() {
		way = Stepwise
	}
	c.tell(way)
	return way
}

func (c *Call) run(d device) Way {
	if c.failed {
		return c.decline(failedBinding)
	}
	c.checkArguments()
	c.widenParams()
	ready := d.ready()
	if ready {
		c.routine = c.findRoutine()
		if c.routine.valid && c.fits(&c.routine.value) {
			return c.conclude(c.follow(&c.routine.value))
		}
	}
	return c.decide(d, ready)
}

// decide works out how a call may run, and has the device run it if that is allowed.
func (c *Call) decide(d device, ready bool) Way {
	c.setting = c.findSetting()
	switch {
	case c.setting.sound == 0:
		return c.decline(c.setting.refusal)
	case c.sweeps && c.turnCycles() > longTurn:
		return c.decline(longTurns)
	case c.lacksCell:
		return c.decline(missingOperand)
	case !ready && !c.paysForThreads():
		return c.decline(noMachineCode)
	}

	c.layout = c.findLayout()
	if why := c.findAliases(); why != noReason {
		return c.decline(why)
	}
	c.verdict = c.findVerdict()
	switch {
	case c.verdict == nil:
		return c.decline(unproved)
	case c.verdict.kind() == depend.Carried && !c.sweeps && c.aliased:
		return c.decline(carriedByAlias)
	case c.verdict.kind() == depend.Carried && !c.sweeps:
		return c.decline(carried)
	case !ready:
		return c.withoutDevice(noMachineCode)
	case c.setting.sound < c.verdict.axes:
		return c.decline(c.setting.refusal)
	}

	failed, err := d.compute(c)
	if err != nil {
		c.outcome.err = err
		return c.withoutDevice(refused)
	}
	return c.conclude(failed)
}

// conclude ends a call that a device has run.
func (c *Call) conclude(failed trap) Way {
	if !failed.sprung {
		return Compiled
	}
	if !c.verdict.repeatable {
		c.raise(failed)
	}
	return c.decline(failedCheck)
}

func (c *Call) decline(why reason) Way {
	c.outcome.why = why
	return Plain
}

// End lets go of the operands, and of the call.
func (c *Call) End() {
	for i := range c.operands {
		o := &c.operands[i]
		o.view, o.table.Origin = nil, nil
	}
	for i := range c.watchedViews {
		c.watchedViews[i] = nil
	}
	c.watches, c.watchedViews = c.watches[:0], c.watchedViews[:0]
	c.operandCount, c.paramCount = 0, 0
	c.failed, c.lacksCell = false, false
	c.nest.calls.Put(c)
}
