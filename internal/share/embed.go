package share

import "github.com/strided/strided/internal/mem"

// embedding says which elements of a host array those of a guest are, by index,
// so that the same can be found in a host of another layout. After the host's own
// axes comes one more, for the bytes within an element.
type embedding struct {
	first [mem.MaxRank + 1]int              // of the guest's origin
	steps [mem.MaxRank][mem.MaxRank + 1]int // for each of the guest's axes
}

// embed finds a guest, whose origin is some bytes from the host's. If it reports
// true, every element of the guest lies within elements of the host.
func embed(host, guest *mem.Desc, offset int) (e embedding, ok bool) {
	e.first, ok = indexAt(host, offset)
	if !ok || guest.Len == 0 {
		return e, false
	}
	low, high := e.first, e.first
	for axis, n := range guest.Extents() {
		if n == 1 {
			continue
		}
		next, ok := indexAt(host, offset+guest.Pitch[axis])
		for i := range next {
			step := next[i] - e.first[i]
			reach := mem.Mul(mem.Abs(step), n-1)
			e.steps[axis][i] = step
			if step < 0 {
				low[i] -= reach
			} else {
				high[i] = mem.Add(high[i], reach)
			}
			if !ok || reach < 0 || low[i] < 0 || high[i] < 0 {
				return e, false
			}
		}
	}
	for axis, n := range host.Extents() {
		if high[axis] >= n {
			return e, false
		}
	}
	return e, high[mem.MaxRank] <= host.Elem.Size-guest.Elem.Size
}

// indexAt returns the index of the byte at an offset from the origin. It may miss
// one where axes interleave.
func indexAt(d *mem.Desc, offset int) (index [mem.MaxRank + 1]int, ok bool) {
	low, high := d.Bounds()
	if offset < low || offset >= high {
		return index, false
	}
	rest, order := offset-low, d.Order()
	for _, axis := range order[:d.Rank] {
		if pitch, last := d.Pitch[axis], d.Extent[axis]-1; pitch != 0 {
			index[axis] = min(rest/mem.Abs(pitch), last)
			rest -= index[axis] * mem.Abs(pitch)
			if pitch < 0 {
				index[axis] = last - index[axis]
			}
		}
	}
	index[mem.MaxRank] = rest
	return index, rest < d.Elem.Size
}

// locate returns the offset of the guest's origin from that of a host with the
// extents and element size of the first, and gives the guest its pitches there.
func (e *embedding) locate(host, guest *mem.Desc) (offset int) {
	along := func(index *[mem.MaxRank + 1]int) int {
		bytes := index[mem.MaxRank]
		for axis, pitch := range host.Pitches() {
			bytes += index[axis] * pitch
		}
		return bytes
	}
	for axis, n := range guest.Extents() {
		if pitch := along(&e.steps[axis]); n > 1 && pitch != guest.Pitch[axis] {
			guest.Pitch[axis], guest.Layout, guest.Pad = pitch, mem.Derived, 0
		}
	}
	guest.MayRepeat = guest.MayRepeat || host.MayRepeat
	return along(&e.first)
}
