package lower

import "math"

// plan is how a loop runs in vectors: lane l of each value belongs to the lth turn from the present one.
type plan struct {
	traits
	inBox bool

	lanes  int // 1 for a loop that is only split and unrolled
	unroll int // most turns are taken this many vectors at a time
	// phases is the number of passes over the loop, each of which takes every so many turns.
	phases  int
	streams bool
	aligns  bool // its stores, if its vectors overlap
	long    bool // it takes several steps, even when unrolled
	tail    tail
}

// tail is how the turns are taken that do not fill a vector.
type tail uint8

const (
	masked     tail = iota
	overlapped      // the last vector moves back, and repeats some turns
	scalar          // one by one
	halved          // in ever shorter vectors, and then one by one
)

const (
	minLanes       = 4
	maxLanes       = 64
	alignedVectors = 8 // in a row, from which it pays to take one more
	longSteps      = 4 // from which it pays to stagger them
	scatteredLanes = 8 // more would only make the code and the tail longer
)

// Sizes of bodies, in values that differ between lanes. They were found by timing the jobs of package workload.
const (
	tinyBody   = 6
	shortBody  = 16
	smallBody  = 24
	mediumBody = 36
	longBody   = 60
	hugeBody   = 120
)

// fit sets the lanes and the unrolling for a loop of about some turns.
func (p *plan) fit(target Target, turns int) {
	p.lanes, p.unroll = target.VectorBytes/p.usualSize(), p.bestUnroll(target)
	if p.scatters {
		p.lanes = min(p.lanes, scatteredLanes)
	}
	turns /= p.phases
	for p.lanes > max(turns, minLanes) {
		p.lanes /= 2
	}
	p.aligns = p.values <= mediumBody && turns >= min(alignedVectors*p.lanes, math.MaxInt8)
	for p.unroll > 1 && p.unroll*p.lanes > min(turns, maxLanes) {
		p.unroll /= 2
	}
	p.long = turns >= min(longSteps*p.unroll*p.lanes, math.MaxInt8)
}

// bestUnroll returns how many vectors to take at once, to hide the cost of the loop and the latency of its chains.
func (p *plan) bestUnroll(target Target) int {
	waits, carried := p.loops > 0 || p.folds > 0, max(p.variables, p.folds)
	switch {
	case p.inOrder() || p.scatters && p.values > tinyBody:
		return 1
	case p.values <= tinyBody,
		p.values <= smallBody && waits && 4*carried <= target.Registers/2:
		return 4
	case p.values <= mediumBody,
		p.values <= longBody && waits && 2*carried <= target.Registers,
		p.values <= hugeBody && p.slow:
		return 2
	}
	return 1
}

func (p *plan) chooseTail(t Target, hasRim bool) tail {
	cheapMasks := t.CheapMasks && !p.strided
	switch {
	case p.lanes == 1:
		return scalar
	case p.streams || p.inOrder():
		return masked
	case p.repeatable() && (hasRim || !cheapMasks || p.aligns): // rows shorter than a vector then go to the rim
		return overlapped
	case p.short() && !cheapMasks:
		return halved
	case p.short() && p.rewrites && !p.inBox: // the loop around may soon load what a masked store would hold up
		return halved
	case !cheapMasks && (p.bytewise || p.lanes <= minLanes):
		return scalar
	}
	return masked
}
