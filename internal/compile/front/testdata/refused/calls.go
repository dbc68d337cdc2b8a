package refused

import (
	"fmt"
	"math"
)

func next(counter *int) int {
	*counter++
	return *counter
}

func show(x float64) {
	fmt.Println(x) // refused: fmt.Println is in another package
}

func report(v *floats, i int) { show(v.At(i)) }

func factorial(n int) int {
	if n < 2 {
		return 1
	}
	return n * factorial(n-1) // refused: factorial calls itself
}

func inAssembly(x float64) float64

type shape interface{ area() float64 }

//nest:refused
func printsInAHelper(v *floats, n int) {
	for i := range n {
		report(v, i)
	}
}

//nest:refused
func recursion(v *floats, n int) {
	for i := range n {
		v.Set(float64(factorial(i)), i)
	}
}

//nest:refused
func withoutABody(v *floats, n int) {
	for i := range n {
		v.Set(inAssembly(1), i) // refused: inAssembly has no body in Go
	}
}

//nest:refused
func throughAnInterface(v *floats, n int, s shape) {
	for i := range n {
		v.Set(s.area(), i) // refused: area is called through an interface
	}
}

//nest:refused
func functionParameter(v *floats, n int, f func(int) float64) {
	for i := range n {
		v.Set(f(i), i) // refused: which function f is cannot be known
	}
}

//nest:refused
func reassignedFunction(v *floats, n int) {
	f := math.Sin
	if n > 0 {
		f = math.Cos
	}
	for i := range n {
		v.Set(f(1), i) // refused: which function f is cannot be known
	}
}

//nest:refused
func methodExpression(v *floats, n int) {
	for i := range n {
		(*floats).Set(v, 0, i) // refused: a method expression
	}
}

//nest:refused
func rows(v *floats, n int) {
	for i := range n {
		v.Row(i)[0] = 0 // refused: strided.Row does not compile inside a loop
	}
}

//nest:refused
func varyingAxis(v *floats, n int) {
	for i := range n {
		v.Set(0, v.Extent(i)) // refused: the axis of Extent changes
	}
}

//nest:refused
func unknownRank(v *floats, n int, index []int) {
	for i := range n {
		v.Set(float64(i), index...) // refused: the number of indices
	}
}

//nest:refused
func nineIndices(v *floats, n int) {
	for i := range n {
		v.Set(0, i, i, i, i, i, i, i, i, i) // refused: more than 8 axes
	}
}

//nest:refused
func arcTangent(v *floats, n int) {
	for i := range n {
		v.Set(math.Atan(v.At(i)), i) // refused: math.Atan compiles only for arguments that the loop does not change
	}
}

//nest:refused
func hypotenuse(v *floats, n int) {
	for i := range n {
		v.Set(math.Hypot(v.At(i), 1), i) // refused: write math.Sqrt(x*x + y*y)
	}
}

//nest:refused
func panics(v *floats, n int) {
	for i := range n {
		if v.At(i) < 0 {
			panic("negative") // refused: cannot call panic
		}
	}
}

//nest:refused
func allocates(v *floats, n int) {
	for i := range n {
		_ = make([]int, i) // refused: make does not compile
	}
}

//nest:refused
func unspecifiedOrder(v *floats, n int) {
	for i := range n {
		k := i
		v.Set(0, k+next(&k)) // refused: Go does not say which comes first
	}
}

//nest:refused
func tooLarge(v *floats, n int) {
	for i := range n {
		x := v.At(i)
		a := func() { x = x*x + x*x + x*x + x*x } // refused: grows past 20000 instructions
		b := func() {
			a()
			a()
			a()
			a()
			a()
			a()
			a()
			a()
			a()
			a()
			a()
			a()
		}
		c := func() {
			b()
			b()
			b()
			b()
			b()
			b()
			b()
			b()
			b()
			b()
			b()
			b()
		}
		d := func() {
			c()
			c()
			c()
			c()
			c()
			c()
			c()
			c()
			c()
			c()
			c()
			c()
		}
		e := func() {
			d()
			d()
			d()
			d()
			d()
			d()
			d()
			d()
			d()
			d()
			d()
			d()
		}
		e()
		v.Set(x, i)
	}
}
