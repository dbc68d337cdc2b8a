package interp

import (
	"encoding/binary"
	"fmt"
	"math"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/mem"
)

func parse(t *testing.T, text string) *ir.Program {
	t.Helper()
	p, err := ir.Parse("version 1\n" + text)
	require.NoError(t, err)
	return p
}

// backwards returns a view of every second element, from the last to the first.
func backwards(data []int32) *mem.Desc {
	n := (len(data) + 1) / 2
	return &mem.Desc{
		Origin: unsafe.Pointer(&data[len(data)-1]), Elem: &mem.Type{Size: 4},
		Rank: 1, Len: n, Extent: [mem.MaxRank]int{n}, Pitch: [mem.MaxRank]int{-8},
	}
}

func TestNestReadsWritesAndFolds(t *testing.T) {
	p := parse(t, `view u rank 1
		param start int32
		sum = var int32 start
		for i from 0 below 3 {
			x = load int32 u[i]
			last = eq int32 x, -3
			if last {
				break
			}
			for j from 0 below 2 {
				addto u[i], x
			}
			fold add sum, x
		}
		return sum`)
	data := []int32{1, 2, -3, 4, 5}
	results, err := Nest(p, []*mem.Desc{backwards(data)}, []uint64{100})
	require.NoError(t, err)
	require.Equal(t, []uint64{102}, results)
	require.Equal(t, []int32{1, 2, -9, 4, 15}, data, "the turn that breaks runs to its end")
}

func TestNestReportsItsPanic(t *testing.T) {
	for line, want := range map[string]Panic{
		"store u[i], int32 1":       {Operand: 1, Index: 2, Limit: 2},
		"store u[-1], int32 1":      {Operand: 1, Index: -1, Limit: 2},
		"store absent[0, i], 1":     {},
		"check i, 3":                {Fault: ir.BadIndex, Index: 3, Limit: 3},
		"require false fault=shift": {Fault: ir.NegativeShift},
	} {
		p := parse(t, "view absent rank 2\nview u rank 1\nfor i from 0 below 9 {\n"+line+"\n}")
		_, err := Nest(p, []*mem.Desc{nil, backwards(make([]int32, 3))}, nil)
		require.Equal(t, &want, err, line)
	}
}

// words returns a region of 16 Int64s, 0, 10, 20, ..., at a multiple of 64.
func words(writable bool) Region {
	r := Region{Bytes: make([]byte, 192), Writable: writable}
	r.Bytes = r.Bytes[-r.Address()%64:][:128]
	for i := range 16 {
		binary.NativeEndian.PutUint64(r.Bytes[8*i:], uint64(10*i))
	}
	return r
}

const preamble = `param base int64
	lanes = iota int64x4
	low = lt int64x4 lanes, 2
	high = not boolx4 low
	`

func TestKernelComputesLanes(t *testing.T) {
	const readBack = "\nx = read int64x4 base, 0 scale=8 step=8"
	for text, want := range map[string][]uint64{
		"x = read int64x4 base, 7 offset=8 scale=8 step=-16":                {80, 60, 40, 20},
		"x = gather int64x4 base, lanes offset=8 scale=8":                   {10, 20, 30, 40},
		"y = pack int64x4 3, 1, 1, 0\nx = permute int64x4 y, y":             {0, 1, 1, 3},
		"y = iota int64x8\nx = lane int64x4 y lane=4":                       {4, 5, 6, 7},
		"x = lookup int64x4 lanes table=[5, 6, 7, 8]":                       {5, 6, 7, 8},
		"y = any bool high\nz = splat boolx4 y\nx = select int64x4 z, 4, 5": {4, 4, 4, 4},
		"write lanes, base, 0, high scale=8 step=8" + readBack:              {0, 10, 2, 3},
		"scatter lanes, base, int32x4 1 scale=8" + readBack:                 {0, 3, 20, 30},
		"scatteradd lanes, base, int32x4 1, high scale=8" + readBack:        {0, 15, 20, 30},
	} {
		program := preamble + text
		for _, lane := range "0123" {
			program += fmt.Sprintf("\nx%c = lane int64 x lane=%[1]c\noutput x%[1]c word=%c", lane, lane+1)
		}
		r := words(true)
		frame := []uint64{r.Address(), 0, 0, 0, 0}
		_, err := Kernel(parse(t, program), frame, []Region{r})
		require.NoError(t, err, text)
		require.Equal(t, want, frame[1:], text)
	}
}

