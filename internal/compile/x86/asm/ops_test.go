package asm

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/kernel"
)

var (
	add     = Op{Code: 0x03, W: W1, Reg: Both, RM: Use}
	addImm  = Op{Code: 0x81, W: W1, RM: Both, Imm: 4}
	xorImm  = Op{Code: 0x83, Digit: 6, W: W1, RM: Both, Imm: 1}
	orImm   = Op{Code: 0x83, Digit: 1, W: W1, RM: Both, Imm: 1}
	testImm = Op{Code: 0xf7, W: W1, RM: Use, Imm: 4}
	compare = Op{Code: 0x3b, W: W1, Reg: Use, RM: Use}
	lea     = Op{Code: 0x8d, W: W1, Reg: Def, RM: Use}
	mul     = Op{Code: 0xf7, Digit: 4, W: W1, RM: Use, AX: Both, DX: Def}
	div     = Op{Code: 0xf7, Digit: 6, W: W1, RM: Use, AX: Both, DX: Both}
	movzx   = Op{Map: M0F, Code: 0xb6, Reg: Def, RM: Use, Flags: ByteRegisters}

	vpaddq           = Op{Encoding: Either, Prefix: P66, Map: M0F, Code: 0xd4, W: W1InEVEX, Reg: Def, V: Use, RM: Use, Flags: Commutes}
	vpsubq           = Op{Encoding: Either, Prefix: P66, Map: M0F, Code: 0xfb, W: W1InEVEX, Reg: Def, V: Use, RM: Use}
	vpbroadcast      = Op{Encoding: Either, Prefix: P66, Map: M0F38, Code: 0x59, W: W1InEVEX, Tuple: Bytes8, Reg: Def, RM: Use}
	vmovqIn          = Op{Encoding: Either, Prefix: P66, Map: M0F, Code: 0x6e, W: W1, Tuple: Bytes8, Reg: Def, RM: Use}
	vmovqOut         = Op{Encoding: Either, Prefix: P66, Map: M0F, Code: 0x7e, W: W1, Tuple: Bytes8, Reg: Use, RM: Def}
	vblendvpd        = Op{Encoding: VEX, Prefix: P66, Map: M0F3A, Code: 0x4b, Length: 32, Reg: Def, V: Use, RM: Use, Is4: Use}
	vpgatherqq       = Op{Encoding: VEX, Prefix: P66, Map: M0F38, Code: 0x91, W: W1, Length: 32, Reg: Both, V: Both, RM: Use}
	vpgatherqqMasked = Op{Encoding: EVEX, Prefix: P66, Map: M0F38, Code: 0x91, W: W1, Tuple: Bytes8, Reg: Both, RM: Use, Flags: ClearsMask}
	vpand            = Op{Encoding: Either, Prefix: P66, Map: M0F, Code: 0xdb, W: W1InEVEX, Reg: Def, V: Use, RM: Use, Flags: Commutes}
	vpcmpgtq         = Op{Encoding: EVEX, Prefix: P66, Map: M0F38, Code: 0x37, W: W1, Reg: Def, V: Use, RM: Use}
	vmovntps         = Op{Encoding: Either, Map: M0F, Code: 0x2b, Reg: Use, RM: Def}
)

func bytesOf(words ...uint64) (data []byte) {
	for _, word := range words {
		data = binary.LittleEndian.AppendUint64(data, word)
	}
	return data
}

func canRun(avx512 bool) bool {
	best := kernel.Level(len(kernel.Levels()) - 1)
	return Supported && (best == kernel.AVX512 || best == kernel.AVX2 && !avx512)
}

// load finishes a function and maps it, or skips the test where it cannot run.
func load(t testing.TB, b *Builder) *Code {
	if !canRun(b.avx512) {
		t.Skip("this machine cannot run the code")
	}
	code, err := b.Finish().Load()
	require.NoError(t, err)
	return code
}

// clone returns a new register that is set to src.
func (b *Builder) clone(src Reg) Reg {
	dst := b.New(b.Class(src))
	b.Copy(dst, src)
	return dst
}

// count adds a loop of a constant number of turns.
func count(b *Builder, turns int64, body func(i Reg)) {
	i := b.clone(b.Int(0))
	b.Loop(func() Cond {
		body(i)
		b.Emit(Inst{Op: addImm, RM: i, Imm: 1})
		b.Emit(Inst{Op: compare, Reg: i, RM: b.Int(turns)})
		return Less
	})
}

func output(b *Builder, word int, r Reg) {
	b.Emit(Inst{Op: stores[b.Class(r)], Reg: r, Mem: b.Word(word)})
}
