package x86

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// record is Reads that take different fields of the same small elements, with no store between them.
// They load the elements once, and each shuffles its own lanes out.
type record struct {
	first       *ir.Instr
	stretch     int32
	least, most int     // of their Offsets
	windows     []value // once the first has loaded them
}

// findRecord adds a Read to the record of its fellows, or starts one.
func (v *survey) findRecord(in *ir.Instr) {
	size := in.Type.Size()
	if in.Lanes == 1 || in.Mask() != nil || in.Step%size != 0 || in.Step < 2*size || in.Step > maxStride*size {
		return
	}
	v.recent = slices.DeleteFunc(v.recent, func(r *record) bool { return r.stretch != v.stretch })
	i := slices.IndexFunc(v.recent, func(r *record) bool { return r.admits(in) })
	if i < 0 {
		const mostRecent = 16
		v.recent = v.recent[max(len(v.recent)-mostRecent, 0):]
		i = len(v.recent)
		v.recent = append(v.recent, &record{first: in, stretch: v.stretch, least: in.Offset, most: in.Offset})
	}
	r := v.recent[i]
	r.least, r.most = min(r.least, in.Offset), max(r.most, in.Offset)
	if v.records == nil {
		v.records = make(map[*ir.Instr]*record)
	}
	v.records[in] = r
}

func (r *record) admits(in *ir.Instr) bool {
	first, size := r.first, in.Type.Size()
	alike := first.Type.Size() == size && first.Lanes == in.Lanes && first.Scale == in.Scale && first.Step == in.Step
	near := (in.Offset-first.Offset)%size == 0 && r.most-in.Step < in.Offset && in.Offset < r.least+in.Step
	return alike && near && slices.Equal(first.Args, in.Args)
}

// shares reports whether the Reads of a record, which may be nil, gain by sharing their loads.
// With AVX2, lanes of 8 bytes are better blended straight from memory, unless they are pairs.
func (s *selector) shares(r *record, a *access) bool {
	return r != nil && r.least < r.most && (s.avx512 || a.shape.size < 8 || s.inPairs(a))
}

// readField returns the lanes of one Read of a record, which starts some bytes into it.
func (s *selector) readField(a *access, r *record, start int) value {
	size, lanes, stride := int(a.shape.size), a.shape.lanes(), a.stride()
	span := (lanes-1)*stride + (r.most-r.least)/size + 1
	window := s.windowWithin(span, a.shape.size)
	begins := func(w int) int { return min(w*window, span-window) }
	for w := len(r.windows); w*window < span; w++ {
		r.windows = append(r.windows, s.load(s.at(a.shape.unsigned().spanning(window*size), s.address(a, int64(begins(w)*size-start)))))
	}
	if s.inPairs(a) {
		return s.fieldOfPairs(r.windows, start/size).as(a.shape.t)
	}
	return s.rearrange(lanes, r.windows, func(l int) int {
		at := l*stride + start/size
		w := at / window
		return w*window + at - begins(w)
	}).as(a.shape.t)
}
