package depend

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided/internal/compile/ir"
)

// dice writes random sketches.
type dice struct {
	*rand.Rand
	indices []string
}

func (d *dice) oneOf(options ...string) string { return options[d.IntN(len(options))] }

// fill replaces each X in a pattern by a number, each C by a condition and each K by a constant.
func (d *dice) fill(pattern string, depth int) string {
	var out strings.Builder
	for _, r := range pattern {
		switch r {
		case 'X':
			out.WriteString(d.number(depth - 1))
		case 'C':
			out.WriteString(d.condition(depth - 1))
		case 'K':
			out.WriteString(d.oneOf("1", "1", "2", "2", "3", "4", "6", "-1", "-2"))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func (d *dice) number(depth int) string {
	if depth <= 0 || d.IntN(4) == 0 {
		if len(d.indices) > 0 && d.IntN(4) > 0 {
			return d.oneOf(d.indices...)
		}
		return d.fill(d.oneOf("K", "p", "q"), 0)
	}
	return d.fill(d.oneOf(
		"(X + X)", "(X + X)", "(X - X)", "(X + K)", "(X + K)", "(X * K)", "(X * p)", "(X * X)", "(- X)", "(^X)",
		"(X / K)", "(X % K)", "(X % 2)", "(X % n)", "(X & K)", "(X | K)", "(X ^ K)", "(X >> 1)", "(X << 1)", "(X & 5)",
		"min(X, X)", "max(X, X)", "abs(X)", "sel(C, X, X)", "pick(X & 1, X, X)", "x(X & 7)",
		"int(int8(X) * 64)", "int(uint8(X) % 3)", "int(uint8(X - 2) >> 6)", "int(uint64(X) / 3 % 4)", "int(int8(X + 126) / 64)",
		"(X << 62)", "(X << 62 >> 62)", "(X + 0x7ffffffffffffffe)", "int(int32(X << 30))",
	), depth)
}

func (d *dice) condition(depth int) string {
	if depth > 0 && d.IntN(3) == 0 {
		return d.fill(d.oneOf("(C && C)", "(C || C)", "!C", "(C == C)", "(C != C)", "sel(C, C, C)"), depth)
	}
	return d.fill(d.oneOf("(X < X)", "(X <= X)", "(X == X)", "(X != X)", "((X + X) % 2 == p)", "(uint64(X) < uint64(X))"), depth)
}

func (d *dice) loop() string {
	index := string(rune('i' + len(d.indices)))
	bounds := d.fill(d.oneOf("n", "n", "to(-2, n)", "to(1, 4)", "to(X, n)", "to(0, min(X, 5))", "to(p, p+3)"), 1)
	d.indices = append(d.indices, index)
	defer func() { d.indices = d.indices[:len(d.indices)-1] }()
	return fmt.Sprintf("for %s := range %s { %s; %s }", index, bounds, d.statement(), d.oneOf("", "", d.statement()))
}

func (d *dice) statement() string {
	switch roll := d.IntN(10); {
	case roll < 3 && len(d.indices) < 3:
		return d.loop()
	case roll < 5:
		return "if " + d.condition(2) + " { " + d.statement() + " }"
	}
	return d.fill(d.oneOf("a(X) = 1", "a(X) = a(X)", "a(X) += 1", "b(X, X) = b(X, X)", "b(X, X) = c(X, X)", "b(X, X) += 1"), 1+d.IntN(4))
}

// enumerator finds the kinds of a nest's loops by taking every turn. It leaves out the accesses that are out of range.
type enumerator struct {
	facts  *Facts
	loops  []*ir.Instr
	values []uint64
	kinds  []Kind // Free, Adds or Carried
	turns  int
}

type touch struct {
	class int
	cell  cell
}

// uses has for each cell the set of operations that reached it.
type uses map[touch]uint

func (e *enumerator) run(body []*ir.Instr, used uses) {
	for _, in := range body {
		var args [3]uint64
		for i, arg := range in.Args {
			args[i] = e.values[arg.ID]
		}
		switch in.Op {
		case ir.Const:
			e.values[in.ID] = in.Bits
		case ir.Param:
			e.values[in.ID] = e.facts.Params[in.N]
		case ir.Pick:
			e.values[in.ID] = args[1+args[0]]
		case ir.If:
			if args[0] != 0 {
				e.run(in.Body, used)
			}
		case ir.For:
			e.loop(in, int64(args[0]), int64(args[1]), used)
		case ir.Load, ir.Store, ir.AddTo:
			e.access(in, used)
		default:
			e.values[in.ID] = ir.Eval(in.Op, in.Type, in.Args[len(in.Args)-1].Type, args[0], args[1], args[2])
		}
	}
}

func (e *enumerator) access(in *ir.Instr, used uses) {
	t := touch{class: e.facts.Same[in.N]}
	for axis, index := range in.Indices() {
		t.cell[axis] = int64(e.values[index.ID])
		if t.cell[axis] < 0 || t.cell[axis] >= maxIndex {
			return
		}
	}
	e.values[in.ID] = uint64(t.cell[0] * 5 % 7)
	used[t] |= 1 << (in.Op - ir.Load)
}

func (e *enumerator) loop(in *ir.Instr, lo, hi int64, used uses) {
	const load, add = 1, 1 << (ir.AddTo - ir.Load)
	kind := &e.kinds[slices.Index(e.loops, in)]
	before := uses{}
	for index := lo; index < hi && e.turns < 2000; index++ {
		e.turns++
		e.values[in.ID] = uint64(index)
		now := uses{}
		e.run(in.Body, now)
		for t, ops := range now {
			switch both := before[t] | ops; {
			case before[t] == 0 || both == load:
			case both == add:
				*kind = max(*kind, Adds)
			default:
				*kind = Carried
			}
			before[t] |= ops
			used[t] |= ops
		}
	}
}

func enumerate(p *ir.Program, f *Facts) []Kind {
	e := enumerator{facts: f, loops: p.Loops(), values: make([]uint64, p.Values)}
	e.kinds = make([]Kind, len(e.loops))
	e.run(p.Body, uses{})
	return e.kinds
}

func TestAgainstEnumeration(t *testing.T) {
	var independent, proved int
	rapid.Check(t, func(t *rapid.T) {
		d := dice{Rand: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))}
		for range 20 {
			source := d.loop()
			p := draw(source)
			static := Static(p)
			for range 4 {
				odd := []int64{0, 0, 1, 1, 2, 3, 5, -1, -3, math.MaxInt64 - 3, math.MinInt64, 1 << 62}
				v := values{"n": 1 + d.Int64N(7), "p": odd[d.IntN(len(odd))], "q": odd[d.IntN(len(odd))]}
				f := v.facts(p)
				aliased := d.IntN(2) == 0
				for i, operand := range p.Operands {
					if aliased && operand.Rank == 2 {
						i = slices.IndexFunc(p.Operands, func(o ir.Operand) bool { return o.Rank == 2 })
					}
					f.Same = append(f.Same, i)
				}
				concrete := Concrete(p, f)
				for i, truth := range enumerate(p, f) {
					least := min(truth, Ordered)
					require.GreaterOrEqual(t, concrete.Loops[i].Kind, least, "loop %d of %s with %v, %v", i, source, v, f.Same)
					if !aliased {
						require.GreaterOrEqual(t, static.Loops[i].Kind, least, "loop %d of %s with %v", i, source, v)
					}
					if truth == Free {
						independent++
					}
					if concrete.Loops[i].Kind == Free {
						proved++
					}
				}
			}
		}
	})
	assert.Greater(t, proved, independent*2/3)
	t.Logf("proved %d of %d independent loops", proved, independent)
}

func TestSystemKeepsItsSolutions(t *testing.T) {
	const reach = 3
	rapid.Check(t, func(t *rapid.T) {
		coefficient := rapid.OneOf(rapid.Int64Range(-7, 7), rapid.Int64Range(-7, 7), rapid.Int64Range(-1<<59, 1<<59))
		point := rapid.SliceOfN(rapid.Int64Range(-reach, reach), 4, 4).Draw(t, "solution")
		var given []formula
		for _, row := range rapid.SliceOfN(rapid.SliceOfN(coefficient, 5, 5), 1, 12).Draw(t, "rows") {
			relation := rapid.SampledFrom([]relation{isZero, notNegative, notNegative}).Draw(t, "relation")
			row[0] = 0
			for k, x := range point {
				row[0] -= row[k+1] * x
			}
			given = append(given, formula{relation: relation, form: row})
		}
		s := system{width: 5, work: workPerQuestion}
		assert.True(t, s.feasible(given))
	})
}
