package checkpoint

import (
	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/flat"
)

// reference is a pointer, slice or map that is to lead to an object.
type reference struct {
	at     address
	offer  sliceHeader // what it leads to now
	memory memory
	inList bool
}

// reference loads a pointer, slice or map.
func (l *loader) reference(b *binding, at address, depth int) {
	var references [1]reference
	r, start := &references[0], spot{l.Offset, depth}
	r.at, r.offer = at, b.referent(at)
	r.memory, r.inList = l.memory, l.lists > 0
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
	case b.kind == container.Pointer && r.offer.data == nil: // there is nothing to decide
		l.newTarget(b, r, depth+1)
	default:
		o := object{binding: b, id: id, start: start}
		l.readLength(&o)
		if !l.mustWait(&o, r) {
			l.settle(&o, references[:])
			return
		}
		l.addReference(l.putOff(new(o)), r)
	}
}

// newTarget loads an ordinary object for a pointer that is nil.
func (l *loader) newTarget(b *binding, r *reference, depth int) {
	if !l.spend(b.elem.size) {
		return
	}
	target, outer := b.elem.allocate(), l.memory
	l.point(b.plan, r, sliceHeader{target, 1, 1})
	l.memory = private
	l.value(b.elem, target, depth)
	l.memory = outer
}

// mustWait reports whether an ordinary object cannot be placed at once.
func (l *loader) mustWait(o *object, r *reference) bool {
	// Passing over an object takes time, which would be squared for each link of a long chain.
	const shallow = 16
	switch {
	case o.kind == container.NumberSlice && o.size() > flat.BlockBytes:
		return true // large arrays are allocated once their total is known
	case r.offer.data == nil:
		return false
	case o.kind == container.Map:
		return o.plan.key.has((*plan).isPointer) // they must lead somewhere to be looked up
	case o.isLeaf() && l.hasArrays: // it may have to give way to a view
		if region, hasMemory := o.region(r.offer); hasMemory && l.held().arrays.Meets(region) {
			return true
		}
	}
	// A list that has the same target is likelier to own the fields that are not saved.
	return o.kind == container.Pointer && o.plan.elem.skips && !r.inList && o.start.depth < shallow
}

// putOff has an ordinary object wait, and passes over what it holds.
func (l *loader) putOff(o *object) *object {
	o.body = l.Position
	for i := 0; i < o.target.len && o.elem != nil; i++ {
		if o.key != nil {
			l.Skip(o.key.stored, o.start.depth+1)
		}
		l.Skip(o.elem.stored, o.start.depth+1)
	}
	if o.kind == container.Map {
		return l.wait(o, late)
	}
	return l.wait(o, early)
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
	o.references = make([]reference, 0, 2)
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
	if o.kind == container.Map && o.plan.key.has((*plan).isPointer) {
		return l.wait(o, late)
	}
	return l.wait(o, late-outlined.End.Offset)
}

// addReference has a reference lead to an object, now or once that has its place.
func (l *loader) addReference(o *object, r *reference) {
	switch {
	case l.Err != nil:
	case o.target.data != nil:
		l.point(o.plan, r, o.target)
		l.postponed++ // it may have changes to commit
	case l.spend(bookkeeping):
		if r.offer.data != nil && (o.preferred.data == nil || r.inList && !o.preferredInList) {
			o.preferred, o.preferredInList = r.offer, r.inList
		}
		if l.inKey && r.memory == private && o.kind == container.Pointer {
			o.refer(r.at, sliceHeader{data: o.oldAddress()})
		}
		o.references = append(o.references, *r)
		l.postponed++
	}
}

// oldAddress guesses where the state has an object now, so that a key can be looked up in
// its map. It is only compared, and the reference gets its own target later.
func (o *object) oldAddress() address {
	if o.preferred.data != nil || o.piece == nil || o.piece.block.pieces[0] == nil {
		return o.preferred.data
	}
	host := o.piece.block.pieces[0]
	start, size := host.Start, host.Size()
	if host.owner != nil {
		start, size = host.owner.preferred.data, host.owner.preferred.len*host.Elem.Size
	} else if host.View != nil {
		start, size = host.View.Lowest(), host.View.Span()
	}
	if offset := o.piece.Offset - host.Offset; offset >= 0 && offset < size {
		return part(start, offset)
	}
	return nil
}

// point makes a reference lead to a target.
func (l *loader) point(p *plan, r *reference, target sliceHeader) {
	if l.Version == 1 && r.offer.data == target.data && r.offer.len == target.len {
		target.cap = r.offer.cap // none was stored
	}
	if r.memory == private {
		p.refer(r.at, target)
	} else if r.memory == shared || r.offer != target {
		l.pointLater(p, r.at, target)
	}
}

func (l *loader) pointLater(p *plan, at address, target sliceHeader) {
	l.later(func() { p.refer(at, target) })
}
