package npy

import (
	"errors"
	"io"
	"os"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/format/flat"
	npyfile "github.com/strided/strided/internal/format/npy"
	"github.com/strided/strided/internal/format/pipeline"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
)

// Write writes v as numpy.save would: little-endian, in Fortran order if it is
// contiguous only in that, and otherwise in C order. The label is not kept.
func Write[T any](w io.Writer, v *strided.View[T]) error {
	out, err := prepare(mem.DescOf(v))
	if err != nil {
		return describe("write", "", err)
	}
	if f, isFile := w.(*os.File); isFile {
		return describe("write", "", out.writeToCache(f))
	}
	return describe("write", "", out.write(w))
}

// WriteFile writes v to a file, as atomically and durably as checkpoint.Save does.
func WriteFile[T any](path string, v *strided.View[T]) error {
	out, err := prepare(mem.DescOf(v))
	if err == nil {
		err = atomicfile.Write(path, out.size(), out.write)
	}
	return describe("write", path, err)
}

// output is a view that is ready to be written.
type output struct {
	header []byte
	pipeline.Source
}

func prepare(view *mem.Desc) (*output, error) {
	if view == nil || view.IsZero() {
		return nil, errors.New("NumPy has no array like a nil or zero View")
	}
	codec, err := record.CodecFor(renamed(view.Elem, nil))
	if err != nil {
		return nil, err
	}
	if _, _, err := codec.Sizes(view.Rank, "", view.Len); err != nil {
		return nil, err
	}
	order, fortran := npyfile.OrderFor(view)
	source := pipeline.Source{Cut: pipeline.Cut{Len: view.Len, Size: codec.Stored.Size}, Array: flat.OfView(view, order, codec.Pack)}
	return &output{npyfile.FormatHeader(codec.Stored, view.Extents(), fortran), source}, nil
}

func (o *output) size() int64 { return int64(len(o.header)) + int64(o.Bytes()) }

// writeToCache is write for a file that need not reach the disk yet, which a single
// system call fills fastest.
func (o *output) writeToCache(f *os.File) error {
	if err := atomicfile.Reserve(f, o.size()); err != nil {
		return err
	}
	if o.Len > 0 {
		if elements := o.Array.Direct(0, o.Len); elements != nil {
			_, err := flat.Write(f, o.header, elements)
			return err
		}
	}
	return o.write(f)
}

func (o *output) write(w io.Writer) error {
	if _, err := flat.Write(w, o.header); err != nil {
		return err
	}
	return pipeline.Write(w, o.Source, pipeline.Fast, nil)
}
