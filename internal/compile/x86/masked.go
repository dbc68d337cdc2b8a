package x86

import (
	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/compile/x86/asm"
)

// readSome returns the lanes of an access that a mask chooses, and touches no others.
func (s *selector) readSome(a *access, m value) (result value) {
	switch size := int(a.shape.size); {
	case a.repeats():
		s.when(s.any(m), func() { result = s.load(s.readAll(a)) })
		return result
	case a.stride() == 1 && s.avx512:
		return s.moveMasked(vmovdqu.of(size), s.fresh(a.shape), s.whole(a, 0), s.strictMask(m, a.shape.size))
	case a.stride() == 1 && size >= 4:
		return s.moveMasked(vmaskmov.of(size), s.fresh(a.shape), s.whole(a, 0), s.strictMask(m, a.shape.size))
	case size >= 4:
		return s.gather(a, m)
	}
	result = s.fresh(a.shape)
	set := s.laneSet(m)
	s.when(s.isFull(set, m), func() { s.assign(result, s.readAll(a)) })
	s.when(s.isFull(set, m).Not(), func() {
		room := s.scratch(a.shape)
		s.eachRun(a, set, room, func(home, aside value) { s.store(aside, home) })
		s.assign(result, room)
	})
	return result
}

// writeSome writes, or adds, the lanes of x that a mask chooses, and touches no others.
func (s *selector) writeSome(a *access, x, m value, adds bool) {
	all, one := s.writeAll, s.store
	if adds {
		all, one = s.addAll, s.addTo
	}
	size, adjacent := int(x.size), a.stride() == 1 && !adds
	switch {
	case s.avx512 && adjacent:
		s.moveMasked(vmovdquStore.of(size), x, s.whole(a, 0), s.strictMask(m, x.size))
		return
	case s.avx512 && size >= 4 && !adds:
		s.scatter(a, x, m)
		return
	}
	// Some processors take dozens of cycles over vmaskmov, even if its mask is full or empty.
	set := s.laneSet(m)
	s.when(s.isFull(set, m), func() { all(a, x) })
	s.when(s.isMixed(set, m), func() {
		if adjacent && size >= 4 && a.hint&ir.Prefix == 0 {
			s.moveMasked(vmaskmovStore.of(size), x, s.whole(a, 0), s.strictMask(m, x.size))
		} else {
			s.eachRun(a, set, s.spill(x), one)
		}
	})
}

// isFull returns the condition that the flags meet if the laneSet of a mask has all its lanes.
func (s *selector) isFull(set, m value) asm.Cond {
	return s.flags(ir.Eq, set, s.constant(set, lowBits(m.lanes())))
}

// isMixed is isFull for a set that is neither full nor empty.
func (s *selector) isMixed(set, m value) asm.Cond {
	return s.flags(ir.Lt, s.with(ir.Add, set, ^uint64(0)), s.constant(set, lowBits(m.lanes())-1))
}

// moveMasked loads or stores x under a strict mask. Its home counts as a whole register, whose other lanes are not touched.
func (s *selector) moveMasked(op opcode, x, home, m value) value {
	home = home.spanning(max(int(home.bytes), 16))
	if s.avx512 {
		return s.emitMasked(op, x, home, m, op.Reg == asm.Def)
	}
	return s.emit(op, x, m, home, 0)
}

// eachRun calls move for the lanes in a set that is not full, from first to last, with where they are
// in an access and in a vector in the frame.
func (s *selector) eachRun(a *access, set, aside value, move func(home, aside value)) {
	a = s.unindexed(s.indicesAside(a))
	if a.stride() == 1 && a.hint&ir.Prefix != 0 {
		s.eachPowerOfTwo(a, set, aside, move)
		return
	}
	left := s.clone(set)
	s.when(s.flags(ir.Ne, left, s.constant(left, 0)), func() {
		s.loop(func() asm.Cond {
			lane := s.lowestBit(left)
			move(s.laneOf(a, lane), s.element(aside, lane))
			s.emit(blsr, left, none, left, 0)
			return asm.NotEqual
		})
	})
}

// eachPowerOfTwo takes the first lanes in runs, one for each bit of their number.
func (s *selector) eachPowerOfTwo(a *access, set, aside value, move func(home, aside value)) {
	count := s.produce(set, popcnt, set, 0)
	first := s.clone(s.number(0))
	a.index, a.scale = s.reg(first, 0), int(aside.size)
	for lanes := aside.lanes() / 2; lanes > 0; lanes /= 2 {
		s.when(s.testBits(count, lanes), func() {
			run := shapeOf(aside.t, lanes)
			move(s.at(run, s.address(a, 0)), s.at(run, s.placeOf(s.element(aside, first), 0).mem))
			if lanes > 1 {
				s.update(add, first, s.number(int64(lanes)))
			}
		})
	}
}

// indexed returns an access as one with indices, in registers.
func (s *selector) indexed(a *access) *access {
	if a.indices != none {
		a.indices = s.load(a.indices)
		return a
	}
	a = s.unindexed(a)
	t := ir.Int32
	if !fitsInt32(a.step) || !fitsInt32(64*a.step) {
		t = ir.Int64
	}
	a.indices = s.table(shapeOf(t, a.shape.lanes()), func(l int) uint64 { return uint64(int64(l) * a.step) })
	a.scale = 1
	return a
}

// indexedPiece returns a gather or a scatter, but for its value and its mask, of the lanes from a first one.
func (s *selector) indexedPiece(op opcode, a *access, first, lanes int) asm.Inst {
	size := int(max(a.shape.size, a.indices.size))
	op = op.plus(int(a.indices.size) / 8).length(max(lanes*size, 16))
	in := asm.Inst{Op: asm.Op(op), Mem: s.address(a, 0)}
	in.Mem.Index = s.reg(s.slice(a.indices, first, lanes), 0)
	return in
}

// gather reads lanes of 4 or 8 bytes by the processor's instruction, which clears its mask.
func (s *selector) gather(a *access, m value) value {
	a = s.indexed(a)
	size := max(a.shape.size, a.indices.size)
	each := min(m.lanes(), s.width/int(size))
	ops := &vgather
	if !s.avx512 {
		ops, size = &vgatherVEX, a.shape.size
	}
	m = s.strictMask(m, size)
	return s.fromPieces(m.lanes(), each, func(first int) value {
		in := s.indexedPiece(ops.of(int(a.shape.size)), a, first, each)
		piece := s.clone(s.constant(shapeOf(a.shape.t, each), 0))
		in.Reg = s.reg(piece, 0)
		if mask := s.reg(s.clone(s.slice(m, first, each)), 0); s.avx512 {
			in.Mask = mask
		} else {
			in.V = mask
		}
		s.b.Emit(in)
		return piece
	})
}

// scatter writes lanes of 4 or 8 bytes by the instruction of AVX-512, which takes them in order, and clears its mask.
func (s *selector) scatter(a *access, x, m value) {
	a = s.indexed(a)
	m = s.strictMask(m, max(x.size, a.indices.size))
	each := s.partLanes(m)
	for first := 0; first < m.lanes(); first += each {
		in := s.indexedPiece(vscatter.of(int(x.size)), a, first, each)
		in.Reg = s.reg(s.slice(x, first, each), 0)
		in.Mask = s.reg(s.clone(s.slice(m, first, each)), 0)
		s.b.Emit(in)
	}
}
