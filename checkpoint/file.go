package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"sync"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/flat"
)

// File is an open checkpoint. Its methods may be called from many goroutines.
type File struct {
	file      *os.File
	reader    *container.Reader
	directory *container.Directory
	outline   func() (container.Outline, error)
}

// Entry is a value in a checkpoint that has no parts with names of their own.
type Entry struct {
	// Name is the path to it, such as Grid.U, Levels[2] or, for a map with string
	// keys, Fields.rho. That of the state itself is empty.
	Name string
	// Type is its Go type, or for an array that of its elements.
	Type string
	// Array is set for what ReadView can read: a view, a Dynamic, or a slice or
	// long array of numbers. The fields below are for those alone.
	Array   bool
	Extents []int
	Layout  strided.Layout
	Label   string
	Bytes   int64 // of the elements, without compression
}

// Open reads and checks a checkpoint's manifest and the headers of its arrays.
func Open(path string) (*File, error) {
	f, err := open(path)
	return f, describe("open", path, err)
}

func open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	if f.reader, err = readerOf(file); err == nil {
		f.directory, err = f.reader.Directory()
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	f.outline = sync.OnceValues(func() (container.Outline, error) { return f.reader.Outline(gather(nil).budget()) })
	return f, nil
}

// readerOf checks all but the blocks of a file that has just been opened.
func readerOf(file *os.File) (*container.Reader, error) {
	size, _ := flat.Remaining(file)
	return container.Open(file, size, gather(nil).budget())
}

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }

// Verify reads all of the file, and returns an error that names a damaged entry.
func (f *File) Verify() error {
	return describe("verify", f.file.Name(), f.reader.Verify(&container.Meter{}))
}

// Load reads one value into what into points to, by the rules of the function [Load].
// The name is that of an entry, or of any struct, slice or map that entries are parts of.
// It reads and verifies only the blocks of that value. An unknown name gives an error that
// wraps fs.ErrNotExist.
func (f *File) Load(name string, into any) error {
	return describe("load", f.file.Name(), f.load(name, into))
}

func (f *File) load(name string, into any) error {
	if err := checkTarget(into); err != nil {
		return err
	}
	place, found := f.placeOf(name, isIndirect(reflect.TypeOf(into).Elem()))
	if !found {
		return noEntry(name)
	}
	outline, err := f.outline()
	if err != nil {
		return err
	}
	o := gather(nil)
	return newLoader(f.reader, outline, o, o.budget()).loadEntry(into, place)
}

func noEntry(name string) error { return fmt.Errorf("it has no entry %q: %w", name, fs.ErrNotExist) }

// isIndirect reports whether a type is an interface, or a pointer to one or to a pointer.
func isIndirect(t reflect.Type) bool {
	return t.Kind() == reflect.Interface || t.Kind() == reflect.Pointer && (t.Elem().Kind() == reflect.Pointer || t.Elem().Kind() == reflect.Interface)
}

// placeOf finds a value. The directory knows where entries are, but only a search finds the
// other values, or the outermost of the pointers and interfaces that have an entry's name.
func (f *File) placeOf(name string, outermost bool) (container.Place, bool) {
	i, isEntry := f.directory.Find(name)
	if outermost || !isEntry {
		if place, found := f.reader.PlaceOf(f.directory.Resolve(name)); found || !isEntry {
			return place, found
		}
	}
	return f.directory.Entries[i].Place, true
}

// Entries lists what the file holds, in its order.
func (f *File) Entries() []Entry {
	entries := make([]Entry, len(f.directory.Entries))
	for i, e := range f.directory.Entries {
		entries[i] = Entry{Name: e.Name, Type: e.TypeName()}
		if e.Record >= 0 {
			rec := &f.reader.Index[e.Record]
			shape := rec.Shape(e.Elem)
			entries[i] = Entry{e.Name, e.Elem.String(), true, shape.Extents(), strided.Layout(shape.FullLayout()), shape.Label, int64(rec.Payload())}
		}
	}
	return entries
}
