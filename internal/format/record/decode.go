package record

import (
	"bytes"
	"io"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/format/pipeline"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/walk"
)

// Decoder reads one uncompressed record, from memory or from a stream.
type Decoder struct {
	Header
	recoder   *flat.Recoder
	data      []byte // what is left, if there is no stream
	stream    *flat.Input
	bodyStart int64 // in the stream
}

// FromBytes returns a decoder that verifies all of data before it writes.
func FromBytes(data []byte) Decoder { return Decoder{data: data} }

// FromStream returns a decoder that verifies each block before it writes that.
func FromStream(in *flat.Input) Decoder { return Decoder{stream: in} }

// take returns the next n bytes, or fewer at the end of the input.
func (d *Decoder) take(n int) ([]byte, error) {
	if d.stream == nil {
		taken := d.data[:min(n, len(d.data))]
		d.data = d.data[len(taken):]
		return taken, nil
	}
	taken, start := make([]byte, n), d.stream.Count
	switch err := d.stream.ReadFull(taken); {
	case err != io.ErrUnexpectedEOF: //nolint:errorlint // ReadFull returns this very value
		return taken, err
	case d.stream.Count == 0:
		return nil, io.EOF
	}
	return taken[:d.stream.Count-start], nil
}

func (d *Decoder) readHeader(salt uint32) (err error) {
	if d.stream == nil {
		d.Header, err = ParseHeader(d.data, salt)
		d.data = d.data[len(d.raw):]
		return err
	}
	prefix, err := d.take(PrefixBytes)
	if err != nil {
		return err
	}
	size, err := HeaderSize(prefix)
	if err != nil {
		return err
	}
	rest, err := d.take(size - PrefixBytes)
	if err != nil {
		return err
	}
	d.bodyStart = d.stream.Count
	d.Header, err = ParseHeader(append(prefix, rest...), salt)
	return err
}

// begin reads the header, and checks that it is for elements of type elem.
func (d *Decoder) begin(elem *mem.Type, salt uint32) (err error) {
	if err := d.readHeader(salt); err != nil {
		return err
	}
	if d.Compression() != 0 {
		return fault.New(fault.ErrFormat, "a compressed record belongs in a checkpoint")
	}
	d.recoder, err = d.Recoder(elem, nil)
	return err
}

// View decodes into view, which is allocated if it is zero.
func (d *Decoder) View(view *mem.Desc, elem *mem.Type) error {
	if err := d.begin(elem, 0); err != nil {
		return err
	}
	if view.IsZero() {
		return d.freshView(view, elem)
	}
	if err := d.Fits(view); err != nil {
		return err
	}
	walk.MustBeWritable("decoding", view)
	if err := d.secure(0); err != nil {
		return err
	}
	if lowest, input := uintptr(view.Lowest()), uintptr(mem.Start(d.data)); lowest-input < uintptr(len(d.data)) || input-lowest < uintptr(view.Span()) {
		d.data = bytes.Clone(d.data)
	}
	array := flat.OfView(borrow(view), d.Order(), d.recoder)
	return d.fill(&array)
}

func (d *Decoder) freshView(view *mem.Desc, elem *mem.Type) error {
	// The input must justify the elements before their pitches are examined.
	if err := d.secure(d.Payload()); err != nil {
		return err
	}
	var fresh mem.Desc
	if err := d.Fresh(&fresh, elem); err != nil {
		return err
	}
	if d.stream != nil {
		if err := d.secure(fresh.Span()); err != nil {
			return err
		}
	}
	Allocate(&fresh, d.recoder)
	array := flat.OfView(&fresh, d.Order(), d.recoder)
	if err := d.fill(&array); err != nil {
		return err
	}
	*view = fresh
	return nil
}

// secure does all that can be done before allocating some memory and writing.
func (d *Decoder) secure(memory int) error {
	size := d.BodySize()
	switch {
	case d.stream != nil:
		return d.explain(d.stream.Justify(int64(memory), int64(size)))
	case len(d.data) < size:
		return d.Short(int64(len(d.data)))
	case len(d.data) > size:
		return fault.New(fault.ErrFormat, "%d bytes follow the record", len(d.data)-size)
	case d.Blocks() == 0:
		return nil
	case d.Blocks() == 1:
		stored, err := d.verified(0)
		if err != nil {
			return err
		}
		return d.recoder.Check(stored)
	}
	shared := *d
	fetch := func(_ *pipeline.Room, _, k int) ([]byte, error) { return shared.verified(k) }
	if err := pipeline.Read(d.Cut(), pipeline.Target{Array: flat.Array{Recoder: d.recoder}}, fetch, false); err != nil {
		return err
	}
	return d.chain(d.data).Check(d.data[size-SumBytes:])
}

// Short returns the error for an uncompressed body of too few bytes.
func (h Header) Short(have int64) error {
	return fault.New(fault.ErrTruncated, "the header promises %d bytes of elements (%d with checksums), but %d follow", h.Payload(), h.BodySize(), have)
}

func (d *Decoder) explain(err error) error {
	if err == io.ErrUnexpectedEOF { //nolint:errorlint // Input returns this very value
		return d.Short(d.stream.Count - d.bodyStart)
	}
	return err
}

// verified returns block k of the data.
func (d *Decoder) verified(k int) ([]byte, error) {
	offset, size := d.BlockSpan(k)
	stored := d.data[offset : offset+size]
	return stored, d.CheckBlock(k, stored, d.data[offset+size:])
}

// fill writes the elements, after secure. A single block bypasses the pipeline, so
// that it allocates nothing and its view may be on the stack.
func (d *Decoder) fill(array *flat.Array) error {
	switch {
	case d.Len == 0:
	case d.stream != nil:
		return d.explain(d.fillFromStream(pipeline.Target{Array: *array, Write: true}))
	case d.Blocks() == 1:
		array.Unpack(d.data[:d.Payload()], 0, d.Len)
	default:
		h, data := d.Header, d.data
		return pipeline.Read(h.Cut(), pipeline.Target{Array: *array, Write: true}, func(_ *pipeline.Room, _, k int) ([]byte, error) {
			offset, size := h.BlockSpan(k)
			return data[offset : offset+size], nil
		}, false)
	}
	return nil
}

func (d *Decoder) fillFromStream(target pipeline.Target) error {
	h, in := d.Header, d.stream
	buffer := flat.GetBuffer(h.Cut().BlockBytes(0) + SumBytes)
	defer buffer.Release()
	if h.Blocks() == 1 {
		stored, _, err := h.readBlock(in, 0, buffer)
		if err != nil {
			return err
		}
		return target.Receive(stored, 0, h.Len)
	}
	chain := Chain(h.Sum())
	err := pipeline.Read(h.Cut(), target, func(_ *pipeline.Room, _, k int) ([]byte, error) {
		stored, sum, err := h.readBlock(in, k, buffer)
		chain.Add(sum)
		return stored, err
	}, true)
	if err != nil {
		return err
	}
	trailer := buffer.Hold(SumBytes)
	if err := in.ReadFull(trailer); err != nil {
		return err
	}
	return chain.Check(trailer)
}

// readBlock returns block k, which is the next in a stream, verified and with its sum.
func (h Header) readBlock(in *flat.Input, k int, buffer *flat.Buffer) (stored []byte, sum uint32, err error) {
	size := h.Cut().BlockBytes(k)
	both := buffer.Hold(size + SumBytes)
	if err := in.ReadFull(both); err != nil {
		return nil, 0, err
	}
	return both[:size], le.Uint32(both[size:]), h.CheckBlock(k, both[:size], both[size:])
}
