package share

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/strided/strided/internal/mem"
)

// Member is an array that lay in one block of memory with others. It is a view, or
// else a run of elements that follow each other.
type Member struct {
	Offset int // of its lowest byte in that block
	Elem   *mem.Type
	// Len is the length of a run, and Start is where that is now, or nil.
	Len   int
	Start unsafe.Pointer
	// Saved is a view as it lay, without memory, and View is the same as it is now, or nil.
	Saved, View *mem.Desc
	// Fixed is set if it must stay where it is.
	Fixed bool
}

// Size returns the distance that there was between its bounds.
func (m *Member) Size() int {
	if m.Saved != nil {
		return m.Saved.Span()
	}
	return m.Len * m.Elem.Size
}

// Former returns the region that it had in the block.
func (m *Member) Former() Region {
	r := Region{Size: m.Size()}
	if m.Saved != nil {
		r = View(m.Saved)
	}
	r.Start = uintptr(m.Offset)
	return r
}

// HasMemory reports whether it is anywhere now.
func (m *Member) HasMemory() bool { return m.Start != nil || m.View != nil }

// former returns its shape in the block, and the offset of its origin there.
func (m *Member) former() (shape mem.Desc, origin int) {
	if m.Saved == nil {
		return mem.Row(m.Elem, nil, m.Len), m.Offset
	}
	low, _ := m.Saved.Bounds()
	return *m.Saved, m.Offset - low
}

// base returns where the block would start, if the member lies as it did there.
func (m *Member) base() (address uintptr, asItDid bool) {
	if m.View == nil {
		return uintptr(m.Start) - uintptr(m.Offset), m.Start != nil
	}
	saved := *m.Saved
	saved.Origin = m.View.Origin
	return uintptr(m.View.Lowest()) - uintptr(m.Offset), m.View.SameCells(&saved)
}

func (m *Member) present() mem.Desc {
	if m.View != nil {
		return *m.View
	}
	return mem.Row(m.Elem, m.Start, m.Len)
}

// Block gives members memory that overlaps as theirs did. The zero Block is empty.
type Block struct {
	hosts  []*Member // those that stay in their own memory
	recent int       // the last that took a guest: the next is likely to lie near that
}

// IsEmpty reports whether nothing has been placed.
func (b *Block) IsEmpty() bool { return len(b.hosts) == 0 }

// Place leaves a member in its own memory if that agrees with the members before it,
// and otherwise moves it into that of one of them. It reports whether either was possible.
func (b *Block) Place(m *Member) bool {
	if m.HasMemory() && (b.IsEmpty() || agree(b.hosts[0], m)) {
		b.hosts = append(b.hosts, m)
		return true
	}
	for i := range b.hosts {
		number := (b.recent + i) % len(b.hosts)
		host := b.hosts[number]
		if host.Offset > m.Offset || host.Offset+host.Size() < m.Offset+m.Size() {
			continue
		}
		if there, found := locate(host, m); found && m.moveTo(&there) {
			b.recent = number
			return true
		}
	}
	return false
}

func agree(a, b *Member) bool {
	aBase, aAsItDid := a.base()
	bBase, bAsItDid := b.base()
	return aAsItDid && bAsItDid && aBase == bBase
}

func (m *Member) moveTo(there *mem.Desc) bool {
	if m.HasMemory() {
		if present := m.present(); present.SameCells(there) {
			return true
		}
	}
	switch {
	case m.Fixed:
		return false
	case m.Saved != nil:
		m.View = new(*there)
	case there.Contiguous(mem.Order{}):
		m.Start = there.Origin
	default:
		return false
	}
	return true
}

// locate describes the memory of a host that has the same indices as a guest once had
// in it. The result keeps the invariants of a Desc: it lies within the host's elements
// by the checks of embed or of the bounds, and suits checks its alignment and its types.
func locate(host, guest *Member) (there mem.Desc, found bool) {
	was, hostOrigin := host.former()
	there, guestOrigin := guest.former()
	offset, now := guestOrigin-hostOrigin, host.present()
	if _, asItDid := host.base(); !asItDid || host.Former().HasGaps() {
		e, inside := embed(&was, &there, offset)
		if !inside {
			return there, false
		}
		offset = e.locate(&now, &there)
	}
	there.Origin = unsafe.Add(now.Origin, offset)
	low, _ := now.Bounds()
	return there, suits(&there, host.Elem, offset-low)
}

