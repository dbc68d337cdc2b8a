package record

import (
	"slices"
	"unsafe"

	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/format/pipeline"
	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
)

// Output is a record that is ready to be written.
type Output struct {
	Header
	Array flat.Array
}

// BeginView appends a view's header to b.
func BeginView(b []byte, view *mem.Desc, elem *mem.Type, options Options) ([]byte, Output, error) {
	codec, err := CodecFor(elem)
	if err != nil {
		return b, Output{}, err
	}
	order := view.Order()
	b, h, err := appendHeader(b, view, codec, order, options)
	return b, Output{h, flat.OfView(view, order, codec.Pack)}, err
}

// AppendView appends a whole record.
func AppendView(b []byte, view *mem.Desc, elem *mem.Type) ([]byte, error) {
	b, out, err := BeginView(b, borrow(view), elem, Options{})
	if err != nil {
		return b, err
	}
	return out.Append(b), nil
}

// borrow lets the caller's view stay on the stack while it is coded in memory. A
// view of one block is coded on this goroutine, by values on this stack; one of
// more is copied, for other threads to use. Stored elements are at most twice the
// size of those in memory.
func borrow(view *mem.Desc) *mem.Desc {
	if view.Bytes() > flat.BlockBytes/2 {
		return new(*view)
	}
	return kernel.Unescaped(view)
}

// BeginRun appends to b the header of n elements that follow each other from start.
func BeginRun(b []byte, start unsafe.Pointer, n int, elem *mem.Type, options Options) ([]byte, Output, error) {
	codec, err := CodecFor(elem)
	if err != nil {
		return b, Output{}, err
	}
	shape := mem.Row(elem, nil, n)
	b, h, err := appendHeader(b, &shape, codec, mem.Order{}, options)
	return b, Output{h, flat.OfRun(start, codec.Pack)}, err
}

// BeginChunks appends to b the header of a Dynamic's elements.
func BeginChunks(b []byte, c *mem.Chunked, elem *mem.Type, options Options) ([]byte, Output, error) {
	b, out, err := BeginRun(b, nil, c.Len, elem, options)
	return b, Output{out.Header, flat.OfChunks(c, out.Array.Recoder)}, err
}

// Append appends all that follows the header.
func (o *Output) Append(b []byte) []byte {
	size := o.BodySize()
	if len(b) < flat.BlockBytes && size > max(cap(b)-len(b), flat.BlockBytes) {
		b = append(mem.BytesAt(mem.Uncleared(len(b)+size), len(b)+size)[:0], b...)
	}
	b = slices.Grow(b, size)
	body := b[len(b) : len(b)+size]
	switch o.Blocks() {
	case 0:
	case 1:
		o.packBlock(body, 0)
	default:
		shared := *o
		var plan pipeline.Plan
		plan.Add(0, o.Cut(), 0)
		plan.Each(func(_, k int) { shared.packBlock(body, k) })
		le.PutUint32(body[size-SumBytes:], uint32(o.chain(body)))
	}
	return b[:len(b)+size]
}

func (o *Output) packBlock(body []byte, k int) {
	offset, size := o.BlockSpan(k)
	lo, hi := o.Cut().Block(k)
	stored := body[offset : offset+size]
	o.Array.Pack(stored, lo, hi)
	le.PutUint32(body[offset+size:], o.BlockSum(k, stored))
}

// chain returns the Chain of the checksums in an uncompressed body.
func (h Header) chain(body []byte) Chain {
	chain := Chain(h.Sum())
	for k := range h.Blocks() {
		offset, size := h.BlockSpan(k)
		chain.Add(le.Uint32(body[offset+size:]))
	}
	return chain
}
