// Package refused is loops that do not compile. Each has a comment on the line that the error names.
package refused

import (
	"math"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/compile/front/testdata/other"
)

type (
	floats = strided.View[float64]
	ints   = strided.View[int]
)

//nest:refused
func noIndex(v *floats, n int) {
	for i := range n {
		for v.At(i) > 1 { // refused: does not declare and step one integer index
			v.Set(0, i)
		}
	}
}

//nest:refused
func doubling(v *floats, n int) {
	for i := range n {
		for j := 1; j < n; j *= 2 { // refused: does not declare and step one integer index
			v.Set(0, i)
		}
	}
}

//nest:refused
func floatIndex(v *floats, n int) {
	for i := range n {
		for x := 0.0; x < 1; x += 0.1 { // refused: does not declare and step one integer index
			v.Set(0, i)
		}
	}
}

//nest:refused
func noBound(v *floats, n int) {
	for i := range n {
		for j := 0; j*j < n; j++ { // refused: does not compare j itself with a bound
			v.Set(0, i)
		}
	}
}

//nest:refused
func noCondition(v *floats, n int) {
	for i := range n {
		for j := 0; ; j++ { // refused: does not compare j itself with a bound
			v.Set(0, i)
		}
	}
}

//nest:refused
func boundOfItself(v *floats, n int) {
	for i := range n {
		for j := 0; j < n-j; j++ { // refused: depends on its own index
			v.Set(0, i)
		}
	}
}

//nest:refused
func varyingStep(v *floats, n int) {
	for i := range n {
		for j := 0; j < n; j += i { // refused: the step of this loop varies
			v.Set(0, i)
		}
	}
}

//nest:refused
func wrongDirection(v *floats, n int) {
	for i := range n {
		for j := 0; j < n; j-- { // refused: does not lead towards its bound
			v.Set(0, i)
		}
	}
}

//nest:refused
func wraps(v *floats, n int) {
	for i := range n {
		for j := uint8(0); j <= 255; j++ { // refused: could wrap around
			v.Set(0, i)
		}
	}
}

//nest:refused
func neverNegative(v *floats, n int) {
	for i := range n {
		for j := uint(n); j >= 0; j-- { // refused: could wrap around
			v.Set(0, i)
		}
	}
}

//nest:refused
func nearTheEnd(v *floats, n int) {
	for i := range n {
		for j := math.MaxInt - 3; j <= math.MaxInt-1; j++ { // refused: so near the end of its type
			v.Set(0, i)
		}
	}
}

//nest:refused
func conditionBeforeTheBound(v *floats, n int) {
	for i := range n {
		for j := 0; v.At(j) > 0 && j < n; j++ { // refused: put the bound first
			v.Set(0, i)
		}
	}
}

//nest:refused
func guardedBound(v *floats, n int) {
	for i := range n {
		for j := 0; i > 0 && j < int(v.At(i-1)); j++ { // refused: this bound may panic

		}
	}
}

//nest:refused
func changedBound(v *floats, n int) {
	for i := range n {
		end := i
		for j := 0; j < end; j++ { // refused: changes its bound or its step
			end--
		}
	}
}

//nest:refused
func boundWithAnEffect(v *floats, n int) {
	for i := range n {
		end := i
		for j := 0; j < next(&end); j++ { // refused: changes something
			v.Set(0, i)
		}
	}
}

//nest:refused
func writtenBound(k *ints, n int) {
	for i := range n {
		for j := 0; j < k.At(i); j++ { // refused: read at every turn from k
			k.Set(0, j)
		}
	}
}

//nest:refused
func rangeOverAnIterator(v *floats, n int) {
	for i := range n {
		for x := range v.Values() { // refused: does not compile; count indices
			v.Set(x, i)
		}
	}
}

//nest:refused
func changedIndex(v *floats, n int) {
	for i := range n {
		for j := 0; j < n; j++ {
			j += i // refused: the body changes j
		}
	}
}

//nest:refused
func writtenOutermostBound(k *ints) {
	for i := 0; i < k.At(0); i++ { // refused: read at every turn from k
		k.Set(0, i)
	}
}

//nest:refused
func writtenTableAsBound(k []int) {
	for i := 0; i < k[0]; i++ { // refused: read at every turn from k
		k[i] = 0
	}
}

//nest:refused
func reducedBound(v *floats, n int) {
	for i := 0; i < n; i++ { // refused: read at every turn from n
		n--
	}
}

//nest:refused
func twoOutermostConditions(v *floats, n int) {
	for i := 0; i < n && v.At(i) > 0; i++ { // refused: one variable and one bound only
		v.Set(0, i)
	}
}

//nest:refused
func indexOutlivesTheLoop(v *floats, n int) {
	var i int
	for i = range n { // refused: variables that outlive it
		v.Set(0, i)
	}
}

//nest:refused
func effectInTheHeader(v *floats, n int) {
	for i := range func() int { v.Set(0, 0); return n }() { // refused: runs a loop or changes something
		v.Set(0, i)
	}
}

//nest:refused
func badIndexInTheHeader(v *floats, k []int) {
	for i := range func(j int) int { return k[j] }(-1) { // refused: is out of range
		v.Set(0, i)
	}
}

//nest:refused
func rangeOverALiteral(v *floats, n int) {
	for _, i := range []int{1, n} { // refused: is in no variable
		v.Set(0, i)
	}
}

//nest:refused
func breaks(v *floats, n int) {
	for i := range n {
		if v.At(i) > 0 {
			break // refused: this break leaves the outermost loop
		}
	}
}

//nest:refused
func returns(v *floats, n int) {
	for i := range n {
		for j := range n {
			if v.At(i, j) > 0 {
				return // refused: this return leaves the outermost loop
			}
		}
	}
}

//nest:refused
func jumps(v *floats, n int) {
	for i := range n {
		if v.At(i) > 0 {
			goto end // refused: goto does not compile
		}
	end:
	}
}

//nest:refused
func defers(v *floats, n int) {
	for i := range n {
		defer v.Set(0, i) // refused: go, defer, select and channels
	}
}

//nest:refused
func receives(v *floats, n int, c chan float64) {
	for i := range n {
		v.Set(<-c, i) // refused: go, defer, select and channels
	}
}

//nest:refused
func typeSwitch(v *floats, n int, x any) {
	for i := range n {
		switch x.(type) { // refused: a type switch
		case int:
			v.Set(0, i)
		}
	}
}

//nest:refused
func unnamedIndexType(v *floats) {
	for i := range other.Count { // refused: cannot name other.count
		v.Set(0, int(i))
	}
}
