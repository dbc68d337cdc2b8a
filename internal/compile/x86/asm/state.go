package asm

import "slices"

// state is what the machine registers hold at a point of the code. A live value that is
// in none is at its home in memory.
type state struct {
	holder [64]Reg // of the registers in held
	held   registers
	dirty  registers // those whose value is not at its home as well
}

func (s *state) put(r Reg, p phys, dirty bool) {
	s.holder[p] = r
	s.held |= p.set()
	s.dirty &^= p.set()
	if dirty {
		s.dirty |= p.set()
	}
}

func (s *state) remove(p phys) {
	s.held &^= p.set()
	s.dirty &^= p.set()
}

func (a *allocator) valueIn(p phys) *value { return &a.values[a.holder[p]] }

// allowed returns the registers that a value may be in.
func (a *allocator) allowed(v *value) registers {
	if v.low {
		return a.banks[v.class.bank()] &^ highVectors
	}
	return a.banks[v.class.bank()]
}

// assign notes that a free register now holds a value.
func (a *allocator) assign(r Reg, p phys, dirty bool) {
	a.put(r, p, dirty)
	v := &a.values[r]
	v.at, v.prefers = p, p
}

// release forgets that a value is in a register, if it is.
func (a *allocator) release(v *value) {
	if v.at != nowhere {
		a.remove(v.at)
		v.at = nowhere
	}
}

// prune removes from a state the values that do not live.
func (a *allocator) prune(s *state, live set) {
	for p := range s.held.all {
		if !live.has(a.values[s.holder[p]].bit) {
			s.remove(p)
		}
	}
}

// releaseDead is prune for the present state.
func (a *allocator) releaseDead(live set) {
	for p := range a.held.all {
		if v := a.valueIn(p); !live.has(v.bit) {
			a.release(v)
		}
	}
}

// assume makes s the present state, at a point that only jumps lead to.
func (a *allocator) assume(s *state) {
	a.releaseDead(nil)
	for p := range s.held.all {
		a.assign(s.holder[p], p, s.dirty.has(p))
	}
}

// save makes sure that the value in a register is at its home.
func (a *allocator) save(p phys) {
	if a.dirty.has(p) {
		v := a.valueIn(p)
		a.access(&stores[v.class], p, v)
		a.dirty &^= p.set()
	}
}

// spill frees a register, and leaves its value at home.
func (a *allocator) spill(p phys) {
	a.save(p)
	a.release(a.valueIn(p))
}

// bring gets a value into a free register, from wherever it is.
func (a *allocator) bring(r Reg, to phys) {
	v := &a.values[r]
	dirty := a.dirty.has(v.at)
	a.fetch(to, v)
	a.release(v)
	a.assign(r, to, dirty)
}

// fetch adds the instruction that copies a value to a register.
func (a *allocator) fetch(to phys, v *value) {
	switch {
	case v.at != nowhere:
		a.between(&form{op: moves[v.class]}, to, nowhere, v.at)
	case v.area != inPool || !a.makeConstant(to, v):
		a.access(&loads[v.class], to, v)
	}
}

// makeConstant sets a register without reading the pool, if it can.
func (a *allocator) makeConstant(to phys, v *value) bool {
	switch v.class.bank() {
	case generals:
		n := a.intOf(v)
		f := form{op: moveImmediate, imm: int32(n)}
		if n == int64(uint32(n)) {
			f.op.W = W0
		} else if n != int64(int32(n)) {
			return false
		}
		a.between(&f, nowhere, nowhere, to)
		return true
	case vectors:
		if slices.Max(a.pool[v.offset:][:v.class.Bytes()]) == 0 {
			a.between(&form{op: xorVector}, to, to, to)
			return true
		}
	}
	return false
}

// between adds an instruction on registers.
func (a *allocator) between(f *form, reg, v, rm phys) {
	r := noFields
	r[roleReg], r[roleV], r[roleRM] = reg, v, rm
	a.write(f, &r)
}

// access adds a load or a store of a value's home.
func (a *allocator) access(op *Op, reg phys, v *value) {
	a.between(&form{op: *op, memory: true, address: a.home(v)}, reg, nowhere, nowhere)
}

// slots is the homes in the frame for values of one size.
type slots struct {
	all  []slot
	next int // where the last search ended
}

type slot struct {
	offset int32
	until  int32 // the last position at which its owner lives
}

// home returns the address of a value in memory. If it has none it gets one, which no value
// uses during any part of its life.
func (a *allocator) home(v *value) address {
	if v.area == anywhere {
		s := a.freeSlot(v)
		s.until = v.last
		for r := &a.regions[v.region]; r.start > v.born; r = &a.regions[r.parent] {
			if r.kind == loopRegion {
				s.until = r.end
			}
		}
		v.area, v.offset = inFrame, s.offset
	}
	return address{area: v.area, disp: v.offset}
}

func (a *allocator) freeSlot(v *value) *slot {
	const probes = 32 // more would make the time quadratic where thousands of values live at once
	s := &a.slots[v.class]
	for range min(len(s.all), probes) {
		s.next++
		if s.next >= len(s.all) {
			s.next = 0
		}
		if s.all[s.next].until < v.born {
			return &s.all[s.next]
		}
	}
	s.all = append(s.all, slot{offset: a.Scratch(v.class.Bytes()).Disp})
	return &s.all[len(s.all)-1]
}
