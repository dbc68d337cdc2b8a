package lower

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/compile/interp"
	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/model"
)

// squareTrial returns a call of a nest over float64 views in the Right layout, whose parameter n is every extent.
func squareTrial(n int, declarations, body string) *trial {
	p := model.Must(ir.Parse("version 1\n" + declarations + "\nparam n int64\n" + body + "\n"))
	c := &trial{nest: Prepare(p), params: slices.Repeat([]uint64{uint64(n)}, len(p.Params))}
	random := rand.New(rand.NewPCG(1, 1))
	for _, o := range p.Operands {
		c.lay(ir.Float64, slices.Repeat([]int{n}, o.Rank), []int{1, 0}, 1, func() uint64 { return randomBits(random, ir.Float64) })
	}
	c.plan(narrowTarget)
	return c
}

// overSquare returns a call of two loops around a body that reads a and writes b.
func overSquare(body string) *trial {
	return squareTrial(200, "view a rank 2\nview b rank 2", "for i from 0 below n {\nfor j from 0 below n {\n"+body+"\n}\n}")
}

// census counts the instructions of a body by op.
func census(body []*ir.Instr) map[ir.Op]int {
	counts := map[ir.Op]int{}
	for in := range ir.All(body) {
		counts[in.Op]++
	}
	return counts
}

// firstVectorLoop returns the first loop of a kernel that takes several turns at once, or nil.
func firstVectorLoop(k *ir.Program) *ir.Instr {
	for _, loop := range k.Loops() {
		if loop.Step > 1 {
			return loop
		}
	}
	return nil
}

func TestChecksLeaveTheLoops(t *testing.T) {
	c := overSquare(`left = add int64 j, -1
		right = add int64 j, 1
		x = load float64 a[i, left]
		y = load float64 a[i, right]
		w = load float64 a[0, 0]
		sum = fma float64 x, y, w
		store b[i, j], sum`)
	checked := c.nest.check(&c.shape, c.nest.choose(&c.shape))
	inside := census(checked.Loops()[0].Body)
	assert.Zero(t, inside[ir.Check])
	assert.Equal(t, 2, inside[ir.Load], "the one that never moves has left")
	assert.Equal(t, 2*2*2+2, census(checked.Body)[ir.Check], "both ends of each axis of each view, and that one")
}

func TestInteriorsAreStraight(t *testing.T) {
	for name, body := range map[string]string{
		"periodic": `next = add int64 j, 1
			k = rem int64 next, n
			x = load float64 a[i, k]`,
		"clamped": `left = add int64 j, -2
			k = max int64 left, 0
			x = load float64 a[i, k]`,
		"narrow index": `short = convert int32 j
			k = convert int64 short
			x = load float64 a[i, k]`,
		"guarded": `up = add int64 i, -1
			left = add int64 j, -1
			top = lt int64 up, 0
			side = lt int64 left, 0
			wall = or bool top, side
			open = not bool wall
			if open {
				y = load float64 a[up, left]
			}
			x = select float64 wall, 0.0, y`,
		"halved": `k = div int64 j, 2
			x = load float64 a[i, k]`,
	} {
		t.Run(name, func(t *testing.T) {
			c := overSquare(body + "\nstore b[i, j], x")
			loop := firstVectorLoop(c.nest.Kernel(&c.shape))
			require.NotNil(t, loop)
			counts := census(loop.Body)
			assert.Equal(t, 1, counts[ir.Read])
			assert.Equal(t, 1, counts[ir.Write])
			for _, op := range []ir.Op{ir.Gather, ir.Trap, ir.TrapIndex, ir.Select, ir.If, ir.Rem, ir.Div, ir.Max} {
				assert.Zero(t, counts[op], op)
			}
		})
	}
}

