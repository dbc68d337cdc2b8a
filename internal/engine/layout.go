package engine

import (
	"github.com/strided/strided/internal/compile/lower"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/walk"
)

// layout is what follows from the extents and pitches of the operands, wherever they are.
type layout struct {
	spans []span
	// pitches has 0 for an axis with no second index, so that its pitch makes no difference.
	pitches [][mem.MaxRank]int
	flows   []walk.Flow
	ranking walk.Ranking
	// repeating is a changed operand whose own elements overlap, or -1.
	repeating int
	apart     []placing // interleaved operands that have been found to share nothing
	variant   *variant  // that ran last
}

// span is the offsets from an operand's origin of its lowest byte, and past its highest.
// They are equal if it has no elements.
type span struct{ low, high int }

// findLayout returns the layout of the operands. It is good until the next call.
func (c *Call) findLayout() *layout {
	p := c.program
	key := c.key[:p.operandsEnd-p.operandsStart]
	copy(key, c.frame[p.operandsStart:])
	for _, origin := range p.lowered.Frame.Operands {
		key[origin-p.operandsStart] = 0
	}
	const telling = 8
	found := c.layouts.find(key, telling)
	if !found.valid {
		found.value.describe(p, c.operands)
		found.valid = true
	}
	return &found.value
}

func (l *layout) describe(p *program, operands []operand) {
	if l.spans == nil {
		l.spans = make([]span, len(operands))
		l.pitches = make([][mem.MaxRank]int, len(operands))
		l.flows = make([]walk.Flow, len(operands))
	}
	clear(l.spans)
	clear(l.pitches)
	clear(l.flows)
	l.repeating, l.apart, l.variant = -1, l.apart[:0], nil
	axes := min(len(p.bounds.loops), mem.MaxRank)
	for i := range operands {
		d := operands[i].view
		if d == nil || d.Len == 0 || d.Rank != p.Operands[i].Rank {
			continue
		}
		l.spans[i].low, l.spans[i].high = d.Bounds()
		for axis, extent := range d.Extents() {
			if extent > 1 {
				l.pitches[i][axis] = d.Pitch[axis]
			}
		}
		describeFlow(&l.flows[i], d, &p.lowered.Uses[i], &p.survey.operands[i], axes)
		if p.changes(i) && d.Repeats() {
			l.repeating = i
		}
	}
	l.ranking = walk.Rank(l.flows, axes)
}

// describeFlow fills in how the first loops of a nest pass over an operand.
func describeFlow(flow *walk.Flow, d *mem.Desc, use *lower.Use, usage *usage, axes int) {
	flow.Size, flow.Bytes, flow.Weight = d.Elem.Size, d.Bytes(), usage.weight
	flow.Cells = 1
	for a, extent := range d.Extents() {
		moves := false
		for axis, slope := range use.Slope[a][:axes] {
			moves = moves || slope != 0
			if extent > 1 {
				flow.Pitch[axis] += slope * d.Pitch[a]
			}
		}
		if !moves {
			flow.Cells *= extent
		}
	}
	flow.Cells = min(flow.Cells, usage.accesses)
	flow.Revisited = usage.loads > flow.Cells
	if use.Read {
		flow.Access |= walk.Read
	}
	if use.Written {
		flow.Access |= walk.Written
	}
	if use.Added {
		flow.Access |= walk.Added
	}
}
