package ir

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const nestText = `version 1
view next rank 2
view u rank 2
view one rank 0
slice "m[k].weights"
array cx len 9
param u.Extent(0) int64
param "n * 2" int64
param change float64
param θ float32

change#2 = var float64 change
for i from 1 below u.Extent(0) {
	v1 = add int64 i, -1
	sum = var float32 0.0
	for j from 0 below "n * 2" {
		v2 = load float64 u[v1, j]+8
		v3 = lt float64 v2, 0.5
		if v3 rare {
			v4 = exp float64 v2
			store next[i, j], v4
			break
		}
		v5 = select float64 v3, v4, NaN(0x7ff8000000000001)
		fold max change#2, v5
		fold add sum, θ
	}
	for j#2 from 0 below 9 {
		v6 = load int64 cx[j#2]
		check v6, 2
		v7 = ne int64 v6, 0
		require v7 fault=divide
		v8 = lookup float32 v6 table=[0.1, -Inf]
		v9 = get float32 sum
		v10 = pick float32 v6, v8, v9, -0.0
		addto "m[k].weights"[v6], v10
		set sum, 1e-45
	}
	store one[]+1, uint8 255
}
return change#2
`

const kernelText = `version 1
param base int64
param n int64

v1 = iota int64x4
v2 = splat int64x4 n
for i from 0 below n step=4 {
	v3 = splat int64x4 i
	v4 = add int64x4 v3, v1
	v5 = lt int64x4 v4, v2
	v6 = read float64x4 base, i, v5 offset=-16 scale=8 step=8 prefix
	v7 = fastest min float64x4 v6, 1.0
	v8 = gather float64x4 base, v4, v5 scale=8
	write v7, base, i scale=8 step=8 stream
	scatteradd v8, base, int32x4 3 scale=8
	v9 = lane float64 v7 lane=2
	output v9 word=2
	trap v5, v4 site=3
	poll
}
`

func TestTextSurvivesARoundTrip(t *testing.T) {
	for name, text := range map[string]string{"nest": nestText, "kernel": kernelText} {
		t.Run(name, func(t *testing.T) {
			p, err := Parse(text)
			require.NoError(t, err)
			require.NoError(t, p.Verify())
			require.Equal(t, text, p.String())
		})
	}
}

func TestNamesStayText(t *testing.T) {
	awkward := []string{
		"", "v1", "v01", "i", "i#2", "true", "NaN(1)", "Inf", "float64", "int8x4", "1", "-x", "for", "param", "return", "}", "{", "below", "rare",
		"a`b", "a\nb", "a\rb", "\ufeff", "\xff", "\x00", `"`, `m["k, ="]`, "größe", "温度",
	}
	name := rapid.OneOf(rapid.SampledFrom(awkward), rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		var b Builder
		b.Operands = []Operand{{Name: name.Draw(t, "view"), Rank: 1}, {Name: name.Draw(t, "slice"), Rank: 1, Table: true}}
		limit := b.NewParam(name.Draw(t, "limit"), Int64)
		sum := b.Emit(Instr{Op: Var, Type: Int64, Attr: &Attr{Name: name.Draw(t, "variable")}}, b.NewParam(name.Draw(t, "start"), Int64))
		b.For(name.Draw(t, "index"), limit, limit, 1, func(i *Instr) {
			b.Emit(Instr{Op: Fold, Attr: &Attr{With: Add}}, sum, b.Emit(Instr{Op: Load, Type: Int64, Attr: &Attr{N: 1}}, i))
		})
		b.Results = []*Instr{sum}
		want := b.Finish()
		text := want.String()
		require.True(t, utf8.ValidString(text) && !strings.ContainsAny(text, "`\r\x00\ufeff"), "%q fits in a raw string", text)

		got, err := Parse(text)
		require.NoError(t, err, text)
		require.Equal(t, text, got.String())
		require.Equal(t, want.Operands, got.Operands)
		require.Equal(t, want.Params, got.Params)
		require.Equal(t, sum.Name, got.Results[0].Name)
		require.Equal(t, want.Loops()[0].Name, got.Loops()[0].Name)
	})
}

func TestConstantsKeepTheirBits(t *testing.T) {
	for typ := Bool; typ < types; typ++ {
		values := SpecialValues(typ)
		if typ.IsFloat() {
			signalling := typ.FloatBits(math.Inf(-1)) + 5
			values = append(values, signalling, typ.FloatBits(math.Pi), typ.FloatBits(1e21))
		}
		for _, bits := range values {
			var b Builder
			b.Do(Output, b.Const(typ, 1, bits))
			p, err := Parse(b.Finish().String())
			require.NoError(t, err)
			require.Equal(t, typ, p.Body[0].Type)
			require.Equal(t, bits, p.Body[0].Bits)
		}
	}
}

func TestAnotherVersionAsksForGoGenerate(t *testing.T) {
	_, err := Parse("version 2\nanything at all")
	require.EqualError(t, err, "a loop's program has version 2, but this library reads version 1: run go generate again")
	_, err = Parse("view u rank 1")
	require.EqualError(t, err, `line 1 of a loop's program: expected "version", found "view"`)
}

