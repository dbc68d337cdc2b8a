package main

import (
	"math"
	"math/bits"
	"os"
	"time"

	"github.com/strided/strided"
)

const (
	third         = 1.0 / 3
	tiny  float32 = -1e-60
	huge  uint64  = 1<<64 - 1
)

//nest:compiled
func integers(w *world) {
	for i := range w.n {
		k := w.k.At(i) - 6
		small, unsigned := int8(k*40), uint16(k)
		small /= -1
		unsigned &^= 0xf0
		sum := k/4 + k%4 + 100/(k|1) + int(small>>1) + int(^unsigned>>2.0) + -k&+5
		sum += int(small<<uint(i*i*i)) + int(small>>(i*64)) + int(unsigned<<int8(i)) + 1<<uint8(i)
		sum ^= int(huge/uint64(i+1)>>40) + min(k, i, 2) + int(max(unsigned, 7)) + int(time.Second/time.Duration(i+1))
		w.m.Set(sum, i)
	}
}

//nest:compiled
func conversions(w *world) {
	for i := range w.n {
		x := w.narrow.At(i)*100 - 50
		w.narrow.Set(float32(math.Sqrt(math.Abs(float64(x))))+float32(math.Floor(float64(x)))*third+float32(float64(x)*0.1), i)
		w.x.Set(float64(int8(x))+float64(uint32(i)-3)+float64(float32(w.x.At(i))), i)
		w.y.Set(1/float64(tiny*float32(i+1)), i)
	}
}

