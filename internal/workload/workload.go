// Package workload holds the jobs that speed is judged by, each beside its
// baseline. The benchmarks and the comparison with peers both run them.
package workload

import (
	"math"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/par"
)

// Job is a piece of work and what it is measured against.
type Job struct {
	Name    string
	Against string  // the baseline, in words
	Target  float64 // the largest ratio to the baseline that is aimed for; 0 for none
	// Setup makes fresh data. dir is a folder for files.
	Setup func(dir string) Pair
}

// Pair is a job that is ready to run.
type Pair struct {
	Ours, Baseline func()
	Bytes          int    // that Ours works on
	Before         func() // untimed, before each run of either; may be nil
}

// Best runs the functions in turn, several times, and returns the shortest time
// of each in seconds. before, if not nil, precedes each run.
func Best(budget time.Duration, before func(), functions ...func()) []float64 {
	timers := make([]Timer, len(functions))
	for i, f := range functions {
		timers[i] = TimerOf(f)
	}
	return BestOf(budget, before, timers...)
}

// Timer does some work a number of times, and returns the seconds that all took.
type Timer func(runs int) float64

// TimerOf returns the Timer of a function.
func TimerOf(f func()) Timer {
	return func(runs int) float64 {
		begin := time.Now()
		for range runs {
			f()
		}
		return time.Since(begin).Seconds()
	}
}

// BestOf is [Best] for work that times itself.
func BestOf(budget time.Duration, before func(), timers ...Timer) []float64 {
	const rounds, batchTime = 5, 2 * time.Millisecond
	best, batches := make([]float64, len(timers)), make([]int, len(timers))
	for round, start := 0, time.Now(); round < rounds || time.Since(start) < budget; round++ {
		for i, timer := range timers {
			if round == 0 {
				best[i], batches[i] = math.Inf(1), 1
			}
			if before != nil {
				before()
			} else if batches[i] > 1 || best[i] < 0.01 {
				timer(1) // so that the cache holds this function's data
			}
			best[i] = min(best[i], timer(batches[i])/float64(batches[i]))
			if before == nil {
				batches[i] = 1 + int(batchTime.Seconds()/max(best[i], 1e-9))
			}
		}
	}
	return best
}

// Random returns a view of random numbers from 1 to 101.
func Random[T strided.Real](l strided.Layout, extents ...int) *strided.View[T] {
	v := strided.New[T](l, extents...)
	strided.Map(v, v, func(T) T { return T(1 + 100*rand.Float64()) })
	return v
}

// PlainCopy returns the built-in copy of n bytes, split over all threads from
// 1 MiB on.
func PlainCopy(n int) func() {
	dst, src := strided.New[byte](strided.Right, n).Row(), strided.New[byte](strided.Right, n).Row()
	for i := range src {
		src[i] = byte(i)
	}
	whole := func() { copy(dst, src) }
	threads := runtime.GOMAXPROCS(0)
	split := func() {
		par.Run(threads, threads, func(_, i int) {
			lo, hi := par.Share(n, threads, i)
			copy(dst[lo:hi], src[lo:hi])
		})
	}
	if n < 1<<20 {
		return whole
	}
	return split
}

func size[T any](v *strided.View[T]) int { return mem.DescOf(v).Bytes() }

func data[T any](v *strided.View[T]) []T {
	all, _ := v.Data(strided.Right)
	return all
}

// Must returns x, and panics on an error.
func Must[T any](x T, err error) T {
	Check(err)
	return x
}

// Check panics on an error.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// Sink keeps results from being optimised away.
var Sink float64
