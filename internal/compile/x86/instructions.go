package x86

import "github.com/strided/strided/internal/compile/x86/asm"

// The instructions have the names of Intel's manual, less the letters for the size of a lane where
// they are a bySize. They are never changed.

// On general registers.
var (
	add   = general(0x03)
	or    = general(0x0b)
	and   = general(0x23)
	sub   = general(0x2b)
	xor   = general(0x33)
	cmp   = general(0x3b).tests()
	imul  = general(0x0f_af)
	cmov  = general(0x0f_40)
	lea   = general(0x8d).unary()
	neg   = general(0xf7).digit(3, 0, asm.Both)
	shl   = general(0xc1).digit(4, 0, asm.Both).imm(1)
	shr   = general(0xc1).digit(5, 0, asm.Both).imm(1)
	sar   = general(0xc1).digit(7, 0, asm.Both).imm(1)
	shlx  = vex(0x66_0f38_f7).w1().reads(8)
	shrx  = vex(0xf2_0f38_f7).w1().reads(8)
	sarx  = vex(0xf3_0f38_f7).w1().reads(8)
	blsr  = vex(0x0f38_f3).w1().reads(8).digit(1, asm.Def, asm.Use)
	tzcnt = general(0xf3_0f_bc).unary()

	popcnt     = general(0xf3_0f_b8).unary()
	imulImm    = general(0x69).unary().imm(4)
	mulWide    = general(0xf7).digit(4, 0, asm.Use).wide(asm.Def)
	imulWide   = general(0xf7).digit(5, 0, asm.Use).wide(asm.Def)
	div        = general(0xf7).digit(6, 0, asm.Use).wide(asm.Both)
	idiv       = general(0xf7).digit(7, 0, asm.Use).wide(asm.Both)
	testByte   = general(0xf6).w0().digit(0, 0, asm.Use).imm(1).reads(1).flag(asm.ByteRegisters)
	setcc      = general(0x0f_90).w0().digit(0, 0, asm.Def).flag(asm.ByteRegisters)
	prefetcht0 = general(0x0f_18).w0().digit(1, 0, asm.Use)

	movsx = bySize{
		general(0x0f_be).unary().reads(1).flag(asm.ByteRegisters), general(0x0f_bf).unary().reads(2),
		general(0x63).unary().reads(4), general(0x8b).unary(),
	}
	movzx = bySize{
		general(0x0f_b6).w0().unary().reads(1).flag(asm.ByteRegisters), general(0x0f_b7).w0().unary().reads(2),
		general(0x8b).w0().unary().reads(4), general(0x8b).unary(),
	}
	movStore = toMemory(0x88, asm.Def)
	addStore = toMemory(0x00, asm.Both)
)

// toMemory returns the forms of an instruction whose destination is r/m, given the opcode for bytes.
func toMemory(code uint32, rm asm.Access) bySize {
	bytes, wider := general(code).takes(asm.Use, 0, rm), general(code+1).takes(asm.Use, 0, rm)
	words := wider.w0().reads(2)
	words.Prefix = asm.P66
	return bySize{bytes.w0().reads(1).flag(asm.ByteRegisters), words, wider.w0().reads(4), wider}
}

// withImmediate has the forms of add, or, and, sub, xor and cmp that take a constant of 1 byte, and of 4. They go by their opcodes over 8.
var withImmediate = func() (forms [8][2]opcode) {
	for _, op := range [...]opcode{add, or, and, sub, xor, cmp} {
		digit := op.Code / 8
		forms[digit] = [2]opcode{general(0x83).digit(digit, 0, op.Reg).imm(1), general(0x81).digit(digit, 0, op.Reg).imm(4)}
	}
	return forms
}()

