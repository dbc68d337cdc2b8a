package x86

import (
	"math/bits"

	"github.com/strided/strided/internal/compile/ir"
)

func isPowerOfTwo(n uint64) bool { return bits.OnesCount64(n) == 1 }

// bySign returns the instruction for lanes of the size and the kind of t.
func bySign(t ir.Type, signed, unsigned *bySize) opcode {
	if t.IsSigned() {
		return signed.of(t.Size())
	}
	return unsigned.of(t.Size())
}

// integerOpcode returns the instruction for an operation on vectors of t, which the level may lack.
func integerOpcode(op ir.Op, t ir.Type) opcode {
	switch op {
	case ir.Add:
		return vpadd.of(t.Size())
	case ir.Sub:
		return vpsub.of(t.Size())
	case ir.Mul:
		return vpmull.of(t.Size())
	case ir.MulHigh:
		return bySign(t, &bySize{1: vpmulhw}, &bySize{1: vpmulhuw})
	case ir.And:
		return vpand
	case ir.Or:
		return vpor
	case ir.Xor:
		return vpxor
	case ir.Shl:
		return vpsllv.of(t.Size())
	case ir.Shr:
		return bySign(t, &vpsrav, &vpsrlv)
	case ir.Min:
		return bySign(t, &vpmins, &vpminu)
	case ir.Max:
		return bySign(t, &vpmaxs, &vpmaxu)
	}
	return opcode{}
}

func (s *selector) vectorBinary(op ir.Op, x, y value) value {
	if instruction := integerOpcode(op, x.t); s.has(instruction) {
		return s.apply(instruction, x, y)
	}
	if s.parts(x) > 1 {
		return s.byParts(op, x, y)
	}
	x, y = s.load(x), s.load(y)
	switch op {
	case ir.Min, ir.Max:
		return s.extremeByChoice(op, x, y)
	case ir.Mul:
		if x.size == 1 {
			return s.mulBytes(x, y)
		}
		return s.mulQuads(x, y)
	case ir.MulHigh:
		return s.mulHigh(x, y)
	case ir.Shl, ir.Shr:
		if x.size == 8 {
			return s.shiftWithSign(x, y)
		}
		wider := integer(4, x.t.IsSigned())
		if s.avx512 {
			wider = integer(2, x.t.IsSigned())
		}
		return s.convert(x.t, s.do(op, s.convert(wider, x), s.convert(wider, y)))
	}
	panic(unknown(op, x))
}

func (s *selector) negate(x value) value {
	if x.scalar {
		return s.wrap(s.changed(neg, x, 0))
	}
	return s.do(ir.Sub, s.constant(x, 0), x)
}

func (s *selector) absolute(x value) value {
	if op := vpabs.of(int(x.size)); !x.scalar && s.has(op) {
		return s.produce(x, op, x, 0)
	}
	x = s.load(x)
	sign := s.signOf(x)
	return s.do(ir.Sub, s.do(ir.Xor, x, sign), sign)
}

// signOf returns -1 where an integer with a sign is negative, and 0 elsewhere.
func (s *selector) signOf(x value) value {
	if x.scalar || s.has(vpsra.of(int(x.size))) {
		return s.with(ir.Shr, x, 63)
	}
	zero := s.constant(x, 0)
	return s.choose(ir.Lt, x, zero, s.constant(x, ^uint64(0)), zero)
}

// shiftWithSign shifts vectors to the right, where the level cannot do that with a sign.
func (s *selector) shiftWithSign(x, count value) value {
	sign := s.signOf(x)
	shifted := s.do(ir.Shr, s.do(ir.Xor, x, sign).unsigned(), count.unsigned())
	return s.do(ir.Xor, sign, shifted.as(x.t))
}

