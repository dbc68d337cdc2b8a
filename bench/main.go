// Command bench times the library beside its baselines and its peers, and prints the
// tables of docs/performance.md. NumPy and Kokkos are included where they are installed.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/strided/strided/internal/workload"
)

var (
	pattern = flag.String("jobs", ".", "a regular expression for the jobs to run")
	budget  = flag.Duration("time", time.Second, "to spend on each job, beyond five runs")
	folder  = flag.String("dir", "", "for files; the default is the system's temporary folder")
)

func main() {
	flag.Parse()
	dir, err := os.MkdirTemp(*folder, "bench")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	outside := []outsider{numPy(dir), kokkos(dir)}
	outside = slices.DeleteFunc(outside, func(o outsider) bool { return o.version == "" })
	fmt.Printf("%s, %d threads; %s.\n", runtime.Version(), runtime.GOMAXPROCS(0), versions(outside))
	for _, group := range []struct {
		title string
		jobs  []workload.Job
	}{
		{"Indexing", workload.Indexing()}, {"Permuting copies", workload.Copies()}, {"Arithmetic", workload.Arithmetic()},
		{"Reductions", workload.Reductions()}, {"Small views", workload.Small()}, {"Derivatives", workload.Derivatives()},
		{"Files of 512 MiB", workload.Files()}, {"Many small things", workload.SmallThings()},
	} {
		fmt.Printf("\n### %s\n\n| Job | Time | Baseline | Ratio | Target | Peers |\n|---|---|---|---|---|---|\n", group.title)
		for _, job := range group.jobs {
			if regexp.MustCompile(*pattern).MatchString(job.Name) {
				fmt.Println(row(job, dir, outside))
			}
		}
	}
}

func versions(outside []outsider) string {
	var all []string
	info, _ := debug.ReadBuildInfo()
	for _, dep := range info.Deps {
		if name, isPeer := modules[dep.Path]; isPeer {
			all = append(all, name+" "+dep.Version)
		}
	}
	for _, o := range outside {
		all = append(all, o.name+" "+o.version)
	}
	return strings.Join(all, ", ")
}

func row(job workload.Job, dir string, outside []outsider) string {
	pair := job.Setup(dir)
	runtime.GC()
	best := workload.Best(*budget, pair.Before, pair.Ours, pair.Baseline)
	var cells []string
	for _, p := range peers[job.Name] {
		run := p.setup(dir)
		runtime.GC()
		cells = append(cells, p.name+" "+duration(workload.Best(*budget/2, pair.Before, run)[0]))
	}
	for _, o := range outside {
		for _, t := range o.time(job.Name) {
			cell := strings.TrimSpace(o.name+" "+t.way) + " " + duration(t.seconds)
			if o.serial {
				threads := runtime.GOMAXPROCS(1)
				cell += " (strided on one thread " + duration(workload.Best(*budget/2, pair.Before, pair.Ours)[0]) + ")"
				runtime.GOMAXPROCS(threads)
			}
			cells = append(cells, cell)
		}
	}
	ratio, target := best[0]/best[1], ""
	if job.Target > 0 {
		if target = fmt.Sprint(job.Target); ratio > job.Target {
			target += ", missed"
		}
	}
	name := strings.ReplaceAll(strings.TrimPrefix(job.Name, "op="), "/", " ")
	return fmt.Sprintf("| %s | %s | %s | %.2f | %s | %s |", name, duration(best[0]), job.Against, ratio, target, strings.Join(cells, "; "))
}

func duration(seconds float64) string {
	for _, unit := range []string{"s", "ms", "µs"} {
		if seconds >= 0.9995 {
			return fmt.Sprintf("%.3g %s", seconds, unit)
		}
		seconds *= 1000
	}
	return fmt.Sprintf("%.3g ns", seconds)
}
