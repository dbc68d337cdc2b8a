package npy

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/format/flat"
	npyfile "github.com/strided/strided/internal/format/npy"
	"github.com/strided/strided/internal/mem"
)

// Archive is an open .npz file. Its methods may be called from many goroutines.
type Archive struct {
	file    *os.File
	members []npyfile.Member
	byName  map[string]*npyfile.Member
}

// Entry is a member of an archive.
type Entry struct {
	Name    string // without .npy
	Type    string // of the elements, as Go spells it
	Extents []int
	Layout  strided.Layout
	// Err is why the member cannot be read, such as that it holds a pickle. Only
	// Name is set then. Other members are not affected.
	Err error
}

// OpenArchive opens a .npz file, stored or deflated, and reads its members' headers.
func OpenArchive(path string) (*Archive, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, describe("open", path, err)
	}
	size, _ := flat.Remaining(f)
	a := &Archive{file: f, byName: map[string]*npyfile.Member{}}
	if a.members, err = npyfile.ReadArchive(f, size); err != nil {
		return nil, describe("open", path, errors.Join(err, f.Close()))
	}
	for i, m := range a.members { // of two with one name the last counts, as in NumPy
		a.byName[m.Name] = &a.members[i]
	}
	return a, nil
}

// Close closes the file.
func (a *Archive) Close() error { return a.file.Close() }

// Entries lists the members, in the order of the file.
func (a *Archive) Entries() []Entry {
	entries := make([]Entry, len(a.members))
	for i, m := range a.members {
		entries[i] = Entry{Name: m.Name, Err: m.Err}
		if h := m.Header; m.Err == nil {
			entries[i] = Entry{m.Name, h.Elem.String(), slices.Clone(h.Extents), strided.Layout(mem.NewLayout(h.Layout(), 0)), nil}
		}
	}
	return entries
}

// ReadView reads a member and checks its checksum. An unknown name gives an error
// that wraps fs.ErrNotExist.
func ReadView[T any](a *Archive, name string) (*strided.View[T], error) {
	v := new(strided.View[T])
	if err := a.read(mem.DescOf(v), mem.TypeFor[T](), name); err != nil {
		return nil, describe("read", a.file.Name(), fmt.Errorf("%s: %w", mem.Printable(name), err))
	}
	return v, nil
}

func (a *Archive) read(view *mem.Desc, elem *mem.Type, name string) error {
	m := a.byName[name]
	if m == nil {
		return fmt.Errorf("no such member: %w", fs.ErrNotExist)
	}
	body, err := m.Open()
	if err != nil {
		return err
	}
	defer body.Close()
	if err := readElements(view, elem, m.Header, body); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, body) // the checksum is checked at the end
	return err
}

// Member is a view with its name in an archive.
type Member struct {
	name string
	view *mem.Desc
}

// Named returns the member that numpy.load will know by name. That must be safe as
// a relative path: no "..", backslash, colon or control character.
func Named[T any](name string, v *strided.View[T]) Member { return Member{name, mem.DescOf(v)} }

// WriteArchive writes a .npz file as numpy.savez does, as atomically as [WriteFile].
func WriteArchive(path string, members ...Member) error { return writeArchive(path, members, false) }

// WriteCompressedArchive is [WriteArchive] with deflate, as numpy.savez_compressed.
func WriteCompressedArchive(path string, members ...Member) error {
	return writeArchive(path, members, true)
}

func writeArchive(path string, members []Member, deflate bool) error {
	return describe("write", path, atomicfile.Write(path, 0, func(w io.Writer) error {
		archive := npyfile.NewArchiveWriter(w, deflate)
		for _, m := range members {
			if err := m.write(archive); err != nil {
				return fmt.Errorf("%s: %w", mem.Printable(m.name), err)
			}
		}
		return archive.Close()
	}))
}

func (m Member) write(archive *npyfile.ArchiveWriter) error {
	out, err := prepare(m.view)
	if err != nil {
		return err
	}
	w, err := archive.Add(m.name)
	if err != nil {
		return err
	}
	return out.write(w)
}
