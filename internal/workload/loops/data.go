package loops

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/mem"
)

// Data makes the arrays of a job, and lists them.
type Data struct {
	Arrays []Array
	layout strided.Layout
	random *rand.Rand
}

// NewData returns a maker of arrays in a layout. Their values depend on the seed alone.
func NewData(layout strided.Layout, seed uint64) *Data {
	return &Data{layout: layout, random: rand.New(rand.NewPCG(seed, 0))}
}

// Array is a view of any element type.
type Array struct {
	ElementSize int
	Address     uintptr
	// Number is the type of the elements, or of all their fields.
	Number reflect.Type
	// Rounded is set if the Fast function need not leave the plain one's bits here:
	// for a regrouped sum, or the result of a function such as Exp.
	Rounded bool
	// Bytes returns a copy of the elements, with the last index the fastest.
	Bytes func() []byte
}

// filled returns a new array with the values of a function, which is called for each position in index order.
func filled[T any](d *Data, value func(position int) T, extents ...int) *strided.View[T] {
	v := strided.New[T](d.layout, extents...)
	position := -1
	v.FillFunc(func([]int) T {
		position++
		return value(position)
	})
	desc := mem.DescOf(v)
	number := reflect.TypeFor[T]()
	if number.Kind() == reflect.Struct {
		number = number.Field(0).Type
	}
	bytes := func() []byte { return mem.BytesAt(mem.DescOf(v.Clone(strided.Right)).Origin, desc.Bytes()) }
	d.Arrays = append(d.Arrays, Array{ElementSize: desc.Elem.Size, Address: uintptr(desc.Origin), Number: number, Bytes: bytes})
	return v
}

func zeros[T any](d *Data, extents ...int) *strided.View[T] {
	return filled(d, func(int) (zero T) { return zero }, extents...)
}

// rounded is zeros for an array that is [Array.Rounded].
func rounded[T strided.Real](d *Data, extents ...int) *strided.View[T] {
	v := zeros[T](d, extents...)
	d.Arrays[len(d.Arrays)-1].Rounded = true
	return v
}

// uniform returns an array of random numbers in [lo, hi).
func uniform[T strided.Real](d *Data, lo, hi float64, extents ...int) *strided.View[T] {
	return filled(d, func(int) T { return T(d.between(lo, hi)) }, extents...)
}

// table is uniform for a slice.
func table[T strided.Real](d *Data, lo, hi float64, n int) []T {
	return uniform[T](d, lo, hi, n).Row()
}

func (d *Data) between(lo, hi float64) float64 { return lo + (hi-lo)*d.random.Float64() }

// Differs returns an error if two results of Bytes are further apart than rounding explains.
// The measure is the sum of all differences over the sum of all magnitudes.
func (a Array) Differs(want, got []byte, chaotic bool) error {
	if len(want) != len(got) {
		return fmt.Errorf("it has %d bytes, not %d", len(got), len(want))
	}
	var distance, magnitude float64
	for at := 0; at < len(want); at += int(a.Number.Size()) {
		x := a.numberAt(want[at:])
		distance += math.Abs(x - a.numberAt(got[at:]))
		magnitude += math.Abs(x)
	}
	tolerance := 1e-10
	switch {
	case chaotic:
		tolerance = 1e-3
	case a.Number.Kind() == reflect.Float32:
		tolerance = 1e-5
	}
	if distance <= tolerance*magnitude {
		return nil
	}
	return fmt.Errorf("it is off by %.2g of its magnitude", distance/magnitude)
}

// Ordinary reports whether the array is free of infinities, NaNs and subnormal numbers, any of which may distort a timing.
func (a Array) Ordinary() bool {
	smallest := 0x1p-1022
	if a.Number.Kind() == reflect.Float32 {
		smallest = 0x1p-126
	}
	bytes := a.Bytes()
	for at := 0; at < len(bytes); at += int(a.Number.Size()) {
		x := math.Abs(a.numberAt(bytes[at:]))
		if math.IsNaN(x) || math.IsInf(x, 0) || 0 < x && x < smallest {
			return false
		}
	}
	return true
}

func (a Array) numberAt(b []byte) float64 {
	switch a.Number.Kind() {
	case reflect.Uint8:
		return float64(b[0])
	case reflect.Int8:
		return float64(int8(b[0]))
	case reflect.Int16:
		return float64(int16(binary.NativeEndian.Uint16(b)))
	case reflect.Int32:
		return float64(int32(binary.NativeEndian.Uint32(b)))
	case reflect.Float32:
		return float64(math.Float32frombits(binary.NativeEndian.Uint32(b)))
	case reflect.Float64:
		return math.Float64frombits(binary.NativeEndian.Uint64(b))
	}
	panic(fmt.Sprintf("loops: arrays of %v cannot be compared", a.Number))
}