// Moves.
var (
	vmovups      = avx(0x0f_10).unary()
	vmovupsStore = avx(0x0f_11).outward()
	vmovntps     = avx(0x0f_2b).outward()
	vmovd        = avx(0x66_0f_6e).unary().reads(4)
	vmovq        = avx(0x66_0f_6e).w1().unary().reads(8)
	vmovdStore   = avx(0x66_0f_7e).outward().reads(4)
	vmovqStore   = avx(0x66_0f_7e).w1().outward().reads(8)
	vmovhps      = avx(0x0f_16).reads(8) // vmovlhps, with a register
	vmovhpsStore = avx(0x0f_17).outward().reads(8)
	vinsertps    = avx(0x66_0f3a_21).reads(4)

	vpbroadcast = bySize{
		avx(0x66_0f38_78).unary().reads(1), avx(0x66_0f38_79).unary().reads(2),
		avx(0x66_0f38_58).unary().reads(4), avx(0x66_0f38_59).quad().unary().reads(8),
	}
	vpinsr = bySize{
		avx(0x66_0f3a_20).reads(1), avx(0x66_0f_c4).imm(1).reads(2),
		avx(0x66_0f3a_22).reads(4), avx(0x66_0f3a_22).w1().reads(8),
	}
	vpextr = bySize{
		avx(0x66_0f3a_14).outward().reads(1), avx(0x66_0f3a_15).outward().reads(2),
		avx(0x66_0f3a_16).outward().reads(4), avx(0x66_0f3a_16).w1().outward().reads(8),
	}

	vmovdqu       = bySize{evex(0xf2_0f_6f).unary(), evex(0xf2_0f_6f).w1().unary(), evex(0xf3_0f_6f).unary(), evex(0xf3_0f_6f).w1().unary()}
	vmovdquStore  = bySize{evex(0xf2_0f_7f).outward(), evex(0xf2_0f_7f).w1().outward(), evex(0xf3_0f_7f).outward(), evex(0xf3_0f_7f).w1().outward()}
	vmaskmov      = bySize{2: vex(0x66_0f38_2c), 3: vex(0x66_0f38_2d)}
	vmaskmovStore = bySize{2: vex(0x66_0f38_2e).takes(asm.Use, asm.Use, asm.Def), 3: vex(0x66_0f38_2f).takes(asm.Use, asm.Use, asm.Def)}

	// These are for indices of 4 bytes. The next opcode is for 8.
	vgatherVEX = bySize{
		2: vex(0x66_0f38_92).takes(asm.Both, asm.Both, asm.Use),
		3: vex(0x66_0f38_92).w1().takes(asm.Both, asm.Both, asm.Use),
	}
	vgather = bySize{
		2: evex(0x66_0f38_92).takes(asm.Both, 0, asm.Use).reads(4).flag(asm.ClearsMask),
		3: evex(0x66_0f38_92).w1().takes(asm.Both, 0, asm.Use).reads(8).flag(asm.ClearsMask),
	}
	vscatter = bySize{
		2: evex(0x66_0f38_a2).outward().reads(4).flag(asm.ClearsMask),
		3: evex(0x66_0f38_a2).w1().outward().reads(8).flag(asm.ClearsMask),
	}
)

// Shuffles.
var (
	vpshufb       = avx(0x66_0f38_00)
	vpshufd       = avx(0x66_0f_70).unary().imm(1)
	vshufps       = avx(0x0f_c6).imm(1)
	vpsrldq       = shiftBy(0x66_0f_73, 3)
	vpblendd      = vex(0x66_0f3a_02)
	vpermqImm     = vex(0x66_0f3a_00).w1().unary()
	vperm2i128    = vex(0x66_0f3a_46)
	vinserti128   = avx(0x66_0f3a_38).reads(16) // vinserti32x4, in EVEX
	vinserti64x4  = evex(0x66_0f3a_3a).w1().reads(32)
	vextracti128  = avx(0x66_0f3a_39).outward().reads(16) // vextracti32x4, in EVEX
	vextracti64x4 = evex(0x66_0f3a_3b).w1().outward().reads(32)

	vpunpckl = bySize{avx(0x66_0f_60), avx(0x66_0f_61), avx(0x66_0f_62), avx(0x66_0f_6c).quad()}
	vpunpckh = bySize{avx(0x66_0f_68), avx(0x66_0f_69), avx(0x66_0f_6a), avx(0x66_0f_6d).quad()}
	vpackss  = bySize{1: avx(0x66_0f_63), 2: avx(0x66_0f_6b)}
	vpackus  = bySize{1: avx(0x66_0f_67), 2: avx(0x66_0f38_2b)}
	vperm    = bySize{evex(0x66_0f38_8d), evex(0x66_0f38_8d).w1(), avx(0x66_0f38_36), evex(0x66_0f38_36).w1()}
	vpermi2  = bySize{updates(evex(0x66_0f38_75)), updates(evex(0x66_0f38_75).w1()), updates(evex(0x66_0f38_76)), updates(evex(0x66_0f38_76).w1())}
	vblendv  = bySize{vex(0x66_0f3a_4c).selects(), vex(0x66_0f3a_4c).selects(), vex(0x66_0f3a_4a).selects(), vex(0x66_0f3a_4b).selects()}
)

// updates returns op as an instruction that reads its result's register too.
func updates(op opcode) opcode { return op.takes(asm.Both, asm.Use, asm.Use) }

