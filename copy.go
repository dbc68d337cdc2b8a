package strided

import (
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/walk"
)

// Copy copies src to dst, between any two layouts and under any overlap. It
// panics unless they have the same extents.
func Copy[T any](dst, src *View[T]) { walk.Copy("Copy", &dst.d, &src.d) }

// Fill sets every element to x.
func (v *View[T]) Fill(x T) {
	walk.MustBeWritable("Fill", &v.d)
	if v.d.Len > 0 {
		*(*T)(v.d.Origin) = x
		walk.Fill(&v.d)
	}
}

// Clone returns a copy of v, with its label, in new memory of the given layout.
func (v *View[T]) Clone(l Layout) *View[T] {
	if v.d.IsZero() {
		return v.WithLabel(v.d.Label)
	}
	clone, err := shaped[T](l, v.d.Extents())
	if err != nil {
		mem.Panicf("Clone: %w", err)
	}
	clone.d.Label = v.d.Label
	walk.MustBeWritable("Clone", &clone.d)
	clone.d.AllocateToFill()
	walk.Move(&clone.d, &v.d)
	return clone
}

// Resized returns a view of new memory with other extents, and with v's rank,
// label, axis order and row padding. Elements whose index v has keep their
// values; the rest are zero.
func (v *View[T]) Resized(extents ...int) *View[T] {
	if len(extents) != v.d.Rank {
		mem.Panicf("Resized: %d extents for rank %d of %s", len(extents), v.d.Rank, v.d.Describe())
	}
	if v.d.IsZero() {
		return v.WithLabel(v.d.Label)
	}
	resized := ordered[T]("Resized", &v.d, extents, v.d.Pad)
	resized.d.Label = v.d.Label
	dst, src := resized.d, v.d
	for axis, extent := range extents {
		common := min(extent, src.Extent[axis])
		dst.Narrow(axis, 0, common)
		src.Narrow(axis, 0, common)
	}
	walk.Move(&dst, &src)
	return resized
}

// Roll copies src to dst with a periodic shift, as NumPy's roll does: index i of
// an axis goes to (i + shift) mod extent. It panics unless there is one shift for
// each axis.
func Roll[T any](dst, src *View[T], shifts ...int) {
	walk.MustMatch("Roll", &dst.d, &src.d)
	walk.MustBeWritable("Roll", &dst.d)
	if len(shifts) != src.d.Rank {
		mem.Panicf("Roll: %d shifts for rank %d of %s", len(shifts), src.d.Rank, src.d.Describe())
	}
	if mem.MayOverlap(&dst.d, &src.d) {
		walk.Indirectly(&dst.d, func(spare *mem.Desc) { roll(*spare, src.d, shifts) })
	} else if src.d.Len > 0 {
		roll(dst.d, src.d, shifts)
	}
}

// roll swaps the two parts of the last axis that has a shift, and recurs.
func roll(dst, src mem.Desc, shifts []int) {
	if len(shifts) == 0 {
		walk.Move(&dst, &src)
		return
	}
	axis := len(shifts) - 1
	extent := src.Extent[axis]
	shift := shifts[axis] % extent
	if shift < 0 {
		shift += extent
	}
	for _, part := range [...]struct{ to, from, count int }{{shift, 0, extent - shift}, {0, extent - shift, shift}} {
		if part.count > 0 {
			dst, src := dst, src
			dst.Narrow(axis, part.to, part.count)
			src.Narrow(axis, part.from, part.count)
			roll(dst, src, shifts[:axis])
		}
	}
}
