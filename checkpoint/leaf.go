package checkpoint

import (
	"cmp"
	"maps"
	"slices"

	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/share"
)

// placeLeaves places what holds no pointers: numbers, views and the chunks of Dynamics.
// By now all of them are known, and so is all other memory that the load will write.
func (l *loader) placeLeaves() {
	if l.Err != nil {
		return
	}
	var groups [][]*piece
	for _, b := range slices.Sorted(maps.Keys(l.blocks)) {
		groups = append(groups, l.blocks[b].groups(l.Version)...)
	}
	for n, group := range groups {
		for _, p := range group {
			p.group = 1 + n
		}
	}
	l.claimForLeaves()
	l.claimForUnmarshallers()
	l.resolveClaims()
	for _, group := range groups {
		l.placeGroup(group)
	}
	for i := 0; i < len(l.placed) && l.Err == nil; i++ {
		l.placed[i]()
	}
	l.loadLeaves()
}

// claimForLeaves lets each leaf choose an offer: the large ones first, and then those
// that have fewer.
func (l *loader) claimForLeaves() {
	slices.SortStableFunc(l.leaves, func(a, b *object) int {
		return cmp.Or(cmp.Compare(b.size(), a.size()), cmp.Compare(b.target.len, a.target.len), len(a.references)-len(b.references))
	})
	for _, o := range l.leaves {
		if o.piece == nil {
			o.piece = &piece{object: o.id}
		}
		offer := l.choose(o, o.references)
		if offer.data != nil && !o.piece.Fixed {
			o.piece.Start, o.piece.Len, o.piece.memory = offer.data, offer.cap, live
			l.taken.Add(share.Run(offer.data, min(o.size(), 1)))
		} else { // it will not be written, but it tells which views are parts of a slice
			offer = sliceHeader{o.preferred.data, o.preferred.len, o.preferred.len}
		}
		if region, hasMemory := o.region(offer); hasMemory && !o.piece.Fixed {
			l.claims = append(l.claims, claim{region, o.id, o.piece})
		}
	}
}

// placeGroup arranges a group. Its first piece is filled as any other, and the rest after it.
func (l *loader) placeGroup(group []*piece) {
	if l.Err != nil {
		return
	}
	slab := l.arrange(group)
	for _, p := range group {
		p.memory = shared
	}
	group[0].memory = live
	if slab != nil {
		group[0].memory = private
	}
}

func (l *loader) loadLeaves() {
	needed := &container.Budget{Max: l.budget.Max, Spent: l.budget.Spent}
	for _, o := range l.leaves { // a file that is too large is refused before any of it is read
		if o.piece.Start == nil {
			l.Check(needed.Spend(o.size()))
			l.blame(o.start)
		}
	}
	for i := 0; i < len(l.leaves) && l.Err == nil; i++ {
		o := l.leaves[i]
		l.Position = o.body
		if p := o.piece; p.Start != nil {
			o.target.data, o.target.cap = p.Start, p.Len
			l.load(o, o.references, p.memory)
		} else {
			o.target.data = l.allocate(o, o.references)
			l.load(o, o.references, private)
		}
		l.blame(o.start)
	}
}
