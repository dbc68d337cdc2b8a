package strided

import (
	"fmt"
	"unsafe"

	"github.com/strided/strided/internal/mem"
)

// Field returns a view of one part of every element. field is called once, on a
// zero T, and Field panics unless its result lies wholly inside that.
//
//	x := strided.Field(particles, func(p *Particle) *float64 { return &p.X })
func Field[T, F any](v *View[T], field func(*T) *F) *View[F] {
	probe, elem := new(T), mem.TypeFor[F]()
	offset := uintptr(unsafe.Pointer(field(probe))) - uintptr(unsafe.Pointer(probe))
	if size := unsafe.Sizeof(*probe); offset >= size || uintptr(elem.Size) > size-offset {
		mem.Panicf("Field: the %s is not inside the element of %s", elem, v.d.Name())
	}
	part := &View[F]{d: v.d}
	if !v.d.IsZero() {
		part.d.Elem = elem
		part.d.Derive(int(offset))
	}
	return part
}

// Unfold returns a view of array elements as a view of theirs, with one more axis
// at the end: View[[3]float32] becomes View[float32]. Nested arrays gain an axis
// for each level down to E. It returns an error if T is no array of E, or if the
// rank would pass MaxRank.
func Unfold[E, T any](v *View[T]) (*View[E], error) {
	unfolded, elem := &View[E]{d: v.d}, mem.TypeFor[E]()
	for array := mem.TypeFor[T](); array.Kind == mem.Array; array = array.Elem {
		if !v.d.IsZero() {
			if unfolded.d.Rank == MaxRank {
				return nil, fmt.Errorf("strided: Unfold: the rank of %s would pass the limit of %d", v.d.Describe(), MaxRank)
			}
			unfolded.d.Elem = array.Elem
			insertAxis("Unfold", &unfolded.d, unfolded.d.Rank, array.Len, array.Elem.Size)
			unfolded.d.Elem = elem
		}
		if array.Elem.Go == elem.Go {
			return unfolded, nil
		}
	}
	return nil, fmt.Errorf("strided: Unfold: %s is not an array of %s", mem.TypeFor[T](), elem)
}
