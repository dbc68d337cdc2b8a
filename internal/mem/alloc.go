package mem

import (
	"math"
	"reflect"
	"strings"
	"sync/atomic"
	"unsafe"
)

const (
	// uncleared allocations start at this size, where they are page-aligned.
	minUncleared = 64 << 10
	// minStaggered is the size from which up to a page is spent on where a view starts.
	minStaggered = 64 << 10
	// maxRowAlign is the largest row padding that the origin is aligned to.
	maxRowAlign = 4096
)

// Allocate gives d zeroed memory for its extents and pitches.
func (d *Desc) Allocate() {
	low, high := d.Bounds()
	span := high - low
	switch {
	case d.Elem.Pointers:
		d.Place(NewSlice(d.Elem.Go, max(span/d.Elem.Size, 1)))
	case d.Pad > 8 && d.Pad <= maxRowAlign && d.Pad&(d.Pad-1) == 0:
		block := staggered(Zeroed, Add(span, d.Pad))
		d.Place(unsafe.Add(block, -uintptr(block)&uintptr(d.Pad-1)))
	default:
		d.Place(staggered(Zeroed, span))
	}
}

// AllocateToFill is Allocate for a caller that writes every byte of every
// element before anything reads one.
func (d *Desc) AllocateToFill() {
	if d.Elem.Pointers || d.Pad != 0 || d.MayRepeat || d.Span() != d.Bytes() {
		d.Allocate()
		return
	}
	d.Place(staggered(Uncleared, d.Span()))
}

// staggered returns size bytes from the end of a block that may be longer. Large blocks all begin with a page,
// and processors confuse addresses that agree in their last 12 bits: a loop over several such views can take
// twice as long. So each large view starts at another cache line of its page.
func staggered(allocate func(size int) unsafe.Pointer, size int) unsafe.Pointer {
	const page, line, linesApart = 4096, 64, 27
	if size < minStaggered || size > math.MaxInt-page {
		return allocate(size)
	}
	skip := int(staggers.Add(linesApart*line) % page)
	return unsafe.Add(allocate(skip+size), skip)
}

var staggers atomic.Uint32

// Place puts d's lowest element at the start of a block of at least its span.
func (d *Desc) Place(block unsafe.Pointer) {
	low, _ := d.Bounds()
	d.Origin = unsafe.Add(block, -low)
}

// Lowest returns the address of the lowest element.
func (d *Desc) Lowest() unsafe.Pointer {
	low, _ := d.Bounds()
	return unsafe.Add(d.Origin, low)
}

// NewSlice returns the start of n zeroed values of a type.
func NewSlice(elem reflect.Type, n int) unsafe.Pointer {
	return reflect.MakeSlice(reflect.SliceOf(elem), n, n).UnsafePointer()
}

// Zeroed returns a block for size bytes of numbers.
func Zeroed(size int) unsafe.Pointer {
	block := unsafe.Pointer(unsafe.SliceData(make([]uint64, max(CeilDiv(size, 8), 1))))
	adviseHuge(block, size)
	return block
}

// Uncleared is Zeroed without the cost of clearing a large block. A
// strings.Builder is the standard library's one source of such memory. No
// string that refers to the block survives, so writing to it changes none.
func Uncleared(size int) unsafe.Pointer {
	if size < minUncleared {
		return Zeroed(size)
	}
	var b strings.Builder
	b.Grow(size)
	b.WriteByte(0)
	block := unsafe.Pointer(unsafe.StringData(b.String()))
	adviseHuge(block, size)
	return block
}

// BytesAt returns the n bytes at p, which the caller knows to be one run of
// memory without pointers.
func BytesAt(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

// Start returns the address of the first value of a slice.
func Start[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

// Escaped returns p, and has the compiler keep what it points to off the stack,
// where other threads could not use it.
func Escaped(p unsafe.Pointer) unsafe.Pointer {
	if escape.never {
		escape.sink = p
	}
	return p
}

var escape struct {
	never bool
	sink  unsafe.Pointer
}

// Row describes n elements that follow each other from origin.
func Row(elem *Type, origin unsafe.Pointer, n int) Desc {
	d := Desc{Origin: origin, Elem: elem, Rank: 1}
	d.Extent[0], d.Pitch[0] = n, elem.Size
	d.Recount()
	return d
}

// Dense returns d's shape without gaps or memory, in the given order. The
// pitches of a view that has elements cannot overflow; an empty view whose
// pitches would is given pitches of 0.
func (d *Desc) Dense(order Order) Desc {
	dense := *d
	dense.Origin = nil
	if err := dense.Pack(order, 0); err != nil {
		dense.Pitch, dense.Layout, dense.Pad = [MaxRank]int{}, Stride, 0
	}
	return dense
}
