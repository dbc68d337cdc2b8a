package lower

import "github.com/strided/strided/internal/compile/ir"

// table holds values for a few instructions of a program that may still grow. The others have the zero value.
type table[T any] struct {
	places []int32 // by ID, one more than the index in values, or 0
	values []T
}

func (t *table[T]) get(in *ir.Instr) (value T) {
	if in.ID < len(t.places) && t.places[in.ID] != 0 {
		value = t.values[t.places[in.ID]-1]
	}
	return value
}

func (t *table[T]) set(in *ir.Instr, value T) { *t.entry(in) = value }

// entry returns where the value of an instruction is, until another one is given a value.
func (t *table[T]) entry(in *ir.Instr) *T {
	const leastPlaces, leastValues = 256, 32
	if in.ID >= len(t.places) {
		t.places = append(t.places, make([]int32, max(in.ID+1, leastPlaces))...)
	}
	if t.places[in.ID] == 0 {
		if t.values == nil {
			t.values = make([]T, 0, leastValues)
		}
		var zero T
		t.values = append(t.values, zero)
		t.places[in.ID] = int32(len(t.values))
	}
	return &t.values[t.places[in.ID]-1]
}
