// Package user has marked functions of every shape that the generator must handle.
package user

import (
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/strided/strided"
)

type V = strided.View[float64]

//strided:compile
func step(next, u *V, r float64) (change float64) {
	for i := 1; i < u.Extent(0)-1; i++ {
		for j := 1; j < u.Extent(1)-1; j++ { // a comment survives
			d := r * (u.At(i-1, j) + u.At(i+1, j) + u.At(i, j-1) + u.At(i, j+1) - 4*u.At(i, j))
			next.Set(u.At(i, j)+d, i, j)
			change = max(change, math.Abs(d))
		}
	}
	return change
}

//strided:compile
func reductions(u, v *V) float64 {
	var total struct {
		Scale float64
		Sum   [2]float64
	}
	total.Scale = 2
	weights := [3]float64{1, 2, 4}
	count, least := 5, math.Inf(1)
	for i := u.Extent(0) - 1; i >= 0; i -= 2 {
		for j := range u.Extent(1) {
			if u.At(i, j) < 3 {
				continue
			}
			count++
			least = min(least, v.At(i, j))
			total.Sum[1] += total.Scale * weights[j%3] * u.At(i, j)
		}
	}
	return float64(count) + least + total.Sum[1]
}

//strided:compile
func labels(u, v *V) float64 {
	again := 1
rows:
	for i := range u.Extent(0) {
		if v.At(i, 0) > 5 {
			continue rows
		}
		u.Set(u.At(i, 0)+1, i, 0)
	}
	if again > 0 {
		again--
		goto rows
	}
	if u.Len() == 0 {
		goto end
	}
only:
	for i := range u.Extent(0) {
		if v.At(i, 1) > 5 {
			continue only
		}
		u.Set(1, i, 1)
	}
end:
	return 0
}

//strided:compile
func localArrays(u, _ *V) float64 {
	var column [side]float64
	var guarded struct {
		sync.Mutex
		scale float64
	}
	guarded.scale = 3
	for i := range u.Extent(0) {
		column[i] = guarded.scale * u.At(i, 2)
	}
	return column[1] + column[side-1]
}

//strided:compile
func timeLoop(u, v *V) (last float64) {
	probe := strided.New[float64](strided.Right, 4)
	for t := 0; t < 4; t++ {
		change := step(v, u, 0.25)
		u, v = v, u
		probe.Set(u.At(1, 1), t)
		fmt.Fprintln(io.Discard, t, change)
		if change == 0 {
			break
		}
	}
	for last < 3 {
		x := stepFast(v, u, 0.5)
		for i := range u.Extent(0) {
			u.Set(x, i, 0)
		}
		last++
	}
	return last + probe.At(2)
}

//strided:compile
func redBlack(u, f *V) float64 {
	for range 2 {
		for colour := range 2 {
			for i := 1; i < u.Extent(0)-1; i++ {
				for j := 1 + (i+colour)%2; j < u.Extent(1)-1; j += 2 {
					u.Set(u.At(i-1, j)+u.At(i, j+1)+f.At(i, j), i, j)
				}
			}
		}
	}
	return 0
}

//strided:compile
func repeatedAdds(u, v *V) float64 {
	for t := range u.Extent(0) {
		for i := range u.Extent(0) {
			*u.Ptr(i, 0) += float64(t) * v.At(i, 0)
		}
	}
	return 0
}

//strided:compile
func repeatedScatter(u, v *V) float64 {
	for t := range u.Extent(0) {
		for i := range u.Extent(0) {
			u.Set(float64(t+i), int(v.At(i, 0)), 0)
		}
	}
	return 0
}

//strided:compile
func columnSums(u, v *V) (total float64) {
	for i := range v.Extent(0) {
		for j := range v.Extent(1) {
			u.Set(u.At(0, j)/2+v.At(i, j), 0, j)
			total = max(total, v.At(i, j))
		}
	}
	return total
}

