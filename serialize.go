package strided

import (
	"errors"
	"io"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/format/record"
)

var errNil = errors.New("the receiver is nil")

// MarshalBinary returns v's binary form, which docs/format.md specifies. It fails
// unless T is made of bool and numbers.
func (v *View[T]) MarshalBinary() ([]byte, error) { return v.AppendBinary(nil) }

// AppendBinary appends v's binary form to b.
func (v *View[T]) AppendBinary(b []byte) ([]byte, error) {
	if v == nil {
		return b, during("encoding a view", errNil)
	}
	b, err := record.AppendView(b, &v.d, elemOf(v))
	return b, during("encoding a view", err)
}

// WriteTo writes v's binary form to w, with a few MiB of memory on any layout.
func (v *View[T]) WriteTo(w io.Writer) (n int64, err error) {
	if v == nil {
		return 0, during("writing a view", errNil)
	}
	head, out, err := record.BeginView(nil, &v.d, elemOf(v), record.Options{})
	if err == nil {
		n, err = out.Write(w, head)
	}
	return n, during("writing a view", err)
}

// UnmarshalBinary decodes data, which must be exactly one view of T. A zero v is
// allocated, with the stored label, layout and pitches; it loses the gaps only
// if the stored view repeated its elements, was mostly gaps, or had elements of
// another size. Any other v is filled in place, and must have the stored extents.
// All of data is verified first: on an error, v is unchanged.
func (v *View[T]) UnmarshalBinary(data []byte) error {
	decoder := record.FromBytes(data)
	return v.decode(&decoder)
}

// ReadFrom is [View.UnmarshalBinary] for a stream. It reads exactly one view, and
// returns io.EOF if r ends before the first byte. Each block of about 1 MiB is
// verified before it is written, so after an error a view filled in place may hold
// some of the new elements; a zero view stays zero.
//
// It needs a few MiB beyond the view. Only to allocate from a stream that cannot
// tell its length, by Len or Seek, it first buffers 1/32 of the view's size.
func (v *View[T]) ReadFrom(r io.Reader) (int64, error) {
	in := flat.NewInput(r)
	decoder := record.FromStream(in)
	err := v.decode(&decoder)
	return in.Count, err
}

func (v *View[T]) decode(decoder *record.Decoder) error {
	if v == nil {
		return during("decoding a view", errNil)
	}
	return during("decoding a view", decoder.View(&v.d, elemOf(v)))
}

func during(task string, err error) error { return fault.During("strided", task, "", err) }
