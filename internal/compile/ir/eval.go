package ir

import (
	"math"
	"math/bits"
)

// Eval does one lane of arithmetic on values in the form of [Instr.Bits]. from is the type
// of the last argument and to that of the result. It gives the same on every processor,
// but for the approximate functions, which are package math's.
func Eval(op Op, to, from Type, x, y, z uint64) uint64 {
	switch {
	case op == Select:
		if x != 0 {
			return y
		}
		return z
	case op == Convert:
		return convert(to, from, x)
	case op == Bitcast:
		return to.Wrap(x)
	case from.IsFloat():
		return evalFloat(op, from, x, y, z)
	case op == Not && from == Bool:
		return x ^ 1
	}
	return to.Wrap(evalInt(op, from, x, y))
}

// Identity returns the value that Fold leaves unchanged when it combines with op.
func Identity(op Op, t Type) uint64 {
	least, most := uint64(0), t.Wrap(math.MaxUint64)
	switch {
	case t == Bool:
		most = 1
	case t.IsSigned():
		least = t.Wrap(1 << (8*t.Size() - 1))
		most = ^least
	case t.IsFloat():
		least, most = t.FloatBits(math.Inf(-1)), t.FloatBits(math.Inf(1))
	}
	switch {
	case op == And && t != Bool:
		return t.Wrap(math.MaxUint64)
	case op == Min || op == MathMin || op == And:
		return most
	case op == Max || op == MathMax:
		return least
	case t.IsFloat():
		return signBit(t) // only -0 + -0 is -0
	}
	return 0
}

func signBit(t Type) uint64 { return 1 << (8*t.Size() - 1) }

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func evalInt(op Op, t Type, x, y uint64) uint64 {
	less := x < y
	if t.IsSigned() {
		less = int64(x) < int64(y)
	}
	switch op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case MulHigh:
		return mulHigh(t, x, y)
	case Div, Rem:
		return divide(op, t, x, y)
	case Neg:
		return -x
	case Abs:
		return uint64(max(int64(x), -int64(x)))
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	case Not:
		return ^x
	case Shl:
		return x << y
	case Shr:
		if t.IsSigned() {
			return uint64(int64(x) >> y)
		}
		return x >> y
	case Min, Max:
		if less == (op == Min) {
			return x
		}
		return y
	case Eq:
		return truth(x == y)
	case Ne:
		return truth(x != y)
	case Lt:
		return truth(less)
	case Le:
		return truth(less || x == y)
	}
	panic("ir: no " + op.String() + " of " + t.String())
}

func mulHigh(t Type, x, y uint64) uint64 {
	if t.Size() < 8 {
		return x * y >> (8 * t.Size())
	}
	high, _ := bits.Mul64(x, y)
	if t.IsSigned() {
		high -= uint64(int64(x)>>63)&y + uint64(int64(y)>>63)&x
	}
	return high
}

func divide(op Op, t Type, x, y uint64) uint64 {
	if y == 0 {
		return 0
	}
	quotient := x / y
	if t.IsSigned() {
		quotient = uint64(int64(x) / int64(y))
	}
	if op == Rem {
		return x - quotient*y
	}
	return quotient
}

// evalFloat works in float64 for both types. That has more than twice the digits of float32,
// so one operation that is rounded twice still gives the nearest float32, FMA excepted.
func evalFloat(op Op, t Type, xBits, yBits, zBits uint64) uint64 {
	x, y := t.Float(xBits), t.Float(yBits)
	switch op {
	case Neg:
		return xBits ^ signBit(t)
	case Abs:
		return xBits &^ signBit(t)
	case Eq:
		return truth(x == y)
	case Ne:
		return truth(x != y)
	case Lt:
		return truth(x < y)
	case Le:
		return truth(x <= y)
	case FMA:
		if t == Float32 {
			return t.FloatBits(sumRoundedToOdd(float64(x*y), t.Float(zBits)))
		}
		return t.FloatBits(math.FMA(x, y, t.Float(zBits)))
	}
	if f := unary[op]; f != nil {
		return t.FloatBits(f(x))
	}
	return t.FloatBits(binary[op](x, y))
}

var unary = [opCount]func(x float64) float64{
	Sqrt: math.Sqrt, Floor: math.Floor, Ceil: math.Ceil, Trunc: math.Trunc, RoundToEven: math.RoundToEven,
	Exp: math.Exp, Log: math.Log, Sin: math.Sin, Cos: math.Cos, Tanh: math.Tanh,
}

var binary = [opCount]func(x, y float64) float64{
	Add:     func(x, y float64) float64 { return x + y },
	Sub:     func(x, y float64) float64 { return x - y },
	Mul:     func(x, y float64) float64 { return x * y },
	Div:     func(x, y float64) float64 { return x / y },
	Min:     func(x, y float64) float64 { return min(x, y) },
	Max:     func(x, y float64) float64 { return max(x, y) },
	MathMin: math.Min, MathMax: math.Max, Pow: math.Pow,
}

// sumRoundedToOdd returns x + y with its last bit set if that is inexact, after which
// rounding to float32 gives what rounding the exact sum would.
func sumRoundedToOdd(x, y float64) float64 {
	sum := x + y
	part := sum - x
	lost := (x - (sum - part)) + (y - part)
	if lost == 0 || math.IsNaN(lost) || math.Float64bits(sum)&1 == 1 {
		return sum
	}
	return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
}

func convert(to, from Type, x uint64) uint64 {
	switch {
	case from.IsFloat() && to.IsFloat():
		return to.FloatBits(from.Float(x))
	case from.IsFloat():
		return to.Wrap(truncate(to, from.Float(x)))
	case to == Float32 && from.IsSigned():
		return uint64(math.Float32bits(float32(int64(x))))
	case to == Float32:
		return uint64(math.Float32bits(float32(x)))
	case to == Float64 && from.IsSigned():
		return math.Float64bits(float64(int64(x)))
	case to == Float64:
		return math.Float64bits(float64(x))
	}
	return to.Wrap(x)
}

// truncate converts as Go does on amd64. That goes through int32 or int64, and
// gives their least value for what they cannot hold.
func truncate(to Type, x float64) uint64 {
	limit := float64(1 << 63)
	switch {
	case to == Uint64 && !(x < limit):
		return truncate(Int64, x-limit) | 1<<63
	case to.Size() < 4 || to == Int32:
		limit = 1 << 31
	}
	if !(math.Abs(x) < limit) {
		x = -limit
	}
	return uint64(int64(x))
}
