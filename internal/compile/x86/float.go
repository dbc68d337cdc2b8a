package x86

import (
	"math"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/compile/x86/asm"
)

func signBit(x value) uint64 { return 1 << (x.laneBits() - 1) }

func (s *selector) floatUnary(op ir.Op, x value) value {
	switch op {
	case ir.Neg:
		return s.apply(vxorps, x, s.constant(x, signBit(x)))
	case ir.Abs:
		return s.apply(vandps, x, s.constant(x, signBit(x)-1))
	case ir.Sqrt:
		return s.applyUnary(vsqrt.of(x), x, 0)
	case ir.RoundToEven, ir.Floor, ir.Ceil, ir.Trunc:
		const quiet = 8 // inexact results raise no flag
		mode := [...]int{ir.RoundToEven: 0, ir.Floor: 1, ir.Ceil: 2, ir.Trunc: 3}[op]
		return s.applyUnary(vround.of(x), x, mode|quiet)
	}
	panic(unknown(op, x))
}

// applyUnary applies an instruction whose scalar form takes its upper lanes from a further operand.
// That is x too, so as to wait for nothing else.
func (s *selector) applyUnary(op opcode, x value, imm int) value {
	if x.scalar {
		x = s.load(x)
	} else {
		op = op.unary()
	}
	return s.applyImm(op, x, x, imm)
}

func (s *selector) floatBinary(op ir.Op, x, y value) value {
	switch op {
	case ir.Add:
		return s.apply(vadd.of(x), x, y)
	case ir.Sub:
		return s.apply(vsub.of(x), x, y)
	case ir.Mul:
		return s.apply(vmul.of(x), x, y)
	case ir.Div:
		return s.apply(vdiv.of(x), x, y)
	case ir.Min, ir.Max:
		return s.extreme(op, x, y)
	}
	panic(unknown(op, x))
}

// fastest returns the processor's Min or Max, which is y if the two are equal or one is NaN.
func (s *selector) fastest(op ir.Op, x, y value) value {
	if op == ir.Min {
		return s.apply(vmin.of(x), x, y)
	}
	return s.apply(vmax.of(x), x, y)
}

// extreme returns Go's min or max, which is NaN if either is, and takes -0 to be below 0.
func (s *selector) extreme(op ir.Op, x, y value) value {
	if _, ok := s.known(x); ok {
		x, y = y, x
	}
	if bits, ok := s.known(y); ok {
		switch c := y.t.Float(bits); {
		case math.IsNaN(c):
		case c != 0 || math.Signbit(c) == (op == ir.Max):
			return s.fastest(op, y, x)
		case op == ir.Max:
			return s.do(ir.Add, s.fastest(op, y, x), y) // -0 + 0 is 0
		}
	}
	if s.parts(x) > 1 {
		return s.byParts(op, x, y)
	}
	x, y = s.load(x), s.load(y)
	if s.avx512 && !x.scalar {
		return s.ranged(op, x, y)
	}
	// These two differ only where they are x and y, and then Go merges their bits.
	a, b := s.fastest(op, x, y), s.fastest(op, y, x)
	merged := s.apply(vorps, a, b)
	if op == ir.Min {
		return merged
	}
	signsDiffer := s.apply(vandps, s.apply(vxorps, a, b), s.constant(x, signBit(x)))
	return s.apply(vxorps, merged, signsDiffer)
}

// ranged is extreme by an instruction of AVX-512 that orders the zeros, but passes a NaN over.
func (s *selector) ranged(op ir.Op, x, y value) value {
	const least, most, unordered = 0b01_00, 0b01_01, 3 // each with the sign of the one that is chosen
	wanted := least
	if op == ir.Max {
		wanted = most
	}
	hasNaN := s.emit(vcmp.of(x), s.fresh(maskShape(x.lanes(), x.size)), x, y, unordered)
	return s.blend(hasNaN, s.floatLike(x, math.NaN()), s.applyImm(vrange.of(x), x, y, wanted))
}

// fma takes the form that overwrites an argument which nothing else needs.
func (s *selector) fma(x, y, z *ir.Instr) value {
	x, xNegated := s.withoutSign(x)
	y, yNegated := s.withoutSign(y)
	z, zNegated := s.withoutSign(z)
	forms, overwritten, other, last := &vfmadd213, x, y, z
	switch {
	case s.dies(z):
		forms, overwritten, other, last = &vfmadd231, z, x, y
	case s.dies(y):
		overwritten, other = y, x
	}
	result := s.clone(s.value(overwritten))
	op := forms.of(result)
	if zNegated {
		op = op.plus(2) // vfmsub
	}
	if xNegated != yNegated {
		op = op.plus(4) // vfnmadd or vfnmsub
	}
	return s.emit(op, result, s.value(other), s.value(last), 0)
}

// withoutSign returns the argument of a deferred Neg, and anything else as it is.
func (s *selector) withoutSign(in *ir.Instr) (rest *ir.Instr, negated bool) {
	if s.pending(in, ir.Neg) {
		return in.Args[0], true
	}
	return in, false
}

// floatFlags is flags for floats.
func (s *selector) floatFlags(op ir.Op, x, y value) asm.Cond {
	if op == ir.Eq || op == ir.Ne {
		return s.any(s.lane(s.compare(op, s.pair(x), s.pair(y)), 0))
	}
	// A NaN counts as below anything.
	s.emit(vucomis.of(int(x.size)), y, none, x, 0)
	if op == ir.Lt {
		return asm.Above
	}
	return asm.AboveEqual
}
