package checkpoint

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
)

// sharedBlock is objects that shared memory when they were saved, the largest first.
type sharedBlock struct {
	members []*member
	slab    int // bytes of new memory for them all, or 0 if they lie in a member's
}

// member is an object in a sharedBlock.
type member struct {
	id     regionID
	saved  mem.Desc // without memory
	origin int      // the offset of saved's origin in the block
	now    *mem.Desc
	// movable is a view or slice of other memory in the state, which may be made
	// one of different memory with nothing lost.
	movable bool
	covered bool // another member has its values
}

type regionID struct{ object, chunk int32 }

func (r *region) id() regionID { return regionID{r.object, r.chunk} }

func (l *loader) conflict(a, b regionID, format string) error {
	return fault.New(fault.ErrExtents, "%s and %s "+format,
		container.Describe(l.NameOfObject(int(a.object))), container.Describe(l.NameOfObject(int(b.object))))
}

// arrange plans the sharing of memory, as far as that can be done without allocating.
func (l *loader) arrange() ([]sharedBlock, error) {
	blockOf, blocks := map[regionID]int{}, make([]sharedBlock, 0, len(l.Shared))
	members, sums := map[regionID]*member{}, layoutSums{}
	for _, stored := range l.Shared {
		block, err := l.gatherBlock(stored, sums)
		if err != nil {
			return nil, err
		}
		if len(block.members) < 2 {
			continue
		}
		for _, m := range block.members {
			if members[m.id] != nil {
				return nil, fault.New(fault.ErrFormat, "an object is in two shared blocks")
			}
			blockOf[m.id], members[m.id], l.objects[m.id.object].shares = 1+len(blocks), m, true
		}
		blocks = append(blocks, block)
	}
	for id, cover := range l.covered {
		guest := regionID{object: int32(id)}
		if id < len(l.objects) && l.objects[id].binding != nil && (blockOf[guest] == 0 || blockOf[guest] != blockOf[regionID{object: int32(cover)}]) {
			return nil, fault.New(fault.ErrFormat, "an object shares no memory with the one that covers it")
		}
	}
	if err := l.checkPresentSharing(blockOf, members); err != nil {
		return nil, err
	}
	for i := range blocks {
		if err := l.planBlock(&blocks[i]); err != nil {
			return nil, err
		}
	}
	return blocks, nil
}

// gatherBlock finds the members of a block, but for those that are dropped.
func (l *loader) gatherBlock(stored []container.Member, sums layoutSums) (block sharedBlock, err error) {
	unlike := -1
	for _, s := range stored {
		if s.Object < 0 || s.Object >= len(l.objects) || s.Offset < 0 || s.Chunk < 0 {
			return block, fault.New(fault.ErrFormat, "a shared block has an impossible member")
		}
		if l.objects[s.Object].binding == nil {
			continue
		}
		if err := l.budget.Spend(2 * int(unsafe.Sizeof(member{}))); err != nil {
			return block, err
		}
		m := &member{id: regionID{int32(s.Object), int32(s.Chunk)}}
		_, m.covered = l.covered[s.Object]
		exact := l.describeMember(m, s.Chunk)
		if m.saved.Len == 0 || mem.Add(s.Offset, m.saved.Span()) < 0 {
			return block, fault.New(fault.ErrFormat, "a shared block has a member without memory")
		}
		if !exact || sums.of(m.saved.Elem) != s.Layout {
			unlike = len(block.members)
		}
		low, _ := m.saved.Bounds()
		m.origin = s.Offset - low
		block.members = append(block.members, m)
	}
	if n := len(block.members); unlike >= 0 && n > 1 {
		return block, l.conflict(block.members[min(unlike, (unlike+1)%n)].id, block.members[max(unlike, (unlike+1)%n)].id,
			"shared memory when they were saved, but one of them is laid out differently in this program or on this machine")
	}
	slices.SortStableFunc(block.members, func(a, b *member) int {
		switch {
		case a.covered && !b.covered:
			return 1
		case b.covered && !a.covered:
			return -1
		}
		return cmp.Or(cmp.Compare(b.saved.Span(), a.saved.Span()), cmp.Compare(b.saved.Bytes(), a.saved.Bytes()), cmp.Compare(a.saved.Rank, b.saved.Rank))
	})
	return block, nil
}

