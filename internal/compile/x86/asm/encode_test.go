package asm

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/arch/x86/x86asm"

	"github.com/strided/strided/internal/model"
)

func TestMain(m *testing.M) { model.Main(m) }

// disassemble returns the instructions as GNU objdump prints them in Intel's syntax, less the sizes of memory operands.
func disassemble(t *testing.T, code []byte) (lines []string) {
	supported, _ := exec.Command("objdump", "--help").Output()
	if !strings.Contains(string(supported), "i386:x86-64") {
		t.Skip("no GNU objdump for x86-64")
	}
	file := filepath.Join(t.TempDir(), "code")
	require.NoError(t, os.WriteFile(file, code, 0o600))
	out, err := exec.Command("objdump", "-D", "-z", "-bbinary", "-mi386:x86-64", "-Mintel", "--no-show-raw-insn", file).Output()
	require.NoError(t, err)
	noise := regexp.MustCompile(`rex |[A-Z]+ PTR |\{evex\} | *#.*`)
	for line := range strings.Lines(string(out)) {
		if _, text, found := strings.Cut(line, ":\t"); found {
			lines = append(lines, strings.Join(strings.Fields(noise.ReplaceAllString(text, "")), " "))
		}
	}
	return lines
}

// sample is an Op and its text, where each operand is a letter for its role and one for its kind.
// The roles are R (reg), V, M (r/m) and I (is4). The kinds are q, d, w and b for general registers,
// k, x for xmm, v for a vector of the Length, h for half of that, and g for memory with a vector of indices.
type sample struct {
	name, operands string
	op             Op
	masked         bool
}

var legacySamples = []sample{
	{name: "add", operands: "Rq Mq", op: add},
	{name: "add", operands: "Mq", op: addImm},
	{name: "xor", operands: "Mq", op: xorImm},
	{name: "div", operands: "Mq", op: div},
	{name: "sub", operands: "Mq Rq", op: Op{Code: 0x29, W: W1, Reg: Use, RM: Both}},
	{name: "mov", operands: "Mq", op: moveImmediate},
	{name: "movzx", operands: "Rd Mb", op: movzx},
	{name: "mov", operands: "Mb Rb", op: Op{Code: 0x88, Reg: Use, RM: Both, Flags: ByteRegisters}},
	{name: "mov", operands: "Mw", op: Op{Prefix: P66, Code: 0xc7, RM: Both, Imm: 2}},
	{name: "popcnt", operands: "Rq Mq", op: Op{Prefix: PF3, Map: M0F, Code: 0xb8, W: W1, Reg: Def, RM: Use}},
	{name: "crc32", operands: "Rq Mq", op: Op{Prefix: PF2, Map: M0F38, Code: 0xf1, W: W1, Reg: Both, RM: Use}},
}

