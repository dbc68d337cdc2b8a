package strided_test

import (
	"math"
	"os/exec"
	"regexp"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/model"
)

func TestNumberedAccessors(t *testing.T) {
	a, b, c, d, e, f, g, h := int8(1), uint64(2), 1, uint8(3), int64(1), uint16(2), int32(1), uintptr(2)
	index, extents := []int{1, 2, 1, 3, 1, 2, 1, 2}, []int{2, 3, 3, 4, 2, 3, 2, 3}
	type view = *strided.View[int]
	for i, bump := range []func(view){
		func(v view) { strided.Set1(v, -strided.At1(v, a), a) },
		func(v view) { strided.Set2(v, -strided.At2(v, a, b), a, b) },
		func(v view) { strided.Set3(v, -strided.At3(v, a, b, c), a, b, c) },
		func(v view) { strided.Set4(v, -strided.At4(v, a, b, c, d), a, b, c, d) },
		func(v view) { strided.Set5(v, -strided.At5(v, a, b, c, d, e), a, b, c, d, e) },
		func(v view) { strided.Set6(v, -strided.At6(v, a, b, c, d, e, f), a, b, c, d, e, f) },
		func(v view) { strided.Set7(v, -strided.At7(v, a, b, c, d, e, f, g), a, b, c, d, e, f, g) },
		func(v view) { strided.Set8(v, -strided.At8(v, a, b, c, d, e, f, g, h), a, b, c, d, e, f, g, h) },
	} {
		rank := i + 1
		v := model.Counting[int](left, extents[:rank]...).WithLabel("u")
		want := model.List(v)
		want[model.Number(extents[:rank], index[:rank])] *= -1
		bump(v)
		assert.Equal(t, want, model.List(v), "rank %d", rank)
		assert.Zero(t, testing.AllocsPerRun(10, func() { bump(v) }))

		for axis := range rank {
			short := v.SliceAxis(axis, strided.Range(0, index[axis]))
			message := []string{`"u"`, "axis " + string(rune('0'+axis))}
			model.PanicsWith(t, func() { bump(short) }, message...)
			model.PanicsWith(t, func() { short.At(index[:rank]...) }, message...)
		}
		model.PanicsWith(t, func() { bump(v.Slice(strided.Index(0))) }, "indices for rank")
		model.PanicsWith(t, func() { v.At(index[:rank-1]...) }, "indices for rank")
		model.PanicsWith(t, func() { v.At(make([]int, rank+1)...) }, "indices for rank")
	}
}

func TestIndicesAreWidenedAndChecked(t *testing.T) {
	v := model.Counting[float64](right, 120, 100).WithLabel("rho")
	assert.InDelta(t, 10003.0, strided.At2(v, int8(100), uint8(3)), 0)
	model.PanicsWith(t, func() { v.Set(1, 0, 100) }, `strided: index 100 out of range for axis 1 with extent 100 of view "rho"`)
	model.PanicsWith(t, func() { v.Ptr(math.MinInt, 0) }, "index -")
	model.PanicsWith(t, func() { strided.At2(v, int8(-1), 0) }, "index -1 ")
	model.PanicsWith(t, func() { strided.At2(v, 0, uint64(1<<63)) }, "index 9223372036854775808 ")
	model.PanicsWith(t, func() { strided.At2(v, int64(1<<32), 0) }, "index 4294967296 ")
}

// The race detector checks that a *T leads to a whole T, and an empty view has none.
func TestDataOfNoLargeElements(t *testing.T) {
	data, ok := strided.New[[9]float64](strided.Right, 0).Data(strided.Right)
	assert.True(t, ok)
	assert.Empty(t, data)
}

func TestRow(t *testing.T) {
	v := model.Counting[int](right.Padded(64), 2, 3, 4).Slice(all, all, strided.Trim(1, 1))
	assert.Equal(t, []int{21, 22}, v.Row(1, 2))
	assert.Equal(t, 2, cap(v.Row(0, 0)), "append cannot write the gaps")
	assert.Equal(t, []int{1}, model.Counting[int](left, 3, 1).Row(1))
	assert.Empty(t, strided.New[int](left, 3, 0).Row(2))
	model.PanicsWith(t, func() { v.Row(1, 3) }, "index 3", "axis 1")
	model.PanicsWith(t, func() { v.Row(1) }, "1 indices for rank 3")
	model.PanicsWith(t, func() { v.Transpose().Row(0, 0) }, "not contiguous")
	model.PanicsWith(t, func() { strided.New[int](right).Row() }, "rank 0")
}

// needInlining skips a test that counts on views staying on the stack.
func needInlining(t *testing.T) {
	if testing.CoverMode() != "" {
		t.Skip("coverage counters make the methods that return views too large to inline")
	}
}

func TestNoAllocation(t *testing.T) {
	needInlining(t)
	a, b, c := model.Counting[float64](right, 4, 4), model.Counting[float64](left, 4, 4), strided.New[float64](right, 4, 4)
	for name, f := range map[string]func(){
		"At and Set": func() { c.Set(a.At(1, 2)+*b.Ptr(2, 1)+a.Row(1)[0], 0, 0) },
		"Slice":      func() { c.Set(a.Slice(strided.Index(1)).SliceAxis(0, all.Step(2)).Flip(0).At(1), 0, 0) },
		"Copy":       func() { strided.Copy(c.Slice(strided.Trim(1, 1)), b.Transpose().Slice(strided.Range(0, 2))) },
		"Fill":       func() { c.Fill(3) },
		"Add":        func() { strided.Add(c, a, b.Flip(0)) },
		"Combine":    func() { strided.Combine(c, strided.Scaled(2, a.Flip(1)), strided.Scaled(3, b), strided.Scaled(1, c)) },
		"Sum":        func() { c.Set(strided.Sum(a)+strided.Dot(a, b)+strided.Max(b.Slice(all.Step(2))), 0, 0) },
		"Map":        func() { strided.Map(c, b, math.Sqrt) },
	} {
		assert.Zero(t, testing.AllocsPerRun(100, f), name)
	}
}

// The speed of indexing rests on the inliner, whose rules may change. The package
// in testdata has one function for each accessor, whose code may call nothing but
// the way to a panic.
func TestAccessorsInline(t *testing.T) {
	if runtime.GOARCH != "amd64" || testing.Short() {
		t.Skip("reads amd64 assembly from the go command")
	}
	out, err := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-S", "./testdata/inline").CombinedOutput()
	require.NoError(t, err, "%s", out)
	callers := regexp.MustCompile(`(?m)^\S+/inline\.[A-Z]\S* STEXT.*\n(\t.*\n)+`).FindAllString(string(out), -1)
	require.GreaterOrEqual(t, len(callers), 7)
	for _, code := range callers {
		for _, call := range regexp.MustCompile(`\tCALL\t(\S+)`).FindAllStringSubmatch(code, -1) {
			assert.Regexp(t, `Error\(|^runtime\.(gopanic|morestack|panic)|strided\.slice\(|inline\.Generic`, call[1])
		}
	}
}
