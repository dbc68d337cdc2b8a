package walk

import (
	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
)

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
	if group[0] == 1 || groups*kernel.ShuffleCycles(1, 1) >= most {
		return group, never
	}
	m.restartOffsets()
	for axis := range n.rank {
		m.spreadOffsets(axis, group[axis], 1)
	}
	m.group = m.places(m.group)
	// A short axis on which the source is nearest gives siblings.
	var axes perAxis
	siblings, step := 1, kernel.Place{}
	if near := n.nearest(1, &axes); len(near) > 0 && group[near[0]] == 1 && n.extent[near[0]] <= kernel.MaxSiblings && mem.Abs(n.ops[1].pitch[near[0]]) < kernel.ShuffleBytes() {
		siblings, step = n.extent[near[0]], kernel.Place{Dst: n.ops[0].pitch[near[0]], Src: n.ops[1].pitch[near[0]]}
		group[near[0]], groups = siblings, groups/siblings
	}
	cycles, ok := m.shuffle.Prepare(m.size, m.group, siblings, step, most/groups)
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
