package maths

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/compile/interp"
	"github.com/strided/strided/internal/compile/ir"
)

// function is an operation. An exponent makes it Pow with that constant.
type function struct {
	op       ir.Op
	exponent *float64
}

func powerOf(exponent float64) function { return function{ir.Pow, &exponent} }

func (f function) String() string {
	if f.exponent != nil {
		return fmt.Sprintf("pow(x,%v)", *f.exponent)
	}
	return f.op.String()
}

// point is the arguments of a function, which may ignore y.
type point struct{ x, y float64 }

func (f function) expand(b *ir.Builder, x, y *ir.Instr) *ir.Instr {
	if f.exponent != nil {
		y = b.FloatLike(x, *f.exponent)
	}
	if f.op == ir.Pow || !f.op.Approximate() {
		return Expand(b, f.op, x, y)
	}
	return Expand(b, f.op, x)
}

// kernel returns one that puts f in the place of x, for some points. Lanes past the last hold garbage.
func (f function) kernel(lanes int) *ir.Program {
	var b ir.Builder
	base, count := b.NewParam("base", ir.Int64), b.NewParam("count", ir.Int64)
	b.For("i", b.Int(0), count, lanes, func(i *ir.Instr) {
		where := []*ir.Instr{base, b.Do(ir.Add, i, i)}
		if lanes > 1 {
			lane := b.Emit(ir.Instr{Op: ir.Iota, Type: ir.Int64, Lanes: lanes})
			where = append(where, b.Do(ir.Lt, lane, b.Splat(b.Do(ir.Sub, count, i), lanes)))
		}
		read := func(offset int) *ir.Instr {
			return b.Emit(ir.Instr{Op: ir.Read, Type: ir.Float64, Lanes: lanes, Attr: &ir.Attr{Offset: offset, Scale: 8, Step: 16}}, where...)
		}
		result := f.expand(&b, read(0), read(8))
		b.Emit(ir.Instr{Op: ir.Write, Lanes: lanes, Attr: &ir.Attr{Scale: 8, Step: 16}}, slices.Insert(where, 0, result)...)
	})
	return b.Finish()
}

func (f function) run(t *testing.T, lanes int, points []point) []float64 {
	t.Helper()
	memory := interp.Region{Writable: true}
	for _, p := range points {
		memory.Bytes = binary.NativeEndian.AppendUint64(memory.Bytes, math.Float64bits(p.x))
		memory.Bytes = binary.NativeEndian.AppendUint64(memory.Bytes, math.Float64bits(p.y))
	}
	_, err := interp.Kernel(f.kernel(lanes), []uint64{memory.Address(), uint64(len(points))}, []interp.Region{memory})
	require.NoError(t, err)
	results := make([]float64, len(points))
	for i := range results {
		results[i] = math.Float64frombits(binary.NativeEndian.Uint64(memory.Bytes[16*i:]))
	}
	return results
}

// bitsOf makes all NaNs the same.
func bitsOf(x float64) uint64 {
	if math.IsNaN(x) {
		x = math.NaN()
	}
	return math.Float64bits(x)
}

var constantExponents = []float64{0, 1, 2, 3, 4, -1, 0.5, 1.5, -0.5, -1.5, 5, -2, 1.4}

func allFunctions() (all []function) {
	for op := ir.MathMin; op <= ir.Tanh; op++ {
		all = append(all, function{op: op})
	}
	for _, exponent := range constantExponents {
		all = append(all, powerOf(exponent))
	}
	return all
}

var specialSizes = []float64{
	0, math.SmallestNonzeroFloat64, leastNormal / 2, leastNormal, 1e-210, 1e-20, 0.5, 1 - 0x1p-53, 1, 1 + 0x1p-52, 1.5, 2, 3, 20,
	708.5, 709.78, 709.79, 745.13, 745.14, 1075, hugeAngle, 1<<52 + 1, 1<<53 - 1, 1 << 53, 1e22, 1e210, math.MaxFloat64, math.Inf(1), math.NaN(),
}

// specialPoints returns all pairs of special values, or each once if f ignores y.
func (f function) specialPoints() (points []point) {
	var values []float64
	for _, size := range specialSizes {
		values = append(values, size, -size)
	}
	for _, x := range values {
		switch {
		case f.exponent != nil:
			points = append(points, point{x, *f.exponent})
		case f.op.Approximate() && f.op != ir.Pow:
			points = append(points, point{x, 1})
		default:
			for _, y := range values {
				points = append(points, point{x, y})
			}
		}
	}
	return points
}

func TestSpecialCasesArePackageMaths(t *testing.T) {
	isSpecial := func(x float64) bool { return x == 0 || math.IsInf(x, 0) || math.IsNaN(x) }
	for _, f := range allFunctions() {
		points := f.specialPoints()
		for i, got := range f.run(t, 4, points) {
			p := points[i]
			want := math.Float64frombits(ir.Eval(f.op, ir.Float64, ir.Float64, math.Float64bits(p.x), math.Float64bits(p.y), 0))
			if f.op.Approximate() && !isSpecial(p.x) && !isSpecial(p.y) && !math.IsNaN(want) {
				exact := f.exact(p)
				require.Less(t, ulps(got, exact), 2.0, "%v of %v is %v", f, p, got)
				want = rounded(exact)
				if !isSpecial(want) {
					continue
				}
			}
			require.Equal(t, bitsOf(want), bitsOf(got), "%v of %v is %v, not %v", f, p, got, want)
		}
	}
}

