package engine

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// bounds is the part of a nest that says how often its loops go round.
type bounds struct {
	loops []loopBounds // by number
	// guards are the checks before loop 0. If one fails, the bounds mean nothing.
	guards []*ir.Instr
	// hiddenGuards is set if there are more, which only a kernel can make.
	hiddenGuards bool
	uneven       bool // some turns take much longer than others

	steps  []*ir.Instr // that loops and guards need, in order
	params []int       // that steps read
	grades []grade     // by ID
}

type loopBounds struct {
	*ir.Instr
	parent int  // -1 for loop 0
	size   int  // the instructions that are in this loop and in no inner one
	fixed  bool // its bounds are
}

// grade says how well a value is known before the nest runs.
type grade uint8

const (
	fixed   grade = iota // by the parameters
	varying              // by those and the indices of loops
	unknown
)

func findBounds(p *ir.Program) bounds {
	b := bounds{grades: make([]grade, p.Values)}
	b.scan(p.Body, -1, false)

	needed := make([]bool, p.Values)
	for _, loop := range b.loops {
		needed[loop.ID] = b.grades[loop.ID] != unknown
	}
	for _, guard := range b.guards {
		needed[guard.ID] = true
	}
	for in := range ir.Backward(p.Body) {
		if !needed[in.ID] {
			continue
		}
		for _, arg := range in.Args {
			needed[arg.ID] = true
		}
		if in.Op == ir.Param {
			b.params = append(b.params, in.N)
		}
		b.steps = append(b.steps, in)
	}
	slices.Reverse(b.steps)
	return b
}

// scan grades the values of a body that lies in a loop, and lists its loops and guards.
func (b *bounds) scan(body []*ir.Instr, loop int, conditional bool) {
	for _, in := range body {
		worst := b.worstArg(in)
		b.grades[in.ID] = unknown
		if loop >= 0 {
			b.loops[loop].size++
		}
		switch {
		case in.Op.Pure():
			b.grades[in.ID] = worst
		case in.Op == ir.For:
			b.grades[in.ID] = max(worst, varying)
			b.uneven = b.uneven || worst != fixed
			b.loops = append(b.loops, loopBounds{Instr: in, parent: loop, size: 1, fixed: worst == fixed})
			b.scan(in.Body, len(b.loops)-1, conditional)
		case in.Op == ir.If:
			b.scan(in.Body, loop, true)
		case in.Op == ir.Break:
			b.uneven = true
		case loop >= 0 || in.Op != ir.Check && in.Op != ir.Require:
		case conditional || worst != fixed:
			b.hiddenGuards = true
		default:
			b.guards = append(b.guards, in)
		}
	}
}

func (b *bounds) worstArg(in *ir.Instr) (worst grade) {
	for _, arg := range in.Args {
		worst = max(worst, b.grades[arg.ID])
	}
	return worst
}

// evaluate fills in values, by ID, for one call. An index has its middle value,
// and a guard is 1 if it passes.
func (b *bounds) evaluate(values, params []uint64) {
	for _, in := range b.steps {
		var args [3]uint64
		for i, arg := range in.Args[:min(len(in.Args), len(args))] {
			args[i] = values[arg.ID]
		}
		var value uint64
		switch in.Op {
		case ir.Const:
			value = in.Bits
		case ir.Param:
			value = params[in.N]
		case ir.For:
			value = uint64(int64(args[0])/2 + int64(args[1])/2)
		case ir.Pick:
			value = values[in.Args[1+args[0]%uint64(len(in.Args)-1)].ID]
		case ir.Lookup:
			value = (*in.Table)[args[0]%uint64(len(*in.Table))]
		case ir.Require:
			value = args[0]
		case ir.Check:
			value = ir.Eval(ir.Lt, ir.Bool, ir.Uint64, args[0], uint64(max(int64(args[1]), 0)), 0)
		default:
			value = ir.Eval(in.Op, in.Type, in.Args[len(in.Args)-1].Type, args[0], args[1], args[2])
		}
		values[in.ID] = value
	}
}

// rangeOf returns the bounds of a loop from evaluated values, or a guess if they come from data.
func (b *bounds) rangeOf(loop int, values []uint64) (lo, hi int64) {
	const guessedTurns = 16
	in := b.loops[loop].Instr
	if b.grades[in.ID] == unknown {
		return 0, guessedTurns
	}
	return int64(values[in.Args[0].ID]), int64(values[in.Args[1].ID])
}
