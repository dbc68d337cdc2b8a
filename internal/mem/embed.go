package mem

// Embedding says which elements of a host array those of a guest are, by index,
// so that the same can be found in a host of another layout. After the host's own
// axes comes one more, for the bytes within an element.
type Embedding struct {
	first [MaxRank + 1]int          // of the guest's origin
	steps [MaxRank][MaxRank + 1]int // for each of the guest's axes
}

// Embed finds a guest, whose origin is some bytes from the host's. If it reports
// true, every element of the guest lies within elements of the host.
func Embed(host, guest *Desc, offset int) (e Embedding, ok bool) {
	if e.first, ok = host.indexAt(offset); !ok || guest.Len == 0 {
		return e, false
	}
	low, high := e.first, e.first
	for axis, n := range guest.Extents() {
		if n == 1 {
			continue
		}
		next, ok := host.indexAt(offset + guest.Pitch[axis])
		for i := range next {
			step := next[i] - e.first[i]
			reach := Mul(Abs(step), n-1)
			if e.steps[axis][i] = step; step < 0 {
				low[i] -= reach
			} else {
				high[i] = Add(high[i], reach)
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
	return e, high[MaxRank] <= host.Elem.Size-guest.Elem.Size
}

// indexAt returns the index of the byte at an offset from the origin. It may miss
// one where axes interleave.
func (d *Desc) indexAt(offset int) (index [MaxRank + 1]int, ok bool) {
	low, high := d.Bounds()
	if offset < low || offset >= high {
		return index, false
	}
	rest, order := offset-low, d.Order()
	for _, axis := range order[:d.Rank] {
		if pitch, last := d.Pitch[axis], d.Extent[axis]-1; pitch != 0 {
			index[axis] = min(rest/Abs(pitch), last)
			if rest -= index[axis] * Abs(pitch); pitch < 0 {
				index[axis] = last - index[axis]
			}
		}
	}
	index[MaxRank] = rest
	return index, rest < d.Elem.Size
}

// Locate returns the offset of the guest's origin from that of a host with the
// extents and element size of the first, and gives the guest its pitches there.
func (e *Embedding) Locate(host, guest *Desc) (offset int) {
	along := func(index *[MaxRank + 1]int) int {
		bytes := index[MaxRank]
		for axis, pitch := range host.Pitches() {
			bytes += index[axis] * pitch
		}
		return bytes
	}
	for axis, n := range guest.Extents() {
		if pitch := along(&e.steps[axis]); n > 1 && pitch != guest.Pitch[axis] {
			guest.Pitch[axis], guest.Layout, guest.Pad = pitch, Derived, 0
		}
	}
	guest.MayRepeat = guest.MayRepeat || host.MayRepeat
	return along(&e.first)
}

// Within returns where in each element of the host the guest's lie, if that is
// the same place for all.
func (e *Embedding) Within() (offset int, constant bool) {
	for _, step := range e.steps {
		if step[MaxRank] != 0 {
			return e.first[MaxRank], false
		}
	}
	return e.first[MaxRank], true
}

// Holds reports whether a t has a value of another type at an offset, or if that
// holds no pointers, has none there either.
func (t *Type) Holds(part *Type, offset int) bool {
	switch {
	case offset < 0 || part.Size > t.Size-offset:
		return false
	case !t.Pointers && !part.Pointers || t.Go == part.Go:
		return true
	case t.Kind == Array:
		return t.Elem.Holds(part, offset%t.Elem.Size)
	}
	for _, field := range t.Fields {
		if field.Type.Holds(part, offset-field.Offset) {
			return true
		}
	}
	return false
}