// describeMember sets how a member lay, and how it lies if it has memory. It reports
// whether the former is possible here.
func (l *loader) describeMember(m *member, chunk int) (exact bool) {
	o := &l.objects[m.id.object]
	switch b := o.binding; {
	case b.kind == container.Dynamic:
		a := &l.arrays[o.record]
		m.saved, exact = a.regrowth.SavedChunk(chunk)
		if kept := a.regrowth.Kept(); exact && chunk < len(kept.Chunks) {
			m.now = new(mem.Row(m.saved.Elem, kept.Chunks[chunk], m.saved.Len))
		}
		return exact
	case chunk != 0 || b.kind == container.Map:
		return false
	case b.kind == container.View:
		exact, _ = l.file.Index[o.record].Original(&m.saved, b.numbers)
		if o.inPlace {
			m.now = l.arrays[o.record].view
		}
		return exact
	}
	if elem := o.binding.plan.elem; elem.size > 0 {
		if m.saved = mem.Row(elem.memory, nil, o.len); o.inPlace {
			m.now = new(mem.Row(elem.memory, o.at, o.len))
		}
	}
	return true
}

// checkPresentSharing refuses a state whose fields share memory that they did not
// when they were saved, since loading one would overwrite the other.
func (l *loader) checkPresentSharing(blockOf map[regionID]int, members map[regionID]*member) error {
	for cluster := range clusters(l.regions) {
		apart := func(a, b *region) bool { return blockOf[a.id()] == 0 || blockOf[a.id()] != blockOf[b.id()] }
		mixed := slices.ContainsFunc(cluster[1:], func(r *region) bool { return apart(cluster[0], r) })
		var open []*region // whose ranges reach the next
		for _, r := range cluster {
			open = slices.DeleteFunc(open, func(o *region) bool { return o.end() <= uintptr(r.start) })
			m := members[r.id()]
			if m != nil && len(open) > 0 && l.objects[r.object].binding.kind != container.Dynamic && r.span < open[0].span {
				_, m.movable = embed(open[0].desc(), r.desc(), int(uintptr(r.desc().Origin)-uintptr(open[0].desc().Origin)))
			}
			if m != nil && m.movable || !mixed && len(open) > 0 {
				continue // planBlock sees to it
			}
			for _, other := range open {
				if apart(other, r) && mem.Overlap(other.desc(), r.desc()) {
					return l.conflict(other.id(), r.id(), "share memory, which they did not when they were saved")
				}
			}
			open = append(open, r)
		}
	}
	return nil
}

// embed is mem.Embed, which it also tries on a contiguous host as one long element,
// for a guest that runs across the host's rows.
func embed(host, guest *mem.Desc, offset int) (locate func(host, guest *mem.Desc) (int, bool), ok bool) {
	if e, ok := mem.Embed(host, guest, offset); ok {
		within, constant := e.Within()
		return func(now, guest *mem.Desc) (int, bool) {
			plain := !now.Elem.Pointers && !guest.Elem.Pointers
			return e.Locate(now, guest), plain || constant && now.Elem.Holds(guest.Elem, within) || holdsEach(now.Elem, guest, within)
		}, true
	}
	low, high := guest.Bounds()
	hostLow, hostHigh := host.Bounds()
	inside := host.Span() == host.Bytes() && !host.Repeats() && offset+low >= hostLow && offset+high <= hostHigh
	return func(now, guest *mem.Desc) (int, bool) {
		return offset, now.Pitch == host.Pitch && !now.Elem.Pointers && !guest.Elem.Pointers
	}, inside
}

// holdsEach reports whether a host element has each element of a guest that lies
// wholly within it, from an offset on.
func holdsEach(elem *mem.Type, guest *mem.Desc, offset int) bool {
	low, high := guest.Bounds()
	if offset+low < 0 || offset+high > elem.Size {
		return false
	}
	for at := offset + low; at < offset+high; at += guest.Elem.Size {
		if !elem.Holds(guest.Elem, at) {
			return false
		}
	}
	return !slices.ContainsFunc(guest.Pitches(), func(pitch int) bool { return pitch%guest.Elem.Size != 0 })
}

// planBlock decides whether a block gets a slab, and when its arrays are filled.
func (l *loader) planBlock(block *sharedBlock) error {
	fresh, end, first := true, 0, block.members[0].saved.Elem
	for _, m := range block.members {
		o := &l.objects[m.id.object]
		// Values with pointers get a slab only if all have one type, as windows on a slice do.
		typed := m.saved.Elem == first && m.origin%first.Size == 0 && o.binding.kind != container.View
		fresh = fresh && m.now == nil && o.binding.kind != container.Dynamic && (typed || !m.saved.Elem.Pointers && !first.Pointers)
		_, high := m.saved.Bounds()
		end = max(end, m.origin+high)
		if m.covered {
			continue
		}
		if o.binding.numbers != nil {
			l.arrays[o.record].when = alone
		}
		if !o.inPlace && o.binding.plan.elem != nil && m != block.members[0] {
			l.budget.Spent -= int64(m.saved.Span()) // the survey took it to need its own
		}
	}
	if host := block.members[0]; fresh {
		block.slab = end
		if l.objects[host.id.object].binding.plan.elem != nil {
			end -= host.saved.Span()
		}
		return l.budget.Spend(end)
	} else if host.now == nil && l.objects[host.id.object].binding.kind == container.View {
		return l.budget.Spend(host.saved.Span())
	}
	return nil
}

