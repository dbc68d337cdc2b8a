package asm

import (
	"cmp"
	"math/bits"
	"slices"
)

// claim is a value that lives at the head of a loop, and could stay in a register throughout.
type claim struct {
	reg      Reg
	weight   int64 // 0 if the loop has no use for it
	variable bool  // the loop changes it
}

// exit is a jump out of a loop whose end has not been reached.
type exit struct {
	state
	stub label
	jump place
}

func (a *allocator) openLoop(s *scope) {
	a.releaseDead(s.head)
	for b := range banks {
		if a.banks[b] != 0 {
			a.plan(s, b)
		}
	}
	a.become(&s.entry)
	a.loop = len(a.scopes) - 1
	a.markKept()
	if !s.hasLoop && !s.rare && a.steps[s.end].cond != Never {
		a.align()
	}
	a.bind(s.body)
}

// markKept tells the values in registers at the head of the innermost loop that they are.
func (a *allocator) markKept() {
	s := &a.scopes[a.loop]
	for p := range s.entry.held.all {
		v := &a.values[s.entry.holder[p]]
		v.keptBy, v.prefers = s.start+1, p
	}
}

// plan chooses what the registers of a bank hold at the head of a loop: the values that it
// uses most, as long as they leave room for its own.
func (a *allocator) plan(s *scope, b bank) {
	claims := a.claimsOn(s.region, b)
	size := a.banks[b].count()
	room := size - s.own[b]
	crowded := len(claims) > room
	if crowded && room > 0 && claims[room].weight > 0 {
		room-- // for the values that are loaded when needed
	}
	// Counters, addresses and accumulators are worth a few registers even where there is no room.
	kept := claims[:0]
	for _, c := range claims {
		if len(kept) < room || len(kept) < size/4 && c.weight > 0 && (c.variable || b == generals) {
			kept = append(kept, c)
		}
	}
	// What may be evicted is stored now, rather than in every turn.
	mayEvict := crowded && (s.hasLoop || len(kept) > room)
	for _, c := range kept {
		if at := a.values[c.reg].at; at != nowhere {
			s.entry.put(c.reg, at, c.variable || a.dirty.has(at) && !mayEvict)
		}
	}
	for _, c := range kept {
		v := &a.values[c.reg]
		free := a.allowed(v) &^ s.entry.held
		// Up to half of the registers that every instruction can reach are left to the loop's own values.
		if b == vectors && (free&lowVectors).count() <= min(s.own[b], 8) {
			free = free.preferring(highVectors)
		}
		if v.at == nowhere && free != 0 {
			s.entry.put(c.reg, a.choose(v, free), c.variable)
		}
	}
}

// claimsOn returns the claims on a bank, the strongest first. They are good until the next call.
func (a *allocator) claimsOn(r *region, b bank) []claim {
	a.claims = a.claims[:0]
	for i, word := range r.head {
		for ; word != 0; word &= word - 1 {
			reg := a.byBit[64*i+bits.TrailingZeros64(word)]
			v := &a.values[reg]
			if v.class.bank() != b {
				continue
			}
			changes := a.weigh(&v.lists[redefinitions], r)
			c := claim{reg: reg, weight: a.weigh(&v.lists[r.uses()], r), variable: changes > 0}
			if reg == a.guard && !r.hasLoop {
				c.weight = min(c.weight, 1) // a crowded loop is long enough to hide one more load
			} else if c.weight > 0 {
				c.weight += 4 * changes // memory would lengthen the chain from turn to turn
			}
			if c.weight > 0 || v.at != nowhere {
				a.claims = append(a.claims, c)
			}
		}
	}
	slices.SortFunc(a.claims, func(x, y claim) int {
		if x.weight != y.weight {
			return cmp.Compare(y.weight, x.weight)
		}
		return int(x.reg - y.reg)
	})
	return a.claims
}

// weigh adds up the entries of a list that lie in the region that starts now.
func (a *allocator) weigh(l *list, r *region) (sum int64) {
	for m := a.upcoming(l); m.position < r.end; m = &a.mentions[m.next] {
		sum += int64(m.weight)
	}
	return sum
}

func (a *allocator) exit(c Cond) {
	if c != Never {
		stub := a.newLabel()
		a.exits = append(a.exits, exit{state: a.state, stub: stub, jump: a.jump(c, stub)})
		a.left = a.left || c == Always
	}
}

func (a *allocator) closeLoop(s *scope, again Cond) {
	if again != Never {
		for p := range a.held.all {
			if v := a.valueIn(p); !s.head.has(v.bit) && (again == Always || !s.after.has(v.bit)) {
				a.release(v)
			}
		}
		a.admit(&s.entry, func(v *value) bool { return !s.head.has(v.bit) })
		a.become(&s.entry)
		a.jump(again, s.body)
	}
	exits := a.exits[s.firstExit:]
	a.exits = a.exits[:s.firstExit]
	if again == Always && len(exits) > 0 {
		a.assume(&exits[0].state)
	}
	a.releaseDead(s.after)
	a.joinExits(s, exits)
	a.bind(s.past)
	a.loop = s.outerLoop
	a.markKept()
}

// joinExits leads the exits of a loop to the present state, through stubs out of line where they need any.
func (a *allocator) joinExits(s *scope, exits []exit) {
	if len(exits) == 0 {
		return
	}
	joined := a.state
	a.goAside()
	for i := range exits {
		e := &exits[i]
		a.prune(&e.state, s.after)
		a.assume(&e.state)
		a.bind(e.stub)
		start := len(a.code)
		a.become(&joined)
		if len(a.code) == start {
			a.redirect(e.jump, s.past)
		} else {
			a.jump(Always, s.past)
		}
	}
	a.comeBack()
}
