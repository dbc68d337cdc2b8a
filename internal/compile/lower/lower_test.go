package lower

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided/internal/compile/depend"
	"github.com/strided/strided/internal/compile/interp"
	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/compile/x86"
	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/model"
)

func TestMain(m *testing.M) { model.Main(m) }

var (
	narrowTarget = Target{VectorBytes: 32, Registers: 16, Overlap: 60}
	wideTarget   = Target{VectorBytes: 64, Registers: 32, Overlap: 60, CheapMasks: true, CheapMax: true}
)

// trial is a nest with the arguments of one call.
type trial struct {
	nest   *Nest
	types  []ir.Type
	views  []*mem.Desc
	blocks [][]byte // in which the views lie
	params []uint64
	shape  Shape
}

// lay adds an operand, whose axes lie in memory in some order, the fastest first.
func (c *trial) lay(t ir.Type, extents, order []int, gap int, value func() uint64) {
	d := &mem.Desc{Elem: &mem.Type{Size: t.Size(), Align: t.Size()}}
	model.Must(0, d.SetExtents(extents))
	pitch := t.Size() * max(gap, 1)
	for _, axis := range order {
		if axis < d.Rank {
			d.Pitch[axis] = pitch
			pitch *= extents[axis] + max(gap-1, 0)
		}
	}
	block := mem.BytesAt(mem.Zeroed(pitch+8), pitch+8)
	for at := 0; at < pitch; at += t.Size() {
		putBits(block[at:], t, value())
	}
	if gap == 0 {
		d.Pitch[0] = -d.Pitch[0]
	}
	d.Place(mem.Start(block))
	c.types, c.views, c.blocks = append(c.types, t), append(c.views, d), append(c.blocks, block)
}

func randomTrial(random *rand.Rand, target Target) *trial {
	rank := oneOf(random, 1, 1, 2, 2, 2, 3)
	size := 3 + random.IntN([]int{1: 150, 2: 36, 3: 9}[rank])
	if random.IntN(5) == 0 {
		size = []int{1: 128, 2: 32, 3: 8}[rank]
	}
	p, types := randomNest(random, rank)
	c := &trial{nest: Prepare(p), params: make([]uint64, len(p.Params))}
	c.params[0], c.params[1] = uint64(size), uint64(random.IntN(4)-1)
	for i, result := range p.Results {
		c.params[result.Args[0].N] = ir.Identity(c.nest.foldOf(i), result.Type)
	}
	order := random.Perm(rank)
	for operand, o := range p.Operands {
		t, extents, gap := types[operand], slices.Repeat([]int{size}, o.Rank), oneOf(random, 1, 1, 1, 1, 1, 1, 0, 2, 3)
		value := func() uint64 { return randomBits(random, t) }
		switch operand {
		case pointers:
			value = func() uint64 { return uint64(random.IntN(min(size, 120))) }
		case smallTable:
			extents, gap = []int{tableLength}, 1
		case totals:
			value = func() uint64 { return 0 }
		}
		c.lay(t, extents, order, gap, value)
	}
	c.plan(target)
	if random.IntN(2) == 0 {
		c.shape.Order = random.Perm(len(c.shape.Order))
	}
	c.vary(random)
	return c
}

func randomBits(random *rand.Rand, t ir.Type) uint64 {
	switch {
	case t.IsFloat() && random.IntN(20) == 0:
		return t.FloatBits(model.Awkward[float64](random))
	case t.IsFloat():
		return t.FloatBits(random.NormFloat64() * 10)
	case random.IntN(2) == 0:
		return t.Wrap(random.Uint64())
	}
	return uint64(random.IntN(20))
}

// plan gives the trial the shape of its call, with the axes in the order of the source.
func (c *trial) plan(target Target) {
	loops := depend.Concrete(c.nest.program, &depend.Facts{Params: c.params}).Loops
	c.shape = Shape{Target: target, Loops: loops, Guesses: new(Guesser).Guess(c.nest, c.params)}
	for axis := range c.nest.Axes(loops, false) {
		c.shape.Order = slices.Insert(c.shape.Order, 0, axis)
	}
	for _, view := range c.views {
		c.shape.Pitch = append(c.shape.Pitch, view.Pitch)
	}
}

// vary changes what a shape is free to say: wrong guesses, unknown pitches, streaming and staggering.
func (c *trial) vary(random *rand.Rand) {
	wrongGuesses, anyPitches, streams := random.IntN(4) == 0, random.IntN(4) == 0, random.IntN(3) == 0
	for i, in := range c.nest.guessed {
		switch g := &c.shape.Guesses[i]; {
		case in.Op == ir.For && random.IntN(2) == 0:
			*g = oneOf(random, turnClasses[:]...)
		case in.Op == ir.For || !wrongGuesses:
		case in.Op == ir.Div || in.Op == ir.Rem || in.Op == ir.And:
			*g = oneOf(random, noGuess, quotientZero, quotientZero+1)
		default:
			*g = oneOf(random, noGuess, less, greater)
		}
	}
	c.shape.Prefetch = random.IntN(2) == 0
	c.shape.Target.Overlap *= random.IntN(2)
	if random.IntN(4) == 0 {
		clear(c.nest.facts(c.shape.Guesses)[:offsetFacts]) // which says nothing
	}
	for operand, view := range c.views {
		if anyPitches {
			c.shape.Pitch[operand][random.IntN(view.Rank)] = AnyPitch
		}
		if skew := int(uintptr(view.Origin) % kernel.Line); streams && c.nest.Uses[operand].Read {
			c.shape.Skew = append(c.shape.Skew, -1)
		} else if streams {
			c.shape.Skew = append(c.shape.Skew, skew)
		}
	}
}

