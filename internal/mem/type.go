package mem

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// Kind classifies element types. The values up to Struct are stored in files.
type Kind uint8

// Opaque is every type that is not made of numbers.
const (
	Opaque Kind = iota
	Bool
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	Complex64
	Complex128
	Int
	Uint
	Array
	Struct
	Float16 // only in files of other programs
	Kinds
)

var kinds = [Kinds]struct {
	name string
	size int
	like reflect.Kind
}{
	Bool: {"bool", 1, reflect.Bool}, Float16: {"float16", 2, reflect.Invalid},
	Int8: {"int8", 1, reflect.Int8}, Uint8: {"uint8", 1, reflect.Uint8},
	Int16: {"int16", 2, reflect.Int16}, Uint16: {"uint16", 2, reflect.Uint16},
	Int32: {"int32", 4, reflect.Int32}, Uint32: {"uint32", 4, reflect.Uint32},
	Int64: {"int64", 8, reflect.Int64}, Uint64: {"uint64", 8, reflect.Uint64},
	Int: {"int", 8, reflect.Int}, Uint: {"uint", 8, reflect.Uint},
	Float32: {"float32", 4, reflect.Float32}, Complex64: {"complex64", 8, reflect.Complex64},
	Float64: {"float64", 8, reflect.Float64}, Complex128: {"complex128", 16, reflect.Complex128},
	Array: {"array", 0, reflect.Array}, Struct: {"struct", 0, reflect.Struct},
}

func (k Kind) String() string { return kinds[k].name }

// Size returns the bytes that a scalar of this kind takes in a file, and 0 for
// any other kind.
func (k Kind) Size() int { return kinds[k].size }

// KindOf classifies a Go type, without looking inside arrays and structs.
func KindOf(t reflect.Type) Kind {
	if t.Kind() == reflect.Uintptr {
		return Uint
	}
	for k := Bool; k <= Struct; k++ {
		if kinds[k].like == t.Kind() {
			return k
		}
	}
	return Opaque
}

// Type describes an element as it lies in memory or in a file.
type Type struct {
	Kind Kind
	// Number is Kind, with Int and Uint resolved to the kind of their size.
	Number    Kind
	BigEndian bool
	Pointers  bool // the collector must see every move
	Size      int
	Align     int
	Len       int          // of an Array
	Elem      *Type        // of an Array
	Fields    []Field      // of a Struct; bytes in none of them are padding, and may be pointers
	Go        reflect.Type // nil for a type read from a file

	// Move copies a row of n elements that hold pointers, with byte steps.
	Move func(dst, src unsafe.Pointer, n, dstStep, srcStep int)
	// Stored caches what package record derives from the type.
	Stored atomic.Value
}

// Field is a part of a Struct.
type Field struct {
	Name   string
	Offset int
	Type   *Type
}

// Scalar returns the little-endian file form of a scalar kind.
func Scalar(kind Kind) *Type {
	return &Type{Kind: kind, Number: sized(kind, 8), Size: kind.Size(), Align: 1}
}

// ArrayOf returns the file form of n elements. Its Size is -1 on overflow.
func ArrayOf(n int, elem *Type) *Type {
	return &Type{Kind: Array, Size: Mul(n, elem.Size), Align: 1, Len: n, Elem: elem}
}

// Append adds a field to the end of a Struct. Its Size is -1 on overflow.
func (t *Type) Append(name string, field *Type) {
	t.Fields = append(t.Fields, Field{name, t.Size, field})
	t.Size = Add(t.Size, field.Size)
}

func sized(kind Kind, size int) Kind {
	switch kind {
	case Int:
		return Int32 + Kind(size/8)
	case Uint:
		return Uint32 + Kind(size/8)
	}
	return kind
}

var reflected, movable sync.Map // reflect.Type to *Type

