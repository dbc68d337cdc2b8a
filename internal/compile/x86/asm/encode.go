package asm

import (
	"encoding/binary"
	"math/bits"
)

// form is an instruction less its registers.
type form struct {
	op Op
	address
	imm    int32
	zero   bool
	memory bool
}

type address struct {
	disp  int32
	scale uint8
	area  area
}

// fields has the register for each role, or nowhere.
type fields [roles]phys

var noFields = fields{nowhere, nowhere, nowhere, nowhere, nowhere, nowhere, nowhere, nowhere, nowhere}

// encode appends an instruction. An address in the frame must have been given its base.
// For one in the pool, it leaves four bytes of displacement to be filled in.
func encode(code []byte, f *form, r *fields) []byte {
	op := &f.op
	reg := r[roleReg].number() | op.Digit
	rm := r[roleRM].number()
	x, b := rm>>4, rm>>3&1 // the upper bits of r/m
	v := r[roleV].number()
	if f.memory {
		index := r[roleIndex].number()
		x, b = index>>3&1, r[roleBase].number()>>3
		v |= index & 16
	}
	rxb := reg>>3&1<<2 | x<<1 | b

	high := reg|rm|v|r[roleIs4].number() >= 16
	unit := int32(1)
	switch {
	case op.Encoding == Legacy:
		code = legacyPrefix(code, op, rxb, op.Flags&ByteRegisters != 0 && (reg|rm) >= 4)
	case op.Encoding == EVEX, op.Encoding == Either && (high || f.needsEVEX(r)):
		code = evexPrefix(code, f, rxb<<1|reg>>4, v, r[roleMask].number())
		unit = f.operandBytes()
	case high || f.needsEVEX(r):
		panic("asm: a VEX instruction has an operand that needs EVEX")
	default:
		code = vexPrefix(code, op, rxb, v)
	}
	code = append(code, op.Code)

	switch {
	case f.memory:
		code = encodeAddress(code, reg&7<<3, &f.address, r[roleBase], r[roleIndex], unit)
	case op.RM != 0:
		code = append(code, 0xc0|reg&7<<3|rm&7)
	}
	if op.Is4 != 0 {
		code = append(code, r[roleIs4].number()<<4)
	}
	for i := range op.Imm {
		code = append(code, byte(f.imm>>(8*i)))
	}
	return code
}

func (f *form) needsEVEX(r *fields) bool {
	return f.op.Length == 64 || r[roleMask] != nowhere
}

// operandBytes returns the unit of a short displacement in EVEX.
func (f *form) operandBytes() int32 {
	if f.op.Tuple >= Bytes1 {
		return 1 << (f.op.Tuple - Bytes1)
	}
	return max(int32(f.op.Length), 16) >> f.op.Tuple
}

func bit(set bool) byte {
	if set {
		return 1
	}
	return 0
}

// legacyPrefix needs forceREX to tell SIL and its kin from AH and its kin.
func legacyPrefix(code []byte, op *Op, rxb byte, forceREX bool) []byte {
	if op.Prefix != 0 {
		code = append(code, [...]byte{P66: 0x66, PF3: 0xf3, PF2: 0xf2}[op.Prefix])
	}
	if rex := bit(op.W == W1)<<3 | rxb; rex != 0 || forceREX {
		code = append(code, 0x40|rex)
	}
	switch op.Map {
	case M0F:
		return append(code, 0x0f)
	case M0F38:
		return append(code, 0x0f, 0x38)
	case M0F3A:
		return append(code, 0x0f, 0x3a)
	}
	return code
}

func vexPrefix(code []byte, op *Op, rxb, v byte) []byte {
	last := ^v&15<<3 | bit(op.Length == 32)<<2 | byte(op.Prefix)
	if op.Map == M0F && op.W != W1 && rxb&3 == 0 {
		return append(code, 0xc5, ^rxb&4<<5|last)
	}
	return append(code, 0xc4, ^rxb<<5|byte(op.Map), bit(op.W == W1)<<7|last)
}

// evexPrefix takes the bits R, X, B and R' in upper.
func evexPrefix(code []byte, f *form, upper, v, mask byte) []byte {
	op := &f.op
	return append(code, 0x62,
		^upper<<4|byte(op.Map),
		bit(op.W != W0)<<7|^v&15<<3|1<<2|byte(op.Prefix),
		bit(f.zero)<<7|op.Length/32<<5|^v&16>>1|mask)
}

// encodeAddress appends ModRM, whose middle field is given in place, then SIB and the displacement.
func encodeAddress(code []byte, modRM byte, a *address, base, index phys, unit int32) []byte {
	const (
		hasSIB, noIndex = 4, 4
		noBase          = 5 // in ModRM it means "relative to RIP"
		disp8, disp32   = 0x40, 0x80
	)
	sib := byte(noIndex << 3)
	if index != nowhere {
		sib = byte(bits.TrailingZeros8(max(a.scale, 1)))<<6 | index.number()&7<<3
	}
	switch {
	case a.area == inPool:
		return append(code, modRM|noBase, 0, 0, 0, 0)
	case base == nowhere:
		return binary.LittleEndian.AppendUint32(append(code, modRM|hasSIB, sib|noBase), uint32(a.disp))
	}

	low := base.number() & 7
	short := a.disp >> bits.TrailingZeros32(uint32(unit))
	switch {
	case a.disp == 0 && low != noBase:
	case short*unit == a.disp && short == int32(int8(short)):
		modRM |= disp8
	default:
		modRM |= disp32
	}
	if index != nowhere || low == hasSIB {
		code = append(code, modRM|hasSIB, sib|low)
	} else {
		code = append(code, modRM|low)
	}
	switch {
	case modRM&disp8 != 0:
		return append(code, byte(short))
	case modRM&disp32 != 0:
		return binary.LittleEndian.AppendUint32(code, uint32(a.disp))
	}
	return code
}
