package user

import (
	"fmt"
	"strings"
	"testing"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/compile/x86"
	"github.com/strided/strided/internal/engine"
	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/walk"
)

var loopsFile = "a name that the generator would like"

type function = func(u, v *V) float64

var pairs = map[string][2]function{
	"step":             {func(u, v *V) float64 { return step(u, v, 1) }, func(u, v *V) float64 { return stepFast(u, v, 1) }},
	"reductions":       {reductions, reductionsFast},
	"labels":           {labels, labelsFast},
	"localArrays":      {localArrays, localArraysFast},
	"timeLoop":         {timeLoop, timeLoopFast},
	"redBlack":         {redBlack, redBlackFast},
	"repeatedAdds":     {repeatedAdds, repeatedAddsFast},
	"repeatedScatter":  {repeatedScatter, repeatedScatterFast},
	"columnSums":       {columnSums, columnSumsFast},
	"sweepsInSweeps":   {sweepsInSweeps, sweepsInSweepsFast},
	"sweepsThatStayGo": {sweepsThatStayGo, sweepsThatStayGoFast},
	"sparseRows":       {sparseRows, sparseRowsFast},
	"fields":           {fields, fieldsFast},
	"literal":          {literal, literalFast},
	"methods":          {methods, methodsFast},
	"degenerate":       {degenerate, degenerateFast},
	"clashes":          {clashes, clashesFast},
	"generic":          {generic, genericFast},
	"onStack":          {onStack, onStackFast},
	"throughPointers":  {throughPointers, throughPointersFast},
	"foreign":          {foreign, foreignFast},
}

func TestFastIsPlain(t *testing.T) {
	defer walk.Shrink()()
	ways := map[engine.Way]bool{}
	defer engine.Observe(func(r *engine.Report) { ways[r.Way] = true })()
	for _, level := range kernel.Levels() {
		before := kernel.Use(level)
		for name, pair := range pairs {
			for _, aliased := range []bool{false, true} {
				var results [2]float64
				var u, v [2]*V
				for i, f := range pair {
					u[i], v[i] = square(1), square(2)
					if aliased {
						v[i] = u[i].Transpose()
					}
					results[i] = f(u[i], v[i])
				}
				if results[0] != results[1] || !strided.Equal(u[0], u[1]) || !strided.Equal(v[0], v[1]) {
					t.Errorf("%s differs at level %v, aliased %v: %v", name, level, aliased, results)
				}
			}
		}
		kernel.Use(before)
	}
	if !ways[engine.Threaded] || !ways[engine.Plain] {
		t.Errorf("only these ways ran: %v", ways)
	}
}

func TestSweepsRunWholeUnlessTheirRowsAreLong(t *testing.T) {
	const rows = 5
	for columns, want := range map[int]int{20: 1, 50_000: 1 + rows} {
		v := strided.New[float64](strided.Right, rows, columns)
		for i := range rows {
			v.Slice(strided.Index(i)).Fill(float64(i))
		}
		plain, fast, calls := v.Clone(strided.Right), v.Clone(strided.Right), 0
		stop := engine.Observe(func(*engine.Report) { calls++ })
		if columnSums(plain, v) != columnSumsFast(fast, v) || !strided.Equal(plain, fast) || calls != want {
			t.Errorf("with %d columns the results differ, or %d calls are not %d", columns, calls, want)
		}
		stop()
	}
}

func TestSweepsThatCannotRunWholeKeepTheirInnerNests(t *testing.T) {
	var ways []engine.Way
	defer engine.Observe(func(r *engine.Report) { ways = append(ways, r.Way) })()
	v := strided.New[float64](strided.Right, 2, 1000)
	for name, call := range map[string]func(){
		"nil scale": func() { scaledSumsFast(v.Clone(strided.Right), v, nil) },
		"overlap":   func() { columnSumsFast(v.Flip(0), v) },
	} {
		ways = nil
		call()
		if x86.Available() && (len(ways) != 3 || ways[0] != engine.Stepwise) {
			t.Errorf("%s ran in the ways %v", name, ways)
		}
	}
}

func TestInitialisation(t *testing.T) {
	if want := step(square(1), square(2), 1); duringInitialisation != want {
		t.Errorf("got %v, want %v", duringInitialisation, want)
	}
}

func TestOnlyThreadedCallsAllocate(t *testing.T) {
	u, v := square(1), square(2)
	for _, name := range []string{"step", "reductions", "labels", "redBlack", "columnSums", "literal", "clashes", "onStack"} {
		for _, other := range []*V{v, u.Transpose()} {
			threaded := false
			stop := engine.Observe(func(r *engine.Report) { threaded = threaded || r.Way == engine.Threaded })
			pairs[name][1](u, other)
			stop()
			if n := testing.AllocsPerRun(10, func() { pairs[name][1](u, other) }); n != 0 && !threaded {
				t.Errorf("%s allocates %v times", name, n)
			}
		}
	}
}

func TestBadIndex(t *testing.T) {
	defer func() {
		if message := fmt.Sprint(recover()); !strings.Contains(message, "out of range") {
			t.Errorf("got %s", message)
		}
	}()
	stepFast(strided.New[float64](strided.Right, 3, 3), square(1), 1)
}