// place gives each member of each block its memory, or checks that which it has.
func (l *loader) place(blocks []sharedBlock) error {
	for _, block := range blocks {
		if block.slab > 0 {
			if err := l.placeInSlab(block); err != nil {
				return err
			}
			continue
		}
		hosts := slices.DeleteFunc(slices.Clone(block.members), func(m *member) bool { return m.now == nil || m.movable })
		if len(hosts) == 0 {
			hosts = append(hosts, l.allocateMember(block.members[0]))
		}
		for _, m := range block.members {
			if m != hosts[0] && !l.placeIn(m, hosts) {
				return l.conflict(hosts[0].id, m.id, "shared memory when they were saved, and the memory that the state has does not allow that; make them nil, or share it in the same way")
			}
		}
	}
	return nil
}

func (l *loader) placeInSlab(block sharedBlock) error {
	// The slab starts where the first member is aligned, and so must the rest be.
	const maxAlign = 8
	var slab unsafe.Pointer
	if elem := block.members[0].saved.Elem; elem.Pointers {
		slab = mem.NewSlice(elem.Go, block.slab/elem.Size)
	} else {
		slab = mem.Zeroed(mem.Add(block.slab, maxAlign))
	}
	for skew := range maxAlign {
		if !slices.ContainsFunc(block.members, func(m *member) bool { return (skew+m.origin)%m.saved.Elem.Align != 0 }) {
			for _, m := range block.members {
				m.saved.Origin = unsafe.Add(slab, skew+m.origin)
				l.move(m, &m.saved, true)
			}
			return nil
		}
	}
	return l.conflict(block.members[0].id, block.members[1].id, "shared memory in a way that cannot be aligned on this machine")
}

// allocateMember gives the largest member of a block memory of its own.
func (l *loader) allocateMember(m *member) *member {
	now := m.saved
	switch o := &l.objects[m.id.object]; o.binding.kind {
	case container.Dynamic:
		now.Origin = l.arrays[o.record].regrowth.Reserve().Chunks[m.id.chunk]
	case container.View:
		now.Allocate()
	default:
		now.Origin = mem.NewSlice(now.Elem.Go, o.len)
	}
	l.move(m, &now, true)
	return m
}

// placeIn puts a member where it was in one of the hosts, or finds that it is there.
func (l *loader) placeIn(m *member, hosts []*member) bool {
	for _, host := range hosts[:min(len(hosts), maxCompared)] {
		offset := m.origin - host.origin
		if host == m {
			break // only a larger host, which has been checked, will do
		}
		if m.now != nil && uintptr(m.now.Origin)-uintptr(host.now.Origin) == uintptr(offset) && m.now.Pitch == m.saved.Pitch && host.now.Pitch == host.saved.Pitch {
			return true
		}
		locate, inside := embed(&host.saved, &m.saved, offset)
		if !inside {
			continue
		}
		there := m.saved
		offset, safe := locate(host.now, &there)
		there.Origin = unsafe.Add(host.now.Origin, offset)
		if m.now != nil && m.now.SameCells(&there) {
			return true
		}
		if safe && (m.now == nil || m.movable) && l.canMove(m, &there) {
			l.move(m, &there, false)
			return true
		}
	}
	return false
}

func (l *loader) canMove(m *member, there *mem.Desc) bool {
	kind, align := l.objects[m.id.object].binding.kind, there.Elem.Align
	return kind != container.Dynamic && m.id.object != 0 && (kind == container.View || there.Contiguous(mem.Order{})) &&
		uintptr(there.Origin)%uintptr(align) == 0 && !slices.ContainsFunc(there.Pitches(), func(pitch int) bool { return pitch%align != 0 })
}

// move has a member's object be loaded at a place, which is new memory or not.
func (l *loader) move(m *member, there *mem.Desc, isNew bool) {
	m.now = there
	if o := &l.objects[m.id.object]; o.binding.kind == container.View {
		l.arrays[o.record].view, l.arrays[o.record].rebuilt = there, true
	} else if o.at = there.Origin; isNew {
		l.inherit(int(m.id.object), o.at)
	}
}
