package x86

import (
	"math/bits"

	"github.com/strided/strided/internal/compile/x86/asm"
)

// opcode is a form of a machine instruction. Its Tuple is always the size of the operand in
// memory, whatever the encoding. If its Length is 0, that follows from the operands.
type opcode asm.Op

// bySize has an opcode for lanes of 1, 2, 4 and 8 bytes. The zero opcode stands for none.
type bySize [4]opcode

func (t *bySize) of(size int) opcode { return t[log2(size)] }

func log2(n int) int { return bits.TrailingZeros(uint(n)) }

// spelled returns the opcode whose prefix, escape and last byte are the digits of code, as in 0x66_0f38_40.
func spelled(encoding asm.Encoding, code uint32) opcode {
	op := opcode{Encoding: encoding, Code: byte(code)}
	code >>= 8
	switch {
	case uint16(code) == 0x0f38:
		op.Map, code = asm.M0F38, code>>16
	case uint16(code) == 0x0f3a:
		op.Map, op.Imm, code = asm.M0F3A, 1, code>>16
	case byte(code) == 0x0f:
		op.Map, code = asm.M0F, code>>8
	}
	switch code {
	case 0x66:
		op.Prefix = asm.P66
	case 0xf3:
		op.Prefix = asm.PF3
	case 0xf2:
		op.Prefix = asm.PF2
	}
	return op
}

// avx returns an instruction that both levels have, and that sets reg from vvvv and r/m.
func avx(code uint32) opcode { return spelled(asm.Either, code).takes(asm.Def, asm.Use, asm.Use) }

// vex is avx for an instruction that has no EVEX form.
func vex(code uint32) opcode { return avx(code).only(asm.VEX) }

// evex is avx for an instruction that only AVX-512 has.
func evex(code uint32) opcode { return avx(code).only(asm.EVEX) }

// general returns an instruction of 64 bits that updates reg from r/m.
func general(code uint32) opcode {
	return spelled(asm.Legacy, code).takes(asm.Both, 0, asm.Use).w1().reads(8)
}

// opmask returns an instruction on k registers that sets reg from r/m.
func opmask(code uint32) opcode { return vex(code).unary().length(16).flag(asm.NoMemory) }

// floatForms has the ps, pd, ss and sd forms of an instruction.
type floatForms [4]opcode

func (f *floatForms) of(x value) opcode {
	form := int(x.size) / 8
	if x.scalar {
		form += 2
	}
	return f[form]
}

// floating returns the forms of an instruction whose prefix tells them apart, given ps.
func floating(ps opcode) floatForms {
	forms := sized(floatForms{ps, ps, ps, ps})
	forms[1].Prefix, forms[2].Prefix, forms[3].Prefix = asm.P66, asm.PF3, asm.PF2
	return forms
}

// sized gives each form its W and the size of its operand.
func sized(f floatForms) floatForms {
	return floatForms{f[0], f[1].quad(), f[2].reads(4), f[3].quad().reads(8)}
}

// fused returns the forms of a multiply-add, given ps.
func fused(ps opcode) floatForms {
	return floatForms{ps, ps.w1(), ps.plus(1).reads(4), ps.plus(1).w1().reads(8)}
}

func (op opcode) takes(reg, v, rm asm.Access) opcode {
	op.Reg, op.V, op.RM = reg, v, rm
	return op
}

// unary sets reg from r/m.
func (op opcode) unary() opcode { return op.takes(asm.Def, 0, asm.Use) }

// outward sets r/m from reg.
func (op opcode) outward() opcode { return op.takes(asm.Use, 0, asm.Def) }

// tests sets only the flags.
func (op opcode) tests() opcode { return op.takes(asm.Use, 0, asm.Use) }

// digit takes reg for a part of the opcode.
func (op opcode) digit(n byte, v, rm asm.Access) opcode {
	op.Digit = n
	return op.takes(0, v, rm)
}

// wide works on rax and rdx too.
func (op opcode) wide(dx asm.Access) opcode {
	op.AX, op.DX = asm.Both, dx
	return op
}

// selects takes a fourth register, in place of an immediate.
func (op opcode) selects() opcode {
	op.Is4, op.Imm = asm.Use, 0
	return op
}

func (op opcode) only(encoding asm.Encoding) opcode {
	op.Encoding = encoding
	return op
}

func (op opcode) w(w asm.W) opcode {
	op.W = w
	return op
}

func (op opcode) w0() opcode { return op.w(asm.W0) }
func (op opcode) w1() opcode { return op.w(asm.W1) }

// quad marks lanes of 8 bytes, for which W is 1 in EVEX alone.
func (op opcode) quad() opcode { return op.w(asm.W1InEVEX) }

func (op opcode) flag(f asm.Flags) opcode {
	op.Flags |= f
	return op
}

func (op opcode) commutes() opcode { return op.flag(asm.Commutes) }

func (op opcode) imm(bytes uint8) opcode {
	op.Imm = bytes
	return op
}

func (op opcode) length(bytes int) opcode { return opcode(asm.Op(op).Sized(bytes)) }

// plus returns a later opcode of a series.
func (op opcode) plus(n int) opcode {
	op.Code += byte(n)
	return op
}

// reads gives the operand in memory a fixed size.
func (op opcode) reads(bytes int) opcode {
	op.Tuple = asm.Bytes1 + asm.Tuple(log2(bytes))
	return op
}

// widens makes the operand in memory shorter than the result, by a factor.
func (op opcode) widens(factor int) opcode {
	op.Tuple = asm.Full + asm.Tuple(log2(factor))
	return op.unary()
}

// memoryBytes returns the size of the operand in memory.
func (op *opcode) memoryBytes() int {
	if op.Tuple >= asm.Bytes1 {
		return 1 << (op.Tuple - asm.Bytes1)
	}
	return int(op.Length) >> op.Tuple
}

// has reports whether op exists at the level in hand.
func (s *selector) has(op opcode) bool {
	return op != opcode{} && (s.avx512 || op.Encoding != asm.EVEX)
}