func TestSmallIntegersGetSmallLanes(t *testing.T) {
	c := overSquare(`x = load uint8 a[i, j]
		y = load uint8 a[i, j]+1
		wideX = convert int64 x
		wideY = convert int64 y
		sum = add int64 wideX, wideY
		mean = div int64 sum, 2
		byte = convert uint8 mean
		store b[i, j], byte`)
	c.shape.Pitch[0][1], c.shape.Pitch[1][1] = 2, 1
	loop := firstVectorLoop(c.nest.Kernel(&c.shape))
	require.NotNil(t, loop)
	for in := range ir.All(loop.Body) {
		assert.True(t, in.Lanes == 1 || in.Type.Size() <= 2, "%v of %v", in.Op, in.Type)
	}
}

func TestSmallPartnersKeepLanesNarrow(t *testing.T) {
	c := squareTrial(200, "view a rank 1\nview b rank 1\nparam amount int64", `for i from 0 below n {
		x = load uint8 a[i]
		wide = convert int64 x
		sum = add int64 wide, amount
		top = min int64 sum, 255
		byte = convert uint8 top
		store b[i], byte
	}`)
	for amount, size := range map[uint64]int{40: 2, 1 << 20: 4, 1 << 40: 8} {
		c.params = []uint64{amount, 200}
		c.plan(narrowTarget)
		c.shape.Pitch[0][0], c.shape.Pitch[1][0] = 1, 1
		body := firstVectorLoop(c.nest.Kernel(&c.shape)).Body
		least := body[slices.IndexFunc(body, func(in *ir.Instr) bool { return in.Op == ir.Min && in.Lanes > 1 })]
		assert.Equal(t, size, least.Type.Size(), amount)
	}
}

func TestStoresOfBothArmsBecomeOne(t *testing.T) {
	c := overSquare(`x = load float64 a[i, j]
		negative = lt float64 x, 0.0
		if negative {
			store b[i, j], float64 1.0
		}
		other = not bool negative
		if other {
			store b[i, j], x
		}`)
	body := firstVectorLoop(c.nest.Kernel(&c.shape)).Body
	require.Equal(t, 1, census(body)[ir.Write])
	assert.Nil(t, body[slices.IndexFunc(body, func(in *ir.Instr) bool { return in.Op == ir.Write })].Mask())
}

func TestOffsetsFromATableAreBuiltIn(t *testing.T) {
	c := squareTrial(200, "view a rank 2\nview b rank 2\nparam p int64\nparam q int64\nparam r int64\nparam s int64", `for i from 0 below n {
	for j from 0 below n {
		y0 = add int64 i, p
		x0 = add int64 j, q
		y1 = add int64 i, r
		x1 = add int64 j, s
		top = max int64 y0, 0
		left = max int64 x0, 0
		bottom = max int64 y1, 0
		right = max int64 x1, 0
		u = load float64 a[top, left]
		v = load float64 a[bottom, right]
		sum = add float64 u, v
		store b[i, j], sum
	}
	}`)
	const minusOne = math.MaxUint64
	c.params = []uint64{0, minusOne, 0, 0, 200}
	c.plan(narrowTarget)
	for _, params := range []int{0, 4} {
		k := c.checkedKernel(t)
		read := 0
		for in := range ir.All(k.Body) {
			read += number(in.Op == ir.Param && in.N < 4)
		}
		assert.Equal(t, params, read)
		c.nest.General(c.shape.Guesses)
	}
}

func TestWholeLinesAreStreamed(t *testing.T) {
	c := overSquare("x = load float64 a[i, j]\nstore b[i, j], x")
	c.shape.Skew = []int{-1, 0}
	body := firstVectorLoop(c.nest.Kernel(&c.shape)).Body
	write := body[slices.IndexFunc(body, func(in *ir.Instr) bool { return in.Op == ir.Write })]
	assert.Equal(t, ir.Stream, write.Hint)
	assert.Equal(t, 8, write.Lanes)
}

func TestKernelsPollAsTheyGo(t *testing.T) {
	c := squareTrial(2000, "view a rank 1\nview b rank 1", `for i from 0 below 4 {
		sum = var float64 0.0
		for j from 0 below n {
			x = load float64 a[j]
			fold add sum, x
		}
		total = get float64 sum
		store b[i], total
	}`)
	frame, _ := c.frame(c.nest.Frame.Words)
	outcome := c.interpret(t, c.nest.Kernel(&c.shape), frame)
	assert.Greater(t, outcome.Steps, 2000)
	assert.Less(t, outcome.Unpolled, 100)
}

