// Package engine runs the loop nests that the generator has translated.
//
// A [Call] takes its arguments (bind.go), and learns from them how long the loops are (setting.go),
// how the operands lie in memory (layout.go), whether they share any (alias.go), and so which turns
// are independent (verdict.go). A device then computes the box of indices: the processor does that
// with machine code (processor.go, cache.go). Without one, the user's own loop runs, on several
// threads if that is safe (spread.go). An outer loop that takes rows in order may leave long ones to nests of their own (sweep.go).
//
// What a call learns at each step is remembered, so a warm call allocates nothing. A small one
// that is just like a recent one goes straight to its machine code (routine.go).
package engine

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/strided/strided/internal/compile/depend"
	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/compile/lower"
	"github.com/strided/strided/internal/mem"
)

// Nest is a loop nest with all that its calls share. The zero Nest is ready for
// [Nest.Begin]. It is safe for concurrent use.
type Nest struct {
	program atomic.Pointer[program]
	parsing sync.Mutex
	calls   sync.Pool
}

// program is a nest that has been parsed and studied.
type program struct {
	*ir.Program
	where   string
	lowered *lower.Nest
	static  depend.Report
	bounds  bounds
	survey  survey
	// narrow lists the parameters that may have less than 8 bytes.
	narrow []int
	// steering lists the parameters on which a setting depends.
	steering []int
	// The words of a frame from operandsStart up to operandsEnd describe the operands.
	operandsStart, operandsEnd int

	verdicts  verdicts
	cache     cache
	explained atomic.Uint32 // a bit for each kind of line that has been printed
}

// Begin starts a call. The first parses the text, and panics if that is malformed.
// where names the nest in messages.
func (n *Nest) Begin(where, text string) *Call {
	c, ok := n.calls.Get().(*Call)
	if !ok {
		c = newCall(n, n.parse(where, text))
	}
	return c
}

func (n *Nest) parse(where, text string) *program {
	if p := n.program.Load(); p != nil {
		return p
	}
	n.parsing.Lock()
	defer n.parsing.Unlock()
	if p := n.program.Load(); p != nil {
		return p
	}
	parsed, err := ir.Parse(text)
	if err != nil {
		mem.Panicf("%s: %w", where, err)
	}
	if len(parsed.Loops()) == 0 {
		mem.Panicf("%s: the program has no loop", where)
	}
	p := study(where, parsed)
	n.program.Store(p)
	return p
}

func study(where string, parsed *ir.Program) *program {
	p := &program{Program: parsed, where: where, lowered: lower.Prepare(parsed), static: depend.Static(parsed)}
	p.bounds = findBounds(parsed)
	p.survey = takeSurvey(parsed, &p.bounds)
	p.steering = slices.Concat(p.bounds.params, p.lowered.Steering)
	if !p.static.Settled {
		p.steering = append(p.steering, p.static.Params...)
	}
	slices.Sort(p.steering)
	p.steering = slices.Compact(p.steering)
	for n, param := range parsed.Params {
		if param.Type.Size() < 8 || bits.UintSize < 64 {
			p.narrow = append(p.narrow, n)
		}
	}
	frame := &p.lowered.Frame
	if last := len(parsed.Operands) - 1; last >= 0 {
		p.operandsStart = frame.Operands[0]
		p.operandsEnd = frame.Operands[last] + 1 + 2*parsed.Operands[last].Rank
	}
	return p
}

// changes reports whether the nest may write or add to an operand.
func (p *program) changes(operand int) bool {
	use := &p.lowered.Uses[operand]
	return use.Written || use.Added
}
