package front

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
