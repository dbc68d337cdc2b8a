package x86

import "github.com/strided/strided/internal/compile/ir"

// write adds the code of a Write, a Scatter or a ScatterAdd.
func (s *selector) write(in *ir.Instr) {
	if fields := s.fields[in]; fields != nil {
		s.writeFields(fields)
		return
	}
	x := s.load(s.stored(s.value(in.Args[0])))
	a := s.locate(in, in.Args[1:], x)
	switch adds := in.Op == ir.ScatterAdd; {
	case in.Mask() != nil:
		s.writeSome(&a, x, s.value(in.Mask()), adds)
	case adds:
		s.addAll(&a, x)
	default:
		s.writeAll(&a, x)
	}
}

// indicesAside returns a with any indices in the frame, where no store to a lane can change them.
func (s *selector) indicesAside(a *access) *access {
	aside := *a
	if a.indices != none {
		aside.indices = s.spill(a.indices)
	}
	return &aside
}

func (s *selector) writeAll(a *access, x value) {
	last := x.lanes() - 1
	x = s.swapMiddle(s.twisted && !x.scalar && a.stride() == 1, x)
	switch stride := a.stride(); {
	case stride == 1 && a.hint&ir.Stream != 0 && x.bytes >= 16:
		s.b.Streams()
		s.emit(vmovntps, x, none, s.whole(a, 0), 0)
	case x.scalar || stride == 1:
		s.store(s.whole(a, 0), x)
	case a.repeats():
		s.store(s.laneOf(a, s.number(0)), s.slice(x, last, 1))
	case stride == -1:
		s.store(s.whole(a, int64(last)*a.step), s.reverse(x))
	case stride > 1 && s.avx512 && x.lanes() >= 8:
		s.writeSpread(a, x, stride)
	default:
		a = s.indicesAside(a)
		s.unpack(x, func(l int) value { return s.laneOf(a, s.number(int64(s.laneAt(x, l)))) })
	}
}

// writeSpread moves lanes apart, and stores whole registers under masks that leave out the gaps.
// The registers end with the last lane, since a load of what follows would wait for a store that covered it.
func (s *selector) writeSpread(a *access, x value, stride int) {
	chunks, each := s.chunks(x), s.partLanes(x)
	for first := 0; first < stride*x.lanes(); first += each {
		var written uint64
		spread := s.rearrange(each, chunks, func(l int) int {
			if (first+l)%stride != stride-1 {
				return unwanted
			}
			written |= 1 << l
			return (first + l) / stride
		})
		home := s.at(spread, s.address(a, int64(first+1-stride)*int64(x.size)))
		s.moveMasked(vmovdquStore.of(int(x.size)), spread, home, s.opmaskOf(maskShape(each, x.size), written))
	}
}

func (s *selector) addAll(a *access, x value) {
	if x.scalar {
		s.addTo(s.whole(a, 0), x)
		return
	}
	a = s.indicesAside(a)
	if _, ok := s.known(x); !ok {
		x = s.spill(x)
	}
	for l := range x.lanes() {
		s.addTo(s.laneOf(a, s.number(int64(l))), s.lane(x, l))
	}
}

// addTo adds x to what is in memory.
func (s *selector) addTo(home, x value) {
	if x.scalar && x.t.IsInt() {
		s.emit(addStore.of(int(x.size)), x, none, home, 0)
	} else {
		s.store(home, s.do(ir.Add, s.load(home), x))
	}
}
