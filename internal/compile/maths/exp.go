package maths

import (
	"math"

	"github.com/strided/strided/internal/compile/ir"
)

const (
	// normalExp is a size of x below which eˣ, and the power of two nearest to it, are normal numbers.
	normalExp = 708
	// finiteExp is a size of x above which eˣ rounds to 0 or to infinity.
	finiteExp = 746
)

// reduction is x as n·ln2Hi + r exactly, for an integer n and |r| of at most about ½ ln 2.
type reduction struct {
	n, r   value
	biased value // has n + bias in its low bits
}

func (w writer) reduceByLn2(x value) reduction {
	shifted := w.fma(x, w.num(math.Log2E), w.num(rounder+bias))
	n := w.sub(shifted, w.num(rounder+bias))
	return reduction{n: n, r: w.fma(n, w.num(-ln2Hi), x), biased: w.bits(shifted)}
}

// powerOfTwo returns the number whose exponent field is the low bits of a word.
func (w writer) powerOfTwo(biased value) value { return w.float(w.shl(biased, fractionBits)) }

// scaleFar returns x times a power of two that may be beyond the range of float64, by two halves.
func (w writer) scaleFar(x, biased value) value {
	twiceBiased := w.add(biased, w.word(bias))
	half := w.shr(twiceBiased, 1)
	return w.mul(w.mul(x, w.powerOfTwo(half)), w.powerOfTwo(w.sub(twiceBiased, half)))
}

// exp uses eˣ = 2ⁿ·eʳ.
func (w writer) exp(x value) value {
	reduced := w.reduceByLn2(x)
	r := w.fma(reduced.n, w.num(-ln2Lo), reduced.r)
	lessOne := w.fma(w.mul(r, r), w.polynomial(r, expTail), r)
	scale := w.powerOfTwo(reduced.biased)
	return w.mendOne(w.above(w.abs(x), normalExp), w.fma(lessOne, scale, scale), func() value {
		result := w.scaleFar(w.add(lessOne, w.num(1)), reduced.biased)
		result = w.choose(w.above(x, finiteExp), w.num(math.Inf(1)), result)
		return w.choose(w.below(x, -finiteExp), w.num(0), result)
	})
}

// wideExp returns eˣ as fraction·2ⁿ, and n as in a reduction. Before its last rounding the fraction
// is wrong by less than half an ulp, so it is exact whenever it can be.
func (w writer) wideExp(x wide) (fraction, biased value) {
	reduced := w.reduceByLn2(x.hi)
	r, rest := reduced.r, w.fma(reduced.n, w.num(-ln2Lo), x.lo)
	head := w.orderedSum(w.num(1), r)
	tail := w.fma(w.mul(r, r), w.polynomial(r, expTail), head.lo)
	tail = w.fma(w.add(head.hi, tail), rest, tail)
	return w.add(head.hi, tail), reduced.biased
}

// tanh writes |x| as n·½ln 2 + r. With t = tanh r, u = 2⁻ⁿ and b = 1 - u, the rule for a sum gives
//
//	tanh |x| = b + u·((3-u)·t - b) / (1 + u + b·t)
//
// Since b is exact and near the result, the errors of the quotient count for little. That would not
// hold for n = 1 and r far below 0, so r is centred on tanhCentre.
func (w writer) tanh(x value) value {
	const saturated = 20 // the result rounds to 1
	size := w.limit(ir.Min, w.abs(x), saturated)
	shifted := w.fma(w.sub(size, w.num(tanhCentre)), w.num(-2*math.Log2E), w.num(rounder+bias))
	minusN := w.sub(shifted, w.num(rounder+bias))
	r := w.fma(minusN, w.num(ln2Hi/2), size)
	square := w.mul(r, r)
	t := w.fma(w.mul(r, square), w.polynomial(square, tanhTail), r)

	u := w.powerOfTwo(w.bits(shifted))
	b := w.sub(w.num(1), u)
	quotient := w.div(w.fma(w.sub(w.num(3), u), t, w.neg(b)), w.fma(b, t, w.add(u, w.num(1))))
	return w.flipSign(w.fma(u, quotient, b), w.bits(x))
}
