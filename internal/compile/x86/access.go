package x86

import (
	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/compile/x86/asm"
)

// maxStride is the most elements from one lane to the next at which whole registers are moved and shuffled.
const maxStride = 4

// access is where the lanes of a value lie in memory.
type access struct {
	shape       value
	base, index asm.Reg // index may be none
	scale       int
	offset      int64
	step        int64
	indices     value // one for each lane, in place of index and step; or none
	hint        ir.Hint
}

// locate returns the access of an instruction, whose base and index are the first of args.
func (s *selector) locate(in *ir.Instr, args []*ir.Instr, shape value) access {
	a := access{shape: shape.shape(), scale: in.Scale, step: int64(in.Step), hint: in.Hint}
	base, baseTerm := s.terms(args[0])
	index, indexTerm := s.terms(args[1])
	a.base = s.reg(s.value(base), 0)
	a.offset = int64(in.Offset) + baseTerm + indexTerm*int64(in.Scale)
	switch factor := s.pendingScale(index); {
	case index.Lanes > 1:
		a.indices = s.value(index)
	case index.IsConst():
		a.offset += index.Int() * int64(in.Scale)
	case factor > 1 && factor*in.Scale <= 8:
		a.index, a.scale = s.reg(s.value(index.Args[0]), 0), factor*in.Scale
	default:
		a.index = s.reg(s.value(index), 0)
	}
	return a
}

// terms splits off the constant term of a deferred sum.
func (s *selector) terms(in *ir.Instr) (rest *ir.Instr, constant int64) {
	if s.pending(in, ir.Add) && hasConstantTerm(in) {
		return in.Args[0], in.Args[1].Int()
	}
	return in, 0
}

// stride returns the elements from one lane to the next if that is a whole number up to maxStride either way, and otherwise 0.
func (a *access) stride() int {
	size := int64(a.shape.size)
	if a.indices != none || a.step%size != 0 || max(a.step, -a.step) > maxStride*size {
		return 0
	}
	return int(a.step / size)
}

// repeats reports whether all lanes are at one address.
func (a *access) repeats() bool { return a.indices == none && a.step == 0 }

// address returns that of some bytes past the first lane. The size of any vector may be added to its displacement.
func (s *selector) address(a *access, bytes int64) asm.Mem {
	const longest = 64 * 8 * maxStride
	m := asm.Mem{Base: a.base, Index: a.index, Scale: uint8(a.scale)}
	if offset := a.offset + bytes; fitsInt32(offset) && fitsInt32(offset+longest) {
		m.Disp = int32(offset)
	} else {
		m.Base = s.reg(s.addressOf(asm.Mem{Base: a.base, Index: s.b.Int(offset)}), 0)
	}
	return m
}

// whole returns the lanes that lie side by side from some bytes past the first.
func (s *selector) whole(a *access, bytes int64) value { return s.at(a.shape, s.address(a, bytes)) }

// unindexed returns a with its scalar index added to its base, to leave room for another.
func (s *selector) unindexed(a *access) *access {
	flat := *a
	if a.index != 0 {
		flat.base = s.reg(s.addressOf(asm.Mem{Base: a.base, Index: a.index, Scale: uint8(a.scale)}), 0)
		flat.index = 0
	}
	return &flat
}

// laneOf returns a lane of an access as a scalar in memory. Any indices must be in memory,
// and unless lane is a constant the access must be unindexed.
func (s *selector) laneOf(a *access, lane value) value {
	one := *a
	if l, ok := s.known(lane); a.indices != none {
		one.index = s.reg(s.element(a.indices, lane), 0)
	} else if ok {
		one.offset += int64(l) * a.step
	} else {
		one.index, one.scale = s.reg(s.with(ir.Mul, lane, uint64(a.step)), 0), 1
	}
	return s.at(shapeOf(a.shape.t, 1), s.address(&one, 0))
}

// read returns the result of a Read or a Gather.
func (s *selector) read(in *ir.Instr) value {
	a := s.locate(in, in.Args, shapeOf(storedType(in.Type), in.Lanes))
	if in.Mask() == nil {
		return s.restored(in.Type, s.readAll(&a))
	}
	return s.restored(in.Type, s.readSome(&a, s.value(in.Mask())))
}

// readAll returns the lanes of an access, which may stay in memory.
func (s *selector) readAll(a *access) value {
	switch stride := a.stride(); {
	case a.shape.scalar || stride == 1:
		return s.whole(a, 0)
	case a.repeats():
		return s.splat(s.laneOf(a, s.number(0)), a.shape.lanes())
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
	window := s.reach(a.shape.size) / size
	for window > span {
		window /= 2
	}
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
		s.unpack(x, func(l int) value { return s.laneOf(a, s.number(int64(l))) })
	}
}

// writeSpread moves lanes apart, and stores whole registers under masks that leave out the gaps.
func (s *selector) writeSpread(a *access, x value, stride int) {
	chunks, each := s.chunks(x), s.partLanes(x)
	for first := 0; first < stride*x.lanes(); first += each {
		var written uint64
		spread := s.rearrange(each, chunks, func(l int) int {
			if (first+l)%stride != 0 {
				return unwanted
			}
			written |= 1 << l
			return (first + l) / stride
		})
		home := s.at(spread, s.address(a, int64(first)*int64(x.size)))
		s.moveMasked(vmovdquStore.of(int(x.size)), spread, home, s.opmaskOf(maskShape(each, x.size), written))
	}
}

func (s *selector) addAll(a *access, x value) {
	if x.scalar {
		s.addTo(s.whole(a, 0), x)
		return
	}
	a, x = s.indicesAside(a), s.spill(x)
	for l := range x.lanes() {
		lane := s.number(int64(l))
		s.addTo(s.laneOf(a, lane), s.element(x, lane))
	}
}

func (s *selector) addTo(home, x value) { s.store(home, s.do(ir.Add, s.load(home), x)) }

// writeFields does several Writes, which fill each other's gaps, by whole stores.
func (s *selector) writeFields(writes []*ir.Instr) {
	fields, parts := make([]value, len(writes)), make([]value, len(writes))
	for i, in := range writes {
		fields[i] = s.load(s.stored(s.value(in.Args[0]))).unsigned()
	}
	a := s.locate(writes[0], writes[0].Args[1:], fields[0])
	each := s.partLanes(a.shape)
	for first := 0; first < a.shape.lanes(); first += each {
		for i, field := range fields {
			parts[i] = s.slice(field, first, each)
		}
		for i, x := range s.interleave(parts) {
			s.store(s.at(x, s.address(&a, int64(first)*a.step+int64(i)*int64(x.bytes))), x)
		}
	}
}
