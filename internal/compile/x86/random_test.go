package x86

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/model"
)

func TestMain(m *testing.M) { model.Main(m) }

// author writes a random kernel. Nothing unspecified reaches its memory or its frame.
type author struct {
	ir.Builder
	r          *rand.Rand
	operations []operation
	lanes      int
	base       *ir.Instr // the middle of memory
	values     []*ir.Instr
	variables  []*ir.Instr
	loops      int
	words      int
}

const randomBytes = 8192

// randomKernel returns a kernel, whose first parameter is the middle of randomBytes of memory, and the others.
func randomKernel(r *rand.Rand, statements int) (p *ir.Program, params []uint64) {
	a := &author{r: r, lanes: pick(r, laneCounts[1:]...)}
	// A few types at a time make for longer chains of values.
	types := []ir.Type{ir.Bool, ir.Int64, pick(r, numbers...), pick(r, numbers...), pick(r, floats...)}
	for _, o := range operations() {
		if slices.Contains(types, o.result) && slices.Contains(types, o.args[len(o.args)-1]) {
			a.operations = append(a.operations, o)
		}
	}
	a.base = a.NewParam("base", ir.Int64)
	for _, t := range types {
		a.values = append(a.values, a.NewParam("", t))
		params = append(params, drawBits(r, t, 40))
	}
	a.words = len(a.Params)
	a.block(statements)
	for _, variable := range a.variables {
		a.observe(a.Do(ir.Get, variable))
	}
	return a.Finish(), params
}

func (a *author) chance(in int) bool { return a.r.IntN(in) == 0 }
func (a *author) someLanes() int     { return pick(a.r, 1, a.lanes) }
func (a *author) someType() ir.Type  { return pick(a.r, a.operations...).result }

// operand prefers recent values.
func (a *author) operand(t ir.Type, lanes int) *ir.Instr {
	for _, x := range slices.Backward(a.values) {
		if x.Type == t && (x.Lanes == lanes || x.Lanes == 1 && a.chance(4)) && a.chance(2) {
			return a.Splat(x, lanes)
		}
	}
	switch {
	case a.chance(4):
		return a.Const(t, lanes, pick(a.r, specials(t)...))
	case t == ir.Bool:
		return a.condition(lanes)
	}
	return a.access(ir.Instr{Op: ir.Read, Type: t, Lanes: lanes})
}

func (a *author) condition(lanes int) *ir.Instr {
	switch a.r.IntN(8) {
	case 0:
		return a.Do(ir.Not, a.condition(lanes))
	case 1, 2:
		return a.Do(pick(a.r, ir.And, ir.Or), a.condition(lanes), pick(a.r, a.condition(lanes), a.operand(ir.Bool, lanes)))
	case 3:
		return a.Splat(a.Do(ir.Any, a.operand(ir.Bool, a.lanes)), lanes)
	}
	t := pick(a.r, a.someType(), pick(a.r, numbers...))
	if t == ir.Bool {
		t = ir.Int64
	}
	return a.Do(pick(a.r, ir.Eq, ir.Ne, ir.Lt, ir.Le), a.operand(t, lanes), a.operand(t, lanes))
}

// small returns an Int64 from 0 to 7.
func (a *author) small() *ir.Instr {
	if a.chance(3) {
		return a.Int(a.r.Int64N(8))
	}
	return a.Do(ir.And, a.operand(ir.Int64, 1), a.Int(7))
}

// access adds a Read or a Write, which often overlaps others.
func (a *author) access(in ir.Instr, written ...*ir.Instr) *ir.Instr {
	size := in.Type.Size()
	if written != nil {
		size = written[0].Type.Size()
	}
	in.Attr = &ir.Attr{Scale: pick(a.r, 1, 2, 4, 8), Offset: a.r.IntN(512), Step: size * pick(a.r, 1, 1, 1, 1, 0, -1, 2, 3, 5)}
	base := a.Do(ir.Add, a.base, a.Int(pick[int64](a.r, 0, 8, -200)))
	index := a.Do(ir.Add, a.Do(ir.Mul, a.small(), a.Int(pick[int64](a.r, 1, 2, 8))), a.Int(a.r.Int64N(2)))
	args := slices.Concat(written, []*ir.Instr{base, index})
	if in.Lanes == 1 || !a.chance(5) {
		return a.Emit(in, args...)
	}
	mask := a.operand(ir.Bool, in.Lanes)
	x := a.Emit(in, append(args, mask)...)
	if written != nil {
		return x
	}
	return a.Do(ir.Select, mask, x, a.Const(x.Type, x.Lanes, 0))
}

