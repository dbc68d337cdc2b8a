package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/mem"
)

// Bytes returns the memory of a slice.
func Bytes[T any](s []T) []byte { return mem.BytesAt(mem.Start(s), len(s)*int(unsafe.Sizeof(*new(T)))) }

// Bits returns a T of random bits. T must hold no pointers and no bool.
func Bits[T any](random *rand.Rand) T {
	var x [1]T
	for i := range Bytes(x[:]) {
		Bytes(x[:])[i] = byte(random.Uint32())
	}
	return x[0]
}

// Small returns a whole number from 1 to 9, so that sums and products are exact.
func Small[T strided.Number](random *rand.Rand) T {
	return []T{1, 2, 3, 4, 5, 6, 7, 8, 9}[random.IntN(9)]
}

// Awkward returns floats of every size and sign, and those at the ends of integer
// ranges, with zeros, infinities and NaN among them.
func Awkward[T ~float32 | ~float64](random *rand.Rand) T {
	sign := float64(1 - 2*random.IntN(2))
	switch random.IntN(8) {
	case 0:
		return T(sign * []float64{0, 0, math.Inf(1), math.NaN()}[random.IntN(4)])
	case 1, 2:
		return T(sign*math.Ldexp(1, []int{7, 8, 15, 16, 31, 32, 63, 64}[random.IntN(8)]) + float64(random.IntN(5)-2)/2)
	}
	return T(sign * math.Ldexp(random.Float64(), random.IntN(40)-4))
}

// Counting returns a view that holds 0, 1, 2 and so on in index order.
func Counting[T strided.Real](l strided.Layout, extents ...int) *strided.View[T] {
	v := strided.New[T](l, extents...)
	for n, index := range Indices(extents) {
		v.Set(T(n), index...)
	}
	return v
}

// List returns a view's elements in index order.
func List[T any](v *strided.View[T]) []T { return slices.AppendSeq([]T{}, v.Values()) }