// The lines of each text are parted by semicolons, and the last is the one that is wrong.
var badTexts = map[string]string{
	"view w rank 9":                       "operand w cannot have rank 9",
	"array w len -1":                      "operand w cannot have length -1",
	"slice u":                             "u is declared twice",
	"param n bool":                        "n is defined twice",
	"param m int64x2":                     "a parameter has one lane",
	"param 7 bool":                        `expected a name, found "7"`,
	`param "m bool`:                       "a name is badly quoted",
	"param m bool m":                      `expected the end of the line, found "m"`,
	"a = frob int64 n":                    `expected an operation, found "frob"`,
	"a = neg int n":                       `expected a type, found "int"`,
	"a = iota int64x3":                    `expected a type, found "int64x3"`,
	"a = neg":                             "expected a type before the end of the line",
	"a = neg int8 128":                    `expected a constant of type int8, found "128"`,
	"a = neg float64 NaN(0x1)":            "expected a constant of type float64",
	"a = neg int64 a":                     `expected a constant, or a value that is visible here, found "a"`,
	"neg int64 n":                         "the result of neg needs a name",
	"a = output n":                        "output has no result",
	"a = add int64 n":                     "add has 1 arguments, and needs 2",
	"a = add int64 n, f":                  "add of int64 cannot take float64 as argument 1",
	"a = add int64x2 n, n":                "add of int64x2 cannot take int64 as argument 0",
	"a = lt int64 f, f":                   "lt of int64 is given float64",
	"a = shl float64 f, f":                "shl does not work on float64",
	"a = exp float64x4 1.0":               "exp cannot have 4 lanes",
	"a = bitcast int32 f":                 "bitcast of int32 cannot take float64",
	"a = lane int64x2 int64x4 0 lane=1":   "lane of int64x2 cannot take int64x4",
	"a = lookup int64 n":                  "lookup has a table if",
	"a = get int64 n":                     "get needs a variable",
	"a = read int64 n, n":                 "read cannot have scale 0",
	"a = read int64x2 n, n, true scale=8": "cannot take bool as argument 2",
	"write f, n, n scale=8 rare":          "write has a hint that does not suit it",
	"output n site=1":                     "output has no attribute site",
	"output n soon":                       `expected a hint or an attribute, found "soon"`,
	"output n word=x":                     `expected an integer, found "x"`,
	"require true":                        "require needs a fault",
	"require true fault=mine":             `expected a fault, found "mine"`,
	"break":                               "break is outside all loops",
	"}":                                   `expected the end of the program, found "}"`,
	"if n {":                              "if does not work on int64",
	"if true {; output n":                 "a block lacks its closing brace",
	"for i from 0 below n step=0 {":       "for cannot have step 0",
	"store u[0], f":                       "a nest has a store outside its first loop",
	"check n, n; output n":                "check makes this a nest, but output makes it a kernel",

	"s = var int64 n; a = neg int64 s":                              "neg cannot take a variable",
	"s = var int64 n; fold mul s, n":                                "fold cannot combine with that operation",
	"s = var float64 f; fold xor s, f":                              "fold does not work on float64",
	"s = var int64 0; return s":                                     "result 0 is not a variable at the top that starts as a parameter",
	"s = var int64 n; fold min s, n; fold max s, n; return s":       "result 0 is used otherwise than by folds of one operation",
	"for i from 0 below n {; store w[i], f":                         "there is no operand w",
	"for i from 0 below n {; store u[i, i], f":                      "store has 3 arguments, and needs 2",
	"for i from 0 below n {; a = neg int64 i; }; output a":          "a value that is visible here",
	"for i from 0 below n {; check i, n; }; for j from 0 below n {": "a nest has a for outside its first loop",
	strings.Repeat("if true {;", maxDepth) + "if true {":            "blocks are nested more than 1000 deep",
}

func withDeclarations(lines string) string {
	return "version 1\nview u rank 1\nparam n int64\nparam f float64\n" + strings.ReplaceAll(lines, ";", "\n")
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for lines, want := range badTexts {
		text := withDeclarations(lines)
		_, err := Parse(text)
		require.ErrorContains(t, err, want, lines)
		require.ErrorContains(t, err, "line "+strconv.Itoa(1+strings.Count(text, "\n"))+" ", lines)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(nestText)
	f.Add(kernelText)
	for lines := range badTexts {
		if len(lines) < 100 {
			f.Add(withDeclarations(lines))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse(text)
		if err != nil {
			return
		}
		require.NoError(t, p.Verify())
		again, err := Parse(p.String())
		require.NoError(t, err, p.String())
		require.Equal(t, p.Operands, again.Operands)
		require.Equal(t, p.Params, again.Params)
	})
}

func BenchmarkParse(b *testing.B) {
	var text strings.Builder
	text.WriteString("version 1\nview u rank 2\nparam n int64\nparam omega float64\nfor i from 0 below n {\n\tfor j from 0 below n {\n")
	for v := 1; v < 400; v += 5 {
		fmt.Fprintf(&text, "\t\tv%d = add int64 j, %[1]d\n", v)
		fmt.Fprintf(&text, "\t\tv%d = load float64 u[i, v%d]\n", v+1, v)
		fmt.Fprintf(&text, "\t\tv%d = mul float64 v%d, 0.25\n", v+2, v+1)
		fmt.Fprintf(&text, "\t\tv%d = sub float64 omega, v%d\n", v+3, v+2)
		fmt.Fprintf(&text, "\t\tstore u[v%d, j], v%d\n", v, v+3)
	}
	text.WriteString("\t}\n}\n")
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Parse(text.String()); err != nil {
			b.Fatal(err)
		}
	}
}
