// Package share finds the arrays that have memory in common, and gives them memory in
// common again.
//
// [Overlapping] tells exactly which regions overlap. A [Census] first rules out, at little
// cost, the many that cannot. A [Block] places arrays so that they overlap as they
// once did, and [Excerpts] tells which of them need not be stored.
package share

import (
	"cmp"
	"iter"
	"slices"
	"unsafe"

	"github.com/strided/strided/internal/mem"
)

// Region is some bytes of memory, of which there is at least one.
type Region struct {
	Start uintptr   // the address of the lowest byte, or its offset from any other
	Size  int       // from there to the end of the highest
	view  *mem.Desc // tells which bytes between are meant; nil for all
}

// Run returns the region of bytes that follow each other.
func Run(start unsafe.Pointer, size int) Region { return Region{Start: uintptr(start), Size: size} }

// View returns the region of a view's elements.
func View(view *mem.Desc) Region {
	low, high := view.Bounds()
	r := Region{Start: uintptr(view.Origin) + uintptr(low), Size: high - low}
	if r.Size != view.Bytes() || view.Repeats() {
		r.view = view
	}
	return r
}

func (r Region) end() uintptr { return r.Start + uintptr(r.Size) }

// HasGaps reports whether the region may lack some of the bytes between its bounds.
func (r Region) HasGaps() bool { return r.view != nil }

// Covers reports whether the bounds of another region lie within r's.
func (r Region) Covers(other Region) bool { return r.Start <= other.Start && other.end() <= r.end() }

// overlaps reports whether two regions have a byte in common.
func (r Region) overlaps(other Region) bool {
	if r.end() <= other.Start || other.end() <= r.Start {
		return false
	}
	if r.view == nil && (other.view == nil || r.Covers(other)) {
		return true
	}
	a, b := r.shape(), other.shape()
	aLow, _ := a.Bounds()
	bLow, _ := b.Bounds()
	return mem.OverlapAt(&a, &b, int64(other.Start)-int64(r.Start)+int64(aLow-bLow))
}

func (r Region) shape() mem.Desc {
	if r.view != nil {
		return *r.view
	}
	return mem.Row(mem.TypeFor[byte](), nil, r.Size)
}

// Overlapping returns the sets of two or more things whose regions overlap, directly or
// through others. Each is in the order of rising start, then of falling size, then of
// tie, unless that is nil, and then of the list.
func Overlapping[T any](things []T, regionOf func(T) Region, tie func(a, b T) int) (sets [][]T) {
	f := finder{regions: make([]Region, len(things)), leaders: make([]int, len(things))}
	for i, thing := range things {
		f.regions[i], f.leaders[i] = regionOf(thing), i
	}
	order := slices.Clone(f.leaders)
	slices.SortFunc(order, func(i, j int) int {
		if order := f.compare(i, j); order != 0 {
			return order
		}
		if tie == nil {
			return cmp.Compare(i, j)
		}
		return cmp.Or(tie(things[i], things[j]), cmp.Compare(i, j))
	})
	f.connect(order)
	for _, found := range f.sets(order) {
		set := make([]T, len(found))
		for n, i := range found {
			set[n] = things[i]
		}
		sets = append(sets, set)
	}
	return sets
}

// Suspects returns the things that may overlap another, to spare [Overlapping] the rest.
func Suspects[T any](things []T, regionOf func(T) Region) (rest []T) {
	const few = 64 // are sorted sooner than counted
	if len(things) <= few {
		return things
	}
	var census Census
	for _, thing := range things {
		census.Add(regionOf(thing))
	}
	for _, thing := range things {
		if census.Suspects(regionOf(thing)) {
			rest = append(rest, thing)
		}
	}
	return rest
}

// finder joins regions into sets. It takes lists of them in the order of compare.
type finder struct {
	regions []Region
	leaders []int // following these ends at one region for each set
}

func (f *finder) compare(i, j int) int {
	a, b := &f.regions[i], &f.regions[j]
	if a.Start != b.Start {
		return cmp.Compare(a.Start, b.Start)
	}
	return cmp.Compare(b.Size, a.Size)
}

// sets returns those of two regions or more, each in the order of a list of all.
func (f *finder) sets(order []int) (sets [][]int) {
	sizes, numbers := make([]int, len(order)), make([]int, len(order)) // by leader; the numbers count from 1
	for _, i := range order {
		sizes[f.leader(i)]++
	}
	for _, i := range order {
		leader := f.leader(i)
		if sizes[leader] == 1 {
			continue
		}
		if numbers[leader] == 0 {
			sets = append(sets, make([]int, 0, sizes[leader]))
			numbers[leader] = len(sets)
		}
		sets[numbers[leader]-1] = append(sets[numbers[leader]-1], i)
	}
	return sets
}

