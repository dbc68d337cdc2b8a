package difftest_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/compile/difftest/random"
	"github.com/strided/strided/internal/compile/gen"
)

var (
	seed      = flag.Uint64("seed", 1, "the seed of the first function; the others count up from it")
	functions = flag.Uint64("functions", 30, "how many functions a batch has")
	batches   = flag.Uint64("batches", 1, "how many batches to try")
	scenes    = flag.Uint64("scenes", 30, "how many scenes to try each function in")
	keep      = flag.String("keep", "", "leave the module of each batch in this `folder`")
	binary    = flag.String("binary", "", "leave the program of the last batch in this `file`, instead of running it")
)

func TestFastAgreesWithPlain(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the go command")
	}
	if runtime.GOARCH != "amd64" {
		t.Skip("elsewhere Go fuses multiply-adds as it likes, and converts floats to integers otherwise")
	}
	t.Setenv("GOAMD64", "v1")
	t.Setenv("GOWORK", "off")
	t.Setenv("CGO_ENABLED", "0")
	for batch := range *batches {
		first := *seed + batch**functions
		t.Run(fmt.Sprint("seed=", first), func(t *testing.T) { tryBatch(t, first) })
	}
}

func tryBatch(t *testing.T, first uint64) {
	dir := t.TempDir()
	if *keep != "" {
		dir = absolute(t, filepath.Join(*keep, fmt.Sprint(first)))
		require.NoError(t, os.MkdirAll(dir, 0o777))
	}
	writeModule(t, dir)
	var batch []*random.Function
	for i := range *functions {
		f := random.New(first + i)
		batch = append(batch, f)
		write(t, dir, f.File, f.Text)
	}
	write(t, dir, "common.go", random.Common)
	generate(t, dir, batch)

	program := filepath.Join(dir, "batch.exe")
	if *binary != "" {
		program = absolute(t, *binary)
	}
	run(t, dir, "go", "build", "-trimpath", "-ldflags=-w", "-o", program)
	if *binary == "" {
		t.Log(run(t, dir, program, fmt.Sprint("-scenes=", *scenes)))
	}
}

// generate runs the generator. A function that it refuses is a failure, and is left out of the batch.
func generate(t *testing.T, dir string, batch []*random.Function) {
	write(t, dir, "main.go", random.Main(batch))
	err := gen.Generate(dir)
	if err == nil {
		return
	}
	assert.NoError(t, err)
	refused := func(f *random.Function) bool { return strings.Contains(err.Error(), f.File) }
	require.True(t, slices.ContainsFunc(batch, refused))
	for _, f := range batch {
		if refused(f) {
			t.Logf("%s was refused:\n%s", f.File, f.Text)
			require.NoError(t, os.Rename(filepath.Join(dir, f.File), filepath.Join(dir, f.File+".refused")))
		}
	}
	generate(t, dir, slices.DeleteFunc(batch, refused))
}

// writeModule makes a module that has the requirements of this one, and a path that may import its internal packages.
func writeModule(t *testing.T, dir string) {
	root := absolute(t, "../../..")
	const path = "github.com/strided/strided"
	module := strings.Replace(read(t, root, "go.mod"), path, path+"/batch", 1)
	write(t, dir, "go.mod", fmt.Sprintf("%s\nrequire %s v0.0.0\n\nreplace %[2]s => %q\n", module, path, root))
	write(t, dir, "go.sum", read(t, root, "go.sum"))
}

func absolute(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	require.NoError(t, err)
	return path
}

func read(t *testing.T, dir, name string) string {
	text, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(text)
}

func write(t *testing.T, dir, name, text string) {
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
}

func run(t *testing.T, dir, program string, args ...string) string {
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = dir
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", filepath.Base(program), err, out)
	}
	return string(out)
}
