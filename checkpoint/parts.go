package checkpoint

import (
	"cmp"
	"slices"
)

// Many long slices may lie in one, as its prefixes do. They are stored as parts of that, and
// the survey takes no longer for them than for it.

// longElements visits those of a slice, but for any that overlapping ones have visited twice.
func (s *survey) longElements(elem *plan, slice sliceHeader, depth int) {
	all := interval{uintptr(slice.data), uintptr(slice.data) + uintptr(slice.len*elem.size)}
	seen := s.visits[elem]
	done := seen.twice.within(all)
	s.visits[elem] = visits{seen.once.joined(all), seen.twice.joined(seen.once.within(all))}
	size := uintptr(elem.size)
	if done.from == done.to || (done.from-all.from)%size != 0 || (done.to-all.from)%size != 0 {
		done = interval{all.to, all.to}
	}
	before, after := int((done.from-all.from)/size), int((done.to-all.from)/size)
	s.elements(elem, slice.data, before, depth)
	if after < slice.len {
		s.elements(elem, elem.index(slice.data, after), slice.len-after, depth)
	}
}

// visits is the latest addresses at which values of a type have been visited.
type visits struct{ once, twice interval }

// interval is the addresses from one up to another.
type interval struct{ from, to uintptr }

// within returns the addresses that are in another interval too.
func (i interval) within(other interval) interval {
	from := max(i.from, other.from)
	return interval{from, max(from, min(i.to, other.to))}
}

// joined returns the union with a newer interval, or just that if there is a gap between.
func (i interval) joined(newer interval) interval {
	if newer.to < i.from || newer.from > i.to {
		return newer
	}
	return interval{min(i.from, newer.from), max(i.to, newer.to)}
}

// hosts returns, for each long slice whose elements are all in another of its type, that other.
func (s *survey) hosts() map[identity]identity {
	start := func(id identity) uintptr { return uintptr(id.data) }
	end := func(id identity) uintptr { return start(id) + uintptr(id.len*id.plan.elem.size) }
	slices.SortFunc(s.long, func(a, b identity) int {
		return cmp.Or(cmp.Compare(start(a), start(b)), cmp.Compare(b.len, a.len), cmp.Compare(b.cap, a.cap))
	})
	hosts, furthest := map[identity]identity{}, map[*plan]identity{}
	for _, id := range slices.Compact(s.long) {
		switch host, found := furthest[id.plan]; {
		case !found || end(id) > end(host):
			furthest[id.plan] = id
		case id != host && (start(id)-start(host))%uintptr(id.plan.elem.size) == 0:
			hosts[id] = host
		}
	}
	return hosts
}
