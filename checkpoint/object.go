package checkpoint

import (
	"reflect"
	"slices"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/mem"
)

// object is what a stored pointer, slice or map leads to.
type object struct {
	*binding // of its references
	id       int
	start    spot            // of its first reference
	record   int             // that has them instead
	part     *container.Part // or the slice that does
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

// reference is a pointer, slice or map that is to lead to an object.
type reference struct {
	at     address
	offer  sliceHeader // what it leads to now
	memory memory
	inList bool
}

// bookkeeping is roughly the bytes that the loader needs for an object that is not new.
const bookkeeping = 160

// reference loads a pointer, slice or map.
func (l *loader) reference(b *binding, at address, depth int) {
	references := [1]reference{{at, b.referent(at), l.memory, l.lists > 0}}
	r, start := &references[0], spot{l.Offset, depth}
	tag, id := l.Reference()
	switch outlined := l.outline.Of(id); {
	case tag == container.Nil:
		l.point(b.plan, r, sliceHeader{})
	case outlined != nil:
		if tag == container.New {
			l.Position = outlined.End
		}
		l.addReference(l.reach(id, b.plan), r)
	case tag != container.New:
		l.Fail(fault.ErrFormat, "it repeats an object that the manifest does not list as repeated")
	default:
		o := object{binding: b, id: id, start: start}
		l.readLength(&o)
		if !o.mustWait(r.offer) {
			l.settle(&o, references[:])
			return
		}
		o.body = l.Position
		for i := 0; i < o.target.len && b.kind == container.Map; i++ {
			l.Skip(b.key.stored, depth+1)
			l.Skip(b.elem.stored, depth+1)
		}
		l.addReference(l.wait(new(o), late), r)
	}
}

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

// mustWait reports whether an ordinary object cannot be placed at once. Keys that are pointers
// must lead somewhere to be looked up, and large arrays are allocated once their total is known.
func (o *object) mustWait(offer sliceHeader) bool {
	if o.kind == container.Map {
		return offer.data != nil && o.plan.key.refers
	}
	return o.kind == container.NumberSlice && o.size() > flat.BlockBytes
}

// reach returns an object of the outline, which starts to wait if this is its first reference.
func (l *loader) reach(id int, p *plan) *object {
	if o := l.objects[id]; o != nil {
		if o.plan != p {
			l.Fail(fault.ErrType, "it was saved as the same as %s, which has another type now", l.describe(id))
		}
		return o
	}
	outlined := l.outline[id]
	o := &object{binding: l.matched(outlined.Type, p), id: id, start: spot{outlined.Offset, outlined.Depth}}
	if id == 0 || o.mismatch != nil {
		l.Fail(fault.ErrFormat, "it repeats something that is no %s", p.name)
		return o
	}
	l.objects[id] = o
	resume := l.Position
	l.Position = outlined.Position
	l.Reference()
	l.readLength(o)
	o.body, l.Position = l.Position, resume
	if l.Err != nil {
		return o
	}
	if o.part != nil {
		l.reach(o.part.Host, p)
	}
	l.seatObject(o)
	if o.piece != nil && !o.piece.isHost() {
		return l.wait(o, late+o.piece.seat)
	}
	if o.kind == container.Map && o.plan.key.refers {
		return l.wait(o, late)
	}
	return l.wait(o, late-outlined.End.Offset)
}

// describe names an object, or the unmarshalling of which that is the complement.
func (l *loader) describe(object int) string {
	if object < 0 {
		return container.Describe(l.nameOf(l.unmarshallings[^object].start))
	}
	return container.Describe(l.NameOfObject(object))
}

func (l *loader) addReference(o *object, r *reference) {
	switch {
	case l.Err != nil:
	case o.target.data != nil:
		l.point(o.plan, r, o.target)
	case l.spend(bookkeeping):
		if r.offer.data != nil && (o.preferred.data == nil || r.inList && !o.preferredInList) {
			o.preferred, o.preferredInList = r.offer, r.inList
		}
		if r.memory == private { // a guess, with which a key can be looked up in its map
			o.refer(r.at, o.preferred)
		}
		o.references = append(slices.Grow(o.references, 2-min(len(o.references), 1)), *r)
		l.postponed++
	}
}

// point makes a reference lead to a target.
func (l *loader) point(p *plan, r *reference, target sliceHeader) {
	if l.Version == 1 && r.offer.data == target.data && r.offer.len == target.len {
		target.cap = r.offer.cap // none was stored
	}
	switch at, target := r.at, target; {
	case r.memory == private:
		p.refer(at, target)
	case r.memory == shared || r.offer != target:
		l.later(func() { p.refer(at, target) })
	}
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
