package maths

import (
	"math"

	"github.com/strided/strided/internal/compile/ir"
)

func (w writer) pow(x, y value) value {
	if !y.IsConst() {
		return w.anyPower(x, y)
	}
	switch y.Type.Float(y.Bits) {
	case 0:
		return w.num(1)
	case 1:
		return x
	case 2:
		return w.mul(x, x)
	case 3:
		return w.mul(w.mul(x, x), x)
	case 4:
		square := w.mul(x, x)
		return w.mul(square, square)
	case -1:
		return w.div(w.num(1), x)
	case 0.5:
		return w.Do(ir.Sqrt, w.radicand(x))
	case 1.5:
		x = w.radicand(x)
		return w.mul(x, w.Do(ir.Sqrt, x))
	case -0.5:
		return w.div(w.num(1), w.Do(ir.Sqrt, w.radicand(x)))
	case -1.5:
		return w.inverseRootCubed(x)
	}
	return w.anyPower(x, y)
}

// radicand drops the sign of -0 and of -Inf, as Pow does and Sqrt does not.
func (w writer) radicand(x value) value {
	return w.choose(w.is(x, math.Inf(-1)), w.num(math.Inf(1)), w.add(x, w.num(0)))
}

// inverseRootCubed returns 1/(x·√x). Three roundings could pass 2 ulp, so it takes out the errors of two.
func (w writer) inverseRootCubed(x value) value {
	moderate := func(x value) value {
		divisor := w.product(x, w.Do(ir.Sqrt, x))
		q := w.div(w.num(1), divisor.hi)
		shortfall := w.fma(w.neg(q), divisor.lo, w.fma(w.neg(q), divisor.hi, w.num(1)))
		return w.fma(q, shortfall, q)
	}
	return w.mendOne(w.outside(x, 0x1p-600, 0x1p600), moderate(x), func() value {
		x := w.radicand(x)
		large := w.above(x, 1)
		clamped := w.limit(ir.Min, w.limit(ir.Max, x, 0x1p-800), 0x1p800)
		result := moderate(w.mul(clamped, w.choose(large, w.num(0x1p-200), w.num(0x1p200))))
		result = w.mul(result, w.choose(large, w.num(0x1p-300), w.num(0x1p300)))
		return w.choose(w.below(x, 0), w.num(math.NaN()), result)
	})
}

// anyPower uses |x|ʸ = exp(y·ln |x|). That product can pass 700, so it needs ten more bits than the result.
func (w writer) anyPower(x, y value) value {
	size, twiceY := w.abs(x), w.add(y, y)
	halfLog := w.wideHalfLog(size)
	exponent := w.product(halfLog.hi, twiceY)
	exponent.lo = w.fma(halfLog.lo, twiceY, exponent.lo)
	fraction, biased := w.wideExp(exponent)

	isSquare, isRoot := w.is(y, 2), w.is(y, 0.5) // these are to be rounded correctly
	unusual := w.not(w.below(w.abs(exponent.hi), normalExp))
	unusual = w.or(w.or(unusual, w.below(x, 0)), w.or(isSquare, isRoot))
	return w.mendOne(unusual, w.mul(fraction, w.powerOfTwo(biased)), func() value {
		grows := w.Do(ir.Eq, w.above(size, 1), w.above(y, 0))
		result := w.choose(grows, w.num(math.Inf(1)), w.num(0))
		result = w.choose(w.below(w.abs(exponent.hi), finiteExp), w.scaleFar(fraction, biased), result)
		result = w.choose(isSquare, w.mul(x, x), result)
		result = w.choose(isRoot, w.Do(ir.Sqrt, size), result)
		return w.signedPower(x, y, w.choose(w.is(size, 1), size, result))
	})
}

// signedPower returns Pow(x, y), given |x|ʸ for all cases in which neither is NaN and y is not 0.
func (w writer) signedPower(x, y, size value) value {
	isFraction := func(v value) value { return w.Do(ir.Ne, w.Do(ir.Trunc, v), v) }
	isOdd := w.and(w.not(isFraction(y)), isFraction(w.mul(y, w.num(0.5))))
	result := w.choose(isOdd, w.flipSign(size, w.bits(x)), size)

	isComplex := w.and(isFraction(y), w.and(w.below(x, 0), w.above(x, math.Inf(-1))))
	result = w.choose(w.or(isComplex, w.or(w.isNaN(x), w.isNaN(y))), w.num(math.NaN()), result)
	return w.choose(w.or(w.is(x, 1), w.is(y, 0)), w.num(1), result)
}
