package difftest

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"runtime/debug"
	"slices"
)

// outcome is all that a call did.
type outcome struct {
	panic   string   // empty if it returned
	stack   []byte   // of the panic
	results []result // these and the buffers are set only if it returned
	buffers [][]byte
}

type result struct {
	field
	bits  []byte
	rough bool
}

// call runs a function in the scene, and puts the memory back as it was.
func (s *scene) call(function any, rough []bool) (o outcome) {
	var args []reflect.Value
	for _, operand := range s.operands {
		args = append(args, s.value(operand))
	}
	before := s.snapshot()
	defer func() {
		if value := recover(); value != nil {
			o.panic = fmt.Sprint(value)
			o.stack = debug.Stack()
		}
		for i, buffer := range s.buffers {
			copy(buffer, before[i])
		}
	}()
	for i, value := range reflect.ValueOf(function).Call(args) {
		o.results = append(o.results, newResult(value, rough[i]))
	}
	o.buffers = s.snapshot()
	for _, operand := range s.operands {
		if operand.Role.written() {
			operand.normalise(o.buffers[operand.buffer])
		}
	}
	return o
}

func (s *scene) snapshot() (buffers [][]byte) {
	for _, buffer := range s.buffers {
		buffers = append(buffers, slices.Clone(buffer))
	}
	return buffers
}

func newResult(value reflect.Value, rough bool) result {
	r := result{fieldsOf(value.Type(), 0)[0], make([]byte, value.Type().Size()), rough}
	switch {
	case value.CanFloat():
		r.set(r.bits, value.Float())
	case value.CanInt():
		r.setBits(r.bits, uint64(value.Int()))
	default:
		r.setBits(r.bits, value.Uint())
	}
	r.normalise(r.bits)
	return r
}

// normalise makes all NaNs alike.
func (f field) normalise(element []byte) {
	if f.isFloat() && math.IsNaN(f.float(element)) {
		f.set(element, math.NaN())
	}
}

// normalise makes all NaNs alike, and clears the padding of structs, which Go may copy or not.
func (o *operand) normalise(buffer []byte) {
	for offset := range o.offsets() {
		element, end := buffer[offset:offset+o.size], 0
		for _, f := range o.fields {
			clear(element[end:f.offset])
			f.normalise(element)
			end = f.offset + f.size
		}
		clear(element[end:])
	}
}

// panicKinds matches the part of a message that does not depend on which bad index was met first.
var panicKinds = regexp.MustCompile(`out of range for axis|runtime error: (index out of range|integer divide by zero|negative shift amount)`)

// comparePanics checks that both calls panicked or neither. If one kind of fault alone is possible, it is the same.
func comparePanics(got, want outcome, oneKind bool) error {
	gotKind, wantKind := panicKinds.FindString(got.panic), panicKinds.FindString(want.panic)
	if got.panic == "" && want.panic == "" || gotKind != "" && wantKind != "" && (gotKind == wantKind || !oneKind) {
		return nil
	}
	return fmt.Errorf("got panic %q, want %q\n%s", got.panic, want.panic, got.stack)
}

// compare returns the first difference between two calls that returned. Floats
// in the roles that are tolerated, and rough results if any role is, need only be near.
func (s *scene) compare(got, want outcome, tolerated ...Role) error {
	for i, r := range got.results {
		if err := r.compare(r.bits, want.results[i].bits, r.rough && tolerated != nil); err != nil {
			return fmt.Errorf("result %d: %w", i, err)
		}
	}
	for i, buffer := range got.buffers {
		if bytes.Equal(buffer, want.buffers[i]) {
			continue
		}
		gaps := slices.Clone(buffer)
		for _, o := range s.operands {
			if o.buffer != i {
				continue
			}
			if err := o.compare(buffer, want.buffers[i], slices.Contains(tolerated, o.Role)); err != nil {
				return err
			}
			o.copy(gaps, want.buffers[i])
		}
		if !bytes.Equal(gaps, want.buffers[i]) {
			owner := slices.IndexFunc(s.operands, func(o *operand) bool { return o.buffer == i })
			return fmt.Errorf("a gap in %s has changed", s.operands[owner].Name)
		}
	}
	return nil
}

func (o *operand) copy(dst, src []byte) {
	for offset := range o.offsets() {
		copy(dst[offset:offset+o.size], src[offset:])
	}
}

func (o *operand) compare(got, want []byte, tolerant bool) error {
	number := 0
	for offset := range o.offsets() {
		for _, f := range o.fields {
			if err := f.compare(got[offset:], want[offset:], tolerant); err != nil {
				return fmt.Errorf("%s at %v, byte %d: %w", o.Name, indexOf(number, o.extents), f.offset, err)
			}
		}
		number++
	}
	return nil
}

func indexOf(number int, extents []int) []int {
	index := make([]int, len(extents))
	for axis, extent := range slices.Backward(extents) {
		index[axis] = number % extent
		number /= extent
	}
	return index
}

func (f field) compare(got, want []byte, tolerant bool) error {
	switch {
	case bytes.Equal(f.bytes(got), f.bytes(want)), tolerant && f.near(got, want):
		return nil
	case f.isFloat():
		return fmt.Errorf("got %v, want %v", f.float(got), f.float(want))
	}
	return fmt.Errorf("got the %v with bytes [% x], want [% x]", f.kind, f.bytes(got), f.bytes(want))
}
