package x86

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/compile/x86/asm"
)

// disassemble returns the instructions of some programs as GNU objdump prints them. It skips the test without that.
func disassemble(t *testing.T, programs ...*asm.Program) (lines []string) {
	info, err := exec.Command("objdump", "--info").Output()
	if err != nil || !strings.Contains(string(info), "x86-64") || testing.Short() {
		t.Skip("needs GNU objdump for amd64, and no -short")
	}
	var text []byte
	for _, p := range programs {
		text = append(text, p.Image[:p.TextBytes]...)
	}
	path := filepath.Join(t.TempDir(), "code")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	listing, err := exec.Command("objdump", "-D", "-b", "binary", "-m", "i386:x86-64", "-M", "intel", "--no-show-raw-insn", path).Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(listing)) {
		if _, instruction, found := strings.Cut(line, ":\t"); found {
			lines = append(lines, strings.Join(strings.Fields(instruction), " "))
		}
	}
	return lines
}

// evexForms returns the opcodes that have a form in EVEX, under their names in that.
func evexForms() map[string]opcode {
	forms := map[string]opcode{
		"vmovups": vmovups, "vmovups store": vmovupsStore, "vmovntps": vmovntps, "vmovd": vmovd, "vmovq": vmovq,
		"vmovd store": vmovdStore, "vmovq store": vmovqStore, "vmovhps": vmovhps, "vmovhps store": vmovhpsStore,
		"vinsertps": vinsertps, "vpshufb": vpshufb, "vpshufd": vpshufd, "vshufps": vshufps, "vpsrldq": vpsrldq,
		"vinserti32x4": vinserti128.length(64), "vinserti64x4": vinserti64x4.length(64),
		"vextracti32x4": vextracti128.length(64), "vextracti64x4": vextracti64x4.length(64),
		"vpandd": vpand, "vpandnd": vpandn, "vpord": vpor, "vpxord": vpxor, "vandps": vandps, "vorps": vorps, "vxorps": vxorps,
		"vpmuludq": vpmuludq, "vpmuldq": vpmuldq, "vpmulhw": vpmulhw, "vpmulhuw": vpmulhuw,
		"vcvtss2sd": vcvtss2sd, "vcvtsd2ss": vcvtsd2ss, "vcvtps2pd": vcvtps2pd, "vcvtpd2ps": vcvtpd2ps,
	}
	// A name has a * for each of the words that follow it, which go with the largest sizes.
	for spelling, ops := range map[string]bySize{
		"vpbroadcast* b w d q": vpbroadcast, "vpinsr* b w d q": vpinsr, "vpextr* b w d q": vpextr,
		"vmovdqu* 8 16 32 64": vmovdqu, "vmovdqu*_store 8 16 32 64": vmovdquStore,
		"vpunpckl* bw wd dq qdq": vpunpckl, "vpunpckh* bw wd dq qdq": vpunpckh,
		"vperm* b w d q": vperm, "vpermi2* b w d q": vpermi2,
		"vpadd* b w d q": vpadd, "vpsub* b w d q": vpsub, "vpmull* w d q": vpmull, "vpabs* b w d q": vpabs,
		"vpmins* b w d q": vpmins, "vpminu* b w d q": vpminu, "vpmaxs* b w d q": vpmaxs, "vpmaxu* b w d q": vpmaxu,
		"vpsll* w d q": vpsll, "vpsrl* w d q": vpsrl, "vpsra* w d q": vpsra,
		"vpsllv* w d q": vpsllv, "vpsrlv* w d q": vpsrlv, "vpsrav* w d q": vpsrav,
		"vpcmpeq* b w d q": vpcmp, "vpcmpequ* b w d q": vpcmpu,
		"vpmovsxb* w d q": vpmovsx[0], "vpmovsxw* d q": vpmovsx[1], "vpmovsxd* q": vpmovsx[2],
		"vucomis* s d": vucomis, "vcvtsi2s* s d": vcvtsi2s, "vcvtts*2si s d": vcvtts2si,
		"vcvtdq2p* s d": vcvtdq2p, "vcvtudq2p* s d": vcvtudq2p, "vcvtqq2p* s d": vcvtqq2p, "vcvtuqq2p* s d": vcvtuqq2p,
		"vcvttp*2dq s d": vcvttp2dq, "vcvttp*2qq s d": vcvttp2qq,
		"vgatherdp* s d": vgather, "vscatterdp* s d": vscatter,
	} {
		words := strings.Fields(spelling)
		for i, word := range words[1:] {
			name := strings.NewReplacer("*", word, "_", " ").Replace(words[0])
			forms[name] = ops[len(ops)-len(words[1:])+i]
		}
	}
	for name, ops := range map[string]floatForms{
		"vrange": vrange,
		"vadd":   vadd, "vsub": vsub, "vmul": vmul, "vdiv": vdiv, "vmin": vmin, "vmax": vmax, "vcmpeq": vcmp,
		"vfmadd213": vfmadd213, "vfmadd231": vfmadd231,
		"vsqrt":     {vsqrt[0].unary(), vsqrt[1].unary(), vsqrt[2], vsqrt[3]},
		"vrndscale": {vround[0].unary(), vround[1].unary(), vround[2], vround[3]},
	} {
		for i, suffix := range []string{"ps", "pd", "ss", "sd"} {
			forms[name+suffix] = ops[i]
		}
	}
	return forms
}

// In EVEX a short displacement counts in operands, so it comes out right only if the size of the operand is.
func TestEVEXFormsHaveTheirNamesAndSizes(t *testing.T) {
	var names []string
	var programs []*asm.Program
	for name, op := range evexForms() {
		b := asm.NewBuilder(1, true, 1)
		in := asm.Inst{Mem: asm.Mem{Base: b.Param(asm.General, 0), Disp: 0x40}}
		in.Reg, in.V = b.New(asm.Vec64), b.New(asm.Vec64)
		switch {
		case op.Flags&asm.ClearsMask != 0:
			in.Mem.Index, in.Mask = in.V, b.New(asm.Mask)
		case op.Tuple < asm.Bytes1:
			op = op.length(64)
		}
		in.Op = asm.Op(op.only(asm.EVEX))
		b.Emit(in)
		names, programs = append(names, strings.Fields(name)[0]), append(programs, b.Finish())
	}
	var got []string
	displaced := regexp.MustCompile(`(v\w+) .*\[r[a-d]x(\+.mm\d+\*1)?\+0x40]`)
	for _, line := range disassemble(t, programs...) {
		if found := displaced.FindStringSubmatch(line); found != nil {
			got = append(got, found[1])
		}
	}
	assert.Equal(t, names, got)
}

// This needs no processor with AVX-512.
func TestAVX512CodeDisassembles(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	var programs []*asm.Program
	for _, o := range operations() {
		for _, lanes := range someLanes(r, 3) {
			programs = append(programs, assemble(o.kernel(lanes, nil), true))
		}
	}
	for range 50 {
		p, _ := randomKernel(r, 20)
		programs = append(programs, assemble(p, true))
	}
	for _, line := range disassemble(t, programs...) {
		if strings.Contains(line, "bad)") || strings.Contains(line, "bad}") {
			require.Fail(t, "no instruction", line)
		}
	}
}
