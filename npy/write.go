package npy

import (
	"errors"
	"io"
	"os"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/format/flat"
	npyfile "github.com/strided/strided/internal/format/npy"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/par"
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
	array  flat.Array
	len    int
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
	return &output{npyfile.FormatHeader(codec.Stored, view.Extents(), fortran), flat.OfView(view, order, codec.Pack), view.Len}, nil
}

func (o *output) size() int64 { return int64(len(o.header)) + int64(o.len)*int64(o.array.Dst.Size) }

// writeToCache is write for a file that need not reach the disk yet, which a single
// system call fills fastest.
func (o *output) writeToCache(f *os.File) error {
	if err := atomicfile.Reserve(f, o.size()); err != nil {
		return err
	}
	if o.len > 0 {
		if elements := o.array.Direct(0, o.len); elements != nil {
			_, err := flat.Write(f, o.header, elements)
			return err
		}
	}
	return o.write(f)
}

// write has other threads gather pieces while the caller's writes.
func (o *output) write(w io.Writer) error {
	if _, err := flat.Write(w, o.header); err != nil || o.len == 0 {
		return err
	}
	const memory = 48 << 20
	size := o.array.Dst.Size
	grain := o.array.Grain(size, memory/3)
	slots := make([]struct {
		buffer flat.Buffer
		stored []byte
	}, max(min(flat.Threads()+1, memory/(grain*size)), 1))
	return par.Ordered(mem.CeilDiv(o.len, grain), len(slots), func(s, k int) {
		slots[s].stored = o.array.Stored(k*grain, k*grain+min(grain, o.len-k*grain), &slots[s].buffer)
	}, func(s, _ int) error {
		_, err := flat.Write(w, slots[s].stored)
		return err
	})
}
