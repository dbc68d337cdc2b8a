//go:build unix

package x86

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/kernel"
)

// guarded returns memory between pages that fault.
func guarded(t *testing.T) []byte {
	page := os.Getpagesize()
	bytes := (memoryBytes + page - 1) / page * page
	all, err := unix.Mmap(-1, 0, bytes+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, unix.Munmap(all)) })
	memory := all[page:][:bytes]
	require.NoError(t, unix.Mprotect(memory, unix.PROT_READ|unix.PROT_WRITE))
	return memory
}

// The lanes under test lie at either end of memory. These other things are in its middle.
const (
	memoryBytes = 8192
	valuesAt    = 3072
	indicesAt   = valuesAt + 512
	maskAt      = indicesAt + 512
)

// trial is one access to memory.
type trial struct {
	ir.Instr
	index ir.Type // of a vector of indices, or Void
	mask  ir.Type // whose comparison with 0 gives the mask, or Void
}

func (c *trial) kernel() *ir.Program {
	var b ir.Builder
	memory, base, index := b.NewParam("memory", ir.Int64), b.NewParam("base", ir.Int64), b.NewParam("index", ir.Int64)
	zero := b.Int(0)
	if c.index != ir.Void {
		index = read(&b, c.index, c.Lanes, memory, zero, indicesAt)
	}
	args := []*ir.Instr{base, index}
	if c.mask != ir.Void {
		x := read(&b, c.mask, c.Lanes, memory, zero, maskAt)
		args = append(args, b.Do(ir.Ne, x, b.IntLike(x, 0)))
	}
	x := read(&b, c.Type, c.Lanes, memory, zero, valuesAt)
	if c.Op == ir.Read || c.Op == ir.Gather {
		found := b.Emit(c.Instr, args...)
		if c.mask != ir.Void {
			found = b.Do(ir.Select, args[2], found, x)
		}
		write(&b, found, memory, zero, valuesAt)
	} else {
		b.Emit(ir.Instr{Op: c.Op, Lanes: c.Lanes, Attr: c.Attr}, append([]*ir.Instr{x}, args...)...)
	}
	return b.Finish()
}

