package container

import (
	"slices"
	"strings"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/mem"
)

// Entry is a value that has no parts with names of their own.
type Entry struct {
	Name   string
	Type   *Type
	Elem   *mem.Type // of its record
	Record int       // that holds its elements, or -1
	Data   []byte    // of a scalar, String or Binary
	Nil    bool
	SameAs string // for a pointer, slice or map that is an earlier one
	Repeat bool   // SameAs is set, even if to the name of the state itself
}

// Directory lists the entries in the order of the file. One that repeats an earlier
// array has that array's record.
func (r *Reader) Directory() (*Directory, error) {
	// Names repeat their parents', so that a forged file could make them very long.
	room := 256<<20 + 64*int64(len(r.Values))
	type first struct {
		name  string
		entry int
	}
	var entries []Entry
	objects := []first{{}}
	cursor := r.Start()
	w := Walker{Cursor: &cursor, Names: true}
	w.Visit = func(v *Value) {
		if room -= int64(len(v.Name)); room < 0 {
			w.Fail(fault.ErrLimit, "the names of the entries are too long to list")
		}
		t := &r.Types[v.Type]
		parts := t.Kind == Pointer || t.Kind == Interface || len(t.Fields) > 0 || v.Len > 0 && v.Record < 0
		if w.Err != nil || parts && !v.Nil && !v.Repeats && v.Object < 0 {
			return
		}
		e := Entry{Name: string(v.Name), Type: t, Record: v.Record, Data: v.Data, Nil: v.Nil}
		if v.Record >= 0 {
			if e.Elem, w.Err = r.Index[v.Record].Type(); w.Err != nil {
				w.Err = In(e.Name, w.Err)
			}
		}
		if v.Object == len(objects) {
			objects = append(objects, first{e.Name, len(entries)})
		}
		if v.Repeats {
			original := objects[v.Object]
			if original.entry < len(entries) && entries[original.entry].Name == original.name {
				e = entries[original.entry]
			}
			e.Name, e.SameAs, e.Repeat = string(v.Name), original.name, true
		}
		if !w.InKey && (!parts || v.Nil || v.Repeats) {
			entries = append(entries, e)
		}
	}
	w.Walk(0, 0)
	if err := cursor.Finish(); err != nil {
		return nil, err
	}
	return newDirectory(entries), nil
}

// Directory finds entries by name.
type Directory struct {
	Entries []Entry
	byName  map[string]int
}

// newDirectory indexes entries. Of two with one name, the first is found.
func newDirectory(entries []Entry) *Directory {
	d := &Directory{entries, make(map[string]int, len(entries))}
	for i, e := range slices.Backward(entries) {
		d.byName[e.Name] = i
	}
	return d
}

// Find returns the place of an entry. It follows pointers that repeat others, so
// that Next.U is found where Next is the same as Current.
func (d *Directory) Find(name string) (int, bool) {
	for range MaxDepth {
		if i, ok := d.byName[name]; ok {
			return i, true
		}
		end := len(name)
		for end > 0 {
			end = strings.LastIndexAny(name[:end], ".[")
			if i, ok := d.byName[name[:max(end, 0)]]; ok && d.Entries[i].Repeat && end > 0 {
				name = d.Entries[i].SameAs + name[end:]
				break
			}
		}
		if end <= 0 {
			break
		}
	}
	return 0, false
}

// TypeName returns the type of an entry that is not an array.
func (e *Entry) TypeName() string {
	if scalar := e.Type.Kind.Scalar(); scalar != mem.Opaque {
		return scalar.String()
	}
	return mem.Printable(e.Type.Name)
}
