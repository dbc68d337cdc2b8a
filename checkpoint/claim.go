package checkpoint

import (
	"slices"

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

// claimForUnmarshallers claims the arrays that they may fill in place. Since version 2, a
// marshaller that shared any is saved field by field, so these shared none.
func (l *loader) claimForUnmarshallers() {
	for i := 0; i < len(l.unmarshallings) && l.Version > 1; i++ {
		u := &l.unmarshallings[i]
		for _, region := range u.hiddenArrays(u.at) {
			l.claims = append(l.claims, claim{region: region, object: ^i})
		}
	}
}

// resolveClaims sees that objects which were saved apart do not overlap in the state.
func (l *loader) resolveClaims() {
	for _, set := range share.Overlapping(share.Suspects(l.claims, claim.bytes), claim.bytes, claim.compare) {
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