func TestFastestGivesItsSecondArgumentForNaN(t *testing.T) {
	p := parse(t, "param x float64\ny = fastest max float64 x, 1.0\noutput y word=1")
	for x, want := range map[float64]float64{math.NaN(): 1, 0: 1, 2: 2} {
		frame := []uint64{math.Float64bits(x), 0}
		_, err := Kernel(p, frame, nil)
		require.NoError(t, err)
		require.Equal(t, math.Float64bits(want), frame[1])
	}
}

func TestKernelIsHeldToItsPromises(t *testing.T) {
	const use = "\ntrap high, x site=0"
	for text, want := range map[string]string{
		"x = read int64x4 base, 13 scale=8 step=8" + use:                   "may not touch",
		"x = read int64x4 base, 13, low scale=8 step=8" + use:              "",
		"x = gather int64x4 base, lanes offset=-1 scale=8" + use:           "lane 0 may not touch",
		"write lanes, base, 5 scale=8 step=8":                              "lane 3 may not touch",
		"write lanes, base, 4 scale=8 step=8 stream":                       "",
		"write lanes, base, 2 scale=8 step=8 stream":                       "no multiple of 32",
		"write lanes, base, 0, low scale=8 step=8 prefix":                  "",
		"write lanes, base, 0, high scale=8 step=8 prefix":                 "no prefix",
		"x = read boolx8 base, 8 scale=1 step=1\ntrap x, int64x8 0 site=0": "finds 10 as a bool",
		"output 1 word=0": "output to word 0",
	} {
		r := words(false)
		_, err := Kernel(parse(t, preamble+text), []uint64{r.Address()}, []Region{r, {r.Bytes[:64], true}})
		if want == "" {
			require.NoError(t, err, text)
		} else {
			require.ErrorContains(t, err, want, text)
		}
	}
}

func TestRegionsProtectTheGapsOfAViewFromWrites(t *testing.T) {
	p := parse(t, "param at int64\nx = read int32x2 at, 0 scale=1 step=-4\ny = lane int32 x lane=1\nwrite y, at, 0 scale=1")
	data := []int32{1, 2, 3}
	regions := Regions(backwards(data), true)
	_, err := Kernel(p, []uint64{regions[0].Address() + 4}, regions)
	require.ErrorContains(t, err, "a write")
	_, err = Kernel(p, []uint64{regions[0].Address() + 8}, regions)
	require.NoError(t, err)
	require.Equal(t, []int32{1, 2, 2}, data)
}

func TestKernelReportsTrapsAndWork(t *testing.T) {
	p := parse(t, preamble+`for i from 0 below 5 step=2 {
			poll
		}
		trap high, lanes site=7
		poll`)
	outcome, err := Kernel(p, []uint64{0}, nil)
	require.NoError(t, err)
	require.Equal(t, Outcome{Trapped: true, Site: 7, Value: 2, Steps: 11, Unpolled: 6}, outcome)
}

func TestUnspecifiedValuesAreGarbage(t *testing.T) {
	for _, text := range []string{
		"x = div int64 i, 0",
		"x = lookup int64 i table=[0]",
		"first = eq int64 i, 0\nif first {\nx = mul int64 i, i\n}",
		"y = read int64x2 0, 0, boolx2 false scale=1\nx = lane int64 y lane=0",
	} {
		frame := []uint64{0}
		_, err := Kernel(parse(t, "for i from 0 below 2 {\n"+text+"\noutput x word=0\n}"), frame, nil)
		require.NoError(t, err, text)
		require.Greater(t, frame[0], uint64(1<<32), text)
	}
}
