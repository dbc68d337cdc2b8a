package loops

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/compile/x86"
	"github.com/strided/strided/internal/engine"
	"github.com/strided/strided/internal/model"
	"github.com/strided/strided/internal/walk"
)

var (
	jobs    = slices.Concat(Solvers(), Others())
	layouts = []strided.Layout{strided.Right, strided.Left, strided.Right.Padded(64), strided.Left.Padded(64)}
)

// modest returns a size that is quick to run. Multigrid needs a power of two, plus one.
func modest() int {
	if testing.Short() {
		return 9
	}
	return 17
}

func TestFastFunctionsLeaveThePlainBits(t *testing.T) {
	for _, job := range jobs {
		sizes := []int{modest()}
		if !testing.Short() {
			sizes = append(sizes, 3, 9, job.Sizes[0].N)
		}
		t.Run(job.Name, func(t *testing.T) {
			model.AtEveryLevel(t, func(t *testing.T) {
				for _, layout := range layouts {
					for _, n := range sizes {
						assert.NoError(t, job.Check(layout, n, uint64(n)), "%v, size %d", layout, n)
					}
				}
			})
		})
	}
}

func TestSmallViewsOnThePathsOfLargeOnes(t *testing.T) {
	defer walk.Shrink()()
	everywhere(t, func(t *testing.T, layout strided.Layout) {
		for _, job := range jobs {
			assert.NoError(t, job.Check(layout, modest(), 1), job.Name)
		}
	})
}

func TestEveryNestRunsAsMachineCode(t *testing.T) {
	if !x86.Available() {
		t.Skip("there is no machine code here")
	}
	calls := 0
	defer engine.Observe(func(r *engine.Report) {
		calls++
		assert.Equal(t, engine.Compiled, r.Way, r)
	})()
	for _, layout := range layouts {
		for _, job := range jobs {
			calls = 0
			job.Setup(NewData(layout, 1), modest()).Fast()
			assert.Positive(t, calls, job.Name)
		}
	}
}

func TestCheckFindsWrongWork(t *testing.T) {
	offBy := func(factor float64, array func(*Data, ...int) *V64) Job {
		return Job{Setup: func(d *Data, n int) Work {
			v := array(d, n)
			return Work{Plain: func() { v.Set(1, n-1) }, Fast: func() { v.Set(factor, n-1) }}
		}}
	}
	assert.NoError(t, offBy(nearOne, rounded[float64]).Check(strided.Right, 5, 1))
	assert.ErrorContains(t, offBy(1.001, rounded[float64]).Check(strided.Right, 5, 1), "off by 0.001")
	assert.ErrorContains(t, offBy(math.NaN(), rounded[float64]).Check(strided.Right, 5, 1), "off by NaN")
	if !goFuses() {
		assert.ErrorContains(t, offBy(nearOne, zeros[float64]).Check(strided.Right, 5, 1), "other bits")
	}
}

// everywhere runs a test at each kernel level, on each layout.
func everywhere(t *testing.T, test func(t *testing.T, layout strided.Layout)) {
	model.AtEveryLevel(t, func(t *testing.T) {
		for _, layout := range layouts {
			t.Run(layout.String(), func(t *testing.T) { test(t, layout) })
		}
	})
}

func TestScaledIndices(t *testing.T) {
	everywhere(t, func(t *testing.T, layout strided.Layout) {
		sums := strided.New[float64](layout, 1, 2)
		sumBlocksFast(sums, model.Counting[float64](layout, 2, 4))
		assert.Equal(t, []float64{10, 18}, model.List(sums))
	})
}

func TestCellsOutsideTheLoopAreLeftAlone(t *testing.T) {
	everywhere(t, func(t *testing.T, layout strided.Layout) {
		dst := strided.New[float64](layout, 3)
		dst.Fill(-1)
		differencesFast(dst, strided.Of([]float64{1, 4, 9}).Clone(layout))
		assert.Equal(t, []float64{3, 5, -1}, model.List(dst))
	})
}

func TestOneViewAsSourceAndDestination(t *testing.T) {
	everywhere(t, func(t *testing.T, layout strided.Layout) {
		v := strided.Of([]float64{1, 2, 3}).Clone(layout)
		shiftFast(v, v)
		assert.Equal(t, []float64{1, 1, 1}, model.List(v))

		long := model.Counting[float64](layout, 100) // several vectors
		shiftFast(long, long)
		assert.Equal(t, make([]float64, 100), model.List(long))
	})
}

func TestThreeOutputsInThreeLayouts(t *testing.T) {
	const n = 200
	outputs := func() [3]*V64 {
		return [3]*V64{strided.New[float64](layouts[0], n, n), strided.New[float64](layouts[1], n, n), strided.New[float64](layouts[2], n, n)}
	}
	want := outputs()
	powers(want[0], want[1], want[2], model.Counting[float64](strided.Right, n, n))
	require.Equal(t, 8.0, want[2].At(0, 2))
	everywhere(t, func(t *testing.T, layout strided.Layout) {
		got := outputs()
		powersFast(got[0], got[1], got[2], model.Counting[float64](layout, n, n))
		for i := range got {
			assert.True(t, strided.Equal(want[i], got[i]), "output %d", i)
		}
	})
}
