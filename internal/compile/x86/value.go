package x86

import (
	"encoding/binary"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/compile/x86/asm"
)

// value says where a scalar or a vector is. A vector is in parts, each of which fills a register,
// or in the first bytes of one register whose others are garbage.
//
// A scalar integer in a register is extended to 64 bits as its type says. Of a scalar Bool only the
// lowest bit counts. A vector of Bool is a mask, and is in parts like the vector of some size of lane:
// with AVX2 each lane is all ones or all zeros, and with AVX-512 it is a bit of a k register.
type value struct {
	// Go keeps a struct in registers only if it has four fields at most.
	extent
	traits
	first int32 // of its places
}

type extent struct {
	t      ir.Type
	size   uint8 // of a lane
	bytes  int16 // of all lanes
	scalar bool
}

type traits struct {
	uniform  bool // one place serves for all parts
	inverted bool // of a mask: the registers hold the opposite
	solid    bool // of a mask: all bits of its one register are the same, so that it suits any size of lane
}

// place holds one part of a value.
type place struct {
	kind    placeKind
	reg     asm.Reg // of a constant, once it has been asked for
	mem     asm.Mem
	pattern uint64 // of a constant: eight bytes of lanes, or a scalar as a register holds it
}

type placeKind uint8

const (
	inRegister placeKind = iota
	inVariable           // a register that a Set will change
	inMemory             // not read yet; such a value does not outlive the instruction in hand
	inConstant
)

// none stands for an operand that an instruction does not have.
var none value

// shapeOf returns a value that has no places yet.
func shapeOf(t ir.Type, lanes int) value {
	return value{extent: extent{t: t, size: uint8(t.Size()), bytes: int16(lanes * t.Size()), scalar: lanes == 1}}
}

// integer returns the integer type of a size.
func integer(size uint8, signed bool) ir.Type {
	if signed {
		return ir.Int8 + ir.Type(log2(int(size)))
	}
	return ir.Uint8 + ir.Type(log2(int(size)))
}

func (v value) lanes() int    { return int(v.bytes) >> log2(int(v.size)) }
func (v value) laneBits() int { return 8 * int(v.size) }
func (v value) isMask() bool  { return v.t == ir.Bool && !v.scalar }

// shape returns v without its places.
func (v value) shape() value { return value{extent: v.extent} }

// spanning returns v as if it had another length. Bytes that it gains are garbage.
func (v value) spanning(bytes int) value {
	v.bytes = int16(bytes)
	return v
}

// as returns the bytes of v as lanes of another type. A scalar must be right for that as it is.
func (v value) as(t ir.Type) value {
	v.t, v.size = t, uint8(t.Size())
	if v.scalar {
		v.bytes = int16(v.size)
	}
	return v
}

// unsigned returns the lanes of a vector as integers without a sign.
func (v value) unsigned() value { return v.as(integer(v.size, false)) }

func (s *selector) partBytes(v value) int { return min(int(v.bytes), s.width) }
func (s *selector) partLanes(v value) int { return s.partBytes(v) >> log2(int(v.size)) }
func (s *selector) parts(v value) int     { return max(int(v.bytes)>>log2(s.width), 1) }

// length returns that of the instructions that work on v.
func (s *selector) length(v value) int { return max(s.partBytes(v), 16) }

// placeCount returns the number of places that v has.
func (s *selector) placeCount(v value) int {
	if v.uniform {
		return 1
	}
	return s.parts(v)
}

func (s *selector) placeOf(v value, part int) *place {
	if v.uniform {
		part = 0
	}
	return &s.places[int(v.first)+part]
}

func (s *selector) class(v value) asm.Class {
	switch {
	case v.scalar && v.t.IsFloat():
		return asm.Vec8
	case v.scalar:
		return asm.General
	case v.t == ir.Bool && s.avx512:
		return asm.Mask
	}
	return asm.VectorOf(s.length(v))
}

// newPlace adds a place, for the caller to fill.
func (s *selector) newPlace(kind placeKind) *place {
	s.places = append(s.places, place{})
	p := &s.places[len(s.places)-1]
	p.kind = kind
	return p
}

// located returns v with one new place.
func (s *selector) located(v value, p place) value {
	v.first = int32(len(s.places))
	s.places = append(s.places, p)
	return v
}

