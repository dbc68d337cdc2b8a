package mem

import (
	"fmt"
	"math"
	"unsafe"
)

// Selector picks indices along one axis. The zero Selector picks them all.
type Selector struct {
	lo, hi int // unless absolute, hi counts back from the end
	skip   int // the step, less 1
	form   form
}

type form uint8

const (
	trimmed form = iota
	absolute
	single
)

// Range selects lo up to, but not including, hi.
func Range(lo, hi int) Selector { return Selector{lo: lo, hi: hi, form: absolute} }

// Trim selects all but front indices at the start and back at the end.
func Trim(front, back int) Selector { return Selector{lo: front, hi: back} }

// Index selects i and drops the axis.
func Index(i int) Selector { return Selector{lo: i, form: single} }

// Step selects every nth of the indices that s selects. n must be positive.
func (s Selector) Step(n int) Selector {
	step := Mul(s.skip+1, n)
	if step < 0 {
		step = math.MaxInt // past any second index
	}
	s.skip = step - 1
	return s
}

// Pick is the indices that a Selector picks on a known axis.
type Pick struct {
	First, Count, Step int
	Drop               bool
}

// Resolve fills picks with what selectors pick on each axis of d. Axes left out
// are taken whole.
func (d *Desc) Resolve(picks *[MaxRank]Pick, selectors []Selector) (err error) {
	if len(selectors) > d.Rank {
		return fmt.Errorf("%d selectors for rank %d of %s", len(selectors), d.Rank, d.Describe())
	}
	for axis, extent := range d.Extents() {
		if axis >= len(selectors) {
			picks[axis] = Pick{Count: extent, Step: 1}
		} else if picks[axis], err = selectors[axis].on(d, axis); err != nil {
			return err
		}
	}
	return nil
}

func (s Selector) on(d *Desc, axis int) (Pick, error) {
	extent := d.Extent[axis]
	end := s.hi
	switch s.form {
	case trimmed:
		end = extent - s.hi
	case single:
		end = s.lo + 1
	}
	if s.lo < 0 || s.hi < 0 || end < s.lo || end > extent {
		return Pick{}, fmt.Errorf("%s out of range for axis %d with extent %d of %s", s.String(), axis, extent, d.Name())
	}
	pick := Pick{First: s.lo, Count: end - s.lo, Step: 1, Drop: s.form == single}
	if s.skip > 0 {
		pick.Count, pick.Step = CeilDiv(pick.Count, s.skip+1), s.skip+1
	}
	return pick, nil
}

func (s Selector) String() string {
	switch s.form {
	case single:
		return fmt.Sprintf("index %d", s.lo)
	case absolute:
		return fmt.Sprintf("range %d:%d", s.lo, s.hi)
	}
	return fmt.Sprintf("trim of %d and %d", s.lo, s.hi)
}

// Select narrows d to the picks, one for each axis, which must be in range.
func (d *Desc) Select(picks []Pick) {
	rank, offset := 0, 0
	for axis, pick := range picks {
		pitch := d.Pitch[axis]
		d.Extent[axis], d.Pitch[axis] = 0, 0
		offset += pick.First * pitch
		if pick.Drop {
			continue
		}
		if Mul(Abs(pitch), pick.Step) >= 0 { // else there is no second element
			pitch *= pick.Step
		}
		d.Extent[rank], d.Pitch[rank] = pick.Count, pitch
		rank++
	}
	d.Rank = rank
	d.Derive(offset)
}

// Narrow keeps count indices of an axis from first on, which must be in range.
func (d *Desc) Narrow(axis, first, count int) {
	d.Extent[axis] = count
	d.Derive(first * d.Pitch[axis])
}

// Permute makes axis i of d what axis order[i] was.
func (d *Desc) Permute(order Order) {
	extent, pitch := d.Extent, d.Pitch
	for i, axis := range order[:d.Rank] {
		d.Extent[i], d.Pitch[i] = extent[axis], pitch[axis]
	}
	d.Derive(0)
}

// Derive finishes a change of extents and pitches that keeps d within its old
// elements, and moves the origin by offset to the new first one. An empty view
// keeps its origin (invariant 3), and the zero Desc stays as it is.
func (d *Desc) Derive(offset int) {
	if d.IsZero() {
		return
	}
	d.Recount()
	d.Layout, d.Pad = Derived, 0
	if d.Len > 0 {
		d.Origin = unsafe.Add(d.Origin, offset)
	}
}

// Selectors returns a list of strided.Selector as what it is: that type is
// defined as Selector.
func Selectors[S any](list []S) []Selector { return unsafe.Slice((*Selector)(Start(list)), len(list)) }
