package refused

import (
	"time"

	"github.com/strided/strided"
)

var (
	total float64
	scale = 2.0
)

func scaled(x float64) float64 {
	return x * scale // refused: another scale, declared on line
}

//nest:refused
func temporaryOutside(v *floats, n int) (s float64) {
	for i := range n {
		s = v.At(i) // refused: may only reduce into it
	}
	return s
}

//nest:refused
func product(v *floats, n int) (s float64) {
	for i := range n {
		s *= v.At(i) // refused: may only reduce into it
	}
	return s
}

//nest:refused
func twoReductions(v *floats, n int) (s float64) {
	for i := range n {
		s += v.At(i)
		s = max(s, 0) // refused: in one way throughout
	}
	return s
}

//nest:refused
func prefixSum(v *floats, n int) (s float64) {
	for i := range n {
		s += v.At(i)
		v.Set(s, i) // refused: reads s while it reduces into it
	}
	return s
}

//nest:refused
func packageVariable(v *floats, n int) {
	for i := range n {
		total += v.At(i) // refused: which all its turns share
	}
}

//nest:refused
func throughAPointer(v *floats, n int, s *float64) {
	for i := range n {
		*s += v.At(i) // refused: which all its turns share
	}
}

//nest:refused
func addressTaken(v *floats, n int) (s float64) {
	p := &s
	for i := range n {
		s += v.At(i) + *p // refused: a pointer or a function literal elsewhere
	}
	return s
}

//nest:refused
func captured(v *floats, n int) (s float64) {
	defer func() { s++ }()
	for i := range n {
		s += v.At(i) // refused: a pointer or a function literal elsewhere
	}
	return s
}

//nest:refused
func guardedByAFlag(v *floats, n int) (ok bool) {
	for i := range n {
		ok = ok && v.At(i+1) > 0 // refused: write if !c { ok = false }
	}
	return ok
}

//nest:refused
func effectGuardedByAFlag(v *floats, n int) (ok bool) {
	for i := range n {
		k := i
		ok = ok || next(&k) > 0 // refused: if c { ok = true }
		v.Set(0, k)
	}
	return ok
}

//nest:refused
func swappedViews(u, v *floats, n int) {
	for i := range n {
		v.Set(u.At(i), i)
		u, v = v, u // refused: assigns to u, which has type *strided.View[float64]
	}
}

//nest:refused
func chosenView(u, v *floats, n int) {
	for i := range n {
		w := u
		if i > 0 {
			w = v
		}
		w.Set(0, i) // refused: chosen by a condition
	}
}

//nest:refused
func viewByIndex(views []*floats, n int) {
	for i := range n {
		views[i].Set(0, i) // refused: chosen by an index
	}
}

//nest:refused
func viewFromALocalArray(u, v *floats, n int) {
	for i := range n {
		[2]*floats{u, v}[i%2].Set(0, i) // refused: chosen by an index
	}
}

//nest:refused
func walkingPointer(v *floats, n int) {
	for i := range n {
		p := v.Ptr(i)
		for j := range n {
			*p = 0 // refused: changes from one turn
			p = v.Ptr(j)
		}
	}
}

//nest:refused
func nilView(v *floats, n int) {
	for i := range n {
		var w *floats
		w.Set(0, i) // refused: this view is always nil
	}
}

//nest:refused
func nilPointer(v *floats, n int) {
	for i := range n {
		var p *int
		*p = i // refused: this *int is always nil
	}
}

//nest:refused
func largeArray(v *floats, n int) {
	for i := range n {
		var buffer [200]float64
		buffer[3] = v.At(i) // refused: too large for the loop
	}
}

//nest:refused
func largeElement(v *strided.View[[200]int], n int) {
	for i := range n {
		v.Ptr(i)[i] = 0 // refused: cannot choose among more than 128
	}
}

//nest:refused
func emptyArray(v *floats, n int, none [0]float64) {
	for i := range n {
		v.Set(none[i], i) // refused: has no entries
	}
}

//nest:refused
func emptyElements(n int, none []struct{}) {
	for i := range n {
		_ = none[i] // refused: have no size
	}
}

//nest:refused
func complexNumbers(v *strided.View[complex128], n int) {
	for i := range n {
		v.Set(v.At(i)*2, i) // refused: cannot compute with values of type complex128
	}
}

//nest:refused
func stringElements(v *strided.View[string], n int) {
	for i := range n {
		v.Set("", i) // refused: cannot compute with values of type string
	}
}

//nest:refused
func lookup(v *floats, n int, m map[int]float64) {
	for i := range n {
		v.Set(m[i], i) // refused: cannot index the type map[int]float64
	}
}

//nest:refused
func slicing(v *floats, n int, s []float64) {
	for i := range n {
		v.Set(s[i:][0], i) // refused: slicing does not compile
	}
}

//nest:refused
func assertion(v *floats, n int, x any) {
	for i := range n {
		v.Set(x.(float64), i) // refused: a type assertion
	}
}

//nest:refused
func boxing(v *floats, n int) {
	for i := range n {
		_ = any(v.At(i)) // refused: a conversion from float64 to any
	}
}

//nest:refused
func comparedInterface(v *floats, n int, x any) {
	for i := range n {
		if x == i { // refused: cannot compare an interface
			v.Set(0, i)
		}
	}
}

//nest:refused
func comparedPointers(v *floats, n int) {
	for i := range n {
		if v.Ptr(i) == v.Ptr(0) { // refused: cannot compare these values of type *float64
			v.Set(0, i)
		}
	}
}

//nest:refused
func foreignField(v *strided.View[time.Time], n int, now time.Time) {
	for i := range n {
		v.Set(now, i) // refused: cannot name now.wall
	}
}

//nest:refused
func shadowed(v *floats, n int, scale float64) {
	for i := range n {
		v.Set(scaled(scale), i)
	}
}

//nest:refused
func shadowedType(v *floats, n int, x float64) {
	const float64 = 1
	for i := range n { // refused: another float64
		v.Set(x*x, i)
	}
}

//nest:refused
func generic[T any](v *strided.View[T], n int, x T) {
	for i := range n {
		v.Set(x, i) // refused: the type parameter T
	}
}

//nest:refused
func typeError(v *floats, n int) {
	for i := range n {
		v.Set(missing, i) // refused: missing has a type error
	}
}

//nest:refused
func comparedComplexNumbers(v *floats, n int, a, b complex128) {
	for i := range n {
		if a == b { // refused: cannot compare these values of type complex128
			v.Set(0, i)
		}
	}
}

//nest:refused
func largeLiteral(v *floats, n int) {
	for i := range n {
		v.Set([200]float64{1}[i], i) // refused: too large for the loop
	}
}

//nest:refused
func interfaceVariable(v *floats, n int) {
	for i := range n {
		var x any = (*int)(nil)
		if x == nil { // refused: cannot compute with values of type any
			v.Set(0, i)
		}
	}
}

//nest:refused
func addressTakenByAMethod(v *floats, n int) {
	var c counter
	c.reset()
	for i := range n {
		c.sum += v.At(i) // refused: a pointer or a function literal elsewhere
	}
}

type counter struct{ sum float64 }

func (c *counter) reset() { c.sum = 0 }