func (s *selector) shiftByConstant(op ir.Op, x value, count uint64) value {
	width := uint64(x.laneBits())
	signed := op == ir.Shr && x.t.IsSigned()
	switch {
	case count == 0:
		return x
	case count >= width && !signed:
		return s.constant(x, 0)
	}
	count = min(count, width-1)
	onScalars, onVectors := shr, &vpsrl
	if signed {
		onScalars, onVectors = sar, &vpsra
	} else if op == ir.Shl {
		onScalars, onVectors = shl, &vpsll
	}
	switch instruction := onVectors.of(int(x.size)); {
	case x.scalar && op == ir.Shl:
		return s.wrap(s.changed(onScalars, x, int(count)))
	case x.scalar:
		return s.changed(onScalars, x, int(count))
	case s.has(instruction):
		return s.applyImm(instruction, x, x, int(count))
	case signed && count == width-1:
		return s.signOf(x)
	case signed:
		sign := uint64(1) << (width - 1 - count)
		shifted := s.with(ir.Shr, x.unsigned(), count)
		return s.with(ir.Sub, s.with(ir.Xor, shifted, sign), sign).as(x.t)
	}
	// Bytes are shifted in pairs, and lose the bits that came from their neighbours.
	shifted := s.applyImm(onVectors.of(2), x, x, int(count))
	return s.with(ir.And, shifted, ir.Eval(op, ir.Uint8, ir.Uint8, 0xff, count, 0))
}

// mulBytes multiplies the even and the odd bytes apart, as lanes of 16 bits.
func (s *selector) mulBytes(x, y value) value {
	a, b := x.as(ir.Uint16), y.as(ir.Uint16)
	even := s.with(ir.And, s.do(ir.Mul, a, b), 0x00ff)
	odd := s.do(ir.Mul, s.with(ir.And, a, 0xff00), s.with(ir.Shr, b, 8))
	return s.do(ir.Or, even, odd).as(x.t)
}

// mulQuads multiplies lanes of 64 bits by their halves.
func (s *selector) mulQuads(x, y value) value {
	a, b := x.as(ir.Uint64), y.as(ir.Uint64)
	cross := s.apply(vpmuludq, s.with(ir.Shr, a, 32), b)
	if upper := s.with(ir.Shr, b, 32); !s.isZero(upper) {
		cross = s.do(ir.Add, cross, s.apply(vpmuludq, a, upper))
	}
	return s.do(ir.Add, s.apply(vpmuludq, a, b), s.with(ir.Shl, cross, 32)).as(x.t)
}

func (s *selector) mulHigh(x, y value) value {
	switch x.size {
	case 1:
		return s.mulHighByWidening(x, y)
	case 4:
		op := vpmuludq
		if x.t.IsSigned() {
			op = vpmuldq
		}
		a, b := x.as(ir.Uint64), y.as(ir.Uint64)
		even := s.apply(op, a, b)
		odd := s.apply(op, s.with(ir.Shr, a, 32), s.with(ir.Shr, b, 32))
		return s.produce(x, vpshufd, s.applyImm(vshufps, even, odd, oddLanes), middleSwapped)
	}
	high := s.mulHighQuads(x.unsigned(), y.unsigned()).as(x.t)
	if x.t.IsSigned() {
		high = s.do(ir.Sub, high, s.do(ir.And, s.signOf(x), y))
		high = s.do(ir.Sub, high, s.do(ir.And, s.signOf(y), x))
	}
	return high
}

func (s *selector) mulHighByWidening(x, y value) value {
	wider := integer(2*x.size, x.t.IsSigned())
	product := s.do(ir.Mul, s.convert(wider, x), s.convert(wider, y))
	return s.convert(x.t, s.with(ir.Shr, product, uint64(x.laneBits())))
}

// mulHighQuads is long multiplication with digits of 32 bits, in which no sum overflows.
func (s *selector) mulHighQuads(x, y value) value {
	upper := func(v value) value { return s.with(ir.Shr, v, 32) }
	xUpper, yUpper := upper(x), upper(y)
	first := s.do(ir.Add, s.apply(vpmuludq, xUpper, y), upper(s.apply(vpmuludq, x, y)))
	second := s.do(ir.Add, s.apply(vpmuludq, x, yUpper), s.with(ir.And, first, lowBits(32)))
	return s.do(ir.Add, s.apply(vpmuludq, xUpper, yUpper), s.do(ir.Add, upper(first), upper(second)))
}
