package record

import (
	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/mem"
)

// A view comes back without its gaps if its span is above both of these.
const (
	maxSparseSpan  = 1 << 20
	maxSparseRatio = 16
)

// Fits returns an error unless a view has the record's extents.
func (h Header) Fits(view *mem.Desc) error {
	same := view.Rank == h.Rank() && view.Len == h.Len
	for axis := 0; same && axis < view.Rank; axis++ {
		same = view.Extent[axis] == h.extent(axis)
	}
	if same {
		return nil
	}
	if h.IsZeroView() {
		return fault.New(fault.ErrExtents, "the zero View is stored, which cannot fill %s", view.Describe())
	}
	return fault.New(fault.ErrExtents, "extents %s are stored, which cannot fill %s", mem.List(h.Extents()), view.Describe())
}

// CheckOverlap returns an error if elements of a view that is to be filled overlap where
// the saved ones did not, so that it could not hold them. saved and exact come from Original.
func CheckOverlap(view, saved *mem.Desc, exact bool) error {
	if !view.Repeats() {
		return nil
	}
	rest := *view // without the axes along which both repeat one element
	for axis, pitch := range view.Pitches() {
		if pitch == 0 && saved.Pitch[axis] == 0 {
			rest.Narrow(axis, 0, 1)
		}
	}
	if exact && (saved.Pitch == view.Pitch || !rest.Repeats()) {
		return nil
	}
	return fault.New(fault.ErrExtents, "the elements of the %s overlap each other, and the stored ones did not in that way", view.Describe())
}

// Extents returns the stored extents.
func (h Header) Extents() []int {
	extents := h.extents()
	return extents[:h.Rank()]
}

func (h Header) extents() (extents [mem.MaxRank]int) {
	for axis := range h.Rank() {
		extents[axis] = h.extent(axis)
	}
	return extents
}

// MemorySize returns the size that an element had in the writer's memory.
func (h Header) MemorySize() int { return h.number(atMemorySize) }

// Original describes in d the view that was written, without its memory. If its
// pitches cannot serve for elem on this machine, exact is false and d has no gaps.
func (h Header) Original(d *mem.Desc, elem *mem.Type) (exact bool, err error) {
	*d = mem.Desc{Label: string(h.label())}
	if h.IsZeroView() {
		return true, nil
	}
	d.Elem = elem
	rank, extents := h.Rank(), h.extents()
	if err := d.SetExtents(extents[:rank]); err != nil {
		return false, fault.New(fault.ErrLimit, "%v", err)
	}
	var pitches [mem.MaxRank]int
	exact = h.MemorySize() == elem.Size
	for axis := range rank {
		pitch := int64(le.Uint64(h.raw[atExtents+8*(rank+axis):]))
		pitches[axis] = int(pitch)
		exact = exact && int64(int(pitch)) == pitch
	}
	kind, pad := mem.LayoutKind(h.raw[atLayout]), h.number(atPad)
	if exact && kind != mem.Stride && d.Pack(mem.OrderOf(kind, rank), pad) == nil && d.Pitch == pitches {
		d.Layout = kind
		return true, nil
	}
	exact = exact && d.SetPitches(pitches[:rank]) == nil
	if !exact {
		*d = d.Dense(h.Order())
	}
	switch {
	case kind != mem.Stride && d.HasPitchesOf(kind, pad):
		d.Layout, d.Pad, d.MayRepeat = kind, pad, false
	case kind != mem.Stride:
		d.Layout = mem.Derived
	}
	return exact, nil
}

// Shape describes the view that was written, for elements of the stored type. Its
// pitches are only to be shown: they are those of the writer's memory.
func (h Header) Shape(stored *mem.Type) (d mem.Desc) {
	inMemory := &mem.Type{Kind: stored.Kind, Size: max(h.MemorySize(), 1), Align: 1}
	if _, err := h.Original(&d, inMemory); err != nil { // only the size in memory is impossible
		_, _ = h.Original(&d, stored)
	}
	return d
}

// Fresh describes in d the view that a decoder allocates, without its memory:
// the original, unless that repeats elements or is mostly gaps.
func (h Header) Fresh(d *mem.Desc, elem *mem.Type) error {
	if _, err := h.Original(d, elem); err != nil || d.Len == 0 {
		return err
	}
	if !d.MayRepeat && d.Pad == 0 { // it has no gaps
		return nil
	}
	span := d.Span()
	if span > maxSparseSpan && (span-1)/maxSparseRatio >= h.Payload() && span > d.Bytes() || d.Repeats() {
		*d = d.Dense(h.Order())
	}
	d.MayRepeat = false
	return nil
}

// Allocate gives memory to a view that Fresh described, which r will fill.
func Allocate(d *mem.Desc, r *flat.Recoder) {
	switch {
	case d.IsZero():
	case r.Verbatim:
		d.AllocateToFill()
	default:
		d.Allocate()
	}
}
