package container

import (
	"encoding/binary"
	"math"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/mem"
)

// A pointer, slice or map starts with one of these tags, or with FirstRepeat plus
// the number of an earlier object that it is the same as.
//
// Objects are numbered as they appear. The state itself is 0. The others are each
// pointer, slice and map that is New, and each View and Dynamic.
const (
	Nil = iota
	New
	FirstRepeat
)

// Position is a place in the values.
type Position struct{ Offset, Records, Objects int }

// Cursor reads the values of a manifest. After an error it returns zeros.
type Cursor struct {
	*Manifest
	Position
	Err error
}

// Start returns a cursor at the state itself.
func (m *Manifest) Start() Cursor { return Cursor{Manifest: m, Position: Position{Objects: 1}} }

// Fail notes an error, unless there is one already.
func (c *Cursor) Fail(class error, format string, args ...any) {
	if c.Err == nil {
		c.Err = fault.New(class, format, args...)
	}
}

// Bytes returns the next n bytes, or at an error 16 zeros.
func (c *Cursor) Bytes(n int) []byte {
	if n > len(c.Values)-c.Offset {
		return c.overrun()
	}
	c.Offset += n
	return c.Values[c.Offset-n : c.Offset : c.Offset]
}

func (c *Cursor) overrun() []byte {
	c.Fail(fault.ErrFormat, "the manifest's values end early")
	return make([]byte, 16)
}

// Number returns the next varint, which may be at most most.
func (c *Cursor) Number(most uint64) uint64 {
	x, n := binary.Uvarint(c.Values[c.Offset:])
	if n <= 0 || x > most {
		c.Fail(fault.ErrFormat, "the manifest's values hold an impossible number")
		return 0
	}
	c.Offset += n
	return x
}

// Count returns the next length. Each thing that it counts takes a byte or more.
func (c *Cursor) Count() int { return int(c.Number(uint64(len(c.Values) - c.Offset))) }

// Text returns the next string.
func (c *Cursor) Text() []byte { return c.Bytes(c.Count()) }

// Reference reads the start of a pointer, slice or map. It returns the tag, Nil,
// New or FirstRepeat, and the object.
func (c *Cursor) Reference() (tag, object int) {
	switch tag = int(c.Number(uint64(c.Objects) + FirstRepeat - 1)); tag {
	case Nil:
		return Nil, 0
	case New:
		return New, c.NextObject()
	}
	return FirstRepeat, tag - FirstRepeat
}

// NextObject numbers an object.
func (c *Cursor) NextObject() int {
	c.Objects++
	return c.Objects - 1
}

// NextRecord returns the number of the next record, or -1 at an error.
func (c *Cursor) NextRecord() int {
	if c.Position.Records == c.Manifest.Records-c.Pools {
		c.Fail(fault.ErrFormat, "the manifest has more arrays than the file")
	}
	if c.Err != nil {
		return -1
	}
	c.Position.Records++
	return c.Position.Records - 1
}

// Concrete reads the start of an interface: the type that it holds, or -1 if nil.
func (c *Cursor) Concrete() int { return int(c.Number(uint64(len(c.Types)))) - 1 }

// Growth reads the chunk length and the limit of a Dynamic.
func (c *Cursor) Growth() (chunk, limit uint64) {
	return c.Number(math.MaxUint64), c.Number(math.MaxUint64)
}

// Enter reports whether to go on with a value at some depth.
func (c *Cursor) Enter(depth int) bool {
	if depth > MaxDepth {
		c.tooDeep()
	}
	return c.Err == nil
}

func (c *Cursor) tooDeep() { c.Fail(fault.ErrLimit, "values nest deeper than %d", MaxDepth) }

// Finish returns the cursor's error, or one if anything is left over.
func (c *Cursor) Finish() error {
	if c.Offset != len(c.Values) || c.Position.Records != c.Manifest.Records-c.Pools {
		c.Fail(fault.ErrFormat, "the file has values or arrays that belong to nothing")
	}
	return c.Err
}

