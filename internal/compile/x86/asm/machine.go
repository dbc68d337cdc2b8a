package asm

import "math/bits"

// phys is a machine register: a general one from 0, a mask from k0, or a vector from xmm0.
type phys int8

const (
	nowhere phys = -1
	rax     phys = 0
	rdx     phys = 2
	rsp     phys = 4
	rbp     phys = 5 // points into the frame
	k0      phys = 16
	xmm0    phys = 32
)

// number returns the register's number in an encoding. That of nowhere is 0, as a field without an operand needs.
func (p phys) number() byte {
	if p >= xmm0 {
		return byte(p - xmm0)
	}
	return byte(max(p, 0)) & 15
}

// registers is a set of machine registers.
type registers uint64

const (
	fixedRegisters   registers = 1<<rax | 1<<rdx
	generalRegisters registers = 0xffff &^ (1<<rsp | 1<<rbp)
	maskRegisters    registers = 0xfe << k0 // k0 cannot mask an instruction
	lowVectors       registers = 0xffff << xmm0
	highVectors                = lowVectors << 16
)

// set returns the set of p alone, which is empty for nowhere.
func (p phys) set() registers { return 1 << uint8(p) }

func (s registers) has(p phys) bool { return s&p.set() != 0 }

func (s registers) count() int { return bits.OnesCount64(uint64(s)) }

// first returns the lowest register, or nowhere.
func (s registers) first() phys {
	if s == 0 {
		return nowhere
	}
	return phys(bits.TrailingZeros64(uint64(s)))
}

// preferring returns those of s that are in better, or all of s if none is.
func (s registers) preferring(better registers) registers {
	if s&better != 0 {
		return s & better
	}
	return s
}

func (s registers) all(yield func(phys) bool) {
	for ; s != 0; s &= s - 1 {
		if !yield(s.first()) {
			return
		}
	}
}

// The instructions that this package adds by itself. Only the comparison changes the flags.
var (
	loads = [classes]Op{
		General: {Code: 0x8b, W: W1, Reg: Def, RM: Use},                                                               // MOV
		Mask:    {Encoding: VEX, Map: M0F, Code: 0x90, W: W1, Reg: Def, RM: Use},                                      // KMOVQ
		Vec8:    {Encoding: Either, Prefix: PF2, Map: M0F, Code: 0x10, W: W1InEVEX, Tuple: Bytes8, Reg: Def, RM: Use}, // VMOVSD
		Vec16:   loadVector.Sized(16),
		Vec32:   loadVector.Sized(32),
		Vec64:   loadVector.Sized(64),
	}
	stores = [classes]Op{
		General: storing(loads[General], 0x89),
		Mask:    storing(loads[Mask], 0x91),
		Vec8:    storing(loads[Vec8], 0x11),
		Vec16:   storing(loads[Vec16], 0x11),
		Vec32:   storing(loads[Vec32], 0x11),
		Vec64:   storing(loads[Vec64], 0x11),
	}
	moves = [classes]Op{
		General: loads[General],
		Mask:    loads[Mask],
		Vec8:    moveVector.Sized(16),
		Vec16:   moveVector.Sized(16),
		Vec32:   moveVector.Sized(32),
		Vec64:   moveVector.Sized(64),
	}

	loadVector = Op{Encoding: Either, Map: M0F, Code: 0x10, Reg: Def, RM: Use}                      // VMOVUPS
	moveVector = Op{Encoding: Either, Map: M0F, Code: 0x28, Reg: Def, RM: Use}                      // VMOVAPS
	xorVector  = Op{Encoding: Either, Prefix: P66, Map: M0F, Code: 0xef, Reg: Def, V: Use, RM: Use} // VPXOR

	moveImmediate    = Op{Code: 0xc7, W: W1, RM: Def, Imm: 4}           // MOV
	compareImmediate = Op{Code: 0x83, Digit: 7, W: W1, RM: Use, Imm: 1} // CMP
)

func storing(load Op, code byte) Op {
	load.Code = code
	load.Reg, load.RM = Use, Def
	return load
}

// The instructions that have no operands to choose.
const (
	clearEAX   = "\x31\xc0"     // XOR EAX, EAX
	leaRAX     = "\x48\x8d\x05" // LEA RAX, [RIP + the four bytes that follow]
	sfence     = "\x0f\xae\xf8"
	vzeroupper = "\xc5\xf8\x77"
	ret        = "\xc3"
	int3       = 0xcc
)

// nops has the recommended instruction of each length that does nothing.
var nops = [...]string{
	"",
	"\x90",
	"\x66\x90",
	"\x0f\x1f\x00",
	"\x0f\x1f\x40\x00",
	"\x0f\x1f\x44\x00\x00",
	"\x66\x0f\x1f\x44\x00\x00",
	"\x0f\x1f\x80\x00\x00\x00\x00",
	"\x0f\x1f\x84\x00\x00\x00\x00\x00",
	"\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
}
