// Command sensitivity differentiates the heat solver: it finds how the temperature
// at the centre of a cube depends on the diffusivity, and compares that with the
// analytic derivative.
package main

import (
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/num/dual"

	"github.com/strided/strided"
	"github.com/strided/strided/autodiff"
)

const (
	n, steps = 41, 300
	h        = 1.0 / (n - 1)
	dt       = h * h / 8
)

// centre returns the temperature at the centre after the last step.
func centre(diffusivity dual.Number) dual.Number {
	u, next := autodiff.New(strided.Right, n, n, n), autodiff.New(strided.Right, n, n, n)
	in, lo, hi := strided.Trim(1, 1), strided.Trim(0, 2), strided.Trim(2, 0)
	wave := func(i int) float64 { return math.Sin(math.Pi * h * float64(i+1)) }
	u.Value.Slice(in, in, in).FillFunc(func(i []int) float64 { return wave(i[0]) * wave(i[1]) * wave(i[2]) })

	r := dual.Scale(dt/(h*h), diffusivity)
	own := dual.Sub(dual.Number{Real: 1}, dual.Scale(6, r))
	for range steps {
		autodiff.Combine(next.Slice(in, in, in),
			autodiff.Scaled(own, u.Slice(in, in, in)),
			autodiff.Scaled(r, u.Slice(lo, in, in)), autodiff.Scaled(r, u.Slice(hi, in, in)),
			autodiff.Scaled(r, u.Slice(in, lo, in)), autodiff.Scaled(r, u.Slice(in, hi, in)),
			autodiff.Scaled(r, u.Slice(in, in, lo)), autodiff.Scaled(r, u.Slice(in, in, hi)))
		u, next = next, u
	}
	return u.At(n/2, n/2, n/2)
}

func main() {
	const diffusivity, rate = 1.0, -3 * math.Pi * math.Pi * dt * steps
	got := centre(dual.Number{Real: diffusivity, Emag: 1})
	value := math.Exp(rate * diffusivity)
	fmt.Printf("temperature %.3f, analytic %.3f\n", got.Real, value)
	fmt.Printf("derivative %.3f, analytic %.3f\n", got.Emag, rate*value)
	if !(math.Abs(got.Emag-rate*value) <= h*h) {
		log.Fatal("sensitivity: the derivatives disagree")
	}
}
