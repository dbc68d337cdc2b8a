package flat

import (
	"slices"

	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/walk"
)

// Window is an array whose elements lie in a stored sequence: the one at an index
// is number first + Σ index[d]·step[d] of that. The window numbers its own elements
// too, from 0 and with the last axis fastest.
type Window struct {
	first, rank  int
	extent, step [mem.MaxRank]int
}

// NewWindow returns the window with a step for each extent, and its axes in the
// given order. ok is false if an element would lie outside a sequence of n.
func NewWindow(first int, extents, steps []int, order mem.Order, n int) (w Window, ok bool) {
	if len(steps) != len(extents) {
		return w, false
	}
	w = Window{first: first, rank: len(extents)}
	below, above := 0, 0
	for i, axis := range order[:w.rank] {
		w.extent[i] = extents[axis]
		if extents[axis] <= 1 {
			continue
		}
		w.step[i] = steps[axis]
		reach := mem.Mul(mem.Abs(steps[axis]), extents[axis]-1)
		if steps[axis] < 0 {
			below = mem.Add(below, reach)
		} else {
			above = mem.Add(above, reach)
		}
	}
	inside := below >= 0 && below <= first && above >= 0 && above < n-first
	return w, inside || slices.Contains(extents, 0)
}

// Whole returns the window on all of an array that is stored in the given order.
func Whole(extents []int, order mem.Order) Window {
	w := Window{rank: len(extents)}
	step := 1
	for i, axis := range slices.Backward(order[:w.rank]) {
		w.extent[i], w.step[i] = extents[axis], step
		step *= extents[axis]
	}
	return w
}

// Extents returns the extents, in the window's order of axes.
func (w *Window) Extents() []int { return w.extent[:w.rank] }

// Select returns a part of the window, in which dropped axes keep one index. The
// pick for the window's axis i is picks[order[i]], and must be in range.
func (w Window) Select(picks *[mem.MaxRank]mem.Pick, order mem.Order) Window {
	for i, axis := range order[:w.rank] {
		pick := picks[axis]
		w.first += pick.First * w.step[i]
		w.extent[i] = pick.Count
		if pick.Count > 1 {
			w.step[i] *= pick.Step
		}
	}
	return w
}

// Len returns the number of elements.
func (w *Window) Len() int {
	n := 1
	for _, extent := range w.Extents() {
		n *= extent
	}
	return n
}

// Bounds returns the shortest range of the sequence that holds all the elements.
func (w *Window) Bounds() (lo, hi int) {
	lo, hi = w.first, w.first+1
	for axis, extent := range w.Extents() {
		if extent == 0 {
			return 0, 0
		}
		reach := (extent - 1) * w.step[axis]
		lo += min(reach, 0)
		hi += max(reach, 0)
	}
	return lo, hi
}

// Needs reports whether the window has any of the sequence's elements lo to hi.
func (w *Window) Needs(lo, hi int) bool {
	return !w.boxes(0, lo, hi, w.Len(), func(Window, int) bool { return false })
}

// Each passes f all that the window has of the sequence's elements lo to hi, which
// stored holds. f gets them without gaps, in the buffer if need be, at most a block at a
// time. The range of their numbers in the window is one box, as NextBox finds it.
func (w *Window) Each(stored []byte, lo, hi int, buffer *Buffer, f func(elements []byte, from, to int) error) (err error) {
	size := len(stored) / (hi - lo)
	w.boxes(0, lo, hi, BlockLen(size), func(box Window, from int) bool {
		box.first -= lo
		err = f(box.collect(stored, size, buffer), from, from+box.Len())
		return err == nil
	})
	return err
}

// boxes halves the window, whose first element has the number from, until each part
// lies within the sequence's elements lo to hi or apart from them. It yields the
// former, with at most most elements each, and returns false if yield does.
func (w *Window) boxes(from, lo, hi, most int, yield func(box Window, from int) bool) bool {
	switch low, high := w.Bounds(); {
	case high <= lo || hi <= low:
		return true
	case lo <= low && high <= hi && w.Len() <= most:
		return yield(*w, from)
	}
	axis := slices.IndexFunc(w.Extents(), func(extent int) bool { return extent > 1 })
	front, back := *w, *w
	front.extent[axis] /= 2
	back.extent[axis] -= front.extent[axis]
	back.first += front.extent[axis] * w.step[axis]
	return front.boxes(from, lo, hi, most, yield) && back.boxes(from+front.Len(), lo, hi, most, yield)
}

var byteType = mem.Scalar(mem.Uint8)

// collect returns the window's elements of a sequence: a part of it if they follow
// each other there, and otherwise a copy in the buffer.
func (w *Window) collect(sequence []byte, size int, buffer *Buffer) []byte {
	lo, hi := w.Bounds()
	span := sequence[lo*size : hi*size] // which proves that the view below is in bounds
	if w.isRun() {
		return span
	}
	view := mem.Desc{Origin: mem.Start(sequence[w.first*size:]), Elem: mem.ArrayOf(size, byteType), Rank: w.rank, Extent: w.extent, MayRepeat: true}
	for axis, extent := range w.Extents() {
		if extent > 1 {
			view.Pitch[axis] = w.step[axis] * size
		}
	}
	view.Derive(0)
	elements := buffer.Hold(view.Bytes())
	packed := packedLike(&view, view.Elem, elements)
	walk.MoveBlock(&packed, &view)
	return elements
}

func (w *Window) isRun() bool {
	next := 1
	for axis, extent := range slices.Backward(w.Extents()) {
		if extent > 1 && w.step[axis] != next {
			return false
		}
		next *= extent
	}
	return true
}
