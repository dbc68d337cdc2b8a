package strided

import (
	"github.com/strided/strided/internal/mem"
)

// Layout says how to choose the pitches of a view. Layouts can be compared with ==.
type Layout mem.Layout

var (
	// Right makes the last index the fastest, as in C. It is the zero Layout.
	Right = Layout(mem.NewLayout(mem.Right, 0))
	// Left makes the first index the fastest, as in Fortran.
	Left = Layout(mem.NewLayout(mem.Left, 0))
)

// Stride returns the layout with these pitches, in bytes, one for each axis. They
// may be negative or zero, and must be multiples of the element's alignment, or
// of its size if it holds pointers. Stride panics on more than MaxRank of them.
func Stride(pitches ...int) Layout {
	if len(pitches) > MaxRank {
		mem.Panicf("Stride: %d pitches are above the rank limit of %d", len(pitches), MaxRank)
	}
	return Layout(mem.NewLayout(mem.Stride, 0, pitches...))
}

// Padded returns Right or Left with the row pitch, which is that of the second
// fastest axis, rounded up to a multiple of bytes that suits the element. If
// bytes is a power of two up to 4096, rows from [New] start at multiples of it.
// Padded panics on a Stride layout, and unless bytes is positive.
func (l Layout) Padded(bytes int) Layout {
	if bytes <= 0 || l.kind() == mem.Stride {
		mem.Panicf("%v cannot be padded to %d bytes", l, bytes)
	}
	return Layout(mem.NewLayout(l.kind(), bytes))
}

// String returns the expression that makes l, such as Right.Padded(128).
func (l Layout) String() string { return mem.Layout(l).String() }

func (l Layout) kind() mem.LayoutKind { return mem.Layout(l).Kind() }

// Layout returns the layout that v was made with. A derived view reports Right
// or Left if its pitches are exactly those, Right winning a tie, and otherwise
// Stride. To learn whether elements are contiguous, ask [View.Data].
func (v *View[T]) Layout() Layout { return Layout(v.d.FullLayout()) }
