package x86

import (
	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/compile/x86/asm"
)

// slice returns a power of two of the lanes of a vector, from a multiple of that.
func (s *selector) slice(x value, first, lanes int) value {
	offset, bytes := first*int(x.size), lanes*int(x.size)
	if !x.uniform {
		x.first += int32(offset / s.width)
	}
	offset %= s.width
	part, result := x.spanning(s.partBytes(x)), x.spanning(bytes)
	p := *s.placeOf(x, 0)
	switch {
	case bytes >= s.partBytes(x):
		return result
	case p.kind == inMemory:
		return s.at(result, p.mem.Plus(offset))
	case p.kind == inConstant:
		return s.located(result, place{kind: inConstant, pattern: p.pattern})
	case offset == 0:
		return result
	case s.class(x) == asm.Mask:
		part = s.produce(result, kshiftrq, part, offset/int(x.size))
		part.inverted = x.inverted
		return part
	case bytes == 32:
		part = s.extract(result, vextracti64x4, part, 1)
	case offset >= 16:
		part = s.extract(x.spanning(16), vextracti128, part, offset/16)
	}
	if offset%16 != 0 {
		part = s.produce(result, vpsrldq, part.spanning(16), offset%16)
	}
	part.inverted = x.inverted
	return part.spanning(bytes)
}

// concat returns the lanes of x and then those of y, which has the same shape.
func (s *selector) concat(x, y value) value {
	result := x.shape().spanning(2 * int(x.bytes))
	switch bytes := int(x.bytes); {
	case bytes >= s.width:
		x, y = s.load(x), s.load(y)
		result.first = int32(len(s.places))
		for _, half := range [...]value{x, y} {
			for i := range s.parts(half) {
				s.places = append(s.places, *s.placeOf(half, i))
			}
		}
		return result
	case bytes == 32:
		return s.emit(vinserti64x4, s.fresh(result), x, y, 1)
	case bytes == 16:
		return s.emit(vinserti128, s.fresh(result), x, y, 1)
	default:
		return s.emit(vpunpckl.of(bytes), s.fresh(result), x, y, 0)
	}
}

// fromPieces returns a vector of some lanes. piece gives each of them at a time, from a first one.
func (s *selector) fromPieces(lanes, each int, piece func(first int) value) value {
	return s.joinPieces(0, lanes, each, piece)
}

func (s *selector) joinPieces(first, lanes, each int, piece func(first int) value) value {
	if lanes <= each {
		return piece(first)
	}
	half := lanes / 2
	return s.concat(s.joinPieces(first, half, each, piece), s.joinPieces(first+half, half, each, piece))
}

// byParts finishes a long sequence for one part before it starts on the next, to need fewer registers.
func (s *selector) byParts(op ir.Op, x, y value) value {
	each := s.partLanes(x)
	return s.fromPieces(x.lanes(), each, func(first int) value {
		return s.do(op, s.slice(x, first, each), s.slice(y, first, each))
	})
}

// byLanes returns a vector of t from a loop that applies scalar code to each lane of x and y.
func (s *selector) byLanes(t ir.Type, x, y value, scalar func(x, y value) value) value {
	xs := s.spill(x)
	ys := xs
	if y != x {
		ys = s.spill(y)
	}
	results := s.scratch(shapeOf(t, x.lanes()))
	lane := s.clone(s.number(0))
	s.loop(func() asm.Cond {
		s.store(s.element(results, lane), scalar(s.element(xs, lane), s.element(ys, lane)))
		return s.flags(ir.Lt, s.update(add, lane, s.number(1)), s.number(int64(x.lanes())))
	})
	return s.load(results)
}

// splat returns a scalar in each of some lanes, and a vector as it is.
func (s *selector) splat(x value, lanes int) value {
	if x.lanes() == lanes {
		return x
	}
	shape := shapeOf(x.t, lanes)
	if bits, ok := s.known(x); ok {
		return s.constant(shape, bits)
	}
	if x.t == ir.Bool {
		return s.splatBool(x, lanes)
	}
	if !s.inMemory(x) {
		x = s.inFirstLane(x)
	}
	shape.uniform = true
	return s.emit(vpbroadcast.of(int(x.size)), s.fresh(shape), none, x, 0)
}

// inFirstLane returns a vector of one lane, in a register.
func (s *selector) inFirstLane(x value) value {
	vector := x.shape()
	vector.scalar = false
	switch {
	case s.inMemory(x):
		return s.load(s.at(vector, s.placeOf(x, 0).mem))
	case x.t.IsFloat():
		return s.located(vector, place{kind: inVariable, reg: s.reg(x, 0)})
	}
	return s.produce(vector, vmovq, x, 0)
}

// lane returns a lane of a vector, as a scalar.
func (s *selector) lane(x value, l int) value {
	shape := shapeOf(x.t, 1)
	if bits, ok := s.known(x); ok && !x.isMask() {
		return s.constant(shape, bits)
	}
	switch {
	case x.scalar:
		return x
	case x.isMask():
		return s.with(ir.Shr, s.laneSet(x), uint64(l)).as(ir.Bool)
	case x.t.IsFloat() || s.inMemory(x):
		result := s.slice(x, l, 1)
		result.scalar = true
		return result
	}
	each := min(x.lanes(), 16/int(x.size))
	bits := s.extract(shape.unsigned(), vpextr.of(int(x.size)), s.slice(x, l-l%each, each), l%each)
	return s.convert(x.t, bits)
}

// pack returns the vector of t whose lane l is scalar(l).
func (s *selector) pack(t ir.Type, lanes int, scalar func(l int) value) value {
	each := min(lanes, 16/t.Size())
	return s.fromPieces(lanes, each, func(first int) value {
		piece := s.inFirstLane(scalar(first)).spanning(each * t.Size())
		for l := 1; l < each; l++ {
			x := scalar(first + l)
			op, imm := vpinsr.of(t.Size()), l
			switch {
			case t == ir.Float32:
				op, imm = vinsertps, l<<4
			case t == ir.Float64 || x.size == 8 && s.inMemory(x):
				op = vmovhps
			}
			piece = s.emit(op, s.fresh(piece.shape()), piece, x, imm)
		}
		return piece
	})
}

func (s *selector) packArguments(in *ir.Instr) value {
	if in.Lanes == 1 {
		return s.value(in.Args[0])
	}
	return s.restored(in.Type, s.pack(storedType(in.Type), in.Lanes, func(l int) value {
		return s.stored(s.value(in.Args[l]))
	}))
}

// unpack writes each lane l of a vector over the scalar in memory that is home(l), from first to last.
func (s *selector) unpack(x value, home func(l int) value) {
	each := min(x.lanes(), 16/int(x.size))
	for first := 0; first < x.lanes(); first += each {
		piece := s.slice(x, first, each)
		s.store(home(first), s.slice(piece, 0, 1))
		for l := 1; l < each; l++ {
			op := vpextr.of(int(x.size))
			if x.size == 8 {
				op = vmovhpsStore
			}
			s.emit(op, piece, none, home(first+l), l)
		}
	}
}
