// Package container is the checkpoint file, without Go types. docs/format.md
// specifies it.
//
//	preamble | manifest, CRC | record 0 | record 1 | ... | CRC of the records' CRCs
//
// The preamble:
//
//	0  magic          12  u64 length of the manifest
//	8  u32 version    20  u64 length of the file without compression
//	                  28  u32 CRC of all above
package container

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/mem"
)

// Magic starts a checkpoint.
const Magic = "\x89STRIDED"

const (
	// Version is the format version that is written. All before it are read too.
	Version = 2
	// PreambleBytes is the size of the preamble.
	PreambleBytes = 32
	// MaxDepth is the deepest nesting of values.
	MaxDepth = 10_000
	// MaxItems is the most records, types, fields of a struct or shared blocks.
	MaxItems = 1 << 26
)

var le = binary.LittleEndian

// Manifest is all of a state but its arrays: a CBOR map, and then the values.
type Manifest struct {
	Version int    `cbor:"-"`
	Types   []Type `cbor:"types"` // the state's own is the first
	Records int    `cbor:"records"`
	// Pools is how many of the last records belong to no value, and only hold the
	// elements of excerpts.
	Pools    int        `cbor:"pools,omitempty"`
	Excerpts []Excerpt  `cbor:"excerpts,omitempty"` // by rising record
	Parts    []Part     `cbor:"parts,omitempty"`    // by rising object
	Repeated []int      `cbor:"repeated,omitempty"` // the objects that have several references; not listed in version 1
	Shared   [][]Member `cbor:"shared,omitempty"`
	Values   []byte     `cbor:"-"`
}

// Excerpt is a record that has a header but no blocks, since another record holds its
// elements: the one at an index is number First + Σ index[d]·Steps[d] of those, in
// their stored order. The host has the same element type, and is no Excerpt.
type Excerpt struct {
	_            struct{} `cbor:",toarray"`
	Record, Host int
	First        int
	Steps        []int
}

// Part is a Slice that has a length but no elements among the values, since they are
// those of another, from number First on. The host has the same element type, and is
// no Part.
type Part struct {
	_                   struct{} `cbor:",toarray"`
	Object, Host, First int
}

// PartOf returns the Part that an object is, or nil.
func (m *Manifest) PartOf(object int) *Part {
	i, found := slices.BinarySearchFunc(m.Parts, object, func(p Part, object int) int { return cmp.Compare(p.Object, object) })
	if !found {
		return nil
	}
	return &m.Parts[i]
}

// Kind says how a value is encoded. The scalars have the values of mem.Kind.
type Kind uint8

// The kinds that are not scalars.
const (
	Unsupported Kind = 32 + iota // has no values
	String
	Binary // of a type with its own marshalling
	Struct
	Array
	Slice
	Map
	Pointer
	Interface
	// These keep their elements in a record.
	View
	Dynamic
	NumberSlice
	NumberArray
	// These came with version 2.
	Time
	Error // an Interface with the text of its error
	kindsEnd
)

// Scalar returns the kind of a bool or number, or else mem.Opaque.
func (k Kind) Scalar() mem.Kind {
	if k <= Kind(mem.Uint) {
		return mem.Kind(k)
	}
	return mem.Opaque
}

// InVersion1 returns the kind that version 1 gave to values of this one.
func (k Kind) InVersion1() Kind {
	switch k {
	case Time:
		return Binary
	case Error:
		return Interface
	}
	return k
}

// Refers reports whether values of a kind lead to memory beyond their own.
func (k Kind) Refers() bool { return k >= Slice && k <= NumberSlice || k == Error }

// Type is the type of a value. It refers to others by their place in the list.
type Type struct {
	Kind   Kind    `cbor:"kind"`
	Name   string  `cbor:"name,omitempty"` // in Go, without packages
	Len    int     `cbor:"len,omitempty"`
	Key    int     `cbor:"key,omitempty"`
	Elem   int     `cbor:"elem,omitempty"`
	Fields []Field `cbor:"fields,omitempty"`
	// Package is the import path of the last type in Name, for the state and for what
	// interfaces hold.
	Package string `cbor:"package,omitempty"`
	// ElemSize is that in the writer's memory, for pointers and slices that share it.
	ElemSize int `cbor:"elemSize,omitempty"`
}

// Field is a part of a Struct.
type Field struct {
	_    struct{} `cbor:",toarray"`
	Name string
	Type int
}

// Member is an object that lay in a block of memory together with others.
type Member struct {
	_      struct{} `cbor:",toarray"`
	Object int
	Chunk  int    // of a Dynamic
	Offset int    // of its lowest byte in the block
	Cover  int    // a hint that only version 1 gave
	Layout uint32 // a checksum of how its elements lay in memory
}

// decoding accepts all that Marshal writes, which the library's defaults do not.
var decoding, _ = cbor.DecOptions{MaxArrayElements: MaxItems, UTF8: cbor.UTF8DecodeInvalid}.DecMode()

func (m *Manifest) parse(data []byte) (err error) {
	m.Values, err = decoding.UnmarshalFirst(data, m)
	if _, tooMany := errors.AsType[*cbor.MaxArrayElementsError](err); tooMany || m.Records > MaxItems {
		return fault.New(fault.ErrLimit, "the manifest lists over %d items", MaxItems)
	}
	if err != nil {
		return fault.New(fault.ErrFormat, "in the manifest: %v", mem.Printable(err.Error()))
	}
	known := func(t int) bool { return t >= 0 && t < len(m.Types) }
	valid := known(0) && m.Pools >= 0 && m.Records >= m.Pools
	for _, t := range m.Types {
		valid = valid && (t.Kind.Scalar() != mem.Opaque || t.Kind >= Unsupported && t.Kind < kindsEnd) && t.Len >= 0 && known(t.Key) && known(t.Elem)
		for _, field := range t.Fields {
			valid = valid && known(field.Type)
		}
	}
	if !valid {
		return fault.New(fault.ErrFormat, "the manifest has an impossible type")
	}
	return nil
}

func (k Kind) String() string {
	if scalar := k.Scalar(); scalar != mem.Opaque {
		return scalar.String()
	}
	return [...]string{
		"nothing", "a string", "with its own marshalling", "a struct", "an array", "a slice", "a map", "a pointer", "an interface",
		"a view", "a Dynamic", "a slice of numbers", "an array of numbers", "a time", "an error",
	}[k-Unsupported]
}
