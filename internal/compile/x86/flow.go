package x86

import (
	"math"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/compile/x86/asm"
)

// scoped runs body, and forgets the masks that it made, since code further on may run without it.
func (s *selector) scoped(body func()) {
	kept := len(s.resized)
	body()
	s.resized = s.resized[:kept]
}

// when adds what body adds, to be run if the flags meet a condition.
func (s *selector) when(c asm.Cond, body func()) { s.b.If(c, func() { s.scoped(body) }) }

// seldom is when for a condition that is rare.
func (s *selector) seldom(c asm.Cond, body func()) { s.b.Rare(c, func() { s.scoped(body) }) }

// loop adds what body adds, to be run once, and again while the flags meet the condition that it returns.
func (s *selector) loop(body func() asm.Cond) { s.scoped(func() { s.b.Loop(body) }) }

// unless returns quick, or what exact gives in the rare case that the flags meet a condition.
func (s *selector) unless(c asm.Cond, quick value, exact func() value) value {
	result := s.clone(quick)
	s.seldom(c, func() { s.assign(result, exact()) })
	return result
}

// branch calls take with a condition that the flags meet if a scalar Bool has the wanted value.
// If repeatable is set, it may do so for each of several ways in which that can be.
func (s *selector) branch(in *ir.Instr, want, repeatable bool, take func(asm.Cond)) {
	both, either := ir.And, ir.Or
	if !want {
		both, either = either, both
	}
	switch {
	case s.pending(in, ir.Not):
		s.branch(in.Args[0], !want, repeatable, take)
	case s.pending(in, both):
		s.branch(in.Args[0], want, false, func(c asm.Cond) {
			s.when(c, func() { s.branch(in.Args[1], want, repeatable, take) })
		})
	case s.pending(in, either) && repeatable:
		s.branch(in.Args[0], want, true, take)
		s.branch(in.Args[1], want, true, take)
	case want:
		take(s.test(in))
	default:
		take(s.test(in).Not())
	}
}

// test sets the flags, and returns the condition that they meet if a lane of a Bool is true.
func (s *selector) test(in *ir.Instr) asm.Cond {
	switch {
	case s.pending(in, ir.Any):
		return s.any(s.value(in.Args[0]))
	case s.pendingComparison(in):
		return s.flags(in.Op, s.value(in.Args[0]), s.value(in.Args[1]))
	}
	return s.any(s.value(in))
}

func (s *selector) ifBlock(in *ir.Instr) {
	if len(in.Body) == 1 && in.Body[0].Op == ir.Break && s.of(in).closes {
		s.branch(in.Args[0], true, true, s.b.Exit)
		return
	}
	body := func() { s.block(in.Body) }
	s.branch(in.Args[0], true, false, func(c asm.Cond) {
		if in.Hint&ir.Rare != 0 {
			s.seldom(c, body)
		} else {
			s.when(c, body)
		}
	})
}

func (s *selector) forLoop(in *ir.Instr) {
	lo, hi := in.Args[0], in.Args[1]
	outer := s.limit
	index, limit := s.clone(s.value(lo)), s.load(s.value(hi))
	if s.of(in).leaves {
		limit = s.clone(limit)
	}
	s.values[in.ID], s.limit = index, limit
	turns := func() {
		s.loop(func() asm.Cond {
			s.twisted = s.twists(in)
			s.block(in.Body)
			s.twisted = false
			s.update(add, index, s.number(int64(in.Step)))
			return s.flags(ir.Lt, index, limit)
		})
	}
	if lo.IsConst() && hi.IsConst() && lo.Int() < hi.Int() {
		turns()
	} else {
		s.when(s.flags(ir.Lt, index, limit), turns)
	}
	s.limit = outer
}

// breakLoop leaves the loop, or, if some of the turn is still to run, makes this turn the last.
func (s *selector) breakLoop(in *ir.Instr) {
	if s.of(in).closes {
		s.b.Exit(asm.Always)
	} else {
		s.assign(s.limit, s.number(math.MinInt64))
	}
}

func (s *selector) trap(in *ir.Instr) {
	condition, value := in.Args[0], in.Args[1]
	s.branch(condition, true, true, func(c asm.Cond) {
		if value.Lanes == 1 && !s.of(value).deferred {
			s.b.Trap(c, in.N, s.reg(s.value(value), 0))
			return
		}
		s.seldom(c, func() {
			report := s.value(value)
			if !report.scalar {
				report = s.element(s.spill(report), s.lowestBit(s.laneSet(s.value(condition))))
			}
			s.b.Trap(asm.Always, in.N, s.reg(report, 0))
		})
	})
}

func (s *selector) trapIndex(in *ir.Instr) {
	index, limit := s.load(s.value(in.Args[0])), s.value(in.Args[1])
	inRange := s.flags(ir.Lt, index.as(ir.Uint64), limit.as(ir.Uint64))
	s.b.Trap(inRange.Not(), in.N, s.reg(index, 0))
}

func (s *selector) output(in *ir.Instr) {
	x := s.stored(s.value(in.Args[0]))
	if x.t == ir.Float32 {
		x = s.bitcast(ir.Uint32, x)
	}
	if x.size < 8 {
		x = s.convert(ir.Int64, x)
	}
	s.store(s.at(x, s.b.Word(in.N)), x)
}

func (s *selector) declare(in *ir.Instr) {
	x := s.value(in.Args[0])
	variable := x.shape()
	if x.isMask() {
		variable = maskShape(x.lanes(), max(s.of(in).maskSize, 1))
	}
	s.values[in.ID] = s.fresh(variable)
	s.set(s.values[in.ID], x)
}

func (s *selector) set(variable, x value) {
	if x.isMask() {
		x = s.upright(s.maskFor(x, variable.size))
	}
	s.assign(variable, x)
}

func (s *selector) get(in *ir.Instr) {
	variable := s.values[in.Args[0].ID]
	if !s.of(in).shared {
		s.values[in.ID] = s.clone(variable)
		return
	}
	x := variable
	x.first = int32(len(s.places))
	for i := range s.parts(x) {
		s.places = append(s.places, place{kind: inVariable, reg: s.reg(variable, i)})
	}
	s.values[in.ID] = x
}
