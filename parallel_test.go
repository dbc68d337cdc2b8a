package strided_test

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/model"
)

func TestParallelForCoversEachIndexOnce(t *testing.T) {
	for _, n := range []int{0, 1, 2, 15, 16, 17, 1000} {
		visits := make([]int, n)
		strided.ParallelFor(n, func(lo, hi int) {
			assert.Less(t, lo, hi)
			for i := lo; i < hi; i++ {
				visits[i]++
			}
		})
		assert.Equal(t, slices.Repeat([]int{1}, n), visits)
	}
	model.PanicsWith(t, func() { strided.ParallelFor(-1, nil) }, "negative")
}

func TestParallelReduceDependsOnNAlone(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	tree := func(n, threads int) string {
		runtime.GOMAXPROCS(threads)
		return strided.ParallelReduce(n, func(lo, hi int) string { return fmt.Sprint(lo, ":", hi) }, func(a, b string) string { return "(" + a + " " + b + ")" })
	}
	assert.Equal(t, "0:0", tree(0, 4))
	assert.Equal(t, "((0:1 1:2) 2:3)", tree(3, 4))
	assert.Equal(t, tree(100003, 1), tree(100003, 5))
}

func failingBody(lo, _ int) {
	if lo > 0 {
		panic(io.ErrClosedPipe)
	}
}

func TestWorkerPanicReachesTheCaller(t *testing.T) {
	defer func() {
		err, _ := recover().(error)
		require.ErrorIs(t, err, io.ErrClosedPipe)
		assert.ErrorContains(t, err, "failingBody")
	}()
	strided.ParallelFor(4, func(int, int) { strided.ParallelFor(100, failingBody) })
}

func TestKernelPanicReachesTheCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	v := strided.New[int](right, 1<<20)
	defer func() {
		err, isRuntimeError := recover().(runtime.Error)
		require.True(t, isRuntimeError)
		assert.ErrorContains(t, err, "divide by zero")
	}()
	strided.Div(v, v, v)
}

func TestWorkerGoexitReachesTheCaller(t *testing.T) {
	var group sync.WaitGroup
	returned := false
	group.Go(func() {
		strided.ParallelFor(64, func(_, hi int) {
			if hi == 64 {
				runtime.Goexit()
			}
		})
		returned = true
	})
	group.Wait()
	assert.False(t, returned)
}

func TestNestedAndConcurrentCalls(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	before := runtime.NumGoroutine()
	src := model.Counting[float64](right, 300, 400)
	var group sync.WaitGroup
	for range 6 {
		group.Go(func() {
			strided.ParallelFor(5, func(int, int) {
				clone := src.Clone(left)
				strided.Add(clone, clone, src)
				assert.InDelta(t, 120000.0*119999, strided.Sum(clone), 0)
			})
		})
	}
	group.Wait()
	for deadline := time.Now().Add(time.Minute); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "goroutines were left behind")
	}
}
