package walk

import (
	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
)

// Flow is how the points of a box of indices pass over one operand. It is a guide to speed only.
type Flow struct {
	Access Access
	Size   int // of an element, in bytes
	Bytes  int // of all elements
	Cells  int // about how many elements belong to one point
	Weight int // how often it is reached, compared with the other operands
	// Revisited is set if several points read each element, as in a stencil.
	Revisited bool
	// Pitch has the bytes by which an address moves in one step along each axis of the box.
	Pitch [mem.MaxRank]int
}

// Order lists the axes of a box from the innermost out.
type Order [mem.MaxRank]uint8

// Ranking is the order that suits some operands best, whatever the extents of the box.
type Ranking struct {
	order   Order
	axes    int
	near    [mem.MaxRank]bool // the axes along which no operand takes long steps
	largest int               // element, in bytes
}

// Rank ranks some axes. The best is that along which most traffic is adjacent.
// Of two that are alike, the later is the better.
func Rank(flows []Flow, axes int) Ranking {
	r := Ranking{axes: axes, largest: 1}
	var prices [mem.MaxRank]price
	for axis := range axes {
		r.near[axis] = true
		for i := range flows {
			flow := &flows[i]
			prices[axis].add(flow, axis)
			r.near[axis] = r.near[axis] && mem.Abs(flow.Pitch[axis]) <= 2*kernel.Line
			r.largest = max(r.largest, min(flow.Size, 8))
		}
		at := axis
		for ; at > 0 && !prices[r.order[at-1]].below(prices[axis]); at-- {
			r.order[at] = r.order[at-1]
		}
		r.order[at] = uint8(axis)
	}
	return r
}

// price is what it costs to make an axis the innermost.
type price struct {
	effort   int     // of filling and emptying vectors
	distance float64 // of the steps, which settles ties
}

func (p price) below(q price) bool {
	return p.effort < q.effort || p.effort == q.effort && p.distance < q.distance
}

func (p *price) add(flow *Flow, axis int) {
	step := mem.Abs(flow.Pitch[axis])
	effort := 0
	switch {
	case step == flow.Size:
	case step == 0 && flow.Access.Changes() && flow.Pitch != [mem.MaxRank]int{}:
		effort = 4 // the lanes would meet in one cell
	case step == 0:
	case step <= 4*flow.Size:
		effort = 1
	default:
		effort = 4
	}
	if flow.Access.Changes() {
		effort *= 2
	}
	p.effort += effort * flow.Weight
	p.distance += float64(step)
}

// Order returns the order for a box that has some of the first axes that were ranked. An axis too
// short to fill a vector gives way to a long one, if that is near or the short one is hardly a loop.
func (r *Ranking) Order(extents []int, vectorBytes int) (order Order) {
	count := 0
	for _, axis := range r.order[:r.axes] {
		if int(axis) < len(extents) {
			order[count] = axis
			count++
		}
	}
	const mostLanes, hardlyALoop = 8, 2
	inner := extents[order[0]]
	if inner >= mostLanes || inner*r.largest >= vectorBytes {
		return order
	}
	for at := 1; at < count; at++ {
		axis := order[at]
		if extents[axis] >= max(4*inner, mostLanes) && (r.near[axis] || inner <= hardlyALoop) {
			copy(order[1:at+1], order[:at])
			order[0] = axis
			break
		}
	}
	return order
}