func TestResultsDependOnNeitherLanesNorNeighbours(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, f := range allFunctions() {
		points := f.specialPoints()
		for range len(points) + 1 {
			points = append(points, point{8 * random.Float64(), 8 * random.NormFloat64()})
		}
		random.Shuffle(len(points), func(i, j int) { points[i], points[j] = points[j], points[i] })
		points = points[:min(len(points), 501)]
		alone := f.run(t, 1, points)
		for _, lanes := range []int{2, 16} {
			for i, got := range f.run(t, lanes, points) {
				require.Equal(t, bitsOf(alone[i]), bitsOf(got), "%v of %v in %d lanes", f, points[i], lanes)
			}
		}
	}
}

func TestConstantArgumentsFoldToTheSameBits(t *testing.T) {
	for _, f := range allFunctions() {
		points := []point{{0.7, 2.5}, {-3, 5}, {0, 7}, {720, 107.1}, {1e-310, -0.1}, {1e100, math.NaN()}}
		for i, want := range f.run(t, 1, points) {
			var b ir.Builder
			constant := func(x float64) *ir.Instr { return b.Const(ir.Float64, 1, math.Float64bits(x)) }
			b.Do(ir.Output, f.expand(&b, constant(points[i].x), constant(points[i].y)))
			frame := []uint64{0}
			_, err := interp.Kernel(b.Finish(), frame, nil)
			require.NoError(t, err)
			require.Equal(t, bitsOf(want), bitsOf(math.Float64frombits(frame[0])), "%v of %v", f, points[i])
		}
	}
}

// Results are to be the same on every processor, so this runs under emulation too.
func TestBitsAreRepeatable(t *testing.T) {
	hash := fnv.New64a()
	for _, f := range allFunctions() {
		var points []point
		for i := range 100 {
			points = append(points, point{math.Ldexp(float64(i-20)/7, i%3*(i-40)), float64(50-i) / 3})
		}
		for _, result := range f.run(t, 4, points) {
			hash.Write(binary.LittleEndian.AppendUint64(nil, bitsOf(result)))
		}
	}
	require.Equal(t, uint64(0x75d49b9eb59aa2ab), hash.Sum64())
}

func TestPowIsExactWhereItCanBe(t *testing.T) {
	var points []point
	var want []float64
	for base := 2.0; base < float64(*samples); base++ {
		for n, power := 1.0, base; power < 1<<53; n, power = n+1, power*base {
			points = append(points, point{base, n}, point{-base / 16, n}, point{base * base, n / 2})
			want = append(want, power, math.Ldexp(power, -4*int(n))*(1-2*math.Mod(n, 2)), power)
		}
	}
	for n := -1074; n < 1024; n++ {
		points = append(points, point{2, float64(n)})
		want = append(want, math.Ldexp(1, n))
	}
	random := rand.New(rand.NewPCG(5, 6))
	for range *samples {
		x := anySize(random)
		points = append(points, point{x, 1}, point{-x, 2}, point{x, 0.5})
		want = append(want, x, x*x, math.Sqrt(x))
	}
	for i, got := range (function{op: ir.Pow}).run(t, 8, points) {
		if got != want[i] {
			t.Fatalf("pow of %v is %v, not %v", points[i], got, want[i])
		}
	}
}

// usualLength counts the arithmetic that some functions of one argument do outside their Rare blocks.
func usualLength(functions ...function) (n int) {
	var b ir.Builder
	x, y := b.NewParam("x", ir.Float64), b.NewParam("y", ir.Float64)
	for _, f := range functions {
		b.Do(ir.Output, f.expand(&b, x, y))
	}
	for _, in := range b.Finish().Body {
		if in.Op.Pure() && len(in.Args) > 0 && in.Op != ir.Bitcast && in.Op != ir.Neg {
			n++
		}
	}
	return n
}

func TestUsualPathsAreShort(t *testing.T) {
	for op, most := range map[ir.Op]int{ir.Exp: 19, ir.Log: 24, ir.Pow: 83, ir.Sin: 31, ir.Cos: 32, ir.Tanh: 27} {
		assert.LessOrEqual(t, usualLength(function{op: op}), most, op.String())
	}
	assert.LessOrEqual(t, usualLength(function{op: ir.Sin}, function{op: ir.Cos}), 36, "Sin and Cos share their work")
	for _, exponent := range []float64{1, 2, 3, 4, -1, 0.5, 1.5, -0.5, -1.5} {
		assert.LessOrEqual(t, usualLength(powerOf(exponent)), 9, "exponent %v", exponent)
	}
}
