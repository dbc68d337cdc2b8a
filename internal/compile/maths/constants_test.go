package maths

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
)

// interpolate returns the polynomial of n terms that agrees with f at the Chebyshev nodes from lo to hi.
func interpolate(f func(x *big.Float) *big.Float, lo, hi float64, n int) []float64 {
	nodes, c := make([]*big.Float, n), make([]*big.Float, n)
	for i := range n {
		cos := exactSine(over(times(exactHalfPi(), exact(float64(2*i+1))), exact(float64(n))), 1)
		nodes[i] = plus(exact((lo+hi)/2), times(exact((hi-lo)/2), cos))
		c[i] = f(nodes[i])
	}
	for order := 1; order < n; order++ { // Newton's divided differences
		for i := n - 1; i >= order; i-- {
			c[i] = over(minus(c[i], c[i-1]), minus(nodes[i], nodes[i-order]))
		}
	}
	for node := n - 2; node >= 0; node-- { // multiplied out
		for i := node; i < n-1; i++ {
			c[i] = minus(c[i], times(nodes[node], c[i+1]))
		}
	}
	coefficients := make([]float64, n)
	for i := range c {
		coefficients[i] = rounded(c[i])
	}
	return coefficients
}

// oddTail returns (f(r) - r) / r³ times a factor, as a function of r².
func oddTail(factor float64, f func(r *big.Float) *big.Float) func(*big.Float) *big.Float {
	return func(square *big.Float) *big.Float {
		r := new(big.Float).Sqrt(square)
		return times(exact(factor), over(minus(f(r), r), times(r, square)))
	}
}

func TestCoefficients(t *testing.T) {
	const (
		expRange  = math.Ln2 / 2
		tanhRange = tanhCentre + math.Ln2/4
		logRange  = (math.Sqrt2 - 1) / (math.Sqrt2 + 1)
		trigRange = math.Pi / 4
	)
	exp := func(r *big.Float) *big.Float { return over(minus(smallExpm1(r), r), times(r, r)) }
	atanh := func(s *big.Float) *big.Float { return arctangent(s, 1) }
	atanhRest := func(z *big.Float) *big.Float { return over(minus(oddTail(1, atanh)(z), over(exact(1), exact(3))), z) }
	sin := func(r *big.Float) *big.Float { return exactSine(r, 0) }
	cos := func(z *big.Float) *big.Float { return over(minus(exactSine(new(big.Float).Sqrt(z), 1), exact(1)), z) }

	assert.Equal(t, interpolate(exp, -expRange, expRange, 10), expTail, "expTail")
	assert.Equal(t, interpolate(oddTail(1, exactTanh), 0, tanhRange*tanhRange, 8), tanhTail, "tanhTail")
	assert.Equal(t, interpolate(oddTail(2, atanh), 0, logRange*logRange, 7), logTail, "logTail")
	assert.Equal(t, interpolate(atanhRest, 0, logRange*logRange, 8), atanhTail, "atanhTail")
	assert.Equal(t, interpolate(oddTail(-1, sin), 0, trigRange*trigRange, 6), sinTail, "sinTail")
	assert.Equal(t, interpolate(cos, 0, trigRange*trigRange, 7), cosTail, "cosTail")
}

func TestDigitsOfTwoOverPi(t *testing.T) {
	var want [len(twoOverPi)]uint64
	rest := over(exact(1), exactHalfPi())
	for i := range want {
		rest.SetMantExp(rest, 64)
		want[i], _ = rest.Uint64()
		rest.Sub(rest, new(big.Float).SetUint64(want[i]))
	}
	assert.Equal(t, want, twoOverPi, "twoOverPi")
}
