package maths

import (
	"math"

	"github.com/strided/strided/internal/compile/ir"
)

type value = *ir.Instr

// writer adds instructions that all have the same lanes.
type writer struct {
	*ir.Builder
	lanes int
}

// The fields of a float64.
const (
	fractionBits = 52
	bias         = 1023
	signBit      = 1 << 63
)

// rounder rounds a number below 2⁵¹ to an integer when added to it. The low bits of the sum hold that integer.
const rounder = 0x1.8p52

func (w writer) num(x float64) value { return w.Const(ir.Float64, w.lanes, math.Float64bits(x)) }
func (w writer) word(n uint64) value { return w.Const(ir.Uint64, w.lanes, n) }
func (w writer) bits(x value) value  { return w.Bitcast(ir.Uint64, x) }
func (w writer) float(n value) value { return w.Bitcast(ir.Float64, n) }

func (w writer) add(x, y value) value          { return w.Do(ir.Add, x, y) }
func (w writer) sub(x, y value) value          { return w.Do(ir.Sub, x, y) }
func (w writer) mul(x, y value) value          { return w.Do(ir.Mul, x, y) }
func (w writer) div(x, y value) value          { return w.Do(ir.Div, x, y) }
func (w writer) fma(x, y, z value) value       { return w.Do(ir.FMA, x, y, z) }
func (w writer) neg(x value) value             { return w.Do(ir.Neg, x) }
func (w writer) abs(x value) value             { return w.Do(ir.Abs, x) }
func (w writer) and(x, y value) value          { return w.Do(ir.And, x, y) }
func (w writer) or(x, y value) value           { return w.Do(ir.Or, x, y) }
func (w writer) not(x value) value             { return w.Do(ir.Not, x) }
func (w writer) shl(x value, n uint64) value   { return w.Do(ir.Shl, x, w.word(n)) }
func (w writer) shr(x value, n uint64) value   { return w.Do(ir.Shr, x, w.word(n)) }
func (w writer) choose(c, yes, no value) value { return w.Do(ir.Select, c, yes, no) }

func (w writer) is(x value, c float64) value    { return w.Do(ir.Eq, x, w.num(c)) }
func (w writer) below(x value, c float64) value { return w.Do(ir.Lt, x, w.num(c)) }
func (w writer) above(x value, c float64) value { return w.Do(ir.Lt, w.num(c), x) }
func (w writer) isNaN(x value) value            { return w.Do(ir.Ne, x, x) }

// limit returns the Min or the Max of x and a bound, or NaN if x is that.
func (w writer) limit(with ir.Op, x value, bound float64) value {
	return w.Emit(ir.Instr{Op: ir.Fastest, Type: ir.Float64, Lanes: w.lanes, Attr: &ir.Attr{With: with}}, w.num(bound), x)
}

// flipSign returns x, negated where the word has its top bit set.
func (w writer) flipSign(x, word value) value {
	return w.float(w.Do(ir.Xor, w.bits(x), w.and(word, w.word(signBit))))
}

// mend replaces values, in the lanes that are unusual, by those that rare returns. The choice is
// made inside the Rare block and leaves it in variables, so the usual path pays for the test alone.
func (w writer) mend(unusual value, usual []value, rare func() []value) []value {
	if unusual.Is(0) {
		return usual
	}
	mended := make([]value, len(usual))
	for i, x := range usual {
		mended[i] = w.Do(ir.Var, x)
	}
	w.If(w.Do(ir.Any, unusual), ir.Rare, func() {
		for i, x := range rare() {
			w.Do(ir.Set, mended[i], w.choose(unusual, x, w.Do(ir.Get, mended[i])))
		}
	})
	for i, variable := range mended {
		mended[i] = w.Do(ir.Get, variable)
	}
	return mended
}

func (w writer) mendOne(unusual, usual value, rare func() value) value {
	return w.mend(unusual, []value{usual}, func() []value { return []value{rare()} })[0]
}

// horner returns c[0] + c[stride]·x + c[2·stride]·x² + ...
func (w writer) horner(x value, c []float64, stride int) value {
	if len(c) <= stride {
		return w.num(c[0])
	}
	return w.fma(w.horner(x, c[stride:], stride), x, w.num(c[0]))
}

// polynomial returns c[0] + c[1]·x + c[2]·x² + ... by two chains, which a processor runs side by side.
// They meet before the last step, which therefore has the only rounding that counts in full.
func (w writer) polynomial(x value, c []float64) value {
	square := w.mul(x, x)
	rest := w.fma(w.horner(square, c[2:], 2), x, w.horner(square, c[1:], 2))
	return w.fma(rest, x, w.num(c[0]))
}

// wide is the number hi + lo, which has about twice the digits of a float64.
type wide struct{ hi, lo value }

// product is exact.
func (w writer) product(x, y value) wide {
	hi := w.mul(x, y)
	return wide{hi, w.fma(x, y, w.neg(hi))}
}

// orderedSum is exact if x is 0, or no smaller in size than y.
func (w writer) orderedSum(x, y value) wide {
	hi := w.add(x, y)
	return wide{hi, w.add(w.sub(x, hi), y)}
}

// sum is exact.
func (w writer) sum(x, y value) wide {
	hi := w.add(x, y)
	fromY := w.sub(hi, x)
	return wide{hi, w.add(w.sub(x, w.sub(hi, fromY)), w.sub(y, fromY))}
}
