package loops

import (
	"math"

	"github.com/strided/strided"
)

var softmaxJob = Job{"softmax", smallAndLarge(100, 2000), func(d *Data, n int) Work {
	p, scores := rounded[float64](d, n, n), uniform[float64](d, -5, 5, n, n)
	return Work{
		Plain:  func() { softmax(p, scores) },
		Fast:   func() { softmaxFast(p, scores) },
		Points: n * n, Numbers: []float64{float64(n), float64(n)},
	}
}}

// softmax turns each row of scores into probabilities.
//
//strided:compile
func softmax(p, scores *V64) {
	rows, columns := scores.Extent(0), scores.Extent(1)
	for i := range rows {
		top := math.Inf(-1)
		for j := range columns {
			top = max(top, scores.At(i, j))
		}
		sum := 0.0
		for j := range columns {
			e := math.Exp(scores.At(i, j) - top)
			p.Set(e, i, j)
			sum += e
		}
		for j := range columns {
			*p.Ptr(i, j) /= sum
		}
	}
}

// A point is a sample, which is compared with 16 centres in 8 dimensions.
var kMeansJob = Job{"k_means", smallAndLarge(2000, 1_000_000), func(d *Data, n int) Work {
	const k, dimensions = 16, 8
	labels := zeros[int32](d, n)
	samples, centres := uniform[float32](d, 0, 1, n, dimensions), uniform[float32](d, 0, 1, k, dimensions)
	return Work{
		Plain:  func() { assign(labels, samples, centres) },
		Fast:   func() { assignFast(labels, samples, centres) },
		Points: n, Numbers: []float64{float64(n), k, dimensions}, Chaotic: true,
	}
}}

// assign labels each sample with its nearest centre.
//
//strided:compile
func assign(labels *strided.View[int32], samples, centres *V32) {
	for i := range samples.Extent(0) {
		nearest, least := 0, float32(math.MaxFloat32)
		for c := range centres.Extent(0) {
			var distance float32
			for k := range centres.Extent(1) {
				gap := samples.At(i, k) - centres.At(c, k)
				distance += gap * gap
			}
			if distance < least {
				nearest, least = c, distance
			}
		}
		labels.Set(int32(nearest), i)
	}
}

// The size is the count of rows, each of 20 columns. A point is an entry.
var columnStatsJob = Job{"column_stats", smallAndLarge(1500, 500_000), func(d *Data, n int) Work {
	const columns = 20
	mean, variance := rounded[float64](d, columns), rounded[float64](d, columns)
	rows := uniform[float64](d, 0, 100, n, columns)
	return Work{
		Plain:  func() { columnStats(mean, variance, rows) },
		Fast:   func() { columnStatsFast(mean, variance, rows) },
		Points: n * columns, Numbers: []float64{float64(n), columns},
	}
}}

// columnStats finds the mean and the sample variance of each column, in two passes.
//
//strided:compile
func columnStats(mean, variance, rows *V64) {
	n, columns := rows.Extent(0), rows.Extent(1)
	mean.Fill(0)
	variance.Fill(0)
	for i := range n {
		for j := range columns {
			mean.Set(mean.At(j)+rows.At(i, j), j)
		}
	}
	for j := range columns {
		mean.Set(mean.At(j)/float64(n), j)
	}
	for i := range n {
		for j := range columns {
			deviation := rows.At(i, j) - mean.At(j)
			variance.Set(variance.At(j)+deviation*deviation, j)
		}
	}
	for j := range columns {
		variance.Set(variance.At(j)/float64(n-1), j)
	}
}