// definite replaces NaN, whose bits are unspecified.
func (a *author) definite(x *ir.Instr) *ir.Instr {
	if !x.Type.IsFloat() {
		return x
	}
	return a.Do(ir.Select, a.Do(ir.Eq, x, x), x, a.FloatLike(x, 42))
}

func (a *author) observe(x *ir.Instr) {
	if x.Lanes > 1 || a.chance(2) {
		a.access(ir.Instr{Op: ir.Write, Lanes: x.Lanes}, a.definite(x))
		return
	}
	a.Emit(ir.Instr{Op: ir.Output, Attr: &ir.Attr{N: a.words}}, a.definite(x))
	a.words++
}

func (a *author) arithmetic() *ir.Instr {
	o, lanes := pick(a.r, a.operations...), a.someLanes()
	var args []*ir.Instr
	for _, t := range o.args {
		x := a.operand(t, lanes)
		switch {
		case o.op == ir.Bitcast:
			x = a.definite(x)
		case o.op == ir.FMA && a.chance(2):
			x = a.Do(ir.Neg, x)
		case o.op == ir.Add && t.IsInt() && a.chance(2):
			x = a.Do(ir.Shl, x, a.IntLike(x, a.r.Int64N(4)))
		case (o.op == ir.Div || o.op == ir.Rem) && t.IsInt() && len(args) == 1:
			x = a.Do(ir.Or, x, a.IntLike(x, 1))
		}
		args = append(args, x)
	}
	return a.Emit(ir.Instr{Op: o.op, Type: o.result, Lanes: lanes}, args...)
}

// rearrangement returns the result of an instruction that kernels have beyond arithmetic.
func (a *author) rearrangement() *ir.Instr {
	t := a.someType()
	in := ir.Instr{Type: t, Lanes: a.someLanes(), Attr: new(ir.Attr)}
	switch a.r.IntN(6) {
	case 0:
		in.Op, in.Lanes = ir.Lane, 1<<a.r.IntN(log2(a.lanes))
		in.N = a.r.IntN(a.lanes/in.Lanes) * in.Lanes
		x := a.Emit(in, a.operand(t, a.lanes))
		a.observe(x)
		return x
	case 1:
		in.Op = ir.Pack
		args := make([]*ir.Instr, in.Lanes)
		for l := range args {
			args[l] = a.operand(t, 1)
		}
		return a.Emit(in, args...)
	case 2:
		in.Op, in.Type = ir.Iota, pick(a.r, integers...)
		return a.Emit(in)
	case 3:
		entries := make([]uint64, 1+a.r.IntN(1<<a.r.IntN(8)))
		for i := range entries {
			entries[i] = drawBits(a.r, t, 64)
		}
		in.Op, in.Table = ir.Lookup, &entries
		return a.entry(in, len(entries), a.operand(ir.Int64, in.Lanes))
	case 4:
		in.Op, in.Type = ir.Permute, pick(a.r, ir.Float32, ir.Float64, ir.Int32, ir.Uint64)
		count := pick(a.r, 32, 64) / in.Type.Size()
		return a.entry(in, count, a.operand(in.Type, count), a.operand(integer(uint8(in.Type.Size()), true), in.Lanes))
	}
	in.Op, in.Type, in.With = ir.Fastest, pick(a.r, floats...), pick(a.r, ir.Min, ir.Max)
	return a.Emit(in, a.operand(in.Type, in.Lanes), a.operand(in.Type, in.Lanes))
}

// entry adds a Lookup or a Permute, and drops the lanes whose index, the last argument, is out of range.
func (a *author) entry(in ir.Instr, count int, args ...*ir.Instr) *ir.Instr {
	index := args[len(args)-1]
	index = a.Do(ir.And, index, a.IntLike(index, int64(pick(a.r, count-1, count-1, -1))))
	args[len(args)-1] = index
	inRange := a.Do(ir.And, a.Do(ir.Le, a.IntLike(index, 0), index), a.Do(ir.Lt, index, a.IntLike(index, int64(count))))
	return a.Do(ir.Select, inRange, a.Emit(in, args...), a.Const(in.Type, in.Lanes, 0))
}

