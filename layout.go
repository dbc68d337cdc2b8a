package strided

import (
	"fmt"
	"strings"

	"github.com/strided/strided/internal/mem"
)

// Layout says how to choose the pitches of a view. Layouts can be compared with ==.
type Layout struct {
	kind    mem.LayoutKind
	pad     int
	rank    int
	pitches [MaxRank]int
}

var (
	// Right makes the last index the fastest, as in C. It is the zero Layout.
	Right = Layout{kind: mem.Right}
	// Left makes the first index the fastest, as in Fortran.
	Left = Layout{kind: mem.Left}
)

// Stride returns the layout with these pitches, in bytes, one for each axis. They
// may be negative or zero, and must be multiples of the element's alignment, or
// of its size if it holds pointers. Stride panics on more than MaxRank of them.
func Stride(pitches ...int) Layout {
	if len(pitches) > MaxRank {
		mem.Panicf("Stride: %d pitches are above the rank limit of %d", len(pitches), MaxRank)
	}
	l := Layout{kind: mem.Stride}
	l.rank = copy(l.pitches[:], pitches)
	return l
}

// Padded returns Right or Left with the row pitch, which is that of the second
// fastest axis, rounded up to a multiple of bytes that suits the element. If
// bytes is a power of two up to 4096, rows from [New] start at multiples of it.
// Padded panics on a Stride layout, and unless bytes is positive.
func (l Layout) Padded(bytes int) Layout {
	if bytes <= 0 || l.kind == mem.Stride {
		mem.Panicf("%v cannot be padded to %d bytes", l, bytes)
	}
	l.pad = bytes
	return l
}

// String returns the expression that makes l, such as Right.Padded(128).
func (l Layout) String() string {
	name := "Right"
	switch l.kind {
	case mem.Left:
		name = "Left"
	case mem.Stride:
		name = "Stride(" + strings.ReplaceAll(strings.Trim(mem.List(l.pitches[:l.rank]), "[]"), " ", ", ") + ")"
	}
	if l.pad > 0 {
		name += fmt.Sprintf(".Padded(%d)", l.pad)
	}
	return name
}

// apply gives pitches to a view that has its extents.
func (l *Layout) apply(d *mem.Desc) error {
	if l.kind == mem.Stride {
		return d.SetPitches(l.pitches[:l.rank])
	}
	err := d.Pack(mem.OrderOf(l.kind, d.Rank), l.pad)
	d.Layout = l.kind
	return err
}

// Layout returns the layout that v was made with. A derived view reports Right
// or Left if its pitches are exactly those, Right winning a tie, and otherwise
// Stride. To learn whether elements are contiguous, ask [View.Data].
func (v *View[T]) Layout() Layout {
	if kind := v.d.Kind(); kind != mem.Stride {
		return Layout{kind: kind, pad: v.d.Pad}
	}
	return Stride(v.d.Pitches()...)
}
