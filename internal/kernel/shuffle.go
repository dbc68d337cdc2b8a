package kernel

import (
	"math"
	"math/bits"
	"unsafe"
)

// MaxSiblings is the most groups that a Shuffle copies from the same loads.
const MaxSiblings = len(shuffleLoad{}.keep)

var shufflers [levels][1 + MaxSiblings]func(s *Shuffle, dst, src unsafe.Pointer)

// ShuffleBytes returns the span of destination that one Shuffle can write, which
// is 0 if this level has none.
func ShuffleBytes() int { return [levels]int{AVX2: 16, AVX512: 64}[level] }

// Prepare works out how to move a group of elements, given as offsets from its
// first, and its siblings, which are a step apart. It estimates the cost in cycles,
// and gives up above most. The caller then fills Places.
func (s *Shuffle) Prepare(size int, group []Place, siblings int, step Place, most int) (cycles int, ok bool) {
	var source [64]int // of each destination byte
	var all uint64
	low, high := math.MaxInt, math.MinInt
	for _, element := range group {
		for b := range size {
			source[element.Dst+b] = element.Src + b
		}
		all |= (1<<size - 1) << element.Dst
		low, high = min(low, element.Src), max(high, element.Src+size)
	}
	low, high = low+min((siblings-1)*step.Src, 0), high+max((siblings-1)*step.Src, 0)
	width, lastLoad := ShuffleBytes(), math.MaxInt
	s.run, s.loads, s.store, s.pitch = shufflers[level][siblings], s.loads[:0], all, step.Dst
	if level == AVX2 {
		// Without masks, loads stay inside the group's span, and the result
		// is stored as two halves that may overlap.
		n := bits.Len64(all)
		if all != 1<<n-1 || n < 8 || high-low < width {
			return 0, false
		}
		copy(source[8:16], source[n-8:n])
		all, s.store, lastLoad = 1<<16-1, uint64(n-8), high-width
	}
	var wanted [MaxSiblings]uint64
	for i := range siblings {
		wanted[i] = all
	}
	for wanted != [MaxSiblings]uint64{} {
		if cycles = ShuffleCycles(len(s.loads)+1, siblings); cycles > most {
			return 0, false
		}
		s.loads = append(s.loads, shuffleLoad{offset: lastLoad})
		s.loads[len(s.loads)-1].take(wanted[:siblings], source[:width], step.Src)
	}
	return cycles, true
}

// take places a load at the lowest byte that is still wanted, and has it give all
// that it can of those.
func (l *shuffleLoad) take(wanted []uint64, source []int, step int) {
	for i, rest := range wanted {
		for ; rest != 0; rest &= rest - 1 {
			l.offset = min(l.offset, source[bits.TrailingZeros64(rest)]+i*step)
		}
	}
	for i := range wanted {
		for b := range source {
			l.from[i][b] = 0x80 // gives zero
			if from := source[b] + i*step - l.offset; wanted[i]>>b&1 != 0 && from < len(source) {
				l.from[i][b] = byte(from)
				l.read |= 1 << from
				l.keep[i] |= 1 << b
			}
		}
		wanted[i] &^= l.keep[i]
	}
}

// ShuffleCycles estimates the cost of some siblings that need some source vectors.
func ShuffleCycles(loads, siblings int) int { return 2*siblings + loads*(2+siblings)/2 }

// Run moves the group at every place.
func (s *Shuffle) Run(dst, src unsafe.Pointer) { s.run(s, dst, src) }
