// Package golden is loops whose translations are recorded in nests.txt.
package golden

import (
	"math"

	"github.com/strided/strided"
)

type (
	floats = strided.View[float64]
	ints   = strided.View[int32]
)

//nest:recorded
func diffuse(next, u *floats, dt, h float64) (change float64) {
	for i := 1; i < u.Extent(0)-1; i++ {
		d := math.Exp(-dt) / (h * h) * (u.At(i-1) + u.At(i+1))
		next.Set(d, i)
		change = max(change, math.Abs(d))
	}
	return change
}

func inside(v *floats, i int) bool {
	if i < 0 {
		return false
	}
	return i < v.Extent(0)
}

//nest:recorded
func jumps(out, in *floats) {
	for i := range out.Extent(0) {
		x := 0.0
		if !inside(in, i-1) {
			x = 1
			continue
		}
		if in.At(i-1) < x {
			continue
		}
		out.Set(x, i)
	}
}

type model struct {
	Loss   [4]float32
	Gain   float32
	Offset float32
	Counts [4]int
}

var taps = [3]float64{1, 2, 1}

//nest:recorded
func tables(v *strided.View[float32], kind *ints, m *model) {
	for i := v.Len() - 1; i >= 0; i -= 2 {
		k := kind.At(i)
		v.Set(m.Loss[k]*m.Gain+float32(math.Sqrt(float64(v.At(i))))*m.Offset, i)
		m.Counts[k]++
	}
}

//nest:recorded
func window(out, in, mask *floats) {
	for i := 1; i < in.Len()-1; i++ {
		if mask != nil && mask.Len() > 1 {
			continue
		}
		sum, q := 0.0, 0
		for j := i - 1; j <= i+1; j++ {
			sum += taps[q] * in.At(j)
			q++
		}
		out.Set(sum, i)
	}
}

//nest:recorded
func sparse(y, x, values *floats, start, column *ints) {
	for i := range y.Extent(0) {
		sum := 0.0
		for k := start.At(i); k < start.At(i+1); k++ {
			sum += strided.At1(values, k) * strided.At1(x, strided.At1(column, k))
		}
		y.Set(sum, i)
	}
}

type particle struct{ X, V, Charge float64 }

//nest:recorded
func deposit(density *floats, particles *strided.View[particle], order []int) {
	for _, k := range order {
		p := particles.At(k)
		*density.Ptr(int(p.X)) -= p.Charge
	}
}

//nest:recorded
func wide(out *floats) {
	for i := range out.Extent(0) {
		for j := range 16 {
			out.Set(0, i, j)
		}
	}
}

//nest:recorded
func search(first *ints, v *floats) (stats struct{ Hits [2]int }, seen [8]bool) {
	for i := range v.Extent(0) {
		at := int32(-1)
		for j := range v.Extent(1) {
			if v.At(i, j) > 0 {
				at = int32(j)
				stats.Hits[1]++
				break
			}
		}
		first.Set(at, i)
		seen[at&7] = true
	}
	return stats, seen
}
