package x86

import (
	"encoding/binary"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/compile/x86/asm"
)

// maskShape returns the shape of a mask for lanes of a size.
func maskShape(lanes int, size uint8) value {
	return value{extent: extent{t: ir.Bool, size: size, bytes: int16(lanes * int(size))}}
}

// asMask returns a vector of AVX2, whose lanes are all ones or all zeros, as a mask.
func (v value) asMask() value {
	v.t = ir.Bool
	return v
}

func (v value) opposite() value {
	v.inverted = !v.inverted
	return v
}

// lowBits returns a number whose n lowest bits are set.
func lowBits(n int) uint64 { return 1<<n - 1 }

// compare returns the mask of a comparison of vectors.
func (s *selector) compare(op ir.Op, x, y value) value {
	var instruction opcode
	switch {
	case x.t.IsFloat() && s.avx512:
		instruction = vcmp.of(x)
	case x.t.IsFloat():
		instruction = vcmpVEX.of(x)
	case !s.avx512:
		return s.compareIntegers(op, x, y)
	case x.t.IsSigned():
		instruction = vpcmp.of(int(x.size))
	default:
		instruction = vpcmpu.of(int(x.size))
	}
	predicate := [...]int{ir.Eq: 0, ir.Lt: 1, ir.Le: 2, ir.Ne: 4}[op]
	return s.emit(instruction, s.fresh(maskShape(x.lanes(), x.size)), x, y, predicate)
}

// compareIntegers makes do with what AVX2 has: equality, and order with a sign.
func (s *selector) compareIntegers(op ir.Op, x, y value) value {
	switch {
	case op == ir.Eq:
		return s.apply(vpcmpeq.of(int(x.size)), x, y).asMask()
	case op == ir.Ne:
		return s.compare(ir.Eq, x, y).opposite()
	case op == ir.Le:
		return s.compare(ir.Lt, y, x).opposite()
	case x.t.IsSigned():
		return s.apply(vpcmpgt.of(int(x.size)), y, x).asMask()
	case x.size < 8:
		x = s.load(x)
		return s.compare(ir.Ne, s.do(ir.Max, x, y), x)
	}
	return s.compare(ir.Lt, s.with(ir.Xor, x, 1<<63).as(ir.Int64), s.with(ir.Xor, y, 1<<63).as(ir.Int64))
}

// logic returns And, Or, Xor, Eq or Ne of masks.
func (s *selector) logic(op ir.Op, x, y value) value {
	size := max(x.size, y.size)
	x, y = s.maskFor(x, size), s.maskFor(y, size)
	switch {
	case op == ir.Eq:
		return s.logic(ir.Xor, x, y).opposite()
	case op == ir.Or:
		return s.logic(ir.And, x.opposite(), y.opposite()).opposite()
	case op != ir.And:
		result := s.applyToMasks(vpxor, kxorq, x, y)
		result.inverted = x.inverted != y.inverted
		return result
	case x.inverted && y.inverted:
		return s.applyToMasks(vpor, korq, x, y).opposite()
	case x.inverted:
		return s.applyToMasks(vpandn, kandnq, x, y)
	case y.inverted:
		return s.applyToMasks(vpandn, kandnq, y, x)
	}
	return s.applyToMasks(vpand, kandq, x, y)
}

// applyToMasks applies the instruction of the level to the registers of two masks.
func (s *selector) applyToMasks(onVectors, onOpmasks opcode, x, y value) value {
	if s.avx512 {
		return s.apply(onOpmasks, x, y)
	}
	return s.apply(onVectors, x, y)
}

// upright returns a mask in a form that is not inverted.
func (s *selector) upright(m value) value {
	if !m.inverted {
		return m
	}
	return s.applyToMasks(vpxor, kxorq, m, s.constant(m, 1))
}

// strictMask returns a mask for lanes of a size that is upright, and false past its last lane, as an access to memory needs.
func (s *selector) strictMask(m value, size uint8) value {
	m = s.upright(s.maskFor(m, size))
	if m.bytes >= 16 {
		return m
	}
	if s.avx512 {
		return s.apply(kandq, m, s.opmaskOf(m, lowBits(m.lanes())))
	}
	return s.apply(vpand, m, s.table(m, func(int) uint64 { return ^uint64(0) }))
}

// opmaskOf returns a constant mask of AVX-512 with one part.
func (s *selector) opmaskOf(shape value, bits uint64) value {
	var data [8]byte
	binary.LittleEndian.PutUint64(data[:], bits)
	return s.located(shape.shape(), place{reg: s.b.Constant(asm.Mask, data[:])})
}

// resizedMask is a mask that has been made from another.
type resizedMask struct{ from, to value }

