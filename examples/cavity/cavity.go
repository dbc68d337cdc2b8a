package main

import (
	"math"

	"github.com/strided/strided"
)

const (
	// reynolds is the lid's speed times the side of the box, over the viscosity.
	reynolds = 100
	// steadyChange is the change below which the flow counts as steady.
	steadyChange = 1e-5
)

// cavity is all that a checkpoint must hold.
type cavity struct {
	Laps   int     // times that the lid has crossed the box
	Change float64 // the most that the velocity changed in the last lap, as a share of the lid's
	F      *strided.View[float64]
	Next   *strided.View[float64] `checkpoint:"-"` // every step overwrites it
}

// newCavity returns n×n cells of fluid at rest.
func newCavity(n int) *cavity {
	f := strided.New[float64](strided.Right, 9, n, n).WithLabel("crowds")
	f.FillFunc(func(index []int) float64 { return weight[index[0]] })
	return &cavity{Change: 1, F: f, Next: f.Clone(strided.Right)}
}

// moving is false for a flow that has blown up too, since its change is NaN.
func (c *cavity) moving() bool { return c.Change > steadyChange }

// lap advances the fluid for as long as the lid takes to cross the box.
func (c *cavity) lap() {
	n := float64(c.F.Extent(1))
	before := c.flow()
	for range int(n / lidSpeed) {
		stepFast(c.Next, c.F, lidSpeed*n/reynolds)
		c.F, c.Next = c.Next, c.F
	}
	after := c.flow()
	c.Change = max(largestGap(before.u, after.u), largestGap(before.v, after.v))
	c.Laps++
}

func largestGap(a, b *strided.View[float64]) float64 {
	gap := strided.NewLike[float64](a)
	strided.Sub(gap, a, b)
	return max(strided.Max(gap), -strided.Min(gap))
}

// flow is the velocity of each cell to the right and upwards, as a share of the lid's.
type flow struct{ u, v *strided.View[float64] }

func (c *cavity) flow() flow {
	n := c.F.Extent(1)
	result := flow{strided.New[float64](strided.Right, n, n), strided.New[float64](strided.Right, n, n)}
	for y := range n {
		for x := range n {
			var crowds [9]float64
			for q := range 9 {
				crowds[q] = c.F.At(q, y, x)
			}
			_, u, v := moments(crowds)
			result.u.Set(u/lidSpeed, y, x)
			result.v.Set(v/lidSpeed, y, x)
		}
	}
	return result
}

// sample interpolates between the centres of cells. The walls are where y or x is 0 or 1.
func sample(field *strided.View[float64], y, x float64) float64 {
	n := float64(field.Extent(0))
	locate := func(position float64) (cell int, beyond float64) {
		inCells := position*n - 0.5
		first := min(max(math.Floor(inCells), 0), n-2)
		return int(first), inCells - first
	}
	i, up := locate(y)
	j, right := locate(x)
	below := mix(field.At(i, j), field.At(i, j+1), right)
	above := mix(field.At(i+1, j), field.At(i+1, j+1), right)
	return mix(below, above, up)
}

// mix goes from a to b as share goes from 0 to 1.
func mix(a, b, share float64) float64 { return a + share*(b-a) }
