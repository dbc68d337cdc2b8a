package asm

// Op describes one form of a machine instruction, in the terms of Intel's manual. For example,
// "VEX/EVEX.66.0F.W1 58 /r VADDPD reg, vvvv, r/m" is
//
//	Op{Encoding: Either, Prefix: P66, Map: M0F, Code: 0x58, W: W1InEVEX, Reg: Def, V: Use, RM: Use, Flags: Commutes}
//
// and "REX.W 83 /5 ib SUB r/m64, imm8" is
//
//	Op{Code: 0x83, Digit: 5, W: W1, RM: Both, Imm: 1}
type Op struct {
	Encoding Encoding
	Prefix   Prefix
	Map      Map
	Code     byte
	Digit    byte // the /digit in ModRM.reg, if Reg is not an operand
	W        W
	Length   uint8 // of the vectors in bytes: 32 is L1 and 64 is L2; anything less is L0
	Tuple    Tuple
	Imm      uint8 // bytes of immediate: 0, 1, 2 or 4
	Flags    Flags

	// These say what is done to each operand of an [Inst]. Without RM there is no ModRM byte.
	// Access to memory needs any RM but the zero value.
	Reg, V, RM, Is4, AX, DX Access
}

// Sized returns op with another Length.
func (op Op) Sized(length int) Op {
	op.Length = uint8(length)
	return op
}

// Encoding is a family of prefixes.
type Encoding uint8

// The encodings.
const (
	Legacy Encoding = iota // with REX if needed; for general registers only
	VEX                    // keeps its operands in the first 16 vector registers
	EVEX
	Either // VEX, unless a length, a mask or a register needs EVEX
)

// Prefix is a mandatory prefix, or the one for operands of 16 bits.
type Prefix uint8

// The prefixes, numbered as in VEX.pp.
const (
	P66 Prefix = iota + 1
	PF3
	PF2
)

// Map is a table of opcodes. The zero Map is that of one-byte opcodes.
type Map uint8

// The maps, numbered as in VEX.mmmmm.
const (
	M0F Map = iota + 1
	M0F38
	M0F3A
)

// W is the bit of that name in REX, VEX and EVEX.
type W uint8

// The values of W.
const (
	W0 W = iota
	W1
	W1InEVEX // and 0 in VEX
)

// Tuple is the size of an EVEX memory operand, which scales a displacement of one byte.
type Tuple uint8

// The first four are parts of the Length, and the others are bytes.
const (
	Full Tuple = iota
	Half
	Quarter
	Eighth
	Bytes1
	Bytes2
	Bytes4
	Bytes8
	Bytes16
	Bytes32
)

// Access is what an instruction does to a register.
type Access uint8

// The kinds of access. A Def may get the register of a Use that ends there.
const (
	Use  Access = 1 + iota
	Def         // of all of it: a write to 8 or 16 bits is Both, unless the rest may be garbage
	Both        // the two-address form: precede it by a [Builder.Copy] to keep the old value
)

// Flags are the less common traits of an Op.
type Flags uint8

// The flags.
const (
	// Commutes lets V and RM change places, so that either may come from memory.
	Commutes Flags = 1 << iota
	// NoMemory keeps RM in a register. Without it a Use there may be replaced by the address of
	// the value's first byte, so set it if the form with memory is missing or means something else.
	NoMemory
	// ClearsMask makes Inst.Mask a Both, as in the gathers and scatters of AVX-512.
	ClearsMask
	// ByteRegisters marks a Legacy form with an operand of 8 bits.
	ByteRegisters
)

// Inst is an instruction with its operands. Those for which Op has no Access are ignored.
type Inst struct {
	Op     Op
	Reg    Reg // ModRM.reg
	V      Reg // VEX.vvvv
	RM     Reg // ModRM.r/m; if it is zero, Mem is the operand
	Is4    Reg // in the upper half of a last byte, as in VBLENDVPD; Op.Imm is then 0
	AX, DX Reg // the implicit operands of MUL, DIV and CQO
	// Mask is an opmask. Unless Zero is set it merges, which turns the Def of a vector into a Both.
	Mask Reg
	Zero bool
	Mem  Mem
	Imm  int32
}

// Mem is the address Base + Index·Scale + Disp. Either register may be zero, and Index may be a vector.
// An address in the frame has no Base, and one in the pool has no Index either.
type Mem struct {
	Base, Index Reg
	Disp        int32
	Scale       uint8 // 1, 2, 4 or 8; 0 counts as 1
	area        area
}

type area uint8

const (
	anywhere area = iota
	inFrame
	inPool
)

// Plus returns the address some bytes further on.
func (m Mem) Plus(bytes int) Mem {
	m.Disp += int32(bytes)
	return m
}

// Cond is a condition on the flags, numbered as in the opcodes of Jcc, SETcc and CMOVcc.
type Cond uint8

// The conditions.
const (
	Overflow Cond = iota
	NoOverflow
	Below
	AboveEqual
	Equal
	NotEqual
	BelowEqual
	Above
	Sign
	NoSign
	Parity
	NoParity
	Less
	GreaterEqual
	LessEqual
	Greater
	Always
	Never
)

// Not returns the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }
