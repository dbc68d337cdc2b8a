package model

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Must returns x, and panics on an error.
func Must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// Golden returns a file that an earlier version wrote, and requires that this
// version writes the same bytes.
func Golden(t *testing.T, path string, written []byte) []byte {
	stored, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, stored, written, path)
	return stored
}

// Python runs a script with NumPy in a folder. It skips the test if there is no
// NumPy, except in CI.
func Python(t *testing.T, dir, script string) {
	for _, python := range []string{"/usr/bin/python3", "python3"} {
		if testing.Short() || exec.CommandContext(t.Context(), python, "-c", "import numpy").Run() != nil {
			continue
		}
		command := exec.CommandContext(t.Context(), python, "-c", script)
		command.Dir = dir
		out, err := command.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return
	}
	require.True(t, testing.Short() || os.Getenv("CI") == "", "CI needs Python with NumPy")
	t.Skip("needs Python with NumPy")
}

// Allocated returns the bytes that f allocates.
func Allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// Collect runs the collector once, so that pools keep what they hold. It first waits for the helpers
// of package par to exit: in one that is still spinning, stale registers would count as pointers.
func Collect() {
	stacks := make([]byte, 1<<20)
	for bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("/internal/par.")) {
		time.Sleep(time.Millisecond)
	}
	runtime.GC()
}

// PanicsWith requires f to panic with a message that has every one of parts.
func PanicsWith(t *testing.T, f func(), parts ...string) {
	t.Helper()
	defer func() {
		t.Helper()
		value := recover()
		require.NotNil(t, value, "no panic; wanted %q", parts)
		for _, part := range parts {
			require.Contains(t, fmt.Sprint(value), part)
		}
	}()
	f()
}
