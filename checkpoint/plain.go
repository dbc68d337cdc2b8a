package checkpoint

import (
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
)

// Plain values are numbers and strings, and structs and arrays of those. They are most of
// a manifest, and need no decisions.

// edit is some plain values that follow each other in memory that is not private.
type edit struct {
	*binding
	first address
	n     int
	from  container.Position
}

// plainValues loads n values that follow each other, or unless their memory is private,
// checks them and lists an edit.
func (l *loader) plainValues(b *binding, first address, n int) {
	if l.memory != private {
		l.edits = push(l.edits, edit{b, first, n, l.Position})
		first = nil
	}
	for i := 0; i < n && l.Err == nil; i++ {
		l.plain(b, b.index(first, i))
	}
}

// plain loads one value, or with no address only checks it.
func (l *loader) plain(b *binding, at address) {
	switch b.kind {
	case container.String:
		if text := l.Text(); l.spend(len(text)) && at != nil && *b.text(at) != string(text) {
			*b.text(at) = string(text)
		}
	case container.Struct:
		if len(b.fields) == 0 {
			l.Bytes(1)
		}
		for i := range b.fields {
			if f := &b.fields[i]; f.binding != nil {
				l.plain(f.binding, part(at, f.offset))
			} else {
				l.Skip(f.storedType, 0)
			}
		}
	case container.Array:
		if b.len == 0 {
			l.Bytes(1)
		}
		for i := 0; i < b.len && l.Err == nil; i++ {
			l.plain(b.elem, b.elem.index(at, i))
		}
	default:
		if b.recoder != nil {
			l.convert(b, at)
		} else if data := l.Bytes(b.size); at != nil {
			setScalar(at, b.kind.Scalar(), b.size, data)
		}
	}
}

// convert is plain for a number that is stored as another type, or with another size.
func (l *loader) convert(b *binding, at address) {
	start, size := spot{l.Offset, container.MaxDepth}, b.recoder.Src.Size
	data := l.Bytes(size)[:size]
	l.Check(b.recoder.Check(data))
	l.blame(start)
	if at != nil {
		b.recoder.Run(mem.BytesAt(at, b.size), data)
	}
}
