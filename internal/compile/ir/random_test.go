package ir_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided/internal/compile/interp"
	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/model"
)

func TestMain(m *testing.M) { model.Main(m) }

// drafter writes a random kernel without a Builder, so that nothing in it is simplified, moved or dropped.
// No unspecified value reaches an output.
type drafter struct {
	*rand.Rand
	program   ir.Program
	types     []ir.Type
	lanes     int
	body      []*ir.Instr
	values    []*ir.Instr // that are visible and specified
	variables []*ir.Instr
	loops     int
	words     int
}

func pick[T any](d *drafter, from []T) T { return from[d.IntN(len(from))] }

func (d *drafter) emit(in ir.Instr, args ...*ir.Instr) *ir.Instr {
	in.Attr = cmp.Or(in.Attr, new(ir.Attr))
	in.ID, in.Args = d.program.Values, args
	d.program.Values++
	d.body = append(d.body, &in)
	return &in
}

func (d *drafter) do(op ir.Op, t ir.Type, args ...*ir.Instr) *ir.Instr {
	return d.emit(ir.Instr{Op: op, Type: t, Lanes: d.lanes}, args...)
}

func (d *drafter) constant(t ir.Type, lanes int, bits uint64) *ir.Instr {
	return d.emit(ir.Instr{Op: ir.Const, Type: t, Lanes: lanes, Attr: &ir.Attr{Bits: bits}})
}

// value prefers recent values and small constants, since those are what simplifications look for.
func (d *drafter) value(t ir.Type) *ir.Instr {
	for _, v := range slices.Backward(d.values) {
		if v.Type == t && d.IntN(5) < 2 {
			return v
		}
	}
	specials := ir.SpecialValues(t)
	return d.constant(t, d.lanes, pick(d, specials[:1+d.IntN(len(specials))]))
}

func (d *drafter) arithmetic() *ir.Instr {
	t, other := pick(d, d.types), pick(d, d.types)
	op := pick(d, []ir.Op{ir.Add + ir.Op(d.IntN(int(ir.Lookup-ir.Add))), ir.Add + ir.Op(d.IntN(int(ir.Lookup-ir.Add))), ir.Select, ir.Convert, ir.Not})
	switch {
	case !ir.WorksOn(op, t):
	case op == ir.Select:
		return d.do(op, t, d.value(ir.Bool), d.value(t), d.value(t))
	case op == ir.Convert && other != ir.Bool, op == ir.Bitcast && other.IsInt() && other.Size() == t.Size():
		return d.do(op, t, d.value(other))
	case op.Compares():
		return d.do(op, ir.Bool, d.value(t), d.value(t))
	case (op == ir.Div || op == ir.Rem) && t.IsInt():
		return d.do(op, t, d.value(t), d.do(ir.Or, t, d.value(t), d.constant(t, d.lanes, 1)))
	case op != ir.Convert && op != ir.Bitcast:
		return d.do(op, t, []*ir.Instr{d.value(t), d.value(t), d.value(t)}[:ir.Arity(op)]...)
	}
	return d.arithmetic()
}

// block fills the body of an If or a For, and returns the last value in it.
func (d *drafter) block(owner *ir.Instr, size int) *ir.Instr {
	outer := *d
	d.body = nil
	if owner.Op == ir.For {
		d.loops++
		d.values = append(d.values, d.do(ir.Splat, ir.Int64, owner))
	}
	d.statements(size)
	last := d.values[len(d.values)-1]
	owner.Body = d.body
	d.body, d.values, d.variables, d.loops = outer.body, outer.values, outer.variables, outer.loops
	return last
}

func (d *drafter) statements(size int) {
	for range size {
		switch choice := d.IntN(20); {
		case choice == 0:
			condition := d.emit(ir.Instr{Op: ir.Any, Type: ir.Bool, Lanes: 1}, d.value(ir.Bool))
			branch := d.emit(ir.Instr{Op: ir.If, Lanes: 1, Attr: &ir.Attr{Hint: pick(d, []ir.Hint{0, ir.Rare})}}, condition)
			inner := d.block(branch, size/3)
			d.values = append(d.values, d.do(ir.Select, inner.Type, d.do(ir.Splat, ir.Bool, condition), inner, d.value(inner.Type)))
		case choice == 1:
			lo, hi := d.constant(ir.Int64, 1, 0), d.constant(ir.Int64, 1, d.Uint64N(4))
			d.block(d.emit(ir.Instr{Op: ir.For, Type: ir.Int64, Lanes: 1, Attr: &ir.Attr{Name: "i", Step: 1 + d.IntN(2)}}, lo, hi), size/2)
		case choice == 2 && d.loops > 0 && d.IntN(4) == 0:
			d.emit(ir.Instr{Op: ir.Break, Lanes: 1})
		case choice == 3:
			first := d.value(pick(d, d.types))
			d.variables = append(d.variables, d.do(ir.Var, first.Type, first))
		case choice < 6 && d.variables != nil:
			variable := pick(d, d.variables)
			d.do(ir.Set, ir.Void, variable, d.value(variable.Type))
		case choice < 8 && d.variables != nil:
			variable := pick(d, d.variables)
			d.values = append(d.values, d.do(ir.Get, variable.Type, variable))
		case choice < 12:
			d.output(d.values[len(d.values)-1])
		default:
			d.values = append(d.values, d.arithmetic())
		}
	}
}

func (d *drafter) output(x *ir.Instr) {
	if x.Type.IsFloat() { // which NaN it is, is unspecified
		x = d.do(ir.Select, x.Type, d.do(ir.Eq, ir.Bool, x, x), x, d.constant(x.Type, d.lanes, 12345))
	}
	lane := d.emit(ir.Instr{Op: ir.Lane, Type: x.Type, Lanes: 1, Attr: &ir.Attr{N: d.IntN(d.lanes)}}, x)
	d.emit(ir.Instr{Op: ir.Output, Lanes: 1, Attr: &ir.Attr{N: d.words}}, lane)
	d.words++
}

func draft(seed uint64) *drafter {
	d := &drafter{Rand: rand.New(rand.NewPCG(seed, 0))}
	d.lanes = 1 + d.IntN(2)
	d.types = []ir.Type{ir.Bool}
	for range 1 + d.IntN(3) {
		d.types = append(d.types, ir.Int8+ir.Type(d.IntN(int(ir.Float64-ir.Bool))))
	}
	for _, t := range slices.Repeat(d.types, 2) {
		var lanes []*ir.Instr
		for range d.lanes {
			lanes = append(lanes, d.emit(ir.Instr{Op: ir.Param, Type: t, Lanes: 1, Attr: &ir.Attr{N: d.words}}))
			d.program.Params = append(d.program.Params, ir.Parameter{Name: "p", Type: t})
			d.words++
		}
		d.values = append(d.values, d.do(ir.Pack, t, lanes...))
	}
	d.statements(50)
	d.program.Body = d.body
	return d
}

// Parse puts a draft through a Builder, so this tests that and the text form together.
func TestBuildingChangesNoResult(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := draft(rapid.Uint64().Draw(t, "seed"))
		text := d.program.String()
		built, err := ir.Parse(text)
		require.NoError(t, err, text)
		for range 5 {
			want := make([]uint64, d.words)
			for i, param := range built.Params {
				want[i] = pick(d, ir.SpecialValues(param.Type))
			}
			got := slices.Clone(want)
			_, err = interp.Kernel(&d.program, want, nil)
			require.NoError(t, err, text)
			_, err = interp.Kernel(built, got, nil)
			require.NoError(t, err, text)
			require.Equal(t, want, got, "%s\nbecame\n%s", text, built)
		}
	})
}
