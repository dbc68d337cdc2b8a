package walk

import (
	"fmt"

	"github.com/strided/strided/internal/mem"
)

// MustMatch panics unless the views have the same extents.
func MustMatch(name string, a, b *mem.Desc) {
	if !a.SameExtents(b) {
		mem.Panicf("%s: %s does not match %s", name, a.Describe(), b.Describe())
	}
}

// Role is what an operation's documentation calls the views that it reads.
type Role string

// A Term is a source with a weight.
const (
	Source Role = "source"
	Term   Role = "term"
)

// Numbered names the one of n that has index i, for messages.
func (r Role) Numbered(i, n int) string { return fmt.Sprintf("%s %d of %d", r, i+1, n) }

// MustMatch panics unless src, which has index i among n, has the extents of dst.
func (r Role) MustMatch(name string, dst, src *mem.Desc, i, n int) {
	switch {
	case dst.SameExtents(src):
	case n == 1:
		MustMatch(name, dst, src)
	default:
		mem.Panicf("%s: %s does not match %s, %s", name, dst.Describe(), r.Numbered(i, n), src.Describe())
	}
}

// MustBeWritable panics if dst's own elements overlap.
func MustBeWritable(name string, dst *mem.Desc) {
	if dst.MayRepeat && dst.Repeats() {
		mem.Panicf("%s: the elements of the destination overlap: %s and pitches %s", name, dst.Describe(), mem.List(dst.Pitches()))
	}
}

// admit checks a destination and its sources. It returns whether there is
// anything to do, and whether the destination may be written as they are read.
func admit(name string, role Role, views []*mem.Desc) (work, direct bool) {
	dst := views[0]
	for i, src := range views[1:] {
		role.MustMatch(name, dst, src, i, len(views)-1)
	}
	if dst.Len == 0 {
		return false, true
	}
	MustBeWritable(name, dst)
	for _, src := range views[1:] {
		if mem.MayOverlap(dst, src) && !dst.SameCells(src) {
			return true, false
		}
	}
	return true, true
}

// Indirectly has write fill new memory of dst's shape, and then copies that to
// dst, so that the sources are read first.
func Indirectly(dst *mem.Desc, write func(spare *mem.Desc)) {
	spare := dst.Dense(dst.Order())
	spare.AllocateToFill()
	write(&spare)
	Move(dst, &spare)
}
