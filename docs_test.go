package strided_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/model"
)

// Each Go snippet in the manual is a whole program or the body of a function.
func TestSnippetsInTheDocsCompile(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the go command")
	}
	const module = "github.com/strided/strided"
	var programs []string
	bodies := "package main\n\n"
	for _, path := range []string{
		"errors", "fmt", "io/fs", "log", "math/rand/v2", "gonum.org/v1/gonum/mat", "gonum.org/v1/gonum/num/dual",
		module, module + "/autodiff", module + "/checkpoint", module + "/gonumview", module + "/npy",
	} {
		bodies += fmt.Sprintf("import %q\n", path)
	}
	for _, page := range append(model.Must(filepath.Glob("docs/*.md")), "README.md") {
		for _, match := range regexp.MustCompile("(?s)```go\r?\n(.*?)```").FindAllStringSubmatch(string(model.Must(os.ReadFile(page))), -1) {
			switch {
			case strings.Contains(match[1], "//strided:compile"): // the generator's tests run those
			case strings.HasPrefix(match[1], "package main"):
				programs = append(programs, match[1])
			default:
				bodies += "func _() {\n" + match[1] + "}\n"
			}
		}
	}
	require.NotEmpty(t, programs)
	for _, program := range append(programs, bodies+"func main() {}\n") {
		path := filepath.Join(t.TempDir(), "main.go")
		require.NoError(t, os.WriteFile(path, []byte(program), 0o600))
		out, err := exec.CommandContext(t.Context(), "go", "vet", path).CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
}
