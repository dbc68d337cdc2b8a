package share

import (
	"cmp"
	"slices"

	"github.com/strided/strided/internal/mem"
)

// Excerpt is an array whose elements are all among those of another. The one at an index
// is number First + Σ index[d]·Steps[d] of the host's, with its axes in its own order.
type Excerpt struct {
	Array, Host int
	First       int
	Steps       []int
}

// Excerpts tells how to store arrays of one element type, none of them empty, so that
// what they have in common is not stored again and again. Where runs overlap much and
// none includes the rest, their host is a new run, a pool. Pools are numbered after the
// arrays. No host is an excerpt.
func Excerpts(arrays []*mem.Desc) (excerpts []Excerpt, pools []*mem.Desc) {
	rest := make([]numbered, len(arrays))
	for i, array := range arrays {
		rest[i] = numbered{View(array), array, i}
	}
	extract := func(hostOf func(guest numbered) numbered) {
		rest = slices.DeleteFunc(rest, func(guest numbered) bool {
			e, found := hostOf(guest).excerpt(guest)
			if found {
				excerpts = append(excerpts, e)
			}
			return found
		})
	}
	gapped := largestWithGaps(rest)
	extract(func(numbered) numbered { return gapped })

	runs := longestRuns(rest)
	for i := range runs {
		if runs[i].number < 0 {
			runs[i].number = len(arrays) + len(pools)
			pools = append(pools, runs[i].array)
		}
	}
	extract(func(guest numbered) numbered { return runAround(runs, guest) })
	return excerpts, pools
}

// numbered is an array with its place in the list. Its zero value is no array.
type numbered struct {
	Region
	array  *mem.Desc
	number int
}

// largestWithGaps returns the largest view that has gaps and lies in no run.
func largestWithGaps(arrays []numbered) (largest numbered) {
	runs := longestRuns(arrays)
	for _, a := range arrays {
		isLarger := largest.array == nil || a.array.Len > largest.array.Len
		if a.view != nil && isLarger && runAround(runs, a).array == nil && !a.array.Repeats() {
			largest = a
		}
	}
	return largest
}

// longestRuns returns, by rising address, a host for each set of arrays without gaps
// that overlap. A pool has the number -1.
func longestRuns(arrays []numbered) (runs []numbered) {
	solid := slices.DeleteFunc(slices.Clone(arrays), func(a numbered) bool { return a.view != nil })
	slices.SortStableFunc(solid, func(a, b numbered) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.Size, a.Size)) })
	for len(solid) > 0 {
		first, elem := solid[0], solid[0].array.Elem
		whole, stored, aligned := first.Region, int64(0), true
		for ; len(solid) > 0 && solid[0].Start < whole.end(); solid = solid[1:] {
			whole.Size = max(whole.Size, int(solid[0].end()-whole.Start))
			stored += int64(solid[0].Size)
			aligned = aligned && (solid[0].Start-whole.Start)%uintptr(elem.Size) == 0
		}
		if whole.Size > first.Size && aligned && stored > 2*int64(whole.Size) {
			first = numbered{whole, new(mem.Row(elem, first.array.Lowest(), whole.Size/elem.Size)), -1}
		}
		runs = append(runs, first)
	}
	return runs
}

// runAround returns the run that includes an array, if there is one.
func runAround(runs []numbered, a numbered) numbered {
	after, _ := slices.BinarySearchFunc(runs, a.Start+1, func(run numbered, start uintptr) int { return cmp.Compare(run.Start, start) })
	if after > 0 && runs[after-1].Covers(a.Region) {
		return runs[after-1]
	}
	return numbered{}
}

// excerpt finds the elements of a guest among those of a host.
func (host numbered) excerpt(guest numbered) (Excerpt, bool) {
	if host.array == nil || host.number == guest.number {
		return Excerpt{}, false
	}
	shape := *host.array
	if shape.Contiguous(shape.Order()) { // the guest may then run across its rows
		shape = mem.Row(shape.Elem, shape.Origin, shape.Len)
	}
	e, inside := embed(&shape, guest.array, int(uintptr(guest.array.Origin)-uintptr(shape.Origin)))
	if !inside {
		return Excerpt{}, false
	}
	stored, inStored, size := shape.Dense(shape.Order()), *guest.array, shape.Elem.Size
	found := Excerpt{Array: guest.number, Host: host.number, First: e.locate(&stored, &inStored) / size}
	for axis, n := range inStored.Extents() {
		found.Steps = append(found.Steps, min(n-1, 1)*inStored.Pitch[axis]/size)
	}
	return found, true
}
