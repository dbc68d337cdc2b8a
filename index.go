package strided

// At, Set, Ptr and the numbered accessors must inline whole, so they cannot share
// a function. They share a template instead, in internal/genindex.
//go:generate go run ./internal/genindex

import (
	"fmt"
	"unsafe"

	"github.com/strided/strided/internal/mem"
)

// Row returns the last axis as a slice that shares its elements, given an index
// for each other axis. It panics unless the last axis is contiguous.
func (v *View[T]) Row(index ...int) []T {
	return mem.Inlined(func() []T {
		d, last := &v.d, len(index)
		if last >= MaxRank || last != d.Rank-1 || d.Pitch[last] != int(unsafe.Sizeof(*new(T))) && d.Extent[last] > 1 && d.Len > 0 {
			panic(rowError(d, last))
		}
		offset := 0
		add := func(axis, i int) {
			if uint(i) >= uint(d.Extent[axis]) {
				panic(d.IndexError(d.Rank, axis, uint64(i), true))
			}
			offset += i * d.Pitch[axis]
		}
		if last > 0 { // the usual ranks are spelt out, since the compiler unrolls no loop
			add(0, index[0])
		}
		if last > 1 {
			add(1, index[1])
		}
		for axis := 2; axis < last; axis++ {
			add(axis, index[axis])
		}
		if d.Len == 0 {
			return nil
		}
		// A contiguous row is an array of T, inside the allocation by invariant 1.
		return unsafe.Slice((*T)(unsafe.Add(d.Origin, offset)), d.Extent[last])
	})
}

func rowError(d *mem.Desc, indices int) error {
	if indices != d.Rank-1 {
		return fmt.Errorf("strided: Row: %d indices for rank %d of %s; it takes one for each axis but the last", indices, d.Rank, d.Describe())
	}
	return fmt.Errorf("strided: Row: the last axis of %s is not contiguous: its pitch is %d bytes, not %d", d.Name(), d.Pitch[indices], d.Elem.Size)
}
