// Package npy is NumPy's .npy and .npz formats, without Go types.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/mem"
)

// Magic starts a .npy file.
const Magic = "\x93NUMPY"

const maxHeaderBytes = 1 << 20

// Rules is how stored elements may differ from those they are read as.
var Rules = flat.Rules{Widen: true, WidenBools: true, WidenHalves: func(dst []float32, src []uint16) {
	for i, bits := range src {
		dst[i] = float16.Frombits(bits).Float32()
	}
}}

// Header describes an array.
type Header struct {
	Elem    *mem.Type // as it is stored; no array
	Extents []int     // perhaps more than a view can have
	Fortran bool
	Len     int
	Size    int // of the header
}

// Payload returns the size of the elements.
func (h *Header) Payload() int { return h.Len * h.Elem.Size }

// Layout returns Right or Left.
func (h *Header) Layout() mem.LayoutKind {
	if h.Fortran {
		return mem.Left
	}
	return mem.Right
}

// Short returns the error for an array that is followed by too few bytes.
func (h *Header) Short(have int64) error {
	return fault.New(fault.ErrTruncated, "the header promises %d bytes of elements, but %d follow", h.Payload(), have)
}

// ReadHeader reads up to the first element. It returns io.EOF if r is empty.
func ReadHeader(r io.Reader) (*Header, error) {
	size := 0
	next := func(n int) ([]byte, error) {
		b := make([]byte, n)
		got, err := io.ReadFull(r, b)
		if size += got; errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) && size > 0 {
			err = fault.Short("the header", int64(size-got+n), int64(size))
		}
		return b[:got], err
	}
	start, err := next(len(Magic) + 2)
	if n := min(len(start), len(Magic)); string(start[:n]) != Magic[:n] {
		return nil, notNpy(start)
	}
	if err != nil {
		return nil, err
	}
	major := int(start[6])
	if major < 1 || major > 3 || start[7] != 0 {
		return nil, fault.New(fault.ErrVersion, "the file has .npy version %d.%d, and this library reads 1.0 to 3.0", major, start[7])
	}
	length, err := next(2 * min(major, 2))
	if err != nil {
		return nil, err
	}
	n := binary.LittleEndian.Uint32(append(length, 0, 0))
	if n > maxHeaderBytes {
		return nil, fault.New(fault.ErrLimit, "a header of %d bytes is larger than %d", n, maxHeaderBytes)
	}
	text, err := next(int(n))
	if err != nil {
		return nil, err
	}
	if major < 3 {
		text = fromLatin1(text)
	}
	h, err := parseHeader(string(text))
	if err != nil {
		return nil, err
	}
	h.Size = size
	return h, nil
}

func notNpy(start []byte) error {
	hint := ""
	if strings.HasPrefix(string(start), ZipMagic) {
		hint = ", as a .npz archive does"
	} else if start[0] == 0x80 {
		hint = ", as a Python pickle does"
	}
	return fault.New(fault.ErrFormat, "not a .npy file: it starts with %q%s", start, hint)
}

func fromLatin1(text []byte) []byte {
	runes := make([]rune, len(text))
	for i, b := range text {
		runes[i] = rune(b)
	}
	return []byte(string(runes))
}

func parseHeader(text string) (*Header, error) {
	value, err := parseLiteral(text)
	if err != nil {
		return nil, err
	}
	fields, _ := value.(dict)
	elem, err := parseType(fields["descr"])
	if err != nil {
		return nil, err
	}
	h := new(Header)
	if h.Extents, err = parseShape(fields["shape"]); err != nil {
		return nil, err
	}
	var isBool bool
	if h.Fortran, isBool = fields["fortran_order"].(bool); !isBool {
		return nil, malformed("fortran_order")
	}
	if len(fields) != 3 {
		return nil, fault.New(fault.ErrFormat, "the header has keys beyond descr, fortran_order and shape")
	}
	elem, inner := Unnest(elem)
	if h.Elem, h.Extents = elem, append(h.Extents, inner...); inner != nil && h.Fortran {
		return nil, malformed("descr")
	}
	if !hasData(elem) {
		return nil, fault.New(fault.ErrType, "the array's elements hold no data")
	}
	h.Len = 1
	for _, n := range h.Extents {
		h.Len = mem.Mul(h.Len, max(n, 1))
	}
	if mem.Add(mem.Mul(h.Len, elem.Size), 2*maxHeaderBytes) < 0 {
		return nil, fault.New(fault.ErrLimit, "shape %s of %d-byte elements overflows int", formatShape(h.Extents), elem.Size)
	}
	if slices.Contains(h.Extents, 0) {
		h.Len = 0
	}
	return h, nil
}

// hasData reports whether a type is more than padding.
func hasData(t *mem.Type) bool {
	switch t.Kind {
	case mem.Array:
		return t.Len > 0 && hasData(t.Elem)
	case mem.Struct:
		return slices.ContainsFunc(t.Fields, func(f mem.Field) bool { return hasData(f.Type) })
	}
	return true
}

// Shape describes in d the array with elements of a type, which stand for its last
// folded axes, without gaps or memory.
func (h *Header) Shape(d *mem.Desc, elem *mem.Type, folded int) error {
	if rank := len(h.Extents) - folded; rank > mem.MaxRank {
		return fault.New(fault.ErrLimit, "the array has rank %d, with shape %s, and views have at most %d", len(h.Extents), formatShape(h.Extents), mem.MaxRank)
	}
	*d = mem.Desc{Elem: elem}
	err := d.SetExtents(h.Extents[:len(h.Extents)-folded])
	if err == nil {
		err = d.Lay(mem.NewLayout(h.Layout(), 0))
	}
	if err != nil {
		return fault.New(fault.ErrLimit, "%v", err)
	}
	return nil
}

// OrderFor returns the order in which NumPy would save an array: Fortran's if it is
// contiguous only in that and its elements are no arrays, and otherwise C's.
func OrderFor(array *mem.Desc) (order mem.Order, fortran bool) {
	right, left := mem.OrderOf(mem.Right, array.Rank), mem.OrderOf(mem.Left, array.Rank)
	if array.Elem.Kind != mem.Array && !array.Contiguous(right) && array.Contiguous(left) {
		return left, true
	}
	return right, false
}

// FormatHeader returns the header that NumPy writes for little-endian elements
// without padding. Those that are arrays become further axes, so they must not be
// in Fortran order.
func FormatHeader(stored *mem.Type, extents []int, fortran bool) []byte {
	const align, growthDigits = 64, 21
	elem, inner := Unnest(stored)
	extents = slices.Concat(extents, inner)
	order, growing := "False", 0
	if fortran {
		order, growing = "True", len(extents)-1
	}
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }", formatType(elem), order, formatShape(extents))
	if len(extents) > 0 { // room for the slowest axis to grow in place
		text += strings.Repeat(" ", growthDigits-len(strconv.Itoa(extents[growing])))
	}
	major, encoded := 1, []byte{}
	for _, r := range text {
		if encoded = append(encoded, byte(r)); r > 0xff {
			major, encoded = 3, []byte(text)
			break
		}
	}
	padded := func() int { return len(encoded) + 1 + align - (len(Magic)+2+2*min(major, 2)+len(encoded)+1)%align }
	if major == 1 && padded() > 0xffff {
		major = 2
	}
	header := binary.LittleEndian.AppendUint32(append([]byte(Magic), byte(major), 0), uint32(padded()))
	header = append(header[:len(Magic)+2+2*min(major, 2)], encoded...)
	return append(append(header, strings.Repeat(" ", padded()-len(encoded)-1)...), '\n')
}
