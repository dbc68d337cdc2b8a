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
func (t *Transposition) Prepare(s Spacing, dstRows, srcRows int, spaced bool) (cycles int, ok bool) {
	slot := 1 << bits.Len(uint(max(s.Dst, s.Src)-1))
	if slot > laneBytes || min(s.Dst, s.Src) < s.Size {
		return 0, false
	}
	for i := range transposers[slot] {
		c := &transposers[slot][i]
		if c.level > level || c.widens != (s.Size < slot) || dstRows < c.dstRows || srcRows < c.srcRows {
			continue
		}
		if cost := mem.CeilDiv(dstRows, c.dstRows) * mem.CeilDiv(srcRows, c.srcRows) * c.cycles; !ok || cost < cycles {
			t.run, cycles, ok = c.run, cost, true
		}
	}
	if t.strip = Line / slot; spaced {
		t.strip = dstRows
	}
	if ok && s.Size < slot {
		t.widenTo(s, slot)
	}
	return cycles, ok
}

func (t *Transposition) widenTo(s Spacing, slot int) {
	if t.spacing == s {
		return
	}
	t.spacing, t.srcMask, t.dstMask = s, 0, 0
	for element := range len(t.widen) / slot {
		if element == laneBytes/slot {
			t.laneMask = t.srcMask
		}
		for b := range s.Size {
			src, dst := element*s.Src+b, element*s.Dst+b
			t.widen[element*slot+b], t.narrow[dst] = byte(src), byte(element*slot+b)
			t.srcMask, t.dstMask = t.srcMask|1<<src, t.dstMask|1<<dst
		}
	}
}

// Run copies one matrix.
func (t *Transposition) Run(dst, src unsafe.Pointer) {
	var hi int
	for lo := 0; lo < len(t.DstRows); lo = hi {
		if hi = lo + t.strip; hi+t.strip > len(t.DstRows) {
			hi = len(t.DstRows)
		}
		t.run(t, dst, src, lo, hi)
	}
}
