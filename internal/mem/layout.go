package mem

import (
	"fmt"
	"strings"
)

// LayoutKind is the name of the layout that a view was made with.
type LayoutKind uint8

// The values of Right, Left and Stride are stored in files.
const (
	Right LayoutKind = iota
	Left
	Stride
	Derived // no name of its own: the pitches decide
)

// Layout is what a strided.Layout holds.
type Layout struct {
	kind    LayoutKind
	pad     int
	rank    int
	pitches [MaxRank]int
}

// NewLayout returns Right or Left with a padding, or Stride with up to MaxRank pitches.
func NewLayout(kind LayoutKind, pad int, pitches ...int) Layout {
	l := Layout{kind: kind, pad: pad}
	l.rank = copy(l.pitches[:], pitches)
	return l
}

// Kind returns Right, Left or Stride.
func (l Layout) Kind() LayoutKind { return l.kind }

func (l Layout) String() string {
	name := "Right"
	switch l.kind {
	case Left:
		name = "Left"
	case Stride:
		name = "Stride(" + strings.ReplaceAll(strings.Trim(List(l.pitches[:l.rank]), "[]"), " ", ", ") + ")"
	}
	if l.pad > 0 {
		name += fmt.Sprintf(".Padded(%d)", l.pad)
	}
	return name
}

// Lay gives pitches to a view that has its extents.
func (d *Desc) Lay(l Layout) error {
	if l.kind == Stride {
		return d.SetPitches(l.pitches[:l.rank])
	}
	err := d.Pack(OrderOf(l.kind, d.Rank), l.pad)
	d.Layout = l.kind
	return err
}

// FullLayout returns the layout that gives d's pitches.
func (d *Desc) FullLayout() Layout {
	if kind := d.Kind(); kind != Stride {
		return NewLayout(kind, d.Pad)
	}
	return NewLayout(Stride, 0, d.Pitches()...)
}
