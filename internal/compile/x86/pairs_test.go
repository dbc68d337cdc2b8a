//go:build unix

package x86

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/kernel"
)

// loopOverPairs returns a kernel that reads the first half of some memory and writes the second, mostly at every second lane.
func loopOverPairs(r *rand.Rand, t ir.Type, half int) *ir.Program {
	var b ir.Builder
	memory, lanes := b.NewParam("memory", ir.Int64), pick(r, 2, 4, 8, 8, 16, 16)
	ramp := b.Convert(t, b.Emit(ir.Instr{Op: ir.Iota, Type: ir.Int32, Lanes: lanes}))
	b.For("i", b.Int(0), b.Int(2), 1, func(i *ir.Instr) {
		index := b.Do(ir.Mul, i, b.Int(int64(3*lanes*t.Size())))
		place := func(start, stride, field int) *ir.Attr {
			return &ir.Attr{Scale: 1, Step: stride * t.Size(), Offset: start + field*t.Size()}
		}
		var values []*ir.Instr
		for field := range 1 + r.IntN(4) {
			stride := pick(r, 1, 2, 2, 2, 2, 2, 2, 3)
			values = append(values, b.Emit(ir.Instr{Op: ir.Read, Type: t, Lanes: lanes, Attr: place(0, stride, field)}, memory, index))
		}
		for range r.IntN(4) {
			x, y := pick(r, values...), pick(r, values...)
			values = append(values, pick(r,
				b.Do(ir.Sub, x, y),
				b.Do(ir.Select, b.Do(ir.Lt, x, y), y, b.Splat(b.Convert(t, i), lanes)),
				b.Convert(t, b.Convert(pick(r, numbers...), x)),
				b.Do(ir.Add, x, pick(r, ramp, y, b.Splat(b.Emit(ir.Instr{Op: ir.Lane, Type: t, Attr: &ir.Attr{N: 1}}, y), lanes))),
			))
		}
		for field := range 1 + r.IntN(2) {
			b.Emit(ir.Instr{Op: ir.Write, Lanes: lanes, Attr: place(half, pick(r, 1, 2, 2), field)}, pick(r, values...), memory, index)
		}
	})
	return b.Finish()
}

func TestTwistedLoopsKeepTheirLanes(t *testing.T) {
	atEachLevel(t, func(t *testing.T, level kernel.Level) {
		const kernels, half = 2000, 1024
		r, memory, twisted := rand.New(rand.NewPCG(8, 8)), newMemory(2*half), 0
		for range kernels {
			of := pick(r, ir.Float32, ir.Float64, ir.Int32, ir.Uint64, ir.Int16)
			p := loopOverPairs(r, of, half)
			s := selector{survey: newSurvey(p)}
			twisted += int(bit(s.twists(p.Loops()[0])))
			scramble(r, memory, of)
			agree(t, p, compile(t, p, level), memory, addressOf(memory))
		}
		assert.Greater(t, twisted, kernels/10)
	})
}
