package x86

import (
	"math"

	"github.com/strided/strided/internal/compile/ir"
)

func (s *selector) bitcast(t ir.Type, x value) value {
	if bits, ok := s.known(x); ok {
		return s.constant(x.as(t), bits)
	}
	shape := shapeOf(t, 1)
	switch {
	case !x.scalar || s.inMemory(x) || t == x.t:
		return x.as(t)
	case t.IsFloat():
		return s.produce(shape, vmovq, x, 0)
	case !x.t.IsFloat():
		return s.convert(t, x)
	case x.size == 8:
		return s.extract(shape, vmovqStore, x, 0)
	}
	return s.convert(t, s.extract(shapeOf(ir.Uint32, 1), vmovdStore, x, 0))
}

func (s *selector) convert(t ir.Type, x value) value {
	if bits, ok := s.known(x); ok {
		return s.constant(shapeOf(t, x.lanes()), ir.Eval(ir.Convert, t, x.t, bits, 0, 0))
	}
	switch {
	case t == x.t:
		return x
	case t.IsFloat() && x.t.IsFloat():
		return s.changePrecision(t, x)
	case t.IsFloat() && x.scalar:
		return s.scalarToFloat(t, x)
	case t.IsFloat():
		return s.vectorToFloat(t, x)
	case x.t.IsFloat():
		return s.truncate(t, x)
	case x.scalar:
		return s.resizeScalar(t, x)
	}
	return s.resizeVector(t, x)
}

// convertBy applies an instruction that converts each lane of a vector to type t.
func (s *selector) convertBy(op opcode, t ir.Type, x value) value {
	lanes := min(x.lanes(), s.width/max(t.Size(), int(x.size)))
	return s.fromPieces(x.lanes(), lanes, func(first int) value {
		return s.produce(shapeOf(t, lanes), op, s.slice(x, first, lanes), 0)
	})
}

func (s *selector) changePrecision(t ir.Type, x value) value {
	onScalars, onVectors := vcvtss2sd, vcvtps2pd
	if t == ir.Float32 {
		onScalars, onVectors = vcvtsd2ss, vcvtpd2ps
	}
	if x.scalar {
		x = s.load(x)
		return s.emit(onScalars, s.fresh(shapeOf(t, 1)), x, x, 0)
	}
	return s.convertBy(onVectors, t, x)
}

func (s *selector) resizeScalar(t ir.Type, x value) value {
	keepsValue := t.Size() > int(x.size) && (t.IsSigned() || !x.t.IsSigned())
	if keepsValue || t.Size() == 8 {
		return s.load(x).as(t)
	}
	return s.produce(shapeOf(t, 1), extension(t), x, 0)
}

func (s *selector) resizeVector(t ir.Type, x value) value {
	size := uint8(t.Size())
	switch {
	case size == x.size:
		return x.as(t)
	case size > x.size:
		op := vpmovsx[log2(int(x.size))].of(int(size))
		if !x.t.IsSigned() {
			op = op.plus(zeroExtension)
		}
		return s.convertBy(op, t, x)
	case s.avx512 || x.bytes <= 16:
		ratio := int(x.size / size)
		return s.rearrange(x.lanes(), s.chunks(x.as(t)), func(l int) int { return l * ratio })
	case x.size == 8:
		return s.convert(t, s.narrowByHalves(4, x, nil))
	}
	return s.narrowByHalves(size, s.with(ir.And, x, lowBits(8*int(size))), &vpackus).as(t)
}

// narrowByHalves narrows integers with AVX2. Lanes of 4 and 2 bytes must be such that packs does not saturate.
func (s *selector) narrowByHalves(size uint8, x value, packs *bySize) value {
	if x.size == size {
		return x
	}
	op, imm := vshufps, evenLanes
	if x.size < 8 {
		op, imm = packs.of(int(x.size)), 0
	}
	t := integer(x.size/2, true)
	lanes := min(x.lanes(), 2*s.partLanes(x))
	halved := s.fromPieces(x.lanes(), lanes, func(first int) value {
		if x.bytes <= 16 {
			return s.applyImm(op, x, x, imm).as(t).spanning(int(x.bytes) / 2)
		}
		packed := s.applyImm(op, s.slice(x, first, lanes/2), s.slice(x, first+lanes/2, lanes/2), imm).as(t)
		if packed.bytes == 16 {
			return packed
		}
		return s.produce(packed, vpermqImm, packed, middleSwapped)
	})
	return s.narrowByHalves(size, halved, packs)
}

