// Stale says of each Fast function whether it runs.
package main

import (
	"fmt"

	"github.com/strided/strided"
	"github.com/strided/strided/user/units"
)

type V = strided.View[float64]

func main() {
	for _, f := range []func(*V){bodyFast, inlinedFast, constantFast, enumeratedFast, elementFast, importedFast, foreignFast, layoutFast, literalFast, genericFast, widenedFast, untouchedFast, pinnedFast} {
		func() {
			defer func() { fmt.Println(recover()) }()
			f(strided.New[float64](strided.Right, 2))
		}()
	}
}

//strided:compile
func body(u *V) {
	for i := range u.Extent(0) {
		u.Set(1, i)
	}
}

//strided:compile
func inlined(u *V) {
	for i := range u.Extent(0) {
		u.Set(helper(u.At(i)), i)
	}
}

//strided:compile
func constant(u *V) {
	for i := range u.Extent(0) {
		u.Set(scale, i)
	}
}

//strided:compile
func enumerated(u *V) {
	for i := range u.Extent(0) {
		u.Set(second, i)
	}
}

//strided:compile
func element(u *V) {
	cells := strided.New[cell](strided.Right, 2)
	for i := range u.Extent(0) {
		u.Set(cells.Ptr(i).x, i)
	}
}

//strided:compile
func imported(u *V) {
	for i := range u.Extent(0) {
		u.Set(size(u.At(i)), i)
	}
}

//strided:compile
func foreign(u *V) {
	for i := range u.Extent(0) {
		u.Set(units.G, i)
	}
}

//strided:compile
func layout(u *V) {
	cells := strided.New[units.Cell](strided.Right, 2)
	for i := range u.Extent(0) {
		u.Set(cells.Ptr(i).Heat, i)
	}
}

//strided:compile
func literal(u *V) {
	value := func() float64 { return offset }
	for i := range u.Extent(0) {
		u.Set(value(), i)
	}
}

//strided:compile
func generic(u *V) {
	for i := range u.Extent(0) {
		u.Set(apply[wrapper](u.At(i)), i)
	}
}

//strided:compile
func (point) clear(u *V) { body(u) }

//strided:compile
func promoted(m *model, u *V) {
	m.clear(u)
	body(u)
}

//strided:compile
func untouched(u *V) {
	var m model
	g := gain() * rounds
	for i := range u.Extent(0) {
		u.Set(float64(g)*float64(table[i])*m.weight()+max(u.At(i), 3), i)
	}
}

//strided:compile
func pinned(u *V) {
	points := strided.New[units.Point](strided.Right, 2)
	for i := range u.Extent(0) {
		u.Set(float64(units.Real(points.Ptr(i).Y))+1/units.Parts, i)
	}
}

//strided:compile
func constrained[T units.Number](u *strided.View[T]) {
	for i := range u.Extent(0) {
		u.Set(T(i)/2, i)
	}
}

//strided:compile
func widened(*V) { constrained(strided.New[number](strided.Right, 2)) }

type number = float32
