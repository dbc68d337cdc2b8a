package engine

import (
	"slices"

	"github.com/strided/strided/internal/mem"
)

// placing is two operands, and the bytes from the origin of one to that of the other.
type placing struct {
	a, b     int
	distance int64
}

// findAliases sets same and aliased. It returns why the memory that the nest changes
// rules out any but the plain loop, or noReason.
func (c *Call) findAliases() reason {
	c.aliased = false
	if c.layout.repeating >= 0 {
		return c.blame(repeats, c.layout.repeating, 0)
	}
	spans, origins := c.layout.spans, c.program.lowered.Frame.Operands
	for _, a := range c.program.survey.changed {
		own := spans[a]
		if own.low == own.high {
			continue
		}
		origin := int64(c.frame[origins[a]])
		for b, other := range spans {
			distance := int64(c.frame[origins[b]]) - origin
			if b == a || !own.meets(other, distance) {
				continue
			}
			if why := c.compare(placing{a, b, distance}); why != noReason {
				return c.blame(why, a, b)
			}
		}
		for w := c.watches; len(w) >= 2; w = w[2:] {
			distance, size := int64(w[0])-origin, int(w[1])
			if own.meets(span{0, size}, distance) && holds(c.operands[a].view, distance, size) {
				return c.blame(overwritesScalar, a, 0)
			}
		}
		for _, watched := range c.watchedViews {
			if mem.Overlap(c.operands[a].view, watched) {
				return c.blame(overwritesScalar, a, 0)
			}
		}
	}
	return noReason
}

// meets reports whether two spans overlap, if the origin of other is some bytes past that of s.
func (s span) meets(other span, distance int64) bool {
	return distance+int64(other.low) < int64(s.high) && distance+int64(other.high) > int64(s.low)
}

// holds reports whether an element of d has one of size bytes that start at a distance from its origin.
func holds(d *mem.Desc, distance int64, size int) bool {
	bytes := mem.Row(byteType, nil, size)
	return mem.OverlapAt(d, &bytes, distance)
}

var byteType = mem.Scalar(mem.Uint8)

// compare looks closely at a changed operand and another, whose spans meet.
func (c *Call) compare(p placing) reason {
	l := c.layout
	a, b := c.operands[p.a].view, c.operands[p.b].view
	switch usage := c.program.survey.operands; {
	case l.spans[p.b] == span{}:
	case p.distance == 0 && a.SameExtents(b) && a.SameCells(b):
		if usage[p.a].bounding || usage[p.b].bounding {
			return overwritesBound
		}
		c.unite(p.a, p.b)
	case slices.Contains(l.apart, p):
	case mem.OverlapAt(a, b, p.distance):
		return overlaps
	default:
		if len(l.apart) >= 4*len(l.spans)*len(l.spans) {
			l.apart = l.apart[:0]
		}
		l.apart = append(l.apart, p)
	}
	return noReason
}

// unite records that a changed operand is the very same cells as another. The others are met in
// rising order, so a has learnt the first of its kind by the time that it matters to b.
func (c *Call) unite(a, b int) {
	if !c.aliased {
		for i := range c.same {
			c.same[i] = i
		}
		c.aliased = true
		c.outcome.operands = [2]int{a, b}
	}
	first := min(c.same[a], c.same[b])
	c.same[a], c.same[b] = first, first
}

func (c *Call) blame(why reason, a, b int) reason {
	c.outcome.operands = [2]int{a, b}
	return why
}