func (s *selector) scalarToFloat(t ir.Type, x value) value {
	if x.t != ir.Uint64 {
		zero := s.constant(shapeOf(t, 1), 0) // for the upper lanes
		return s.emit(vcvtsi2s.of(t.Size()), s.fresh(zero.shape()), zero, x, 0)
	}
	// Half of x rounds as x does, as long as it keeps a trace of the bit that it lost.
	x = s.load(x)
	half := s.convert(t, s.do(ir.Or, s.with(ir.Shr, x, 1), s.with(ir.And, x, 1)).as(ir.Int64))
	signed := x.as(ir.Int64)
	return s.choose(ir.Lt, signed, s.number(0), s.do(ir.Add, half, half), s.convert(t, signed))
}

func (s *selector) vectorToFloat(t ir.Type, x value) value {
	if x.size < 4 {
		x = s.convert(ir.Int32, x)
	}
	op := [...]*bySize{ir.Int32: &vcvtdq2p, ir.Uint32: &vcvtudq2p, ir.Int64: &vcvtqq2p, ir.Uint64: &vcvtuqq2p}[x.t].of(t.Size())
	if s.has(op) {
		return s.convertBy(op, t, x)
	}
	x = s.load(x)
	switch {
	case x.t == ir.Uint32 && t == ir.Float64:
		lowered := s.convert(t, s.with(ir.Xor, x, 1<<31).as(ir.Int32))
		return s.do(ir.Add, lowered, s.floatLike(lowered, 1<<31))
	case x.t == ir.Uint32:
		upper := s.convert(t, s.with(ir.Shr, x, 16).as(ir.Int32))
		lower := s.convert(t, s.with(ir.And, x, 0xffff).as(ir.Int32))
		return s.do(ir.Add, s.do(ir.Mul, upper, s.floatLike(upper, 1<<16)), lower)
	case t == ir.Float64:
		return s.quadsToFloat(x)
	}
	quick := s.convert(t, s.smallToFloat(x))
	return s.unless(s.anyLarge(s.raised(x)), quick, func() value { return s.convertByLanes(t, x) })
}

// quadsToFloat puts each half of a lane into the fraction of a float of its own, so that only their sum is rounded.
func (s *selector) quadsToFloat(x value) value {
	upperBase := float64(1 << 84)
	if x.t.IsSigned() {
		upperBase += 1 << 63 // flips the sign bit, which makes the upper half positive
	}
	x = x.unsigned()
	upper := s.with(ir.Xor, s.with(ir.Shr, x, 32), math.Float64bits(upperBase)).as(ir.Float64)
	lower := s.applyImm(vpblendd, x, s.constant(x, math.Float64bits(1<<52)), 0b1010_1010).as(ir.Float64)
	return s.do(ir.Add, s.do(ir.Sub, upper, s.floatLike(upper, upperBase+1<<52)), lower)
}

// An integer within small of 0, when it is added to the float pivot, is added to its bits as well.
const (
	small = 1 << 51
	pivot = 3 * small
)

func (s *selector) smallToFloat(x value) value {
	sum := s.with(ir.Add, x, math.Float64bits(pivot)).as(ir.Float64)
	return s.do(ir.Sub, sum, s.floatLike(sum, pivot))
}

// smallToInteger takes floats that are whole numbers.
func (s *selector) smallToInteger(t ir.Type, x value) value {
	return s.with(ir.Sub, s.do(ir.Add, x, s.floatLike(x, pivot)).as(t), math.Float64bits(pivot))
}

// truncate converts floats to integers. Like Go, it goes through Int32 or Int64.
func (s *selector) truncate(t ir.Type, x value) value {
	switch {
	case t == ir.Uint64:
		x = s.load(x)
		limit := s.floatLike(x, 1<<63)
		beyond := s.with(ir.Or, s.truncate(ir.Int64, s.do(ir.Sub, x, limit)), 1<<63)
		return s.choose(ir.Lt, x, limit, s.truncate(ir.Int64, x), beyond).as(t)
	case t == ir.Uint32:
		return s.convert(t, s.truncate(ir.Int64, x))
	case t != ir.Int64 && x.scalar:
		return s.convert(t, s.produce(shapeOf(ir.Uint32, 1), vcvtts2si.of(int(x.size)), x, 0))
	case t != ir.Int64:
		return s.convert(t, s.convertBy(vcvttp2dq.of(int(x.size)), ir.Int32, x))
	case x.scalar:
		return s.produce(shapeOf(t, 1), vcvtts2si.of(int(x.size)).w1(), x, 0)
	case s.avx512:
		return s.convertBy(vcvttp2qq.of(int(x.size)), t, x)
	}
	x = s.load(s.convert(ir.Float64, x))
	quick := s.smallToInteger(t, s.unary(ir.Trunc, x))
	large := s.any(s.compare(ir.Lt, s.unary(ir.Abs, x), s.floatLike(x, small)).opposite())
	return s.unless(large, quick, func() value { return s.convertByLanes(t, x) })
}

func (s *selector) convertByLanes(t ir.Type, x value) value {
	return s.byLanes(t, x, x, func(x, _ value) value { return s.convert(t, x) })
}
