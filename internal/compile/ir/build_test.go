package ir

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const declarations = `version 1
param x int64
param y int64
param c bool
param d bool
param f float64
param small int8

`

// built returns what a Builder makes of some lines. In both, a semicolon ends a line.
func built(t *testing.T, lines string) string {
	t.Helper()
	p, err := Parse(declarations + strings.ReplaceAll(lines, ";", "\n"))
	require.NoError(t, err)
	require.NoError(t, p.Verify())
	text := strings.TrimSpace(strings.TrimPrefix(p.String(), declarations))
	return strings.NewReplacer("\n", "; ", "\t", "", " word=0", "").Replace(text)
}

func TestSimplifications(t *testing.T) {
	for lines, want := range map[string]string{
		"r = mul int64 6, 7":                                         "output 42",
		"r = div float64 0.0, 0.0":                                   "v1 = div float64 0.0, 0.0; output v1",
		"r = mul int64 1, x":                                         "output x",
		"r = and int64 x, 0":                                         "output 0",
		"r = xor int64 x, x":                                         "output 0",
		"r = le int64 x, x":                                          "output true",
		"r = le float64 f, f":                                        "v1 = le float64 f, f; output v1",
		"r = add float64 0.0, f":                                     "v1 = add float64 f, 0.0; output v1",
		"r = div float64 f, -4.0":                                    "v1 = mul float64 f, -0.25; output v1",
		"r = div float64 f, 3.0":                                     "v1 = div float64 f, 3.0; output v1",
		"a = add int64 x, 3; r = sub int64 a, 5":                     "v1 = add int64 x, -2; output v1",
		"a = neg float64 f; r = neg float64 a":                       "output f",
		"a = not bool c; r = or bool c, a":                           "output true",
		"a = not bool c; r = select int64 a, x, y":                   "v1 = select int64 c, y, x; output v1",
		"a = select int64 c, x, 1; r = select int64 c, a, y":         "v1 = select int64 c, x, y; output v1",
		"r = select bool c, d, false":                                "v1 = and bool c, d; output v1",
		"a = convert int32 small; r = convert float64 a":             "v1 = convert float64 small; output v1",
		"a = convert uint32 small; r = convert int64 a":              "v1 = convert uint32 small; v2 = convert int64 v1; output v2",
		"a = bitcast int64 f; r = bitcast float64 a":                 "output f",
		"a = splat int64x4 x; r = lane int64 a lane=3":               "output x",
		"a = mul int64 x, y; b = mul int64 x, y; r = sub int64 a, b": "output 0",
	} {
		require.Equal(t, want, built(t, lines+"; output r"), lines)
	}
}

// Each operation is given every special constant on either side, and the result is held against Eval.
func TestSimplificationsWithAConstantKeepTheResult(t *testing.T) {
	var valueOf func(in *Instr, x uint64) uint64
	valueOf = func(in *Instr, x uint64) uint64 {
		switch in.Op {
		case Const:
			return in.Bits
		case Param:
			return x
		}
		return Eval(in.Op, in.Type, in.Args[1].Type, valueOf(in.Args[0], x), valueOf(in.Args[1], x), 0)
	}
	for typ := Bool; typ < types; typ++ {
		for op := Add; op <= Le; op++ {
			if ops[op].args != 2 || !op.worksOn().has(typ) {
				continue
			}
			var b Builder
			param, specials := b.NewParam("x", typ), SpecialValues(typ)
			for _, bits := range specials {
				constant := b.Const(typ, 1, bits)
				for _, args := range [][]*Instr{{param, constant}, {constant, param}, {param, param}} {
					simple := b.Do(op, args...)
					plain := &Instr{Op: op, Type: simple.Type, Args: args}
					for _, x := range specials {
						if Canonical(simple.Type, valueOf(simple, x)) != Canonical(simple.Type, valueOf(plain, x)) {
							t.Fatalf("%s of %s %#x and %#x is simplified wrongly", op, typ, valueOf(args[0], x), valueOf(args[1], x))
						}
					}
				}
			}
		}
	}
}