// shiftBy returns a shift by an immediate, whose VEX form takes no memory.
func shiftBy(code uint32, digit byte) opcode {
	return avx(code).digit(digit, asm.Def, asm.Use).imm(1).flag(asm.NoMemory)
}

func commuting(ops bySize) bySize {
	for i, op := range ops {
		if op != (opcode{}) {
			ops[i] = op.commutes()
		}
	}
	return ops
}

// On lanes of integers.
var (
	vpand    = avx(0x66_0f_db).commutes()
	vpandn   = avx(0x66_0f_df)
	vpor     = avx(0x66_0f_eb).commutes()
	vpxor    = avx(0x66_0f_ef).commutes()
	vpmuludq = avx(0x66_0f_f4).quad().commutes()
	vpmuldq  = avx(0x66_0f38_28).quad().commutes()
	vpmulhw  = avx(0x66_0f_e5).commutes()
	vpmulhuw = avx(0x66_0f_e4).commutes()

	vpadd  = commuting(bySize{avx(0x66_0f_fc), avx(0x66_0f_fd), avx(0x66_0f_fe), avx(0x66_0f_d4).quad()})
	vpsub  = bySize{avx(0x66_0f_f8), avx(0x66_0f_f9), avx(0x66_0f_fa), avx(0x66_0f_fb).quad()}
	vpmull = commuting(bySize{1: avx(0x66_0f_d5), 2: avx(0x66_0f38_40), 3: evex(0x66_0f38_40).w1()})
	vpmins = commuting(bySize{avx(0x66_0f38_38), avx(0x66_0f_ea), avx(0x66_0f38_39), evex(0x66_0f38_39).w1()})
	vpminu = commuting(bySize{avx(0x66_0f_da), avx(0x66_0f38_3a), avx(0x66_0f38_3b), evex(0x66_0f38_3b).w1()})
	vpmaxs = commuting(bySize{avx(0x66_0f38_3c), avx(0x66_0f_ee), avx(0x66_0f38_3d), evex(0x66_0f38_3d).w1()})
	vpmaxu = commuting(bySize{avx(0x66_0f_de), avx(0x66_0f38_3e), avx(0x66_0f38_3f), evex(0x66_0f38_3f).w1()})
	vpabs  = bySize{avx(0x66_0f38_1c).unary(), avx(0x66_0f38_1d).unary(), avx(0x66_0f38_1e).unary(), evex(0x66_0f38_1f).w1().unary()}

	vpsll  = bySize{1: shiftBy(0x66_0f_71, 6), 2: shiftBy(0x66_0f_72, 6), 3: shiftBy(0x66_0f_73, 6).quad()}
	vpsrl  = bySize{1: shiftBy(0x66_0f_71, 2), 2: shiftBy(0x66_0f_72, 2), 3: shiftBy(0x66_0f_73, 2).quad()}
	vpsra  = bySize{1: shiftBy(0x66_0f_71, 4), 2: shiftBy(0x66_0f_72, 4), 3: shiftBy(0x66_0f_72, 4).w1().only(asm.EVEX)}
	vpsllv = bySize{1: evex(0x66_0f38_12).w1(), 2: avx(0x66_0f38_47), 3: avx(0x66_0f38_47).w1()}
	vpsrlv = bySize{1: evex(0x66_0f38_10).w1(), 2: avx(0x66_0f38_45), 3: avx(0x66_0f38_45).w1()}
	vpsrav = bySize{1: evex(0x66_0f38_11).w1(), 2: avx(0x66_0f38_46), 3: evex(0x66_0f38_46).w1()}

	vpcmpeq = commuting(bySize{vex(0x66_0f_74), vex(0x66_0f_75), vex(0x66_0f_76), vex(0x66_0f38_29)})
	vpcmpgt = bySize{vex(0x66_0f_64), vex(0x66_0f_65), vex(0x66_0f_66), vex(0x66_0f38_37)}
	vpcmp   = bySize{evex(0x66_0f3a_3f), evex(0x66_0f3a_3f).w1(), evex(0x66_0f3a_1f), evex(0x66_0f3a_1f).w1()}
	vpcmpu  = bySize{evex(0x66_0f3a_3e), evex(0x66_0f3a_3e).w1(), evex(0x66_0f3a_1e), evex(0x66_0f3a_1e).w1()}

	// vpmovsx is by the size of the source, then of the result. vpmovzx is zeroExtension opcodes further on.
	vpmovsx = [3]bySize{
		{1: avx(0x66_0f38_20).widens(2), 2: avx(0x66_0f38_21).widens(4), 3: avx(0x66_0f38_22).widens(8)},
		{2: avx(0x66_0f38_23).widens(2), 3: avx(0x66_0f38_24).widens(4)},
		{3: avx(0x66_0f38_25).widens(2)},
	}
)

