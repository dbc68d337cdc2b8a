package x86

import (
	"math"
	"math/bits"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/compile/x86/asm"
)

// fromQuotient returns Div or Rem, given the quotient.
func (s *selector) fromQuotient(op ir.Op, x, y, quotient value) value {
	if op == ir.Div {
		return quotient
	}
	return s.do(ir.Sub, x, s.do(ir.Mul, quotient, y))
}

// divideByConstant multiplies by a reciprocal that is rounded up, in the manner of Granlund and Montgomery.
func (s *selector) divideByConstant(op ir.Op, x value, divisor uint64) value {
	var quotient value
	switch {
	case divisor == 0:
		return x
	case x.t.IsSigned() && int64(divisor) < 0:
		quotient = s.negate(s.signedQuotient(x, -divisor))
	case x.t.IsSigned():
		quotient = s.signedQuotient(x, divisor)
	case op == ir.Rem && isPowerOfTwo(divisor):
		return s.with(ir.And, x, divisor-1)
	default:
		quotient = s.unsignedQuotient(x, divisor)
	}
	return s.fromQuotient(op, x, s.constant(x, divisor), quotient)
}

// fraction returns the first digits of n/d, which is below 1, rounded up; and d times the error, in units of the last.
func fraction(n, d uint64, digits int) (rounded, excess uint64) {
	quotient, remainder := bits.Div64(n>>(64-digits), n<<digits, d)
	return quotient + 1, d - remainder
}

func (s *selector) unsignedQuotient(x value, divisor uint64) value {
	shift := uint64(bits.Len64(divisor) - 1)
	if isPowerOfTwo(divisor) {
		return s.with(ir.Shr, x, shift)
	}
	factor, excess := fraction(1<<shift, divisor, x.laneBits())
	if excess <= 1<<shift {
		return s.with(ir.Shr, s.with(ir.MulHigh, x, factor), shift)
	}
	// The factor needs one digit more than a lane has. That leading 1 is added apart.
	factor, _ = fraction(2<<shift-divisor, divisor, x.laneBits())
	high := s.with(ir.MulHigh, x, factor)
	mean := s.do(ir.Add, s.with(ir.Shr, s.do(ir.Sub, x, high), 1), high)
	return s.with(ir.Shr, mean, shift)
}

// signedQuotient takes a positive divisor.
func (s *selector) signedQuotient(x value, divisor uint64) value {
	shift := uint64(bits.Len64(divisor) - 1)
	switch {
	case divisor == 1:
		return x
	case isPowerOfTwo(divisor):
		bias := s.with(ir.And, s.signOf(x), divisor-1)
		return s.with(ir.Shr, s.do(ir.Add, bias, x), shift)
	}
	// The factor has its top bit set, so MulHigh takes it for 2^bits less than it is.
	factor, _ := fraction(1<<shift, divisor, x.laneBits())
	high := s.do(ir.Add, s.with(ir.MulHigh, x, factor), x)
	return s.do(ir.Sub, s.with(ir.Shr, high, shift), s.signOf(x))
}

func (s *selector) divideByVariable(op ir.Op, x, y value) value {
	x, y = s.load(x), s.load(y)
	divide := func() value {
		if x.scalar {
			return s.divideScalars(op, x, y)
		}
		each := s.partLanes(x)
		return s.fromPieces(x.lanes(), each, func(first int) value {
			return s.divideVectors(op, s.slice(x, first, each), s.slice(y, first, each))
		})
	}
	if op == ir.Div || !x.t.IsSigned() || x.size < 4 {
		return divide()
	}
	// Most such remainders wrap an index around, and need one subtraction at most.
	zero := s.constant(x, 0)
	wrapped := s.do(ir.Sub, x, s.choose(ir.Lt, x, y, zero, y))
	room := s.do(ir.Sub, s.with(ir.Add, y, ^uint64(0)), wrapped)
	return s.unless(s.anyNegative(s.do(ir.Or, s.do(ir.Or, room, x), y)), wrapped, divide)
}

// anyNegative returns the condition that the flags meet if a lane of x is below 0.
func (s *selector) anyNegative(x value) asm.Cond {
	if x.scalar {
		return s.flags(ir.Lt, x, s.constant(x, 0))
	}
	return s.any(s.with(ir.Lt, x, 0))
}

// divideScalars takes the instruction of 32 bits, which is much the faster on many processors, when it can.
func (s *selector) divideScalars(op ir.Op, x, y value) value {
	spread := s.do(ir.Or, s.with(ir.Add, y.as(ir.Uint64), ^uint64(0)), x.as(ir.Uint64))
	most := s.constant(spread, math.MaxInt32)
	var quick value
	s.when(s.flags(ir.Le, spread, most), func() {
		quick = s.divideWide(op, div.w0(), s.constant(x, 0), x, y)
	})
	return s.unless(s.flags(ir.Lt, most, spread), quick, func() value { return s.divideAny(op, x, y) })
}

// divideAny keeps from the instruction the divisors on which it may fault: 0, and -1 with a sign.
func (s *selector) divideAny(op ir.Op, x, y value) value {
	zero, one := s.constant(x, 0), s.constant(x, 1)
	if !x.t.IsSigned() {
		return s.divideWide(op, div, zero, x, s.do(ir.Max, y, one))
	}
	x = s.choose(ir.Eq, y, s.constant(y, ^uint64(0)), s.negate(x), x)
	above := s.with(ir.Add, y.as(ir.Uint64), 1)
	y = s.choose(ir.Le, above, s.constant(above, 1), one, y)
	// An unspecified value need not be extended as its type says, and with the wrong sign the quotient could overflow.
	return s.divideWide(op, idiv, s.signOf(x.as(ir.Int64)).as(x.t), x, y)
}

func (s *selector) divideWide(op ir.Op, instruction opcode, high, low, y value) value {
	quotient, remainder := s.clone(low), s.clone(high)
	s.emitWide(instruction, quotient, remainder, y)
	if op == ir.Div {
		return quotient
	}
	return remainder
}

// divideVectors goes through floats. Where those hold the operands with two bits to spare,
// rounding never carries their quotient up to the next integer.
func (s *selector) divideVectors(op ir.Op, x, y value) value {
	if x.size < 8 {
		float := ir.Float32
		if x.size == 4 {
			float = ir.Float64
		}
		return s.fromQuotient(op, x, y, s.convert(x.t, s.do(ir.Div, s.convert(float, x), s.convert(float, y))))
	}
	a, b := s.smallToFloat(x), s.smallToFloat(y)
	quick := s.smallToInteger(x.t, s.fromQuotient(op, a, b, s.unary(ir.Trunc, s.do(ir.Div, a, b))))
	large := s.anyLarge(s.do(ir.Or, s.raised(x), s.raised(y)))
	return s.unless(large, quick, func() value {
		return s.byLanes(x.t, x, y, func(x, y value) value { return s.divideAny(op, s.load(x), s.load(y)) })
	})
}

// raised returns lanes of 64 bits that are below 2^52 if those of x are small: within 2^51 of 0.
func (s *selector) raised(x value) value {
	if x.t.IsSigned() {
		return s.with(ir.Add, x.unsigned(), small)
	}
	return s.do(ir.Or, x, s.with(ir.Shl, x, 1))
}

// anyLarge returns the condition that the flags meet if a raised lane was not small.
func (s *selector) anyLarge(raised value) asm.Cond {
	return s.any(s.with(ir.Ne, s.with(ir.Shr, raised, 52), 0))
}
