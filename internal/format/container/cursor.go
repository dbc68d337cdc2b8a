package container

import (
	"encoding/binary"
	"math"

	"github.com/strided/strided/internal/fault"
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

// Place is where a value starts, with all that is needed to read it from there.
type Place struct {
	Position
	Type, Depth int
}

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

// Check notes an error, unless it is nil or there is one already.
func (c *Cursor) Check(err error) {
	if c.Err == nil {
		c.Err = err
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

// Spare reads how far the capacity of a new slice passes its length. Version 1 did
// not store that.
func (c *Cursor) Spare() int {
	if c.Version == 1 {
		return 0
	}
	return int(min(c.Number(math.MaxInt64), math.MaxInt))
}

// Length reads that of a new Slice, and returns the Part that it is, if any. The
// elements follow unless it is one.
func (c *Cursor) Length(object int) (int, *Part) {
	if part := c.PartOf(object); part != nil {
		return int(c.Number(uint64(len(c.Values)))), part
	}
	return c.Count(), nil
}

// Zone reads what follows the bytes of a Time.
func (c *Cursor) Zone() Zone {
	return Zone{ZoneRule(c.Number(uint64(NamedZone))), string(c.Text())}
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
