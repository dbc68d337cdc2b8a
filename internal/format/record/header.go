// Package record is the binary form of one view. docs/format.md specifies it.
//
//	header | block 0, CRC | block 1, CRC | ... | CRC of the blocks' CRCs, if several
//
// The header, whose length is a multiple of 16:
//
//	 0  magic                      20  u32 stored element size
//	 4  u8 version, u24 length     24  u32 element size in the writer's memory
//	 8  the complement of those    28  u32 length of the element type
//	12  u32 CRC of all below       32  u32 length of the label
//	16  u8 flags, rank, layout,    36  u32 row padding
//	    and compression            40  extents, pitches, axis order, type, label
package record

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/mem"
)

// Magic starts a record.
const Magic = "\x89SVW"

const (
	version = 1
	// PrefixBytes is the part of a header that tells its length.
	PrefixBytes = 12
	// SumBytes is the size of a checksum.
	SumBytes       = 4
	maxHeaderBytes = 1 << 20
	maxPayload     = min(1<<56, math.MaxInt-maxHeaderBytes-math.MaxInt>>16)

	atSum, atFlags, atRank, atLayout, atCompression   = 12, 16, 17, 18, 19
	atStoredSize, atMemorySize, atTypeLen, atLabelLen = 20, 24, 28, 32
	atPad, atExtents                                  = 36, 40

	flagZeroView = 1
)

var le = binary.LittleEndian

// Header is a checked header. It refers to the bytes that it was made from.
type Header struct {
	raw []byte
	Len int // elements
}

// Options are what a container may vary in its records.
type Options struct {
	// Salt ties the checksums to a place in the container.
	Salt uint32
	// Compression is 0, or the width by which blocks are shuffled before Zstandard.
	Compression byte
}

// appendHeader appends the header for a view whose elements will follow in the
// given order.
func appendHeader(b []byte, view *mem.Desc, codec *Codec, order mem.Order, options Options) ([]byte, Header, error) {
	size, _, err := codec.Sizes(view.Rank, view.Label, view.Len)
	if err != nil {
		return b, Header{}, err
	}
	b = slices.Grow(b, size)
	raw := b[len(b) : len(b)+size]
	clear(raw)
	copy(raw, Magic)
	word := version | uint32(size)<<8
	le.PutUint32(raw[4:], word)
	le.PutUint32(raw[8:], ^word)
	raw[atRank], raw[atLayout] = byte(view.Rank), byte(view.Kind())
	if view.IsZero() {
		raw[atFlags] = flagZeroView
	}
	le.PutUint32(raw[atStoredSize:], uint32(codec.Stored.Size))
	le.PutUint32(raw[atMemorySize:], uint32(codec.Pack.Src.Size))
	le.PutUint32(raw[atTypeLen:], uint32(len(codec.descriptor)))
	le.PutUint32(raw[atLabelLen:], uint32(len(view.Label)))
	le.PutUint32(raw[atPad:], uint32(view.Pad))
	for axis, extent := range view.Extents() {
		le.PutUint64(raw[atExtents+8*axis:], uint64(extent))
		le.PutUint64(raw[atExtents+8*(view.Rank+axis):], uint64(view.Pitch[axis]))
		raw[atExtents+16*view.Rank+axis] = order[axis]
	}
	text := raw[atExtents+17*view.Rank:]
	copy(text[copy(text, codec.descriptor):], view.Label)
	seal(raw, options)
	return b[:len(b)+size], Header{raw, view.Len}, nil
}

// Sizes returns those of the header and of the rest, without compression, for a
// view of n elements.
func (c *Codec) Sizes(rank int, label string, n int) (header, body int, err error) {
	if header = headerBytes(rank, len(c.descriptor), len(label)); header > maxHeaderBytes {
		return 0, 0, fault.New(fault.ErrLimit, "a label of %d bytes and an element type of %d make a header larger than %d", len(label), len(c.descriptor), maxHeaderBytes)
	}
	if payload := mem.Mul(n, c.Stored.Size); payload < 0 || payload > maxPayload {
		return 0, 0, fault.New(fault.ErrLimit, "%d elements of %d bytes are too many to store", n, c.Stored.Size)
	}
	return header, bodySize(n, c.Stored.Size), nil
}

func headerBytes(rank, typeLen, labelLen int) int {
	return (atExtents + 17*rank + typeLen + labelLen + 15) &^ 15
}

// HeaderSize returns the length of the header that starts with prefix, which has
// PrefixBytes unless the input ends there.
func HeaderSize(prefix []byte) (int, error) {
	if n := min(len(prefix), len(Magic)); string(prefix[:n]) != Magic[:n] {
		return 0, fault.New(fault.ErrFormat, "not the binary form of a view: it starts with %q", string(prefix[:n]))
	}
	if len(prefix) < PrefixBytes {
		return 0, fault.Short("the start of the header", PrefixBytes, int64(len(prefix)))
	}
	word := le.Uint32(prefix[4:])
	switch size := int(word >> 8); {
	case word != ^le.Uint32(prefix[8:]):
		return 0, fault.New(fault.ErrChecksum, "in the header's version and length")
	case byte(word) != version:
		return 0, fault.Newer("the view", int(byte(word)), version)
	case size > maxHeaderBytes:
		return 0, fault.New(fault.ErrLimit, "a header of %d bytes is larger than %d", size, maxHeaderBytes)
	case size < atExtents:
		return 0, fault.New(fault.ErrFormat, "a header cannot have %d bytes", size)
	default:
		return size, nil
	}
}

