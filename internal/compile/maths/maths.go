// Package maths writes the functions of package math as arithmetic that a kernel can do.
//
// It uses only operations that IEEE 754 defines exactly, so a result has the same bits for every
// number of lanes and on every processor, and never depends on the other lanes. Results are within
// 2 ulp of the exact ones, and the special cases are package math's.
//
// Usual arguments take a short path without branches or tables. All lanes go down it, whatever they
// hold, and a Rare block then mends those for which it was wrong.
package maths

import (
	"math"

	"github.com/strided/strided/internal/compile/ir"
)

// Expand adds to a kernel the instructions for one of the operations from MathMin to Tanh, and returns
// the result. The arguments are Float64, and have the same lanes.
//
// Pow has shorter formulas for some exponents if they are constants. For 3, 4, -1, 1.5, -0.5 and -1.5
// the last bit may differ from what the same exponent gives if it is not.
func Expand(b *ir.Builder, op ir.Op, args ...*ir.Instr) *ir.Instr {
	x := args[0]
	w := writer{b, x.Lanes}
	switch op {
	case ir.MathMin:
		return w.extreme(ir.Min, math.Inf(-1), x, args[1])
	case ir.MathMax:
		return w.extreme(ir.Max, math.Inf(1), x, args[1])
	case ir.Exp:
		return w.exp(x)
	case ir.Log:
		return w.log(x)
	case ir.Pow:
		return w.pow(x, args[1])
	case ir.Sin, ir.Cos:
		return w.sinusoid(op, x)
	case ir.Tanh:
		return w.tanh(x)
	}
	panic("maths: cannot expand " + op.String())
}

// extreme is the built-in min or max, except that one infinity wins even against NaN.
func (w writer) extreme(op ir.Op, winner float64, x, y value) value {
	isFinite := func(v value) bool { return v.IsConst() && math.Abs(v.Type.Float(v.Bits)) <= math.MaxFloat64 }
	builtin := w.Do(op, x, y)
	if isFinite(x) || isFinite(y) {
		return builtin
	}
	return w.choose(w.or(w.is(x, winner), w.is(y, winner)), w.num(winner), builtin)
}
