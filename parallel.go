package strided

import (
	"runtime"

	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/par"
)

// ParallelFor calls body for disjoint ranges that cover [0, n), on up to
// GOMAXPROCS threads, and returns when all calls have. It panics if n is negative.
//
// If body panics, ranges that have not begun are dropped, and the caller panics
// with an error that gives the value and the worker's stack, and wraps the value
// if that is an error. It is a [runtime.Error] if the value was one.
func ParallelFor(n int, body func(lo, hi int)) {
	const rangesPerThread = 8
	parallel("ParallelFor", n, min(n, rangesPerThread*runtime.GOMAXPROCS(0)), func(_, lo, hi int) { body(lo, hi) })
}

// ParallelReduce is [ParallelFor] with a result. It joins those of neighbouring
// ranges, the lower first, in a balanced tree, on the caller's goroutine. Ranges
// and tree depend on n alone, so the result does not depend on the threads. For
// n = 0 it is body(0, 0).
func ParallelReduce[R any](n int, body func(lo, hi int) R, join func(a, b R) R) R {
	const maxRanges = 256
	results := make([]R, max(min(n, maxRanges), 1))
	parallel("ParallelReduce", n, len(results), func(i, lo, hi int) { results[i] = body(lo, hi) })
	for gap := 1; gap < len(results); gap *= 2 {
		for i := 0; i+gap < len(results); i += 2 * gap {
			results[i] = join(results[i], results[i+gap])
		}
	}
	return results[0]
}

func parallel(name string, n, ranges int, body func(i, lo, hi int)) {
	if n < 0 {
		mem.Panicf("%s: n is %d, which is negative", name, n)
	}
	par.Run(ranges, runtime.GOMAXPROCS(0), func(_, i int) {
		lo, hi := par.Share(n, ranges, i)
		body(i, lo, hi)
	})
}