var vectorSamples = []sample{
	{name: "vpaddq", operands: "Rv Vv Mv", op: vpaddq, masked: true},
	{name: "vpxord", operands: "Rv Vv Mv", op: Op{Encoding: EVEX, Prefix: P66, Map: M0F, Code: 0xef, Reg: Def, V: Use, RM: Use}},
	{name: "vpcmpgtq", operands: "Rk Vv Mv", op: vpcmpgtq},
	{name: "vpbroadcastq", operands: "Rv Mx", op: vpbroadcast, masked: true},
	{name: "vcvtps2pd", operands: "Rv Mh", op: Op{Encoding: Either, Map: M0F, Code: 0x5a, Tuple: Half, Reg: Def, RM: Use}},
	{name: "vpmovzxbd", operands: "Rv Mx", op: Op{Encoding: Either, Prefix: P66, Map: M0F38, Code: 0x31, Tuple: Quarter, Reg: Def, RM: Use}},
	{name: "vpmovzxbq", operands: "Rv Mx", op: Op{Encoding: Either, Prefix: P66, Map: M0F38, Code: 0x32, Tuple: Eighth, Reg: Def, RM: Use}},
	{name: "vpsllq", operands: "Vv Mv", op: Op{Encoding: EVEX, Prefix: P66, Map: M0F, Code: 0x73, Digit: 6, W: W1, V: Def, RM: Use, Imm: 1}, masked: true},
	{name: "vpermilps", operands: "Rv Mv", op: Op{Encoding: Either, Prefix: P66, Map: M0F3A, Code: 0x04, Reg: Def, RM: Use, Imm: 1}},
	{name: "vblendvpd", operands: "Rv Vv Mv Iv", op: vblendvpd},
	{name: "vpgatherqq", operands: "Rv Mg Vv", op: vpgatherqq},
	{name: "vpgatherqq", operands: "Rv Mg", op: vpgatherqqMasked, masked: true},
	{name: "vmovq", operands: "Rx Mq", op: vmovqIn},
	{name: "shlx", operands: "Rq Mq Vq", op: Op{Encoding: VEX, Prefix: P66, Map: M0F38, Code: 0xf7, W: W1, Reg: Def, V: Use, RM: Use}},
	{name: "kmovq", operands: "Rk Mk", op: loads[Mask]},
	{name: "vmovups", operands: "Rv Mv", op: loadVector},
	{name: "vmovaps", operands: "Rv Mv", op: moveVector},
}

func generalName(p phys, kind byte) string {
	if p >= 8 {
		return strings.TrimSuffix(fmt.Sprintf("r%d%c", p, kind), "q")
	}
	name := []string{"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"}[p]
	return map[byte]string{'q': "r" + name, 'd': "e" + name, 'w': name, 'b': strings.TrimSuffix(name, "x") + "l"}[kind]
}

// instance is a sample with random operands.
type instance struct {
	*rand.Rand
	form
	fields fields
	taken  registers
	text   string
}

func (in *instance) register(kind byte) (phys, string) {
	first, n := rax, 16
	switch kind {
	case 'k':
		first, n = k0+1, 7
	case 'x', 'v', 'h':
		first, n = xmm0, 16<<bit(in.op.Encoding != VEX)
	}
	p := first + phys(in.IntN(n))
	if in.taken.has(p) {
		return in.register(kind)
	}
	in.taken |= p.set()
	switch first {
	case rax:
		return p, generalName(p, kind)
	case xmm0:
		length := map[byte]uint8{'v': in.op.Length, 'h': in.op.Length / 2}[kind]
		return p, fmt.Sprintf("%cmm%d", "xyz"[length/32], p-xmm0)
	}
	return p, fmt.Sprint("k", p-k0)
}

func (in *instance) address(gather bool) string {
	var parts []string
	var name string
	in.memory = true
	indexed := gather || in.IntN(2) == 0
	if !indexed || in.IntN(8) > 0 {
		in.fields[roleBase], name = in.register('q')
		parts = append(parts, name)
	}
	if indexed {
		in.taken |= rsp.set()
		in.scale = 1 << in.IntN(4)
		in.fields[roleIndex], name = in.register("qv"[bit(gather)])
		parts = append(parts, fmt.Sprint(name, "*", in.scale))
	}
	in.disp = []int32{0, 1, -1, 127, 128, -128, -129, 70000}[in.IntN(8)] << in.IntN(8)
	return fmt.Sprintf("[%s%+#x]", strings.Join(parts, "+"), in.disp)
}

