package mem

import (
	"fmt"
	"math"
	"math/bits"
)

// Mul returns a·b, or -1 if that overflows or either is negative, so that one
// check serves a whole chain of size arithmetic.
func Mul(a, b int) int {
	high, low := bits.Mul(uint(a), uint(b))
	if a|b < 0 || high != 0 || low > math.MaxInt {
		return -1
	}
	return int(low)
}

// Add returns a+b, or -1 as Mul does.
func Add(a, b int) int {
	if a|b|(a+b) < 0 {
		return -1
	}
	return a + b
}

// Abs returns the magnitude of n.
func Abs(n int) int { return max(n, -n) }

// CeilDiv returns a/b rounded up, for a ≥ 0 and b > 0.
func CeilDiv(a, b int) int { return a/b + min(a%b, 1) }

// GCD returns the greatest common divisor of two numbers that are not negative.
func GCD[N int | int64](a, b N) N {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// Order lists axes from the slowest to the fastest.
type Order [MaxRank]uint8

// OrderOf returns the order of Left, or for any other kind that of Right.
func OrderOf(kind LayoutKind, rank int) (order Order) {
	for i := range rank {
		order[i] = uint8(i)
		if kind == Left {
			order[i] = uint8(rank - 1 - i)
		}
	}
	return order
}

// Order returns d's own axis order. Axes of pitch 0 keep their places. Of two with
// one pitch, that with fewer indices is the faster.
func (d *Desc) Order() Order {
	kind := d.Kind()
	order := OrderOf(kind, d.Rank)
	if kind != Stride {
		return order
	}
	for i := range d.Rank {
		for j := i + 1; j < d.Rank; j++ {
			a, b := Abs(d.Pitch[order[i]]), Abs(d.Pitch[order[j]])
			if a != 0 && (b > a || b == a && d.Extent[order[j]] > d.Extent[order[i]]) {
				order[i], order[j] = order[j], order[i]
			}
		}
	}
	return order
}

// Kind returns Right, Left or Stride.
func (d *Desc) Kind() LayoutKind {
	switch {
	case d.Layout != Derived:
		return d.Layout
	case d.HasPitchesOf(Right, 0):
		return Right
	case d.HasPitchesOf(Left, 0):
		return Left
	}
	return Stride
}

// HasPitchesOf reports whether d has exactly the pitches of Right or Left with
// the given padding.
func (d *Desc) HasPitchesOf(kind LayoutKind, pad int) bool {
	pitch, ok := d.packed(OrderOf(kind, d.Rank), pad)
	return ok && pitch == d.Pitch
}

// packed returns the pitches that leave no gap but the padding of rows.
func (d *Desc) packed(order Order, pad int) (pitch [MaxRank]int, ok bool) {
	next := d.Elem.Size
	for i := d.Rank - 1; i >= 0; i-- {
		if i == d.Rank-2 && pad > 0 && next > 0 {
			unit := Mul(pad/GCD(pad, d.Elem.PitchUnit()), d.Elem.PitchUnit())
			next = Mul(CeilDiv(next, unit), unit)
		}
		if next < 0 {
			return pitch, false
		}
		pitch[order[i]] = next
		next = Mul(next, d.Extent[order[i]])
	}
	return pitch, next >= 0
}

// Pack lays d's elements out in the given order, with the row pitch rounded up
// to a multiple of pad unless that is 0.
func (d *Desc) Pack(order Order, pad int) error {
	pitch, ok := d.packed(order, pad)
	if !ok {
		return fmt.Errorf("the pitches for extents %s overflow int", List(d.Extents()))
	}
	d.Pitch, d.Pad, d.Layout, d.MayRepeat = pitch, pad, Derived, false
	return nil
}

// SetPitches gives d explicit pitches, after checking them against invariants
// 1, 2 and 4.
func (d *Desc) SetPitches(pitches []int) error {
	if len(pitches) != d.Rank {
		return fmt.Errorf("%d pitches for %d extents", len(pitches), d.Rank)
	}
	span, unit := d.Elem.Size, d.Elem.PitchUnit()
	for axis, pitch := range pitches {
		if pitch%unit != 0 {
			return fmt.Errorf("pitch %d of axis %d is not a multiple of %d, as %s needs", pitch, axis, unit, d.Elem)
		}
		span = Add(span, Mul(Abs(pitch), max(min(d.Extent[axis], d.Len)-1, 0)))
	}
	if span < 0 {
		return fmt.Errorf("extents %s with pitches %s overflow int", List(d.Extents()), List(pitches))
	}
	copy(d.Pitch[:], pitches)
	d.Pad, d.Layout, d.MayRepeat = 0, Stride, true
	return nil
}

// Bounds returns the offsets from Origin of the lowest element and of the end
// of the highest. Both are 0 for an empty view.
func (d *Desc) Bounds() (low, high int) {
	if d.Len == 0 {
		return 0, 0
	}
	for axis, n := range d.Extents() {
		reach := (n - 1) * d.Pitch[axis]
		low += min(reach, 0)
		high += max(reach, 0)
	}
	return low, high + d.Elem.Size
}

// Span returns the distance between the Bounds.
func (d *Desc) Span() int {
	low, high := d.Bounds()
	return high - low
}

// Contiguous reports whether the elements follow each other without gaps in
// the given order.
func (d *Desc) Contiguous(order Order) bool {
	if d.Len == 0 {
		return true
	}
	next := d.Elem.Size
	for i := d.Rank - 1; i >= 0; i-- {
		n := d.Extent[order[i]]
		if n != 1 && d.Pitch[order[i]] != next {
			return false
		}
		next *= n
	}
	return true
}
