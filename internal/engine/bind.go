package engine

import (
	"unsafe"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/mem"
)

// operand is an argument that is memory. Its pointers keep that alive, and on the
// heap where it does not move, for as long as machine code knows its address.
type operand struct {
	word, rank int       // where it starts in the frame, and what the program expects
	view       *mem.Desc // as it was given, or table; may be nil
	table      mem.Desc
	entry      mem.Type // of table
	copy       []uint64 // holds a small array
}

func (o *operand) prepare(word, rank int) {
	o.word, o.rank = word, rank
	o.table = mem.Desc{Rank: 1, Elem: &o.entry}
}

// next returns the operand that is being supplied, or nil if there are too many.
func (c *Call) next() *operand {
	n := c.operandCount
	c.operandCount++
	if uint(n) >= uint(len(c.operands)) {
		return nil
	}
	return &c.operands[n]
}

// View supplies the next operand. One that is nil, or has another rank, has no elements.
func (c *Call) View(d *mem.Desc) {
	o := c.next()
	if o == nil {
		return
	}
	o.view = d
	rank, words := o.rank, c.frame[o.word:]
	if d == nil || d.Rank != rank || d.IsZero() {
		clear(words[:1+2*rank])
		c.lacksCell = c.lacksCell || rank == 0
		return
	}
	words[0] = uint64(uintptr(d.Origin))
	for axis, extent := range d.Extent[:rank] {
		words[1+axis] = uint64(extent)
		words[1+rank+axis] = uint64(d.Pitch[axis])
	}
}

// Slice supplies as the next operand n elements of a size, which follow each other on the heap.
func (c *Call) Slice(start unsafe.Pointer, n, size int) {
	if o := c.next(); o != nil {
		c.enterTable(o, start, n, size)
	}
}

func (c *Call) enterTable(o *operand, start unsafe.Pointer, n, size int) {
	o.view = &o.table
	o.table.Origin = start
	o.table.Len, o.table.Extent[0] = n, n
	o.entry.Size, o.table.Pitch[0] = size, size
	*(*[3]uint64)(c.frame[o.word:]) = [3]uint64{uint64(uintptr(start)), uint64(n), uint64(size)}
}

// Array supplies as the next operand an array of some bytes, with as many elements as the program says.
func (c *Call) Array(start unsafe.Pointer, bytes int) {
	if o := c.next(); o != nil {
		n := max(c.program.Operands[c.operandCount-1].Len, 1)
		c.lacksCell = c.lacksCell || start == nil
		c.enterTable(o, start, n, bytes/n)
	}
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

// Slot returns where the next parameter is to be put, which has up to 8 bytes. It panics if there are too many.
func (c *Call) Slot(size uint8) unsafe.Pointer {
	n := c.paramCount
	c.paramCount++
	c.sizes[n] = size
	return unsafe.Pointer(&c.frame[n])
}

// widenParams puts the parameters that were smaller than their slots in the form of [ir.Attr.Bits].
func (c *Call) widenParams() {
	for _, n := range c.program.narrow {
		c.frame[n] = widen(c.program.Params[n].Type, unsafe.Pointer(&c.frame[n]), c.sizes[n])
	}
}

// widen returns the value of some size at p in the form of [ir.Attr.Bits]. An int may be smaller than its type in the program.
// It reads no more than those bytes.
func widen(t ir.Type, p unsafe.Pointer, size uint8) (bits uint64) {
	switch size {
	case 1:
		bits = uint64(*(*uint8)(p))
	case 2:
		bits = uint64(*(*uint16)(p))
	case 4:
		bits = uint64(*(*uint32)(p))
	default:
		return *(*uint64)(p)
	}
	if !t.IsSigned() {
		return bits
	}
	unused := 64 - 8*size
	return uint64(int64(bits<<unused) >> unused)
}

// Watch names memory that the nest must not write, since parameters were computed from it.
// If that is on a stack it may move, but then no operand overlaps it: they are all on the heap by now.
func (c *Call) Watch(address uintptr, size int) {
	c.watches = append(c.watches, uint64(address), uint64(size))
}

// WatchView is [Call.Watch] for the elements of a view, which may be nil.
func (c *Call) WatchView(d *mem.Desc) {
	if d != nil {
		c.watchedViews = append(c.watchedViews, d)
	}
}

// Fail records that the arguments could not be computed, which leaves the loops to the caller.
// If it was [Call.Slot] that panicked, it leaves it to Run to say that there are too many.
func (c *Call) Fail() { c.failed = c.paramCount <= len(c.sizes) }

// checkArguments panics unless the generated code has supplied what its own program takes.
func (c *Call) checkArguments() {
	if p := c.program; c.operandCount != len(p.Operands) || c.paramCount != len(p.Params) {
		mem.Panicf("%s takes %d operands and %d parameters, but was given %d and %d: run go generate",
			p.where, len(p.Operands), len(p.Params), c.operandCount, c.paramCount)
	}
}
