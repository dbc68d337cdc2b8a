package x86

import (
	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/compile/x86/asm"
)

// prepare gives an instruction its opcode, at the length of its operands.
func (s *selector) prepare(in *asm.Inst, op *opcode, reg, rm value) {
	in.Op = asm.Op(*op)
	if op.Length == 0 {
		in.Op.Length = uint8(max(s.length(reg), s.length(rm)))
	}
}

// bind gives an instruction one part of its operands. rm stays in memory if no more of it would be read than there is.
func (s *selector) bind(in *asm.Inst, reg, v, rm value, part int) {
	op := &in.Op
	if op.Reg != 0 {
		in.Reg = s.reg(reg, part)
	}
	if op.V == asm.Def {
		in.V = s.reg(reg, part)
	} else if op.V != 0 {
		in.V = s.reg(v, part)
	}
	p := s.placeOf(rm, part)
	if p.kind == inMemory && op.Flags&asm.NoMemory == 0 && (*opcode)(op).memoryBytes() <= s.partBytes(rm) {
		in.RM, in.Mem = 0, p.mem
	} else {
		in.RM = s.reg(rm, part)
	}
}

// inst returns an instruction for one part of its operands, to which the caller adds others.
func (s *selector) inst(op opcode, reg, v, rm value, part int) (in asm.Inst) {
	s.prepare(&in, &op, reg, rm)
	s.bind(&in, reg, v, rm, part)
	return in
}

// emit adds an instruction for each part of its operands, which are in the order of Intel's manual. It returns the first of those.
func (s *selector) emit(op opcode, reg, v, rm value, imm int) value {
	var in asm.Inst
	s.prepare(&in, &op, reg, rm)
	in.Imm = int32(imm)
	for i := range max(s.placeCount(reg), s.placeCount(rm)) {
		s.bind(&in, reg, v, rm, i)
		s.b.Emit(in)
	}
	return reg
}

// apply returns the result, in the shape of x, of an instruction of two operands.
func (s *selector) apply(op opcode, x, y value) value { return s.applyImm(op, x, y, 0) }

func (s *selector) applyImm(op opcode, x, y value, imm int) value {
	result := x.shape()
	result.uniform = x.uniform && y.uniform
	if op.Flags&asm.Commutes != 0 && s.inMemory(x) {
		x, y = y, x
	}
	return s.emit(op, s.fresh(result), x, y, imm)
}

// produce returns the result, in some shape, of an instruction of one operand.
func (s *selector) produce(shape value, op opcode, x value, imm int) value {
	return s.emit(op, s.fresh(shape.shape()), none, x, imm)
}

// extract is produce for an instruction whose result is r/m.
func (s *selector) extract(shape value, op opcode, x value, imm int) value {
	result := s.fresh(shape.shape())
	s.emit(op, x, none, result, imm)
	return result
}

// extension returns the instruction that extends an integer of a type to 64 bits.
func extension(t ir.Type) opcode {
	if t.IsSigned() {
		return movsx.of(t.Size())
	}
	return movzx.of(t.Size())
}

// loader returns the instruction that reads a part of v, and no more.
func (s *selector) loader(v value) opcode {
	switch bytes := s.partBytes(v); {
	case s.class(v) == asm.General:
		return extension(v.t)
	case bytes >= 16:
		return vmovups.length(bytes)
	case bytes == 8:
		return vmovq
	case bytes == 4:
		return vmovd
	default:
		return vpbroadcast.of(bytes)
	}
}

// storer returns the instruction that writes a part of v, and no more.
func (s *selector) storer(v value) opcode {
	switch bytes := s.partBytes(v); {
	case s.class(v) == asm.General:
		return movStore.of(bytes)
	case bytes >= 16:
		return vmovupsStore
	case bytes == 8:
		return vmovqStore
	case bytes == 4:
		return vmovdStore
	default:
		return vpextr.of(bytes)
	}
}

// store writes x over dst, which is in memory.
func (s *selector) store(dst, x value) { s.emit(s.storer(x), s.load(x), none, dst, 0) }

// slot is a piece of the frame for the use of one instruction at a time.
type slot struct {
	mem   asm.Mem
	bytes int16
	user  int // the value of selector.turn when it was last taken
}

// scratch returns room for a value of some shape, until the next instruction of the kernel.
func (s *selector) scratch(shape value) value {
	for i := range s.slots {
		if slot := &s.slots[i]; slot.user != s.turn && slot.bytes >= shape.bytes {
			slot.user = s.turn
			return s.at(shape, slot.mem)
		}
	}
	mem := s.b.Scratch(int(shape.bytes))
	s.slots = append(s.slots, slot{mem, shape.bytes, s.turn})
	return s.at(shape, mem)
}

// spill returns a copy of x in scratch memory, from which its lanes are to be loaded one by one.
func (s *selector) spill(x value) value {
	const forwarded = 32 // bytes; Intel's processors make a load wait for the upper half of a longer store
	room := s.scratch(x)
	if s.partBytes(x) <= forwarded {
		s.store(room, x)
		return room
	}
	x = s.load(x)
	each := forwarded / int(x.size)
	for first := 0; first < x.lanes(); first += each {
		s.store(s.slice(room, first, each), s.slice(x, first, each))
	}
	return room
}

// element returns a lane of a vector in memory. Unless lane is a constant, the vector's address must have no index.
func (s *selector) element(v, lane value) value {
	m := s.placeOf(v, 0).mem
	if l, ok := s.known(lane); ok {
		m = m.Plus(int(l) * int(v.size))
	} else {
		m.Index, m.Scale = s.reg(lane, 0), v.size
	}
	return s.at(shapeOf(v.t, 1), m)
}
