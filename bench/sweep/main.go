// Command sweep times every operation on shapes and layouts drawn from a seed, each
// against its baseline, and lists the worst gaps.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/workload"
)

var (
	seed     = flag.Uint64("seed", 1, "of the shapes")
	cases    = flag.Int("cases", 20, "for each operation")
	only     = flag.Int("case", -1, "run this case alone")
	pattern  = flag.String("ops", ".", "a regular expression for the operations to run")
	smallest = flag.Float64("min", 16<<20, "the smallest view, in bytes")
	largest  = flag.Float64("max", 128<<20, "the largest view, in bytes")
	level    = flag.Int("level", -1, "kernels: 0 portable, 1 AVX2, 2 AVX-512; the best if negative")
	worst    = flag.Int("worst", 0, "cases to list for each operation")
	budget   = flag.Duration("time", 20*time.Millisecond, "to spend on each case, beyond five runs")
)

type result struct {
	ratio, seconds float64
	description    string
}

func main() {
	flag.Parse()
	if *level >= 0 {
		kernel.Use(kernel.Levels()[*level])
	}
	dir, err := os.MkdirTemp("", "sweep")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	fmt.Println("| Operation | Baseline | Geometric mean | Worst |\n|---|---|---|---|")
	for _, op := range operations(dir) {
		if regexp.MustCompile(*pattern).MatchString(op.name) {
			report(op, sweep(op))
		}
	}
}

func sweep(op operation) (results []result) {
	for n := range *cases {
		if *only >= 0 && n != *only {
			continue
		}
		d := &draw{Rand: rand.New(rand.NewPCG(*seed, uint64(n)))}
		d.bytes = *smallest * math.Pow(*largest / *smallest, d.Float64())
		pair := op.setups[d.IntN(len(op.setups))](d)
		if pair.Baseline == nil {
			pair.Baseline = workload.PlainCopy(max(d.traffic/2, 1))
		}
		runtime.GC()
		best := workload.Best(*budget, pair.Before, pair.Ours, pair.Baseline)
		results = append(results, result{best[0] / best[1], best[0], fmt.Sprint("case ", n, ": ", d.description)})
	}
	return results
}

func report(op operation, results []result) {
	slices.SortFunc(results, func(a, b result) int { return cmp.Compare(b.ratio, a.ratio) })
	logs := 0.0
	for _, r := range results {
		logs += math.Log(r.ratio)
	}
	fmt.Printf("| %s | %s | %.2f | %.1f |\n", op.name, op.against, math.Exp(logs/float64(len(results))), results[0].ratio)
	for _, r := range results[:min(*worst, len(results))] {
		fmt.Printf("    %5.1f %9.3g µs  %s\n", r.ratio, r.seconds*1e6, r.description)
	}
}
