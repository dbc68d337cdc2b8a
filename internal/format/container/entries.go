package container

import (
	"slices"
	"strconv"
	"strings"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/mem"
)

// Entry is a value that has no parts with names of their own, or the text of an Error.
type Entry struct {
	Name   string
	Place  Place
	Type   *Type
	Elem   *mem.Type // of its record
	Record int       // that holds its elements, or -1
	Data   []byte    // of a scalar, String, Binary or Time, or the text of an Error
	Zone   Zone      // of a Time
	Limit  uint64    // of a Dynamic
	Spare  int       // the capacity of a slice, less its length
	Nil    bool
	SameAs string // for a pointer, slice or map that is an earlier one
	Repeat bool   // SameAs is set, even if to the name of the state itself
	// A slice of Len elements that are those of another has Part set, and that
	// other's name in SameAs.
	Part *Part
	Len  int
}

// Held is the type of the value in an interface.
type Held struct {
	Name string // of the interface
	Type int
}

// Directory finds entries by name.
type Directory struct {
	Entries    []Entry
	Interfaces []Held // those that are not nil
	byName     map[string]int
}

// Directory lists the entries in the order of the file. One that repeats an earlier
// array has that array's record.
func (r *Reader) Directory() (*Directory, error) {
	cursor := r.Start()
	l := lister{reader: r, cursor: &cursor, objects: []listedObject{{}}, room: 256<<20 + 64*int64(len(r.Values))}
	w := Walker{Cursor: &cursor, Names: true, Visit: l.visit}
	w.Walk(0, 0)
	if err := cursor.Finish(); err != nil {
		return nil, err
	}
	if err := l.nameHosts(); err != nil {
		return nil, err
	}
	d := newDirectory(l.entries)
	d.Interfaces = l.interfaces
	return d, nil
}

// lister collects a Directory.
type lister struct {
	reader     *Reader
	cursor     *Cursor
	entries    []Entry
	interfaces []Held
	objects    []listedObject
	// room is left for names. They repeat their parents', so that a forged file could
	// make them very long.
	room int64
}

// listedObject is where an object first appears.
type listedObject struct {
	name  string
	entry int // the first at or after it
}

func (l *lister) visit(v *Value) {
	l.room -= int64(len(v.Name))
	if l.room < 0 {
		l.cursor.Fail(fault.ErrLimit, "the names of the entries are too long to list")
	}
	if l.cursor.Err != nil || v.InName {
		return
	}
	t := &l.reader.Types[v.Type]
	if v.Object == len(l.objects) {
		l.objects = append(l.objects, listedObject{string(v.Name), len(l.entries)})
	}
	if (t.Kind == Interface || t.Kind == Error) && !v.Nil {
		l.interfaces = append(l.interfaces, Held{string(v.Name), v.Holds})
	}
	hasParts := t.Kind == Pointer || t.Kind == Interface || len(t.Fields) > 0 || v.Len > 0 && v.Record < 0 && v.Part == nil
	if !hasParts || v.Nil || v.Repeats {
		l.entries = append(l.entries, l.entry(v, t))
	}
}

func (l *lister) entry(v *Value, t *Type) Entry {
	e := Entry{Type: t, Record: v.Record, Data: v.Data, Zone: v.Zone, Limit: v.Limit, Spare: v.Spare, Nil: v.Nil, Part: v.Part, Len: v.Len}
	if v.Repeats {
		original := l.objects[v.Object]
		if l.isEntry(original.entry, original.name) {
			e = l.entries[original.entry]
		}
		e.SameAs = original.name
		e.Repeat = true
	}
	e.Name = string(v.Name)
	e.Place = v.Place
	if last := len(l.entries) - 1; l.isEntry(last, e.Name) && l.entries[last].Type.Kind == Error {
		e.Name += ".(" + t.Name + ")" // the error's text has the plain name
	}
	if v.Record >= 0 {
		elem, err := l.reader.Index[v.Record].Type()
		e.Elem = elem
		l.cursor.Err = In(e.Name, err)
	}
	return e
}

// isEntry reports whether there is an entry i, and it has a name.
func (l *lister) isEntry(i int, name string) bool {
	return i >= 0 && i < len(l.entries) && l.entries[i].Name == name
}

// nameHosts tells each Part the name of its host, which may come after it.
func (l *lister) nameHosts() error {
	for i := range l.entries {
		e := &l.entries[i]
		if e.Part == nil {
			continue
		}
		if e.Part.Host < 0 || e.Part.Host >= len(l.objects) {
			return In(e.Name, fault.New(fault.ErrFormat, "it is part of a slice that is not stored"))
		}
		e.SameAs = l.objects[e.Part.Host].name
		e.Repeat = false
	}
	return nil
}

// newDirectory indexes entries. Of two with one name, the first is found.
func newDirectory(entries []Entry) *Directory {
	d := &Directory{Entries: entries, byName: make(map[string]int, len(entries))}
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
