package mem

import (
	"fmt"
	"unsafe"
)

// Element returns the element that locate finds, as an origin and two offsets
// from it. locate checks its index, so by invariant 1 the sum is in the view.
//
// Indexing is written for the compiler's inliner. A function may cost 80, but a
// closure that is called once may cost 800 and adds only 15 to its parent: so each
// accessor hands its work to Element in a closure, and inlines whole. Element is
// generic since a package that does not import this one can inline only such
// functions from it. It does the last addition, on the line of its call of
// locate, since an inlined call on a line without an instruction of its own
// leaves a NOP in the caller's loop.
func Element[T any](locate Locator) *T { p, a, b := locate(); return (*T)(unsafe.Add(p, a+b)) }

// Inlined calls f, so that a long function can inline as the accessors do.
func Inlined[R any](f func() R) R { return f() }

// Locator is the argument of Element.
type Locator = func() (origin unsafe.Pointer, offset, last int)

// IndexError explains why n indices were refused, of which the one for axis
// has the given bits. It does not keep d, which may be on the stack.
//
//go:noinline
func (d *Desc) IndexError(n, axis int, bits uint64, signed bool) error {
	if d.IsZero() {
		return fmt.Errorf("strided: %s has no elements to index", d.Name())
	}
	if n != d.Rank {
		return fmt.Errorf("strided: %d indices for rank %d of %s", n, d.Rank, d.Describe())
	}
	index := fmt.Sprint(bits)
	if signed {
		index = fmt.Sprint(int64(bits))
	}
	return fmt.Errorf("strided: index %s out of range for axis %d with extent %d of %s", index, axis, d.Extent[axis], d.Name())
}
