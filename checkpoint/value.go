package checkpoint

import (
	"encoding/binary"
	"reflect"
	"unsafe"

	"github.com/strided/strided/internal/mem"
)

// Values are reached by address, since that is fast and reaches unexported fields.
// Every address here is that of a value of its plan's type: it comes from such a
// value by the offsets and sizes that reflection gave.

// sliceHeader is the memory of any slice.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

func (p *plan) value(at unsafe.Pointer) reflect.Value { return reflect.NewAt(p.typ, at).Elem() }

func (p *plan) allocate() unsafe.Pointer { return reflect.New(p.typ).UnsafePointer() }

func (p *plan) marshaller(at unsafe.Pointer) marshaller {
	return reflect.NewAt(p.typ, at).Interface().(marshaller)
}

// addressable returns the address of a copy of v.
func addressable(v reflect.Value) unsafe.Pointer {
	copied := reflect.New(v.Type())
	copied.Elem().Set(v)
	return copied.UnsafePointer()
}

// part returns the address of a part of a value, or nil for that of no value.
func part(at unsafe.Pointer, offset int) unsafe.Pointer {
	if at == nil {
		return nil
	}
	return unsafe.Add(at, offset)
}

var le = binary.LittleEndian

// appendScalar appends a bool or number of the given size in memory.
func appendScalar(b []byte, kind mem.Kind, size int, at unsafe.Pointer) []byte {
	switch {
	case kind == mem.Int:
		return le.AppendUint64(b, uint64(*(*int)(at)))
	case kind == mem.Uint:
		return le.AppendUint64(b, uint64(*(*uint)(at)))
	case kind == mem.Complex64 || kind == mem.Complex128:
		return appendScalar(appendScalar(b, 0, size/2, at), 0, size/2, unsafe.Add(at, size/2))
	case size == 8:
		return le.AppendUint64(b, *(*uint64)(at))
	case size == 4:
		return le.AppendUint32(b, *(*uint32)(at))
	case size == 2:
		return le.AppendUint16(b, *(*uint16)(at))
	}
	return append(b, *(*byte)(at))
}

// setScalar is the reverse of appendScalar.
func setScalar(at unsafe.Pointer, kind mem.Kind, size int, b []byte) {
	switch {
	case kind == mem.Bool:
		*(*bool)(at) = b[0] != 0
	case kind == mem.Complex64 || kind == mem.Complex128:
		setScalar(at, 0, size/2, b)
		setScalar(unsafe.Add(at, size/2), 0, size/2, b[size/2:])
	case size == 8:
		*(*uint64)(at) = le.Uint64(b)
	case size == 4:
		*(*uint32)(at) = le.Uint32(b)
	case size == 2:
		*(*uint16)(at) = le.Uint16(b)
	default:
		*(*byte)(at) = b[0]
	}
}

// fits reports whether a stored scalar fits in the given size, as all do but a
// large int on a 32-bit machine.
func fits(kind mem.Kind, size int, b []byte) bool {
	if size == len(b) {
		return true
	}
	x := le.Uint64(b)
	return kind == mem.Int && int64(x) == int64(int32(x)) || kind == mem.Uint && x == uint64(uint32(x))
}
