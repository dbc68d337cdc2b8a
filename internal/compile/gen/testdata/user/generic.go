package user

import "github.com/strided/strided"

type kelvin float32

//strided:compile
func blend[T ~float32 | ~float64](next, u *strided.View[T], r T) (most T) {
	tenth := func(x T) T { return 0.1 * x }
	for i := u.Extent(0) - 1; i >= 0; i-- {
		for j := range u.Extent(1) {
			next.Set(r*r*tenth(u.At(i, j)), i, j)
			most = max(most, next.At(i, j))
		}
	}
	return most
}

type counter[T strided.Real] struct {
	v     *strided.View[T]
	limit T
}

//strided:compile
func (c *counter[T]) count() (n T) {
	for i := range c.v.Extent(0) {
		if c.v.At(i, 0)*50 > c.limit {
			n += 10
		}
	}
	return n
}

//strided:compile
func diagonal[I ~int16](u *V, n I) {
	for i := I(0); i < n; i++ {
		strided.Set2(u, 1, i, i)
	}
}

func converted[T strided.Real](u *V) *strided.View[T] {
	v := strided.NewLike[T](u)
	strided.Convert(v, u)
	return v
}

//strided:compile
func generic(u, v *V) float64 {
	diagonal(u, int16(side))
	bytes := counter[int8]{v: converted[int8](u), limit: 3}
	floats := counter[float32]{v: converted[float32](u), limit: 3}
	warm := converted[kelvin](v)
	return blend[float64](u, v, 3) + float64(blend(warm, warm, 0.3)) + float64(bytes.count()) + float64(floats.count())
}
