package kernel

import (
	"math/bits"
	"unsafe"

	"github.com/strided/strided/internal/mem"
)

const laneBytes = 16 // vector shuffles are cheapest within lanes of this size

// transposer is a vector loop for elements of up to slot bytes. It needs at least
// one whole block.
type transposer struct {
	level            Level
	widens           bool // it is for sizes below slot
	dstRows, srcRows int  // of a block
	cycles           int  // for a block, roughly
	run              func(t *Transposition, dst, src unsafe.Pointer, lo, hi int)
}

var transposers [laneBytes + 1][]transposer // by slot

// Prepare chooses a vector loop for dstRows × srcRows elements, and estimates
// its cost in cycles. The caller then fills the
// tables to those lengths. Unless the destination's rows are spaced to suit the
// cache, few of them are written at a time.
func (t *Transposition) Prepare(size, dstRows, srcRows int, spaced bool) (cycles int, ok bool) {
	if size > laneBytes {
		return 0, false
	}
	slot := 1 << bits.Len(uint(size-1))
	for i := range transposers[slot] {
		c := &transposers[slot][i]
		if c.level > level || c.widens != (size < slot) || dstRows < c.dstRows || srcRows < c.srcRows {
			continue
		}
		if cost := mem.CeilDiv(dstRows, c.dstRows) * mem.CeilDiv(srcRows, c.srcRows) * c.cycles; !ok || cost < cycles {
			t.run, cycles, ok = c.run, cost, true
		}
	}
	if t.strip = Line / slot; spaced {
		t.strip = dstRows
	}
	if ok && size < slot {
		t.widenTo(size, slot)
	}
	return cycles, ok
}

func (t *Transposition) widenTo(size, slot int) {
	if t.size == size {
		return
	}
	t.size = size
	t.laneMask = 1<<(laneBytes/slot*size) - 1
	t.vectorMask = 1<<(len(t.narrow)/slot*size) - 1
	for element := range len(t.widen) / slot {
		for b := range size {
			t.widen[element*slot+b], t.narrow[element*size+b] = byte(element*size+b), byte(element*slot+b)
		}
	}
}

// Run copies one matrix.
func (t *Transposition) Run(dst, src unsafe.Pointer) {
	for lo, hi := 0, 0; lo < len(t.DstRows); lo = hi {
		if hi = lo + t.strip; hi+t.strip > len(t.DstRows) {
			hi = len(t.DstRows)
		}
		t.run(t, dst, src, lo, hi)
	}
}
