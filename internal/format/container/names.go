package container

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/strided/strided/internal/mem"
)

// AppendField extends a path, such as Grid, to Grid.U.
func AppendField(path []byte, field string) []byte {
	if len(path) > 0 {
		path = append(path, '.')
	}
	return append(path, field...)
}

// appendKey writes a string key as a field, unless that would be ambiguous.
func appendKey(path []byte, key string) []byte {
	if key == "" || strings.ContainsAny(key, `.[]"`) {
		return append(strconv.AppendQuote(append(path, '['), key), ']')
	}
	return AppendField(path, key)
}

func appendIndex(path []byte, prefix string, i int) []byte {
	return append(strconv.AppendInt(append(append(path, '['), prefix...), int64(i), 10), ']')
}

// AppendScalar prints a little-endian bool or number as fmt does.
func AppendScalar(text []byte, kind mem.Kind, data []byte) []byte {
	var word [8]byte
	copy(word[:], data[:kind.Size()])
	bits, spare := le.Uint64(word[:]), 64-8*kind.Size()
	switch kind {
	case mem.Bool:
		return strconv.AppendBool(text, bits != 0)
	case mem.Int8, mem.Int16, mem.Int32, mem.Int64, mem.Int:
		return strconv.AppendInt(text, int64(bits)<<spare>>spare, 10)
	case mem.Float32:
		return fmt.Append(text, math.Float32frombits(uint32(bits)))
	case mem.Float64:
		return fmt.Append(text, math.Float64frombits(bits))
	case mem.Complex64:
		return fmt.Append(text, complex(math.Float32frombits(uint32(bits)), math.Float32frombits(uint32(bits>>32))))
	case mem.Complex128:
		return fmt.Append(text, complex(math.Float64frombits(bits), math.Float64frombits(le.Uint64(data[8:]))))
	}
	return strconv.AppendUint(text, bits, 10)
}

// AppendMarshalled prints a Time or a Binary, so that no two look alike.
func AppendMarshalled(text []byte, t *Type, data []byte, zone Zone) []byte {
	moment, err := ParseTime(data)
	if t.Kind != Time && t.Name != "Time" || err != nil {
		return hex.AppendEncode(append(text, "0x"...), data)
	}
	text = moment.AppendFormat(text, "2006-01-02T15:04:05.999999999")
	switch _, offset := moment.Zone(); {
	case moment.Location() == time.UTC:
		text = append(text, 'Z')
	case offset%60 == 0:
		text = moment.AppendFormat(text, "-07:00")
	default:
		text = moment.AppendFormat(text, "-07:00:00")
	}
	switch zone.Rule {
	case NamedZone:
		text = append(text, " in "+mem.Printable(zone.Name)...)
	case FixedZone:
		text = fmt.Appendf(text, " %q", zone.Name)
	}
	return text
}

// find returns the name of the last value that matches before it is done.
// It works on a manifest that is cut short too.
func (m *Manifest) find(match func(v *Value) (matches, done bool)) string {
	cursor, name := m.Start(), []byte(nil)
	w := Walker{Cursor: &cursor, Names: true}
	w.Visit = func(v *Value) {
		matches, done := match(v)
		if matches {
			const longest = 200
			if name = append(name[:0], v.Name[:min(len(v.Name), longest)]...); len(v.Name) > longest {
				name = append(name, "..."...)
			}
		}
		if done {
			cursor.Err = errFound
		}
	}
	w.Walk(0, 0)
	return string(name)
}

var errFound = errors.New("found")

// NameAt returns the name of the value that starts at an offset and a depth.
func (m *Manifest) NameAt(offset, depth int) string {
	return m.find(func(v *Value) (bool, bool) {
		return v.Offset == offset, v.Offset > offset || v.Offset == offset && v.Depth >= depth
	})
}

// NameOfObject returns the name under which an object first appears.
func (m *Manifest) NameOfObject(object int) string {
	return m.find(func(v *Value) (bool, bool) { return v.Object == object, v.Object == object })
}

// NameOfRecord returns the name of the value that a record belongs to.
func (m *Manifest) NameOfRecord(record int) string {
	return m.find(func(v *Value) (bool, bool) { return v.Record == record, v.Record == record })
}

// PlaceOf returns where the outermost value with a name starts.
func (m *Manifest) PlaceOf(name string) (place Place, found bool) {
	m.find(func(v *Value) (bool, bool) {
		place, found = v.Place, string(v.Name) == name && !v.InName
		return false, found
	})
	return place, found
}

// Describe spells a name for a message.
func Describe(name string) string {
	if name == "" {
		return "the state"
	}
	return mem.Printable(name)
}

// In says which entry an error is about, if there is one.
func In(name string, err error) error {
	if name == "" || err == nil {
		return err
	}
	return fmt.Errorf("%s: %w", Describe(name), err)
}
