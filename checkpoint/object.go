package checkpoint

import (
	"reflect"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
)

// object is what a stored pointer, slice or map leads to.
type object struct {
	*binding // of its references
	id       int
	start    spot            // of its first reference
	record   int             // that has the elements of a NumberSlice
	part     *container.Part // if those of a Slice are stored in another
	// target is its length and capacity, and its memory once it has any. For a map,
	// the length is that of its entries.
	target sliceHeader

	// Only an object that waits for its place has these.
	body            container.Position // of its elements or entries
	references      []reference
	preferred       sliceHeader // the best offer so far
	preferredInList bool
	piece           *piece
}

// bookkeeping is roughly the bytes that the loader needs for an object that is not new.
const bookkeeping = 160

// readLength reads what an object has before its elements.
func (l *loader) readLength(o *object) {
	n, spare := 1, 0
	switch o.kind {
	case container.Map:
		n = l.Count()
	case container.Slice:
		spare = l.Spare()
		n, o.part = l.Length(o.id)
	case container.NumberSlice:
		spare = l.Spare()
		o.record, n = l.nextList()
	}
	o.target.len, o.target.cap = n, mem.Add(n, spare)
	if o.size() < 0 || o.target.cap < 0 {
		l.Fail(fault.ErrLimit, "a slice has a capacity that overflows int")
	}
	if o.part != nil && (l.outline.Of(o.id) == nil || l.outline.Of(o.part.Host) == nil || l.PartOf(o.part.Host) != nil) {
		l.Fail(fault.ErrFormat, "it is part of a slice with which it shares no memory")
	}
}

// size returns the bytes of the object's memory, or -1 on overflow.
func (o *object) size() int {
	if o.kind == container.Map {
		const entryOverhead = 16
		return mem.Mul(o.target.len, 2*(o.plan.key.size+o.plan.elem.size)+entryOverhead)
	}
	return mem.Mul(o.target.cap, o.plan.elem.size)
}

// isLeaf reports whether the object's memory holds no pointers, so that it leads to no others.
func (o *object) isLeaf() bool { return o.kind != container.Map && !o.plan.elem.memory.Pointers }

// describe names an object, or the unmarshalling of which that is the complement.
func (l *loader) describe(object int) string {
	if object < 0 {
		return container.Describe(l.nameOf(l.unmarshallings[^object].start))
	}
	return container.Describe(l.NameOfObject(object))
}

// settle puts an object in the best memory that its references offer, or else in new
// memory, and loads it.
func (l *loader) settle(o *object, references []reference) {
	offer := l.choose(o, references)
	if offer.data == nil {
		o.target.data = l.allocate(o, references)
		l.load(o, references, private)
		return
	}
	o.target.data, o.target.cap = offer.data, offer.cap
	if region, hasMemory := o.region(offer); hasMemory && l.spend(bookkeeping) {
		l.take(claim{region: region, object: o.id, piece: o.piece})
	}
	l.load(o, references, live)
}

func (l *loader) allocate(o *object, references []reference) address {
	if !l.spend(o.size()) || o.kind == container.NumberSlice && !l.justify() {
		return nil
	}
	switch o.kind {
	case container.Map:
		return reflect.MakeMapWithSize(o.typ, o.target.len).UnsafePointer()
	case container.Pointer:
		return o.plan.elem.allocate()
	}
	data := l.newSlice(o)
	l.inherit(o, references, data)
	return data
}

// load makes the references lead to an object that has its place, and loads what it holds.
func (l *loader) load(o *object, references []reference, m memory) {
	if l.Err != nil {
		return
	}
	for i := range references {
		l.point(o.plan, &references[i], o.target)
	}
	outer := l.memory
	l.memory = m
	switch depth := o.start.depth + 1; {
	case o.part != nil: // its host is loaded
	case o.kind == container.Pointer:
		l.value(o.elem, o.target.data, depth)
	case o.kind == container.Slice:
		l.elements(o.elem, o.target.data, o.target.len, depth)
	case o.kind == container.NumberSlice:
		l.addArray(&array{record: o.record, start: o.target.data, piece: o.piece}, o.binding, o.plan.elem.typ)
	default:
		l.entries(o.binding, o.mapAt(o.target.data), o.target.len, o.start)
	}
	l.memory = outer
}
