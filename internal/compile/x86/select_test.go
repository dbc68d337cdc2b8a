package x86

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/kernel"
)

func parse(t *testing.T, text string) *ir.Program {
	p, err := ir.Parse("version 1\nparam p int64\nparam n int64\n" + text)
	require.NoError(t, err)
	return p
}

// The loop itself takes add, cmp and jl.
func TestUsersDoTheWorkOfTheirArguments(t *testing.T) {
	for name, c := range map[string]struct{ body, want string }{
		"a constant term, a scale and a read": {`
			twice = mul int64 i, 2
			next = add int64 p, 64
			x = read float64x4 next, twice scale=4 step=8
			y = read float64x4 p, i scale=8 step=8
			sum = add float64x4 x, y
			write sum, p, i scale=8 step=8`,
			"vmovups vaddpd vmovups",
		},
		"a conversion of a read": {`
			x = read uint8x8 p, i scale=1 step=1
			wide = convert int32x8 x
			write wide, p, i scale=4 step=4`,
			"vpmovzxbd vmovups",
		},
		"conditions, and the report of a trap": {`
			x = read int64 p, i scale=8
			below = lt int64 x, 0
			within = lt int64 x, n
			above = not bool within
			bad = or bool below, above
			report = mul int64 x, 7
			trap bad, report site=0`,
			"mov cmp jl cmp jge",
		},
		"the signs of a multiply-add": {`
			x = read float32x8 p, i scale=4 step=4
			minus = neg float32x8 x
			y = fma float32x8 minus, x, minus
			write y, p, i scale=4 step=4`,
			"vmovups vmovaps vfnmsub213ps vmovups",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var names []string
			for _, line := range disassemble(t, assemble(parse(t, "for i from 0 below n {"+c.body+"\n}\n"), false)) {
				names = append(names, strings.Fields(line)[0])
			}
			assert.Contains(t, strings.Join(names, " "), c.want+" add cmp jl")
		})
	}
}

func TestKernelsWhoseOrderMatters(t *testing.T) {
	atEachLevel(t, func(t *testing.T, level kernel.Level) {
		for name, text := range map[string]string{
			"a read before a write to its place": `
				x = read int64 p, 0 scale=8
				write n, p, 0 scale=8
				y = add int64 x, n
				output y word=2`,
			"a variable that is set while its old value is needed": `
				a = var int64 n
				old = get int64 a
				for i from 0 below 3 {
					write old, p, i scale=8
					set a, i
				}`,
			"the rest of a turn after a break": `
				for i from 0 below 8 {
					stop = eq int64 i, n
					if stop {
						break
					}
					write i, p, i scale=8
				}`,
			"a Bool from a block that was skipped": `
				skipped = lt int64 n, 9
				taken = not bool skipped
				if taken {
					garbage = read bool p, 0 scale=1
				}
				either = or bool skipped, garbage
				neither = not bool either
				output either word=2
				output neither word=3`,
		} {
			t.Run(name, func(t *testing.T) {
				p, memory := parse(t, text), newMemory(64)
				copy(memory, slices.Repeat([]byte{1}, len(memory)))
				agree(t, p, compile(t, p, level), memory, addressOf(memory), 4)
			})
		}
	})
}

func BenchmarkAssemble(b *testing.B) {
	p, _ := randomKernel(rand.New(rand.NewPCG(1, 2)), 40)
	instructions := len(slices.Collect(ir.All(p.Body)))
	for _, level := range []kernel.Level{kernel.AVX2, kernel.AVX512} {
		b.Run("level="+level.String(), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				assemble(p, level == kernel.AVX512)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*instructions), "ns/instruction")
		})
	}
}
