package main

import (
	"fmt"
	"math"
	"runtime"
	"strings"

	"github.com/strided/strided/internal/kernel"
)

const pointColumns = "Job | Plain | Fast | Fast, all threads | C++ | Fast / C++ | Target"

var headings = [...]struct{ title, columns string }{
	solvers:    {"Solvers, in ns a point", pointColumns},
	others:     {"Other fields, in ns a point", pointColumns},
	calls:      {"A call on one point, in ns", "Job | Plain | Fast | Allocations | Fast − plain | Target"},
	firstCalls: {"The first call in a process, in µs", "Job | First | Second | First − second | Target"},
}

// report measures and prints the rows, which are in the order of their tables. It goes on after one fails.
func report(rows []row) error {
	version, err := compilerVersion()
	if err != nil {
		return fmt.Errorf("cannot run the C++ program: %w", err)
	}
	fmt.Printf("%s, %v kernels, layout %v, %d threads; g++ %s.\n", runtime.Version(), kernel.Levels()[*level], layout(), runtime.GOMAXPROCS(0), version)
	var untuned summary
	var failed []string
	for i, r := range rows {
		if i == 0 || rows[i-1].table != r.table {
			h := headings[r.table]
			fmt.Printf("\n### %s\n\n| %s |\n|%s\n", h.title, h.columns, strings.Repeat("---|", strings.Count(h.columns, "|")+1))
		}
		measured, err := best(r)
		if err != nil {
			fmt.Printf("| %v | failed: %v |\n", r, err)
			failed = append(failed, r.String())
			continue
		}
		fmt.Printf("| %v | %s |\n", r, strings.Join(cells(r, measured), " | "))
		if r.table == others {
			untuned.add(r, measured.Fast/measured.Cpp)
		}
	}
	untuned.print()
	if len(failed) > 0 {
		return fmt.Errorf("these rows failed: %s", strings.Join(failed, ", "))
	}
	return nil
}

// best measures a row. A process has only one first call, so that takes several.
func best(r row) (result, error) {
	const processes = 9
	quickest, err := measureApart(r)
	for i := 1; i < processes && r.table == firstCalls && err == nil; i++ {
		var next result
		next, err = measureApart(r)
		quickest.First = min(quickest.First, next.First)
		quickest.Fast = min(quickest.Fast, next.Fast)
	}
	return quickest, err
}

func cells(r row, m result) []string {
	const nano, micro = 1e9, 1e6
	switch r.table {
	case calls:
		extra := m.Fast - m.Plain
		return []string{number(m.Plain * nano), number(m.Fast * nano), fmt.Sprint(m.Allocations), number(extra * nano), verdict(extra*nano, r.Target*nano)}
	case firstCalls:
		extra := m.First - m.Fast
		return []string{number(m.First * micro), number(m.Fast * micro), number(extra * micro), verdict(extra*micro, r.Target*micro)}
	default:
		perPoint := func(seconds float64) string { return number(seconds * nano / float64(m.Points)) }
		ratio := m.Fast / m.Cpp
		return []string{perPoint(m.Plain), perPoint(m.Fast), perPoint(m.Parallel), perPoint(m.Cpp), fmt.Sprintf("%.2f", ratio), verdict(ratio, r.Target)}
	}
}

func number(x float64) string {
	if x >= 100 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}

func verdict(x, target float64) string {
	switch {
	case target == 0:
		return ""
	case x > target:
		return number(target) + ", missed"
	}
	return number(target)
}

// summary gathers ratios to C++.
type summary struct {
	count       int
	logs, worst float64
	worstRow    row
}

func (s *summary) add(r row, ratio float64) {
	s.count++
	s.logs += math.Log(ratio)
	if ratio > s.worst {
		s.worst, s.worstRow = ratio, r
	}
}

func (s *summary) print() {
	const target = 0.5
	if s.count > 1 {
		mean := math.Exp(s.logs / float64(s.count))
		fmt.Printf("\nOver %d rows from other fields, Fast / C++ has a geometric mean of %.2f (target %s). The worst is %v, at %.2f.\n",
			s.count, mean, verdict(mean, target), s.worstRow, s.worst)
	}
}
