package gen

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/compile/front"
)

const (
	directive = "//go:generate go tool stridedgen\n"
	fill      = `
import "github.com/strided/strided"

//strided:compile
func Fill(n int) float64 {
	v := strided.New[float64](strided.Right, n)
	for i := range n {
		v.Set(float64(i), i)
	}
	return strided.Sum(v)
}
`
)

func TestOutputIsReplacedOnlyWhenThatIsRight(t *testing.T) {
	m := newModule(t, "")
	m.write("a.go", "package p\n"+fill)
	m.write(Output, "package p\n")
	require.ErrorContains(t, Generate(m.dir), "was not written by stridedgen")
	assert.Equal(t, "package p\n", m.read(Output))

	m.write(Output, header+"\npackage old\nimport \"gone\"\n//go:embed gone.go\nvar x string\nfunc FillFast( {")
	require.NoError(t, Generate(m.dir))
	first, err := os.Stat(m.path(Output))
	require.NoError(t, err)
	require.NoError(t, Generate(m.dir))
	m.write("b.go", "package p\nfunc f( {\n")
	require.ErrorContains(t, Generate(m.dir), "b.go:2:9: syntax error")
	last, err := os.Stat(m.path(Output))
	require.NoError(t, err)
	assert.True(t, os.SameFile(first, last) && first.ModTime().Equal(last.ModTime()), "was written again")

	m.write("b.go", "package p\n")
	m.edit("a.go", mark, "")
	require.NoError(t, Generate(m.dir))
	assert.NoFileExists(t, m.path(Output))
	m.write(Output, "package p\n")
	require.NoError(t, Generate(m.dir))
	assert.FileExists(t, m.path(Output))
}

func TestLinkedSourceIsRefused(t *testing.T) {
	m := newModule(t, "")
	m.write("a.txt", "package p\n"+fill)
	if err := os.Symlink("a.txt", m.path("a.go")); err != nil {
		t.Skip(err)
	}
	assert.ErrorContains(t, Generate(m.dir), "Fill needs a.go to be embedded; make that a regular file")
}

func TestFolderWithoutAModule(t *testing.T) {
	needGo(t)
	m := module{t, t.TempDir()}
	m.write("a.go", "package p\n"+fill)
	assert.ErrorContains(t, Generate(m.dir), "go.mod")
}

func TestMissingPackageIsNamed(t *testing.T) {
	m := newModule(t, "")
	m.write("a.go", "package p\nimport _ \""+front.RootPath+"/user/b\"\n"+fill)
	m.write("b/b.go", "package b\nimport \"example.invalid/absent\"\nvar X = absent.X\n")
	assert.ErrorContains(t, Generate(m.dir), "provides package example.invalid/absent; to add it: go get")
}

func TestGoGenerate(t *testing.T) {
	m := newModule(t, "")
	require.NoError(t, os.Remove(m.path("go.sum")))
	m.mustGo("list", "-mod=mod", "-deps", "tool") // records only the sums that the tool needs, as go get -tool does

	m.write("fill.go", "package main\n"+directive+fill)
	m.write("main.go", "package main\n"+directive+`import "`+front.RootPath+`/user/solver"
func main() { println(int(FillFast(4)), int(solver.FillFast(5))) }`)
	m.write("solver/a.go", "package solver\n//go:generate go run "+front.RootPath+"/cmd/stridedgen\n"+fill)
	m.mustGo("generate", "./...") // main comes first, when solver has no FillFast yet
	assert.Equal(t, "6 10\n", m.mustGo("run", "."))

	require.NoError(t, os.Rename(m.path("fill.go"), m.path("renamed.go")))
	m.mustGo("generate", "main.go")
	assert.Contains(t, m.read(Output), "//go:embed renamed.go")

	m.edit("renamed.go", "v.Set(", "println(v.At(i)); v.Set(")
	out, err := m.tryGo("generate")
	require.Error(t, err)
	assert.True(t, strings.HasPrefix(out, "renamed.go:10:"), out)

	m.edit("renamed.go", mark, "")
	m.mustGo("generate", ".")
	assert.NoFileExists(t, m.path(Output))
}
