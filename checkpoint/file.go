package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
)

// File is an open checkpoint. Its methods may be called from many goroutines.
type File struct {
	file      *os.File
	reader    *container.Reader
	directory *container.Directory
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

// ReadView returns an array, or the part that selectors pick as in
// [strided.View.Slice], in new memory. It reads and verifies only the blocks that it
// needs. A part has the stored axis order and no gaps. An unknown name gives an
// error that wraps fs.ErrNotExist.
func ReadView[T any](f *File, name string, s ...strided.Selector) (*strided.View[T], error) {
	v := new(strided.View[T])
	if err := f.readView(mem.DescOf(v), mem.TypeFor[T](), name, mem.Selectors(s)); err != nil {
		return nil, describe("read", f.file.Name(), err)
	}
	return v, nil
}

func (f *File) readView(view *mem.Desc, elem *mem.Type, name string, selectors []mem.Selector) error {
	n, found := f.directory.Find(name)
	if !found {
		return fmt.Errorf("it has no entry %q: %w", name, fs.ErrNotExist)
	}
	e := &f.directory.Entries[n]
	if e.Record < 0 {
		return fault.New(fault.ErrType, "%s, a %s, holds no array", container.Describe(name), e.TypeName())
	}
	rec := &f.reader.Index[e.Record]
	recoder, err := rec.Recoder(elem, nil)
	if err != nil {
		return container.In(name, err)
	}
	if err := rec.Fresh(view, elem); err != nil {
		return err
	}
	budget := gather(nil).budget()
	if len(selectors) == 0 {
		if err := budget.Spend(view.Span()); err != nil {
			return err
		}
		record.Allocate(view, recoder)
		return f.reader.ReadInto(e.Record, flat.OfView(view, rec.Order(), recoder), &container.Meter{})
	}
	window, err := flat.NewWindow(view, rec.Order(), selectors, recoder)
	if err != nil {
		return container.In(name, err)
	}
	if err := budget.Spend(window.Bytes()); err != nil {
		return err
	}
	*view = window.Allocate()
	return f.reader.ReadWindow(e.Record, window)
}
