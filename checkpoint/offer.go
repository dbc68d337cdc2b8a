package checkpoint

import (
	"maps"
	"slices"
)

// Fields that were one pointer when saved may lead to different memory now, as when
// the program has swapped two buffers since it began. An object goes to that of its
// first reference, unless that of a later one is better.

// offer is the memory that a later reference to an object leads to.
type offer struct {
	sliceHeader
	plan   *plan
	inList bool
}

// take claims what a reference leads to for one object, unless another has it.
func (l *loader) take(p *plan, target sliceHeader) bool {
	id := identity{p, target.data, target.len}
	_, seen := l.taken.number(id)
	if seen {
		l.contested[id] = true
	}
	return !seen
}

// chooseOffers picks the offers that are better, and reports whether there are any.
// Free memory is, for an object that would be allocated or has taken what another
// needs. So is any memory in a list, which is likelier to own it than a lone pointer
// is, and any at all if the first choice did not fit.
func (l *loader) chooseOffers() bool {
	before, spoken := len(l.chosen), map[sliceHeader]bool{}
	for _, offer := range l.chosen {
		spoken[offer.sliceHeader] = true
	}
	for _, id := range slices.Sorted(maps.Keys(l.offers)) {
		o, offer := &l.objects[id], l.offers[id]
		if _, done := l.chosen[id]; done || spoken[offer.sliceHeader] {
			continue
		}
		needy := !o.inPlace || l.contested[identity{offer.plan, o.at, offer.len}]
		if offer.inList && !o.inList || l.firstMisfit != nil || needy && l.take(offer.plan, offer.sliceHeader) {
			l.chosen[id], spoken[offer.sliceHeader] = offer, true
		}
	}
	return len(l.chosen) > before
}
