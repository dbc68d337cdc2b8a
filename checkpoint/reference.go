package checkpoint

import (
	"reflect"
	"unsafe"

	"github.com/strided/strided/internal/container"
	"github.com/strided/strided/internal/fault"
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

// refer makes the pointer, slice or map at an address refer to n values. A slice
// that stays where it was keeps its capacity.
func (p *plan) refer(at, target unsafe.Pointer, n int) {
	if p.kind == container.Pointer || p.kind == container.Map {
		*(*unsafe.Pointer)(at) = target
		return
	}
	slice := (*sliceHeader)(at)
	if slice.len = n; slice.data != target || slice.cap < n {
		slice.data, slice.cap = target, n
	}
}

// reference surveys or applies a pointer, slice or map.
func (l *loader) reference(b *binding, at unsafe.Pointer, depth int) {
	start := l.Position
	tag, id := l.Reference()
	if tag == container.Nil {
		if l.applying {
			b.refer(at, nil, 0)
		}
		return
	}
	if id == len(l.objects) && !l.addObject() {
		return
	}
	old := b.refersTo(at)
	switch visited := l.objects[id].visited; {
	case visited && tag == container.New: // reached before, by way of a dropped field
		l.Position = start
		l.skip(b.stored, depth)
		fallthrough
	case visited:
		l.repeat(b, id, old)
	case tag == container.New:
		l.objects[id].visited = true
		l.contents(b, id, old, depth+1)
	default:
		l.revisit(b, id, at, depth)
		return
	}
	if l.applying && l.Err == nil {
		b.refer(at, l.objects[id].at, l.objects[id].len)
	}
}

// repeat checks a further reference to an object.
func (l *loader) repeat(b *binding, id int, old sliceHeader) {
	switch o := &l.objects[id]; {
	case o.binding == nil || o.binding.plan != b.plan:
		l.Fail(fault.ErrType, "it was saved as the same as %s, which has another type now", container.Describe(l.NameOfObject(id)))
	case !l.applying && old.data != nil && old.data != o.at && old.len >= o.len:
		l.offers[id] = old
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
	if !l.applying {
		old = l.settle(b, id, old, n)
		// A slice that grows keeps what its old elements refer to.
		for i := 0; i < n && l.Err == nil; i++ {
			if i == old.len {
				old.data = nil
			}
			l.value(b.elem, part(old.data, i*b.elem.size), depth)
		}
		return
	}
	o := &l.objects[id]
	if o.at == nil && b.kind == container.Pointer && b.elem.kind == container.View {
		// A View has the layout of its Desc, so the new one serves as it is.
		o.at = unsafe.Pointer(l.arrays[l.Position.Records].view)
	}
	first := l.allocate(o)
	if o.grows {
		reflect.Copy(reflect.SliceAt(b.elem.typ, first, n), reflect.SliceAt(b.elem.typ, old.data, old.len))
	}
	for i := 0; i < n && l.Err == nil; i++ {
		l.value(b.elem, unsafe.Add(first, i*b.elem.size), depth)
	}
}

// settle decides whether an object of n values goes where the reference to it now
// leads. It returns those of the old values that the new ones are loaded over.
func (l *loader) settle(b *binding, id int, old sliceHeader, n int) sliceHeader {
	o, size := &l.objects[id], b.plan.elem.size
	o.binding, o.len = b, n
	if offer, chosen := l.chosen[id]; chosen {
		old = offer
	}
	if old.data != nil && n > 0 && (size > 0 || b.kind == container.Map) && !l.take(b.plan, old) {
		old = sliceHeader{}
	}
	switch {
	case old.data == nil || old.len < n:
		o.grows = old.data != nil
		l.spend(mem.Mul(n, size))
	case b.kind == container.Map:
		o.at, o.inPlace = old.data, true
	default:
		o.at, o.inPlace = old.data, true
		l.occupy(id, b.plan.elem, o.at, n)
	}
	return old
}

// take claims what a reference leads to for one object, unless another has it.
func (l *loader) take(p *plan, target sliceHeader) bool {
	id := identity{p, target.data, target.len}
	_, seen := l.taken.number(id)
	if seen {
		l.contested[id] = true
	}
	return !seen
}

// occupy notes memory of the state that an object will be loaded into.
func (l *loader) occupy(id int, elem *plan, start unsafe.Pointer, n int) {
	if n*elem.size > 0 {
		l.regions = push(l.regions, runRegion(id, elem.memory, start, n))
	}
}

// allocate gives memory to a pointer's target or a slice that has none.
func (l *loader) allocate(o *object) unsafe.Pointer {
	switch elem := o.binding.plan.elem; {
	case o.at != nil:
	case o.binding.kind == container.Pointer:
		o.at = elem.allocate()
	default:
		o.at = reflect.MakeSlice(o.binding.typ, o.len, o.len).UnsafePointer()
	}
	return o.at
}

// entries surveys or applies a map, which ends up with just the stored keys. Values
// are loaded over those that it has for the same keys.
func (l *loader) entries(b *binding, id, n int, old sliceHeader, depth int) {
	const entryOverhead = 16
	if !l.applying {
		l.settle(b, id, old, 1)
		if !l.spend(mem.Mul(n, 2*(b.key.size+b.elem.size)+entryOverhead)) {
			return
		}
	}
	o := &l.objects[id]
	var m, previous reflect.Value
	if o.inPlace {
		m = b.value(unsafe.Pointer(new(o.at)))
		if m.Len() > 0 && b.key.whole && (!b.elem.whole || l.allowMissing) {
			previous = m
		}
	}
	if l.applying {
		m, previous = emptied(b.typ, m, previous, n)
		o.at = m.UnsafePointer()
	}
	key, elem := b.key.allocate(), b.elem.allocate()
	defer func(outer region) { l.scratch = outer }(l.scratch)
	l.scratch = region{start: elem, span: b.elem.size}
	keyValue, elemValue := b.key.value(key), b.elem.value(elem)
	for i := 0; i < n && l.Err == nil; i++ {
		l.key(b.key, key, previous.IsValid(), depth)
		elemValue.SetZero()
		at := elem
		if previous.IsValid() && previous.MapIndex(keyValue).IsValid() {
			elemValue.Set(previous.MapIndex(keyValue))
		} else if !l.applying {
			at = nil
		}
		if l.value(b.elem, at, depth); l.applying && l.Err == nil {
			m.SetMapIndex(keyValue, elemValue)
		}
	}
}

// reused reports whether an address will hold the next value of a map too.
func (l *loader) reused(at unsafe.Pointer) bool {
	return uintptr(at)-uintptr(l.scratch.start) < uintptr(l.scratch.span)
}

// emptied returns an empty map, m itself if that is valid, and a copy of previous.
func emptied(t reflect.Type, m, previous reflect.Value, n int) (empty, copied reflect.Value) {
	if !m.IsValid() {
		return reflect.MakeMapWithSize(t, n), copied
	}
	if previous.IsValid() {
		copied = reflect.MakeMapWithSize(t, previous.Len())
		for key, value := range previous.Seq2() {
			copied.SetMapIndex(key, value)
		}
	}
	m.Clear()
	return m, copied
}

// key surveys or applies a map key. The survey decodes it too if that is needed,
// which is only for keys that refer to nothing.
func (l *loader) key(b *binding, scratch unsafe.Pointer, needed bool, depth int) {
	if !l.applying {
		start := l.Position
		if l.value(b, nil, depth); !needed || l.Err != nil {
			return
		}
		l.Position, l.applying = start, true
		defer func() { l.applying = false }()
	}
	b.value(scratch).SetZero()
	l.value(b, scratch, depth)
}
