package engine

import (
	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/compile/lower"
	"github.com/strided/strided/internal/compile/x86"
	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/walk"
)

// processor is the device that runs machine code on this program's own threads.
type processor struct {
	available func() bool
	compile   func(kernel *ir.Program, level kernel.Level) (code, error)
}

// code is a compiled kernel, as [x86.Code] is.
type code interface {
	FrameWords() int
	Run(frame []uint64) (trapped bool, site int, value int64)
}

var host device = &processor{
	available: x86.Available,
	compile:   func(p *ir.Program, level kernel.Level) (code, error) { return x86.Compile(p, level) },
}

var targets = [...]lower.Target{
	kernel.AVX2:   {VectorBytes: 32, Registers: 16, Overlap: 60},
	kernel.AVX512: {VectorBytes: 64, Registers: 32, Overlap: 60, CheapMasks: true, CheapMax: true},
}

// vectorGain is about how many times as fast as scalar code a kernel is.
const vectorGain = 4

func (cpu *processor) ready() bool { return cpu.available() }

func (cpu *processor) compute(c *Call) (trap, error) {
	s, p := c.setting, c.program
	if !s.guessed {
		s.guesses = append(s.guesses[:0], c.guesser.Guess(p.lowered, c.frame)...)
		s.guessed = true
	}
	extents := s.extents[:c.verdict.axes]
	want := choice{level: kernel.Current(), verdict: c.verdict, guesses: s.guesses}
	want.order = c.layout.ranking.Order(extents, targets[want.level].VectorBytes)
	small := walk.Light(c.cycles()/vectorGain, s.passes*float64(p.survey.bytes)) && walk.FitsTile(extents[want.order[0]])
	if !small {
		c.makePlan(want.order)
		want.skew, want.prefetch = c.skew(), c.plan.Prefetch
	}
	v := cpu.variantFor(c, &want, small)
	if v.err != nil {
		return trap{}, v.err
	}
	if small {
		return c.follow(c.makeRoutine(v)), nil
	}
	c.outcome.variant, c.outcome.planned = v, true
	return c.team.run(c, v), nil
}

func (c *Call) makePlan(order walk.Order) {
	job := walk.Job{
		Flows:   c.layout.flows,
		Extents: c.setting.extents[:c.verdict.axes],
		Order:   order,
		Cycles:  c.cycles() / vectorGain,
		Uneven:  c.program.bounds.uneven,
		Pinned:  c.verdict.pinned,
		Joined:  c.verdict.joined,
	}
	if len(c.verdict.colliding) > 0 {
		job.Cycles *= 2 // the lanes add one after the other
	}
	if c.verdict.private {
		job.Copy = c.privateBytes()
	}
	c.plan.Make(&job)
}

// skew returns [lower.Shape.Skew] for the plan. It is good until the next call.
func (c *Call) skew() []int {
	if c.aliased || c.verdict.pinned {
		return nil
	}
	skew, lead := c.team.skew[:0], uint64(0)
	for i, word := range c.program.lowered.Frame.Operands {
		skew = append(skew, -1)
		if !c.plan.Streams(&c.layout.flows[i]) {
			continue
		}
		if lead == 0 {
			lead = c.frame[word]
		}
		skew[i] = int((c.frame[word] - lead) % kernel.Line)
	}
	c.team.skew = skew
	if lead == 0 {
		return nil
	}
	return skew
}
