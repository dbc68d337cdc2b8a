package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/strided/strided/internal/workload"
)

// outsider is a peer in another language. Its program prints its version if it is
// given no job, and otherwise a line for each way that it has to do the job: the best
// time in seconds, and the name of the way.
type outsider struct {
	name, version string // the version is empty if it is not installed
	serial        bool   // it is compared with the library on one thread
	command       []string
	dir           string
}

func (o outsider) run(args ...string) (string, error) {
	c := exec.Command(o.command[0], slices.Concat(o.command[1:], args)...)
	c.Dir = o.dir
	out, err := c.Output()
	return strings.TrimSpace(string(out)), err
}

type timing struct {
	seconds float64
	way     string
}

func (o outsider) time(job string) (timings []timing) {
	for line := range strings.Lines(workload.Must(o.run(job))) {
		seconds, way, _ := strings.Cut(strings.TrimSpace(line), " ")
		timings = append(timings, timing{workload.Must(strconv.ParseFloat(seconds, 64)), way})
	}
	return timings
}

func numPy(dir string) outsider {
	o := outsider{name: "NumPy", dir: dir}
	for _, python := range []string{os.Getenv("PYTHON"), "python3", "/usr/bin/python3"} {
		o.command = []string{python, workload.Must(filepath.Abs("peers/with_numpy.py"))}
		if version, err := o.run(); err == nil {
			o.version = version
			break
		}
	}
	return o
}

func kokkos(dir string) outsider {
	o := outsider{name: "Kokkos", serial: true, command: []string{filepath.Join(dir, "kokkos")}, dir: dir}
	build := exec.Command("g++", "-O3", "-march=native", "-std=c++17", "-I/usr/include/trilinos", "peers/kokkos.cpp", "-o", o.command[0], "-ltrilinos_kokkoscore")
	if build.Run() == nil {
		o.version = workload.Must(o.run())
	}
	return o
}
