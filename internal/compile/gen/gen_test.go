package gen

import (
	"fmt"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/compile/front"
)

// module is a user's module in a temporary folder. Its path lets it import internal packages.
type module struct {
	*testing.T
	dir string
}

func needGo(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the go command")
	}
	t.Parallel()
}

// newModule starts from a copy of a folder of testdata, if one is named.
func newModule(t *testing.T, from string) module {
	needGo(t)
	root, err := filepath.Abs("../../..")
	require.NoError(t, err)
	library, m := module{t, root}, module{t, t.TempDir()}
	if from != "" {
		require.NoError(t, os.CopyFS(m.dir, os.DirFS(filepath.Join("testdata", from))))
	}
	m.write("go.sum", library.read("go.sum"))
	m.write("go.mod", strings.Replace(library.read("go.mod"), front.RootPath, front.RootPath+"/user", 1)+
		fmt.Sprintf("\nrequire %s v0.0.0\nreplace %[1]s => %q\n", front.RootPath, root))
	return m
}

func (m module) path(name string) string { return filepath.Join(m.dir, name) }

func (m module) read(name string) string {
	text, err := os.ReadFile(m.path(name))
	require.NoError(m, err)
	return string(text)
}

func (m module) write(name, text string) {
	require.NoError(m, os.MkdirAll(filepath.Dir(m.path(name)), 0o777))
	require.NoError(m, os.WriteFile(m.path(name), []byte(text), 0o666))
}

func (m module) edit(name, from, to string) {
	text := m.read(name)
	require.Contains(m, text, from)
	m.write(name, strings.ReplaceAll(text, from, to))
}

func (m module) tryGo(args ...string) (string, error) {
	cmd := exec.CommandContext(m.Context(), "go", args...)
	cmd.Dir = m.dir
	cmd.Env = append(cmd.Environ(), "GOPROXY=off", "GOSUMDB=off")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (m module) mustGo(args ...string) string {
	out, err := m.tryGo(args...)
	require.NoError(m, err, out)
	return out
}

var wantComment = regexp.MustCompile(`// want( below)?: (.*)`)

func TestRefusals(t *testing.T) {
	for _, folder := range []string{"refused", "mistyped"} {
		t.Run(folder, func(t *testing.T) {
			needGo(t)
			dir := filepath.Join("testdata", folder)
			wanted := wantedErrors(t, dir)
			_, err := Text(dir)
			list, ok := err.(interface{ Unwrap() []error })
			require.True(t, ok, err)
			for _, each := range list.Unwrap() {
				var p problem
				require.ErrorAs(t, each, &p)
				place := fmt.Sprint(p.at.Filename, ":", p.at.Line)
				if assert.Contains(t, wanted, place, p.Error()) {
					assert.Regexp(t, wanted[place], p.reason, place)
				}
				delete(wanted, place)
			}
			assert.Empty(t, wanted, "were not refused")
		})
	}
}

// wantedErrors returns a pattern for each file and line.
func wantedErrors(t *testing.T, dir string) map[string]string {
	wanted := map[string]string{}
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, f := range files {
		for i, line := range strings.Split(module{t, dir}.read(f.Name()), "\n") {
			match := wantComment.FindStringSubmatch(line)
			if match == nil {
				continue
			}
			number := i + 1
			if match[1] != "" {
				number += 2
			}
			wanted[fmt.Sprint(filepath.Join(dir, f.Name()), ":", number)] = match[2]
		}
	}
	return wanted
}

func TestGeneratedCode(t *testing.T) {
	m := newModule(t, "user")
	require.NoError(t, Generate(m.dir))
	text := m.read(Output)
	formatted, err := format.Source([]byte(text))
	require.NoError(t, err)
	assert.Equal(t, string(formatted), text)
	assert.NotContains(t, text, m.dir)
	assert.Contains(t, text, "// a comment survives")

	for name, want := range map[string]struct{ nests, kept int }{
		"step": {1, 0}, "labels": {2, 0}, "timeLoop": {1, 2}, "redBlack": {1, 2}, "repeatedAdds": {1, 1},
		"repeatedScatter": {1, 1}, "sparseRows": {1, 0}, "fields": {1, 1}, "literal": {1, 0}, "methods": {0, 0},
		"columnSums": {2, 1}, "sweepsInSweeps": {3, 2}, "sweepsThatStayGo": {3, 3},
	} {
		code := regexp.MustCompile(`(?s)\nfunc ` + name + `Fast\(.*?\n}\n`).FindString(text)
		assert.Equal(t, want.nests, strings.Count(code, ".Bind("), name)
		assert.Equal(t, want.kept, strings.Count(code, "stays Go"), name)
		assert.NotRegexp(t, `\b(step|Amplify)\(`, code, "calls a plain form")
	}
	m.mustGo("vet", ".")
	m.mustGo("test", "-cover", "-vet=off", ".")

	m.edit("loops.go", "\n", "\r\n")
	again, err := Text(m.dir)
	require.NoError(t, err)
	assert.Equal(t, text, string(again), "from other line ends, and beside the old output")
}
