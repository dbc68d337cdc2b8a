package loop

import (
	"unsafe"

	"golang.org/x/exp/constraints"
)

// Value is the types of parameters and results.
type Value interface {
	~bool | constraints.Integer | constraints.Float
}

// fromBits returns the value in the low bits of a word. It writes x as an integer of its own size.
func fromBits[T Value](bits uint64) (x T) {
	p := unsafe.Pointer(&x)
	switch unsafe.Sizeof(x) {
	case 1:
		*(*uint8)(p) = uint8(bits)
	case 2:
		*(*uint16)(p) = uint16(bits)
	case 4:
		*(*uint32)(p) = uint32(bits)
	default:
		*(*uint64)(p) = bits
	}
	return x
}
