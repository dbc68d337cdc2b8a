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
