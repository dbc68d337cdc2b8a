package npy

import (
	"fmt"
	"math"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
)

// codes gives each kind's code as NumPy writes it, and its one-letter code.
var codes = [mem.Kinds][2]string{
	mem.Bool: {"b1", "?"}, mem.Float16: {"f2", "e"},
	mem.Int8: {"i1", "b"}, mem.Int16: {"i2", "h"}, mem.Int32: {"i4", "i"}, mem.Int64: {"i8", "q"},
	mem.Uint8: {"u1", "B"}, mem.Uint16: {"u2", "H"}, mem.Uint32: {"u4", "I"}, mem.Uint64: {"u8", "Q"},
	mem.Float32: {"f4", "f"}, mem.Float64: {"f8", "d"}, mem.Complex64: {"c8", "F"}, mem.Complex128: {"c16", "D"},
}

// foreign says what the types hold that views cannot, by their first letter.
var foreign = map[byte]string{
	'O': "pickled Python objects", 'S': "strings", 'a': "strings", 'U': "strings", 'T': "strings", 'V': "raw bytes",
	'M': "dates", 'm': "time spans", 'f': "floats of extended precision", 'g': "floats of extended precision",
	'c': "complex numbers of extended precision", 'G': "complex numbers of extended precision",
}

// parseType reads a descr.
func parseType(descr literal) (t *mem.Type, err error) {
	switch descr := descr.(type) {
	case string:
		return parseScalar(descr)
	case list:
		t, err = parseFields(descr)
	case tuple:
		if len(descr) != 2 {
			return nil, malformed("descr")
		}
		t, err = parseSubarray(descr[0], descr[1])
	default:
		return nil, malformed("descr")
	}
	if err == nil && (t.Size < 0 || t.Size > record.MaxElemBytes) {
		return nil, fault.New(fault.ErrLimit, "an element is larger than %d bytes", record.MaxElemBytes)
	}
	return t, err
}

func malformed(what string) error {
	return fault.New(fault.ErrFormat, "the header's %s is missing or malformed", what)
}

func parseScalar(descr string) (*mem.Type, error) {
	code := strings.TrimLeft(descr, "<>|=")
	for kind, spellings := range codes {
		if kind := mem.Kind(kind); spellings[0] != "" && (code == spellings[0] || code == spellings[1] || code == kind.String()) {
			t := mem.Scalar(kind)
			t.BigEndian = descr[0] == '>' || descr[0] != '<' && cpu.IsBigEndian
			return t, nil
		}
	}
	if code != "" && foreign[code[0]] != "" {
		return nil, fault.New(fault.ErrType, "the array holds %s (%.40q), and views hold only bool and numbers", foreign[code[0]], descr)
	}
	return nil, fault.New(fault.ErrType, "the array has the unknown type %.40q", descr)
}

func parseSubarray(descr, shape literal) (*mem.Type, error) {
	t, err := parseType(descr)
	if err != nil {
		return nil, err
	}
	extents, err := parseShape(shape)
	return nest(t, extents), err
}

// nest returns arrays of arrays of elem, the last extent innermost.
func nest(elem *mem.Type, extents []int) *mem.Type {
	for i := len(extents) - 1; i >= 0; i-- {
		elem = mem.ArrayOf(extents[i], elem)
	}
	return elem
}

func parseFields(fields list) (*mem.Type, error) {
	t, names := &mem.Type{Kind: mem.Struct, Align: 1}, map[string]bool{}
	for _, item := range fields {
		field := sequence(item)
		if len(field) < 2 || len(field) > 3 {
			return nil, malformed("list of fields")
		}
		name, named := field[0].(string)
		if titled := sequence(field[0]); len(titled) == 2 {
			name, named = titled[1].(string)
		}
		padding := 0
		if code, _ := field[1].(string); name == "" && named && len(field) == 2 {
			if n, _ := fmt.Sscanf(strings.TrimLeft(code, "<>|="), "V%d", &padding); n == 1 {
				t.Size = mem.Add(t.Size, padding)
				continue
			}
		}
		if !named || names[name] {
			return nil, malformed("list of fields")
		}
		part, err := parseSubarray(field[1], append(field[2:], tuple{})[0])
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", mem.Printable(name), err)
		}
		names[name] = true
		t.Append(name, part)
	}
	return t, nil
}

func sequence(value literal) []literal {
	if items, isList := value.(list); isList {
		return items
	}
	items, _ := value.(tuple)
	return items
}

// maxAxes is NumPy's own limit.
const maxAxes = 64

func parseShape(shape literal) ([]int, error) {
	switch shape.(type) {
	case int64:
		shape = tuple{shape}
	case tuple, list:
	default:
		return nil, malformed("shape")
	}
	extents := []int{}
	for _, item := range sequence(shape) {
		switch n, isNumber := item.(int64); {
		case !isNumber || n < 0 || len(extents) == maxAxes:
			return nil, malformed("shape")
		case n >= math.MaxInt:
			return nil, fault.New(fault.ErrLimit, "an extent in the header overflows int")
		default:
			extents = append(extents, int(n))
		}
	}
	return extents, nil
}

// Unnest returns what nested arrays are made of, and their extents.
func Unnest(t *mem.Type) (elem *mem.Type, extents []int) {
	for ; t.Kind == mem.Array; t = t.Elem {
		extents = append(extents, t.Len)
	}
	return t, extents
}

// formatType spells a little-endian type without padding, which is no array.
func formatType(t *mem.Type) string {
	switch {
	case t.Kind == mem.Struct:
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			elem, extents := Unnest(field.Type)
			if fields[i] = "(" + quote(field.Name) + ", " + formatType(elem); extents != nil {
				fields[i] += ", " + formatShape(extents)
			}
			fields[i] += ")"
		}
		return "[" + strings.Join(fields, ", ") + "]"
	case t.Size == 1:
		return "'|" + codes[t.Number][0] + "'"
	}
	return "'<" + codes[t.Number][0] + "'"
}

func formatShape(extents []int) string {
	items := strings.ReplaceAll(strings.Trim(mem.List(extents), "[]"), " ", ", ")
	if len(extents) == 1 {
		items += ","
	}
	return "(" + items + ")"
}
