package asm

// scope is a region that the allocator is in.
type scope struct {
	*region
	entry      state // where a skip starts, or each turn of a loop
	body, past label
	outerLoop  int // allocator.loop outside it
	firstExit  int // in allocator.exits
}

func (a *allocator) scope() *scope { return &a.scopes[len(a.scopes)-1] }

func (a *allocator) openRegion(r *region, c Cond) {
	a.scopes = append(a.scopes, scope{region: r, body: a.newLabel(), past: a.newLabel(), outerLoop: a.loop, firstExit: len(a.exits)})
	s := a.scope()
	a.left = false
	switch r.kind {
	case skipRegion:
		s.entry = a.state
		a.jump(c.Not(), s.past)
	case rareRegion:
		s.entry = a.state
		a.jump(c, s.body)
		a.goAside()
		a.bind(s.body)
	case loopRegion:
		a.openLoop(s)
	}
}

func (a *allocator) closeRegion(c Cond) {
	switch s := a.scope(); s.kind {
	case skipRegion, rareRegion:
		a.closeSkip(s)
	case loopRegion:
		a.closeLoop(s, c)
	}
	a.left = false
	a.scopes = a.scopes[:len(a.scopes)-1]
}

// closeSkip joins the two paths in a state that the one which skips is in already.
func (a *allocator) closeSkip(s *scope) {
	joined := &s.entry
	a.prune(joined, s.after)
	if a.left {
		a.assume(joined)
	} else {
		a.releaseDead(s.after)
		if s.kind == skipRegion {
			a.compromise(joined)
		}
		a.admit(joined, func(v *value) bool { return v.born > s.start })
		a.become(joined)
	}
	if s.kind == rareRegion {
		if !a.left {
			a.jump(Always, s.past)
		}
		a.comeBack()
	}
	a.bind(s.past)
}

// compromise gives up those claims of a state that are cheaper to drop than to meet.
func (a *allocator) compromise(s *state) {
	for p := range (s.held &^ s.dirty).all {
		switch at := a.values[s.holder[p]].at; {
		case at == nowhere:
			s.remove(p)
		case a.dirty.has(at):
			s.dirty |= p.set()
		}
	}
}

// admit adds to a state those of the values in registers that are new to it, while it has room.
func (a *allocator) admit(s *state, isNew func(*value) bool) {
	var displaced registers
	for p := range a.held.all {
		switch {
		case !isNew(a.valueIn(p)):
		case s.held.has(p):
			displaced |= p.set()
		default:
			s.put(a.holder[p], p, a.dirty.has(p))
		}
	}
	for p := range displaced.all {
		if free := a.allowed(a.valueIn(p)) &^ s.held; free != 0 {
			s.put(a.holder[p], free.first(), a.dirty.has(p))
		}
	}
}

// become adds the stores, moves and loads that lead to a state.
func (a *allocator) become(s *state) {
	for p := range s.held.all {
		a.values[s.holder[p]].goal = p
	}
	var misplaced registers
	for p := range a.held.all {
		goal := a.valueIn(p).goal
		if !s.dirty.has(goal) {
			a.save(p)
		}
		if goal == nowhere {
			a.release(a.valueIn(p))
		} else if goal != p {
			misplaced |= p.set()
		}
	}
	a.shuffle(misplaced)
	for p := range s.held.all {
		v := &a.values[s.holder[p]]
		if v.at == nowhere {
			a.bring(s.holder[p], p)
		}
		v.goal = nowhere
	}
	a.dirty = s.dirty
}

// shuffle gets the values in some registers to their goals, or to their homes.
func (a *allocator) shuffle(misplaced registers) {
	for misplaced != 0 {
		before := misplaced
		for p := range before.all {
			if goal := a.valueIn(p).goal; !a.held.has(goal) {
				a.bring(a.holder[p], goal)
				misplaced &^= p.set()
			}
		}
		if misplaced == before { // only cycles are left
			p := misplaced.first()
			v := a.valueIn(p)
			a.vacate(p)
			misplaced = misplaced&^p.set() | v.at.set()
		}
	}
}
