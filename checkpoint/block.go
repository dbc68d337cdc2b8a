package checkpoint

import (
	"math"
	"slices"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/share"
)

// piece is the memory of a pointer's target, a slice, a view or a chunk of a Dynamic,
// while that is being placed.
type piece struct {
	share.Member
	object int
	owner  *object // if that is a pointer's target or a slice
	memory memory
	// For one that was saved in a block with others:
	block   *block
	seat    int
	group   int  // is the same for those that are loaded and overlap; 0 if none does
	changed bool // its type is laid out differently now
	lost    bool // so is its place in the block
}

// block is the objects that shared memory when they were saved, by rising offset.
type block struct {
	stored  []container.Member
	outline container.Outline
	pieces  []*piece // nil for those that have not been reached
	slabs   []*piece
	uniform bool        // all had one layout, so that offsets can count elements
	hosts   share.Block // in which the last object that holds pointers was placed
	swept   int         // the seat of the first of those
}

// seat enters a piece in its block. oldSize is the size that its elements had, or 0 if unknown.
func (l *loader) seat(p *piece, seat container.Seat, oldSize int) {
	b := l.blocks[seat.Block]
	if b == nil {
		stored := l.Shared[seat.Block]
		b = &block{stored: stored, outline: l.outline, pieces: make([]*piece, len(stored))}
		b.uniform = !slices.ContainsFunc(stored, func(m container.Member) bool { return m.Layout != stored[0].Layout })
		l.blocks[seat.Block] = b
	}
	stored := b.stored[seat.Member]
	p.block, p.seat, p.Offset = b, seat.Member, stored.Offset
	if l.sums.of(p.Elem) != stored.Layout {
		p.changed = true
		p.lost = p.lost || !b.uniform || oldSize <= 0 || p.Offset%oldSize != 0
	}
	if p.changed && !p.lost {
		p.Offset = mem.Mul(p.Offset/oldSize, p.Elem.Size)
	}
	const farthest = math.MaxInt / 2 // so that a slab's size cannot overflow
	if end := mem.Add(p.Offset, p.Size()); p.Size() == 0 || end < 0 || end > farthest {
		l.Fail(fault.ErrFormat, "a shared block has a member with an impossible size")
	}
	b.pieces[seat.Member] = p
	l.spend(2 * bookkeeping)
}

// seatObject gives a piece to a pointer's target or a slice, if that is in a block.
func (l *loader) seatObject(o *object) {
	seats := l.outline[o.id].Seats
	if len(seats) == 0 || o.kind == container.Map {
		return
	}
	oldSize := l.Types[o.stored].ElemSize
	if o.kind == container.NumberSlice {
		oldSize = l.file.Index[o.record].MemorySize()
	}
	o.piece = &piece{Member: share.Member{Elem: o.plan.elem.memory, Len: o.target.cap}, object: o.id, owner: o}
	l.seat(o.piece, seats[0], oldSize)
}

// arrange makes two or more pieces overlap as they did: in their own memory if that allows
// it, or else, unless one of them is fixed, in a new slab, which it returns.
func (l *loader) arrange(pieces []*piece) (slab *piece) {
	members := make([]*share.Member, len(pieces))
	for i, p := range pieces {
		members[i] = &p.Member
		if i > 0 && !p.isMeasuredLike(pieces[0]) {
			l.conflict(pieces[0].object, p.object, "shared memory when they were saved, but one of them is laid out differently in this program or on this machine")
			return nil
		}
	}
	first, misfit := share.Arrange(members)
	if misfit != nil && !first.Fixed {
		slab, misfit = l.moveToSlab(pieces, members)
	}
	if misfit != nil {
		a := slices.Index(members, first)
		b := slices.IndexFunc(members, func(m *share.Member) bool { return m != first && (m == misfit || misfit == first) })
		l.conflict(pieces[a].object, pieces[b].object, "shared memory when they were saved, and the memory that the state has does not allow that; make them nil, or share it in the same way")
	}
	return slab
}

// isMeasuredLike reports whether the offsets of two pieces can be compared.
func (p *piece) isMeasuredLike(other *piece) bool {
	return !p.changed && !other.changed || !p.lost && !other.lost && p.Elem.Go == other.Elem.Go
}

func (l *loader) moveToSlab(pieces []*piece, members []*share.Member) (slab *piece, misfit *share.Member) {
	for _, host := range share.Slabs(members) {
		if !l.spend(host.Footprint()) || !l.justify() {
			return nil, nil
		}
		slab = &piece{Member: *host, object: pieces[0].object}
		slab.Allocate()
		if _, misfit = share.Arrange(append(members, &slab.Member)); misfit == nil {
			break
		}
	}
	if misfit != nil {
		return nil, misfit
	}
	for _, p := range pieces {
		if p.owner != nil {
			l.inherit(p.owner, p.owner.references, p.Start)
		}
	}
	return slab, nil
}

func (l *loader) conflict(a, b int, why string) {
	if l.Err == nil {
		l.Fail(fault.ErrExtents, "%s and %s %s", l.describe(a), l.describe(b), why)
		l.named = true
	}
}

// groups returns the sets of a block's pieces that overlap. There may be several if some of
// its objects are not loaded, or in version 1, which took many neighbours for one block.
func (b *block) groups(version int) [][]*piece {
	reached := slices.DeleteFunc(slices.Clone(b.pieces), func(p *piece) bool { return p == nil })
	whole := len(reached) == len(b.pieces) && version > 1
	if len(reached) > 1 && (whole || slices.ContainsFunc(reached, func(p *piece) bool { return p.lost })) {
		return [][]*piece{append(reached, b.slabs...)}
	}
	return share.Overlapping(append(reached, b.slabs...), (*piece).Former, nil)
}