// run puts the lowest or the highest lane that takes part right beside a guard page. Indices of other lanes point into one.
func (c *trial) run(t *testing.T, r *rand.Rand, p *ir.Program, code *Code, memory []byte) {
	odds, prefix := pick(r, 0, 1, 2, 4), r.IntN(c.Lanes+1)
	var offsets []int64
	for l := range c.Lanes {
		offset, index := int64(l)*int64(c.Step), int64(r.IntN(40)-20)
		active := c.mask == ir.Void || r.IntN(4) < odds
		if c.Hint&ir.Prefix != 0 {
			active = l < prefix
		}
		if c.index != ir.Void {
			offset = index * int64(c.Scale)
			put(memory[indicesAt:], c.index, l, uint64(index+int64(1-bit(active))*math.MaxInt32/2))
		}
		if c.mask != ir.Void {
			put(memory[maskAt:], c.mask, l, bit(active))
		}
		if active {
			offsets = append(offsets, offset)
		}
	}
	origin := int64(-1000)
	if len(offsets) > 0 {
		origin = pick(r, -slices.Min(offsets), int64(len(memory)-c.Type.Size())-slices.Max(offsets))
	}
	index := int64(0)
	if c.index == ir.Void {
		index = r.Int64N(1<<40) - 1<<39
	}
	base := addressOf(memory) + uint64(origin-int64(c.Offset)-index*int64(c.Scale))
	agree(t, p, code, memory, addressOf(memory), base, uint64(index))
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// trials returns the kinds of access to some lanes of a type.
func trials(r *rand.Rand, t ir.Type, lanes int) (all []trial) {
	add := func(op ir.Op, step int, index ir.Type) {
		attr := ir.Attr{Step: step, Scale: pick(r, 1, 2, 4, 8), Offset: pick(r, 0, 64, -3, math.MaxInt32-40, math.MaxInt/3)}
		if index != ir.Void {
			attr.Scale = t.Size()
		}
		c := trial{Instr: ir.Instr{Op: op, Type: t, Lanes: lanes, Attr: &attr}, index: index}
		all = append(all, c)
		if lanes == 1 {
			return
		}
		c.mask = pick(r, integers[:4]...)
		all = append(all, c)
		if step == t.Size() {
			prefixed := attr
			prefixed.Hint = ir.Prefix
			c.Attr = &prefixed
			all = append(all, c)
		}
	}
	for stride := -5; stride <= 5; stride++ {
		add(ir.Read, stride*t.Size(), ir.Void)
		add(ir.Write, stride*t.Size(), ir.Void)
	}
	add(ir.Read, t.Size()+3, ir.Void)
	add(ir.Write, t.Size()+3, ir.Void)
	for _, index := range []ir.Type{ir.Int32, ir.Int64} {
		for _, op := range []ir.Op{ir.Gather, ir.Scatter, ir.ScatterAdd} {
			if t != ir.Bool || op != ir.ScatterAdd {
				add(op, 0, index)
			}
		}
	}
	return all
}

// scramble fills memory with values of a type, none of which is NaN.
func scramble(r *rand.Rand, memory []byte, t ir.Type) {
	for i := range len(memory) / t.Size() {
		put(memory, t, i, drawBits(r, t, 64))
	}
}

func TestAccessesTouchTheirLanesOnly(t *testing.T) {
	atEachLevel(t, func(t *testing.T, level kernel.Level) {
		r := rand.New(rand.NewPCG(3, 3))
		memory := guarded(t)
		start := make([]byte, len(memory))
		for _, of := range []ir.Type{ir.Bool, ir.Uint8, ir.Int16, ir.Int32, ir.Uint64, ir.Float32, ir.Float64} {
			scramble(r, start, of)
			for _, lanes := range someLanes(r, len(laneCounts)) {
				for _, c := range trials(r, of, lanes) {
					p := c.kernel()
					code := compile(t, p, level)
					for range 8 {
						copy(memory, start)
						c.run(t, r, p, code, memory)
					}
				}
			}
		}
	})
}

func TestStepsOfMoreThan32Bits(t *testing.T) {
	atEachLevel(t, func(t *testing.T, level kernel.Level) {
		r := rand.New(rand.NewPCG(4, 4))
		memory := guarded(t)
		for _, of := range integers[:4] {
			for _, op := range []ir.Op{ir.Read, ir.Write} {
				// One lane takes part at a time, since the others are far from any memory.
				c := trial{Instr: ir.Instr{Op: op, Type: of, Lanes: 8, Attr: &ir.Attr{Scale: 1, Step: math.MaxInt >> 20}}, mask: ir.Int8}
				p := c.kernel()
				code := compile(t, p, level)
				for lane := range uint64(8) {
					scramble(r, memory, of)
					put(memory[maskAt:], ir.Uint64, 0, 1<<(8*lane))
					agree(t, p, code, memory, addressOf(memory), addressOf(memory)-lane*uint64(c.Step), 0)
				}
			}
		}
	})
}

func TestStreamedWrites(t *testing.T) {
	atEachLevel(t, func(t *testing.T, level kernel.Level) {
		r := rand.New(rand.NewPCG(7, 7))
		memory := guarded(t)
		for _, of := range []ir.Type{ir.Uint8, ir.Float64} {
			for _, lanes := range laneCounts {
				c := trial{Instr: ir.Instr{Op: ir.Write, Type: of, Lanes: lanes, Attr: &ir.Attr{Scale: 1, Step: of.Size(), Hint: ir.Stream}}}
				p := c.kernel()
				scramble(r, memory, of)
				c.run(t, r, p, compile(t, p, level), memory)
			}
		}
	})
}

func TestWritesThatFillEachOthersGaps(t *testing.T) {
	atEachLevel(t, func(t *testing.T, level kernel.Level) {
		r := rand.New(rand.NewPCG(5, 5))
		memory := guarded(t)
		for _, of := range []ir.Type{ir.Uint8, ir.Int16, ir.Float32, ir.Int64} {
			for _, lanes := range laneCounts[1:] {
				for fields := 2; fields <= maxStride; fields++ {
					var b ir.Builder
					from, to := b.NewParam("from", ir.Int64), b.NewParam("to", ir.Int64)
					var values []*ir.Instr
					for field := range fields {
						values = append(values, read(&b, of, lanes, from, b.Int(int64(field*lanes)), 0))
					}
					for _, field := range r.Perm(fields) {
						attr := ir.Attr{Scale: 1, Step: fields * of.Size(), Offset: field * of.Size()}
						b.Emit(ir.Instr{Op: ir.Write, Lanes: lanes, Attr: &attr}, b.Do(ir.Neg, values[field]), to, b.Int(0))
					}
					p := b.Finish()
					require.Len(t, newSurvey(p).fields, 1)
					scramble(r, memory, of)
					agree(t, p, compile(t, p, level), memory, addressOf(memory), addressOf(memory[len(memory)-fields*lanes*of.Size():]))
				}
			}
		}
	})
}

func TestReadsOfFieldsShareTheirLoads(t *testing.T) {
	atEachLevel(t, func(t *testing.T, level kernel.Level) {
		r := rand.New(rand.NewPCG(6, 6))
		memory := guarded(t)
		for _, of := range []ir.Type{ir.Uint8, ir.Int16, ir.Float32, ir.Int64} {
			for _, lanes := range laneCounts[1:] {
				for stride := 2; stride <= maxStride; stride++ {
					var b ir.Builder
					from, to := b.NewParam("from", ir.Int64), b.NewParam("to", ir.Int64)
					fields := r.Perm(stride)[:2+r.IntN(stride-1)]
					var values []*ir.Instr
					for _, field := range fields {
						attr := ir.Attr{Scale: 1, Step: stride * of.Size(), Offset: (field - slices.Min(fields)) * of.Size()}
						values = append(values, b.Emit(ir.Instr{Op: ir.Read, Type: of, Lanes: lanes, Attr: &attr}, from, b.Int(0)))
					}
					for i, x := range values {
						write(&b, x, to, b.Int(int64(i*lanes)), 0)
					}
					p := b.Finish()
					require.Len(t, newSurvey(p).recent, 1)
					span := ((lanes-1)*stride + slices.Max(fields) - slices.Min(fields) + 1) * of.Size()
					code := compile(t, p, level)
					for _, start := range []int{0, len(memory) - span} {
						scramble(r, memory, of)
						agree(t, p, code, memory, addressOf(memory[start:]), addressOf(memory[valuesAt:]))
					}
				}
			}
		}
	})
}
