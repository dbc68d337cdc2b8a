package loop_test

import (
	"io"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/compile/x86"
	"github.com/strided/strided/internal/engine"
	"github.com/strided/strided/internal/model"
	"github.com/strided/strided/internal/walk"
	"github.com/strided/strided/loop"
)

type grid = strided.View[float64]

type rate float32

type settings struct {
	Rate    rate
	Weights [2]float64
}

// smoothRows is the user's loop.
func smoothRows(next, u *grid, s *settings, lo, hi int, most float64) float64 {
	for i := lo; i < hi; i++ {
		for j := range u.Extent(1) {
			x := float64(s.Weights[i&1]*(u.At(i-1, j)+u.At(i+1, j))) * float64(s.Rate)
			next.Set(x, i, j)
			most = max(most, x)
		}
	}
	return most
}

func smooth(next, u *grid, s *settings, first int) float64 {
	return smoothRows(next, u, s, first, u.Extent(0)-1, -1)
}

var smoothNest = loop.Nest{Where: "smooth", Program: `version 1
view next rank 2
view u rank 2
array weights len 2
param first int64
param rows int64
param cols int64
param rate float32
param before float64

most = var float64 before
end = add int64 rows, -1
factor = convert float64 rate
for i from first below end {
	for j from 0 below cols {
		above = add int64 i, -1
		below = add int64 i, 1
		parity = and int64 i, 1
		w = load float64 weights[parity]
		a = load float64 u[above, j]
		b = load float64 u[below, j]
		sum = add float64 a, b
		weighted = mul float64 w, sum
		x = mul float64 weighted, factor
		store next[i, j], x
		fold max most, x
	}
}
return most
`}

// smoothFast is smooth in the form that the generator gives it.
func smoothFast(next, u *grid, s *settings, first int) (most float64) {
	call := smoothNest.Bind(func(call *loop.Call) {
		loop.View(call, next)
		loop.View(call, u)
		loop.SmallArray(call, &s.Weights)
		loop.Scalar(call, first)
		loop.Scalar(call, u.Extent(0))
		loop.Scalar(call, u.Extent(1))
		loop.Scalar(call, s.Rate)
		loop.Watch(call, &s.Rate)
		loop.Scalar(call, -1.0)
	})
	switch call.Run() {
	case loop.Compiled:
		most = loop.Result[float64](call, 0)
	case loop.Threaded:
		s := *s
		call.Spread(func(part *loop.Part) {
			lo, hi := part.Range()
			loop.Yield(part, 0, smoothRows(next, u, &s, lo, hi, loop.Start[float64](part, 0)))
		})
		most = loop.Result[float64](call, 0)
	case loop.Plain:
		most = smooth(next, u, s, first)
	}
	call.End()
	return most
}

func usual() settings { return settings{Rate: 0.5, Weights: [2]float64{0.75, 1}} }

func waves(rows, cols int) *grid {
	data := make([]float64, rows*cols)
	for i := range data {
		data[i] = math.Sin(float64(i))
	}
	return model.Must(strided.Wrap(data, strided.Right, rows, cols))
}

func agrees(rows, cols int) bool {
	u, got, want, s := waves(rows, cols), waves(rows, cols), waves(rows, cols), usual()
	return smoothFast(got, u, &s, 1) == smooth(want, u, &s, 1) && strided.Equal(got, want)
}

// observe returns where the way of the last call is kept.
func observe(t *testing.T) *engine.Way {
	way := new(engine.Way)
	t.Cleanup(engine.Observe(func(r *engine.Report) { *way = r.Way }))
	return way
}

func TestEveryWayGivesThePlainResult(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	model.AtEveryLevel(t, func(t *testing.T) {
		way := observe(t)
		for size, fallback := range map[int]engine.Way{5: engine.Plain, 400: engine.Threaded} {
			assert.True(t, agrees(size, size))
			if x86.Available() {
				fallback = engine.Compiled
			}
			assert.Equal(t, fallback, *way)
		}
	})
}

