package loops

import "math"

var blackScholesJob = Job{"black_scholes", smallAndLarge(4000, 1_500_000), func(d *Data, n int) Work {
	const rate, volatility = 0.02, 0.3
	call, put := rounded[float64](d, n), rounded[float64](d, n)
	spot, strike, years := uniform[float64](d, 50, 150, n), uniform[float64](d, 50, 150, n), uniform[float64](d, 0.25, 5, n)
	return Work{
		Plain:  func() { blackScholes(call, put, spot, strike, years, rate, volatility) },
		Fast:   func() { blackScholesFast(call, put, spot, strike, years, rate, volatility) },
		Points: n, Numbers: []float64{float64(n), rate, volatility},
	}
}}

// blackScholes prices European options.
//
//strided:compile
func blackScholes(call, put, spot, strike, years *V64, rate, volatility float64) {
	for i := range spot.Extent(0) {
		s, k, t := spot.At(i), strike.At(i), years.At(i)
		spread := volatility * math.Sqrt(t)
		d1 := (math.Log(s/k) + (rate+0.5*volatility*volatility)*t) / spread
		n1, n2 := normalCDF(d1), normalCDF(d1-spread)
		discounted := k * math.Exp(-rate*t)
		call.Set(s*n1-discounted*n2, i)
		put.Set(discounted*(1-n2)-s*(1-n1), i)
	}
}

// normalCDF is the usual polynomial approximation, good to seven places.
func normalCDF(x float64) float64 {
	t := 1 / (1 + 0.2316419*math.Abs(x))
	polynomial := t * (0.31938153 + t*(-0.356563782+t*(1.781477937+t*(-1.821255978+t*1.330274429))))
	tail := 0.3989422804014327 * math.Exp(-0.5*x*x) * polynomial
	if x > 0 {
		return 1 - tail
	}
	return tail
}

var binomialJob = Job{"binomial", smallAndLarge(4000, 4_000_000), func(d *Data, n int) Work {
	const up, down, strike = 0.51, 0.48, 100
	earlier := zeros[float64](d, n)
	later, spot := uniform[float64](d, 0, 50, n+1), uniform[float64](d, 50, 150, n)
	return Work{
		Plain:  func() { binomial(earlier, later, spot, up, down, strike) },
		Fast:   func() { binomialFast(earlier, later, spot, up, down, strike) },
		Points: n, Numbers: []float64{float64(n), up, down, strike},
	}
}}

// binomial takes the values of an American put a step back in its tree. up and down are discounted probabilities.
//
//strided:compile
func binomial(earlier, later, spot *V64, up, down, strike float64) {
	for i := range earlier.Extent(0) {
		held := up*later.At(i+1) + down*later.At(i)
		earlier.Set(max(held, strike-spot.At(i)), i)
	}
}