func TestBriefLoopsPollWhenTheyAreLong(t *testing.T) {
	c := squareTrial(2000, "view a rank 1\nview b rank 1", `for i from 0 below 1 {
		sum = var float64 0.0
		first = load float64 b[i]
		lo = convert int64 first
		for j from lo below n {
			x = load float64 a[j]
			fold add sum, x
		}
		total = get float64 sum
		store b[i], total
	}`)
	k := c.nest.Kernel(&c.shape)
	frame, _ := c.frame(c.nest.Frame.Words)
	for _, turns := range []int{5, 2000} {
		putBits(c.blocks[1], ir.Float64, ir.Float64.FloatBits(float64(2000-turns)))
		var outcome interp.Outcome
		got := c.ending(func() ([]uint64, bool) {
			outcome = c.interpret(t, k, frame)
			return nil, outcome.Trapped
		})
		requireSame(t, c.plainEnding(t), got)
		assert.Greater(t, outcome.Steps, turns)
		assert.Less(t, outcome.Unpolled, 100)
	}
}

func TestTrapsRepeatUnlessWritesSteer(t *testing.T) {
	const gather = "x = load int64 a[i, j]\ny = load int64 a[i, x]\n"
	reads, rewrites := overSquare(gather+"store b[i, j], y").nest, overSquare(gather+"store a[i, j], y").nest
	assert.True(t, reads.Repeatable(false))
	assert.False(t, reads.Repeatable(true))
	assert.False(t, rewrites.Repeatable(false))

	const negative = "x = load float64 a[i, j]\nlow = lt float64 x, 0.0\nif low {\n"
	assert.True(t, overSquare(negative+"store a[i, j], float64 0.0\n}").nest.Repeatable(false), "the index has been checked already")
	assert.False(t, overSquare(negative+"store a[j, j], float64 0.0\n}").nest.Repeatable(false))
}

func TestGuessesIgnoreSmallChanges(t *testing.T) {
	n := overSquare("next = add int64 j, 1\nk = rem int64 next, n\nx = load float64 a[i, k]\nstore b[i, j], x").nest
	var g Guesser
	first := slices.Clone(g.Guess(n, []uint64{200}))
	assert.Equal(t, first, g.Guess(n, []uint64{20001}))
	assert.NotEqual(t, first, g.Guess(n, []uint64{5}))
	assert.Zero(t, testing.AllocsPerRun(10, func() { g.Guess(n, []uint64{300}) }))
}

func TestLoopsThatEndAtTheGreatestIndex(t *testing.T) {
	for n := 1; n < 20; n++ {
		c := squareTrial(n, "view a rank 1\nview b rank 1", `lo = sub int64 9223372036854775807, n
		for i from lo below 9223372036854775807 {
			k = sub int64 i, lo
			store b[k], 1.0
		}`)
		for _, skew := range [][]int{nil, {-1, 0}} {
			c.shape.Skew = skew
			c.shape.Guesses[0] = 32 // turns, which asks for vectors
			frame, _ := c.frame(c.nest.Frame.Words)
			requireSame(t, c.plainEnding(t), c.ending(func() ([]uint64, bool) {
				return nil, c.interpret(t, c.nest.Kernel(&c.shape), frame).Trapped
			}))
		}
	}
}

func TestHugeUnsignedBoundsAreNotModest(t *testing.T) {
	n := Prepare(model.Must(ir.Parse(`version 1
		view a rank 1
		param u uint64
		most = max uint64 u, uint64 3
		lo = convert int64 most
		for i from lo below 40 {
			store a[0], i
		}`)))
	for u, want := range map[uint64]bool{5: true, math.MaxUint64 - 4: false} {
		assert.Equal(t, want, n.facts(new(Guesser).Guess(n, []uint64{u}))[modestFact] != 0)
	}
}
