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

// matrix is two disjoint lists of axes: those along which the destination's elements
// are evenly and most closely spaced, and those along which the source's are.
type matrix [2]struct {
	axes     perAxis
	count    int
	elements int
}

func (m *mover) planTransposition() (sides matrix, cost int) {
	n := &m.loops
	var taken [mem.MaxRank]bool
	steps := [2]int{n.ops[0].pitch[0], never}
	for _, pitch := range n.ops[1].pitch[:n.rank] {
		steps[1] = min(steps[1], distance(pitch))
	}
	if max(steps[0], steps[1]) > kernel.Line {
		return sides, never
	}
	extend := func(op int) bool {
		side := &sides[op]
		for axis := range n.rank {
			if !taken[axis] && mem.Abs(n.ops[op].pitch[axis]) == side.elements*steps[op] {
				taken[axis], side.axes[side.count] = true, axis
				side.count++
				side.elements *= n.extent[axis]
				return true
			}
		}
		return false
	}
	sides[0].elements, sides[1].elements = 1, 1
	for shorter := 0; extend(shorter) || extend(1-shorter); {
		if shorter = 0; sides[1].elements < sides[0].elements {
			shorter = 1
		}
	}
	cycles, ok := m.transposition.Prepare(kernel.Spacing{Size: m.size, Dst: steps[0], Src: steps[1]}, sides[1].elements, sides[0].elements, m.buffered)
	if !ok {
		return sides, never
	}
	const callCycles = 20
	return sides, (cycles + callCycles) * (n.len() / sides[0].elements / sides[1].elements)
}

func (m *mover) takeMatrix(sides *matrix) {
	n := &m.loops
	for _, axis := range sides[1].axes[:sides[1].count] {
		if n.ops[1].pitch[axis] < 0 {
			m.flip(axis)
		}
	}
	// Each side's axes number the rows of the other operand.
	for op, rows := range [...]*[]int{&m.transposition.SrcRows, &m.transposition.DstRows} {
		*rows = append((*rows)[:0], 0)
		for _, axis := range sides[op].axes[:sides[op].count] {
			*rows = spread(*rows, n.extent[axis], n.ops[1-op].pitch[axis])
			n.extent[axis] = 1
		}
	}
}

// planShuffle finds the extents of the largest group, from the innermost axis
// out, whose destination fits in a vector. It gives up at a cost of most.
func (m *mover) planShuffle(most int) (group perAxis, cost int) {
	n := &m.loops
	group = perAxis{1, 1, 1, 1, 1, 1, 1, 1}
	room, groups := kernel.ShuffleBytes()-m.size, 1
	for axis, extent := range n.extent[:n.rank] {
		if pitch := n.ops[0].pitch[axis]; room >= pitch {
			group[axis] = min(extent, room/pitch+1)
			room -= (group[axis] - 1) * pitch
		}
		if groups *= mem.CeilDiv(extent, group[axis]); group[axis] < extent {
			room = 0
		}
	}
	if group[0] == 1 || groups*kernel.ShuffleCycles(1) >= most {
		return group, never
	}
	m.restartOffsets()
	for axis := range n.rank {
		m.spreadOffsets(axis, group[axis], 1)
	}
	m.group = m.places(m.group)
	cycles, ok := m.shuffle.Prepare(m.size, m.group, most/groups)
	if !ok {
		return group, never
	}
	return group, cycles * groups
}

// takeGroup lists enough places for the group, in the source's order.
func (m *mover) takeGroup(group *perAxis) {
	const enoughPlaces = 64
	n := &m.loops
	steps := nest{rank: n.rank, ops: []operand{n.ops[1]}}
	for axis, step := range group[:n.rank] {
		steps.ops[0].pitch[axis] = max(mem.Abs(n.ops[1].pitch[axis])*step, 1)
	}
	m.restartOffsets()
	var axes perAxis
	for _, axis := range steps.nearest(0, &axes) {
		extent, step, inner := n.extent[axis], group[axis], len(m.offsets[0])
		if step == 1 && inner >= enoughPlaces {
			continue
		}
		m.spreadOffsets(axis, mem.CeilDiv(extent, step), step)
		// A last group that would be partial moves back, to overlap the one before.
		for op, offsets := range m.offsets {
			for i := len(offsets) - inner; i < len(offsets); i++ {
				offsets[i] -= (step - extent%step) % step * n.ops[op].pitch[axis]
			}
		}
		n.extent[axis] = 1
	}
	m.shuffle.Places = m.places(m.shuffle.Places)
}

func (m *mover) restartOffsets() {
	for op := range m.offsets {
		m.offsets[op] = append(m.offsets[op][:0], 0)
	}
}

func (m *mover) spreadOffsets(axis, count, step int) {
	for op := range m.offsets {
		m.offsets[op] = spread(m.offsets[op], count, step*m.loops.ops[op].pitch[axis])
	}
}

// places pairs the offsets up, reusing a slice.
func (m *mover) places(places []kernel.Place) []kernel.Place {
	places = places[:0]
	for i, dst := range m.offsets[0] {
		places = append(places, kernel.Place{Dst: dst, Src: m.offsets[1][i]})
	}
	return places
}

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
