package loops

import (
	"slices"

	"github.com/strided/strided"
)

// csr is a sparse matrix. The entries of row i are those from start[i] up to start[i+1].
type csr struct {
	start, column *strided.View[int32]
	value         *V64
}

// A point is an entry. A row has from 4 to 28, in columns within 1,000 of the diagonal.
var sparseJob = Job{"sparse", smallAndLarge(1500, 400_000), func(d *Data, n int) Work {
	const band = 1000
	var columns []int32
	start := filled(d, func(row int) int32 {
		first := len(columns)
		if row < n {
			lo, hi := max(row-band, 0), min(row+band, n)
			for range 4 + d.random.IntN(25) {
				columns = append(columns, int32(lo+d.random.IntN(hi-lo)))
			}
			slices.Sort(columns[first:])
		}
		return int32(first)
	}, n+1)
	a := csr{start, filled(d, func(k int) int32 { return columns[k] }, len(columns)), uniform[float64](d, -1, 1, len(columns))}
	y, x := zeros[float64](d, n), uniform[float64](d, -1, 1, n)
	return Work{
		Plain:  func() { a.times(y, x) },
		Fast:   func() { a.timesFast(y, x) },
		Points: len(columns), Numbers: []float64{float64(n)},
	}
}}

//strided:compile
func (a *csr) times(y, x *V64) {
	for i := range y.Extent(0) {
		sum := 0.0
		for k := int(a.start.At(i)); k < int(a.start.At(i+1)); k++ {
			sum += a.value.At(k) * x.At(int(a.column.At(k)))
		}
		y.Set(sum, i)
	}
}

// A point is a multiply-add.
var matMulJob = Job{"mat_mul", smallAndLarge(60, 500), func(d *Data, n int) Work {
	c, a, b := zeros[float64](d, n, n), uniform[float64](d, -1, 1, n, n), uniform[float64](d, -1, 1, n, n)
	return Work{
		Plain:  func() { matMul(c, a, b) },
		Fast:   func() { matMulFast(c, a, b) },
		Points: n * n * n, Numbers: []float64{float64(n), float64(n), float64(n)},
	}
}}

//strided:compile
func matMul(c, a, b *V64) {
	for i := range c.Extent(0) {
		for j := range c.Extent(1) {
			sum := 0.0
			for k := range a.Extent(1) {
				sum += a.At(i, k) * b.At(k, j)
			}
			c.Set(sum, i, j)
		}
	}
}

var addTransposedJob = Job{"add_transposed", smallAndLarge(100, 2500), func(d *Data, n int) Work {
	c, a, b := zeros[float64](d, n, n), uniform[float64](d, -1, 1, n, n), uniform[float64](d, -1, 1, n, n)
	return Work{
		Plain:  func() { addTransposed(c, a, b) },
		Fast:   func() { addTransposedFast(c, a, b) },
		Points: n * n, Numbers: []float64{float64(n), float64(n)},
	}
}}

//strided:compile
func addTransposed(c, a, b *V64) {
	for i := range c.Extent(0) {
		for j := range c.Extent(1) {
			c.Set(a.At(i, j)+b.At(j, i), i, j)
		}
	}
}

var matVecJob = Job{"mat_vec", smallAndLarge(150, 3000), func(d *Data, n int) Work {
	y, a, x := zeros[float64](d, n), uniform[float64](d, -1, 1, n, n), uniform[float64](d, -1, 1, n)
	return Work{
		Plain:  func() { matVec(y, a, x) },
		Fast:   func() { matVecFast(y, a, x) },
		Points: n * n, Numbers: []float64{float64(n)},
	}
}}

//strided:compile
func matVec(y, a, x *V64) {
	for i := range a.Extent(0) {
		sum := 0.0
		for j := range a.Extent(1) {
			sum += a.At(i, j) * x.At(j)
		}
		y.Set(sum, i)
	}
}

var shortcutJob = Job{"shortcut", smallAndLarge(60, 400), func(d *Data, n int) Work {
	shorter, distance := zeros[int32](d, n, n), uniform[int32](d, 1, 1000, n, n)
	return Work{
		Plain:  func() { shortcut(shorter, distance) },
		Fast:   func() { shortcutFast(shorter, distance) },
		Points: n * n * n, Numbers: []float64{float64(n)},
	}
}}

// shortcut finds the shortest ways with one stop.
//
//strided:compile
func shortcut(shorter, distance *strided.View[int32]) {
	n := distance.Extent(0)
	for i := range n {
		for j := range n {
			shorter.Set(distance.At(i, j), i, j)
		}
		for k := range n {
			for j := range n {
				shorter.Set(min(shorter.At(i, j), distance.At(i, k)+distance.At(k, j)), i, j)
			}
		}
	}
}
