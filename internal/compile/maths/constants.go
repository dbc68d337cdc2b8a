package maths

import "math"

// Constants in parts. Go works out each difference exactly, before it rounds that to a float64.
const (
	ln2Hi = 0x1.62e42fefa39efp-1
	ln2Lo = math.Ln2 - ln2Hi

	ln2Short = 0x1.62e42fefa38p-1 // has 42 bits, so that its product with an exponent is exact
	ln2Rest  = math.Ln2 - ln2Short

	halfPiHi  = 0x1.921fb54442d18p0
	halfPiMid = 0x1.1a626330p-54 // has 30 bits or fewer
	halfPiLo  = math.Pi/2 - halfPiHi - halfPiMid

	thirdHi = 0x1.5555555555555p-2
	thirdLo = 1.0/3 - thirdHi
)

// tanhCentre is the middle of the range to which tanh reduces its argument.
const tanhCentre = 0.125

// Each polynomial, from its constant term up, agrees with its function at the Chebyshev nodes of its range,
// which comes within a small factor of the best fit. TestCoefficients derives them, and prints any that differ.
var (
	// (eʳ - 1 - r) / r², in r, for |r| ≤ ½ ln 2
	expTail = []float64{
		0.5000000000000001, 0.16666666666666669, 0.041666666666624164, 0.008333333333330065, 0.0013888888917196719,
		0.00019841269863040545, 2.4801521322368692e-05, 2.7557268480310024e-06, 2.7620075879983367e-07, 2.5100375832561234e-08,
	}
	// (tanh r - r) / r³, in r², for |r| ≤ tanhCentre + ¼ ln 2
	tanhTail = []float64{
		-0.3333333333333333, 0.13333333333329755, -0.0539682539597982, 0.02186948777374956, -0.008863201709234124,
		0.0035913108278332875, -0.0014448306045017694, 0.0005117522002478721,
	}
	// 2·(atanh s - s) / s³, in s², for |s| ≤ (√2-1) / (√2+1)
	logTail = []float64{
		0.666666666666667, 0.39999999999899505, 0.28571428625975487, 0.2222221113479508, 0.18182889125261723,
		0.15331721600556042, 0.14616449685043406,
	}
	// (atanh s - s - s³/3) / s⁵, likewise
	atanhTail = []float64{
		0.2, 0.14285714285714682, 0.11111111110828116, 0.09090909167657202, 0.07692297485447729,
		0.06667402119112673, 0.05853124270461193, 0.058615255140488765,
	}
	// (r - sin r) / r³, in r², for |r| ≤ π/4
	sinTail = []float64{
		0.16666666666666666, -0.008333333333330948, 0.00019841269836758574, -2.755731610255244e-06, 2.5051131845003624e-08,
		-1.5918129294866608e-10,
	}
	// (cos r - 1) / r², likewise
	cosTail = []float64{
		-0.5, 0.04166666666666664, -0.0013888888888880775, 2.480158729369346e-05, -2.7557315566341895e-07,
		2.0875886738047052e-09, -1.1367998654022494e-11,
	}
)

// twoOverPi has the binary digits of 2/π that follow the point.
var twoOverPi = [19]uint64{
	0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
	0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
	0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
	0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
}
