package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"unsafe"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/workload"
)

// draw is one case in the making.
type draw struct {
	*rand.Rand
	bytes       float64
	extents     []int
	traffic     int // the bytes of memory that the work must read or write
	description string
}

// shape draws extents of rank 1 to 8, unevenly, for about the case's bytes.
func (d *draw) shape(size int) {
	elements := max(d.bytes/float64(size), 16)
	rank := min([]int{1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8}[d.IntN(13)], int(math.Log2(elements)))
	for left := rank; left > 0; left-- {
		share := 1.0
		if left > 1 {
			share = min((0.2+1.5*d.Float64())/float64(left), 0.9)
		}
		n := max(int(math.Round(math.Pow(elements, share))), 2)
		d.extents, elements = append(d.extents, n), elements/float64(n)
	}
	d.Shuffle(rank, func(i, j int) { d.extents[i], d.extents[j] = d.extents[j], d.extents[i] })
	d.description = fmt.Sprint(d.extents)
}

// view draws a view of random numbers that is permuted, and sometimes padded, flipped
// or, if it is only read, stepped.
func view[T any](d *draw, written bool) *strided.View[T] {
	size := int(unsafe.Sizeof(*new(T)))
	if d.extents == nil {
		d.shape(size)
	}
	rank, step, l := len(d.extents), 1, strided.Right
	axes, outer := d.Perm(rank), make([]int, rank)
	for i, axis := range axes {
		outer[axis] = d.extents[i]
	}
	if !written && d.IntN(8) == 0 {
		step = 2
	}
	if outer[rank-1] *= step; d.IntN(4) == 0 && outer[rank-1]*size >= 256 {
		l = l.Padded(64)
	}
	v := strided.New[T](l, outer...)
	fill(v)
	v = v.SliceAxis(rank-1, strided.All.Step(step)).Permute(axes...)
	if d.IntN(4) == 0 {
		v = v.Flip(d.IntN(rank))
	}
	d.traffic += v.Len() * size * step
	d.description += fmt.Sprintf(" %T%v", *new(T), v.Pitches())
	return v
}

// noise is bytes that make ordinary numbers of every type.
var noise = func() []byte {
	b := make([]byte, 1<<20+8)
	for i := range b {
		b[i] = byte(0x3c + rand.IntN(8))
	}
	return b
}()

func fill[T any](v *strided.View[T]) {
	for rest := mem.BytesAt(mem.DescOf(v).Origin, v.Span()); len(rest) > 0; {
		rest = rest[copy(rest, noise):]
	}
}

type setup = func(d *draw) workload.Pair

func timed(f func()) workload.Pair { return workload.Pair{Ours: f} }