const zeroExtension = 0x10

// On floats.
var (
	vandps = avx(0x0f_54).commutes()
	vorps  = avx(0x0f_56).commutes()
	vxorps = avx(0x0f_57).commutes()

	vsqrt     = floating(avx(0x0f_51))
	vadd      = floating(avx(0x0f_58).commutes())
	vmul      = floating(avx(0x0f_59).commutes())
	vsub      = floating(avx(0x0f_5c))
	vmin      = floating(avx(0x0f_5d))
	vdiv      = floating(avx(0x0f_5e))
	vmax      = floating(avx(0x0f_5f))
	vrange    = sized(floatForms{evex(0x66_0f3a_50), evex(0x66_0f3a_50), evex(0x66_0f3a_51), evex(0x66_0f3a_51)})
	vcmpVEX   = floating(vex(0x0f_c2).imm(1))
	vcmp      = floating(evex(0x0f_c2).imm(1))
	vround    = sized(floatForms{avx(0x66_0f3a_08), avx(0x66_0f3a_09), avx(0x66_0f3a_0a), avx(0x66_0f3a_0b)}) // vrndscale, in EVEX
	vfmadd213 = fused(updates(avx(0x66_0f38_a8)))
	vfmadd231 = fused(updates(avx(0x66_0f38_b8)))
	vucomis   = bySize{2: avx(0x0f_2e).tests().reads(4), 3: avx(0x66_0f_2e).quad().tests().reads(8)}

	vcvtsi2s  = bySize{2: avx(0xf3_0f_2a).w1().reads(8), 3: avx(0xf2_0f_2a).w1().reads(8)}
	vcvtts2si = bySize{2: avx(0xf3_0f_2c).unary().reads(4), 3: avx(0xf2_0f_2c).unary().reads(8)}
	vcvtss2sd = avx(0xf3_0f_5a).reads(4)
	vcvtsd2ss = avx(0xf2_0f_5a).quad().reads(8)
	vcvtps2pd = avx(0x0f_5a).widens(2)
	vcvtpd2ps = avx(0x66_0f_5a).quad().unary()
	vcvtdq2p  = bySize{2: avx(0x0f_5b).unary(), 3: avx(0xf3_0f_e6).widens(2)}
	vcvtudq2p = bySize{2: evex(0xf2_0f_7a).unary(), 3: evex(0xf3_0f_7a).widens(2)}
	vcvtqq2p  = bySize{2: evex(0x0f_5b).w1().unary(), 3: evex(0xf3_0f_e6).w1().unary()}
	vcvtuqq2p = bySize{2: evex(0xf2_0f_7a).w1().unary(), 3: evex(0xf3_0f_7a).w1().unary()}
	vcvttp2dq = bySize{2: avx(0xf3_0f_5b).unary(), 3: avx(0x66_0f_e6).quad().unary()}
	vcvttp2qq = bySize{2: evex(0x66_0f_7a).widens(2), 3: evex(0x66_0f_7a).w1().unary()}
)

// On masks. Those that are a bySize go by the bytes that the bits of a k register fill.
var (
	kandq    = vex(0x0f_41).w1().length(32).flag(asm.NoMemory)
	kandnq   = vex(0x0f_42).w1().length(32).flag(asm.NoMemory)
	korq     = vex(0x0f_45).w1().length(32).flag(asm.NoMemory)
	kxorq    = vex(0x0f_47).w1().length(32).flag(asm.NoMemory)
	kshiftrq = opmask(0x66_0f3a_31).w1()
	kmovqIn  = opmask(0xf2_0f_92).w1()
	kmovOut  = bySize{opmask(0x66_0f_93), opmask(0x0f_93), opmask(0xf2_0f_93), opmask(0xf2_0f_93).w1()}
	kortest  = bySize{opmask(0x66_0f_98).tests(), opmask(0x0f_98).tests(), opmask(0x66_0f_98).w1().tests(), opmask(0x0f_98).w1().tests()}
	kunpck   = bySize{
		vex(0x66_0f_4b).length(32).flag(asm.NoMemory), vex(0x0f_4b).length(32).flag(asm.NoMemory),
		vex(0x0f_4b).w1().length(32).flag(asm.NoMemory),
	}
)

// vmovmsk takes a bit from each lane.
var vmovmsk = bySize{
	0: vex(0x66_0f_d7).unary().flag(asm.NoMemory),
	2: vex(0x0f_50).unary().flag(asm.NoMemory),
	3: vex(0x66_0f_50).unary().flag(asm.NoMemory),
}
