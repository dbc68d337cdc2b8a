package record

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/mem"
)

// Limits on element types.
const (
	MaxElemBytes = 64 << 20
	maxTypeDepth = 64
)

// Codec is how the elements of one type are stored.
type Codec struct {
	Stored     *mem.Type // little-endian, without padding
	Pack       *flat.Recoder
	unpack     *flat.Recoder
	descriptor []byte
	err        error
}

// CodecFor returns the codec of an element type, or an error that names the type.
func CodecFor(elem *mem.Type) (*Codec, error) {
	c, ok := elem.Stored.Load().(*Codec)
	if !ok {
		c = new(Codec)
		if err := c.init(elem); err != nil {
			c.err = fault.New(fault.ErrType, "elements of type %s cannot be stored: %v", elem, err)
		}
		elem.Stored.Store(c)
	}
	return c, c.err
}

func (c *Codec) init(elem *mem.Type) (err error) {
	if !isNumeric(elem) {
		return errors.New("only bool, numbers, and arrays and structs of those can")
	}
	if elem.Size > MaxElemBytes {
		return fmt.Errorf("they are larger than %d bytes", MaxElemBytes)
	}
	if !holdsData(elem) {
		return c.initBlank(elem)
	}
	c.descriptor = appendType(nil, elem)
	if c.Stored, err = parseType(c.descriptor); err != nil {
		return err
	}
	if c.Pack, err = flat.NewRecoder(c.Stored, elem, flat.Rules{}); err != nil {
		return err
	}
	c.unpack, err = flat.NewRecoder(elem, c.Stored, flat.Rules{})
	return err
}

// initBlank is init for elements whose data a checkpoint skips, such as locks. Each is stored
// as a zero byte, since a record has no elements without size.
func (c *Codec) initBlank(elem *mem.Type) error {
	if elem.Go == nil || !holdsData(mem.TypeOf(elem.Go)) {
		return errors.New("no part of them holds data to store")
	}
	c.Stored = &mem.Type{Kind: mem.Struct, Align: 1}
	c.Stored.Append("_", mem.Scalar(mem.Uint8))
	c.descriptor = appendType(nil, c.Stored)
	c.Pack, c.unpack = flat.Zeroing(c.Stored, elem), &flat.Recoder{Dst: elem, Src: c.Stored}
	return nil
}

// isNumeric reports whether all the parts that t lists are made of numbers.
func isNumeric(t *mem.Type) bool {
	if t.Kind == mem.Array {
		return isNumeric(t.Elem)
	}
	return t.Kind != mem.Opaque && !slices.ContainsFunc(t.Fields, func(f mem.Field) bool { return !isNumeric(f.Type) })
}

// holdsData reports whether the parts that t lists include a number.
func holdsData(t *mem.Type) bool {
	if t.Kind == mem.Array {
		return t.Len > 0 && holdsData(t.Elem)
	}
	return t.Kind != mem.Struct || slices.ContainsFunc(t.Fields, func(f mem.Field) bool { return holdsData(f.Type) })
}

func appendType(b []byte, t *mem.Type) []byte {
	b = append(b, byte(t.Kind))
	switch t.Kind {
	case mem.Array:
		b = appendType(binary.LittleEndian.AppendUint32(b, uint32(t.Len)), t.Elem)
	case mem.Struct:
		b = binary.LittleEndian.AppendUint32(b, uint32(len(t.Fields)))
		for _, field := range t.Fields {
			b = binary.LittleEndian.AppendUint32(b, uint32(len(field.Name)))
			b = appendType(append(b, field.Name...), field.Type)
		}
	}
	return b
}

func parseType(descriptor []byte) (*mem.Type, error) {
	p := typeParser{rest: descriptor}
	t := p.parse(0)
	switch {
	case p.err != nil:
		return nil, p.err
	case len(p.rest) > 0 || t.Size == 0:
		return nil, fault.New(fault.ErrFormat, "the element type holds no data, or has bytes to spare")
	}
	return t, nil
}

type typeParser struct {
	rest []byte
	err  error
}

func (p *typeParser) fail(class error, format string, args ...any) {
	if p.err == nil {
		p.err = fault.New(class, format, args...)
	}
}

func (p *typeParser) take(n int) []byte {
	if n > len(p.rest) {
		p.fail(fault.ErrFormat, "the element type ends early")
		return make([]byte, min(n, 4))
	}
	taken := p.rest[:n]
	p.rest = p.rest[n:]
	return taken
}

func (p *typeParser) count() int {
	return int(min(binary.LittleEndian.Uint32(p.take(4)), MaxElemBytes+1))
}

func (p *typeParser) parse(depth int) *mem.Type {
	t := &mem.Type{Kind: mem.Kind(p.take(1)[0]), Align: 1}
	switch {
	case depth > maxTypeDepth:
		p.fail(fault.ErrLimit, "the element type nests deeper than %d", maxTypeDepth)
	case t.Kind == mem.Opaque || t.Kind > mem.Struct:
		p.fail(fault.ErrFormat, "element kind %d is not one that records hold", byte(t.Kind))
	case t.Kind == mem.Array:
		t = mem.ArrayOf(p.count(), p.parse(depth+1))
	case t.Kind == mem.Struct:
		names := map[string]bool{}
		for n := p.count(); n > 0 && p.err == nil; n-- {
			name := string(p.take(p.count()))
			if names[name] {
				p.fail(fault.ErrFormat, "the element type has two fields named %q", name)
			}
			names[name] = true
			t.Append(name, p.parse(depth+1))
		}
	default:
		t = mem.Scalar(t.Kind)
	}
	if t.Size < 0 || max(t.Size, t.Len) > MaxElemBytes {
		p.fail(fault.ErrLimit, "an element is larger than %d bytes", MaxElemBytes)
	}
	return t
}
