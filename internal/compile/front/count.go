package front

import (
	"go/token"
	"math"

	"github.com/strided/strided/internal/compile/ir"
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
	t.expect(t.staysInRange(c.bound, overshoot, rising), "the index of a loop could wrap around",
		"the index of this loop could wrap around before it passes its bound; make it an int")

	if rising && stride.Is(1) && (c.first.Type != ir.Uint64 || c.first.IsConst() && first.Int() >= 0) {
		h.lo, h.hi = first, b.Do(ir.Add, t.clampedInt64(c.bound), overshoot)
		return
	}
	from, to := c.first, c.bound
	h.first, h.step = first, stride
	if !rising {
		from, to = to, from
		first, bound = bound, first
		h.step = b.Do(ir.Neg, stride)
	}
	distance := b.Do(ir.Sub, bound, first)
	if from.Type == ir.Uint64 {
		distance = b.Do(ir.Select, b.Do(ir.Le, from, to), t.clampedInt64(b.Do(ir.Sub, to, from)), b.Int(-1))
	}
	h.lo, h.hi = b.Int(0), b.Do(ir.Div, b.Do(ir.Add, distance, overshoot), stride)
}

// staysInRange returns whether an index can get some way past its bound without wrapping around.
// That is taken for granted at the ends of the 64-bit types that no loop can reach by counting.
func (t *translator) staysInRange(bound, overshoot *ir.Instr, rising bool) *ir.Instr {
	b, typ := &t.b, bound.Type
	least, most := int64(ir.Identity(ir.Max, typ)), int64(ir.Identity(ir.Min, typ))
	switch {
	case overshoot.Is(0):
		return b.Bool(true)
	case typ == ir.Int64 && bound.IsConst() && rising:
		return b.Do(ir.Le, bound, b.Do(ir.Sub, b.Int(most), overshoot))
	case typ == ir.Int64 || typ == ir.Uint64 && rising:
		return b.Bool(true)
	case rising:
		return b.Do(ir.Le, t.clampedInt64(bound), b.Do(ir.Sub, b.Int(most), overshoot))
	}
	return b.Do(ir.Le, b.Do(ir.Add, b.Int(least), overshoot), t.clampedInt64(bound))
}

// clampedInt64 converts a count. One that is too large for any loop to reach stays so.
func (t *translator) clampedInt64(x *ir.Instr) *ir.Instr {
	if x.Type == ir.Uint64 && t.widened[x] == nil {
		x = t.b.Do(ir.Min, x, t.b.IntLike(x, math.MaxInt64/2))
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

// reading is a read of a cell or of an operand.
type reading struct {
	writes  *int // counts the writes to what was read
	seen    int  // that count at the time
	operand *operand
}

func (r reading) isStale() bool { return *r.writes != r.seen }

func (t *translator) noteRead(r reading) {
	r.seen = *r.writes
	t.frame.pending = append(t.frame.pending, r)
	if t.trail != nil {
		*t.trail = append(*t.trail, r)
	}
}

// steady evaluates once what Go evaluates at every turn, and leaves it to checkBound whether that was right.
func (t *translator) steady(h *header, evaluate func()) {
	around := t.trail
	t.trail = &h.reads
	if t.changes(evaluate) {
		t.refuseAt(h.bound, "evaluating the bound or the step of this loop changes something; do that before the loop, and keep the bound in a variable")
	}
	t.trail = around
	if around != nil {
		*around = append(*around, h.reads...)
	}
	for i := range h.reads {
		h.reads[i].seen = *h.reads[i].writes // an inlined function may have assigned to its own variables
	}
}

// checkBound refuses a loop whose body may have changed its bound or its step.
func (t *translator) checkBound(h *header, stores bool) {
	for _, r := range h.reads {
		switch {
		case r.operand == nil && r.isStale():
			t.refuseAt(h.bound, "the body of this loop changes its bound or its step, so its turns cannot be counted beforehand; "+
				"loop to a bound that stays, and leave early with break")
		case r.operand == nil || !stores:
		case t.knows(isStored, r.operand.source.code.key):
			t.b.Pos = int(h.bound.Pos())
			t.refuseChangingBound(r.operand.Name)
		default:
			r.operand.watched = true
		}
	}
}

func (t *translator) refuseChangingBound(source string) {
	t.refuse("the bound of this loop is read at every turn from %s, which the loops write; read it into a variable first", source)
}