func TestBadIndexHasTheMessageOfAt(t *testing.T) {
	defer walk.Shrink()()
	model.AtEveryLevel(t, func(t *testing.T) {
		s := usual()
		assert.PanicsWithError(t, "strided: index 40 out of range for axis 0 with extent 40 of view", func() {
			smoothFast(waves(40, 90), waves(90, 90), &s, 1)
		})
	})
}

func TestPanicInBindIsLeftToThePlainLoop(t *testing.T) {
	assert.Equal(t, -1.0, smoothFast(waves(5, 0), waves(5, 0), nil, 1))
	assert.Panics(t, func() { smoothFast(waves(5, 1), waves(5, 1), nil, 1) })
}

func TestCopiedArrayIsWatched(t *testing.T) {
	run := func(smooth func(next, u *grid, s *settings, first int) float64) settings {
		s := usual()
		next := model.Must(strided.Wrap(s.Weights[:], strided.Right, 2, 1))
		smooth(next, waves(3, 1), &s, 1)
		return s
	}
	way := observe(t)
	assert.Equal(t, run(smooth), run(smoothFast))
	assert.Equal(t, engine.Plain, *way)
}

func TestWatchedTablesAndViews(t *testing.T) {
	if !x86.Available() {
		t.Skip("needs machine code")
	}
	nest := loop.Nest{Program: "version 1\nslice out\n\nfor i from 0 below 2 {\nstore out[i], 1.0\n}\n"}
	memory := make([]float64, 4)
	for end, want := range map[int]loop.Way{2: loop.Compiled, 3: loop.Plain} {
		for _, watch := range []func(*loop.Call){
			func(call *loop.Call) { loop.WatchTable(call, memory[:end]) },
			func(call *loop.Call) { loop.WatchView(call, strided.Of(memory[:end])) },
		} {
			call := nest.Bind(func(call *loop.Call) {
				loop.Table(call, memory[2:])
				watch(call)
			})
			assert.Equal(t, want, call.Run())
			call.End()
		}
	}
}

func TestTablesAndSmallScalars(t *testing.T) {
	if !x86.Available() {
		t.Skip("needs machine code")
	}
	nest := loop.Nest{Program: `version 1
array out len 6
slice in
param n int64
param step int8
param before int16

total = var int16 before
wide = convert int16 step
for i from 0 below n {
	x = load int16 in[i]
	y = mul int16 x, wide
	store out[i], y
	fold add total, y
}
return total
`}
	var out [2][3]int16
	call := nest.Bind(func(call *loop.Call) {
		loop.Array(call, &out)
		loop.Table(call, []int16{1, 2, 3, 4, 5})
		loop.Scalar(call, 5)
		loop.Scalar(call, int8(-2))
		loop.Scalar(call, int16(-100))
	})
	defer call.End()
	require.Equal(t, loop.Compiled, call.Run())
	assert.Equal(t, [2][3]int16{{-2, -4, -6}, {-8, -10, 0}}, out)
	assert.Equal(t, int16(-130), loop.Result[int16](call, 0))
}

func TestTooManyParametersPanic(t *testing.T) {
	nest := loop.Nest{Where: "f", Program: "version 1\nview u rank 1\nfor i from 0 below 1 {\nstore u[i], float64 1.0\n}\n"}
	call := nest.Bind(func(call *loop.Call) {
		loop.View(call, strided.New[float64](strided.Right, 1))
		loop.Scalar(call, 1)
	})
	model.PanicsWith(t, func() { call.Run() }, "f takes 1 operands and 0 parameters, but was given 1 and 1")
}

