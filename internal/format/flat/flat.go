// Package flat moves elements between strided memory and the gapless sequences
// that files hold, a range at a time, translating their type on the way.
package flat

import (
	"unsafe"

	"github.com/strided/strided/internal/mem"
)

// BlockBytes is the size of a piece that is worth a system call and still stays
// in a core's cache.
const BlockBytes = 1 << 20

// BlockLen returns the number of elements of a size in one block.
func BlockLen(size int) int { return max(BlockBytes/size, 1) }

// Array is elements in memory, numbered in the order of a file.
type Array struct {
	// Recoder translates to the file for Pack, and from it for Unpack.
	*Recoder
	start   unsafe.Pointer // if the elements are one run of memory
	view    *mem.Desc      // or else the view,
	order   mem.Order
	chunked *mem.Chunked // or the chunks
}

// OfView numbers a view's elements with the axes in the given order.
func OfView(view *mem.Desc, order mem.Order, r *Recoder) Array {
	if view.Contiguous(order) {
		return OfRun(view.Origin, r)
	}
	return Array{Recoder: r, view: view, order: order}
}

// OfRun is the elements that follow each other from start.
func OfRun(start unsafe.Pointer, r *Recoder) Array { return Array{Recoder: r, start: start} }

// OfChunks is the elements of a Dynamic.
func OfChunks(c *mem.Chunked, r *Recoder) Array { return Array{Recoder: r, chunked: c} }

// run returns the memory of as many of elements lo to hi, of a size, as follow each
// other. The array must not be a scattered view.
func (a *Array) run(lo, hi, size int) []byte {
	if a.chunked != nil {
		part := a.chunked.Run(lo, hi)
		return mem.BytesAt(part.Origin, part.Len*size)
	}
	return mem.BytesAt(unsafe.Add(a.start, lo*size), (hi-lo)*size)
}

// Direct returns the memory of elements lo to hi if those are the file's very
// bytes, and otherwise nil. No range here may be empty.
func (a *Array) Direct(lo, hi int) []byte {
	if !a.Verbatim || a.view != nil {
		return nil
	}
	if memory := a.run(lo, hi, a.Src.Size); len(memory) == (hi-lo)*a.Src.Size {
		return memory
	}
	return nil
}

// Pack writes elements lo to hi in their file form to stored, which has that size.
// It reads only the fields that are stored.
func (a *Array) Pack(stored []byte, lo, hi int) {
	switch {
	case a.Verbatim && a.start != nil:
		copy(stored, a.run(lo, hi, a.Src.Size))
	case a.Verbatim || a.view == nil || !a.readsAll:
		a.gather(stored, a.Recoder, lo, hi)
	default:
		throughBuffer(stored, a.Src, lo, hi, func(stored, gathered []byte, lo, hi int) {
			a.gather(gathered, &Recoder{Dst: a.Src, Src: a.Src, Verbatim: true}, lo, hi)
			a.Run(stored, gathered)
		})
	}
}

// Stored returns elements lo to hi in their file form: their own memory if that
// is no different, and otherwise a copy in the buffer.
func (a *Array) Stored(lo, hi int, buffer *Buffer) []byte {
	stored := a.Direct(lo, hi)
	if stored == nil {
		stored = buffer.Hold((hi - lo) * a.Dst.Size)
		a.Pack(stored, lo, hi)
	}
	return stored
}

// Unpack is the reverse of Pack. It writes only the fields that are stored.
func (a *Array) Unpack(stored []byte, lo, hi int) {
	switch {
	case a.Verbatim && a.start != nil:
		copy(a.run(lo, hi, a.Dst.Size), stored)
	case a.Verbatim || a.view == nil || !a.writesAll:
		a.scatter(stored, a.Recoder, lo, hi)
	default:
		throughBuffer(stored, a.Dst, lo, hi, func(stored, translated []byte, lo, hi int) {
			a.Run(translated, stored)
			a.scatter(translated, &Recoder{Dst: a.Dst, Src: a.Dst, Verbatim: true}, lo, hi)
		})
	}
}

