package strided

import (
	"fmt"

	"github.com/strided/strided/internal/text"
)

// Format prints the elements as NumPy does, in nested rows, each with the verb
// and flags given, such as %.3f. A view of over 1000 elements shows only the first
// and last three indices of each long axis.
func (v *View[T]) Format(f fmt.State, verb rune) {
	extents := v.d.Extents()
	if v.d.IsZero() {
		extents = []int{0}
	}
	format(f, verb, extents, func(index []int) T { return v.At(index...) })
}

// String returns the elements as %v prints them.
func (v *View[T]) String() string { return fmt.Sprint(v) }

func format[T any](f fmt.State, verb rune, extents []int, at func(index []int) T) {
	directive := fmt.FormatString(f, verb)
	// A Formatter has no way to return an error; fmt reports the writer's own.
	_ = text.Print(f, extents, func(index []int) string {
		x := at(index)
		if _, isText := any(x).(string); verb == 's' && !isText {
			return fmt.Sprint(x)
		}
		return fmt.Sprintf(directive, x)
	})
}
