package digest

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const sample = `package p

import "math"
import (
	m "a/b"
	. "c"
)

const (
	a, b int = iota, 7
	c, d
	e = 1e3
)

type (
	T struct{ X, Y float64 }
	G[K any] []K
)

var f = func() { type hidden int }

func step(x float64, n int) float64 { x++; return math.Abs(x) + float64(len(` + "`1\n2`" + `)) }
func (t *T) step() {}
func (G[K]) get() {}
func generic[K any]() {}
`

func TestScanFindsDeclarations(t *testing.T) {
	f := Scan(sample)
	assert.Equal(t, []string{"G", "G.get", "T", "T.step", "a", "b", "c", "d", "e", "generic", "step"}, slices.Sorted(maps.Keys(f.Decls)))
	assert.Equal(t, []string{"math", "m a/b", ". c"}, f.Imports)
	assert.False(t, f.Constrained)
	assert.True(t, Scan("//go:build linux\n\n"+sample).Constrained)
	assert.False(t, Scan(sample+"//go:build linux\n").Constrained)
}

func TestEditsChangeOnlyTheirDeclarations(t *testing.T) {
	for name, c := range map[string]struct{ old, new, changed string }{
		"line ends":         {"\n", "\r\n", ""},
		"comment":           {"x++;", "x++ /* a */ // b\n", ""},
		"broken parameters": {"n int)", "\nn int,\n)", ""},
		"broken struct":     {"{ X, Y float64 }", "{\nX, Y float64\n}", ""},
		"number's case":     {"1e3", "1E3", ""},
		"ungrouped":         {"e = 1e3\n)", ")\nconst e = 1e3", ""},
		"operator":          {"x++", "x--", "step"},
		"split word":        {"x float64", "xf loat64", "step"},
		"field":             {"X, Y", "Y, X", "T"},
		"receiver":          {"t *T", "t T", "T.step"},
		"repeated value":    {"iota, 7", "iota, 8", "b d"},
		"repeated type":     {"b int", "b uint", "a b c d"},
		"iota":              {"c, d", "_, _\nc, d", "c"},
		"swapped names":     {"c, d", "d, c", "c d"},
		"now a variable":    {"e = 1e3\n)", ")\nvar e = 1e3", "e"},
	} {
		after := Scan(strings.ReplaceAll(sample, c.old, c.new))
		var changed []string
		for key, sum := range Scan(sample).Decls {
			if after.Decls[key] != sum {
				changed = append(changed, key)
			}
		}
		assert.ElementsMatch(t, strings.Fields(c.changed), changed, name)
	}
}

func TestScanSurvivesBrokenText(t *testing.T) {
	for i := range len(sample) {
		assert.NotPanics(t, func() { Scan(sample[:i]) })
		assert.NotPanics(t, func() { Scan(sample[:i] + sample[i+1:]) })
	}
}

func TestText(t *testing.T) {
	assert.Equal(t, uint64(0xaf63dc4c8601ec8c), Text("a"), "FNV-1a")
	assert.Equal(t, Text(sample), Text(strings.ReplaceAll(sample, "\n", "\r\n")))
}
