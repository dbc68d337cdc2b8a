package x86

import (
	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/compile/x86/asm"
)

func fitsInt32(n int64) bool { return n == int64(int32(n)) }

// short returns a constant that can be an immediate.
func (s *selector) short(x value) (n int64, ok bool) {
	bits, ok := s.known(x)
	return int64(bits), ok && fitsInt32(int64(bits))
}

// update applies add, or, and, sub, xor or cmp to x in place, and returns x.
func (s *selector) update(op opcode, x, y value) value {
	if n, ok := s.short(y); ok {
		form := &withImmediate[op.Code/8][1]
		if n == int64(int8(n)) {
			form = &withImmediate[op.Code/8][0]
		}
		s.emit(*form, none, none, x, int(n))
		return x
	}
	return s.emit(op, x, none, y, 0)
}

// changed returns a copy of x to which an instruction without other operands has been applied.
func (s *selector) changed(op opcode, x value, imm int) value {
	result := s.clone(x)
	s.emit(op, none, none, result, imm)
	return result
}

// wrap returns the low bits of x, extended as its type says.
func (s *selector) wrap(x value) value {
	if x.size == 8 {
		return x
	}
	return s.produce(x, extension(x.t), x, 0)
}

// addressOf returns an address as a number.
func (s *selector) addressOf(m asm.Mem) value {
	result := s.fresh(shapeOf(ir.Int64, 1))
	s.b.Emit(asm.Inst{Op: asm.Op(lea), Reg: s.reg(result, 0), Mem: m})
	return result
}

// sum returns the sum of two scalars of Int64.
func (s *selector) sum(x, y *ir.Instr) value {
	if s.pendingScale(x) > 1 || s.dies(y) {
		x, y = y, x
	}
	if scale := s.pendingScale(y); scale > 1 {
		return s.addressOf(asm.Mem{Base: s.reg(s.value(x), 0), Index: s.reg(s.value(y.Args[0]), 0), Scale: uint8(scale)})
	}
	return s.do(ir.Add, s.value(x), s.value(y))
}

// pendingScale returns the factor of a deferred product that an address can take over, or 1.
func (s *selector) pendingScale(in *ir.Instr) int {
	if !s.of(in).deferred {
		return 1
	}
	return scaleOf(in)
}

func (s *selector) scalarBinary(op ir.Op, x, y value) value {
	n, isShort := s.short(y)
	switch op {
	case ir.Add:
		if isShort {
			return s.wrap(s.addressOf(asm.Mem{Base: s.reg(x, 0), Disp: int32(n)}).as(x.t))
		}
		return s.wrap(s.update(add, s.clone(x), y))
	case ir.Sub:
		return s.wrap(s.update(sub, s.clone(x), y))
	case ir.And:
		return s.update(and, s.clone(x), y)
	case ir.Or:
		return s.update(or, s.clone(x), y)
	case ir.Xor:
		return s.update(xor, s.clone(x), y)
	case ir.Mul:
		if isShort {
			return s.wrap(s.produce(x, imulImm, x, int(n)))
		}
		return s.wrap(s.emit(imul, s.clone(x), none, y, 0))
	case ir.MulHigh:
		return s.scalarMulHigh(x, y)
	case ir.Shl, ir.Shr:
		return s.shiftScalar(op, x, s.load(y))
	case ir.Min, ir.Max:
		return s.extremeByChoice(op, x, y)
	}
	panic(unknown(op, x))
}

func (s *selector) scalarMulHigh(x, y value) value {
	if x.size < 8 {
		return s.mulHighByWidening(x, y)
	}
	op := mulWide
	if x.t.IsSigned() {
		op = imulWide
	}
	high := s.fresh(x.shape())
	s.emitWide(op, s.clone(x), high, y)
	return high
}

// emitWide adds a multiplication or a division, which works on rax and rdx.
func (s *selector) emitWide(op opcode, ax, dx, y value) {
	in := s.inst(op, none, none, y, 0)
	in.AX, in.DX = s.reg(ax, 0), s.reg(dx, 0)
	s.b.Emit(in)
}

// shiftScalar allows for the processor's taking a count modulo 64.
func (s *selector) shiftScalar(op ir.Op, x, count value) value {
	count = count.as(ir.Uint64)
	most := s.constant(count, 63)
	if op == ir.Shr && x.t.IsSigned() {
		return s.emit(sarx, s.fresh(x.shape()), s.do(ir.Min, count, most), x, 0)
	}
	instruction := shrx
	if op == ir.Shl {
		instruction = shlx
	}
	shifted := s.wrap(s.emit(instruction, s.fresh(x.shape()), count, x, 0))
	return s.choose(ir.Le, count, most, shifted, s.constant(x, 0))
}

// flags compares two scalars, and returns the condition that the flags meet if the comparison is true.
func (s *selector) flags(op ir.Op, x, y value) asm.Cond {
	switch {
	case x.t.IsFloat():
		return s.floatFlags(op, x, y)
	case x.t == ir.Bool && op == ir.Eq:
		return s.flags(ir.Ne, x, y).Not()
	case x.t == ir.Bool:
		return s.any(s.do(ir.Xor, x, y))
	}
	if _, ok := s.short(x); ok && (op == ir.Lt || op == ir.Le) {
		s.update(cmp, y, x)
		return integerCondition(ir.Lt+ir.Le-op, x.t).Not() // x < y is not y ≤ x
	}
	s.update(cmp, x, y)
	return integerCondition(op, x.t)
}

func integerCondition(op ir.Op, t ir.Type) asm.Cond {
	switch {
	case op == ir.Eq:
		return asm.Equal
	case op == ir.Ne:
		return asm.NotEqual
	case op == ir.Lt && t.IsSigned():
		return asm.Less
	case op == ir.Lt:
		return asm.Below
	case t.IsSigned():
		return asm.LessEqual
	}
	return asm.BelowEqual
}

// testBits returns the condition that the flags meet if x has any of some bits of its lowest byte.
func (s *selector) testBits(x value, bits int) asm.Cond {
	s.emit(testByte, none, none, x, bits)
	return asm.NotEqual
}

// truth returns whether the flags meet a condition, as a scalar Bool.
func (s *selector) truth(c asm.Cond) value {
	result := s.fresh(shapeOf(ir.Bool, 1))
	s.emit(setcc.plus(int(c)), none, none, result, 0)
	return result
}

// lowestBit returns the place of the lowest bit that x has.
func (s *selector) lowestBit(x value) value { return s.produce(shapeOf(ir.Int64, 1), tzcnt, x, 0) }
