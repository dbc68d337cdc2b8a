package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/x448/float16"

	"github.com/strided/strided/internal/container"
	"github.com/strided/strided/internal/mem"
)

var le = binary.LittleEndian

// part is one real number or bool within an element.
type part struct {
	name   string // such as .Position or .imag; the parts of an array share theirs
	kind   mem.Kind
	offset int
}

// maxParts keeps a list of parts within some tens of MiB.
const maxParts = 1 << 20

func partsOf(t *mem.Type) (parts []part, err error) {
	var add func(t *mem.Type, name string, offset int)
	add = func(t *mem.Type, name string, offset int) {
		switch t.Kind {
		case mem.Array:
			for i := 0; i < t.Len && t.Size > 0 && len(parts) <= maxParts; i++ {
				add(t.Elem, name, offset+i*t.Elem.Size)
			}
		case mem.Struct:
			for _, field := range t.Fields {
				add(field.Type, name+"."+mem.Printable(field.Name), offset+field.Offset)
			}
		case mem.Complex64, mem.Complex128:
			kind := t.Kind - mem.Complex64 + mem.Float32
			parts = append(parts, part{name + ".real", kind, offset}, part{name + ".imag", kind, offset + t.Size/2})
		default:
			parts = append(parts, part{name, t.Number, offset})
		}
	}
	if add(t, "", 0); len(parts) > maxParts {
		return nil, fmt.Errorf("each element has over %d numbers", maxParts)
	}
	return parts, nil
}

// floats returns the part of each element, reusing a slice.
func (p part) floats(out []float64, elements []byte, size int) []float64 {
	out = append(out[:0], make([]float64, len(elements)/size)...)
	each := func(f func(b []byte) float64) {
		for i := range out {
			out[i] = f(elements[i*size+p.offset:])
		}
	}
	switch p.kind {
	case mem.Float64:
		each(func(b []byte) float64 { return math.Float64frombits(le.Uint64(b)) })
	case mem.Float32:
		each(func(b []byte) float64 { return float64(math.Float32frombits(le.Uint32(b))) })
	case mem.Float16:
		each(func(b []byte) float64 { return float64(float16.Frombits(le.Uint16(b)).Float32()) })
	case mem.Bool:
		each(func(b []byte) float64 { return float64(min(b[0], 1)) })
	case mem.Uint8:
		each(func(b []byte) float64 { return float64(b[0]) })
	case mem.Int8:
		each(func(b []byte) float64 { return float64(int8(b[0])) })
	case mem.Uint16:
		each(func(b []byte) float64 { return float64(le.Uint16(b)) })
	case mem.Int16:
		each(func(b []byte) float64 { return float64(int16(le.Uint16(b))) })
	case mem.Uint32:
		each(func(b []byte) float64 { return float64(le.Uint32(b)) })
	case mem.Int32:
		each(func(b []byte) float64 { return float64(int32(le.Uint32(b))) })
	case mem.Uint64:
		each(func(b []byte) float64 { return float64(le.Uint64(b)) })
	default:
		each(func(b []byte) float64 { return float64(int64(le.Uint64(b))) })
	}
	return out
}

// wide reports whether the part is an integer that a float64 may not hold.
func (p part) wide() bool { return p.kind == mem.Int64 || p.kind == mem.Uint64 }

// rank returns a wide part of an element as a number with the same order and differences.
func (p part) rank(element []byte) uint64 {
	if p.kind == mem.Int64 {
		return le.Uint64(element[p.offset:]) ^ 1<<63
	}
	return le.Uint64(element[p.offset:])
}

func (p part) format(element []byte) string { return format(mem.Scalar(p.kind), element[p.offset:]) }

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
