package mem

import (
	"fmt"
	"math/bits"
	"unsafe"
)

// MaxChunkBytes bounds a chunk, and so what a short record can make a decoder allocate.
const MaxChunkBytes = 64 << 20

// Chunked is the untyped strided.Dynamic: a list of elements in chunks of
// 1<<Shift. It has just the chunks that Len needs, and the rest of the last is zero.
type Chunked struct {
	Chunks []unsafe.Pointer
	Len    int
	Limit  int // 0 for none
	Shift  uint
	Elem   *Type // nil in the zero value
}

// ChunkShift returns the Shift for at least chunk elements, within MaxChunkBytes.
func ChunkShift(chunk, size int) uint {
	return uint(min(bits.Len(uint(chunk-1)), max(bits.Len(uint(MaxChunkBytes/size))-1, 0)))
}

// Footprint returns the bytes that n elements take, or -1 on overflow.
func (c *Chunked) Footprint(n int) int {
	const pointerBytes = 8
	return Mul(CeilDiv(n, 1<<c.Shift), c.Elem.Size<<c.Shift+pointerBytes)
}

// Grow adds zeros up to a length of n, which the caller has checked.
func (c *Chunked) Grow(n int) {
	for need := CeilDiv(n, 1<<c.Shift); len(c.Chunks) < need; {
		chunk := Row(c.Elem, nil, 1<<c.Shift)
		chunk.Allocate()
		c.Chunks = append(c.Chunks, chunk.Origin)
	}
	c.Len = n
}

// Shrink drops the elements from n on, and returns those of them that remain in
// the last chunk, which the caller must zero.
func (c *Chunked) Shrink(n int) (stale Desc) {
	keep := CeilDiv(n, 1<<c.Shift)
	if n < c.Len && n < keep<<c.Shift {
		stale = c.Run(n, c.Len)
	}
	clear(c.Chunks[keep:])
	c.Chunks, c.Len = c.Chunks[:keep], n
	return stale
}

// IndexError explains why an index was refused.
//
//go:noinline
func (c *Chunked) IndexError(i int) error {
	return fmt.Errorf("strided: index %d out of range for a Dynamic of length %d", i, c.Len)
}

// Run describes the elements from lo up to hi or the end of lo's chunk. They
// lie in that chunk as long as lo < hi ≤ Len.
func (c *Chunked) Run(lo, hi int) Desc {
	within := lo & (1<<c.Shift - 1)
	return Row(c.Elem, unsafe.Add(c.Chunks[lo>>c.Shift], within*c.Elem.Size), min(hi-lo, 1<<c.Shift-within))
}
