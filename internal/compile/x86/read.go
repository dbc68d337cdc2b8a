package x86

import "github.com/strided/strided/internal/compile/ir"

// read returns the result of a Read or a Gather.
func (s *selector) read(in *ir.Instr) value {
	a := s.locate(in, in.Args, shapeOf(storedType(in.Type), in.Lanes))
	if r := s.records[in]; s.shares(r, &a) {
		return s.restored(in.Type, s.readField(&a, r, in.Offset-r.least))
	}
	if in.Mask() == nil {
		return s.restored(in.Type, s.readAll(&a))
	}
	return s.restored(in.Type, s.readSome(&a, s.value(in.Mask())))
}

// readAll returns the lanes of an access, which may stay in memory.
func (s *selector) readAll(a *access) value {
	switch stride := a.stride(); {
	case a.shape.scalar || stride == 1:
		return s.swapMiddle(s.twisted && !a.shape.scalar, s.whole(a, 0))
	case a.repeats():
		return s.splat(s.laneOf(a, s.number(0)), a.shape.lanes())
	case s.inPairs(a):
		return s.readPairs(a)
	case stride != 0:
		return s.readSpan(a, stride)
	}
	each := *a
	if a.indices != none && !s.inMemory(a.indices) {
		each.indices = s.spill(a.indices)
	}
	return s.pack(a.shape.t, a.shape.lanes(), func(l int) value { return s.laneOf(&each, s.number(int64(l))) })
}

// readSpan covers the memory from the lowest lane to the highest with windows, and shuffles those.
func (s *selector) readSpan(a *access, stride int) value {
	size, lanes := int(a.shape.size), a.shape.lanes()
	distance := max(stride, -stride)
	span, lowest := (lanes-1)*distance+1, min((lanes-1)*stride, 0)
	window := s.windowWithin(span, a.shape.size)
	start := func(w int) int {
		if s.avx512 || size < 4 || distance == 3 {
			return min(w*window, span-window)
		}
		// Stepping back puts the lanes of each window at places of their own, so that one permutation does for all.
		return min(w*window-w%distance, span-window)
	}
	windows := make([]value, (span+window-1)/window)
	origin := s.address(a, int64(lowest*size))
	for w := range windows {
		windows[w] = s.at(a.shape.spanning(window*size), origin.Plus(start(w)*size))
	}
	return s.rearrange(lanes, windows, func(l int) int {
		at := l*stride - lowest
		w := at / window
		return w*window + at - start(w)
	})
}

// windowWithin returns the most lanes of a size that one shuffle reaches and that a span of lanes holds. It is a power of two.
func (s *selector) windowWithin(span int, size uint8) int {
	window := s.reach(size) / int(size)
	for window > span {
		window /= 2
	}
	return window
}
