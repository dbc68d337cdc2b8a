package refused

import "github.com/strided/strided"

//strided:compile
func anything[T any](v *strided.View[T], x T) {
	for i := range v.Extent(0) { // want: type parameter T.*constrain it to integers or floats
		v.Set(x, i)
	}
}

//strided:compile
func manyChoices[D, S strided.Real](dst *strided.View[D], src *strided.View[S]) {
	for i := range dst.Extent(0) { // want: more than 64 choices of type arguments; constrain
		dst.Set(D(src.At(i)), i)
	}
}

//strided:compile
func startsFromT[T float32 | float64](v *strided.View[T], start T) {
	for i := int(start); i >= 0; i-- { // want: differ from one type argument to another; work out the bounds
		v.Set(0, i)
	}
}