// ParseHeader checks the header at the start of data.
func ParseHeader(data []byte, salt uint32) (Header, error) {
	size, err := HeaderSize(data)
	if err != nil {
		return Header{}, err
	}
	if len(data) < size {
		return Header{}, fault.Short("the header", int64(size), int64(len(data)))
	}
	h := Header{raw: data[:size]}
	if crc32.Update(salt, crc32.IEEETable, h.raw[atFlags:]) != h.Sum() {
		return Header{}, fault.New(fault.ErrChecksum, "in the header")
	}
	rank := h.Rank()
	if rank > mem.MaxRank || h.raw[atFlags] > flagZeroView || h.IsZeroView() && rank > 0 || mem.LayoutKind(h.raw[atLayout]) > mem.Stride ||
		size != headerBytes(rank, h.number(atTypeLen), h.number(atLabelLen)) ||
		h.ElemSize() == 0 || h.ElemSize() > MaxElemBytes {
		return Header{}, fault.New(fault.ErrFormat, "the header's rank, flags, layout or sizes are impossible")
	}
	seen, product, empty := 0, 1, h.IsZeroView()
	for axis := range rank {
		seen |= 1 << h.raw[atExtents+16*rank+axis]
		extent := le.Uint64(h.raw[atExtents+8*axis:])
		if product = mem.Mul(product, max(int(extent), 1)); extent > math.MaxInt {
			product = -1
		}
		empty = empty || extent == 0
	}
	if seen != 1<<rank-1 {
		return Header{}, fault.New(fault.ErrFormat, "the header's axis order is no permutation")
	}
	if !empty {
		h.Len = product
	}
	if payload := mem.Mul(h.Len, h.ElemSize()); product < 0 || payload < 0 || payload > maxPayload {
		return Header{}, fault.New(fault.ErrLimit, "the stored extents overflow int")
	}
	return h, nil
}

// number reads a size, which it clamps so that sums of several cannot overflow.
func (h Header) number(at int) int { return int(min(le.Uint32(h.raw[at:]), 1<<28)) }

// Bytes returns the header as it is stored.
func (h Header) Bytes() []byte { return h.raw }

// AppendWith appends the same header with other options.
func (h Header) AppendWith(b []byte, options Options) ([]byte, Header) {
	b = append(b, h.raw...)
	raw := b[len(b)-len(h.raw):]
	seal(raw, options)
	return b, Header{raw, h.Len}
}

func seal(raw []byte, options Options) {
	raw[atCompression] = options.Compression
	le.PutUint32(raw[atSum:], crc32.Update(options.Salt, crc32.IEEETable, raw[atFlags:]))
}

// Sum returns the header's checksum.
func (h Header) Sum() uint32 { return le.Uint32(h.raw[atSum:]) }

// Rank returns the number of axes.
func (h Header) Rank() int { return int(h.raw[atRank]) }

// IsZeroView reports whether the record is that of the zero View.
func (h Header) IsZeroView() bool { return h.raw[atFlags] == flagZeroView }

// Compression returns the Options.Compression that the record was written with.
func (h Header) Compression() int { return int(h.raw[atCompression]) }

// ElemSize returns the size of a stored element.
func (h Header) ElemSize() int { return h.number(atStoredSize) }

// Payload returns the size of all stored elements, before any compression.
func (h Header) Payload() int { return h.Len * h.ElemSize() }

// Order returns the order of the axes in which the elements are stored.
func (h Header) Order() (order mem.Order) {
	copy(order[:h.Rank()], h.raw[atExtents+16*h.Rank():])
	return order
}

func (h Header) extent(axis int) int { return int(le.Uint64(h.raw[atExtents+8*axis:])) }

func (h Header) descriptor() []byte {
	return h.raw[atExtents+17*h.Rank():][:h.number(atTypeLen)]
}

func (h Header) label() []byte {
	return h.raw[atExtents+17*h.Rank()+h.number(atTypeLen):][:h.number(atLabelLen)]
}

// SameType reports whether two records have one type of elements.
func (h Header) SameType(other Header) bool {
	return h.ElemSize() == other.ElemSize() && bytes.Equal(h.descriptor(), other.descriptor())
}

// Type returns the type of the stored elements.
func (h Header) Type() (*mem.Type, error) {
	t, err := parseType(h.descriptor())
	if err == nil && t.Size != h.ElemSize() {
		return nil, fault.New(fault.ErrFormat, "elements of type %s cannot have %d bytes", t, h.ElemSize())
	}
	return t, err
}

// Recoder returns the translation of the stored elements to elem. With nil
// rules their types must be the same, down to the order of fields.
func (h Header) Recoder(elem *mem.Type, rules *flat.Rules) (*flat.Recoder, error) {
	codec, err := CodecFor(elem)
	if err != nil && rules == nil {
		return nil, err
	}
	if err == nil && bytes.Equal(h.descriptor(), codec.descriptor) && h.ElemSize() == codec.Stored.Size {
		return codec.unpack, nil
	}
	stored, err := h.Type()
	if err != nil {
		return nil, err
	}
	if rules == nil {
		return nil, fault.New(fault.ErrType, "the stored elements are %s, not %s", stored, elem)
	}
	return flat.NewRecoder(elem, stored, *rules)
}
