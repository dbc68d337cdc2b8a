package checkpoint

import (
	"github.com/strided/strided/internal/format/container"
)

// value loads the next stored value over the one at an address.
func (l *loader) value(b *binding, at address, depth int) {
	if !b.ready {
		l.match(b)
	}
	start := l.Offset
	switch {
	case !l.Enter(depth):
	case b.plain:
		l.plainValues(b, at, 1)
	case b.mismatch != nil:
		l.refuse(b, spot{start, depth})
	case b.replaced:
		l.replace(b, at, depth)
	default:
		l.byKind(b, at, depth)
	}
	if l.Err != nil {
		l.blame(spot{start, depth})
	}
}

// refuse reports why a binding cannot load a value.
func (l *loader) refuse(b *binding, at spot) {
	name := []byte(l.nameOf(at))
	if b.missing != "" {
		name = container.AppendField(name, b.missing)
	}
	l.Err, l.named = container.In(string(name), b.mismatch), true
}

func (l *loader) byKind(b *binding, at address, depth int) {
	switch b.kind {
	case container.Binary:
		l.binary(b, at, depth)
	case container.Time:
		l.time(b, at)
	case container.Struct:
		l.fields(b, at, depth+1)
	case container.Array:
		if b.len == 0 {
			l.Bytes(1)
		}
		l.elements(b.elem, at, b.len, depth+1)
	case container.Interface, container.Error:
		l.concrete(b, at, depth)
	case container.Pointer, container.Slice, container.NumberSlice, container.Map:
		l.reference(b, at, depth)
	case container.View:
		l.view(b, at)
	case container.Dynamic:
		l.dynamic(b, at)
	case container.NumberArray:
		l.numberArray(b, at)
	case numbersOfView:
		l.numbersOfView(b, at)
	default: // an immutable number or string
		l.plain(b, at)
	}
}

func (l *loader) fields(b *binding, at address, depth int) {
	if len(b.fields) == 0 {
		l.Bytes(1)
	}
	for i := 0; i < len(b.fields) && l.Err == nil; i++ {
		if f := &b.fields[i]; f.binding != nil {
			l.value(f.binding, part(at, f.offset), depth)
		} else {
			l.Skip(f.storedType, depth)
		}
	}
}

// elements loads n values that follow each other.
func (l *loader) elements(b *binding, first address, n, depth int) {
	if !b.ready {
		l.match(b)
	}
	if b.plain && l.Enter(depth) {
		l.plainValues(b, first, n)
		return
	}
	l.lists++
	for i := 0; i < n && l.Err == nil; i++ {
		l.value(b, b.index(first, i), depth)
	}
	l.lists--
}
