package main

import (
	"math"

	"github.com/strided/strided"
)

type cellIndex int16

//nest:compiled
func inclusiveAndMirroredBounds(w *world) {
	for i := 1; i <= w.n-2; i++ {
		for j := 0; i >= j; j++ {
			w.a.Set(w.b.At(j, i), i, j)
		}
	}
}

//nest:compiled
func steps(w *world) {
	stride := w.n / 4
	for i := w.n - 1; i >= 0; i -= 3 {
		for j := i % 2; j < w.n; j += 2 {
			*w.x.Ptr(j) += float64(i)
		}
		for j := i; j > 1; j = j + -2 {
			*w.y.Ptr(j) *= 1.5
		}
		for j := 1; j <= i; j += stride {
			*w.k.Ptr(j) += i
		}
		for j := i + 5; j < i; j += 4 {
			w.m.Set(-1, 0)
		}
	}
}

//nest:compiled
func narrowIndices(w *world) {
	for i := cellIndex(0); i < cellIndex(w.n); i++ {
		for j := cellIndex(0); j <= i; j++ {
			strided.Set2(w.a, strided.At1(w.x, j), i, j)
		}
		for j := uint8(w.n); j > 0; j-- {
			strided.Set2(w.b, float64(j*30), i, j-1)
		}
		for j := uint(i); j < uint(w.n); j += 5 {
			strided.Set1(w.k, int(j), j)
		}
		for j := uint64(i); j >= 1; j-- {
			*w.m.Ptr(int(j)) ^= int(i)
		}
	}
}

//nest:compiled
func unsignedOutermostLoopDown(w *world) {
	for i := uint(w.n); i > 0; i-- {
		w.x.Set(float64(i), int(i-1))
	}
}

//nest:plain
func indexThatCouldWrap(w *world) {
	end := uint8(w.n + 243)
	for i := uint8(0); i < end; i += 5 {
		*w.x.Ptr(0) += float64(i)
	}
}

//nest:plain
func stepInTheWrongDirection(w *world) {
	step := -w.n
	for i := w.n; i < w.n; i += step {
		w.x.Set(0, i)
	}
}

//nest:plain
func noLimit(w *world) {
	limit := math.MaxInt
	for i := range w.n {
		for j := 0; j <= limit && j < i; j++ {
			w.a.Set(1, i, j)
		}
	}
}

//nest:compiled
func noLimitInDataOrConstant(w *world) {
	w.m.Fill(math.MaxInt)
	for i := range w.n {
		for j := 0; j <= math.MaxInt && j < i; j++ {
			w.a.Set(1, i, j)
		}
		for j := 0; j < w.m.At(i) && j < i; j += 2 {
			w.b.Set(1, i, j)
		}
	}
}

//nest:compiled
func window(w *world) {
	for i := 1; i < w.n-1; i++ {
		var near [3]float64
		for j := i + 1; j >= i-1; j-- {
			near[j-i+1] = w.x.At(j)
		}
		for j := i - 1; j <= i+1; j++ {
			*w.y.Ptr(i) += near[j-i+1] * float64(j)
		}
	}
}

//nest:compiled
func rangeOverIntegers(w *world) {
	for i := range cellIndex(w.n) {
		for j := range uint64(i) {
			j += 1
			strided.Set2(w.a, 1, i, j)
		}
		for range w.k.At(int(i)) - 3 {
			*w.x.Ptr(int(i)) *= 2
		}
		var last int
		for last = range w.m.At(int(i)) {
		}
		i = cellIndex(w.n) - 1 - i
		w.y.Set(float64(last), int(i))
	}
}

//nest:compiled
func rangeOverSlice(w *world) {
	order := data(w.k)
	for i, k := range order {
		order[(i+1)%len(order)] = (k + 1) % size
		w.x.Set(w.y.At(k), i)
	}
}

//nest:compiled
func rangeCopiesAnArray(w *world) {
	table := [4]int{1, 2, 3, 4}
	for i, k := range table {
		table[(i+1)%4] += k
		w.k.Set(k, i)
	}
	w.keep(table)
}

var neighbours = [40]int{1: 3, 7: 2, 39: 5}

//nest:compiled
func innerRanges(w *world) {
	through := &[2]int{1, 2}
	for i := range w.n {
		local := [3]int{i, 1, 2}
		for j, k := range local {
			local[(j+1)%3] += k
		}
		for j, k := range &local {
			local[(j+1)%3] += k
		}
		for _, k := range []int{-1, 1} {
			local[0] += k * local[1]
		}
		for j, k := range neighbours {
			local[1] += j * k
		}
		for _, k := range through {
			local[2] *= k
		}
		for _, d := range [...]struct{ at, by int }{{0, 3}, {by: 2, at: 2}} {
			local[d.at] *= d.by
		}
		w.k.Set(local[0]+local[1]+local[2], i)
	}
}

//nest:compiled
func sparseRows(w *world) {
	start := strided.Of([]int{0, 2, 2, 7, size})
	for i := range start.Len() - 1 {
		sum := 0.0
		for k := start.At(i); k < start.At(i+1); k++ {
			sum += w.x.At(k) * w.a.At(i, w.k.At(k))
		}
		w.y.Set(sum, i)
	}
}

//nest:plain
func boundWrittenThroughAnAlias(w *world) {
	alias := w.k
	for i := range w.n {
		for j := 0; j < w.k.At(i); j++ {
			*alias.Ptr(i)--
		}
	}
}

//nest:compiled
func outermostHeaderReadsViews(w *world) {
	for i := w.k.At(0) / (w.n - 10); i < clamp(w.m.At(1), 4, 9); i++ {
		w.k.Set(i+1, i)
	}
}

//nest:plain
func outermostBoundWrittenThroughAnAlias(w *world) {
	alias := w.k
	for i := 0; i < w.k.At(0); i++ {
		*alias.Ptr(0)--
	}
}

//nest:compiled
func severalVariablesAndConditions(w *world) {
	for i := range w.n {
		sum := 0.0
		for j, end := 0, w.k.At(i); sum < 1 && j < end && w.a.At(i, j) > -1; j++ {
			sum += w.a.At(i, j)
		}
		for j := 0; j < 5 && sum > 0; j++ {
			sum -= 0.25
		}
		w.x.Set(sum, i)
	}
}

//nest:compiled
func nothingToDo(w *world) {
	const debug = false
	count := 3
	for i := range w.n {
		count += i - i
		if debug {
			w.x.Set(0, i)
		}
	}
	w.keep(count)
}

//nest:compiled
func emptyBody(w *world) {
	for range w.n {
	}
}

//nest:compiled
func tooLargeToUnroll(w *world) {
	for i := range 2 {
		sum := 0.0
		for a := range 30 {
			for b := range 30 {
				for c := range 12 {
					sum = sum/2 + w.a.At(c, i)*float64(a-b)
				}
			}
		}
		w.x.Set(sum, i)
	}
}

func at(k int) int { return [3]int{2, 4, 6}[k] }

//nest:panics
func badIndexInTheHeader(w *world) {
	for i := range at(w.n) {
		w.k.Set(0, i)
	}
}

//nest:compiled
func narrowTriangles(w *world) {
	var start [3]int32
	start[1] = 2
	for i := start[1]; i < int32(w.n); i++ {
		for j := int32(w.n) - 1; j >= i; j-- {
			strided.Set2(w.a, 1, i, j)
		}
	}
}

//nest:compiled
func rangeThroughAPointer(w *world) {
	var table [4]int
	for i, k := range &table {
		table[(i+1)%4] += k + 1
	}
	w.keep(table)
}
