package gen

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/compile/front"
)

func TestStaleCodePanics(t *testing.T) {
	m := newModule(t, "stale")
	require.NoError(t, Generate(m.dir))
	m.edit("main.go", "u.Set(1, i)", "u.Set(2, i)")
	m.edit("defs.go", "x + 1", "x + 2")
	m.edit("defs.go", "base   = 2", "base = 3")
	m.edit("defs.go", "\tsecond", "\tbetween\n\tsecond")
	m.edit("defs.go", "width = 1", "width = 2")
	m.write("fake/math.go", "package math\nfunc Abs(x float64) float64 { return x }")
	m.edit("defs.go", `"math"`, `"`+front.RootPath+`/user/fake"`)
	m.edit("units/units.go", "9.81", "9.810000000000000000001")
	m.edit("units/units.go", "a    int8", "a [9]int8")
	m.edit("defs.go", "offset = 5", "offset = 6")
	m.edit("defs.go", "x - 7", "x - 8")
	m.edit("units/units.go", "float32 | float64", "int | float64")
	m.edit("main.go", "number = float32", "number = int")

	// None of these bears on a nest.
	m.edit("main.go", "\tvar m model\n", "\n\tvar m model // a comment\n")
	m.edit("main.go", "\n", "\r\n")
	m.edit("defs.go", "unused = 1\n\trounds = 1", "rounds = 2")
	m.edit("defs.go", "{1, 2}", "{3, 4}")
	m.edit("defs.go", "lines int", "lines, words int")
	m.edit("defs.go", "gain() float64            { return 1 }", "gain() float64 { return 2 }")

	out := m.mustGo("run", ".")
	out = strings.NewReplacer("strided: ", "", " has changed since it was generated; run go generate", "").Replace(out)
	assert.Equal(t, `bodyFast is stale: body
inlinedFast is stale: deeper
constantFast is stale: base
enumeratedFast is stale: second
elementFast is stale: width
importedFast is stale: an import that size uses
foreignFast is stale: units.G
layoutFast is stale: units.Cell
literalFast is stale: offset
genericFast is stale: point.shift
constrainedFast is stale: a constraint
<nil>
<nil>
`, out)
}

func TestStaleCodeDoesNotCompile(t *testing.T) {
	m := newModule(t, "stale")
	require.NoError(t, Generate(m.dir))
	m.write("new.go", `package main
func (*model) weight() float64 { return 2 }
func (*model) clear(*V) {}
func (wrapper) shift(float64) float64 { return 2 }
func max(a, b float64) float64 { return a }`)
	m.edit("defs.go", "[2]float64", "[2]float32")
	m.edit("defs.go", "gain() float64", "gain() float32")
	m.edit("units/units.go", "Parts = 2", "Parts = 2.0")
	m.edit("units/units.go", "Real   = float64", "Real = float32")
	m.edit("units/units.go", "X, Y", "Y, X")

	out, err := m.tryGo("build", "-gcflags=-e", ".")
	require.Error(t, err)
	for _, cause := range []string{"{}.weight", "{}.shift", "{}.clear", "call to max", "&table", "use g ", "as *int", "units.Real", "units.Point"} {
		assert.Contains(t, out, cause)
	}
	for line := range strings.Lines(out) {
		assert.NotRegexp(t, `^\./(main|defs|new)\.go`, line, "the user's own code is right")
	}
	require.NoError(t, Generate(m.dir))
	m.mustGo("vet", ".")
}
