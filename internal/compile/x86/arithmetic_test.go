package x86

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/kernel"
)

// operation is an instruction of arithmetic with its types.
type operation struct {
	op     ir.Op
	result ir.Type
	args   []ir.Type
}

// operations returns all that a kernel may have.
func operations() (all []operation) {
	add := func(types []ir.Type, args int, ops ...ir.Op) {
		for _, t := range types {
			for _, op := range ops {
				o := operation{op, t, slices.Repeat([]ir.Type{t}, args)}
				if op.Compares() {
					o.result = ir.Bool
				} else if op == ir.Select {
					o.args[0] = ir.Bool
				}
				all = append(all, o)
			}
		}
	}
	logical := append([]ir.Type{ir.Bool}, integers...)
	add(numbers, 2, ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Min, ir.Max, ir.Lt, ir.Le)
	add(numbers, 1, ir.Neg)
	add(integers, 2, ir.MulHigh, ir.Rem, ir.Shl, ir.Shr)
	add(integers[:4], 1, ir.Abs)
	add(logical, 2, ir.And, ir.Or, ir.Xor)
	add(logical, 1, ir.Not)
	add(allTypes, 2, ir.Eq, ir.Ne)
	add(allTypes, 3, ir.Select)
	add(floats, 1, ir.Abs, ir.Sqrt, ir.Floor, ir.Ceil, ir.Trunc, ir.RoundToEven)
	add(floats, 3, ir.FMA)
	for _, to := range numbers {
		for _, from := range numbers {
			all = append(all, operation{ir.Convert, to, []ir.Type{from}})
			if to.Size() == from.Size() {
				all = append(all, operation{ir.Bitcast, to, []ir.Type{from}})
			}
		}
	}
	return all
}

// Memory has a column of samples for each argument, and then one for results.
const (
	samples     = 1792
	columnBytes = 8 * samples
)

// kernel returns one that applies o to the samples. It takes the arguments in constants from there, not from memory.
func (o operation) kernel(lanes int, constants map[int]uint64) *ir.Program {
	var b ir.Builder
	base := b.NewParam("base", ir.Int64)
	b.For("i", b.Int(0), b.Int(samples), lanes, func(i *ir.Instr) {
		var args []*ir.Instr
		for n, t := range o.args {
			if bits, ok := constants[n]; ok {
				args = append(args, b.Const(t, lanes, bits))
			} else {
				args = append(args, read(&b, t, lanes, base, i, n*columnBytes))
			}
		}
		write(&b, b.Emit(ir.Instr{Op: o.op, Type: o.result, Lanes: lanes}, args...), base, i, 3*columnBytes)
	})
	return b.Finish()
}

// fill writes all pairs of special values, then numbers of two sizes that take the quick paths, then any.
func (o operation) fill(r *rand.Rand, memory []byte) {
	period := 1
	for n, t := range o.args {
		values := specials(t)
		pairs := len(values) * len(values)
		for i := range samples {
			var bits uint64
			switch {
			case i < pairs:
				bits = values[i/period%len(values)]
			case i >= samples-128:
				bits = drawBits(r, t, 64)
			case i >= samples-256 && t.IsInt():
				bits = r.Uint64N(40) + 20*uint64(n)
			default:
				bits = drawBits(r, t, 51)
			}
			put(memory[n*columnBytes:], t, i, bits)
		}
		period *= len(values)
	}
}

func (o operation) check(t *testing.T, level kernel.Level, memory []byte, lanes int, constants map[int]uint64) {
	code := compile(t, o.kernel(lanes, constants), level)
	clear(memory[3*columnBytes:])
	code.Run(newFrame(code, addressOf(memory)))

	var fixed [3]bool
	var args [3]uint64
	for n, bits := range constants {
		fixed[n], args[n] = true, bits
	}
	isNaN := func(bits uint64) bool { return o.result.IsFloat() && math.IsNaN(o.result.Float(bits)) }
	for i := range samples {
		for n, t := range o.args {
			if !fixed[n] {
				args[n] = fetch(memory[n*columnBytes:], t, i)
			}
		}
		want := ir.Eval(o.op, o.result, o.args[len(o.args)-1], args[0], args[1], args[2])
		got := fetch(memory[3*columnBytes:], o.result, i)
		unspecified := (o.op == ir.Div || o.op == ir.Rem) && o.result.IsInt() && args[1] == 0
		if got != want && !unspecified && (!isNaN(got) || !isNaN(want)) {
			require.Failf(t, "wrong result", "%v in %d lanes, constants %#x: %#x gives %#x, not %#x", o, lanes, constants, args, got, want)
		}
	}
}

func TestArithmetic(t *testing.T) {
	atEachLevel(t, func(t *testing.T, level kernel.Level) {
		r := rand.New(rand.NewPCG(1, 1))
		memory := newMemory(4 * columnBytes)
		for _, o := range operations() {
			o.fill(r, memory)
			for _, lanes := range someLanes(r, len(laneCounts)) {
				o.check(t, level, memory, lanes, nil)
			}
		}
	})
}

func TestArithmeticWithConstants(t *testing.T) {
	atEachLevel(t, func(t *testing.T, level kernel.Level) {
		r := rand.New(rand.NewPCG(2, 2))
		memory := newMemory(4 * columnBytes)
		for _, o := range operations() {
			if len(o.args) == 1 || testing.Short() && r.IntN(8) > 0 {
				continue
			}
			o.fill(r, memory)
			last := len(o.args) - 1
			for _, bits := range append(specials(o.args[last]), drawBits(r, o.args[last], 64), drawBits(r, o.args[last], 16)) {
				o.check(t, level, memory, 1, map[int]uint64{last: bits})
				o.check(t, level, memory, pick(r, laneCounts[1:]...), map[int]uint64{last: bits})
				o.check(t, level, memory, pick(r, laneCounts...), map[int]uint64{last - 1: bits})
			}
		}
	})
}

// someLanes returns count of the numbers of lanes, or one in a short test.
func someLanes(r *rand.Rand, count int) (lanes []int) {
	if testing.Short() {
		count = 1
	}
	for _, i := range r.Perm(len(laneCounts))[:count] {
		lanes = append(lanes, laneCounts[i])
	}
	return lanes
}

func TestDivisionByEveryByte(t *testing.T) {
	atEachLevel(t, func(t *testing.T, level kernel.Level) {
		memory := newMemory(4 * columnBytes)
		for i := range 256 {
			memory[i] = byte(i)
		}
		for _, of := range []ir.Type{ir.Int8, ir.Uint8} {
			for divisor := range uint64(256) {
				operation{ir.Div, of, []ir.Type{of, of}}.check(t, level, memory, 32, map[int]uint64{1: of.Wrap(divisor)})
			}
		}
	})
}
