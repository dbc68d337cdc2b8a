package strided

import "github.com/strided/strided/internal/mem"

// Permute returns a view whose axis d is axes[d] of v. It panics unless axes
// names each axis once.
func (v *View[T]) Permute(axes ...int) *View[T] {
	permuted := *v
	permute(&permuted.d, axes)
	return &permuted
}

func permute(d *mem.Desc, axes []int) {
	if len(axes) != d.Rank {
		mem.Panicf("Permute: %d axes for rank %d of %s", len(axes), d.Rank, d.Describe())
	}
	axisSet("Permute", d, axes)
	var order mem.Order
	for i, axis := range axes {
		order[i] = uint8(axis)
	}
	d.Permute(order)
}

// axisSet returns which axes a list names. It panics if one is named twice.
func axisSet(name string, d *mem.Desc, axes []int) (named [MaxRank]bool) {
	for _, axis := range axes {
		mustHaveAxis(d, axis)
		if named[axis] {
			mem.Panicf("%s: %s names axis %d of %s twice", name, mem.List(axes), axis, d.Name())
		}
		named[axis] = true
	}
	return named
}

// Transpose returns a view with the axes in reverse order.
func (v *View[T]) Transpose() *View[T] {
	transposed := *v
	transpose(&transposed.d)
	return &transposed
}

func transpose(d *mem.Desc) { d.Permute(mem.OrderOf(mem.Left, d.Rank)) }

// Flip returns a view with the indices of one axis in reverse order.
func (v *View[T]) Flip(axis int) *View[T] {
	flipped := *v
	flip(&flipped.d, axis)
	return &flipped
}

func flip(d *mem.Desc, axis int) {
	mustHaveAxis(d, axis)
	d.Pitch[axis] = -d.Pitch[axis]
	d.Derive((1 - d.Extent[axis]) * d.Pitch[axis])
}

// InsertAxis returns a view with a new axis of pitch 0, which repeats v's
// elements. axis is its place in the result, from 0 to v.Rank().
func (v *View[T]) InsertAxis(axis, extent int) *View[T] {
	wider := *v
	insertAxis("InsertAxis", &wider.d, axis, extent, 0)
	return &wider
}

func insertAxis(name string, d *mem.Desc, axis, extent, pitch int) {
	if d.IsZero() || axis < 0 || axis > d.Rank {
		mem.Panicf("%s: no place for axis %d in %s", name, axis, d.Describe())
	}
	var extents [MaxRank + 1]int
	copy(extents[:], d.Extent[:axis])
	copy(extents[axis+1:], d.Extent[axis:])
	extents[axis] = extent
	if err := d.SetExtents(extents[:d.Rank+1]); err != nil {
		mem.Panicf("%s: %s: %w", name, d.Name(), err)
	}
	copy(d.Pitch[axis+1:], d.Pitch[axis:])
	d.Pitch[axis] = pitch
	d.MayRepeat = d.MayRepeat || pitch == 0 && extent > 1
	d.Derive(0)
}

// Broadcast returns a view with the given extents, by NumPy's rule: v's axes line
// up with the last of them, and those that are new or have extent 1 repeat, with
// pitch 0. It panics if another extent differs.
func (v *View[T]) Broadcast(extents ...int) *View[T] {
	wider := *v
	broadcast(&wider.d, extents)
	return &wider
}

func broadcast(d *mem.Desc, extents []int) {
	from, added := *d, len(extents)-d.Rank
	if d.IsZero() || added < 0 {
		mem.Panicf("cannot broadcast %s to %s", from.Describe(), mem.List(extents))
	}
	if err := d.SetExtents(extents); err != nil {
		mem.Panicf("cannot broadcast %s: %w", from.Describe(), err)
	}
	d.Pitch = [MaxRank]int{}
	for axis, extent := range from.Extents() {
		if extent == extents[added+axis] {
			d.Pitch[added+axis] = from.Pitch[axis]
		} else if extent != 1 {
			mem.Panicf("cannot broadcast %s to %s", from.Describe(), mem.List(extents))
		}
	}
	d.MayRepeat = d.MayRepeat || d.Len > from.Len
	d.Derive(0)
}
