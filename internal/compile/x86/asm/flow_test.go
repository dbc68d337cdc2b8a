package asm

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func (a *author) statement(depth int) {
	const deepest, mostLoops = 6, 4
	a.budget--
	switch n := a.IntN(60); {
	case n < 4 && depth < deepest:
		a.skip(depth)
	case n < 7 && depth < deepest && a.loops < mostLoops:
		a.loop(depth)
	case n == 7 && a.loops > 0:
		a.leave()
	case n == 8:
		a.Poll()
	case n == 9:
		a.trap()
	case n < 35:
		a.scalar()
	default:
		a.quiet()
	}
}

// nested returns the oracle's side of what write adds, after which the same registers are visible as before.
func (a *author) nested(write func()) block {
	outer, visible := a.block, a.visible
	for c := range a.visible {
		a.visible[c] = slices.Clone(visible[c])
	}
	a.block = nil
	write()
	inner := a.block
	a.block, a.visible = outer, visible
	return inner
}

func (a *author) statements(depth int) {
	for range a.IntN([]int{3, 8, 30}[a.IntN(3)]) {
		if a.budget > 0 {
			a.statement(depth + 1)
		}
	}
}

// test sets the flags by some bits of a register, and returns whether those were all zero.
// Instructions follow, for which the allocator must keep the flags.
func (a *author) test(r Reg, mask int32) (zero *bool) {
	zero = new(bool)
	a.Emit(Inst{Op: testImm, RM: r, Imm: mask})
	a.do(func(m *oracle) { *zero = m.word(r)&uint64(mask) == 0 })
	for range a.IntN(3) {
		a.quiet()
	}
	return zero
}

// when adds an If or a Rare that runs if some bits of a register are zero.
func (a *author) when(r Reg, mask int32, write func()) {
	zero := a.test(r, mask)
	var body block
	[]func(Cond, func()){a.If, a.Rare}[a.IntN(2)](Equal, func() { body = a.nested(write) })
	a.do(func(m *oracle) {
		if *zero {
			body.run(m)
		}
	})
}

// skip makes a value in one skip, and may read it in another that has the same condition.
func (a *author) skip(depth int) {
	condition, mask := a.clone(a.source(General)), int32(1)<<a.IntN(8)
	var made Reg
	a.when(condition, mask, func() {
		made = a.clone(a.source(General))
		a.statements(depth)
		a.add(made, a.source(General))
		if a.loops > 0 && a.IntN(8) == 0 {
			a.Exit(Always)
			a.do(func(m *oracle) { m.leaving = true })
		}
	})
	if a.IntN(2) == 0 {
		a.statements(depth)
		a.when(condition, mask, func() { a.add(a.variable(General), made) })
	}
}

func (a *author) leave() {
	zero := a.test(a.source(General), 3)
	a.Exit(Equal)
	a.do(func(m *oracle) { m.leaving = *zero })
}

func (a *author) loop(depth int) {
	left := a.clone(a.constantOf(General, [8]uint64{1 + a.Uint64N(3)}))
	a.fixed[left] = true
	a.offer(left)
	again := []Cond{NotEqual, NotEqual, Always, Never}[a.IntN(4)]
	var body block
	var made Reg
	a.loops++
	a.Loop(func() Cond {
		body = a.nested(func() {
			made = a.clone(a.source(General))
			a.statements(depth)
			a.immediate(addImm, left, -1, func(x, y uint64) uint64 { return x + y })
			a.quiet()
			a.do(func(m *oracle) { m.leaving = m.word(left) == 0 || again == Never })
			if again == Always {
				a.Exit(Equal)
				a.statements(depth)
			}
		})
		return again
	})
	a.loops--
	a.do(func(m *oracle) {
		for !m.leaving && !m.trapped {
			body.run(m)
		}
		m.leaving = false
	})
	a.offer(made)
}

// trap adds a Trap that is seldom reached, even where a register holds a small number.
func (a *author) trap() {
	condition, site := a.clone(a.source(General)), a.IntN(100)
	a.immediate(xorImm, condition, 0x6b, func(x, y uint64) uint64 { return x ^ y })
	trapIf := func(c Cond, met *bool, value Reg) {
		a.Trap(c, site, value)
		a.do(func(m *oracle) {
			if c == Always || *met {
				m.trapped, m.site, m.value = true, site, int64(m.word(value))
			}
		})
	}
	if a.IntN(2) == 0 {
		a.when(condition, 0x7f, func() { trapIf(Always, nil, a.source(General)) })
		return
	}
	zero := a.test(condition, 0x7f)
	trapIf(Equal, zero, a.source(General))
}

func TestRandomProgramsMatchTheModel(t *testing.T) {
	for _, avx512 := range []bool{false, true} {
		t.Run(fmt.Sprint("avx512=", avx512), func(t *testing.T) {
			if !canRun(avx512) {
				t.Skip("this machine cannot run the code")
			}
			rapid.Check(t, func(rt *rapid.T) {
				seed := rapid.Uint64().Draw(rt, "seed")
				a := newAuthor(seed, avx512, rapid.SampledFrom([]int{5, 30, 100, 300, 1500}).Draw(rt, "statements"))
				code := load(t, a.Builder)
				random := rand.New(rand.NewPCG(seed, 1))
				for range 3 {
					frame := make([]uint64, code.FrameWords())
					for i := range frame {
						frame[i] = random.Uint64()
					}
					want := a.run(frame[:paramWords+outputWords])
					trapped, site, value := code.run(frame, alwaysPause())
					require.Equal(rt, []any{want.trapped, want.site, want.value}, []any{trapped, site, value})
					require.Equal(rt, want.frame, frame[:len(want.frame)])
				}
			})
		})
	}
}

func TestMisusePanics(t *testing.T) {
	for want, misuse := range map[string]func(b *Builder){
		"asm: a copy between different kinds of register":         func(b *Builder) { b.Copy(b.New(Vec16), b.Int(1)) },
		"asm: an operand is missing, or is read-only and written": func(b *Builder) { b.Emit(Inst{Op: addImm, RM: b.Int(1)}) },
		"asm: an Exit outside any Loop":                           func(b *Builder) { b.Exit(Always) },
	} {
		assert.PanicsWithValue(t, want, func() {
			b := NewBuilder(1, false, 0)
			misuse(b)
			b.Finish()
		})
	}
}
