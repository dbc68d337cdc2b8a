package loop

import (
	"unsafe"

	"golang.org/x/exp/constraints"
)

// Value is the types of parameters and results.
type Value interface {
	~bool | constraints.Integer | constraints.Float
}

// bitsOf returns the bits of x, extended with zeros. It reads x as an integer of its own size.
func bitsOf[T Value](x T) uint64 {
	p := unsafe.Pointer(&x)
	switch unsafe.Sizeof(x) {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	}
	return *(*uint64)(p)
}

// fromBits is the inverse of bitsOf.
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
