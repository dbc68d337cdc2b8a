package engine

import (
	"unsafe"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/mem"
)

// operand is an argument that is memory. Its pointers keep that alive, and on the
// heap where it does not move, for as long as machine code knows its address.
type operand struct {
	view  *mem.Desc // as it was given, or table; may be nil
	table mem.Desc
	copy  []uint64 // holds a small array
}

// watch is memory that parameters came from. It may have been on a stack that has since moved,
// but then no operand overlaps it: they were all on the heap at the time.
type watch struct {
	address uintptr
	size    int
}

// View supplies the next operand. One that is nil, or has another rank, has no elements.
func (c *Call) View(d *mem.Desc) {
	n := c.operandCount
	c.operandCount++
	if n >= len(c.operands) {
		return
	}
	c.operands[n].view = d
	rank := c.program.Operands[n].Rank
	words := c.frame[c.program.lowered.Frame.Operands[n]:][:1+2*rank]
	if d == nil || d.Rank != rank || d.IsZero() {
		clear(words)
		c.lacksCell = c.lacksCell || rank == 0
		return
	}
	words[0] = 0 // until the layout has been looked up
	extents, pitches := words[1:][:rank], words[1+rank:][:rank]
	for axis, extent := range d.Extent[:rank] {
		extents[axis] = uint64(extent)
		pitches[axis] = uint64(d.Pitch[axis])
	}
}

// Slice supplies as the next operand n elements of a size, which follow each other on the heap.
func (c *Call) Slice(start unsafe.Pointer, n, size int) {
	if c.operandCount >= len(c.operands) {
		c.View(nil)
		return
	}
	table := &c.operands[c.operandCount].table
	if table.Elem == nil || table.Elem.Size != size {
		*table = mem.Row(&mem.Type{Size: size, Align: 1}, nil, 0)
	}
	table.Origin = start
	table.Extent[0] = n
	table.Len = n
	c.View(table)
}

// Array supplies as the next operand an array of some bytes, with as many elements as the program says.
func (c *Call) Array(start unsafe.Pointer, bytes int) {
	n := 1
	if c.operandCount < len(c.operands) {
		n = max(c.program.Operands[c.operandCount].Len, 1)
	}
	c.lacksCell = c.lacksCell || start == nil || bytes == 0
	c.Slice(start, n, bytes/n)
}

// Copy is [Call.Array] for an array without pointers that is only read. It does not keep start.
func (c *Call) Copy(start unsafe.Pointer, bytes int) {
	if start == nil || c.operandCount >= len(c.operands) {
		c.Array(nil, bytes)
		return
	}
	o := &c.operands[c.operandCount]
	if 8*len(o.copy) < bytes {
		o.copy = alignedWords(mem.CeilDiv(bytes, 8))
	}
	copy(bytesOf(o.copy), mem.BytesAt(start, bytes))
	c.Watch(uintptr(start), bytes)
	c.Array(mem.Start(o.copy), bytes)
}

// Scalar supplies the next parameter: the bits of a value that has a size, extended with zeros.
func (c *Call) Scalar(bits uint64, size int) {
	n := c.paramCount
	c.paramCount++
	if n < len(c.program.Params) {
		c.frame[n] = extend(c.program.Params[n].Type, bits, size)
	}
}

// extend puts a value of some size in the form of [ir.Attr.Bits]. An int may be smaller than its type in the program.
func extend(t ir.Type, bits uint64, size int) uint64 {
	if size == 8 || !t.IsSigned() {
		return bits
	}
	unused := 64 - 8*size
	return uint64(int64(bits<<unused) >> unused)
}

// Watch names memory that the nest must not write, since parameters were computed from it.
func (c *Call) Watch(address uintptr, size int) { c.watches = append(c.watches, watch{address, size}) }

// WatchView is [Call.Watch] for the elements of a view, which may be nil.
func (c *Call) WatchView(d *mem.Desc) {
	if d != nil {
		c.watchedViews = append(c.watchedViews, d)
	}
}

// Fail records that the arguments could not be computed, which makes the call Plain.
func (c *Call) Fail() { c.failed = true }

// checkArguments panics unless the generated code has supplied what its own program takes.
func (c *Call) checkArguments() {
	if p := c.program; c.operandCount != len(p.Operands) || c.paramCount != len(p.Params) {
		mem.Panicf("%s takes %d operands and %d parameters, but was given %d and %d: run go generate",
			p.where, len(p.Operands), len(p.Params), c.operandCount, c.paramCount)
	}
}
