package container

import (
	"slices"
	"strconv"
	"strings"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/mem"
)

// Entry is a value that has no parts with names of their own.
type Entry struct {
	Name   string
	Place  Place
	Type   *Type
	Elem   *mem.Type // of its record
	Record int       // that holds its elements, or -1
	Data   []byte    // of a scalar, String, Binary or Time
	Zone   Zone      // of a Time
	Nil    bool
	SameAs string // for a pointer, slice or map that is an earlier one
	Repeat bool   // SameAs is set, even if to the name of the state itself
	// A slice of Len elements that are those of another has Part set, and that
	// other's name in SameAs.
	Part *Part
	Len  int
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
		parts := t.Kind == Pointer || t.Kind == Interface || t.Kind == Error || len(t.Fields) > 0 || v.Len > 0 && v.Record < 0 && v.Part == nil
		if w.Err != nil || parts && !v.Nil && !v.Repeats && v.Object < 0 {
			return
		}
		e := Entry{Name: string(v.Name), Type: t, Record: v.Record, Data: v.Data, Zone: v.Zone, Nil: v.Nil, Part: v.Part, Len: v.Len}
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
		e.Place = v.Place
		if !w.InKey && (!parts || v.Nil || v.Repeats) {
			entries = append(entries, e)
		}
	}
	w.Walk(0, 0)
	if err := cursor.Finish(); err != nil {
		return nil, err
	}
	for i := range entries {
		if e := &entries[i]; e.Part != nil {
			if e.Part.Host < 0 || e.Part.Host >= len(objects) {
				return nil, In(e.Name, fault.New(fault.ErrFormat, "it is part of a slice that is not stored"))
			}
			e.SameAs, e.Repeat = objects[e.Part.Host].name, false
		}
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

// Find returns the place of an entry, by any name that Resolve knows.
func (d *Directory) Find(name string) (int, bool) {
	i, found := d.byName[d.Resolve(name)]
	return i, found
}

// Resolve returns the name under which a value is stored. It follows pointers that
// repeat others, so that Next.U is Current.U where Next is the same as Current, and
// likewise slices that are parts of others.
func (d *Directory) Resolve(name string) string {
	for range MaxDepth {
		next, followed := d.follow(name)
		if !followed {
			break
		}
		name = next
	}
	return name
}

// follow takes one step of Resolve.
func (d *Directory) follow(name string) (string, bool) {
	if _, stored := d.byName[name]; stored {
		return name, false
	}
	for end := strings.LastIndexAny(name, ".["); end > 0; end = strings.LastIndexAny(name[:end], ".[") {
		i, found := d.byName[name[:end]]
		if !found {
			continue
		}
		switch e, rest := &d.Entries[i], name[end:]; {
		case e.Repeat:
			return e.SameAs + rest, true
		case e.Part != nil:
			digits, after, _ := strings.Cut(strings.TrimPrefix(rest, "["), "]")
			index, err := strconv.Atoi(digits)
			return string(appendIndex([]byte(e.SameAs), "", e.Part.First+index)) + after, err == nil && index >= 0 && index < e.Len
		}
	}
	return name, false
}

// TypeName returns the type of an entry that is not an array.
func (e *Entry) TypeName() string {
	if scalar := e.Type.Kind.Scalar(); scalar != mem.Opaque {
		return scalar.String()
	}
	return mem.Printable(e.Type.Name)
}
