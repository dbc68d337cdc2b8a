package maths

import (
	"math"
	"math/big"
	"sync"
)

// This file has the functions to many more digits than a float64, from their power series.

const (
	precision     = 192
	longPrecision = 1400 // enough to reduce the largest angle
)

func exact(x float64) *big.Float { return new(big.Float).SetPrec(precision).SetFloat64(x) }

func plus(x, y *big.Float) *big.Float  { return new(big.Float).Add(x, y) }
func minus(x, y *big.Float) *big.Float { return new(big.Float).Sub(x, y) }
func times(x, y *big.Float) *big.Float { return new(big.Float).Mul(x, y) }
func over(x, y *big.Float) *big.Float  { return new(big.Float).Quo(x, y) }

func rounded(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

// series sums terms from the first. Term n is the one before, times x and the fraction that ratio gives.
func series(first, x *big.Float, ratio func(n int64) (above, below int64)) *big.Float {
	sum, term := new(big.Float).Set(first), new(big.Float).Set(first)
	var factor big.Float
	for n := int64(1); term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-int(sum.Prec()); n++ {
		above, below := ratio(n)
		term.Mul(term, x)
		term.Mul(term, factor.SetInt64(above))
		term.Quo(term, factor.SetInt64(below))
		sum.Add(sum, term)
	}
	return sum
}

// arctangent returns atanh x for sign 1, and atan x for sign -1.
func arctangent(x *big.Float, sign int64) *big.Float {
	return series(x, times(x, x), func(n int64) (int64, int64) { return sign * (2*n - 1), 2*n + 1 })
}

var exactLn2 = sync.OnceValue(func() *big.Float { return times(exact(2), arctangent(over(exact(1), exact(3)), 1)) })

// exactHalfPi uses Machin's formula.
var exactHalfPi = sync.OnceValue(func() *big.Float {
	one := exact(1).SetPrec(longPrecision)
	return minus(times(exact(8), arctangent(over(one, exact(5)), -1)), times(exact(2), arctangent(over(one, exact(239)), -1)))
})

func smallExpm1(x *big.Float) *big.Float {
	return series(x, x, func(n int64) (int64, int64) { return 1, n + 1 })
}

func exactExp(x *big.Float) *big.Float {
	const beyond = 2000 // the range of float64
	if size := rounded(x); math.Abs(size) > beyond {
		x = exact(math.Copysign(beyond, size))
	}
	n := math.Round(rounded(x) / math.Ln2)
	fraction := plus(exact(1), smallExpm1(minus(x, times(exact(n), exactLn2()))))
	return fraction.SetMantExp(fraction, int(n))
}

func exactLog(x *big.Float) *big.Float {
	m := new(big.Float)
	k := times(x, exact(math.Sqrt2/2)).MantExp(nil)
	m.SetMantExp(x, -k)
	s := over(minus(m, exact(1)), plus(m, exact(1)))
	return plus(times(exact(float64(k)), exactLn2()), times(exact(2), arctangent(s, 1)))
}

// exactPow takes a negative x only with a whole y.
func exactPow(x, y float64) *big.Float {
	size := exactExp(times(exact(y), exactLog(exact(math.Abs(x)))))
	if x < 0 && math.Mod(y, 2) != 0 {
		size.Neg(size)
	}
	return size
}

func exactTanh(x *big.Float) *big.Float {
	twice := plus(x, x)
	lessOne := minus(exactExp(twice), exact(1))
	if math.Abs(rounded(x)) < 0.25 {
		lessOne = smallExpm1(twice)
	}
	return over(lessOne, plus(lessOne, exact(2)))
}

// exactSine returns sin(x + quarters·π/2).
func exactSine(x *big.Float, quarters int64) *big.Float {
	nearest := plus(over(x, exactHalfPi()), exact(math.Copysign(0.5, rounded(x))))
	n, _ := nearest.Int(nil)
	r := minus(x, times(new(big.Float).SetInt(n), exactHalfPi())).SetPrec(precision)
	quadrant := n.Add(n, big.NewInt(quarters))
	first, odd := r, int64(1)
	if quadrant.Bit(0) == 1 {
		first, odd = exact(1), 0
	}
	result := series(first, times(r, r), func(n int64) (int64, int64) { return -1, (2*n + odd) * (2*n + odd - 1) })
	if quadrant.Bit(1) == 1 {
		result.Neg(result)
	}
	return result
}

// ulps returns the error of got in units of the last place of want. An infinity stands for 2¹⁰²⁴ and all beyond it.
func ulps(got float64, want *big.Float) float64 {
	switch {
	case math.IsNaN(got):
		return math.Inf(1)
	case math.IsInf(got, 0) && got == rounded(want):
		return 0
	}
	near := exact(got)
	if near.IsInf() {
		near.SetMantExp(exact(math.Copysign(1, got)), 1024)
	}
	lastPlace := -1074
	if want.Sign() != 0 {
		lastPlace = max(want.MantExp(nil)-53, lastPlace)
	}
	difference := minus(near, want)
	return math.Abs(rounded(difference.SetMantExp(difference, -lastPlace)))
}
