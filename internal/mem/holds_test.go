package mem_test

import (
	"io"
	"reflect"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"

	"github.com/strided/strided/internal/mem"
)

func TestHolds(t *testing.T) {
	const word = int(unsafe.Sizeof(uintptr(0)))
	type (
		cell struct {
			N, M int
			P    *int
		}
		name    string
		wrapped struct{ C cell }
	)
	of := mem.TypeOf
	number, pointer, oneCell := of(reflect.TypeFor[int]()), of(reflect.TypeFor[*int]()), of(reflect.TypeFor[cell]())
	cells, pair := of(reflect.TypeFor[[3]cell]()), of(reflect.TypeFor[[2]int]())
	for title, c := range map[string]struct {
		whole, part *mem.Type
		offset      int
		want        bool
	}{
		"numbers in numbers":             {pair, of(reflect.TypeFor[uint8]()), 3, true},
		"past the end":                   {pair, number, word + 1, false},
		"before the start":               {pair, number, -1, false},
		"a pointer in numbers":           {pair, pointer, 0, false},
		"a field":                        {oneCell, pointer, 2 * word, true},
		"a number over a pointer":        {oneCell, number, 2 * word, false},
		"numbers across two fields":      {oneCell, pair, 0, true},
		"numbers into a pointer":         {oneCell, pair, word, false},
		"another type of pointer":        {oneCell, of(reflect.TypeFor[*string]()), 2 * word, false},
		"an element of an array":         {cells, oneCell, 6 * word, true},
		"a field of a later element":     {cells, pointer, 5 * word, true},
		"a number over a later pointer":  {cells, number, 5 * word, false},
		"a pointer over a later number":  {cells, pointer, 3 * word, false},
		"a struct across two elements":   {cells, oneCell, word, false},
		"a shorter array":                {cells, of(reflect.TypeFor[[2]cell]()), 3 * word, true},
		"a shorter array, out of step":   {cells, of(reflect.TypeFor[[2]cell]()), 2 * word, false},
		"a struct around the same type":  {oneCell, of(reflect.TypeFor[wrapped]()), 0, true},
		"the same type by another name":  {of(reflect.TypeFor[string]()), of(reflect.TypeFor[name]()), 0, true},
		"another interface":              {of(reflect.TypeFor[io.Reader]()), of(reflect.TypeFor[any]()), 0, false},
		"the extents that guard a view":  {of(reflect.TypeFor[mem.Desc]()), number, word, false},
		"the length that guards a slice": {of(reflect.TypeFor[[]int]()), number, word, false},
	} {
		assert.Equal(t, c.want, c.whole.Holds(c.part, c.offset), title)
	}
}
