package strided

import (
	"math"
	"math/bits"

	"golang.org/x/exp/constraints"

	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/walk"
)

// Summable is the types that are wide enough to hold their own sums. Narrower
// integers go through [SumAs].
type Summable interface {
	~int | ~int64 | ~uint | ~uint64 | constraints.Float | constraints.Complex
}

// Sum returns the sum of the elements, which is 0 if there are none.
func Sum[T Summable](v *View[T]) T { return total[T](walk.Sum, elemOf(v), &v.d) }

// SumAs returns the sum of the elements, each converted to A as by [Convert].
func SumAs[A, T Real](v *View[T]) A { return total[A](walk.Sum, mem.TypeFor[A](), &v.d) }

// Mean returns the average of the elements, summed as float64. It is NaN if
// there are none, and finite if they all are, even where their sum is not.
func Mean[T Real](v *View[T]) float64 {
	sum := SumAs[float64](v)
	if math.Abs(sum) <= math.MaxFloat64 || v.d.Elem.Number != mem.Float64 {
		return sum / float64(v.d.Len)
	}
	return scaledMean(&v.d)
}

// scaledMean returns the average of float64s, each scaled by a power of two that
// keeps every partial sum in range.
func scaledMean(d *mem.Desc) float64 {
	scale := math.Ldexp(1, -bits.Len(uint(d.Len))-1)
	scales := *d
	scales.Origin = mem.Escaped(mem.Start([]float64{scale}))
	scales.Pitch = [MaxRank]int{}
	mean := total[float64](walk.Dot, d.Elem, d, &scales) / float64(d.Len)
	if math.IsInf(mean, 0) {
		return mean
	}
	return max(min(mean/scale, math.MaxFloat64), -math.MaxFloat64) // which rounding may pass
}

// Dot returns the sum of the products of a and b, element by element, at any rank.
// It does not conjugate. It panics unless they have the same extents.
func Dot[T Summable](a, b *View[T]) T {
	walk.MustMatch("Dot", &a.d, &b.d)
	return total[T](walk.Dot, elemOf(a), &a.d, &b.d)
}

// Min returns the smallest element. As with the built-in min, a NaN gives NaN.
// It panics if v is empty.
func Min[T Real](v *View[T]) T {
	mustHaveElements("Min", &v.d)
	return total[T](walk.Min, v.d.Elem, &v.d)
}

// Max is [Min] for the largest element.
func Max[T Real](v *View[T]) T {
	mustHaveElements("Max", &v.d)
	return total[T](walk.Max, v.d.Elem, &v.d)
}

func mustHaveElements(name string, d *mem.Desc) {
	if d.Len == 0 {
		mem.Panicf("%s: %s is empty", name, d.Describe())
	}
}

func total[T Number](reduction func(mem.Kind) walk.Reduction, result *mem.Type, views ...*mem.Desc) T {
	if views[0].Len == 0 {
		return 0
	}
	scalar := reduction(result.Number).Total(views...)
	return kernel.ValueOf[T](&scalar)
}

// SumAxes sums src along the given axes into dst, which has src's other extents
// in their order. Elements are converted to D as by [Convert], and summed as D.
func SumAxes[D, S Real](dst *View[D], src *View[S], axes ...int) {
	spread := spreadOver("SumAxes", &dst.d, &src.d, axes)
	if src.d.Len == 0 {
		dst.Fill(0)
		return
	}
	reduceAxes(walk.Sum(dst.d.Elem.Number), dst, &spread, &src.d, axes)
}

// MinAxes is [SumAxes] for the smallest element, which it finds as an S and then
// converts. It panics if dst has elements and src has none.
func MinAxes[D, S Real](dst *View[D], src *View[S], axes ...int) {
	extremeAxes("MinAxes", walk.Min, dst, src, axes)
}

// MaxAxes is [MinAxes] for the largest element.
func MaxAxes[D, S Real](dst *View[D], src *View[S], axes ...int) {
	extremeAxes("MaxAxes", walk.Max, dst, src, axes)
}

func extremeAxes[D, S Real](name string, reduction func(mem.Kind) walk.Reduction, dst *View[D], src *View[S], axes []int) {
	spread := spreadOver(name, &dst.d, &src.d, axes)
	if dst.d.Len == 0 {
		return
	}
	mustHaveElements(name, &src.d)
	if kind := src.d.Elem.Number; kind == dst.d.Elem.Number {
		reduceAxes(reduction(kind), dst, &spread, &src.d, axes)
		return
	}
	exact := NewLike[S](dst)
	extremeAxes(name, reduction, exact, src, axes)
	Convert(dst, exact)
}

func reduceAxes[D Real](r walk.Reduction, dst *View[D], spread, src *mem.Desc, axes []int) {
	if !mem.MayOverlap(&dst.d, src) {
		r.Into(spread, src)
		return
	}
	walk.Indirectly(&dst.d, func(spare *mem.Desc) {
		spread := spreadOver("", spare, src, axes)
		r.Into(&spread, src)
	})
}

// spreadOver checks the destination of a reduction, and returns it with src's
// extents: with the reduced axes put back, at pitch 0.
func spreadOver(name string, dst, src *mem.Desc, axes []int) mem.Desc {
	reduced := axisSet(name, src, axes)
	spread, kept := *dst, 0
	spread.Rank, spread.Extent, spread.Pitch = src.Rank, src.Extent, [MaxRank]int{}
	fits := dst.Rank == src.Rank-len(axes) && dst.IsZero() == src.IsZero()
	for axis := 0; fits && axis < src.Rank; axis++ {
		if !reduced[axis] {
			fits, spread.Pitch[axis] = dst.Extent[kept] == src.Extent[axis], dst.Pitch[kept]
			kept++
		}
	}
	if !fits {
		mem.Panicf("%s: %s does not match %s without axes %s", name, dst.Describe(), src.Describe(), mem.List(axes))
	}
	walk.MustBeWritable(name, dst)
	return spread
}
