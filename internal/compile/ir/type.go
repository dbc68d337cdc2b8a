package ir

import "math"

// Type is the type of a value, or of each of its lanes. Go's int, uint and uintptr
// have 64 bits. A Bool in memory is a byte that holds 0 or 1.
type Type uint8

// The types.
const (
	Void Type = iota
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
	types
)

var typeNames = [types]string{
	"void", "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float32", "float64",
}

func (t Type) String() string { return typeNames[t] }

// Size returns the bytes that a value takes in memory.
func (t Type) Size() int { return int([types]uint8{0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8}[t]) }

// IsInt reports whether t is an integer type, with or without a sign.
func (t Type) IsInt() bool { return Int8 <= t && t <= Uint64 }

// IsSigned reports whether t is an integer type with a sign.
func (t Type) IsSigned() bool { return Int8 <= t && t <= Int64 }

// IsFloat reports whether t is Float32 or Float64.
func (t Type) IsFloat() bool { return t == Float32 || t == Float64 }

// Wrap returns the low bits of an integer, extended as t says.
func (t Type) Wrap(bits uint64) uint64 {
	unused := 64 - 8*t.Size()
	if t.IsSigned() {
		return uint64(int64(bits<<unused) >> unused)
	}
	return bits << unused >> unused
}

// FloatBits returns x, rounded to the float type t, in the form of [Instr.Bits].
func (t Type) FloatBits(x float64) uint64 {
	if t == Float32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// Float returns the number that bits stand for in the float type t.
func (t Type) Float(bits uint64) float64 {
	if t == Float32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}
