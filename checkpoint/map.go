package checkpoint

import (
	"reflect"
	"unsafe"

	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
)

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
		if m.Len() > 0 && (b.key.whole || b.key.kind == container.Binary || b.key.kind == container.Pointer) && (!b.elem.whole || l.allowMissing) {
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
	l.lists++
	defer func() { l.lists-- }()
	keyValue, elemValue := b.key.value(key), b.elem.value(elem)
	for i := 0; i < n && l.Err == nil; i++ {
		known := l.key(b.key, key, previous.IsValid(), depth)
		elemValue.SetZero()
		at := elem
		if known && previous.IsValid() && previous.MapIndex(keyValue).IsValid() {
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

// key surveys or applies a map key, and reports whether scratch holds it. In the
// survey it does only if that is needed, and the key leads to no new memory.
func (l *loader) key(b *binding, scratch unsafe.Pointer, needed bool, depth int) bool {
	if !l.applying {
		start := l.Cursor
		if l.value(b, nil, depth); !needed || l.Err != nil || l.firstMisfit != nil {
			return false
		}
		if b.kind == container.Pointer {
			_, id := start.Reference()
			*(*unsafe.Pointer)(scratch) = l.objects[id].at
			return l.objects[id].inPlace
		}
		l.Position, l.applying = start.Position, true
		defer func() { l.applying = false }()
	}
	b.value(scratch).SetZero()
	l.value(b, scratch, depth)
	return true
}
