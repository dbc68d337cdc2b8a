package strided

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/strided/strided/internal/mem"
)

// Pitches returns a copy of the pitches: for each axis, the bytes from one element
// to the next along it.
func (v *View[T]) Pitches() []int { return slices.Clone(v.d.Pitches()) }

// Span returns the bytes from the lowest element to the end of the highest, or 0
// if there are none.
func (v *View[T]) Span() int { return v.d.Span() }

// Data returns all elements as a slice that shares them, if they lie without gaps
// in the given order, which is Right or Left.
func (v *View[T]) Data(order Layout) ([]T, bool) {
	if order != Right && order != Left {
		mem.Panicf("Data: the order must be Right or Left, not %v", order)
	}
	if !v.d.Contiguous(mem.OrderOf(order.kind(), v.d.Rank)) {
		return nil, false
	}
	if v.d.Len == 0 {
		return nil, true
	}
	// Contiguous elements are an array of T, inside the allocation by invariant 1.
	return unsafe.Slice((*T)(v.d.Origin), v.d.Len), true
}

// Reshape returns a view of the same elements, in index order, with other
// extents. It never copies: if no pitches can do it, it returns an error, and
// the caller can reshape a Clone(Right) instead.
func (v *View[T]) Reshape(extents ...int) (*View[T], error) {
	reshaped := *v
	reshaped.d.Elem = mem.TypeFor[T]()
	if err := reshape(&reshaped.d, &v.d, extents); err != nil {
		return nil, fmt.Errorf("strided: cannot reshape %s to %s: %w", v.d.Describe(), mem.List(extents), err)
	}
	return &reshaped, nil
}

func reshape(to, from *mem.Desc, extents []int) error {
	if err := to.SetExtents(extents); err != nil {
		return err
	}
	if to.Len != from.Len {
		return fmt.Errorf("it has %d elements, not %d", from.Len, to.Len)
	}
	if to.Len == 0 {
		return to.Pack(mem.OrderOf(mem.Right, to.Rank), 0)
	}
	// From the last axis on, deal out runs of evenly spaced elements: the new
	// axes take from a run, which grows by the old axes that continue it.
	to.Pitch = [MaxRank]int{}
	pitch, left, old := to.Elem.Size, 1, from.Rank-1
	for axis := to.Rank - 1; axis >= 0; axis-- {
		for ; left%to.Extent[axis] != 0; old-- {
			switch n := from.Extent[old]; {
			case n == 1:
			case left == 1:
				pitch, left = from.Pitch[old], n
			case from.Pitch[old] == pitch*left:
				left *= n
			default:
				return fmt.Errorf("with pitches %s that needs a copy", mem.List(from.Pitches()))
			}
		}
		to.Pitch[axis] = pitch
		pitch, left = pitch*to.Extent[axis], left/to.Extent[axis]
	}
	to.Derive(0)
	return nil
}