// warmCalls returns ways to call a nest again and again, with next to no work.
func warmCalls() map[string]func() {
	var levels [8][2]*grid
	for i := range levels {
		levels[i] = [2]*grid{waves(3, 8+i), waves(3, 8+i)}
	}
	a, b, tall := waves(3, 8), waves(3, 8), [2]*grid{waves(200, 8), waves(200, 8)}
	both := waves(3, 16)
	left, right := both.Slice(strided.All, strided.Range(0, 8)), both.Slice(strided.All, strided.Range(8, 16))
	var rows [50]*grid
	for i := range rows {
		rows[i] = waves(3, 8)
	}
	turn := 0
	call := func(next, u *grid, first int) {
		turn++
		s := settings{Rate: 1 / rate(turn), Weights: [2]float64{1, 0}}
		smoothFast(next, u, &s, first)
	}
	return map[string]func(){
		"swapping": func() {
			a, b = b, a
			call(a, b, 1)
		},
		"interleaved": func() {
			left, right = right, left
			call(left, right, 1)
		},
		"levels":    func() { call(levels[turn%8][0], levels[turn%8][1], 1) },
		"addresses": func() { call(rows[turn%len(rows)], a, 1) },
		"bounds":    func() { call(tall[0], tall[1], 198-turn%50) },
	}
}

func TestWarmCallsAllocateNothing(t *testing.T) {
	info, _ := debug.ReadBuildInfo()
	if slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector empties pools")
	}
	model.AtEveryLevel(t, func(t *testing.T) {
		calls, s := warmCalls(), usual()
		next, u := waves(300, 300), waves(300, 300)
		calls["large"] = func() { smoothFast(next, u, &s, 290) }
		for name, call := range calls {
			allocations := func() float64 {
				return testing.AllocsPerRun(1, func() {
					for range 100 {
						call()
					}
				})
			}
			assert.Zero(t, min(allocations(), allocations(), allocations()), name) // the runtime's own count too, now and then
		}
	})
}

func TestOperandsAreNotKept(t *testing.T) {
	defer walk.Shrink()()
	next, u, s := waves(50, 50), waves(50, 50), usual()
	written, read := weak.Make(next.Ptr(0, 0)), weak.Make(u.Ptr(0, 0))
	smoothFast(next, u, &s, 1)
	model.Collect()
	assert.Nil(t, written.Value())
	assert.Nil(t, read.Value())
}

func TestManyGoroutinesUnderTheCollectorAndTheProfiler(t *testing.T) {
	defer walk.Shrink()()
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	if !testing.Short() && pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	var group sync.WaitGroup
	for goroutine := range 8 {
		group.Go(func() {
			for size := 3; size < 60; size++ {
				assert.True(t, agrees(size, size+goroutine))
			}
		})
	}
	group.Wait()
}

func BenchmarkWarmCall(b *testing.B) {
	for name, call := range warmCalls() {
		b.Run("case="+name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				call()
			}
		})
	}
}

// BenchmarkStopTheWorld reports how long the runtime waits for a goroutine that is in a long nest.
func BenchmarkStopTheWorld(b *testing.B) {
	nest := loop.Nest{Program: `version 1
view u rank 2
param n int64
param turns int64

for i from 0 below n {
	first = load float64 u[0, i]
	x = var float64 first
	for k from 0 below turns {
		old = get float64 x
		root = sqrt float64 old
		set x, root
	}
	last = get float64 x
	store u[0, i], last
}
`}
	var waits []time.Duration
	for b.Loop() {
		done := make(chan loop.Way, 1)
		go func() {
			done <- nest.Bind(func(call *loop.Call) {
				loop.View(call, waves(1, 8))
				loop.Scalar(call, 8)
				loop.Scalar(call, 10_000_000)
			}).Run()
		}()
		for len(done) == 0 {
			start := time.Now()
			runtime.ReadMemStats(new(runtime.MemStats))
			waits = append(waits, time.Since(start))
			time.Sleep(time.Millisecond)
		}
	}
	slices.Sort(waits)
	b.ReportMetric(float64(waits[len(waits)/2].Microseconds()), "µs-median-wait")
	b.ReportMetric(float64(waits[len(waits)*99/100].Microseconds()), "µs-p99-wait")
}
