// Package flat moves elements between strided memory and the gapless sequences
// that files hold, a range at a time, translating their type on the way.
package flat

import (
	"runtime"
	"sync"
	"unsafe"

	"github.com/strided/strided/internal/mem"
)

// BlockBytes is the size of a piece that is worth a system call and still stays
// in a core's cache.
const BlockBytes = 1 << 20

// GatherBytes is the memory that all threads together may use to collect pieces.
const GatherBytes = 36 << 20

// Threads returns how many threads work on one file. More would add buffers, not speed.
func Threads() int { return min(runtime.GOMAXPROCS(0), 8) }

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
	if a.view != nil && !a.Verbatim && a.readsAll {
		buffer := GetBuffer()
		defer buffer.Release()
		gathered := buffer.Hold((hi - lo) * a.Src.Size)
		a.gather(gathered, &Recoder{Dst: a.Src, Src: a.Src, Verbatim: true}, lo, hi)
		a.Run(stored, gathered)
		return
	}
	a.gather(stored, a.Recoder, lo, hi)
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
	if a.view != nil && !a.Verbatim && a.writesAll {
		buffer := GetBuffer()
		defer buffer.Release()
		translated := buffer.Hold((hi - lo) * a.Dst.Size)
		a.Run(translated, stored)
		a.scatter(translated, &Recoder{Dst: a.Dst, Src: a.Dst, Verbatim: true}, lo, hi)
		return
	}
	a.scatter(stored, a.Recoder, lo, hi)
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

// Grain returns how many elements to move at a time so that memory is touched
// in whole cache lines, even where the file's order crosses the view's. It is a
// whole number of blocks, of at most the given bytes unless that is less than one.
func (a *Array) Grain(size, most int) int {
	const wantedRun = 128
	block, elements := BlockLen(size), 1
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
	}
	return max(min(mem.CeilDiv(elements, block), most/size/block), 1) * block
}

// Buffer is reusable memory, aligned for any element.
type Buffer struct{ words []uint64 }

var buffers = sync.Pool{New: func() any { return new(Buffer) }}

// GetBuffer returns a buffer that the caller should Release.
func GetBuffer() *Buffer { return buffers.Get().(*Buffer) }

// Release gives the buffer up for reuse.
func (b *Buffer) Release() { buffers.Put(b) }

// Hold returns n bytes with any contents.
func (b *Buffer) Hold(n int) []byte {
	if words := mem.CeilDiv(n, 8); len(b.words) < words {
		b.words = make([]uint64, words)
	}
	return mem.BytesAt(mem.Start(b.words), n)
}
