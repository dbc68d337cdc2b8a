package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"

	"github.com/strided/strided/internal/workload/loops"
)

// table says what is measured in a row, and where that is printed.
type table int

const (
	solvers table = iota
	others
	calls
	firstCalls
)

// row is a job at one size.
type row struct {
	table table
	job   loops.Job
	loops.Size
}

func (r row) String() string {
	prefix := map[table]string{calls: "call/", firstCalls: "first/"}
	return fmt.Sprintf("%s%s/%d", prefix[r.table], r.job.Name, r.N)
}

func allRows() (rows []row) {
	for t, jobs := range [][]loops.Job{solvers: loops.Solvers(), others: loops.Others()} {
		for _, job := range jobs {
			for _, size := range job.Sizes {
				rows = append(rows, row{table(t), job, size})
			}
		}
	}
	const callTarget, firstTarget = 150e-9, 1e-3 // in seconds
	add := func(t table, name string, n int, target float64) {
		i := slices.IndexFunc(rows, func(r row) bool { return r.job.Name == name })
		rows = append(rows, row{t, rows[i].job, loops.Size{N: n, Target: target}})
	}
	add(calls, "heat", 3, callTarget)
	add(calls, "gray_scott", 1, callTarget)
	add(calls, "lbm", 1, callTarget)
	add(firstCalls, "heat", 32, firstTarget)
	add(firstCalls, "lbm", 32, firstTarget)
	return rows
}

func matching(chosen *regexp.Regexp) []row {
	return slices.DeleteFunc(allRows(), func(r row) bool { return !chosen.MatchString(r.String()) })
}

// rowVariable names the row that a child process is to measure.
const rowVariable = "STRIDED_BENCH_ROW"

// measureApart measures a row in a new process.
func measureApart(r row) (result, error) {
	self, err := os.Executable()
	if err != nil {
		return result{}, err
	}
	child := exec.Command(self, slices.Concat(os.Args[1:], []string{"-cpp", *cpp})...)
	child.Env = append(os.Environ(), rowVariable+"="+r.String())
	child.Stderr = os.Stderr
	out, err := child.Output()
	if err != nil {
		return result{}, err
	}
	var measured result
	err = json.Unmarshal(out, &measured)
	return measured, err
}

// measureHere is the child's side of measureApart.
func measureHere(name string) error {
	for _, r := range allRows() {
		if r.String() != name {
			continue
		}
		measured, err := measure(r)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return json.NewEncoder(os.Stdout).Encode(measured)
	}
	return fmt.Errorf("%s names no row: %q", rowVariable, name)
}