// fresh returns a shape in new registers.
func (s *selector) fresh(v value) value {
	v.first = int32(len(s.places))
	class := s.class(v)
	for range s.placeCount(v) {
		s.newPlace(inRegister).reg = s.b.New(class)
	}
	return v
}

// at returns the value of some shape that lies at an address.
func (s *selector) at(shape value, m asm.Mem) value {
	v := shape.shape()
	v.first = int32(len(s.places))
	for i := range s.parts(v) {
		p := s.newPlace(inMemory)
		p.mem = m
		p.mem.Disp += int32(i * s.width)
	}
	return v
}

func (s *selector) inMemory(v value) bool { return s.placeOf(v, 0).kind == inMemory }

// repeated returns eight bytes of lanes that hold bits.
func repeated(bits uint64, size uint8) uint64 {
	unused := 64 - 8*size
	return bits << unused >> unused * (^uint64(0) / (^uint64(0) >> unused))
}

// constant returns a value of some shape with bits in each lane.
func (s *selector) constant(shape value, bits uint64) value {
	v := shape.shape()
	v.uniform = true
	var pattern uint64
	switch {
	case v.scalar:
		pattern = v.t.Wrap(bits)
	case v.isMask():
		pattern = -(bits & 1)
	default:
		pattern = repeated(bits, v.size)
	}
	v.first = int32(len(s.places))
	s.newPlace(inConstant).pattern = pattern
	return v
}

func (s *selector) number(n int64) value { return s.constant(shapeOf(ir.Int64, 1), uint64(n)) }

func (s *selector) floatLike(shape value, x float64) value {
	return s.constant(shape, shape.t.FloatBits(x))
}

// known returns what all lanes of v hold, in the form of [ir.Instr.Bits], if v is a constant.
func (s *selector) known(v value) (bits uint64, ok bool) {
	p := s.placeOf(v, 0)
	if p.kind != inConstant || !v.uniform {
		return 0, false
	}
	return v.t.Wrap(p.pattern), v.scalar || repeated(p.pattern, v.size) == p.pattern
}

func (s *selector) isZero(v value) bool {
	bits, ok := s.known(v)
	return ok && bits == 0
}

// table returns a vector of some shape whose lane l holds entry(l).
func (s *selector) table(shape value, entry func(l int) uint64) value {
	v := shape.shape()
	v.first = int32(len(s.places))
	var data [64 + 8]byte
	lanes := s.partLanes(v)
	for i := range s.parts(v) {
		for l := range lanes {
			binary.LittleEndian.PutUint64(data[l*int(v.size):], entry(i*lanes+l))
		}
		s.places = append(s.places, place{reg: s.b.Constant(s.class(v), data[:s.partBytes(v)])})
	}
	return v
}

// reg returns a register that holds a part of v.
func (s *selector) reg(v value, part int) asm.Reg {
	if r := s.placeOf(v, part).reg; r != 0 {
		return r
	}
	return s.fetch(v, part)
}

// fetch is reg for a part in memory, or a constant that has not yet been asked for.
func (s *selector) fetch(v value, part int) asm.Reg {
	p := s.placeOf(v, part)
	switch {
	case p.kind == inMemory:
		r := s.b.New(s.class(v))
		s.b.Emit(asm.Inst{Op: asm.Op(s.loader(v)), Reg: r, Mem: p.mem})
		return r
	case s.class(v) == asm.General:
		p.reg = s.b.Int(int64(p.pattern))
	default:
		var data [64]byte
		for i := 0; i < len(data); i += 8 {
			binary.LittleEndian.PutUint64(data[i:], p.pattern)
		}
		p.reg = s.b.Constant(s.class(v), data[:])
	}
	return p.reg
}

// load returns v with nothing left in memory. Any code that uses a value twice starts with it.
func (s *selector) load(v value) value {
	if !s.inMemory(v) {
		return v
	}
	first := len(s.places)
	for i := range s.placeCount(v) {
		r := s.reg(v, i)
		s.newPlace(inRegister).reg = r
	}
	v.first = int32(first)
	return v
}

// clone returns v in registers of its own, one for each part, which may be changed.
func (s *selector) clone(v value) value {
	r := s.fresh(v.shape())
	r.inverted = v.inverted
	s.assign(r, v)
	return r
}

// assign sets the registers of dst.
func (s *selector) assign(dst, src value) {
	for i := range s.parts(dst) {
		s.b.Copy(s.reg(dst, i), s.reg(src, i))
	}
}
