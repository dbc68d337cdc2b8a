package checkpoint

import (
	"cmp"
	"maps"
	"slices"

	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/share"
)

// claim is memory of the state that an object is to be loaded into.
type claim struct {
	region share.Region
	object int    // or, below 0, the complement of the number of an unmarshalling
	piece  *piece // nil for an ordinary object that has its place
}

// take gives memory to an object for good.
func (l *loader) take(c claim) {
	l.taken.Add(c.region)
	l.claims = push(l.claims, c)
}

func (c claim) bytes() share.Region { return c.region }

func (c claim) isFixed() bool { return c.piece == nil || c.piece.Fixed }

// isWith reports whether two claims are meant to overlap. Unmarshallers see to their own.
func (c claim) isWith(other claim) bool {
	if c.piece == nil || other.piece == nil {
		return c.object < 0 && other.object < 0 || c == other
	}
	return c.piece == other.piece || c.piece.group != 0 && c.piece.group == other.piece.group
}

// mayMove reports whether a claim is that of a view which was saved overlapping others.
func (c claim) mayMove() bool { return c.piece != nil && c.piece.Saved != nil && c.piece.group != 0 }

// compare orders claims on equal regions: one that may move counts as a part of the other.
func (c claim) compare(other claim) int {
	switch {
	case c.mayMove() == other.mayMove():
		return 0
	case c.mayMove():
		return 1
	}
	return -1
}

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
	for i, u := range l.unmarshallings {
		for _, region := range u.hiddenArrays(u.at) {
			if l.Version > 1 { // which saves a marshaller field by field if it shares
				l.claims = append(l.claims, claim{region: region, object: ^i})
			}
		}
	}
}

// resolveClaims sees that objects which were saved apart do not overlap in the state.
func (l *loader) resolveClaims() {
	for _, set := range share.Overlapping(l.claims, claim.bytes, claim.compare) {
		outer := set[0].region
		for _, c := range set[1:] {
			if !outer.Covers(c.region) {
				outer = c.region
			} else if c.mayMove() { // it is a view of other memory in the state, and nothing is lost
				c.piece.Fixed = false
			}
		}
		l.resolve(set)
	}
}

// resolve leaves some overlapping memory to one group, and has the others move.
func (l *loader) resolve(set []claim) {
	fixed := slices.DeleteFunc(slices.Clone(set), func(c claim) bool { return !c.isFixed() })
	for _, clash := range share.Overlapping(fixed, claim.bytes, nil) {
		if i := slices.IndexFunc(clash, func(c claim) bool { return !c.isWith(clash[0]) }); i >= 0 {
			l.conflict(clash[0].object, clash[i].object, "share memory, which they did not when they were saved")
		}
	}
	owners := fixed
	if len(owners) == 0 {
		owners = []claim{slices.MaxFunc(set, func(a, b claim) int { return a.weight() - b.weight() })}
	}
	oneOwner := !slices.ContainsFunc(owners, func(c claim) bool { return !c.isWith(owners[0]) })
	for _, c := range set {
		if !c.isFixed() && (!oneOwner || !c.isWith(owners[0])) {
			c.piece.Start, c.piece.View = nil, nil
		}
	}
}

// weight is how much is kept in place if a claim that is not fixed prevails.
func (c claim) weight() int {
	if !c.piece.HasMemory() {
		return 0
	}
	return c.region.Size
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
