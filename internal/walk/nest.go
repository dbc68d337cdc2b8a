// Package walk is the loop planner. It orders and merges the axes of any number
// of views, finds overlap between them, cuts the work into tiles that suit the
// caches, and spreads those over threads.
package walk

import (
	"math"
	"unsafe"

	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
)

// perAxis holds a number for each axis of a nest.
type perAxis = [mem.MaxRank]int

// nest is a loop nest over several operands. Axis 0 is the innermost, and axes
// past rank have extent 1 or 0. A nest always has elements, and names only
// elements of the views that it was made from: so its pointers are safe.
type nest struct {
	rank   int
	extent perAxis
	ops    []operand
}

type operand struct {
	origin unsafe.Pointer
	size   int
	pitch  perAxis
}

// alignedLike reports whether each element of o is at the same place in its cache line as that of other.
func (o *operand) alignedLike(other *operand) bool {
	return o.pitch == other.pitch && (uintptr(o.origin)-uintptr(other.origin))%kernel.Line == 0
}

// load fills n, whose ops has one zero entry for each view, with the loops that
// visit the views in index order.
func (n *nest) load(views []*mem.Desc) {
	for i, view := range views {
		n.ops[i].origin, n.ops[i].size = view.Origin, view.Elem.Size
	}
	for axis := views[0].Rank - 1; axis >= 0; axis-- {
		if extent := views[0].Extent[axis]; extent > 1 {
			n.extent[n.rank] = extent
			for i, view := range views {
				n.ops[i].pitch[n.rank] = view.Pitch[axis]
			}
			n.rank++
		}
	}
}

// follow reorders the loops to visit one operand upwards through memory.
func (n *nest) follow(lead int) {
	pitch := &n.ops[lead].pitch
	for axis := range n.rank {
		if pitch[axis] < 0 {
			n.flip(axis)
		}
		for i := axis; i > 0 && distance(pitch[i]) < distance(pitch[i-1]); i-- {
			n.swap(i, i-1)
		}
	}
	n.merge()
}

// distance ranks pitches from near to far. A broadcast axis is the farthest,
// since a loop along it would get nowhere.
func distance(pitch int) int {
	if pitch == 0 {
		return math.MaxInt
	}
	return mem.Abs(pitch)
}

func (n *nest) flip(axis int) {
	for i := range n.ops {
		op := &n.ops[i]
		op.origin = unsafe.Add(op.origin, (n.extent[axis]-1)*op.pitch[axis])
		op.pitch[axis] = -op.pitch[axis]
	}
}

func (n *nest) swap(a, b int) {
	n.extent[a], n.extent[b] = n.extent[b], n.extent[a]
	for i := range n.ops {
		pitch := &n.ops[i].pitch
		pitch[a], pitch[b] = pitch[b], pitch[a]
	}
}

// merge drops loops of one turn, and joins neighbours that act as one loop on
// every operand.
func (n *nest) merge() {
	rank := 0
	for axis, extent := range n.extent[:n.rank] {
		switch {
		case extent == 1:
		case rank > 0 && n.continues(rank-1, axis):
			n.extent[rank-1] *= extent
		default:
			if rank != axis {
				n.swap(rank, axis)
			}
			rank++
		}
	}
	for axis := rank; axis < n.rank; axis++ {
		n.extent[axis] = 1
	}
	n.rank = rank
}

func (n *nest) continues(inner, outer int) bool {
	for i := range n.ops {
		if pitch := &n.ops[i].pitch; pitch[inner]*n.extent[inner] != pitch[outer] {
			return false
		}
	}
	return true
}

// lengthen makes the longest loop the innermost, if that one is too short to
// pay for itself. The nest should fit in a cache.
func (n *nest) lengthen() {
	const short = 8
	for axis := 1; axis < n.rank && n.extent[0] < short; axis++ {
		if n.extent[axis] > 2*n.extent[0] {
			for i := axis; i > 0; i-- {
				n.swap(i, i-1)
			}
		}
	}
}

func (n *nest) len() int { return volume(&n.extent, n.rank) }

func volume(extent *perAxis, rank int) int {
	product := 1
	for _, n := range extent[:rank] {
		product *= n
	}
	return product
}

// run returns how many of an operand's elements are adjacent from its origin on,
// in loop order, and the number of axes that they cover.
func (n *nest) run(op int) (elements, axes int) {
	o := &n.ops[op]
	for elements = 1; axes < n.rank && o.pitch[axes] == elements*o.size; axes++ {
		elements *= n.extent[axes]
	}
	return elements, axes
}

// adjacent reports whether the innermost loop steps by one element in every operand.
func (n *nest) adjacent() bool {
	for i := range n.ops {
		if n.ops[i].pitch[0] != n.ops[i].size {
			return false
		}
	}
	return n.rank > 0
}

// nearest lists the axes along which an operand moves, from near to far.
func (n *nest) nearest(op int, axes *perAxis) []int {
	pitch, count := &n.ops[op].pitch, 0
	for axis := range n.rank {
		if pitch[axis] == 0 {
			continue
		}
		i := count
		for ; i > 0 && distance(pitch[axes[i-1]]) > distance(pitch[axis]); i-- {
			axes[i] = axes[i-1]
		}
		axes[i] = axis
		count++
	}
	return axes[:count]
}

// copyOf makes n a copy of other that has its own operands.
func (n *nest) copyOf(other *nest) {
	n.rank, n.extent = other.rank, other.extent
	n.ops = append(n.ops[:0], other.ops...)
}

// sweep calls loop for each panel of the two innermost axes, until it returns
// false. p has one operand for each of n's.
func (n *nest) sweep(p *kernel.Panel, loop kernel.Loop) bool {
	p.Cols, p.Rows = max(n.extent[0], 1), max(n.extent[1], 1)
	for i := range p.Ops {
		to, from := &p.Ops[i], &n.ops[i]
		to.Ptr, to.Col, to.Row = from.origin, from.pitch[0], from.pitch[1]
	}
	if n.rank <= 2 {
		return loop.Run(p)
	}
	var index perAxis
	for loop.Run(p) {
		axis := 2
		for ; axis < n.rank && index[axis] == n.extent[axis]-1; axis++ {
			n.step(p, axis, -index[axis])
			index[axis] = 0
		}
		if axis == n.rank {
			return true
		}
		n.step(p, axis, 1)
		index[axis]++
	}
	return false
}

func (n *nest) step(p *kernel.Panel, axis, steps int) {
	for i := range p.Ops {
		p.Ops[i].Ptr = unsafe.Add(p.Ops[i].Ptr, steps*n.ops[i].pitch[axis])
	}
}

// spread turns a list of offsets into that for count steps along one more axis.
func spread(offsets []int, count, pitch int) []int {
	inner := len(offsets)
	for step := 1; step < count; step++ {
		for _, offset := range offsets[:inner] {
			offsets = append(offsets, offset+step*pitch)
		}
	}
	return offsets
}
