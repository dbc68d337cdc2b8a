package loops

import "math"

// neurons holds voltages in mV, and the gates of the model of Hodgkin and Huxley.
type neurons struct{ v, m, h, n *V64 }

var hodgkinHuxleyJob = Job{"hodgkin_huxley", smallAndLarge(4000, 1_500_000), func(d *Data, n int) Work {
	const dt = 0.01
	state := func(lo, hi float64) *V64 {
		v := uniform[float64](d, lo, hi, n)
		d.Arrays[len(d.Arrays)-1].Rounded = true
		return v
	}
	cells := neurons{state(-75, -45), state(0.03, 0.1), state(0.4, 0.7), state(0.3, 0.4)}
	current := uniform[float64](d, 0, 15, n)
	return Work{
		Plain:  func() { cells.step(current, dt) },
		Fast:   func() { cells.stepFast(current, dt) },
		Points: n, Numbers: []float64{float64(n), dt},
	}
}}

// step advances every cell by dt milliseconds, with Euler's method.
//
//strided:compile
func (c *neurons) step(current *V64, dt float64) {
	for i := range c.v.Extent(0) {
		v := c.v.At(i)
		m := gate(c.m.At(i), 0.1*linoid(v+40), 4*math.Exp(-(v+65)/18), dt)
		h := gate(c.h.At(i), 0.07*math.Exp(-(v+65)/20), 1/(1+math.Exp(-(v+35)/10)), dt)
		n := gate(c.n.At(i), 0.01*linoid(v+55), 0.125*math.Exp(-(v+65)/80), dt)
		ionic := 120*m*m*m*h*(v-50) + 36*n*n*n*n*(v+77) + 0.3*(v+54.4)
		c.v.Set(v+dt*(current.At(i)-ionic), i)
		c.m.Set(m, i)
		c.h.Set(h, i)
		c.n.Set(n, i)
	}
}

func gate(open, alpha, beta, dt float64) float64 { return open + dt*(alpha*(1-open)-beta*open) }

// linoid is x/(1-exp(-x/scale)), with its limit near zero.
func linoid(x float64) float64 {
	const scale = 10
	if math.Abs(x/scale) < 1e-6 {
		return scale + x/2
	}
	return x / (1 - math.Exp(-x/scale))
}
