package checkpoint

import (
	"reflect"
	"unsafe"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
)

// refersTo returns what the pointer, slice or map at an address refers to.
func (p *plan) refersTo(at unsafe.Pointer) sliceHeader {
	switch {
	case at == nil:
		return sliceHeader{}
	case p.kind == container.Slice || p.kind == container.NumberSlice:
		return *(*sliceHeader)(at)
	}
	return sliceHeader{*(*unsafe.Pointer)(at), 1, 1}
}

// refer makes the pointer, slice or map at an address refer to an object. A slice
// that stays where it was keeps its capacity, unless it shares its memory.
func (p *plan) refer(at unsafe.Pointer, o *object) {
	target, n := o.at, o.len
	if p.kind == container.Pointer || p.kind == container.Map {
		*(*unsafe.Pointer)(at) = target
		return
	}
	slice := (*sliceHeader)(at)
	if slice.len = n; slice.data != target || slice.cap < n || o.shares {
		slice.data, slice.cap = target, n
	}
}

// reference surveys or applies a pointer, slice or map.
func (l *loader) reference(b *binding, at unsafe.Pointer, depth int) {
	start := l.Position
	tag, id := l.Reference()
	if tag == container.Nil {
		if l.applying {
			b.refer(at, &object{})
		}
		return
	}
	if id == len(l.objects) && !l.addObject() {
		return
	}
	old := b.refersTo(at)
	_, covered := l.covered[id]
	switch visited := l.objects[id].visited; {
	case visited && tag == container.New: // reached before, by way of a dropped field
		l.Position = start
		l.skip(b.stored, depth)
		fallthrough
	case visited:
		l.repeat(b, id, old)
	case tag == container.New && covered && b.kind != container.Map:
		l.passOver(b, id, start, depth)
	case tag == container.New:
		l.objects[id].visited = true
		l.contents(b, id, old, depth+1)
	default:
		l.revisit(b, id, at, depth)
		return
	}
	if l.applying && l.Err == nil {
		b.refer(at, &l.objects[id])
	}
}

// passOver notes the length of an object that another covers, and skips its values.
func (l *loader) passOver(b *binding, id int, start container.Position, depth int) {
	n := 1
	if b.kind == container.Slice {
		n = l.Count()
	} else if b.kind == container.NumberSlice && l.NextRecord() >= 0 {
		n = l.file.Index[l.Position.Records-1].Len
	}
	o := &l.objects[id]
	o.binding, o.len, o.visited = b, n, true
	l.Position = start
	l.skip(b.stored, depth)
}

// repeat checks a further reference to an object.
func (l *loader) repeat(b *binding, id int, old sliceHeader) {
	switch o := &l.objects[id]; {
	case o.binding == nil || o.binding.plan != b.plan:
		l.Fail(fault.ErrType, "it was saved as the same as %s, which has another type now", container.Describe(l.NameOfObject(id)))
	case !l.applying && old.data != nil && old.data != o.at && old.len >= o.len && !l.offers[id].inList:
		if _, covered := l.covered[id]; !covered {
			l.offers[id] = offer{old, b.plan, l.lists > 0}
		}
	}
}

// revisit loads an object from within the dropped field where it is stored.
func (l *loader) revisit(b *binding, id int, at unsafe.Pointer, depth int) {
	dropped, found := l.dropped[id]
	if !found {
		l.Fail(fault.ErrFormat, "it repeats something that is no pointer, slice or map")
		return
	}
	resume := l.Position
	l.Position = dropped.at
	l.value(l.bind(dropped.storedType, b.plan), at, depth+1)
	l.Position = resume
}

// contents surveys or applies what a new reference leads to.
func (l *loader) contents(b *binding, id int, old sliceHeader, depth int) {
	n := 1
	switch b.kind {
	case container.NumberSlice:
		l.numberSlice(b, id, old)
		return
	case container.Slice, container.Map:
		n = l.Count()
	}
	if b.kind == container.Map {
		l.entries(b, id, n, old, depth)
		return
	}
	o := &l.objects[id]
	if !l.applying {
		old = l.settle(b, id, old, n)
	} else {
		if o.at == nil && b.kind == container.Pointer && b.elem.kind == container.View {
			// A View has the layout of its Desc, so the new one serves as it is.
			o.at = unsafe.Pointer(l.arrays[l.Position.Records].view)
		}
		old = sliceHeader{data: l.allocate(id), len: n}
	}
	if b.kind == container.Pointer {
		l.value(b.elem, old.data, depth)
	} else {
		l.elements(b.elem, old.data, old.len, n, depth)
	}
}

// settle decides whether an object of n values goes where the reference to it now
// leads. It returns those of the old values that the new ones are loaded over.
func (l *loader) settle(b *binding, id int, old sliceHeader, n int) sliceHeader {
	o, size := &l.objects[id], b.plan.elem.size
	o.binding, o.len, o.inList = b, n, l.lists > 0
	if offer, chosen := l.chosen[id]; chosen && offer.plan == b.plan {
		old = offer.sliceHeader
	} else if old.data != nil && n > 0 && (size > 0 || b.kind == container.Map) && !l.take(b.plan, old) {
		old = sliceHeader{}
	}
	switch {
	case old.data == nil || old.len < n:
		if old.data != nil {
			l.grown[id] = old
		}
		l.spend(mem.Mul(n, size))
	case b.kind == container.Map:
		o.at, o.inPlace = old.data, true
	default:
		o.at, o.inPlace = old.data, true
		l.occupy(id, b.plan.elem, o.at, n)
	}
	return old
}

// occupy notes memory of the state that an object will be loaded into.
func (l *loader) occupy(id int, elem *plan, start unsafe.Pointer, n int) {
	if n*elem.size > 0 {
		l.regions = push(l.regions, runRegion(id, elem.memory, start, n))
	}
}

// allocate gives memory to a pointer's target or a slice that has none.
func (l *loader) allocate(id int) unsafe.Pointer {
	switch o := &l.objects[id]; {
	case o.at != nil:
	case o.binding.kind == container.Pointer:
		o.at = o.binding.plan.elem.allocate()
	default:
		l.inherit(id, reflect.MakeSlice(o.binding.typ, o.len, o.len).UnsafePointer())
	}
	return l.objects[id].at
}

// inherit gives an object new memory, where a slice that grows keeps its old elements
// for the stored ones to be loaded over.
func (l *loader) inherit(id int, at unsafe.Pointer) {
	o := &l.objects[id]
	o.at = at
	if old, grows := l.grown[id]; grows {
		elem := o.binding.plan.elem.typ
		reflect.Copy(reflect.SliceAt(elem, at, o.len), reflect.SliceAt(elem, old.data, old.len))
	}
}
