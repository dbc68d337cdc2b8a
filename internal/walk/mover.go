package walk

import (
	"math"
	"unsafe"

	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
)

// mover copies tiles of one shape. It chooses the kernel with the lowest
// estimated cost, which takes over some axes; the others remain as loops.
type mover struct {
	loops    nest
	method   method
	size     int          // of an element, with adjacent ones joined
	shift    kernel.Place // from the corners of a tile to where loops starts
	elem     *mem.Type
	buffered bool // the destination's rows are spaced to suit the cache

	transposition kernel.Transposition
	shuffle       kernel.Shuffle
	group         []kernel.Place
	offsets       [2][]int
}

type method uint8

const (
	byElements method = iota
	byTransposition
	byShuffle
)

// minVectorMove is the number of elements from which tables pay.
const minVectorMove = 128

// prepare plans for tiles with the given extents and pitches.
func (m *mover) prepare(rank int, extent *perAxis, dst, src *operand, elem *mem.Type, buffered bool) {
	n := &m.loops
	n.rank, n.extent = rank, perAxis{}
	copy(n.extent[:rank], extent[:])
	n.ops = append(n.ops[:0], operand{size: dst.size, pitch: dst.pitch}, operand{size: src.size, pitch: src.pitch})
	m.method, m.shift, m.elem, m.buffered = byElements, kernel.Place{}, elem, buffered
	m.order(0)
	if m.size = elem.Size; elem.Pointers {
		return
	}
	m.size = n.joinAdjacent()
	if m.size < kernel.Line && n.len() >= minVectorMove && m.vectorise() {
		return
	}
	if buffered && n.ops[1].pitch[0] != 0 {
		m.order(1) // the source's rows may not suit the cache
	}
	n.lengthen()
}

// order is nest.follow for a nest without origins.
func (m *mover) order(lead int) {
	for axis := range m.loops.rank {
		if m.loops.ops[lead].pitch[axis] < 0 {
			m.flip(axis)
		}
	}
	m.loops.follow(lead)
}

func (m *mover) flip(axis int) {
	dst, src, last := &m.loops.ops[0].pitch[axis], &m.loops.ops[1].pitch[axis], m.loops.extent[axis]-1
	m.shift.Dst, *dst = m.shift.Dst+last**dst, -*dst
	m.shift.Src, *src = m.shift.Src+last**src, -*src
}

// joinAdjacent makes one element of an innermost loop that is adjacent in both
// operands of a copy, and returns the element size.
func (n *nest) joinAdjacent() int {
	if n.adjacent() {
		n.ops[0].size *= n.extent[0]
		n.ops[1].size, n.extent[0] = n.ops[0].size, 1
		n.merge()
	}
	return n.ops[0].size
}

// vectorise takes a vector kernel if one is cheaper than moving elements.
func (m *mover) vectorise() bool {
	n := &m.loops
	if n.ops[1].pitch[0] == 0 && n.ops[0].pitch[0] == m.size && n.extent[0] >= kernel.MinSplat {
		return false
	}
	best := n.len() * (3 + m.size/8) / 2
	if n.extent[0] < 16 {
		best += n.len()
	}
	matrix, cost := m.planTransposition()
	if cost < best {
		m.method, best = byTransposition, cost
	}
	group, cost := m.planShuffle(best)
	if cost < best {
		m.method = byShuffle
	}
	switch m.method {
	case byTransposition:
		m.takeMatrix(&matrix)
	case byShuffle:
		m.takeGroup(&group)
	case byElements:
		return false
	}
	n.merge()
	return true
}

const never = math.MaxInt // the cost of a kernel that does not apply

// move copies the tile with the given corners.
func (m *mover) move(dst, src unsafe.Pointer) {
	var panel [2]kernel.Operand
	ops := [2]operand{m.loops.ops[0], m.loops.ops[1]}
	ops[0].origin, ops[1].origin = unsafe.Add(dst, m.shift.Dst), unsafe.Add(src, m.shift.Src)
	loops := nest{m.loops.rank, m.loops.extent, ops[:]}
	loops.sweep(&kernel.Panel{Ops: panel[:]}, func(p *kernel.Panel) bool {
		if m.method == byElements {
			moveElements(p, m.size, m.elem)
			return true
		}
		for r := range p.Rows {
			to, from := kernel.RowOf[byte](&p.Ops[0], r), kernel.RowOf[byte](&p.Ops[1], r)
			for c := range p.Cols {
				if dst, src := unsafe.Pointer(to.At(c)), unsafe.Pointer(from.At(c)); m.method == byShuffle {
					m.shuffle.Run(dst, src)
				} else {
					m.transposition.Run(dst, src)
				}
			}
		}
		return true
	})
}

// fetch returns a tile as the mover's destination, which has no gaps, would hold
// it: where it is if that is no different, or else in the buffer.
func (m *mover) fetch(buffer *scratch, bytes int, corner unsafe.Pointer) unsafe.Pointer {
	if m.size == bytes {
		return corner
	}
	start := buffer.hold(bytes)
	m.move(start, corner)
	return start
}

// moveElements copies a panel. Elements that hold pointers are moved as their
// own type (invariant 4); others may have been joined to any size.
func moveElements(p *kernel.Panel, size int, elem *mem.Type) {
	if !elem.Pointers {
		kernel.Move(p, size)
		return
	}
	dst, src := &p.Ops[0], &p.Ops[1]
	for r := range p.Rows {
		elem.Move(unsafe.Add(dst.Ptr, r*dst.Row), unsafe.Add(src.Ptr, r*src.Row), p.Cols, dst.Col, src.Col)
	}
}
