package difftest

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
)

// place is where the elements of an argument lie in a buffer. It counts in bytes.
type place struct {
	origin           int
	extents, pitches []int
}

func (p place) String() string {
	return fmt.Sprint("extents ", p.extents, ", pitches ", p.pitches, ", from byte ", p.origin)
}

// dense returns the place of layout Right, and the bytes that it takes.
func dense(size int, extents []int) (p place, bytes int) {
	p = place{extents: extents, pitches: make([]int, len(extents))}
	bytes = size
	for axis, extent := range slices.Backward(extents) {
		p.pitches[axis] = bytes
		bytes *= extent
	}
	return p, bytes
}

// style is a kind of layout.
type style int

const (
	right style = iota
	left
	padded
	wild // with axes in any order, reversed, stepped or broadcast
)

// lay returns a place whose lowest element is at 0, and the bytes up to the end of its highest.
func lay(random *rand.Rand, s style, size int, extents []int, mayBroadcast bool) (p place, bytes int) {
	p = place{extents: extents, pitches: make([]int, len(extents))}
	order := random.Perm(len(extents))
	if s != wild {
		slices.Sort(order)
	}
	if s != left {
		slices.Reverse(order)
	}
	stepped := random.IntN(2*len(extents) + 1)
	pitch := size
	bytes = size
	for _, axis := range order {
		if s == wild && mayBroadcast && random.IntN(8) == 0 {
			continue
		}
		if s == wild && axis == stepped {
			pitch *= 2 + random.IntN(3)
		}
		p.pitches[axis] = pitch
		reach := max(extents[axis]-1, 0) * pitch
		if s == wild && random.IntN(3) == 0 {
			p.pitches[axis] = -pitch
			p.origin += reach
		}
		bytes += reach
		pitch += reach
		if s >= padded {
			pitch += size * oneOf(random, 0, 1, 3, -(pitch/size)&15)
		}
	}
	return p, bytes
}

// part returns the place of some extents that start at an index of one axis, and go along it in steps.
func (p place) part(extents []int, axis, start, step int) place {
	part := place{p.origin + start*p.pitches[axis], extents, slices.Clone(p.pitches)}
	part.pitches[axis] *= step
	return part
}

func (p place) lowest() int {
	if slices.Contains(p.extents, 0) {
		return 0
	}
	lowest := p.origin
	for axis, pitch := range p.pitches {
		lowest += min(pitch*(p.extents[axis]-1), 0)
	}
	return lowest
}

// offsets yields where each element starts, in the order of layout Right.
func (p place) offsets() iter.Seq[int] {
	return func(yield func(int) bool) { p.visit(0, p.origin, yield) }
}

func (p place) visit(axis, offset int, yield func(int) bool) bool {
	if axis == len(p.extents) {
		return yield(offset)
	}
	for i := range p.extents[axis] {
		if !p.visit(axis+1, offset+i*p.pitches[axis], yield) {
			return false
		}
	}
	return true
}