// TypeFor describes T. It panics if T has no size.
func TypeFor[T any]() *Type {
	goType := reflect.TypeFor[T]()
	if t, ok := movable.Load(goType); ok {
		return t.(*Type)
	}
	t := TypeOf(goType)
	if t.Size == 0 {
		Panicf("element type %s has no size", goType)
	}
	if t.Pointers {
		t = describe(goType)
		t.Move = move[T]
	}
	first, _ := movable.LoadOrStore(goType, t)
	return first.(*Type)
}

// move is safe for rows of views by invariants 1 and 4.
func move[T any](dst, src unsafe.Pointer, n, dstStep, srcStep int) {
	if size := int(unsafe.Sizeof(*(*T)(dst))); dstStep == size && srcStep == size {
		copy(unsafe.Slice((*T)(dst), n), unsafe.Slice((*T)(src), n))
		return
	}
	for i := range n {
		*(*T)(unsafe.Add(dst, i*dstStep)) = *(*T)(unsafe.Add(src, i*srcStep))
	}
}

// moveByReflection is move for a type that is only known at run time.
func (t *Type) moveByReflection(dst, src unsafe.Pointer, n, dstStep, srcStep int) {
	if dstStep == t.Size && srcStep == t.Size {
		reflect.Copy(reflect.SliceAt(t.Go, dst, n), reflect.SliceAt(t.Go, src, n))
		return
	}
	for i := range n {
		from := reflect.NewAt(t.Go, unsafe.Add(src, i*srcStep)).Elem()
		reflect.NewAt(t.Go, unsafe.Add(dst, i*dstStep)).Elem().Set(from)
	}
}

// Clear zeroes n elements that follow each other from start.
func (t *Type) Clear(start unsafe.Pointer, n int) {
	if t.Pointers {
		reflect.SliceAt(t.Go, start, n).Clear()
		return
	}
	clear(BytesAt(start, n*t.Size))
}

// TypeOf describes a Go type. Its Move is slower than that of TypeFor.
func TypeOf(goType reflect.Type) *Type {
	t, ok := reflected.Load(goType)
	if !ok {
		t, _ = reflected.LoadOrStore(goType, describe(goType))
	}
	return t.(*Type)
}

func describe(goType reflect.Type) *Type {
	t := &Type{Kind: KindOf(goType), Size: int(goType.Size()), Align: goType.Align(), Go: goType, BigEndian: cpu.IsBigEndian}
	t.Number = sized(t.Kind, t.Size)
	switch t.Kind {
	case Opaque:
		t.Pointers = true
	case Array:
		t.Len, t.Elem = goType.Len(), TypeOf(goType.Elem())
		t.Pointers = t.Elem.Pointers
	case Struct:
		for field := range goType.Fields() {
			part := TypeOf(field.Type)
			t.Pointers = t.Pointers || part.Pointers
			if field.Name != "_" {
				t.Fields = append(t.Fields, Field{field.Name, int(field.Offset), part})
			}
		}
	}
	if t.Pointers {
		t.Move = t.moveByReflection
	}
	return t
}

// WithoutParts returns a copy that lacks Elem and Fields, for the caller to fill in.
func (t *Type) WithoutParts() *Type {
	return &Type{
		Kind: t.Kind, Number: t.Number, BigEndian: t.BigEndian, Pointers: t.Pointers,
		Size: t.Size, Align: t.Align, Len: t.Len, Go: t.Go, Move: t.Move,
	}
}

// PitchUnit returns what every pitch between such elements is a multiple of.
func (t *Type) PitchUnit() int {
	if t.Pointers {
		return t.Size
	}
	return t.Align
}

// String spells the type as Go does, quoting field names that are not plain text.
func (t *Type) String() string {
	switch {
	case t.Go != nil:
		return t.Go.String()
	case t.Kind == Array:
		return fmt.Sprintf("[%d]%s", t.Len, t.Elem)
	case t.Kind == Struct:
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = Printable(field.Name) + " " + field.Type.String()
		}
		return "struct { " + strings.Join(fields, "; ") + " }"
	}
	return t.Kind.String()
}

// Printable returns text as it is, or quoted if a terminal might act on it.
func Printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) || r == '\uFFFD' }) {
		return strconv.Quote(text)
	}
	return text
}
