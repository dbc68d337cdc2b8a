package main

import (
	"embed"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/strided/strided/internal/workload"
	"github.com/strided/strided/internal/workload/loops"
)

//go:embed cpp
var sources embed.FS

// buildTwins compiles the C++ into one program, as a single unit because that is quicker.
func buildTwins(program string) error {
	dir, err := os.MkdirTemp("", "twins")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, sources); err != nil {
		return err
	}
	var unit strings.Builder
	for _, name := range workload.Must(fs.Glob(sources, "cpp/*.cpp")) {
		fmt.Fprintf(&unit, "#include %q\n", filepath.Join(dir, name))
	}
	args := append(strings.Fields(*options), "-static-libstdc++", "-static-libgcc", "-x", "c++", "-", "-o", program)
	build := exec.Command("g++", args...)
	build.Stdin = strings.NewReader(unit.String())
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return fmt.Errorf("cannot build the C++ (-cpp names a program that was built elsewhere): %w", err)
	}
	return nil
}

func compilerVersion() (string, error) {
	out, err := exec.Command(*cpp).Output()
	return strings.TrimSpace(string(out)), err
}

// twin is a process that runs a job in C++. The top of cpp/main.cpp says how they talk.
type twin struct {
	process *exec.Cmd
	in      io.Writer
	out     io.Reader
	err     error // the first failure to send or receive, after which both do nothing
}

// startTwin gives a twin copies of the arrays, on which it runs once.
func startTwin(name string, numbers []float64, arrays []loops.Array) (*twin, error) {
	t := &twin{process: exec.Command(*cpp, name)}
	t.process.Stderr = os.Stderr
	t.in = workload.Must(t.process.StdinPipe())
	t.out = workload.Must(t.process.StdoutPipe())
	if err := t.process.Start(); err != nil {
		return nil, err
	}
	t.sendNumbers(float64(len(numbers)))
	t.sendNumbers(numbers...)
	t.sendNumbers(float64(len(arrays)))
	for _, array := range arrays {
		const hugePage = 2 << 20
		bytes := array.Bytes()
		t.sendNumbers(float64(len(bytes)), float64(array.ElementSize), float64(array.Address%hugePage))
		t.send(bytes)
	}
	return t, nil
}

// compare returns an error unless the twin's first run has left about what the arrays hold now.
func (t *twin) compare(arrays []loops.Array, chaotic bool) error {
	for i, array := range arrays {
		want := array.Bytes()
		got := t.receive(len(want))
		if t.err != nil {
			return t.err
		}
		if err := array.Differs(want, got, chaotic); err != nil {
			return fmt.Errorf("array %d after the C++: %w", i, err)
		}
	}
	return nil
}

// time is a [workload.Timer].
func (t *twin) time(runs int) float64 {
	t.sendNumbers(float64(runs))
	return math.Float64frombits(binary.NativeEndian.Uint64(t.receive(8)))
}

func (t *twin) stop() {
	_ = t.process.Process.Kill() // it may have ended, and then has said why
	_ = t.process.Wait()
}

func (t *twin) sendNumbers(numbers ...float64) {
	t.send(workload.Must(binary.Append(nil, binary.NativeEndian, numbers)))
}

func (t *twin) send(bytes []byte) {
	if t.err == nil {
		_, err := t.in.Write(bytes)
		t.note(err)
	}
}

func (t *twin) receive(n int) []byte {
	bytes := make([]byte, n)
	if t.err == nil {
		_, err := io.ReadFull(t.out, bytes)
		t.note(err)
	}
	return bytes
}

func (t *twin) note(err error) {
	if err != nil {
		t.err = fmt.Errorf("the C++ program has stopped: %w", err)
	}
}