func (s *sample) draw(random *rand.Rand) *instance {
	in := &instance{Rand: random, form: form{op: s.op}, fields: noFields}
	if strings.Contains(s.operands, "v") {
		in.op.Length = 16 << in.IntN(2+int(bit(s.op.Encoding != VEX)))
	}
	var texts []string
	for _, operand := range strings.Fields(s.operands) {
		role, kind := map[byte]role{'R': roleReg, 'V': roleV, 'M': roleRM, 'I': roleIs4}[operand[0]], operand[1]
		var text string
		if role == roleRM && (kind == 'g' || in.IntN(3) > 0) {
			text = in.address(kind == 'g')
		} else {
			in.fields[role], text = in.register(kind)
		}
		texts = append(texts, text)
	}
	if gather := s.op.Flags&ClearsMask != 0; gather || s.masked && in.IntN(2) == 0 {
		mask, name := in.register('k')
		in.fields[roleMask] = mask
		in.zero = !gather && in.IntN(2) == 0
		texts[0] += "{" + name + "}" + strings.Repeat("{z}", int(bit(in.zero)))
	}
	if s.op.Imm > 0 {
		in.imm = in.Int32() >> (32 - 8*s.op.Imm)
		texts = append(texts, fmt.Sprintf("%#x", in.imm))
	}
	in.text = s.name + " " + strings.Join(texts, ",")
	return in
}

func withoutZero(text string) string { return strings.ReplaceAll(text, "+0x0]", "]") }

func TestEncodingsMatchObjdump(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var code []byte
	var want []string
	for _, s := range append(vectorSamples, legacySamples...) {
		for range 300 {
			in := s.draw(random)
			code = encode(code, &in.form, &in.fields)
			want = append(want, in.text)
		}
	}
	got := disassemble(t, code)
	for i := range want {
		require.Equal(t, withoutZero(want[i]), withoutZero(got[i]))
	}
}

func TestLegacyEncodingsMatchX86asm(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	wide := func(p phys) x86asm.Reg { return (x86asm.RAX + x86asm.Reg(p)) * x86asm.Reg(bit(p != nowhere)) }
	for _, s := range legacySamples {
		for range 300 {
			in := s.draw(random)
			code := encode(nil, &in.form, &in.fields)
			got, err := x86asm.Decode(code, 64)
			require.NoError(t, err, in.text)
			require.Equal(t, len(code), got.Len, in.text)
			require.Equal(t, s.name, strings.ToLower(got.Op.String()))
			for i, operand := range strings.Fields(s.operands) {
				switch {
				case operand[0] == 'M' && in.memory:
					m := got.Args[i].(x86asm.Mem)
					require.Equal(t, []any{wide(in.fields[roleBase]), wide(in.fields[roleIndex]), in.disp}, []any{m.Base, m.Index, int32(m.Disp)}, in.text)
				case operand == "Mq":
					require.Equal(t, wide(in.fields[roleRM]), got.Args[i], in.text)
				case operand == "Rq":
					require.Equal(t, wide(in.fields[roleReg]), got.Args[i], in.text)
				}
			}
		}
	}
}

func TestShortestEncodingsAreChosen(t *testing.T) {
	r := noFields
	r[roleReg], r[roleV], r[roleBase] = xmm0, xmm0+1, rax
	for _, c := range []struct{ length, disp, bytes int }{{32, 0, 4}, {32, 127, 5}, {32, 128, 8}, {64, 127 * 64, 7}, {64, 8, 10}} {
		f := form{op: vpaddq.Sized(c.length), memory: true, address: address{disp: int32(c.disp)}}
		assert.Len(t, encode(nil, &f, &r), c.bytes, "%+v", c)
	}
}

func TestPaddingDoesNothing(t *testing.T) {
	lines := disassemble(t, []byte(strings.Join(nops[:], "")))
	require.Len(t, lines, len(nops)-1)
	for _, line := range lines {
		assert.Regexp(t, "^(nop|xchg ax,ax)", line)
	}
}

func TestRandomAVX512ProgramsDecode(t *testing.T) {
	var code []byte
	for seed := range uint64(20) {
		p := newAuthor(seed, true, 200).Finish()
		code = append(code, p.Image[:p.TextBytes]...)
	}
	text := strings.Join(disassemble(t, code), "\n")
	assert.Empty(t, regexp.MustCompile(`.*\bbad\b.*`).FindAllString(text, 5))
	for _, want := range []string{"zmm31", "ymm31", "{k7}", "kmovq [rbp"} {
		assert.True(t, strings.Contains(text, want), "no %s", want)
	}
}
