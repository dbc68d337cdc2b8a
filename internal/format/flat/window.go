package flat

import (
	"github.com/strided/strided/internal/mem"
)

// Window is a selection from an array in a file, and the memory that receives it.
type Window struct {
	*Recoder
	order   mem.Order
	extents [mem.MaxRank]int
	picks   [mem.MaxRank]mem.Pick
	dst     mem.Desc // with dropped axes put back; like the rest, in the file's order
}

// NewWindow plans to read what selectors pick from an array of the given shape,
// whose elements are stored in the given order.
func NewWindow(shape *mem.Desc, order mem.Order, selectors []mem.Selector, r *Recoder) (*Window, error) {
	var picks [mem.MaxRank]mem.Pick
	if err := shape.Resolve(&picks, selectors); err != nil {
		return nil, err
	}
	w := &Window{Recoder: r, order: order, dst: mem.Desc{Elem: r.Dst, Label: shape.Label}}
	var counts [mem.MaxRank]int
	for i, axis := range order[:shape.Rank] {
		w.extents[i], w.picks[i], counts[axis] = shape.Extent[axis], picks[axis], picks[axis].Count
	}
	return w, w.dst.SetExtents(counts[:shape.Rank])
}

// Bytes returns the memory that Allocate takes.
func (w *Window) Bytes() int { return w.dst.Bytes() }

// Allocate returns the view that Take will fill, without gaps and in the file's order.
func (w *Window) Allocate() mem.Desc {
	w.dst = w.dst.Dense(w.order)
	w.dst.Allocate()
	var whole [mem.MaxRank]mem.Pick
	for i, axis := range w.order[:w.dst.Rank] {
		whole[axis] = mem.Pick{Count: w.picks[i].Count, Step: 1, Drop: w.picks[i].Drop}
	}
	view := w.dst
	view.Select(whole[:view.Rank])
	w.dst.Permute(w.order)
	return view
}

// Needs reports whether any of the file's elements lo to hi is selected.
func (w *Window) Needs(lo, hi int) bool {
	needed := false
	w.parts(lo, hi, func(int, *[3][mem.MaxRank]mem.Pick) { needed = true })
	return needed
}

// Take copies what is selected of elements lo to hi, given in their file form.
// It writes only the fields that are stored.
func (w *Window) Take(stored []byte, lo, hi int) error {
	if err := w.Check(stored); err != nil {
		return err
	}
	w.Each(stored, lo, hi, func(part *mem.Desc, place []mem.Pick) {
		dst := w.dst
		dst.Select(place)
		w.RunView(&dst, part)
	})
	return nil
}

// Each calls f for each box of what is selected of elements lo to hi, in their file
// form, with its place in the selection. Axes are in the file's order.
func (w *Window) Each(elements []byte, lo, hi int, f func(part *mem.Desc, place []mem.Pick)) {
	rank := w.dst.Rank
	w.parts(lo, hi, func(at int, picks *[3][mem.MaxRank]mem.Pick) {
		part := w.dst
		part.Elem = w.Src
		for axis, box := range picks[0][:rank] {
			part.Extent[axis] = box.Count
		}
		part = part.Dense(mem.OrderOf(mem.Right, rank))
		part.Origin = mem.Start(elements[(at-lo)*w.Src.Size:])
		part.Select(picks[1][:rank])
		f(&part, picks[2][:rank])
	})
}

// parts calls f for each box of elements lo to hi that meets the selection. It
// passes the box's first element and three lists of picks: the box in the file,
// the selected part in the box, and that part in the destination.
func (w *Window) parts(lo, hi int, f func(at int, picks *[3][mem.MaxRank]mem.Pick)) {
	var picks [3][mem.MaxRank]mem.Pick
	var n int
	for at := lo; at < hi; at += n {
		picks[0], n = NextBox(w.extents[:w.dst.Rank], at, hi)
		meets := true
		for axis, box := range picks[0][:w.dst.Rank] {
			want := w.picks[axis]
			before := func(index int) int { return min(mem.CeilDiv(max(index-want.First, 0), want.Step), want.Count) }
			first := before(box.First)
			count := before(box.First+box.Count) - first
			meets = meets && count > 0
			picks[1][axis] = mem.Pick{First: want.First + first*want.Step - box.First, Count: count, Step: want.Step}
			picks[2][axis] = mem.Pick{First: first, Count: count, Step: 1}
		}
		if meets {
			f(at, &picks)
		}
	}
}
