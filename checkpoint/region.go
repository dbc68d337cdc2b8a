package checkpoint

import (
	"cmp"
	"iter"
	"slices"
	"unsafe"

	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
)

// region is the memory of an object, or of one chunk of a Dynamic.
type region struct {
	start         unsafe.Pointer // of the lowest element
	span          int
	elem          *mem.Type
	view          *mem.Desc // nil if the elements follow each other
	object, chunk int32
}

func runRegion(object int, elem *mem.Type, start unsafe.Pointer, n int) region {
	return region{start: start, span: n * elem.Size, elem: elem, object: int32(object)}
}

func viewRegion(object int, view *mem.Desc) region {
	return region{start: view.Lowest(), span: view.Span(), elem: view.Elem, view: view, object: int32(object)}
}

func appendChunkRegions(regions []region, object int, c *mem.Chunked) []region {
	for i := range c.Chunks {
		run := c.Run(i<<c.Shift, c.Len)
		r := runRegion(object, run.Elem, run.Origin, run.Len)
		r.chunk = int32(i)
		regions = append(regions, r)
	}
	return regions
}

func (r *region) desc() *mem.Desc {
	if r.view != nil {
		return r.view
	}
	return new(mem.Row(r.elem, r.start, r.span/r.elem.Size))
}

func (r *region) end() uintptr { return uintptr(r.start) + uintptr(r.span) }

// clusters yields each set of two or more regions that may share memory, by
// rising address and then by falling span.
func clusters(regions []region) iter.Seq[[]*region] {
	return func(yield func([]*region) bool) {
		order := byAddress(regions)
		for len(order) > 0 {
			n, end := 1, regions[order[0].index].end()
			for ; n < len(order) && order[n].address < end; n++ {
				end = max(end, regions[order[n].index].end())
			}
			if n > 1 {
				cluster := make([]*region, n)
				for i := range cluster {
					cluster[i] = &regions[order[i].index]
				}
				for _, set := range interleaved(cluster) {
					slices.SortStableFunc(set, func(a, b *region) int {
						return cmp.Or(cmp.Compare(uintptr(a.start), uintptr(b.start)), cmp.Compare(b.span, a.span))
					})
					if len(set) > 1 && !yield(set) {
						return
					}
				}
			}
			order = order[n:]
		}
	}
}

type placed struct {
	address uintptr
	index   int
}

// byAddress is a stable radix sort, which for a million regions is much faster
// than comparing them.
func byAddress(regions []region) []placed {
	const digit = 8
	order, spare := make([]placed, len(regions)), make([]placed, len(regions))
	var differing uintptr
	for i := range regions {
		order[i] = placed{uintptr(regions[i].start), i}
		differing |= order[i].address ^ order[0].address
	}
	for shift := 0; differing>>shift != 0; shift += digit {
		var next [1<<digit + 1]int
		for _, p := range order {
			next[int(byte(p.address>>shift))+1]++
		}
		for i := 1; i < len(next); i++ {
			next[i] += next[i-1]
		}
		for _, p := range order {
			spare[next[byte(p.address>>shift)]] = p
			next[byte(p.address>>shift)]++
		}
		order, spare = spare, order
	}
	return order
}

// interleaved splits a cluster into sets that lie side by side within some pitch, as
// the columns of a matrix do, and so share no bytes.
func interleaved(cluster []*region) (sets [][]*region) {
	type interval struct {
		*region
		from, to int
	}
	for _, period := range cluster[0].desc().Pitches() {
		intervals := make([]interval, 0, len(cluster))
		for _, r := range cluster {
			if period = mem.Abs(period); r.view == nil || period == 0 {
				break
			}
			from, span := int(uintptr(r.start)-uintptr(cluster[0].start))%period, r.elem.Size
			for axis, pitch := range r.view.Pitches() {
				if pitch%period != 0 {
					span += (r.view.Extent[axis] - 1) * mem.Abs(pitch)
				}
			}
			if span > period-from {
				break
			}
			intervals = append(intervals, interval{r, from, from + span})
		}
		if len(intervals) < len(cluster) {
			continue
		}
		slices.SortStableFunc(intervals, func(a, b interval) int { return cmp.Compare(a.from, b.from) })
		sets, end := sets[:0], 0
		for _, i := range intervals {
			if i.from >= end {
				sets = append(sets, nil)
			}
			sets[len(sets)-1], end = append(sets[len(sets)-1], i.region), max(end, i.to)
		}
		if len(sets) > 1 {
			return sets
		}
	}
	return [][]*region{cluster}
}

// maxCompared is the largest cluster whose regions are compared pair by pair.
const maxCompared = 64

// sharedBlocks lists the sets of objects that share memory, with their offsets.
func (e *encoder) sharedBlocks() (blocks [][]container.Member) {
	sums := layoutSums{}
	for cluster := range clusters(e.regions) {
		for _, set := range connected(cluster) {
			block, cover := make([]container.Member, len(set)), set[0]
			for i, r := range set {
				offset := int(uintptr(r.start) - uintptr(set[0].start))
				block[i] = container.Member{Object: int(r.object), Chunk: int(r.chunk), Offset: offset, Layout: sums.of(r.elem)}
				if e.covers(cover, r) {
					block[i].Cover = 1 + int(cover.object)
				} else if e.elemOf(r) != nil && (r.end() > cover.end() || e.elemOf(cover) == nil) {
					cover = r
				}
			}
			blocks = append(blocks, block)
		}
	}
	slices.SortFunc(blocks, func(a, b []container.Member) int {
		return cmp.Or(cmp.Compare(a[0].Object, b[0].Object), cmp.Compare(a[0].Chunk, b[0].Chunk))
	})
	return blocks
}

// elemOf returns the type of the values in a region, if it is that of a pointer or slice.
func (e *encoder) elemOf(r *region) *plan {
	if p := e.objects.known[r.object].plan; p != nil {
		return p.elem
	}
	return nil
}

// covers reports whether saving one region's values saves all those of another,
// which does not start below it.
func (e *encoder) covers(outer, inner *region) bool {
	host, guest := e.elemOf(outer), e.elemOf(inner)
	return outer != inner && inner.object != 0 && host != nil && guest != nil && inner.end() <= outer.end() &&
		host.saves(guest, int(uintptr(inner.start)-uintptr(outer.start)), inner.span)
}

// connected splits a cluster into the sets that really share bytes, which views
// that only interleave, such as two columns, do not.
func connected(cluster []*region) (sets [][]*region) {
	if len(cluster) > maxCompared {
		return [][]*region{cluster}
	}
	label := make([]int, len(cluster))
	for i := range cluster {
		label[i] = i
		for j := range i {
			if label[j] != label[i] && mem.Overlap(cluster[j].desc(), cluster[i].desc()) {
				from, to := max(label[i], label[j]), min(label[i], label[j])
				for k := range label[:i+1] {
					if label[k] == from {
						label[k] = to
					}
				}
			}
		}
	}
	sets = make([][]*region, len(cluster))
	for i, r := range cluster {
		sets[label[i]] = append(sets[label[i]], r)
	}
	return slices.DeleteFunc(sets, func(set []*region) bool { return len(set) < 2 })
}
