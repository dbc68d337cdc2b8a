package ir

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/exp/constraints"
)

type number interface {
	constraints.Integer | constraints.Float
}

func typeOf[T number]() Type {
	k, _ := parseKind(reflect.TypeFor[T]().Name())
	return k.typ
}

func toBits[T number](x T) uint64 {
	if t := typeOf[T](); t.IsFloat() {
		return t.FloatBits(float64(x))
	}
	return uint64(x)
}

// SpecialValues returns the values at which operations on a type are likely to go wrong.
func SpecialValues(t Type) (values []uint64) {
	switch {
	case t == Bool:
		return []uint64{0, 1}
	case t.IsFloat():
		for _, x := range []float64{
			0, 5e-324, 1e-45, 0x1p-126, 0.1, 0.49999999999999994, 0.5, 1, 1.5, 2, 2.5, 3, 128, 255.9, 256, 32768, 65536, 1<<24 + 1, 1<<31 - 0.5, 1 << 31,
			1<<31 + 1, 1<<32 - 1, 1<<32 + 7, 1<<52 + 1, 1<<63 - 1024, 1 << 63, 3 << 62, 1 << 64, math.MaxFloat32, math.MaxFloat64, math.Inf(1), math.NaN(),
		} {
			values = append(values, t.FloatBits(x), t.FloatBits(-x))
		}
		return values
	}
	width := uint64(8 * t.Size())
	top := signBit(t)
	// The last two round wrongly if they reach float32 by way of float64.
	for _, n := range []uint64{0, 1, 2, 3, 7, width - 1, width, 64, 100, top - 1, top, top / 3, 1<<60 + 1<<36 + 1, 1<<63 + 1<<39 + 1} {
		values = append(values, t.Wrap(n), t.Wrap(-n))
	}
	return values
}

// Canonical makes all NaNs the same.
func Canonical(t Type, bits uint64) uint64 {
	if t.IsFloat() && math.IsNaN(t.Float(bits)) {
		return t.FloatBits(math.NaN())
	}
	return bits
}

func specials[T number]() (values []T) {
	t := typeOf[T]()
	for _, bits := range SpecialValues(t) {
		if t.IsFloat() {
			values = append(values, T(t.Float(bits)))
		} else {
			values = append(values, T(bits))
		}
	}
	return values
}

func expect[From, To number](t *testing.T, op Op, x, y From, want To) {
	to := typeOf[To]()
	if op.Compares() {
		to = Bool
	}
	got := Eval(op, to, typeOf[From](), toBits(x), toBits(y), 0)
	if Canonical(to, got) != Canonical(to, toBits(want)) {
		t.Errorf("%s of %T %v and %v has bits %#x, and should be %T %v", op, x, x, y, got, want, want)
	}
}

func checkNumbers[T number](t *testing.T) {
	for _, x := range specials[T]() {
		for _, y := range specials[T]() {
			for op, want := range map[Op]T{Add: x + y, Sub: x - y, Mul: x * y, Neg: -x, Min: min(x, y), Max: max(x, y)} {
				expect(t, op, x, y, want)
			}
			for op, want := range map[Op]bool{Eq: x == y, Ne: x != y, Lt: x < y, Le: x <= y} {
				expect(t, op, x, y, truth(want))
			}
		}
		expect(t, Convert, x, 0, float32(x))
		expect(t, Convert, x, 0, float64(x))
		if typeOf[T]().IsFloat() && runtime.GOARCH != "amd64" {
			continue // Go leaves it to the processor what a float that does not fit becomes
		}
		expect(t, Convert, x, 0, int8(x))
		expect(t, Convert, x, 0, int16(x))
		expect(t, Convert, x, 0, int32(x))
		expect(t, Convert, x, 0, int64(x))
		expect(t, Convert, x, 0, uint8(x))
		expect(t, Convert, x, 0, uint16(x))
		expect(t, Convert, x, 0, uint32(x))
		expect(t, Convert, x, 0, uint64(x))
	}
}

