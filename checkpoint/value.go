package checkpoint

import (
	"encoding/binary"
	"reflect"
	"time"
	"unsafe"

	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/share"
)

// address is that of a value of some plan's type. Values are reached by address, since that
// is fast and reaches unexported fields. Only this file follows one or computes with one, which
// is safe by these invariants:
//
//  1. An address comes from reflection, or from another by the offsets and sizes that
//     reflection gave, within the length or capacity that the state has or the load allocated.
//  2. Or it comes from package share, which has checked that the memory holds that type.
//  3. It is used with the plan that it was made for, in the way that the plan's kind allows.
//
// The guess in a map's key is the one exception: it is compared, and never followed.
type address = unsafe.Pointer

// sliceHeader is the memory of any slice.
type sliceHeader struct {
	data     address
	len, cap int
}

// referent returns what the pointer, slice or map at an address refers to. A pointer
// or a map counts as a slice of one value.
func (p *plan) referent(at address) sliceHeader {
	if p.isSlice() {
		return *(*sliceHeader)(at)
	}
	if target := *(*address)(at); target != nil {
		return sliceHeader{target, 1, 1}
	}
	return sliceHeader{}
}

// refer is the reverse of referent. By invariants 1 and 2, the target has room for its capacity.
func (p *plan) refer(at address, target sliceHeader) {
	if p.isSlice() {
		*(*sliceHeader)(at) = target
	} else {
		*(*address)(at) = target.data
	}
}

// region returns the memory of what a pointer, slice or map refers to, if it has any.
// That of a map is just one byte, which tells it from others.
func (p *plan) region(target sliceHeader) (share.Region, bool) {
	size := 1
	if p.kind != container.Map {
		size = target.cap * p.elem.size
	}
	return share.Run(target.data, size), target.data != nil && size > 0
}

// index returns the address of one of several values that follow each other.
func (p *plan) index(first address, i int) address { return part(first, i*p.size) }

// mapAt returns the map of a plan's type that has an address.
func (p *plan) mapAt(m address) reflect.Value { return p.value(address(&m)) }

// view, chunks, text and time are for the plans of those kinds, by invariant 3.

func (p *plan) view(at address) *mem.Desc { return (*mem.Desc)(at) }

func (p *plan) chunks(at address) *mem.Chunked { return (*mem.Chunked)(at) }

func (p *plan) text(at address) *string { return (*string)(at) }

func (p *plan) time(at address) *time.Time { return (*time.Time)(at) }

func (p *plan) value(at address) reflect.Value { return reflect.NewAt(p.typ, at).Elem() }

func (p *plan) allocate() address { return reflect.New(p.typ).UnsafePointer() }

func (p *plan) marshaller(at address) marshaller {
	return reflect.NewAt(p.typ, at).Interface().(marshaller)
}

// addressable returns the address of a copy of v.
func addressable(v reflect.Value) address {
	copied := reflect.New(v.Type())
	copied.Elem().Set(v)
	return copied.UnsafePointer()
}

// part returns the address of a part of a value, or nil for that of no value.
func part(at address, offset int) address {
	if at == nil {
		return nil
	}
	return unsafe.Add(at, offset)
}

var le = binary.LittleEndian

// appendScalar appends a bool or number of the given size in memory.
func appendScalar(b []byte, kind mem.Kind, size int, at address) []byte {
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
func setScalar(at address, kind mem.Kind, size int, b []byte) {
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
