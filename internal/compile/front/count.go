package front

import (
	"go/token"

	"github.com/strided/strided/internal/compile/ir"
)

const (
	// moderateLimit is the size of the largest index that a loop may start from.
	moderateLimit = 1 << 60
	// unreachable is too far from there for any loop to count to, and yet far from overflow.
	unreachable = 2 * moderateLimit
)

// count is the three clauses of a for statement. The values have the type of the index.
type count struct {
	first, bound, step *ir.Instr
	comparison         token.Token // of the index with the bound
	down               bool        // the step is subtracted
}

// countTurns sets the range of the For that stands for a loop.
func (t *translator) countTurns(h *header, c count) {
	b := &t.b
	rising := c.comparison == token.LSS || c.comparison == token.LEQ
	inclusive := c.comparison == token.LEQ || c.comparison == token.GEQ
	first, bound := t.convert(ir.Int64, c.first), t.convert(ir.Int64, c.bound)
	stride := t.convert(ir.Int64, c.step) // towards the bound
	if rising == c.down {
		stride = b.Do(ir.Neg, stride)
	}
	t.expect(b.Do(ir.Lt, b.Int(0), stride), "the step of a loop does not lead towards its bound",
		"the step of this loop does not lead towards its bound; use < or <= to count up, and > or >= to count down")

	overshoot := stride // how far past the bound the index can get
	if !inclusive {
		overshoot = b.Do(ir.Sub, stride, b.Int(1))
	}
	if c.bound.Type.Size() < 8 || c.bound.Type == ir.Uint64 && !rising {
		t.expect(t.staysInRange(c.bound, overshoot, rising), "the index of a loop could wrap around",
			"the index of this loop could wrap around before it passes its bound; make it an int")
	}

	span, isFixed := fixedDistance(first, bound)
	countsByItself := rising && stride.Is(1) && (!isFixed || first.IsConst())
	switch {
	case c.first.Type == ir.Uint64:
		countsByItself = countsByItself && first.IsConst() && 0 <= first.Int() && first.Int() < moderateLimit
		bound = t.clampedInt64(c.bound)
	case c.first.Type == ir.Int64 && !isFixed && (inclusive || !countsByItself):
		bound = t.moderate(bound)
		if t.invariant(first) {
			t.expectModerate(first)
		}
	}
	if countsByItself {
		h.lo, h.hi = first, b.Do(ir.Add, bound, overshoot)
		return
	}

	h.first, h.step = first, stride
	from, to := c.first, c.bound
	near, far := first, bound
	if !rising {
		h.step = b.Do(ir.Neg, stride)
		from, to, near, far, span = to, from, far, near, -span
	}
	distance := b.Do(ir.Sub, far, near)
	switch {
	case c.first.Type == ir.Uint64:
		distance = b.Do(ir.Select, b.Do(ir.Le, from, to), t.clampedInt64(b.Do(ir.Sub, to, from)), b.Int(-1))
	case isFixed:
		distance = b.Int(span)
	}
	h.lo, h.hi = b.Int(0), b.Do(ir.Div, b.Do(ir.Add, distance, overshoot), stride)
}

// fixedDistance returns to - from, if both are one value plus small constants, as are i-1 and i+1.
func fixedDistance(from, to *ir.Instr) (distance int64, isFixed bool) {
	split := func(x *ir.Instr) (base *ir.Instr, offset int64) {
		switch {
		case x.IsConst():
			return nil, x.Int()
		case x.Op == ir.Add && x.Args[1].IsConst():
			return x.Args[0], x.Args[1].Int()
		}
		return x, 0
	}
	fromBase, fromOffset := split(from)
	toBase, toOffset := split(to)
	areSmall := max(fromOffset, toOffset) < unreachable && min(fromOffset, toOffset) > -unreachable
	return toOffset - fromOffset, fromBase == toBase && areSmall
}

// moderate returns an Int64 bound that can be added to, though it may be math.MaxInt for "no limit".
// Arithmetic on indices is left as it is, for the analysis of dependences to read.
func (t *translator) moderate(bound *ir.Instr) *ir.Instr {
	switch {
	case bound.IsConst() || !t.invariant(bound) && (bound.Op == ir.Load || bound.Op == ir.Get || bound.Op == ir.Select || bound.Op == ir.Pick):
		return t.b.Do(ir.Max, t.b.Do(ir.Min, bound, t.b.Int(unreachable)), t.b.Int(-unreachable))
	case t.invariant(bound):
		t.expectModerate(bound)
	}
	return bound
}

func (t *translator) expectModerate(x *ir.Instr) {
	b := &t.b
	t.expect(b.Do(ir.And, b.Do(ir.Le, b.Int(-moderateLimit), x), b.Do(ir.Le, x, b.Int(moderateLimit))), "a bound of a loop is too large to count to",
		"this loop starts so near the end of its type that its turns cannot be counted; count from 0, and add the start in the body")
}

// staysInRange returns whether an index can get some way past its bound without wrapping around.
func (t *translator) staysInRange(bound, overshoot *ir.Instr, rising bool) *ir.Instr {
	b := &t.b
	if overshoot.Is(0) {
		return b.Bool(true)
	}
	furthest := t.furthest(t.clampedInt64(bound), rising)
	if rising {
		return b.Do(ir.Le, b.Do(ir.Add, furthest, overshoot), b.Int(int64(ir.Identity(ir.Min, bound.Type))))
	}
	return b.Do(ir.Le, b.Int(int64(ir.Identity(ir.Max, bound.Type))), b.Do(ir.Sub, furthest, overshoot))
}

// furthest returns the greatest or the least value of a loop's index, and anything else as it is.
func (t *translator) furthest(x *ir.Instr, greatest bool) *ir.Instr {
	switch {
	case x.Op == ir.For && greatest:
		return t.b.Do(ir.Sub, t.furthest(x.Args[1], true), t.b.Int(1))
	case x.Op == ir.For:
		return t.furthest(x.Args[0], false)
	case x.Op == ir.Add && x.Args[1].IsConst() && !t.invariant(x):
		return t.b.Do(ir.Add, t.furthest(x.Args[0], greatest), x.Args[1])
	}
	return x
}

// clampedInt64 converts a count. One that is too large for any loop to reach stays so.
func (t *translator) clampedInt64(x *ir.Instr) *ir.Instr {
	if x.Type == ir.Uint64 && t.widened[x] == nil {
		x = t.b.Do(ir.Min, x, t.b.IntLike(x, unreachable))
	}
	return t.convert(ir.Int64, x)
}

// expect leaves a condition for each call to test, or refuses if it is false or cannot be tested before the loop.
func (t *translator) expect(condition *ir.Instr, atRunTime, refusal string) {
	if condition.Is(0) || !t.invariant(condition) {
		t.refuse("%s", refusal)
	}
	t.assume(condition, atRunTime)
}
