package maths

import (
	"math"

	"github.com/strided/strided/internal/compile/ir"
)

const leastNormal = 0x1p-1022

// split returns x as m·2ᵏ, with m between √½ and √2. Where ln x is infinite or NaN, k is that.
func (w writer) split(x value) (m, k value) {
	m, k = w.splitNormal(x)
	parts := w.mend(w.outside(x, leastNormal, math.MaxFloat64), []value{m, k}, func() []value {
		m, k := w.splitNormal(w.mul(x, w.num(1<<fractionBits)))
		k = w.choose(w.below(x, leastNormal), w.sub(k, w.num(fractionBits)), x)
		k = w.choose(w.below(x, 0), w.num(math.NaN()), k)
		return []value{m, w.choose(w.is(x, 0), w.num(math.Inf(-1)), k)}
	})
	return parts[0], parts[1]
}

// splitNormal is split for a positive normal number. m is in its range for any other too.
func (w writer) splitNormal(x value) (m, k value) {
	least := math.Float64bits(math.Sqrt2 / 2)
	carried := w.add(w.bits(x), w.word(math.Float64bits(1)-least)) // the exponent steps up at √2, not at 2
	m = w.float(w.add(w.and(carried, w.word(1<<fractionBits-1)), w.word(least)))
	shifted := w.float(w.or(w.shr(carried, fractionBits), w.word(math.Float64bits(rounder))))
	return m, w.sub(shifted, w.num(rounder+bias))
}

// outside reports whether x is NaN, or not between two positive bounds. It compares the bits
// once, after moving those of lo to the least Int64.
func (w writer) outside(x value, lo, hi float64) value {
	move := signBit - math.Float64bits(lo)
	moved := w.Bitcast(ir.Int64, w.add(w.bits(x), w.word(move)))
	return w.Do(ir.Lt, w.Const(ir.Int64, w.lanes, math.Float64bits(hi)+move), moved)
}

// log uses ln m = 2 atanh s = 2s + s³·logTail(s²), where f = m - 1 and s = f/(m+1).
// It writes 2s as f - s·f, since f is exact and s is not.
func (w writer) log(x value) value {
	m, k := w.split(x)
	f := w.sub(m, w.num(1))
	s := w.div(f, w.add(m, w.num(1)))
	square := w.mul(s, s)
	factor := w.fma(square, w.polynomial(square, logTail), w.neg(f))
	small := w.fma(s, factor, w.mul(k, w.num(ln2Lo)))
	return w.fma(k, w.num(ln2Hi), w.add(f, small))
}

// wideHalfLog returns ½ ln x to about 63 bits, or NaN if that is not finite. With s as in log,
// it is k·½ln 2 + s + s³/3 + s⁵·atanhTail(s²), of which only the last term may be plainly rounded.
func (w writer) wideHalfLog(x value) wide {
	m, k := w.split(x)
	f := w.sub(m, w.num(1))
	inverse := w.div(w.num(1), w.add(m, w.num(1)))
	s := w.mul(f, inverse)
	remainder := w.fma(w.neg(s), f, w.fma(s, w.num(-2), f)) // f - s·(2+f)
	sLo := w.mul(remainder, inverse)

	square := w.product(s, s)
	cube := w.product(square.hi, s)
	cube.lo = w.fma(square.lo, s, cube.lo)
	z := square.hi

	head := w.fma(cube.hi, w.num(thirdHi), s)
	tail := w.fma(cube.hi, w.num(thirdHi), w.sub(s, head))
	tail = w.fma(cube.lo, w.num(thirdHi), tail)
	tail = w.add(tail, w.fma(sLo, w.fma(z, z, z), sLo)) // the slope of atanh is 1 + s² + s⁴ + ...
	tail = w.fma(k, w.num(ln2Rest/2), tail)

	whole := w.orderedSum(w.mul(k, w.num(ln2Short/2)), head)
	last := w.fma(z, w.polynomial(z, atanhTail), w.num(thirdLo))
	return w.orderedSum(whole.hi, w.fma(cube.hi, last, w.add(tail, whole.lo)))
}
