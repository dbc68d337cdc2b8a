package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/pprof"
	"testing"
	"time"

	"github.com/strided/strided/internal/workload"
	"github.com/strided/strided/internal/workload/loops"
)

// result has the times of one run, in seconds. Only Parallel uses more than one thread.
type result struct {
	Plain, Fast, Parallel, Cpp float64
	First                      float64 // the first call of the Fast function in a process
	Points                     int
	Allocations                float64 // of a later call
}

func measure(r row) (result, error) {
	seed := rand.Uint64()
	data := loops.NewData(layout(), seed)
	work := r.job.Setup(data, r.N)
	runtime.GC()

	var measured result
	var err error
	if r.table == firstCalls {
		measured.First = onOneThread(work.Fast)(1)
		measured.Fast = onOneThread(work.Fast)(1)
	} else {
		measured, err = race(r.job.Name, work, data.Arrays)
	}
	if err == nil {
		err = r.job.Check(layout(), r.N, seed)
	}
	if err != nil {
		return result{}, fmt.Errorf("with seed %d: %w", seed, err)
	}
	if *profile != "" {
		err = writeProfile(work.Fast)
	}
	return measured, err
}

// race checks the twin against the plain loop, and then times all ways in turn.
func race(name string, work loops.Work, arrays []loops.Array) (result, error) {
	twin, err := startTwin(name, work.Numbers, arrays)
	if err != nil {
		return result{}, err
	}
	defer twin.stop()
	work.Plain()
	if err := twin.compare(arrays, work.Chaotic); err != nil {
		return result{}, err
	}
	runtime.GC()

	// The plain loop follows the parallel one, whose idle threads may spin for a while.
	best := workload.BestOf(*budget, nil, twin.time, onOneThread(work.Fast), workload.TimerOf(work.Fast), onOneThread(work.Plain))
	if twin.err != nil {
		return result{}, twin.err
	}
	for i, array := range arrays {
		if !array.Ordinary() {
			return result{}, fmt.Errorf("array %d has come to hold an infinity, a NaN or a subnormal number", i)
		}
	}
	measured := result{Cpp: best[0], Fast: best[1], Parallel: best[2], Plain: best[3], Points: work.Points}
	measured.Allocations = testing.AllocsPerRun(3, work.Fast)
	return measured, nil
}

func onOneThread(f func()) workload.Timer {
	timer := workload.TimerOf(f)
	return func(runs int) float64 {
		threads := runtime.GOMAXPROCS(1)
		defer runtime.GOMAXPROCS(threads)
		return timer(runs)
	}
}

func writeProfile(f func()) (err error) {
	file, err := os.Create(*profile)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	runtime.GOMAXPROCS(1)
	if err := pprof.StartCPUProfile(file); err != nil {
		return err
	}
	defer pprof.StopCPUProfile()
	for start := time.Now(); time.Since(start) < max(*budget, time.Second); {
		for range 10 {
			f()
		}
	}
	return nil
}
