package kernel

import (
	"math"
	"math/bits"
	"unsafe"
)

var shufflers [levels]func(s *Shuffle, dst, src unsafe.Pointer)

// ShuffleBytes returns the span of destination that one Shuffle can write, which
// is 0 if this level has none.
func ShuffleBytes() int { return [levels]int{AVX2: 16, AVX512: 64}[level] }

// Prepare works out how to move a group of elements, given as offsets from its
// first, and estimates the cost in cycles. It gives up above most. The caller then fills Places.
func (s *Shuffle) Prepare(size int, group []Place, most int) (cycles int, ok bool) {
	var source [64]int // of each destination byte
	var wanted uint64
	low, high := math.MaxInt, math.MinInt
	for _, element := range group {
		for b := range size {
			source[element.Dst+b] = element.Src + b
		}
		wanted |= (1<<size - 1) << element.Dst
		low, high = min(low, element.Src), max(high, element.Src+size)
	}
	width := ShuffleBytes()
	s.run, s.loads, s.store = shufflers[level], s.loads[:0], wanted
	lastLoad := math.MaxInt
	if level == AVX2 {
		// Without masks, loads stay inside the group's span, and the result
		// is stored as two halves that may overlap.
		n := bits.Len64(wanted)
		if wanted != 1<<n-1 || n < 8 || high-low < width {
			return 0, false
		}
		copy(source[8:16], source[n-8:n])
		wanted, s.store, lastLoad = 1<<16-1, uint64(n-8), high-width
	}
	for wanted != 0 {
		if cycles = ShuffleCycles(len(s.loads) + 1); cycles > most {
			return 0, false
		}
		load := shuffleLoad{offset: lastLoad}
		for rest := wanted; rest != 0; rest &= rest - 1 {
			load.offset = min(load.offset, source[bits.TrailingZeros64(rest)])
		}
		for b := range width {
			load.from[b] = 0x80 // gives zero
			if from := source[b] - load.offset; wanted>>b&1 != 0 && from < width {
				load.from[b] = byte(from)
				load.read |= 1 << from
				load.keep |= 1 << b
			}
		}
		wanted &^= load.keep
		s.loads = append(s.loads, load)
	}
	return cycles, true
}

// ShuffleCycles estimates the cost of a group that needs some source vectors.
func ShuffleCycles(loads int) int { return 2 + loads*3/2 }

// Run moves the group at every place.
func (s *Shuffle) Run(dst, src unsafe.Pointer) { s.run(s, dst, src) }