func number(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

//nest:compiled
func specialValues(w *world) {
	for i := range w.n {
		x, y := w.odd.At(i), w.odd.At(w.k.At(i))
		for j, z := range [...]float64{
			math.Round(x), math.RoundToEven(x), math.Ceil(x) - math.Trunc(y), math.Copysign(x, -float64(i%2)), math.Min(x, y), math.Max(x, y),
			min(x, y), max(x, y), math.FMA(x, y, 0.1), math.Inf(i - 5), math.NaN(), -x,
		} {
			w.a.Set(z, i, j)
		}
		for j, b := range [...]bool{math.IsNaN(x), math.IsInf(x, i%3-1), math.Signbit(x), x < y, x >= y, x != y, !(x <= y), x == y == (i > 3)} {
			w.b.Set(number(b), i, j)
		}
		w.x.Set(math.Float64frombits(math.Float64bits(x)>>1), i)
		w.narrow.Set(math.Float32frombits(math.Float32bits(w.narrow.At(i))+1), i)
		w.y.Set(math.Exp(x)+math.Log(y)+math.Pow(x, y)+math.Sin(x)*math.Cos(y)+math.Tanh(x), i)
	}
}

type seconds float64

// invariantFormulas has Bind do all sorts of arithmetic.
//
//nest:compiled
func invariantFormulas(w *world) {
	dt, narrow, small, on := seconds(w.x.At(0)), w.narrow.At(0), int8(w.n), w.n > 3
	v1 := uint(w.n)
	for i := range w.n {
		x, zero := float64(dt), 0.0
		chosen := -1.5
		if on && !(x > 0) || small < 0 {
			chosen = x * x
		}
		sin, cos := math.Sincos(chosen)
		list := [3]float64{x, 2, chosen}
		for j, z := range [...]float64{
			math.Atan(x*x+1) - -x, math.Exp(2), sin / cos, zero / zero, x / zero, math.Inf(-1) * x, math.Erf(list[w.n%3]),
			float64(float32(math.Sqrt(float64(narrow)))*narrow + 0.1),
			math.Ldexp(x, w.n/int(small-7)) + math.Cbrt(math.Round(x*10)),
			float64(small*small>>1) + float64(int(1)<<v1) + float64(^v1%7) + float64(min(small, 3)<<small),
			float64(bits.OnesCount(v1)) + math.Copysign(2, x),
			float64(math.Float32bits(narrow)&^1) * math.Copysign(0, -1),
		} {
			w.a.Set(z, i, j)
		}
	}
}

type totals struct {
	sum   seconds
	count [3]int32
}

func (t *totals) add(x float64) { t.sum += seconds(x) }

func plus(a, b float64) float64 { return a + b }

//nest:compiled
func reductions(w *world) {
	sum, left, most, least := 1.0, 2.0, math.Inf(-1), float32(9)
	var flags, parity uint8
	found, cleared, all, some, mask := false, true, true, false, -1
	var t totals
	for i := range w.n {
		x := w.x.At(i)
		sum = x + sum + 1
		sum = plus(sum, x)
		left -= x
		most = math.Max(x, most)
		least = min(least, w.narrow.At(i), 0.5)
		flags |= 1 << w.k.At(i)
		parity ^= uint8(i)
		mask &^= w.k.At(i)
		if x > 1.5 {
			found, cleared = true, false
		}
		all = w.y.At(i) > -1.5 && all
		some = x < -1.5 || some
		t.add(x)
		for q := range t.count {
			for j := range i {
				if w.a.At(q, j) > 0 {
					t.count[q]--
				}
			}
		}
	}
	w.keep(sum, left, most, least, flags, parity, found, cleared, all, some, mask, t)
}

var (
	grid    = [3][4]int{{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}}
	entries = [2]struct {
		name   string
		weight [2]float32
	}{{"a", [2]float32{1, 2}}, {"b", [2]float32{3, 4}}}
)

//nest:compiled
func tablesThatAreRead(w *world) {
	rows := [][]int{{1}, {2, 3}}
	triples := [][3]int{{1, 2, 3}, {4, 5, 6}}
	large := [300]float64{7: 1, 299: 2}
	for i := range w.n {
		copied, changed, big := grid, grid[1], large
		changed[i%4] = 0
		sum := grid[i%3][i%4] + grid[2][i%4] + grid[i%3][1] + grid[w.n%3][3] + copied[i%3][0] + changed[1]
		sum += rows[1][i%2] + len(rows[0]) + triples[i%2][i%3] + triples[1][i%3]
		entry := entries[i%2]
		w.k.Set(sum, i)
		w.x.Set(big[i]+large[299]+float64(entry.weight[i/6]+entries[1].weight[i%2]), i)
	}
}

//nest:compiled
func tablesThatAreWritten(w *world) {
	var histogram [size]int
	var square [3][4]float64
	var plain [2]int
	shared := &struct {
		step  int
		count [2]int
	}{step: 3}
	out := make([]vector[float64], size)
	for i := range w.n {
		before := histogram
		histogram[w.k.At(i)]++
		histogram[0] += before[1]
		square[i%3][w.m.At(i)%4] -= w.x.At(i)
		square[1][2] *= 2
		plain[1] = i + plain[1]*2
		shared.count[0] += shared.step
		out[i].X = out[0].Y + 1
		out[0].scale(2)
		out[0].Y++
	}
	w.keep(histogram, square, plain, *shared, out)
}

//nest:compiled
func reductionIntoAnArrayWhoseAddressIsTaken(w *world) {
	var sums [2]float64
	for i := range w.n {
		sums[1] += w.x.At(i)
	}
	w.keep(sums[:])
}

//nest:compiled
func optionalArguments(w *world) {
	var mask *floats
	var options *settings
	var table *[4]float64
	var weights []float64
	var failure error
	for i := range w.n {
		x := 1.0
		if mask != nil && i < mask.Extent(0) {
			x = mask.At(i)
		}
		if options != nil && options.gain > 0 {
			x *= options.gain*2 + options.field.At(i) + options.table[i%4]
		}
		if table != nil {
			x += table[i%4]
		}
		if len(weights) == 0 || failure != nil || w.x == w.y {
			w.x.Set(x, i)
			continue
		}
		w.x.Set(x*weights[0]*float64(1/len(weights)), i)
	}
}

//nest:plain
func scalarInAWrittenView(w *world) {
	elements := data(w.x)
	for i := range w.n {
		w.x.Set(elements[3]+1, i)
	}
}

//nest:plain
func localInAWrittenView(w *world) {
	local := [4]float64{1, 2, 3, 4}
	view := strided.Of(local[:])
	for i := range 4 {
		view.Set(local[1]*2, i)
	}
	w.keep(local)
}

//nest:plain
func fieldInAWrittenTable(w *world) {
	s := &settings{table: [4]float64{1, 2, 3, 4}}
	alias := s.table[:]
	for i := range 4 {
		alias[i] = s.table[0] + 1
	}
	w.keep(s.table)
}

var shifting [4]int

//nest:plain
func copyOfAWrittenTable(w *world) {
	shifting = [4]int{1, 2, 3, 4}
	alias := shifting[:]
	for i := range 4 {
		before := shifting
		alias[i] = 0
		w.k.Set(before[i], i)
	}
}

var sheet [2][4]int

//nest:plain
func copiedRowOfAWrittenTable(w *world) {
	sheet = [2][4]int{{1, 2, 3, 4}, {5, 6, 7, 8}}
	alias := sheet[1][:]
	for i := range 4 {
		before := sheet
		alias[i] = 0
		row := before[i%2]
		w.k.Set(row[i], i)
	}
}

//nest:compiled
func rangeCopiesARow(w *world) {
	table := [2][4]int{{1, 2, 3, 4}, {5, 6, 7, 8}}
	for i, k := range table[1] {
		table[1][(i+1)%4] += k
	}
	w.keep(table)
}

//nest:compiled
func otherPackages(w *world) {
	for d := time.Duration(0); d < 3; d++ {
		if time.Local != nil && len(os.Args) > 0 {
			strided.Set1(w.k, len(os.Args), d)
		}
	}
}

//nest:compiled
func manyReductionsInALoopOfTheirOwn(w *world) {
	var sums [9]int
	for i := range w.n {
		for q := range sums {
			sums[q] += w.k.At((i + q) % size)
		}
	}
	w.keep(sums)
}
