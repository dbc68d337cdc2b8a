package strided

import (
	"fmt"
	"io"
	"iter"
	"math/bits"
	"unsafe"

	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
)

// Dynamic is an array of rank 1 that grows in chunks, so that its elements never
// move: the counterpart of Kokkos's DynamicView. The zero Dynamic is empty, has no
// limit, and grows in chunks of 1024. Changing the length is not safe alongside
// any other use.
type Dynamic[T any] struct {
	_ [0]*T // lets reflection find T
	c mem.Chunked
}

const defaultChunk = 1024

// NewDynamic returns an empty Dynamic. chunk is the number of elements allocated
// at a time; it is rounded up to a power of two, and down to at most 64 MiB. limit
// is the largest length, or 0 for none. NewDynamic panics unless chunk is positive
// and limit is not negative.
func NewDynamic[T any](chunk, limit int) *Dynamic[T] {
	if chunk <= 0 || limit < 0 {
		mem.Panicf("NewDynamic: chunk %d must be positive, and limit %d not negative", chunk, limit)
	}
	elem := mem.TypeFor[T]()
	return &Dynamic[T]{c: mem.Chunked{Elem: elem, Shift: mem.ChunkShift(chunk, elem.Size), Limit: limit}}
}

// Len returns the number of elements.
func (d *Dynamic[T]) Len() int { return d.c.Len }

// Limit returns the largest length, or 0 if there is none.
func (d *Dynamic[T]) Limit() int { return d.c.Limit }

// At returns element i. It panics if there is none.
func (d *Dynamic[T]) At(i int) T { return *d.Ptr(i) }

// Set stores x as element i. It panics if there is none.
func (d *Dynamic[T]) Set(x T, i int) { *d.Ptr(i) = x }

// Ptr returns the address of element i, which stays the same until d shrinks past it.
func (d *Dynamic[T]) Ptr(i int) *T {
	return mem.Element[T](func() (unsafe.Pointer, int, int) {
		if uint(i) >= uint(d.c.Len) {
			panic(d.c.IndexError(i))
		}
		shift := d.c.Shift % bits.UintSize
		return d.c.Chunks[i>>shift], 0, i & (1<<shift - 1) * int(unsafe.Sizeof(*new(T)))
	})
}

// Append adds elements at the end. It panics, and adds none, if they would pass the limit.
func (d *Dynamic[T]) Append(x ...T) {
	at := d.c.Len
	if len(x) == 1 && at&(1<<d.c.Shift-1) != 0 && at != d.c.Limit {
		d.c.Len++
		d.Set(x[0], at)
		return
	}
	for d.Resize(mem.Add(at, len(x))); len(x) > 0; {
		run := View[T]{d: d.c.Run(at, d.c.Len)}
		n := copy(run.Row(), x)
		at, x = at+n, x[n:]
	}
}

// Resize sets the length. New elements are zero. It panics if n is negative or
// above the limit.
func (d *Dynamic[T]) Resize(n int) {
	if d.c.Elem == nil {
		*d = *NewDynamic[T](defaultChunk, 0)
	}
	switch {
	case n < 0 || d.c.Footprint(n) < 0:
		mem.Panicf("Dynamic: length %d is negative or overflows int", n)
	case d.c.Limit > 0 && n > d.c.Limit:
		mem.Panicf("Dynamic: length %d is above the limit of %d", n, d.c.Limit)
	case n >= d.c.Len:
		d.c.Grow(n)
	default:
		var zero T
		(&View[T]{d: d.c.Shrink(n)}).Fill(zero)
	}
}

// Chunks yields views that share the elements, a chunk at a time and in order.
// The last may be short.
func (d *Dynamic[T]) Chunks() iter.Seq[*View[T]] {
	return func(yield func(*View[T]) bool) {
		for at := 0; at < d.c.Len; at += 1 << d.c.Shift {
			if !yield(&View[T]{d: d.c.Run(at, d.c.Len)}) {
				return
			}
		}
	}
}

// Clone returns a copy of the elements as one view.
func (d *Dynamic[T]) Clone() *View[T] {
	clone := New[T](Right, d.c.Len)
	rest := clone.Row()
	for chunk := range d.Chunks() {
		rest = rest[copy(rest, chunk.Row()):]
	}
	return clone
}

// Format prints the elements as [View.Format] does.
func (d *Dynamic[T]) Format(f fmt.State, verb rune) {
	format(f, verb, []int{d.c.Len}, func(index []int) T { return d.At(index[0]) })
}

// String returns the elements as %v prints them.
func (d *Dynamic[T]) String() string { return fmt.Sprint(d) }

// MarshalBinary returns d's binary form: its chunk size, its limit and its elements.
func (d *Dynamic[T]) MarshalBinary() ([]byte, error) { return d.AppendBinary(nil) }

// AppendBinary appends d's binary form to b.
func (d *Dynamic[T]) AppendBinary(b []byte) ([]byte, error) {
	b, out, err := d.begin(b)
	if err != nil {
		return b, err
	}
	return out.Append(b), nil
}

// WriteTo writes d's binary form to w.
func (d *Dynamic[T]) WriteTo(w io.Writer) (int64, error) {
	head, out, err := d.begin(nil)
	if err != nil {
		return 0, err
	}
	n, err := out.Write(w, head)
	return n, during("writing a Dynamic", err)
}

func (d *Dynamic[T]) begin(b []byte) (head []byte, out record.Output, err error) {
	if d == nil {
		return b, out, during("encoding a Dynamic", errNil)
	}
	head, out, err = record.BeginDynamic(b, &d.c, mem.TypeFor[T]())
	return head, out, during("encoding a Dynamic", err)
}

// UnmarshalBinary gives d the stored length, limit and elements. Those that d has
// already stay where they are, so it keeps its chunk size; an empty d takes the
// stored one. On an error, d is unchanged.
func (d *Dynamic[T]) UnmarshalBinary(data []byte) error {
	decoder := record.FromBytes(data)
	return d.decode(&decoder)
}

// ReadFrom is [Dynamic.UnmarshalBinary] for a stream, as [View.ReadFrom] is.
func (d *Dynamic[T]) ReadFrom(r io.Reader) (int64, error) {
	in := flat.NewInput(r)
	decoder := record.FromStream(in)
	err := d.decode(&decoder)
	return in.Count, err
}

func (d *Dynamic[T]) decode(decoder *record.Decoder) error {
	if d == nil {
		return during("decoding a Dynamic", errNil)
	}
	return during("decoding a Dynamic", decoder.Dynamic(&d.c, mem.TypeFor[T]()))
}