// block adds statements, and observes the last value. It returns that.
func (a *author) block(statements int) *ir.Instr {
	for range statements {
		a.statement(statements / 3)
	}
	last := a.values[len(a.values)-1]
	a.observe(last)
	return last
}

// inner is block for the body of an If or a For.
func (a *author) inner(statements int, first ...*ir.Instr) *ir.Instr {
	values, variables := len(a.values), len(a.variables)
	a.values = append(a.values, first...)
	last := a.block(statements)
	if a.loops > 0 && a.chance(4) {
		a.If(a.condition(1), 0, func() { a.Do(ir.Break) })
	}
	a.values, a.variables = a.values[:values], a.variables[:variables]
	return last
}

func (a *author) statement(nested int) {
	switch n := a.r.IntN(24); {
	case n < 2:
		a.values = append(a.values, a.rearrangement())
	case n < 5:
		a.observe(pick(a.r, a.values...))
	case n < 6 || n < 12 && len(a.variables) == 0:
		a.variables = append(a.variables, a.Do(ir.Var, a.operand(a.someType(), a.someLanes())))
	case n < 9:
		a.values = append(a.values, a.Do(ir.Get, pick(a.r, a.variables...)))
	case n < 12:
		variable := pick(a.r, a.variables...)
		a.Do(ir.Set, variable, a.operand(variable.Type, variable.Lanes))
	case n < 13 && nested > 0:
		condition := a.condition(1)
		var x *ir.Instr
		a.If(condition, pick(a.r, 0, ir.Rare), func() { x = a.inner(nested) })
		a.values = append(a.values, a.Do(ir.Select, a.Splat(condition, x.Lanes), x, a.operand(x.Type, x.Lanes)))
	case n < 14 && nested > 0:
		a.loops++
		a.For("", a.Do(ir.Add, a.small(), a.Int(-3)), a.small(), 1+a.r.IntN(3), func(i *ir.Instr) {
			a.Do(ir.Poll)
			a.inner(nested, i)
		})
		a.loops--
	case n < 15 && a.chance(4):
		lanes := a.someLanes()
		x := a.operand(ir.Int64, lanes)
		condition := a.Do(pick(a.r, ir.And, ir.And, ir.Or), a.Do(ir.Lt, a.Do(ir.And, x, a.IntLike(x, 127)), a.IntLike(x, 9)), a.condition(lanes))
		a.Emit(ir.Instr{Op: ir.Trap, Lanes: lanes, Attr: &ir.Attr{N: a.r.IntN(9)}}, condition, a.Convert(ir.Int64, a.operand(ir.Int32, lanes)))
	case n < 15 && a.chance(3):
		index := pick(a.r, a.small(), a.small(), a.Int(2), a.operand(ir.Int64, 1))
		limit := pick(a.r, a.operand(ir.Int64, 1), a.Int(5), a.Int(1<<40))
		a.Emit(ir.Instr{Op: ir.TrapIndex, Attr: &ir.Attr{N: a.r.IntN(9)}}, index, limit)
	case n < 16:
		a.Emit(ir.Instr{Op: ir.Prefetch, Attr: &ir.Attr{Scale: 8}}, a.base, a.operand(ir.Int64, 1))
	case n < 17:
		t, lanes := a.someType(), a.someLanes()
		a.values = append(a.values, a.Do(ir.Select, a.condition(lanes), a.operand(t, lanes), a.operand(t, lanes)))
	default:
		a.values = append(a.values, a.arithmetic())
	}
}

func TestRandomKernels(t *testing.T) {
	atEachLevel(t, func(t *testing.T, level kernel.Level) {
		memory := newMemory(randomBytes)
		rapid.Check(t, func(t *rapid.T) {
			statements := rapid.IntRange(3, 40).Draw(t, "statements")
			r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), uint64(statements)))
			for i := range len(memory) / 8 {
				put(memory, ir.Uint64, i, pick(r, r.Uint64(), drawBits(r, ir.Int64, 64), drawBits(r, ir.Float64, 8)))
			}
			for range 4 {
				p, params := randomKernel(r, statements)
				agree(t, p, compile(t, p, level), memory, slices.Insert(params, 0, addressOf(memory[randomBytes/2:]))...)
			}
		})
	})
}
