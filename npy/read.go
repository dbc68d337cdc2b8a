package npy

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/flat"
	npyfile "github.com/strided/strided/internal/format/npy"
	"github.com/strided/strided/internal/format/pipeline"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/memlimit"
)

// Read reads exactly one array from r. It returns io.EOF if r ends before the
// first byte. It allocates only what the bytes that are there justify.
func Read[T any](r io.Reader) (*strided.View[T], error) {
	v, err := read[T](r)
	return v, describe("read", "", err)
}

// ReadFile reads the first array in a file, as numpy.load does.
func ReadFile[T any](path string) (*strided.View[T], error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, describe("read", path, err)
	}
	defer f.Close()
	v, err := read[T](f)
	if errors.Is(err, io.EOF) {
		err = fault.New(fault.ErrTruncated, "the file is empty")
	}
	return v, describe("read", path, err)
}

func describe(task, path string, err error) error { return fault.During("npy", task, path, err) }

func read[T any](r io.Reader) (*strided.View[T], error) {
	h, err := npyfile.ReadHeader(r)
	if err != nil {
		return nil, err
	}
	v := new(strided.View[T])
	if err := readElements(mem.DescOf(v), mem.TypeFor[T](), h, r); err != nil {
		return nil, err
	}
	return v, nil
}

// loading is an array on its way from a file into a view.
type loading struct {
	*npyfile.Header
	view    *mem.Desc
	inner   []int // the extents of the view's elements, if they are arrays
	part    *mem.Type
	recoder *flat.Recoder
}

func readElements(view *mem.Desc, elem *mem.Type, h *npyfile.Header, r io.Reader) (err error) {
	l := loading{Header: h, view: view}
	l.part, l.inner = npyfile.Unnest(elem)
	if l.recoder, err = flat.NewRecoder(renamed(l.part, h.Elem), h.Elem, npyfile.Rules); err != nil {
		return err
	}
	if outer := len(h.Extents) - len(l.inner); outer < 0 || !slices.Equal(h.Extents[outer:], l.inner) {
		return fault.New(fault.ErrType, "the stored array of %s has extents %v, which do not end with those of %s", h.Elem, h.Extents, elem)
	}
	if err := h.Shape(view, elem, len(l.inner)); err != nil {
		return err
	}
	if have, known := flat.Remaining(r); known && have < int64(h.Payload()) {
		return h.Short(have)
	} else if file, ok := r.(seekable); ok && known {
		return l.fromFile(file)
	}
	in := flat.NewInput(r)
	if err = l.fromStream(in); errors.Is(err, io.ErrUnexpectedEOF) {
		return h.Short(in.Count)
	}
	return err
}

// allocate gives the view memory, and numbers its parts in the file's order.
func (l *loading) allocate() (flat.Array, error) {
	if limit := memlimit.Bytes(); int64(l.view.Bytes()) > limit {
		return flat.Array{}, fault.New(fault.ErrLimit, "the array needs %d bytes, and the process may use %d", l.view.Bytes(), limit)
	}
	record.Allocate(l.view, l.recoder)
	if !l.Fortran || l.inner == nil {
		return flat.OfRun(l.view.Origin, l.recoder), nil
	}
	parts := new(mem.Desc) // the view, unfolded
	if err := l.Shape(parts, l.part, 0); err != nil {
		return flat.Array{}, err
	}
	*parts = parts.Dense(mem.OrderOf(mem.Right, parts.Rank))
	parts.Origin = l.view.Origin
	copy(parts.Pitch[:], l.view.Pitches())
	return flat.OfView(parts, mem.OrderOf(mem.Left, parts.Rank), l.recoder), nil
}

// fill allocates the view and reads its elements, which start at offset 0 for read.
func (l *loading) fill(inOrder bool, read func(b []byte, offset int64) error) error {
	array, err := l.allocate()
	if err != nil {
		return err
	}
	cut := pipeline.Cut{Len: l.Len, Size: l.Elem.Size}
	return pipeline.Read(cut, pipeline.Target{Array: array, Write: true}, func(room *pipeline.Room, _, k int) ([]byte, error) {
		lo, _ := cut.Block(k)
		block := room.Place(cut.BlockBytes(k))
		return block, read(block, int64(lo*cut.Size))
	}, inOrder)
}

type seekable interface {
	io.ReaderAt
	io.Seeker
}

func (l *loading) fromFile(file seekable) error {
	end, err := file.Seek(int64(l.Payload()), io.SeekCurrent)
	if err != nil {
		return err
	}
	return l.fill(false, func(b []byte, offset int64) error {
		n, err := file.ReadAt(b, end-int64(l.Payload())+offset)
		if n < len(b) && errors.Is(err, io.EOF) {
			return fmt.Errorf("it shrank while it was read: %w", l.Short(offset+int64(n)))
		} else if n == len(b) {
			return nil
		}
		return err
	})
}

func (l *loading) fromStream(in *flat.Input) error {
	if err := in.Justify(min(int64(l.view.Bytes()), memlimit.Bytes()), int64(l.Payload())); err != nil {
		return err
	}
	return l.fill(true, func(b []byte, _ int64) error { return in.ReadFull(b) })
}