//strided:compile
func scaledSums(u, v *V, scale *float64) {
	for i := range v.Extent(0) {
		factor := 1.0
		if v.At(i, 0) < 0 {
			factor = *scale
		}
		for j := range v.Extent(1) {
			u.Set(u.At(0, j)+factor*v.At(i, j), 0, j)
		}
	}
}

//strided:compile
func sweepsInSweeps(u, v *V) float64 {
	for k := range 3 {
		for i := range v.Extent(0) {
			for j := range v.Extent(1) {
				u.Set(u.At(0, j)/2+v.At((i+k)%3, j), 0, j)
			}
		}
	}
	return 0
}

// The outer loops of these three cannot be nests.
//
//strided:compile
func sweepsThatStayGo(u, v *V) float64 {
	for i := range taggedRows {
		for j := range v.Extent(1) {
			u.Set(u.At(2, j)+v.At(i, j), 2, j)
		}
	}
	for i := range v.Extent(0) {
		for j := range v.Extent(1) {
			u.Set(u.At(0, j)+v.At(i, j), 0, j)
		}
		if u.At(0, 0) > 3 {
			break
		}
	}
rows:
	for i := range v.Extent(0) {
		if i == 2 {
			continue rows
		}
		for j := range v.Extent(1) {
			u.Set(u.At(1, j)+v.At(i, j), 1, j)
		}
	}
	return 0
}

//strided:compile
func sparseRows(u, v *V) float64 {
	for row := range u.Extent(0) - 1 {
		for k := int(v.At(row, 0)); k < int(v.At(row+1, 0)); k++ {
			u.Set(2*u.At(k, 0), k, 0)
		}
	}
	return 0
}

//strided:compile
func fields(u, v *V) (n float64) {
	for _, f := range []*V{u, v} {
		for i := range f.Extent(0) {
			strided.Set2(f, 7, i, i)
		}
	}
	for range u.Extent(0) {
		n++
	}
	return n
}

//strided:compile
func literal(u, v *V) (sum float64) {
	scale := 2.0
	at := func(i, j int) float64 { return scale * v.At(i, j) }
	twice := func(i, j int) float64 { return 2 * at(i, j) }
	add := func(column int) {
		part := 0.0
		for i := range u.Extent(0) {
			part += u.At(i, column) + twice(i, column)
		}
		sum += part
	}
	add(1)
	add(2)
	return sum
}

//strided:compile
func degenerate(u, v *V) (n float64) {
	const debug = false
	for i := range u.Extent(0) {
		if debug {
			fmt.Println(u.At(i, 0))
		}
	}
	for i := range 0 {
		u.Set(1, i, 0)
	}
	for i := range 1 {
		u.Set(1, i, 0)
	}
	for range int(v.At(1, 1)) {
		n++
	}
	switch w := any(v).(type) {
	case *V:
		values := []float64{1, 2}
		for i, x := range values {
			for j := range w.Extent(1) {
				w.Set(x, i, j)
			}
		}
	}
	return n
}

// Grid has marked methods.
type Grid struct {
	*V
	Gain float64
}

//strided:compile
func (g *Grid) Amplify() {
	for i := range g.Extent(0) {
		g.Set(g.Gain*g.At(i, 0), i, 0)
	}
}

//strided:compile
func (Grid) unnamed(*V, int) float64 { return methods(square(1), nil) }

//strided:compile
func methods(u, _ *V) float64 {
	g := Grid{u, 2}
	g.Amplify()
	g.AmplifyFast()
	(*Grid).Amplify(&g)
	return 0
}

const side = 40

// square returns a view of small whole numbers, whose sums are exact in any order.
func square(seed int) *V {
	v := strided.New[float64](strided.Right, side, side)
	v.FillFunc(func(i []int) float64 { return float64((seed + 7*i[0] + 3*i[1]*i[1]) % 11) })
	return v
}

type stepper struct{}

func (stepper) run() float64 { return stepFast(square(1), square(2), 1) }

// The interface hides from the compiler which variables must be initialised first.
var duringInitialisation = interface{ run() float64 }(stepper{}).run()