func TestPlacing(t *testing.T) {
	for name, test := range map[string]struct{ lines, want string }{
		"a value leaves each loop that cannot change it": {
			"for i from 0 below x {; for j from 0 below y {; a = mul int64 x, y; b = add int64 a, i; e = add int64 b, j; output e; }; }",
			"v1 = mul int64 x, y; for i from 0 below x {; v2 = add int64 v1, i; for j from 0 below y {; v3 = add int64 v2, j; output v3; }; }",
		},
		"it leaves an If to leave a loop": {
			"for i from 0 below x {; if c {; a = neg int64 y; output a; }; }",
			"v1 = neg int64 y; for i from 0 below x {; if c {; output v1; }; }",
		},
		"it stays in a rare If": {
			"for i from 0 below x {; if c rare {; a = neg int64 y; output a; }; }",
			"for i from 0 below x {; if c rare {; v1 = neg int64 y; output v1; }; }",
		},
		"what an If made is made again after it": {
			"if c {; a = neg int64 y; output a; }; b = neg int64 y; output b",
			"if c {; v1 = neg int64 y; output v1; }; v2 = neg int64 y; output v2",
		},
		"what depends on a read stays with it": {
			"for i from 0 below x {; a = read int64 y, 0 scale=1; b = neg int64 a; output b; }",
			"for i from 0 below x {; v1 = read int64 y, 0 scale=1; v2 = neg int64 v1; output v2; }",
		},
		"an If that is always taken is its body": {"if true {; output x; }", "output x"},
		"what nothing needs is dropped": {
			"s = var int64 0; for i from 0 below x {; a = read int64 y, i scale=8; if c {; set s, a; }; }; output x",
			"output x",
		},
		"a Set lives if an earlier Get does": {
			"s = var int64 0; u = var int64 1; for i from 0 below x {; a = get int64 s; output a; b = get int64 u; set s, b; set u, i; }",
			"s = var int64 0; u = var int64 1; for i from 0 below x {; v1 = get int64 s; output v1; v2 = get int64 u; set s, v2; set u, i; }",
		},
	} {
		require.Equal(t, test.want, built(t, test.lines), name)
	}
}

func TestALoadThatNothingNeedsMayStillPanic(t *testing.T) {
	const text = "version 1\nslice s\n\nfor i from 0 below 9 {\n\tv1 = load int8 s[i]\n}\n"
	p, err := Parse(text)
	require.NoError(t, err)
	require.Equal(t, text, p.String())
}

func TestAtAddsBeforeTheOpenBlocks(t *testing.T) {
	var b Builder
	n := b.NewParam("n", Int64)
	b.For("i", b.Int(0), n, 1, func(i *Instr) {
		require.Equal(t, []int{1, 0, 1}, []int{b.Depth(), b.DepthOf(n), b.DepthOf(i)})
		b.Do(Output, i)
		b.At(0, func() {
			require.False(t, b.Reaches(i))
			b.Do(Output, n)
		})
	})
	require.Equal(t, "version 1\nparam n int64\n\noutput n word=0\nfor i from 0 below n {\n\toutput i word=0\n}\n", b.Finish().String())
}

func TestCopysign(t *testing.T) {
	var b Builder
	constant := func(x float64) *Instr { return b.Const(Float64, 1, math.Float64bits(x)) }
	for _, x := range []float64{-2, 0, 3} {
		for _, y := range specials[float64]() {
			require.Equal(t, constant(math.Copysign(x, y)), b.Copysign(constant(x), constant(y)))
		}
	}
}

func TestBackwardReversesAll(t *testing.T) {
	p, err := Parse(nestText)
	require.NoError(t, err)
	want := slices.Collect(All(p.Body))
	slices.Reverse(want)
	require.True(t, slices.Equal(want, slices.Collect(Backward(p.Body))))
}

func TestEmitDoesNotKeepTheAttributes(t *testing.T) {
	var b Builder
	attr := Attr{Bits: 1}
	one := b.Emit(Instr{Op: Const, Type: Int64, Attr: &attr})
	attr.Bits = 2
	two := b.Emit(Instr{Op: Const, Type: Int64, Attr: &attr})
	require.Equal(t, []int64{1, 2}, []int64{one.Int(), two.Int()})
	require.Same(t, one, b.Int(1))
}