// suits reports whether a guest may lie at an offset in an endless row of elements.
func suits(guest *mem.Desc, elem *mem.Type, offset int) bool {
	unit := guest.Elem.PitchUnit()
	for axis, pitch := range guest.Pitches() {
		if guest.Extent[axis] > 1 && pitch%unit != 0 {
			return false
		}
	}
	if uintptr(guest.Origin)%uintptr(guest.Elem.Align) != 0 {
		return false
	}
	if !elem.Pointers && !guest.Elem.Pointers {
		return true
	}
	row := mem.ArrayOf(guest.Elem.Size/elem.Size+2, elem)
	row.Pointers = elem.Pointers
	var holdsFrom func(axis, offset int) bool
	holdsFrom = func(axis, offset int) bool {
		if axis == guest.Rank {
			return row.Holds(guest.Elem, offset%elem.Size)
		}
		for i := range guest.Extent[axis] {
			step := i * guest.Pitch[axis]
			if i > 0 && step%elem.Size == 0 { // from here on the same places come again
				break
			}
			if !holdsFrom(axis+1, offset+step) {
				return false
			}
		}
		return true
	}
	return holdsFrom(0, offset)
}

// Arrange places members in the memory that they have, the fixed and then the large
// ones first. If that cannot be done, it returns the first and one that does not fit.
func Arrange(members []*Member) (first, misfit *Member) {
	rank := func(yes bool) int {
		if yes {
			return 0
		}
		return 1
	}
	order := slices.SortedStableFunc(slices.Values(members), func(a, b *Member) int {
		return cmp.Or(rank(a.Fixed)-rank(b.Fixed), cmp.Compare(b.Size(), a.Size()), rank(a.HasMemory())-rank(b.HasMemory()))
	})
	var block Block
	for _, m := range order {
		if !block.Place(m) {
			return order[0], m
		}
	}
	return nil, nil
}

// Slabs returns fixed members without memory in which all others may have room, the best
// first. If the largest is a view that is mostly gaps, the first is that one, which Allocate
// makes dense. The last is a run from the lowest byte to the highest.
func Slabs(members []*Member) []*Member {
	const sparse = 16
	slabs := []*Member{runAcross(members)}
	largest := slices.MaxFunc(members, func(a, b *Member) int { return cmp.Compare(a.Size(), b.Size()) })
	if view := largest.Saved; view != nil && view.Span()/sparse > view.Bytes() && !view.Repeats() {
		return slices.Insert(slabs, 0, &Member{Offset: largest.Offset, Elem: largest.Elem, Saved: view, Fixed: true})
	}
	return slabs
}

// runAcross returns a run with room for all members. If any of them hold pointers, it has
// the largest type that does.
func runAcross(members []*Member) *Member {
	slab := &Member{Elem: mem.TypeFor[uint64](), Fixed: true}
	anchor := members[0] // which starts at an element of the slab
	low, high := anchor.Offset, anchor.Offset
	for _, m := range members {
		low = min(low, m.Offset)
		high = max(high, m.Offset+m.Size())
		elem := m.Elem
		for elem.Kind == mem.Array {
			elem = elem.Elem
		}
		switch {
		case elem.Pointers && (!slab.Elem.Pointers || elem.Size > slab.Elem.Size):
			anchor, slab.Elem = m, elem
		case !slab.Elem.Pointers && elem.Align > anchor.Elem.Align:
			anchor = m
		}
	}
	size := slab.Elem.Size
	before := mem.CeilDiv(anchor.Offset-low, size)
	slab.Offset = anchor.Offset - before*size
	slab.Len = before + mem.CeilDiv(high-anchor.Offset, size)
	return slab
}

// Footprint returns the bytes that Allocate takes.
func (m *Member) Footprint() int {
	if m.Saved != nil {
		return m.Saved.Bytes()
	}
	return m.Size()
}

// Allocate gives a member new memory without gaps.
func (m *Member) Allocate() {
	if m.Saved != nil {
		m.View = new(m.Saved.Dense(m.Saved.Order()))
		m.View.Allocate()
		return
	}
	run := mem.Row(m.Elem, nil, m.Len)
	run.Allocate()
	m.Start = run.Origin
}
