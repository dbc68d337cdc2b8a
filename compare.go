package strided

import (
	"golang.org/x/exp/constraints"

	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/walk"
)

// Equal reports whether a and b have the same extents and, at each index,
// elements that are ==. So a NaN makes them unequal. Layouts and labels do not count.
func Equal[T comparable](a, b *View[T]) bool {
	if same := a.d.SameExtents(&b.d); !same || a.d.Len == 0 {
		return same
	}
	kind := a.d.Elem.Number
	if kind == mem.Bool {
		kind = mem.Uint8
	}
	if numbers := kernel.For(kind); numbers != nil {
		return walk.Holds(&numbers.Equal, []*mem.Desc{&a.d, &b.d}, nil)
	}
	return walk.Holds(kernel.NewOp(kernel.Equal[T]), []*mem.Desc{&a.d, &b.d}, nil)
}

// AllClose reports whether a and b have the same extents and, at each index,
// |a-b| ≤ atol + rtol·|b|. As in NumPy, a NaN is close to nothing, and an infinity
// only to itself.
func AllClose[T constraints.Float](a, b *View[T], rtol, atol T) bool {
	tolerances := []kernel.Scalar{kernel.ScalarOf(atol), kernel.ScalarOf(rtol)}
	return a.d.SameExtents(&b.d) && walk.Holds(&numeric(a).Close, []*mem.Desc{&a.d, &b.d}, tolerances)
}
