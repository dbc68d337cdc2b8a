// Package mem is the untyped view: where the elements are and what they are.
// The engines and file formats are written once against it.
package mem

import (
	"fmt"
	"strconv"
	"unsafe"
)

// MaxRank is the largest number of axes.
const MaxRank = 8

// Desc describes a strided array. The element at an index lives at
// Origin + Σ index[d]·Pitch[d], with pitches in bytes.
//
// Every Desc but the zero one keeps these invariants, which unsafe code cites:
//
//  1. Every element lies in one allocation, off the stack, and is aligned for Elem.
//  2. Len is the product of the extents. It fits in an int, as do the bytes of
//     Len elements and the span.
//  3. Origin points into the allocation even when Len is 0.
//  4. Elements that hold pointers lie where the allocation has that type.
//  5. Extents and pitches past Rank are 0.
type Desc struct {
	Origin unsafe.Pointer
	// Gate[n] is the first extent if n is the rank, and otherwise 0, so that one
	// comparison checks both the first index and the number of indices.
	Gate   [MaxRank + 1]int
	Extent [MaxRank]int
	Pitch  [MaxRank]int
	Rank   int
	Len    int
	Elem   *Type
	Label  string
	Pad    int // the row padding that Layout was given, in bytes
	Layout LayoutKind
	// MayRepeat is false where the elements are known not to overlap each other.
	MayRepeat bool
}

// IsZero reports whether d is the zero Desc, which has no element type.
func (d *Desc) IsZero() bool { return d.Elem == nil }

// Extents returns the extents without copying them.
func (d *Desc) Extents() []int { return d.Extent[:d.Rank] }

// Pitches returns the pitches without copying them.
func (d *Desc) Pitches() []int { return d.Pitch[:d.Rank] }

// Bytes returns the size of the elements alone, without gaps.
func (d *Desc) Bytes() int {
	if d.Len == 0 {
		return 0
	}
	return d.Len * d.Elem.Size
}

// SetExtents gives d a shape, after checking it against invariant 2.
func (d *Desc) SetExtents(extents []int) error {
	if len(extents) > MaxRank {
		return fmt.Errorf("rank %d is above the limit of %d", len(extents), MaxRank)
	}
	product, size := 1, d.Elem.Size
	for axis, n := range extents {
		if n < 0 {
			return fmt.Errorf("extent %d of axis %d is negative", n, axis)
		}
		if n == 0 {
			size = 0
		}
		product = Mul(product, max(n, 1))
	}
	if Mul(product, size) < 0 {
		return fmt.Errorf("extents %s of %d-byte elements overflow int", List(extents), d.Elem.Size)
	}
	var all [MaxRank]int
	d.Rank = copy(all[:], extents)
	d.Extent = all
	d.Recount()
	return nil
}

// Recount updates what follows from Rank and Extent, after they have shrunk or
// changed places.
func (d *Desc) Recount() {
	d.Len = 1
	for _, n := range d.Extents() {
		d.Len *= n
	}
	d.Gate = [MaxRank + 1]int{}
	d.Gate[d.Rank] = d.Extent[0]
	if d.Rank == 0 {
		d.Gate[0] = 1
	}
}

// SameExtents reports whether d and e have one shape.
func (d *Desc) SameExtents(e *Desc) bool {
	if d.Rank != e.Rank || d.Len != e.Len {
		return false
	}
	for axis, n := range d.Extents() {
		if e.Extent[axis] != n {
			return false
		}
	}
	return true
}

// Name returns `view` or `view "label"`, for messages.
func (d *Desc) Name() string {
	switch {
	case d.Label != "":
		return "view " + strconv.Quote(d.Label)
	case d.IsZero():
		return "the zero View"
	}
	return "view"
}

// Describe returns the name and the extents, for messages.
func (d *Desc) Describe() string {
	if d.IsZero() {
		return d.Name()
	}
	return d.Name() + " with extents " + List(d.Extents())
}

// List formats numbers as [1 2 3]. Unlike fmt, it lets them stay on the stack.
func List(numbers []int) string {
	text := []byte{'['}
	for i, n := range numbers {
		if i > 0 {
			text = append(text, ' ')
		}
		text = strconv.AppendInt(text, int64(n), 10)
	}
	return string(append(text, ']'))
}

// Panicf reports a bug in the calling program.
func Panicf(format string, args ...any) {
	panic(fmt.Errorf("strided: "+format, args...))
}