func (f *finder) leader(i int) int {
	for f.leaders[i] != i {
		f.leaders[i] = f.leaders[f.leaders[i]]
		i = f.leaders[i]
	}
	return i
}

func (f *finder) join(i, j int) { f.leaders[f.leader(j)] = f.leader(i) }

// connect joins all regions of a list that overlap.
func (f *finder) connect(list []int) {
	for cluster := range f.clusters(list) {
		switch {
		case f.isOnePiece(cluster):
			for _, i := range cluster {
				f.join(cluster[0], i)
			}
		case !f.connectByPeriod(cluster):
			f.connectByPairs(cluster)
		}
	}
}

// clusters yields the stretches of a list whose bounds overlap, directly or through others.
func (f *finder) clusters(list []int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for len(list) > 0 {
			n, end := 1, f.regions[list[0]].end()
			for ; n < len(list) && f.regions[list[n]].Start < end; n++ {
				end = max(end, f.regions[list[n]].end())
			}
			if n > 1 && !yield(list[:n]) {
				return
			}
			list = list[n:]
		}
	}
}

// isOnePiece reports whether each region of a cluster starts within one that has no gaps.
func (f *finder) isOnePiece(cluster []int) bool {
	var solidEnd uintptr
	for n, i := range cluster {
		r := f.regions[i]
		if n > 0 && r.Start >= solidEnd {
			return false
		}
		if r.view == nil {
			solidEnd = max(solidEnd, r.end())
		}
	}
	return true
}

// connectByPeriod connects a cluster if some pitch of its first view parts it into lanes,
// as that of the rows does with the columns or the tiles of a matrix.
func (f *finder) connectByPeriod(cluster []int) bool {
	first := cluster[slices.IndexFunc(cluster, func(i int) bool { return f.regions[i].view != nil })]
	for _, pitch := range f.regions[first].view.Pitches() {
		if pitch == 0 {
			continue
		}
		lanes, across := f.lanes(cluster, mem.Abs(pitch))
		if len(lanes) < 2 {
			continue
		}
		f.connect(across)
		for _, lane := range lanes {
			slices.SortFunc(lane, f.compare)
			f.connect(lane)
			f.connectEach(across, lane)
		}
		return true
	}
	return false
}

// lanes sorts regions by their addresses modulo a period. Those in different lanes have
// no byte in common. The rest reach across the end of the period.
func (f *finder) lanes(cluster []int, period int) (lanes [][]int, across []int) {
	type phase struct{ region, from, to int }
	var phases []phase
	for _, i := range cluster {
		from := int((f.regions[i].Start - f.regions[cluster[0]].Start) % uintptr(period))
		if width := f.regions[i].width(period); width <= period-from {
			phases = append(phases, phase{i, from, from + width})
		} else {
			across = append(across, i)
		}
	}
	slices.SortFunc(phases, func(a, b phase) int { return cmp.Compare(a.from, b.from) })
	end := 0
	for _, p := range phases {
		if p.from >= end {
			lanes = append(lanes, nil)
		}
		lanes[len(lanes)-1] = append(lanes[len(lanes)-1], p.region)
		end = max(end, p.to)
	}
	return lanes, across
}

// width returns a region's size without the axes whose pitch is a multiple of a period.
func (r Region) width(period int) int {
	if r.view == nil {
		return r.Size
	}
	width := r.view.Elem.Size
	for axis, pitch := range r.view.Pitches() {
		if pitch%period != 0 {
			width += (r.view.Extent[axis] - 1) * mem.Abs(pitch)
		}
	}
	return width
}

// connectEach joins the regions of one list to those of another that they overlap.
func (f *finder) connectEach(some, others []int) {
	for _, i := range some {
		for _, j := range others {
			if f.leader(i) != f.leader(j) && f.regions[i].overlaps(f.regions[j]) {
				f.join(i, j)
			}
		}
	}
}

// connectByPairs compares each region with the earlier sets that reach it, and with
// the regions of each until one overlaps.
func (f *finder) connectByPairs(cluster []int) {
	var open [][]int
	for _, i := range cluster {
		r, own := f.regions[i], []int{i}
		apart := open[:0]
		for _, set := range open {
			for len(set) > 0 && f.regions[set[0]].end() <= r.Start {
				set = set[1:]
			}
			if slices.ContainsFunc(set, func(j int) bool { return f.regions[j].overlaps(r) }) {
				f.join(set[0], i)
				own = merged(set, own)
			} else if len(set) > 0 {
				apart = append(apart, set)
			}
		}
		open = append(apart, own) //nolint:gocritic // apart is open, filtered in place
	}
}

// merged appends the shorter list to the longer.
func merged(a, b []int) []int {
	if len(a) < len(b) {
		return append(b, a...)
	}
	return append(a, b...)
}
