package x86

import (
	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/compile/x86/asm"
)

// selectBy returns yes where a condition is true, and no elsewhere. It never branches.
func (s *selector) selectBy(condition *ir.Instr, yes, no value) value {
	switch args := condition.Args; {
	case s.pending(condition, ir.Not):
		return s.selectBy(args[0], no, yes)
	case s.pending(condition, ir.And):
		no = s.load(no)
		return s.selectBy(args[0], s.selectBy(args[1], yes, no), no)
	case s.pending(condition, ir.Or):
		yes = s.load(yes)
		return s.selectBy(args[0], yes, s.selectBy(args[1], yes, no))
	case !yes.scalar:
		return s.blend(s.value(condition), yes, no)
	case s.pendingComparison(condition):
		return s.choose(condition.Op, s.value(args[0]), s.value(args[1]), yes, no)
	}
	return s.chooseByFlags(s.test(condition), yes, no)
}

// choose returns yes where a comparison of x and y is true, and no elsewhere.
func (s *selector) choose(op ir.Op, x, y, yes, no value) value {
	switch {
	case !x.scalar:
		return s.blend(s.compare(op, x, y), yes, no)
	case x.t.IsFloat() && yes.t.IsFloat():
		return s.blendScalars(s.compare(op, s.pair(x), s.pair(y)), yes, no)
	}
	return s.chooseByFlags(s.flags(op, x, y), yes, no)
}

func (s *selector) chooseByFlags(c asm.Cond, yes, no value) value {
	if yes.t.IsFloat() {
		return s.blendScalars(s.splat(s.truth(c), 2), yes, no)
	}
	return s.emit(cmov.plus(int(c)), s.clone(no), none, yes, 0)
}

// extremeByChoice returns the Min or the Max of integers by comparing them.
func (s *selector) extremeByChoice(op ir.Op, x, y value) value {
	x, y = s.load(x), s.load(y)
	if op == ir.Min {
		return s.choose(ir.Lt, y, x, y, x)
	}
	return s.choose(ir.Lt, x, y, y, x)
}

// pair returns a scalar float as the first of two lanes.
func (s *selector) pair(x value) value {
	if bits, ok := s.known(x); ok {
		return s.constant(shapeOf(x.t, 2), bits)
	}
	x = s.load(x)
	x.scalar = false
	return x.spanning(2 * int(x.size))
}

// blendScalars chooses between floats by the first lane of a mask of two.
func (s *selector) blendScalars(m, yes, no value) value {
	return s.lane(s.blend(m, s.pair(yes), s.pair(no)), 0)
}

// blend returns yes where a mask is true, and no elsewhere.
func (s *selector) blend(m, yes, no value) value {
	if yes.isMask() {
		return s.logic(ir.Or, s.logic(ir.And, m, yes), s.logic(ir.And, m.opposite(), no))
	}
	m = s.maskFor(m, yes.size)
	if m.inverted {
		yes, no = no, yes
	}
	switch {
	case s.avx512 && s.isZero(no):
		return s.emitMasked(vmovdqu.of(int(yes.size)), s.fresh(yes.shape()), yes, m, true)
	case s.avx512:
		return s.emitMasked(vmovdqu.of(int(yes.size)), s.clone(no), yes, m, false)
	case s.isZero(no):
		return s.apply(vpand, yes, m)
	case s.isZero(yes):
		return s.apply(vpandn, m, no).as(no.t)
	}
	result := s.fresh(yes.shape())
	for i := range s.parts(result) {
		in := s.inst(vblendv.of(int(yes.size)), result, no, yes, i)
		in.Is4 = s.reg(m, i)
		s.b.Emit(in)
	}
	return result
}

// emitMasked is emit for a move of AVX-512 that leaves, or zeroes, the lanes that the registers of a mask leave out.
func (s *selector) emitMasked(op opcode, reg, rm, m value, zero bool) value {
	for i := range s.parts(reg) {
		in := s.inst(op, reg, none, rm, i)
		in.Mask, in.Zero = s.reg(m, i), zero
		s.b.Emit(in)
	}
	return reg
}
