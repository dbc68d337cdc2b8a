package main

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/format/container"
)

const childVariable = "HEAT_TEST_CHILD"

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) != "" {
		main()
		return
	}
	m.Run()
}

func TestDemonstration(t *testing.T) {
	*side, *steps = 17, 60
	require.NoError(t, demonstrate())
}

func TestBothFormsAgree(t *testing.T) {
	a, b := newState(12), newState(12)
	for range 20 {
		a.advance(true)
		b.advance(false)
	}
	assert.True(t, strided.AllClose(a.U, b.U, 1e-13, 0))
	assert.Less(t, strided.Max(a.U), 0.6)
}

// The series was written in format version 1, by a run with -n 9 -steps 20 -every 10 -indexed=false.
func TestResumesASeriesOfVersion1(t *testing.T) {
	*side, *steps, *every = 9, 60, 10
	*byAt = false
	defer func() { *byAt = true }()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	unbroken := newState(*side)
	if runtime.GOARCH != "amd64" { // other processors round the first sines differently
		require.NoError(t, checkpoint.Load(filepath.Join(dir, container.StepName(10)), unbroken))
	}
	for unbroken.Step < *steps {
		unbroken.advance(false)
	}
	resumed, err := solve(dir, 0)
	require.NoError(t, err)
	require.Equal(t, 20, resumed.Step)
	require.NoError(t, finish(dir, unbroken))
	left, err := checkpoint.Steps(dir)
	require.NoError(t, err)
	assert.Equal(t, []int{50, 60}, left)
}

func TestKilledRunsEndOnTheSameBits(t *testing.T) {
	if testing.Short() {
		t.Skip("starts processes")
	}
	child := func(dir string) *exec.Cmd {
		c := exec.CommandContext(t.Context(), os.Args[0], "-n=32", "-steps=600", "-every=2", "-dir="+dir)
		c.Env = append(os.Environ(), childVariable+"=1")
		return c
	}
	finish := func(dir string) string {
		out, err := child(dir).CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	newest := func(dir string) (step int) {
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		for _, entry := range entries {
			step = max(step, append(container.Steps([]string{entry.Name()}), 0)[0])
		}
		return step
	}
	dir := t.TempDir()
	for range 8 {
		c, before := child(dir), newest(dir)
		require.NoError(t, c.Start())
		for newest(dir) == before && before < 600 {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(rand.N(5 * time.Millisecond))
		_ = c.Process.Kill() // it may have finished
		_ = c.Wait()
	}
	resumed, result := finish(dir), regexp.MustCompile(`step 600: .* digest \w+`)
	assert.Contains(t, resumed, "resumed from step")
	require.Regexp(t, result, resumed)
	assert.Equal(t, result.FindString(finish(t.TempDir())), result.FindString(resumed))
}