// Value is what a Walker finds.
type Value struct {
	Type    int
	Start   Position
	Depth   int
	Name    []byte // valid during the call
	Object  int    // its number, or -1
	Repeats bool   // it is the same as that earlier object
	Nil     bool
	Record  int    // that holds its elements, or -1
	Len     int    // of a Slice or Map
	Data    []byte // of a scalar, String or Binary
}

// Walker passes over values by their stored types.
type Walker struct {
	*Cursor
	// Visit is called for each value once its start is read, before its parts.
	// The parts of map keys are visited under the map's name.
	Visit func(v *Value)
	Names bool // whether to keep track of them
	InKey bool
	name  []byte
	value Value
}

// Walk passes over one value.
func (w *Walker) Walk(storedType, depth int) {
	if w.Err != nil {
		return
	}
	t := &w.Types[storedType]
	concrete := w.begin(t, storedType, depth)
	w.Visit(&w.value)
	if w.value.Nil || w.value.Repeats || !w.Enter(depth) {
		return
	}
	parent := len(w.name)
	switch n := w.value.Len; t.Kind {
	case Pointer:
		w.Walk(t.Elem, depth+1)
	case Interface:
		w.Walk(concrete, depth+1)
	case Struct:
		for i := 0; i < len(t.Fields) && w.Err == nil; i++ {
			if w.Names {
				w.name = AppendField(w.name[:parent], t.Fields[i].Name)
			}
			w.Walk(t.Fields[i].Type, depth+1)
		}
	case Array, Slice, Map:
		for i := 0; i < n && w.Err == nil; i++ {
			w.name = w.name[:parent]
			if t.Kind == Map {
				w.walkKey(t.Key, i, depth+1)
			} else if w.Names {
				w.name = appendIndex(w.name, "", i)
			}
			w.Walk(t.Elem, depth+1)
		}
	}
	w.name = w.name[:parent]
}

// begin reads what a value has before its parts.
func (w *Walker) begin(t *Type, storedType, depth int) (concrete int) {
	w.value = Value{Type: storedType, Start: w.Position, Depth: depth, Name: w.name, Object: -1, Record: -1, Len: t.Len}
	v := &w.value
	switch t.Kind {
	case Unsupported:
		w.Fail(fault.ErrFormat, "the manifest has a value of a type that has none")
	case String, Binary:
		v.Data = w.Text()
	case Struct, Array:
		if len(t.Fields) == 0 && t.Kind == Struct || t.Len == 0 && t.Kind == Array {
			w.Bytes(1)
		}
	case Interface:
		concrete = w.Concrete()
		v.Nil = concrete < 0
	case Pointer, Slice, Map, NumberSlice:
		tag, object := w.Reference()
		if v.Nil, v.Repeats = tag == Nil, tag == FirstRepeat; !v.Nil {
			v.Object = object
		}
		if tag == New && t.Kind == NumberSlice {
			v.Record = w.NextRecord()
		} else if tag == New && t.Kind != Pointer {
			v.Len = w.Count()
		}
	case View:
		w.Bytes(1)
		v.Object, v.Record = w.NextObject(), w.NextRecord()
	case Dynamic:
		w.Growth()
		v.Object, v.Record = w.NextObject(), w.NextRecord()
	case NumberArray:
		w.Bytes(1)
		v.Record = w.NextRecord()
	default:
		v.Data = w.Bytes(t.Kind.Scalar().Size())
	}
	return concrete
}

func (w *Walker) walkKey(storedType, i, depth int) {
	inKey := w.InKey
	w.InKey = true
	w.Walk(storedType, depth)
	if w.InKey = inKey; !w.Names {
		return
	}
	switch kind := w.Types[storedType].Kind; {
	case kind == String:
		w.name = appendKey(w.name, string(w.value.Data))
	case kind.Scalar() != mem.Opaque && w.Err == nil:
		w.name = append(AppendScalar(append(w.name, '['), kind.Scalar(), w.value.Data), ']')
	default:
		w.name = appendIndex(w.name, "#", i)
	}
}
