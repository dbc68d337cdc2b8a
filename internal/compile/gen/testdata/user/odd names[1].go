package user

import (
	. "math"

	s "github.com/strided/strided"
	"github.com/strided/strided/user/other/math"
	"github.com/strided/strided/user/units"
)

var stepNest1, stepSource, loopsText = 1.0, 2.0, 3.0

type amount float64

//strided:compile
func clashes(loop, call *s.View[float64]) float64 {
	lo, hi, part, v0, v1, strided := 1, 9, 2.0, 3.0, 4.0, 5.0
	amount := amount(1)
	for i := lo; i < hi; i++ {
		s.Set2(loop, Abs(-part)*math.Pi+v0*v1+strided+stepNest1+stepSource+loopsText, i, i)
		if call.At(i, i) > 2 {
			amount++
		}
	}
	return math.Abs(-float64(amount))
}

//strided:compile
func foreign(u, _ *V) float64 {
	points := s.New[units.Point](s.Right, side)
	cells := s.New[units.Cell](s.Right, side)
	var length units.Metres
	for i := range side {
		var x units.Real = u.At(i, 0)
		points.Ptr(i).Y = x*units.Third + float64(units.Tiny) + units.Weights[i%units.Count] + units.Huge
		cells.Ptr(i).Heat = x
		length += units.Metres(x)
	}
	return points.At(3).Y + cells.At(4).Heat + float64(length)
}
