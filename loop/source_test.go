package loop

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/strided/strided/internal/compile/digest"
)

const (
	stepText  = "package p\nimport \"math\"\nfunc step() { math.Abs(r) }\nfunc other() {}\n"
	constText = "package p\nconst r = 1\n"
)

// sourceOf returns what was generated from stepText and constText, in a program built from other texts.
func sourceOf(step, constant string) *Source {
	return &Source{
		Func:  "stepFast",
		Files: []*File{{Text: &step, Sum: digest.Text(stepText)}, {Text: &constant, Sum: digest.Text(constText)}},
		Decls: []Decl{
			{Name: "step", Sum: digest.Scan(stepText).Decls["step"], Imports: []string{"math"}},
			{Name: "r", Sum: digest.Scan(constText).Decls["r"]},
		},
	}
}

func TestUnchangedSourceIsNotScanned(t *testing.T) {
	s := sourceOf(strings.ReplaceAll(stepText, "\n", "\r\n"), constText)
	s.Check()
	assert.Nil(t, s.Files[0].summary)
	assert.Zero(t, testing.AllocsPerRun(10, s.Check))
}

func TestOtherEditsPass(t *testing.T) {
	assert.NotPanics(t, sourceOf(strings.Replace(stepText, "other", "/* new */ renamed", 1), constText).Check)
	assert.NotPanics(t, sourceOf(stepText+"const r = 1\n", "package p\n").Check)
}

func TestStaleSourcePanicsAtEveryCall(t *testing.T) {
	foreign := sourceOf(stepText, constText)
	foreign.Facts = []Fact{{Name: "units.G", Holds: false}}
	for change, s := range map[string]*Source{
		"step has changed":                            sourceOf(strings.Replace(stepText, "Abs", "Sqrt", 1), constText),
		"r has changed":                               sourceOf(stepText, "package p\nconst r = 1.0\n"),
		"r has been moved or removed":                 sourceOf(stepText, "package p\n"),
		"an import that step uses has changed":        sourceOf(strings.Replace(stepText, `"math"`, `"my/math"`, 1), constText),
		"the file of r has gained a build constraint": sourceOf(stepText, "//go:build linux\n\n"+constText),
		"units.G has changed":                         foreign,
	} {
		for range 2 {
			assert.PanicsWithValue(t, "strided: stepFast is stale: "+change+" since it was generated; run go generate", s.Check)
		}
	}
}
