package checkpoint

import (
	"reflect"
	"slices"

	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/share"
)

// Each reference to an object offers it the memory that it leads to now. The offers differ
// if fields that were one pointer are not now, as when a program has swapped two buffers.

// choose returns the best offer that is free and has room, cut to the object's length and
// capacity, or nothing. A list is likelier to own its objects than a lone pointer is.
func (l *loader) choose(o *object, references []reference) (best sliceHeader) {
	differ := slices.ContainsFunc(references, func(r reference) bool { return r.offer.data != references[0].offer.data })
	for _, inList := range [...]bool{true, false} {
		for i := range references {
			r := &references[i]
			if r.inList != inList || !l.hasRoom(o, r.offer) {
				continue
			}
			offer := sliceHeader{r.offer.data, o.target.len, min(r.offer.cap, o.target.cap)}
			if !l.isFree(o, offer) {
				continue
			}
			if !differ || l.hasExtents(o, offer.data) {
				return offer
			}
			if best.data == nil {
				best = offer
			}
		}
	}
	return best
}

// hasRoom reports whether an offer is long enough. Room beyond its length may be another's,
// unless it is just the saved capacity. A slice that shares must have all of that.
func (l *loader) hasRoom(o *object, offer sliceHeader) bool {
	if offer.data == nil || !o.isSlice() {
		return offer.data != nil
	}
	long := offer.len >= o.target.len || offer.cap == o.target.cap && l.setsAll(o.plan.elem)
	return long && (offer.cap >= o.target.cap || l.outline.Of(o.id) == nil)
}

// isFree reports whether no other object has taken an offer. A leaf that has waited is only
// asked about its first byte, since resolveClaims sees to the rest.
func (l *loader) isFree(o *object, offer sliceHeader) bool {
	region, hasMemory := o.region(offer)
	if o.isLeaf() && o.piece != nil {
		region.Size = 1
	}
	return !hasMemory || !l.taken.Touches(region)
}

// hasExtents reports whether the views in a pointer's target have the stored extents.
func (l *loader) hasExtents(o *object, target address) bool {
	resume := l.Position
	l.Position = o.body
	fit := o.kind != container.Pointer || l.viewsFit(l.matched(o.elem.stored, o.elem.plan), target)
	l.Position = resume
	return fit
}

// viewsFit passes over a value, and looks at the views that fields and pointers lead to.
func (l *loader) viewsFit(b *binding, at address) bool {
	start := l.Position
	switch {
	case b.mismatch != nil || b.replaced || l.Err != nil:
	case b.kind == container.View && !b.view(at).IsZero():
		l.Skip(b.stored, 0)
		return l.Err != nil || l.file.Index[start.Records].Fits(b.view(at)) == nil
	case b.kind == container.Struct && len(b.fields) > 0:
		for _, f := range b.fields {
			if f.binding == nil {
				l.Skip(f.storedType, 0)
			} else if !l.viewsFit(f.binding, part(at, f.offset)) {
				return false
			}
		}
		return true
	case b.kind == container.Pointer && b.referent(at).data != nil:
		if tag, id := l.Reference(); tag == container.New && l.outline.Of(id) == nil {
			return l.viewsFit(l.matched(b.elem.stored, b.elem.plan), b.referent(at).data)
		}
	}
	l.Position = start
	l.Skip(b.stored, 0)
	return true
}

// newSlice returns memory for a slice. That of numbers which are about to be read is not cleared.
func (l *loader) newSlice(o *object) address {
	run := mem.Row(o.plan.elem.memory, nil, o.target.cap)
	switch {
	case !o.isLeaf() || o.size() == 0:
		return mem.NewSlice(o.plan.elem.typ, run.Len)
	case o.kind == container.NumberSlice && run.Len == o.target.len && run.Elem.Kind.Size() > 0:
		run.AllocateToFill()
	default:
		run.Allocate()
	}
	return run.Origin
}

// inherit copies old elements to the new memory of a slice, for the stored ones to be
// loaded over. It leaves out those that another object has taken.
func (l *loader) inherit(o *object, references []reference, data address) {
	elem, old := o.plan.elem, o.preferred
	if len(references) == 1 {
		old = references[0].offer
	}
	if l.setsAll(elem) || elem.size == 0 || old.data == nil {
		return
	}
	from, to := reflect.SliceAt(elem.typ, old.data, old.len), reflect.SliceAt(elem.typ, data, o.target.len)
	for i := range min(old.len, o.target.len) {
		if o.isLeaf() || !l.taken.Add(share.Run(elem.index(old.data, i), elem.size)) {
			to.Index(i).Set(from.Index(i))
		}
	}
}
