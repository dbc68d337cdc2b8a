package walk

import (
	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
)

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