func checkIntegers[T constraints.Integer](t *testing.T) {
	checkNumbers[T](t)
	exact := func(x T) *big.Int {
		n, _ := new(big.Int).SetString(fmt.Sprint(x), 10)
		return n
	}
	for _, x := range specials[T]() {
		for _, y := range specials[T]() {
			for op, want := range map[Op]T{And: x & y, Or: x | y, Xor: x ^ y, Not: ^x, Shl: x << uint64(y), Shr: x >> uint64(y)} {
				expect(t, op, x, y, want)
			}
			if y != 0 {
				expect(t, Div, x, y, x/y)
				expect(t, Rem, x, y, x%y)
			}
			high := new(big.Int).Mul(exact(x), exact(y))
			high.Rsh(high, uint(8*typeOf[T]().Size()))
			expect(t, MulHigh, x, y, T(high.And(high, new(big.Int).SetUint64(math.MaxUint64)).Uint64()))
		}
		if typeOf[T]().IsSigned() {
			expect(t, Abs, x, 0, max(x, -x))
		}
	}
}

func checkFloats[T constraints.Float](t *testing.T) {
	checkNumbers[T](t)
	functions := map[Op]func(float64) float64{
		Abs: math.Abs, Sqrt: math.Sqrt, Floor: math.Floor, Ceil: math.Ceil, Trunc: math.Trunc, RoundToEven: math.RoundToEven,
	}
	for _, x := range specials[T]() {
		for op, f := range functions {
			expect(t, op, x, 0, T(f(float64(x))))
		}
		for _, y := range specials[T]() {
			expect(t, Div, x, y, x/y)
		}
	}
}

func TestEvalAgreesWithGo(t *testing.T) {
	for _, check := range []func(*testing.T){
		checkIntegers[int8], checkIntegers[int16], checkIntegers[int32], checkIntegers[int64],
		checkIntegers[uint8], checkIntegers[uint16], checkIntegers[uint32], checkIntegers[uint64],
		checkFloats[float32], checkFloats[float64],
	} {
		check(t)
	}
}

func TestEvalAgreesWithPackageMath(t *testing.T) {
	for _, x := range specials[float64]() {
		for op, want := range map[Op]float64{Exp: math.Exp(x), Log: math.Log(x), Sin: math.Sin(x), Cos: math.Cos(x), Tanh: math.Tanh(x)} {
			expect(t, op, x, 0, want)
		}
		for _, y := range specials[float64]() {
			expect(t, MathMin, x, y, math.Min(x, y))
			expect(t, MathMax, x, y, math.Max(x, y))
			expect(t, Pow, x, y, math.Pow(x, y))
			expect(t, FMA, x, y, math.FMA(x, y, 0))
		}
		expect(t, Bitcast, x, 0, int64(math.Float64bits(x)))
		expect(t, Bitcast, float32(x), 0, int32(math.Float32bits(float32(x))))
		expect(t, Bitcast, int32(math.Float32bits(float32(x))), 0, float32(x))
	}
}

func TestEvalOfBools(t *testing.T) {
	for _, x := range []bool{false, true} {
		for _, y := range []bool{false, true} {
			for op, want := range map[Op]bool{And: x && y, Or: x || y, Xor: x != y, Not: !x, Eq: x == y, Ne: x != y, Select: x && y || !x} {
				require.Equal(t, truth(want), Eval(op, Bool, Bool, truth(x), truth(y), 1), "%s of %v and %v", op, x, y)
			}
		}
	}
}

func TestFMAOfFloat32RoundsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		// Products of 13-bit numbers often lie halfway between two float32s, where a tiny addend decides.
		x, y := float32(4096+random.IntN(4096)), float32(4096+random.IntN(4096))
		z := float32(math.Ldexp(random.NormFloat64(), 30-random.IntN(100)))
		sum := big.NewFloat(float64(x) * float64(y)).SetPrec(300)
		want, _ := sum.Add(sum, big.NewFloat(float64(z))).Float32()
		require.Equal(t, toBits(want), Eval(FMA, Float32, Float32, toBits(x), toBits(y), toBits(z)), "%v·%v + %v", x, y, z)
	}
}

func TestIdentityChangesNothing(t *testing.T) {
	for typ := Bool; typ < types; typ++ {
		for _, op := range []Op{Add, Min, Max, MathMin, MathMax, And, Or, Xor} {
			if !op.worksOn().has(typ) {
				continue
			}
			for _, x := range SpecialValues(typ) {
				require.Equal(t, Canonical(typ, x), Canonical(typ, Eval(op, typ, typ, Identity(op, typ), x, 0)), "%s of %s", op, typ)
			}
		}
	}
}
