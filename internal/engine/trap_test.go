package engine

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/model"
	"github.com/strided/strided/internal/walk"
)

func panicOf(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

// checking returns a nest that replaces each element x of data by what some lines compute from it.
// Since it works in place, the plain loop cannot be run after it.
func checking(lines string) string {
	return `version 1
view data rank 1
view other rank 1
slice table
param lo int64
param hi int64

for i from lo below hi {
	x = load int64 data[i]
	` + lines + `
	store data[i], y
}
`
}

func TestTrapsPanicAsGoDoes(t *testing.T) {
	needMachineCode(t)
	defer walk.Shrink()()
	useThreads(t, 4)
	table := make([]int64, 3)
	other := strided.Of(table)
	for name, c := range map[string]struct {
		lines string
		other *strided.View[int64]
		bad   int64
		plain func(x int64)
	}{
		"view":      {"y = load int64 other[x]", other, 3, func(x int64) { other.At(int(x)) }},
		"nil view":  {"y = load int64 other[x]", nil, 1, func(x int64) { (*view)(nil).At(int(x)) }},
		"zero view": {"y = load int64 other[x]", new(strided.View[int64]), 1, func(x int64) { new(view).At(int(x)) }},
		"slice":     {"y = load int64 table[x]", other, -5, func(x int64) { table[x]++ }},
		"local":     {"check x, 3\ny = add int64 x, 1", other, 7, func(x int64) { table[x]++ }},
		"division":  {"ok = ne int64 x, 0\nrequire ok fault=divide\ny = div int64 5, x", other, 0, func(x int64) { table[0] /= x }},
		"shift":     {"ok = le int64 0, x\nrequire ok fault=shift\ny = shl int64 5, x", other, -1, func(x int64) { table[0] <<= x }},
	} {
		data := strided.New[int64](strided.Right, 5000)
		data.Fill(1)
		data.Set(c.bad, 1234)
		for later := 3000; later < 5000; later++ {
			data.Set(2*c.bad, later)
		}
		a := arguments{[]*mem.Desc{mem.DescOf(data), mem.DescOf(c.other), mem.DescOf(other)}, []uint64{0, 5000}}
		got := panicOf(func() { newSubject(checking(c.lines)).bind(a).Run() })
		require.NotNil(t, got, name)
		assert.Equal(t, panicOf(func() { c.plain(c.bad) }), got, name)
	}
}

func TestRepeatableTrapLeavesThePanicToThePlainLoop(t *testing.T) {
	needMachineCode(t)
	memory := make([]float64, 32)
	c := newSubject(doubling).bind(over(0, 4, grid(memory, 4, 4, 4, 1), grid(memory[16:], 4, 3, 4, 1)).with(4))
	assert.Equal(t, Plain, c.Run())
	assert.Equal(t, failedCheck, c.outcome.why)
}

func TestBoundsThatOnlyThePlainLoopCanTake(t *testing.T) {
	defer walk.Shrink()()
	useThreads(t, 2)
	s := newSubject(head + `
ok = ne int64 cols, 0
require ok fault=divide
part = div int64 hi, cols
end = add int64 part, 999
for i from lo below end {
	store dst[i, 0], 1.0
}
`)
	dst := strided.New[float64](strided.Right, 999, 1)
	for why, params := range map[reason][]uint64{failedCheck: {0, 5, 0}, noTurns: {2000, 5, 1}, tooManyTurns: {1 << 63, 1 << 62, 1}} {
		c := s.bind(arguments{[]*mem.Desc{mem.DescOf(dst), nil}, params})
		assert.Equal(t, Plain, c.Run())
		assert.Equal(t, why, c.outcome.why)
	}
}

func TestEarliestPartPanics(t *testing.T) {
	defer walk.Shrink()()
	useThreads(t, 4)
	withoutMachineCode(t)
	dst := strided.New[float64](strided.Right, 500, 9)
	c := newSubject(doubling).bind(over(0, 500, dst, dst).with(9))
	require.Equal(t, Threaded, c.Run())
	assert.PanicsWithValue(t, 123, func() {
		c.Spread(func(part *Part) {
			for i, hi := part.Range(); i < hi; i++ {
				if i >= 123 {
					panic(i)
				}
				runtime.Gosched()
			}
		})
	})
}

func TestMalformedCalls(t *testing.T) {
	model.PanicsWith(t, func() { new(Nest).Begin("f at f.go:1", "version 0\n") }, "f at f.go:1", "go generate")
	model.PanicsWith(t, func() { new(Nest).Begin("f at f.go:1", "version 1\n") }, "no loop")
	model.PanicsWith(t, func() { newSubject(doubling).bind(over(0, 1, nil, nil, nil)).Run() },
		"takes 2 operands and 3 parameters, but was given 3 and 2")
}