// frame returns the words for a kernel, and whether the box has points.
func (c *trial) frame(words int) (frame []uint64, ok bool) {
	block := make([]uint64, words+8)
	frame = block[-uintptr(unsafe.Pointer(&block[0]))%64/8:][:words]
	copy(frame, c.params)
	for operand, view := range c.views {
		at := c.nest.Frame.Operands[operand]
		frame[at] = uint64(uintptr(view.Origin))
		for i, n := range slices.Concat(view.Extents(), view.Pitches()) {
			frame[at+1+i] = uint64(n)
		}
	}
	for axis, loop := range c.nest.loops[:len(c.shape.Order)] {
		lo, hi := c.evaluate(loop.Args[0]), c.evaluate(loop.Args[1])
		frame[c.nest.Frame.Box+2*axis], frame[c.nest.Frame.Box+2*axis+1] = lo, hi
		if int64(lo) >= int64(hi) {
			return nil, false
		}
	}
	return frame, true
}

func (c *trial) evaluate(in *ir.Instr) uint64 {
	switch in.Op {
	case ir.Const:
		return in.Bits
	case ir.Param:
		return c.params[in.N]
	}
	return ir.Eval(in.Op, in.Type, in.Type, c.evaluate(in.Args[0]), c.evaluate(in.Args[1]), 0)
}

// ending is what a call leaves behind. All NaNs are made one.
type ending struct {
	panicked bool
	results  []uint64
	blocks   [][]byte
}

// ending runs a call, and then puts the memory back as it was.
func (c *trial) ending(run func() (results []uint64, panicked bool)) (e ending) {
	var before [][]byte
	for _, block := range c.blocks {
		before = append(before, slices.Clone(block))
	}
	results, panicked := run()
	for i, block := range c.blocks {
		e.blocks = append(e.blocks, withOneNaN(block, c.types[i]))
		copy(block, before[i])
	}
	if panicked {
		return ending{panicked: true}
	}
	for i, result := range c.nest.program.Results {
		if result.Type.IsFloat() && math.IsNaN(result.Type.Float(results[i])) {
			results[i] = 1
		}
		e.results = append(e.results, results[i])
	}
	return e
}

func requireSame(t require.TestingT, want, got ending) {
	require.Equal(t, want.panicked, got.panicked, "panicked")
	require.Equal(t, want.results, got.results, "results")
	require.Equal(t, want.blocks, got.blocks, "memory")
}

func withOneNaN(block []byte, t ir.Type) []byte {
	block = slices.Clone(block)
	for at := 0; t.IsFloat() && at < len(block); at += t.Size() {
		if math.IsNaN(t.Float(bitsAt(block[at:], t))) {
			putBits(block[at:], t, 1)
		}
	}
	return block
}

func bitsAt(cell []byte, t ir.Type) uint64 {
	if t.Size() == 4 {
		return uint64(binary.NativeEndian.Uint32(cell))
	}
	return binary.NativeEndian.Uint64(cell)
}

func putBits(cell []byte, t ir.Type, bits uint64) {
	switch t.Size() {
	case 1:
		cell[0] = byte(bits)
	case 2:
		binary.NativeEndian.PutUint16(cell, uint16(bits))
	case 4:
		binary.NativeEndian.PutUint32(cell, uint32(bits))
	default:
		binary.NativeEndian.PutUint64(cell, bits)
	}
}

func (c *trial) plainEnding(t require.TestingT) ending {
	return c.ending(func() ([]uint64, bool) {
		results, err := interp.Nest(c.nest.program, c.views, c.params)
		if err != nil {
			require.ErrorAs(t, err, new(*interp.Panic))
		}
		return results, err != nil
	})
}

func (c *trial) interpret(t require.TestingT, k *ir.Program, frame []uint64) interp.Outcome {
	var regions []interp.Region
	for operand, view := range c.views {
		regions = append(regions, interp.Regions(view, c.nest.changes(operand, false))...)
	}
	outcome, err := interp.Kernel(k, frame, regions)
	require.NoError(t, err)
	return outcome
}

func TestKernelsDoWhatTheirNestsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := model.Random(t)
		c := randomTrial(random, oneOf(random, narrowTarget, wideTarget))
		frame, ok := c.frame(c.nest.Frame.Words)
		if !ok {
			return
		}
		t.Log(c.nest.program, c.params, c.shape)
		k := c.nest.Kernel(&c.shape)
		t.Log(k)
		got := c.ending(func() ([]uint64, bool) {
			outcome := c.interpret(t, k, frame)
			return frame[c.nest.Frame.Results:], outcome.Trapped
		})
		requireSame(t, c.plainEnding(t), got)
	})
}

func TestKernelsRunAsMachineCode(t *testing.T) {
	model.AtEveryLevel(t, func(t *testing.T) {
		if !x86.Available() {
			t.Skip("no machine code at this level")
		}
		target := map[kernel.Level]Target{kernel.AVX2: narrowTarget, kernel.AVX512: wideTarget}[kernel.Current()]
		rapid.Check(t, func(t *rapid.T) {
			c := randomTrial(model.Random(t), target)
			t.Log(c.nest.program, c.params, c.shape)
			k := c.nest.Kernel(&c.shape)
			t.Log(k)
			code, err := x86.Compile(k, kernel.Current())
			require.NoError(t, err)
			frame, ok := c.frame(max(code.FrameWords(), c.nest.Frame.Words))
			if !ok {
				return
			}
			got := c.ending(func() ([]uint64, bool) {
				trapped, _, _ := code.Run(frame)
				return frame[c.nest.Frame.Results:], trapped
			})
			requireSame(t, c.plainEnding(t), got)
		})
	})
}
