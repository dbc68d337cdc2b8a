package maths

import (
	"flag"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/strided/strided/internal/compile/ir"
)

var samples = flag.Int("samples", 300, "arguments to try in each range of each function; 100000 makes a long run")

func (f function) exact(p point) *big.Float {
	switch f.op {
	case ir.Exp:
		return exactExp(exact(p.x))
	case ir.Log:
		return exactLog(exact(p.x))
	case ir.Pow:
		return exactPow(p.x, p.y)
	case ir.Sin:
		return exactSine(exact(p.x), 0)
	case ir.Cos:
		return exactSine(exact(p.x), 1)
	}
	return exactTanh(exact(p.x))
}

// A draw picks a number from some range.
type draw func(random *rand.Rand) float64

// anySize draws a positive finite number, each with the same chance.
func anySize(random *rand.Rand) float64 {
	return math.Float64frombits(1 + random.Uint64N(math.Float64bits(math.MaxFloat64)))
}

func between(lo, hi float64) draw {
	return func(random *rand.Rand) float64 { return lo + (hi-lo)*random.Float64() }
}

func binades(lo, hi int) draw {
	return func(random *rand.Rand) float64 { return math.Ldexp(1+random.Float64(), lo+random.IntN(hi-lo)) }
}

func eitherSign(size draw) draw {
	return func(random *rand.Rand) float64 { return math.Copysign(size(random), random.NormFloat64()) }
}

func nearOne(random *rand.Rand) float64 { return 1 + eitherSign(binades(-52, -1))(random) }

// nearZeroOfSine draws the float64 nearest to a multiple of π/2.
func nearZeroOfSine(random *rand.Rand) float64 {
	return rounded(times(exact(math.Floor(binades(0, 40)(random))), exactHalfPi()))
}

func drawPoints(y float64, ranges ...draw) (points []point) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, x := range ranges {
		for range *samples {
			points = append(points, point{x(random), y})
		}
	}
	return points
}

func checkAccuracy(t *testing.T, f function, bound float64, points []point) {
	t.Run(f.String(), func(t *testing.T) {
		worst, at := 0.0, point{}
		for i, got := range f.run(t, 8, points) {
			if e := ulps(got, f.exact(points[i])); e > worst {
				worst, at = e, points[i]
			}
		}
		t.Logf("%v: %.3f ulp at %v, the worst of %d", f, worst, at, len(points))
		assert.LessOrEqual(t, worst, bound)
	})
}

func TestAccuracyOfExpLogAndTanh(t *testing.T) {
	checkAccuracy(t, function{op: ir.Exp}, 1.2, drawPoints(0,
		eitherSign(anySize), eitherSign(binades(-60, 10)), between(-2, 2), between(-750, 750), between(-746, -707), between(707, 710)))
	checkAccuracy(t, function{op: ir.Log}, 1.3, drawPoints(0,
		anySize, binades(-1074, -1020), binades(-4, 4), nearOne, between(0.6, 0.8), between(1.2, 1.7)))
	checkAccuracy(t, function{op: ir.Tanh}, 1.5, drawPoints(0,
		eitherSign(anySize), eitherSign(binades(-30, 5)), between(-22, 22), between(0, 2), between(0.2, 0.7)))
}

func TestAccuracyOfSinAndCos(t *testing.T) {
	points := drawPoints(0, eitherSign(anySize), eitherSign(binades(-30, 70)), between(-7, 7), between(0, 2*hugeAngle), eitherSign(nearZeroOfSine))
	for _, x := range anglesNearestToZeros() {
		points = append(points, point{x: x}, point{x: -x})
	}
	checkAccuracy(t, function{op: ir.Sin}, 1.5, points)
	checkAccuracy(t, function{op: ir.Cos}, 1.5, points)
}

// anglesNearestToZeros returns, for many exponents e, numbers m·2ᵉ that are nearer to a multiple of π/2 than
// any with a smaller m. Those m are the denominators in the continued fraction of 2ᵉ·2/π.
func anglesNearestToZeros() (angles []float64) {
	for e := -52; e <= 971; e++ {
		const hardest = 797 // has the nearest of all
		if e > -25 && e != hardest && e%max(1, 10000 / *samples) != 0 {
			continue
		}
		x := over(exact(math.Ldexp(1, e)), exactHalfPi())
		fraction := func() *big.Float {
			whole, _ := x.Int(nil)
			return minus(x, new(big.Float).SetInt(whole))
		}
		before, m := 0.0, 1.0
		for m < 1<<53 {
			if m > 1<<45 {
				angles = append(angles, math.Ldexp(m, e))
			}
			x = over(exact(1), fraction())
			before, m = m, math.Floor(rounded(x))*m+before
		}
	}
	return angles
}

func TestAccuracyOfPow(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	// The hardest bases are near √2 and √½, with exponents that take the result to the ends of the range.
	points := drawPoints(0, anySize, binades(-1074, -1020), binades(-4, 4), nearOne, between(0.7, 0.72), between(1.39, 1.43))
	for i, p := range points {
		logarithm := []draw{between(-750, 715), eitherSign(between(690, 750)), eitherSign(binades(-10, 5))}[i%3](random)
		p.y = logarithm / rounded(exactLog(exact(p.x)))
		if i%5 == 0 {
			p = point{-p.x, math.Round(p.y)}
		}
		points[i] = p
	}
	checkAccuracy(t, function{op: ir.Pow}, 1.6, points)

	for exponent, bound := range map[float64]float64{2: 0.5, -1: 0.5, 0.5: 0.5, 3: 1.5, 1.5: 1.5, -0.5: 1.5, -1.5: 1.5, 4: 1.92} {
		edge := min(int(1080/math.Abs(exponent)), 1023)
		checkAccuracy(t, powerOf(exponent), bound, drawPoints(exponent, binades(-edge, edge), between(1, 4)))
	}
}
