package checkpoint

import (
	"reflect"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/mem"
)

// entries loads a map, which ends up with just the stored keys. Values are loaded over
// those that it has for the same keys.
func (l *loader) entries(b *binding, m reflect.Value, n int, start spot) {
	depth := start.depth + 1
	if !l.spend(mem.Mul(n, b.key.size+b.elem.size)) {
		return
	}
	firstKey, firstValue := mem.NewSlice(b.key.typ, n), mem.NewSlice(b.elem.typ, n)
	keys, values := reflect.SliceAt(b.key.typ, firstKey, n), reflect.SliceAt(b.elem.typ, firstValue, n)
	needsOld := m.Len() > 0 && !l.setsAll(b.elem.plan)
	if l.allowExtra && n > 1 {
		l.checkLater(start, func() error { return checkDistinct(keys) })
	}
	l.lists++
	l.aside(func() {
		for i := 0; i < n && l.Err == nil; i++ {
			l.inKey = needsOld
			l.value(b.key, b.key.index(firstKey, i), depth)
			l.inKey = false
			if needsOld {
				copyEntry(values.Index(i), m, keys.Index(i))
			}
			l.value(b.elem, b.elem.index(firstValue, i), depth)
		}
	}, func() {
		m.Clear()
		for i := range n {
			m.SetMapIndex(keys.Index(i), values.Index(i))
		}
	})
	l.lists--
}

// copyEntry sets a value to the one that a map has for a key, if it has one.
func copyEntry(value, m, key reflect.Value) {
	if old := m.MapIndex(key); old.IsValid() {
		value.Set(old)
	}
}

// checkDistinct returns an error if keys have become equal by losing a field.
func checkDistinct(keys reflect.Value) error {
	set := reflect.MakeMapWithSize(reflect.MapOf(keys.Type().Elem(), reflect.TypeFor[bool]()), keys.Len())
	for i := range keys.Len() {
		set.SetMapIndex(keys.Index(i), reflect.ValueOf(true))
	}
	if set.Len() < keys.Len() {
		return fault.New(fault.ErrType, "keys of the map differ only in fields that AllowExtra drops, so entries would be lost")
	}
	return nil
}
