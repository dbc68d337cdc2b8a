package maths

import (
	"math"
	"sync"

	"github.com/strided/strided/internal/compile/ir"
)

// hugeAngle is the size up to which three parts of π/2 are enough, and a multiple of the second is exact.
const hugeAngle = 1 << 23

// angle is n·π/2 + r - excess, where |r| is at most about π/4, and excess is too small to change a cosine much.
type angle struct {
	quadrant  value // has n in its low bits
	r, excess value
}

// sinusoid returns Sin or Cos. All but the last few instructions of the usual path are the same for both,
// and are pure, so the Builder makes them once.
func (w writer) sinusoid(op ir.Op, x value) value {
	usual := w.ofAngle(op, w.reduceAngle(x))
	return w.mendOne(w.above(w.abs(x), hugeAngle), usual, func() value { return w.ofAngle(op, w.reduceHugeAngle(x)) })
}

func (w writer) ofAngle(op ir.Op, a angle) value {
	square := w.mul(a.r, a.r)
	// Written as a difference, this keeps the sign of a zero.
	sin := w.sub(a.r, w.fma(w.mul(a.r, square), w.horner(square, sinTail, 1), a.excess))
	cos := w.fma(square, w.horner(square, cosTail, 1), w.num(1))
	even := w.Do(ir.Eq, w.and(a.quadrant, w.word(1)), w.word(0))
	if op == ir.Sin {
		return w.flipSign(w.choose(even, sin, cos), w.shl(a.quadrant, 62))
	}
	return w.flipSign(w.choose(even, cos, sin), w.shl(w.add(a.quadrant, w.word(1)), 62))
}

func (w writer) reduceAngle(x value) angle {
	shifted := w.fma(x, w.num(2/math.Pi), w.num(rounder))
	n := w.sub(shifted, w.num(rounder))
	rough := w.fma(n, w.num(-halfPiHi), x) // exact
	r := w.fma(n, w.num(-halfPiMid), rough)
	excess := w.fma(n, w.num(halfPiMid), w.sub(r, rough))
	return angle{w.bits(shifted), r, w.fma(n, w.num(halfPiLo), excess)}
}

// reduceHugeAngle finds x·2/π modulo 4 to within 2⁻¹³⁰. No float64 brings that nearer than 2⁻⁶² to an integer.
// It writes x as whole·2ᵉ, with e the same for a group of exponents, and takes 2ᵉ·2/π modulo 4 from a table.
func (w writer) reduceHugeAngle(x value) angle {
	const groupField = (0x7ff &^ (1<<groupBits - 1)) << fractionBits
	whole := w.float(w.add(w.and(w.bits(x), w.word(math.MaxUint64&^groupField)), w.word(wholeExponent<<fractionBits)))
	whole = w.add(whole, w.sub(x, x)) // NaN for an infinity
	group := w.Bitcast(ir.Int64, w.and(w.shr(w.bits(x), fractionBits+groupBits), w.word(groups-1)))
	part := func(i int) value {
		return w.Emit(ir.Instr{Op: ir.Lookup, Type: ir.Float64, Lanes: w.lanes, Attr: &ir.Attr{Table: &windows()[i]}}, group)
	}
	first, second, third := w.product(whole, part(0)), w.product(whole, part(1)), w.product(whole, part(2))

	large := w.sum(w.add(w.modulo4(first.hi), w.modulo4(first.lo)), w.modulo4(second.hi))
	shifted := w.add(large.hi, w.num(rounder))
	rest := wide{w.sub(large.hi, w.sub(shifted, w.num(rounder))), w.fma(whole, part(3), third.lo)}
	for _, term := range []value{large.lo, second.lo, third.hi} {
		next := w.sum(rest.hi, term)
		rest = wide{next.hi, w.add(rest.lo, next.lo)}
	}

	r := w.product(rest.hi, w.num(halfPiHi))
	r.lo = w.fma(rest.hi, w.num(halfPiMid), w.fma(rest.lo, w.num(halfPiHi), r.lo))
	r = w.orderedSum(r.hi, r.lo)
	return angle{w.bits(shifted), r.hi, w.neg(r.lo)}
}

// modulo4 is exact, and between -2 and 2.
func (w writer) modulo4(x value) value {
	return w.fma(w.Do(ir.RoundToEven, w.mul(x, w.num(0.25))), w.num(-4), x)
}

const (
	groupBits     = 4
	groups        = 1024 >> groupBits   // of the exponent fields from 1024 up
	wholeExponent = bias + fractionBits // the least field that makes every number an integer
	partBits      = 52
)

// windows has 2ᵉ·2/π modulo 4, cut into four parts, for the e of each group.
var windows = sync.OnceValue(func() *[4][]uint64 {
	var parts [4][]uint64
	for i := range parts {
		parts[i] = make([]uint64, groups)
		for group := range groups {
			e := 1024 + group<<groupBits - wholeExponent
			places := (i+1)*partBits - 2 // after the point, to the end of this part
			parts[i][group] = math.Float64bits(math.Ldexp(float64(digitsOfTwoOverPi(e+places)), -places))
		}
	}
	return &parts
})

// digitsOfTwoOverPi returns the partBits binary digits that end so many places after the point.
func digitsOfTwoOverPi(places int) uint64 {
	if places <= 0 {
		return 0
	}
	word, used := places/64, places%64
	digits := twoOverPi[word] >> (64 - used)
	if word > 0 {
		digits |= twoOverPi[word-1] << used
	}
	return digits & (1<<partBits - 1)
}
