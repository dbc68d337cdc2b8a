package asm

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// turn returns the instructions of the innermost loop of a function that has one such loop.
func turn(t *testing.T, b *Builder) []string {
	p := b.Finish()
	text := p.Image[:p.TextBytes]
	lines := disassemble(t, text)
	last := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "jl ") })
	head, err := strconv.ParseInt(lines[last][len("jl "):], 0, 0)
	require.NoError(t, err)
	assert.Zero(t, head%loopAlignment)
	return lines[len(lines)-len(disassemble(t, text[head:])) : last+1]
}

func matches(lines []string, pattern string) int {
	return len(regexp.MustCompile("(?m)"+pattern).FindAllString(strings.Join(lines, "\n"), -1))
}

func vectorConstant(b *Builder, n int) Reg { return b.Constant(Vec32, bytesOf(uint64(n+1))) }

// accumulate adds x to a variable by way of a new register, as the code for an assignment does.
func accumulate(b *Builder, sum, x Reg) {
	next := b.New(Vec32)
	b.Emit(Inst{Op: vpaddq.Sized(32), Reg: next, V: x, RM: b.clone(sum)})
	b.Copy(sum, next)
}

func TestHotLoopHasOnlyItsOwnInstructions(t *testing.T) {
	b := NewBuilder(200, false, 0)
	var idle []Reg
	for n := range 30 {
		idle = append(idle, b.clone(vectorConstant(b, 100+n)), b.clone(b.Int(int64(100+n))))
	}
	sum := b.clone(vectorConstant(b, 0))
	count(b, 5, func(Reg) {
		count(b, 10, func(i Reg) {
			for n := range 6 {
				x := b.New(Vec32)
				b.Emit(Inst{Op: vpsubq.Sized(32), Reg: x, V: vectorConstant(b, n), Mem: Mem{Base: b.Param(General, n), Index: i}})
				accumulate(b, sum, x)
			}
			b.Rare(Overflow, func() {
				for _, r := range idle {
					output(b, 8, b.clone(r))
				}
			})
			b.Trap(Sign, 1, i)
			b.Poll()
		})
	})
	for _, r := range append(idle, sum) {
		output(b, 8, r)
	}
	lines := turn(t, b)
	assert.Len(t, lines, 6*2+2+2+3, strings.Join(lines, "\n"))
	assert.Zero(t, matches(lines, "rbp|rip"))
}

func TestCrowdedLoopReadsInvariantsInPlace(t *testing.T) {
	const invariants = 40
	b := NewBuilder(8, false, 0)
	var xs []Reg
	for n := range invariants / 2 {
		xs = append(xs, vectorConstant(b, n), b.clone(vectorConstant(b, 100+n)))
	}
	sum := b.clone(vectorConstant(b, 0))
	count(b, 10, func(Reg) {
		for _, x := range xs {
			accumulate(b, sum, x)
		}
	})
	output(b, 0, sum)
	lines := turn(t, b)
	assert.Len(t, lines, invariants+3, strings.Join(lines, "\n"))
	assert.LessOrEqual(t, matches(lines, "rbp|rip"), invariants-14)
}

func TestValuesAreStoredOnceAndTheirSlotsReused(t *testing.T) {
	const values = 20
	frameWords := func(rounds int) int {
		b := NewBuilder(8, false, 0)
		for range rounds {
			var xs []Reg
			for range values {
				xs = append(xs, b.New(General))
				b.Emit(Inst{Op: loads[General], Reg: xs[len(xs)-1], Mem: Mem{Disp: 8}})
			}
			for _, x := range slices.Repeat(xs, 5) {
				b.Emit(Inst{Op: stores[General], Reg: x, Mem: Mem{Base: x}})
			}
		}
		p := b.Finish()
		assert.LessOrEqual(t, matches(disassemble(t, p.Image[:p.TextBytes]), `^mov \[rbp`), values*rounds)
		return p.frame.words
	}
	assert.Equal(t, frameWords(1), frameWords(10))
}

func TestPoolKeepsEqualDataOnce(t *testing.T) {
	b := NewBuilder(0, false, 0)
	small, large := b.Pool([]byte{1}), b.Pool(make([]byte, 100))
	assert.Equal(t, small, b.Pool([]byte{1}))
	assert.EqualValues(t, cacheLine, large.Disp)
	assert.Equal(t, b.Int(7), b.Constant(General, []byte{7}))
	assert.NotEqual(t, b.Int(7), b.Constant(Vec8, []byte{7}))
}

// writeKernel adds loops of about 250 instructions each, with a trap and a skip in every 50.
func writeKernel(instructions int) *Builder {
	b := NewBuilder(32, false, instructions)
	var xs [20]Reg
	for i := range xs {
		xs[i] = vectorConstant(b, i)
	}
	operate := func(i Reg, n int) {
		for k := range n {
			in := Inst{Op: vpaddq.Sized(32), Reg: b.New(Vec32), V: xs[k*7%len(xs)], RM: xs[k*3%len(xs)]}
			if k%4 == 0 {
				in.RM, in.Mem = 0, Mem{Base: b.Param(General, k%16), Index: i, Disp: int32(k)}
			}
			b.Emit(in)
			xs[k%len(xs)] = in.Reg
		}
	}
	count(b, 10, func(Reg) {
		for len(b.steps) < instructions {
			count(b, 10, func(i Reg) {
				for range 5 {
					operate(i, 35)
					b.Trap(Sign, 1, i)
					b.If(Equal, func() { operate(i, 8) })
				}
			})
		}
	})
	return b
}

func BenchmarkAssemble(b *testing.B) {
	for _, instructions := range []int{1000, 50_000} {
		b.Run(fmt.Sprint("instructions=", instructions), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				writeKernel(instructions).Finish()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*instructions), "ns/instruction")
		})
	}
}
