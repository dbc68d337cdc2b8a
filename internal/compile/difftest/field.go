package difftest

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"reflect"
)

// field is a bool or a number within an element.
type field struct {
	offset, size int
	kind         reflect.Kind
}

func fieldsOf(t reflect.Type, offset int) (fields []field) {
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			fields = append(fields, fieldsOf(f.Type, offset+int(f.Offset))...)
		}
	case reflect.Array:
		for i := range t.Len() {
			fields = append(fields, fieldsOf(t.Elem(), offset+i*int(t.Elem().Size()))...)
		}
	default:
		fields = []field{{offset, int(t.Size()), t.Kind()}}
	}
	return fields
}

func (f field) isFloat() bool { return f.kind == reflect.Float32 || f.kind == reflect.Float64 }

func (f field) bytes(element []byte) []byte { return element[f.offset : f.offset+f.size] }

func (f field) setBits(element []byte, bits uint64) {
	for i := range f.bytes(element) {
		element[f.offset+i] = byte(bits >> (8 * i))
	}
}

func (f field) float(element []byte) float64 {
	if f.kind == reflect.Float32 {
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(f.bytes(element))))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(f.bytes(element)))
}

// set stores x, converted to the field's type.
func (f field) set(element []byte, x float64) {
	switch f.kind {
	case reflect.Float32:
		f.setBits(element, uint64(math.Float32bits(float32(x))))
	case reflect.Float64:
		f.setBits(element, math.Float64bits(x))
	case reflect.Bool:
		f.setBits(element, math.Float64bits(x)>>63)
	default:
		f.setBits(element, uint64(int64(x)))
	}
}

var specialFloats = []float64{
	0, math.Copysign(0, -1), 1, -1, 0.5, -0.5, 1.5, 2.5, math.Inf(1), math.Inf(-1), math.NaN(),
	math.MaxFloat64, math.MaxFloat32, math.SmallestNonzeroFloat64, math.SmallestNonzeroFloat32,
	255, 256, 65536, 1 << 24, 1 << 31, -1 << 31, 1 << 32, 1<<52 + 1, 1 << 63, -1 << 63, 1 << 64, 1e30, -1e-30,
}

// setSpecial stores a value at the edge of the field's type, or any bits at all.
func (f field) setSpecial(element []byte, random *rand.Rand) {
	sign := uint64(1) << (8*f.size - 1)
	switch {
	case f.kind == reflect.Bool:
		f.setBits(element, random.Uint64N(2))
	case random.IntN(3) == 0:
		f.setBits(element, random.Uint64())
	case f.isFloat():
		f.set(element, oneOf(random, specialFloats...))
	default:
		f.setBits(element, oneOf(random, 0, 1, math.MaxUint64, sign, sign-1, sign+1, sign>>1, 1<<53+1))
	}
}

// near reports whether the float in two elements differs by no more than a regrouped sum of
// positive terms, or an approximate function, may make it.
func (f field) near(a, b []byte) bool {
	tolerance := 1e-10
	if f.kind == reflect.Float32 {
		tolerance = 1e-2
	}
	x, y := f.float(a), f.float(b)
	return math.Abs(x-y) <= tolerance*max(min(math.Abs(x), math.Abs(y)), 1e-4) && !math.IsInf(x-y, 0)
}

func oneOf[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

func check(err error) {
	if err != nil {
		panic(err)
	}
}