// throughBuffer calls f for consecutive parts of elements lo to hi, with a buffer for
// as many of type elem. That is no larger than stored or than a block.
func throughBuffer(stored []byte, elem *mem.Type, lo, hi int, f func(stored, buffer []byte, lo, hi int)) {
	storedSize := len(stored) / (hi - lo)
	most := min(max(len(stored)/elem.Size, BlockLen(elem.Size)), hi-lo)
	buffer := GetBuffer(most * elem.Size)
	defer buffer.Release()
	for lo < hi {
		n := min(most, hi-lo)
		f(stored[:n*storedSize], buffer.Hold(n*elem.Size), lo, lo+n)
		stored = stored[n*storedSize:]
		lo += n
	}
}

// gather translates elements lo to hi into a run of them.
func (a *Array) gather(run []byte, r *Recoder, lo, hi int) {
	for lo < hi {
		var n int
		if a.view != nil {
			box := a.box(lo, hi)
			packed := packedLike(&box, r.Dst, run)
			r.RunView(&packed, &box)
			n = box.Len
		} else {
			memory := a.run(lo, hi, r.Src.Size)
			r.Run(run, memory)
			n = len(memory) / r.Src.Size
		}
		run = run[n*r.Dst.Size:]
		lo += n
	}
}

// scatter is the reverse of gather.
func (a *Array) scatter(run []byte, r *Recoder, lo, hi int) {
	for lo < hi {
		var n int
		if a.view != nil {
			box := a.box(lo, hi)
			packed := packedLike(&box, r.Src, run)
			r.RunView(&box, &packed)
			n = box.Len
		} else {
			memory := a.run(lo, hi, r.Dst.Size)
			n = len(memory) / r.Dst.Size
			r.Run(memory, run[:n*r.Src.Size])
		}
		run = run[n*r.Src.Size:]
		lo += n
	}
}

// box returns the view's largest box that starts at element lo and ends by hi, with
// its axes in the file's order.
func (a *Array) box(lo, hi int) mem.Desc {
	box := *a.view
	box.Permute(a.order)
	picks, _ := NextBox(box.Extents(), lo, hi)
	box.Select(picks[:box.Rank])
	return box
}

// packedLike describes the start of a run of elements as a row-major view with the
// extents of another.
func packedLike(shape *mem.Desc, elem *mem.Type, run []byte) mem.Desc {
	packed := *shape
	packed.Elem = elem
	packed = packed.Dense(mem.OrderOf(mem.Right, packed.Rank))
	packed.Origin = mem.Start(run[:packed.Bytes()])
	return packed
}

// NextBox returns the largest box of indices that starts at element lo of a
// row-major array and ends by hi, and the number of its elements.
func NextBox(extents []int, lo, hi int) (picks [mem.MaxRank]mem.Pick, n int) {
	n, rest, growing := 1, lo, true
	for axis := len(extents) - 1; axis >= 0; axis-- {
		pick := mem.Pick{First: rest % extents[axis], Count: 1, Step: 1}
		rest /= extents[axis]
		if growing {
			pick.Count = min(extents[axis]-pick.First, (hi-lo)/n)
			growing = pick.Count == extents[axis]
			n *= pick.Count
		}
		picks[axis] = pick
	}
	return picks, n
}

// Group returns how many blocks of stored elements of a size to move at a time, so that
// memory is touched in whole cache lines even where the file's order crosses the
// view's, and the bytes of buffers for that. Those are at most most, or one block's.
func (a *Array) Group(size, most int) (blocks, bytes int) {
	const wantedRun = 128
	block, elements := BlockLen(size), 1
	blockCost := block * size
	if a.view != nil {
		own, nearest := a.view.Order(), a.order[a.view.Rank-1]
		for _, axis := range own[:a.view.Rank] {
			if a.view.Extent[axis] > 1 && a.view.Pitch[axis] != 0 {
				nearest = axis
			}
		}
		for i := a.view.Rank - 1; a.order[i] != nearest; i-- {
			elements *= a.view.Extent[a.order[i]]
		}
		elements *= min(mem.CeilDiv(wantedRun, size), a.view.Extent[nearest])
		if !a.Verbatim {
			blockCost *= 2 // for throughBuffer
		}
	}
	blocks = max(min(mem.CeilDiv(elements, block), most/blockCost), 1)
	return blocks, blocks * blockCost
}
