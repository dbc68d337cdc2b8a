package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/x448/float16"

	"github.com/strided/strided/internal/format/container"
	npyfile "github.com/strided/strided/internal/format/npy"
	"github.com/strided/strided/internal/mem"
)

var le = binary.LittleEndian

// part is the real numbers or bools of one name within an element.
type part struct {
	name          string // such as .Position or [2].imag
	kind          mem.Kind
	offset        int
	count, stride int // more than one for an array of them
}

// maxParts keeps a list of parts within some tens of MiB.
const maxParts = 1 << 18

func partsOf(t *mem.Type) (parts []part, err error) {
	var add func(t *mem.Type, name string, offset int)
	add = func(t *mem.Type, name string, offset int) {
		elem, extents := npyfile.Unnest(t)
		switch count := t.Size / max(elem.Size, 1); {
		case count == 0:
		case elem.Kind == mem.Struct && extents != nil:
			for i := 0; i < count && len(parts) <= maxParts; i++ {
				add(elem, fmt.Sprintf("%s[%d]", name, i), offset+i*elem.Size)
			}
		case elem.Kind == mem.Struct:
			for _, field := range t.Fields {
				add(field.Type, name+"."+mem.Printable(field.Name), offset+field.Offset)
			}
		case elem.Kind == mem.Complex64 || elem.Kind == mem.Complex128:
			kind := elem.Kind - mem.Complex64 + mem.Float32
			parts = append(parts, part{name + ".real", kind, offset, count, elem.Size}, part{name + ".imag", kind, offset + elem.Size/2, count, elem.Size})
		default:
			parts = append(parts, part{name, elem.Number, offset, count, elem.Size})
		}
	}
	if add(t, "", 0); len(parts) > maxParts {
		return nil, fmt.Errorf("each element has over %d fields", maxParts)
	}
	return parts, nil
}

// column is a part of some elements: their numbers, in order.
type column struct {
	part
	elements []byte
	size     int       // of an element
	values   []float64 // which round the largest integers
}

// load makes c the column of a part, reusing its memory.
func (c *column) load(p part, elements []byte, size int) {
	n := len(elements) / size * p.count
	*c = column{p, elements, size, slices.Grow(c.values[:0], n)[:n]}
	switch p.kind {
	case mem.Float64:
		c.each(func(b []byte) float64 { return math.Float64frombits(le.Uint64(b)) })
	case mem.Float32:
		c.each(func(b []byte) float64 { return float64(math.Float32frombits(le.Uint32(b))) })
	case mem.Float16:
		c.each(func(b []byte) float64 { return float64(float16.Frombits(le.Uint16(b)).Float32()) })
	case mem.Bool:
		c.each(func(b []byte) float64 { return float64(min(b[0], 1)) })
	case mem.Uint8:
		c.each(func(b []byte) float64 { return float64(b[0]) })
	case mem.Int8:
		c.each(func(b []byte) float64 { return float64(int8(b[0])) })
	case mem.Uint16:
		c.each(func(b []byte) float64 { return float64(le.Uint16(b)) })
	case mem.Int16:
		c.each(func(b []byte) float64 { return float64(int16(le.Uint16(b))) })
	case mem.Uint32:
		c.each(func(b []byte) float64 { return float64(le.Uint32(b)) })
	case mem.Int32:
		c.each(func(b []byte) float64 { return float64(int32(le.Uint32(b))) })
	case mem.Uint64:
		c.each(func(b []byte) float64 { return float64(le.Uint64(b)) })
	default:
		c.each(func(b []byte) float64 { return float64(int64(le.Uint64(b))) })
	}
}

func (c *column) each(f func(number []byte) float64) {
	mem.Inlined(func() bool {
		at, k := c.offset, 0
		for i := range c.values {
			c.values[i] = f(c.elements[at:])
			if at, k = at+c.stride, k+1; k == c.count {
				at, k = at+c.size-k*c.stride, 0
			}
		}
		return true
	})
}

func (c *column) bytes(i int) []byte {
	return c.elements[i/c.count*c.size+c.offset+i%c.count*c.stride:]
}

// rounded reports whether values may not hold number i exactly.
func (c *column) rounded(i int) bool {
	return (c.kind == mem.Int64 || c.kind == mem.Uint64) && math.Abs(c.values[i]) >= 1<<53
}

// exact returns number i, which must not be NaN.
func (c *column) exact(i int) *big.Float {
	x := new(big.Float).SetPrec(128)
	switch c.kind {
	case mem.Int64:
		return x.SetInt64(int64(le.Uint64(c.bytes(i))))
	case mem.Uint64:
		return x.SetUint64(le.Uint64(c.bytes(i)))
	}
	return x.SetFloat64(c.values[i])
}

func (c *column) format(i int) string { return format(mem.Scalar(c.kind), c.bytes(i)) }

// format prints an element as fmt does.
func format(t *mem.Type, element []byte) string {
	var texts []string
	switch t.Kind {
	case mem.Array:
		for i := 0; i < t.Len && t.Size > 0; i++ {
			texts = append(texts, format(t.Elem, element[i*t.Elem.Size:]))
		}
		return "[" + strings.Join(texts, " ") + "]"
	case mem.Struct:
		for _, field := range t.Fields {
			texts = append(texts, format(field.Type, element[field.Offset:]))
		}
		return "{" + strings.Join(texts, " ") + "}"
	case mem.Float16:
		return fmt.Sprint(float16.Frombits(le.Uint16(element)).Float32())
	}
	return string(container.AppendScalar(nil, t.Kind, element))
}
