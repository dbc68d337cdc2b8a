package asm

import "math/bits"

// set has a bit for each value. Those that cross a mark of control flow come first, in order of birth,
// so that a set at such a mark can be cut short.
type set []uint64

func (s set) has(bit int32) bool { return int(bit>>6) < len(s) && s[bit>>6]>>(bit&63)&1 != 0 }

// liveness walks the code from last to first. It tells each operand whether it dies,
// and each region what lives at its ends.
type liveness struct {
	*Builder
	live  set
	byBit []Reg
	words int // of live, that may hold values that cross
	count [banks]int
	peak  [banks]int   // of count, in the present region
	peaks [][banks]int // of the regions around it
	spare set
}

// findLive returns the values that cross, by their bits.
func (b *Builder) findLive() []Reg {
	l := liveness{Builder: b}
	l.number()
	l.walk()
	return l.byBit
}

// number gives out the bits. Bit 0 is for no value.
func (l *liveness) number() {
	l.byBit = make([]Reg, 1, len(l.values))
	for r := range l.values {
		if l.values[r].given {
			l.giveBit(Reg(r))
		}
	}
	for i := range l.steps {
		s := &l.steps[i]
		if s.kind == openStep {
			l.regions[s.ref].bornBefore = int32(len(l.byBit))
		}
		for _, o := range l.operandsOf(s) {
			if v := &l.values[o.reg]; v.crosses && v.bit == 0 {
				l.giveBit(o.reg)
			}
		}
	}
	l.words = len(l.byBit)/64 + 1
	for r := 1; r < len(l.values); r++ {
		if l.values[r].bit == 0 {
			l.giveBit(Reg(r))
		}
	}
	l.live = make(set, len(l.byBit)/64+1)
}

func (l *liveness) giveBit(r Reg) {
	l.values[r].bit = int32(len(l.byBit))
	l.byBit = append(l.byBit, r)
}

func (l *liveness) walk() {
	for at := l.position(); at >= 0; at-- {
		switch s := &l.steps[at]; s.kind {
		case machineStep, copyStep, trapStep:
			l.instruction(l.operandsOf(s), at)
		case closeStep:
			l.enter(&l.regions[s.ref])
		case openStep:
			l.leave(&l.regions[s.ref])
		case exitStep:
			l.include(l.regions[s.ref].after)
		}
	}
}

func (l *liveness) instruction(operands []operand, at int32) {
	for i := range operands {
		o := &operands[i]
		o.dies = !l.live.has(l.values[o.reg].bit)
	}
	for _, o := range operands {
		if o.access == Def {
			l.pass(&l.values[o.reg], true, at)
		}
	}
	for _, o := range operands {
		if o.access != Def {
			l.pass(&l.values[o.reg], false, at)
		}
	}
}

// pass passes an operand, which takes a register even if it is a result that nothing reads.
func (l *liveness) pass(v *value, replaced bool, at int32) {
	l.add(v)
	if replaced || v.born == at {
		l.remove(v)
	}
}

func (l *liveness) add(v *value) {
	word, mask := &l.live[uint32(v.bit)/64], uint64(1)<<(uint32(v.bit)%64)
	if *word&mask == 0 {
		*word |= mask
		b := v.class.bank()
		l.count[b]++
		l.peak[b] = max(l.peak[b], l.count[b])
	}
}

// remove takes a value that lives.
func (l *liveness) remove(v *value) {
	l.live[uint32(v.bit)/64] &^= 1 << (uint32(v.bit) % 64)
	l.count[v.class.bank()]--
}

// each calls do for the value of each bit in a word of a set.
func (l *liveness) each(word int, members uint64, do func(*value)) {
	for ; members != 0; members &= members - 1 {
		do(&l.values[l.byBit[64*word+bits.TrailingZeros64(members)]])
	}
}

func (l *liveness) include(s set) {
	for i, word := range s {
		if more := word &^ l.live[i]; more != 0 {
			l.each(i, more, l.add)
		}
	}
}

// record returns a copy of what lives.
func (l *liveness) record() set {
	live := l.live[:l.words]
	for len(live) > 0 && live[len(live)-1] == 0 {
		live = live[:len(live)-1]
	}
	if len(l.spare) < len(live) {
		l.spare = make(set, min(len(l.regions), 32)*len(live))
	}
	copied := l.spare[:copy(l.spare, live)]
	l.spare = l.spare[len(live):]
	return copied
}

// enter passes the end of a region.
func (l *liveness) enter(r *region) {
	r.after = l.record()
	// The next turn may read whatever the loop names and did not make.
	for _, older := range r.inherited {
		l.add(&l.values[older])
	}
	l.peaks = append(l.peaks, l.peak)
	l.peak = l.count
}

// leave passes the start of a region.
func (l *liveness) leave(r *region) {
	if r.kind == skipRegion || r.kind == rareRegion {
		l.include(r.after)
	}
	// What is not yet born is garbage on every path, and need not be kept.
	first := int(r.bornBefore / 64)
	l.each(first, l.live[first]>>(r.bornBefore%64)<<(r.bornBefore%64), l.remove)
	for i := first + 1; i < l.words; i++ {
		if l.live[i] != 0 {
			l.each(i, l.live[i], l.remove)
		}
	}
	if r.kind == loopRegion {
		r.head = l.record()
	}

	outer := l.peaks[len(l.peaks)-1]
	l.peaks = l.peaks[:len(l.peaks)-1]
	for b := range banks {
		r.own[b] = l.peak[b] - l.count[b]
		if r.kind != rareRegion {
			outer[b] = max(outer[b], l.peak[b])
		}
	}
	l.peak = outer
}
