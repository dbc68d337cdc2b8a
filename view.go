package strided

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/strided/strided/internal/mem"
)

// MaxRank is the largest number of axes.
const MaxRank = mem.MaxRank

// View is an array of T over strided memory, handled as *View[T]. Its extents
// and pitches never change, except when a decoder allocates a zero View.
//
// The zero View has rank 0 and no elements, and panics when indexed. For any
// other, every constructor and decoder checks that:
//
//  1. every element lies in one allocation, off the stack and aligned for T;
//  2. the number of elements, their bytes and their span fit in an int;
//  3. the origin is inside the allocation, even if the view is empty;
//  4. if T holds pointers, every element is where the allocation has a T.
type View[T any] struct {
	_ [0]*T // lets reflection find T
	d mem.Desc
}

// New returns a view of zeroed memory. It panics if an extent is negative, if
// the sizes overflow, if the layout does not suit them, or if T has no size.
func New[T any](l Layout, extents ...int) *View[T] {
	v, err := shaped[T](l, extents)
	if err != nil {
		mem.Panicf("New: %w", err)
	}
	v.d.Allocate()
	return v
}

// shaped returns a view without memory.
func shaped[T any](l Layout, extents []int) (*View[T], error) {
	v := &View[T]{d: mem.Desc{Elem: mem.TypeFor[T]()}}
	if err := v.d.SetExtents(extents); err != nil {
		return nil, err
	}
	return v, v.d.Lay(mem.Layout(l))
}

// NewLike returns a zeroed view with v's extents and axis order, without gaps.
func NewLike[T, S any](v *View[S]) *View[T] {
	if v.d.IsZero() {
		return new(View[T])
	}
	return ordered[T]("NewLike", &v.d, v.d.Extents(), 0)
}

// ordered returns a zeroed view in the axis order of like.
func ordered[T any](name string, like *mem.Desc, extents []int, pad int) *View[T] {
	v := &View[T]{d: mem.Desc{Elem: mem.TypeFor[T]()}}
	err := v.d.SetExtents(extents)
	if err == nil {
		err = v.d.Pack(like.Order(), pad)
	}
	if err != nil {
		mem.Panicf("%s: %w", name, err)
	}
	if kind := like.Kind(); kind != mem.Stride {
		v.d.Layout = kind
	}
	v.d.Allocate()
	return v
}

// Of returns a view of rank 1 that shares data.
func Of[T any](data []T) *View[T] {
	v := &View[T]{d: mem.Row(mem.TypeFor[T](), mem.Escaped(mem.Start(data)), len(data))}
	if len(data) == 0 {
		v.d.Allocate()
	}
	return v
}

// Wrap returns a view that shares data, with its lowest element at data[0].
// Right and Left want exactly as many elements as the extents have; other layouts
// want at least the span.
func Wrap[T any](data []T, l Layout, extents ...int) (*View[T], error) {
	return wrap[T]("Wrap", mem.Start(data), len(data)*mem.TypeFor[T]().Size, l, extents)
}

// WrapBytes is [Wrap] for raw memory, such as an image, a mapped file or memory
// from C. data must be aligned for T, and T must hold no pointers.
func WrapBytes[T any](data []byte, l Layout, extents ...int) (*View[T], error) {
	elem := mem.TypeFor[T]()
	if elem.Pointers {
		return nil, fmt.Errorf("strided: WrapBytes: %s holds pointers, which the collector would not see in bytes", elem)
	}
	if len(data) > 0 && uintptr(mem.Start(data))%uintptr(elem.Align) != 0 {
		return nil, fmt.Errorf("strided: WrapBytes: the data is not aligned to %d bytes, as %s needs", elem.Align, elem)
	}
	return wrap[T]("WrapBytes", mem.Start(data), len(data), l, extents)
}

func wrap[T any](name string, block unsafe.Pointer, size int, l Layout, extents []int) (*View[T], error) {
	v, err := shaped[T](l, extents)
	if err != nil {
		return nil, fmt.Errorf("strided: %s: %w", name, err)
	}
	if span, elem := v.d.Span(), v.d.Elem; size < span || size > span && (l == Right || l == Left) {
		return nil, fmt.Errorf("strided: %s: extents %s in layout %v span %d bytes, but the data has %d (%d of %s)",
			name, mem.List(extents), l, span, size, size/elem.Size, elem)
	}
	if size == 0 {
		v.d.Allocate()
	} else {
		v.d.Place(mem.Escaped(block))
	}
	return v, nil
}

// Rank returns the number of axes.
func (v *View[T]) Rank() int { return v.d.Rank }

// Extent returns the number of indices along an axis.
func (v *View[T]) Extent(axis int) int {
	if uint(axis) >= uint(v.d.Rank) {
		panic(noAxis(&v.d, axis))
	}
	return v.d.Extent[axis]
}

func noAxis(d *mem.Desc, axis int) error {
	return fmt.Errorf("strided: axis %d out of range for rank %d of %s", axis, d.Rank, d.Describe())
}

// Extents returns a copy of the extents.
func (v *View[T]) Extents() []int { return slices.Clone(v.d.Extents()) }

// Len returns the number of elements.
func (v *View[T]) Len() int { return v.d.Len }

// Label returns the name that panics and files use for v.
func (v *View[T]) Label() string { return v.d.Label }

// WithLabel returns a view of the same elements with another label, which views
// derived from it inherit.
func (v *View[T]) WithLabel(s string) *View[T] {
	labelled := *v
	labelled.d.Label = s
	return &labelled
}
