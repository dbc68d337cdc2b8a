package kernel

import "unsafe"

// The types in this file are shared with the assembly, whose generator reads
// their layout from here.

// Operand is one array of a Panel. Element (r, c) is at Ptr + r·Row + c·Col.
type Operand struct {
	Ptr      unsafe.Pointer
	Row, Col int
	Weight   Scalar // a term's factor in Combine; a tolerance in Close
}

// Scalar holds a number of any type at its start.
type Scalar [2]uint64

// Panel is the unit of work: Rows × Cols elements of every operand, the
// destination first. Every one of them lies inside its view, which is what
// makes the pointer arithmetic of all loops in this package safe.
type Panel struct {
	Ops        []Operand
	Rows, Cols int
	Stream     bool // write the destinations, which are aligned alike, past the cache where possible
	Lead       int  // the source that Combine prefetches while it streams
}

// Transposition copies a matrix whose rows may lie anywhere. Source row j starts
// at byte SrcRows[j] and has len(DstRows) elements; its element i
// becomes element j of the destination row that starts at byte DstRows[i].
type Transposition struct {
	DstRows, SrcRows []int

	// Elements that do not fill a slot, or have gaps between them, are moved to and
	// from slots in registers.
	spacing                    Spacing
	laneMask, srcMask, dstMask uint64 // the bytes of the elements of a lane, and of a vector
	widen, narrow              [64]byte

	strip int // destination rows that are written side by side
	run   func(t *Transposition, dst, src unsafe.Pointer, lo, hi int)
}

// Spacing is the size of elements, and the bytes from one to the next in a row.
type Spacing struct{ Size, Dst, Src int }

// Shuffle copies a small group of elements, whose destination fits in one
// vector, at each of many places. It may copy up to four such groups whose sources
// interleave, as the channels of an image do, from the same loads.
type Shuffle struct {
	Places []Place
	loads  []shuffleLoad
	pitch  int // from one group's destination to the next
	// store is a mask of the bytes to write. Without AVX-512 the bytes are
	// adjacent, and it is the offset of the last eight.
	store uint64

	run func(s *Shuffle, dst, src unsafe.Pointer)
}

// Place is a pair of byte offsets.
type Place struct{ Dst, Src int }

// shuffleLoad is one source vector of a Shuffle.
type shuffleLoad struct {
	from   [4][64]byte // for each group and destination byte, its index in this vector
	keep   [4]uint64   // a mask of those bytes
	offset int
	read   uint64 // a mask of the bytes to read
}