// maskFor returns a mask in the form for lanes of a size.
func (s *selector) maskFor(m value, size uint8) value {
	const remembered = 32
	if m.size == size {
		return m
	}
	if m.inverted {
		return s.maskFor(m.opposite(), size).opposite()
	}
	shape := maskShape(m.lanes(), size)
	if bits, ok := s.known(m); ok {
		return s.constant(shape, bits)
	}
	if m.solid || s.avx512 && s.partLanes(m) == s.partLanes(shape) {
		m.size, m.bytes = shape.size, shape.bytes
		return m
	}
	for _, r := range s.resized[max(len(s.resized)-remembered, 0):] {
		if r.from == m && r.to.size == size {
			return r.to
		}
	}
	result := s.resizeMask(m, shape)
	s.resized = append(s.resized, resizedMask{m, result})
	return result
}

func (s *selector) resizeMask(m, shape value) value {
	switch {
	case s.avx512:
		lanes := s.partLanes(shape)
		return s.fromPieces(m.lanes(), lanes, func(first int) value {
			return s.located(maskShape(lanes, shape.size), *s.placeOf(s.opmaskLanes(m, first, lanes), 0))
		})
	case shape.size > m.size:
		return s.convert(integer(shape.size, true), m.as(integer(m.size, true))).asMask()
	}
	return s.narrowByHalves(shape.size, m.as(integer(m.size, true)), &vpackss).asMask()
}

// opmaskLanes returns a value whose one k register starts with some lanes of a mask.
func (s *selector) opmaskLanes(m value, first, lanes int) value {
	if lanes <= s.partLanes(m) {
		return s.slice(m, first, lanes)
	}
	half := lanes / 2
	lower, upper := s.opmaskLanes(m, first, half), s.opmaskLanes(m, first+half, half)
	return s.apply(kunpck.of(half/8), upper, lower)
}

// laneSet returns a Uint64 that has bit l if lane l of a mask is true.
func (s *selector) laneSet(m value) value {
	if m.size == 2 && !s.avx512 {
		m = s.maskFor(m, 1)
	}
	lanes := s.partLanes(m)
	op, taken := vmovmsk.of(int(m.size)), s.length(m)/int(m.size)
	if s.avx512 {
		taken = max(lanes, 8)
		op = kmovOut.of(taken / 8)
	}
	set := s.produce(shapeOf(ir.Uint64, 1), op, s.slice(m, 0, lanes), 0)
	for first := lanes; first < m.lanes(); first += lanes {
		more := s.produce(set, op, s.slice(m, first, lanes), 0)
		set = s.do(ir.Or, set, s.with(ir.Shl, more, uint64(first)))
	}
	if taken > lanes {
		set = s.with(ir.And, set, lowBits(lanes))
	}
	if m.inverted {
		set = s.with(ir.Xor, set, lowBits(m.lanes()))
	}
	return set
}

// any sets the flags, and returns the condition that they meet if a lane of a Bool is true.
func (s *selector) any(m value) asm.Cond {
	if m.scalar {
		return s.testBits(m, 1)
	}
	for s.parts(m) > 1 {
		half := m.lanes() / 2
		m = s.logic(ir.Or, s.slice(m, 0, half), s.slice(m, half, half))
	}
	if s.avx512 && m.lanes() >= 8 {
		s.emit(kortest.of(m.lanes()/8), m, none, m, 0)
		if m.inverted {
			return asm.AboveEqual // the carry says that all bits are set
		}
		return asm.NotEqual
	}
	if m.size == 2 && !s.avx512 {
		m.size = 1
	}
	empty := uint64(0)
	if m.inverted {
		m, empty = m.opposite(), lowBits(m.lanes())
	}
	set := s.laneSet(m)
	return s.flags(ir.Ne, set, s.constant(set, empty))
}

// splatBool returns a mask whose lanes are all x.
func (s *selector) splatBool(x value, lanes int) value {
	bits := s.negate(s.convert(ir.Int64, s.stored(x)))
	m := maskShape(lanes, 1)
	if s.avx512 {
		m = s.produce(m, kmovqIn, bits, 0)
	} else {
		m.first = s.splat(bits, s.width/8).first
	}
	m.uniform, m.solid = true, true
	return m
}

// stored returns x as it is in memory, where a Bool is a Uint8.
func (s *selector) stored(x value) value {
	switch {
	case x.t != ir.Bool:
		return x
	case x.scalar:
		return s.with(ir.And, x, 1).as(ir.Uint8)
	}
	shape := shapeOf(ir.Uint8, x.lanes())
	return s.blend(x, s.constant(shape, 1), s.constant(shape, 0))
}

// storedType returns the type that stands for t in memory.
func storedType(t ir.Type) ir.Type {
	if t == ir.Bool {
		return ir.Uint8
	}
	return t
}

// restored undoes stored for a value of type t.
func (s *selector) restored(t ir.Type, x value) value {
	if t == ir.Bool && !x.scalar {
		return s.with(ir.Ne, x, 0)
	}
	return x.as(t)
}
