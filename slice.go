package strided

import "github.com/strided/strided/internal/mem"

// Selector picks indices along one axis, for [View.Slice].
type Selector mem.Selector

// All selects every index. It is the zero Selector.
var All Selector

// Range selects lo up to, but not including, hi.
func Range(lo, hi int) Selector { return Selector(mem.Range(lo, hi)) }

// Trim selects all but front indices at the start and back at the end.
func Trim(front, back int) Selector { return Selector(mem.Trim(front, back)) }

// Index selects i and drops the axis. No other selector drops one.
func Index(i int) Selector { return Selector(mem.Index(i)) }

// Step selects the first and every nth of the indices that s selects. It panics
// unless n is positive: [View.Flip] reverses an axis.
func (s Selector) Step(n int) Selector {
	if n <= 0 {
		mem.Panicf("Step: %d is not positive; Flip reverses an axis", n)
	}
	return Selector(mem.Selector(s).Step(n))
}

// The methods below are short enough to inline, so that a result which does not
// escape is not allocated.

// Slice returns the part of v that the selectors pick, one for each axis from
// the first; axes left out are All. It panics if one is out of range.
func (v *View[T]) Slice(s ...Selector) *View[T] {
	part := new(View[T])
	slice(&part.d, &v.d, s)
	return part
}

func slice(part, whole *mem.Desc, selectors []Selector) {
	var picks [MaxRank]mem.Pick
	if err := whole.Resolve(&picks, mem.Selectors(selectors)); err != nil {
		mem.Panicf("%w", err)
	}
	*part = *whole
	part.Select(picks[:whole.Rank])
}

// SliceAxis is [View.Slice] along one axis.
func (v *View[T]) SliceAxis(axis int, s Selector) *View[T] {
	part := new(View[T])
	sliceAxis(&part.d, &v.d, axis, s)
	return part
}

func sliceAxis(part, whole *mem.Desc, axis int, s Selector) {
	mustHaveAxis(whole, axis)
	var selectors [MaxRank]Selector
	selectors[axis] = s
	slice(part, whole, selectors[:axis+1])
}

func mustHaveAxis(d *mem.Desc, axis int) {
	if uint(axis) >= uint(d.Rank) {
		panic(noAxis(d, axis))
	}
}
