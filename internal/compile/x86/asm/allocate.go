package asm

import "encoding/binary"

// allocator walks the code from first to last, keeps the state of the machine registers,
// and writes each instruction along with the moves, loads and stores that it needs.
type allocator struct {
	*Builder
	state
	text
	banks [banks]registers
	byBit []Reg
	slots [classes]slots

	now    int32
	locked registers // those that the present instruction has claimed
	left   bool      // no path leads here
	scopes []scope
	exits  []exit
	loop   int // the index in scopes of the innermost loop, or 0
	claims []claim
}

// Finish ends the function and returns its code. The Builder cannot be used again.
func (b *Builder) Finish() *Program {
	a := allocator{Builder: b, byBit: b.findLive(), scopes: make([]scope, 1, 8)}
	a.scopes[0].region = &b.regions[0]
	a.banks = [banks]registers{generals: generalRegisters, vectors: lowVectors}
	if b.avx512 {
		a.banks[masks] = maskRegisters
		a.banks[vectors] |= highVectors
	}
	// Short displacements then reach the last of the words so far, and the first spill slots.
	a.text = newText(len(b.steps), alignUp(b.frameBytes, cacheLine)+cacheLine)
	for i := range b.steps {
		a.now = int32(i)
		a.step(&b.steps[i])
	}
	a.leave()

	p := a.layOut(b.pool)
	// An instruction may read a whole vector at the home of a smaller value.
	p.frame = frameLayout{words: alignUp(b.frameBytes+cacheLine, cacheLine) / 8, trap: int(b.trap.Disp / 8), bias: int(a.bias)}
	return p
}

func (a *allocator) step(s *step) {
	switch s.kind {
	case machineStep:
		a.instruction(s)
	case copyStep:
		operands := a.operandsOf(s)
		a.copy(operands[0], operands[1])
	case pauseStep:
		a.pause()
	case trapStep:
		a.trapIf(s.cond, s.ref, a.operandsOf(s)[0])
	case exitStep:
		a.exit(s.cond)
	case openStep:
		a.openRegion(&a.regions[s.ref], s.cond)
	case closeStep:
		a.closeRegion(s.cond)
	}
	a.locked = 0
}

// leave tells Go that the run has ended.
func (a *allocator) leave() {
	a.raw(clearEAX)
	a.raw(a.epilogue())
}

// trapIf adds a way out that needs no register to be kept.
func (a *allocator) trapIf(c Cond, site int32, report operand) {
	if c != Always {
		stub := a.newLabel()
		a.jump(c, stub)
		a.goAside()
		defer a.comeBack()
		a.bind(stub)
	}
	word := func(n int32) address { return address{area: inFrame, disp: a.trap.Disp + 8*n} }
	a.fetch(rax, &a.values[report.reg])
	a.between(&form{op: stores[General], memory: true, address: word(valueWord)}, rax, nowhere, nowhere)
	a.between(&form{op: moveImmediate, memory: true, address: word(siteWord), imm: site + 1}, nowhere, nowhere, nowhere)
	a.leave()
	a.finishWith(report)
	a.left = a.left || c == Always
}

func (a *allocator) epilogue() string {
	if a.streams {
		return sfence + vzeroupper + ret
	}
	return vzeroupper + ret
}

// pause returns to Go the address at which to go on, with every value at its home.
func (a *allocator) pause() {
	for p := range a.held.all {
		a.spill(p)
	}
	a.raw(leaRAX)
	a.code = binary.LittleEndian.AppendUint32(a.code, uint32(len(a.epilogue())))
	a.raw(a.epilogue())
}

func (a *allocator) instruction(s *step) {
	operands := a.operandsOf(s)
	r := noFields
	if s.op.AX|s.op.DX != 0 {
		a.placeFixed(operands)
	}
	if s.op.Flags&Commutes != 0 {
		a.commute(operands)
	}
	written := a.locked & fixedRegisters
	for _, o := range operands {
		a.locked |= a.values[o.reg].at.set()
	}
	for _, o := range operands {
		v := &a.values[o.reg]
		switch {
		case o.access == Def:
		case v.at == nowhere && o.role == roleRM && a.worksInMemory(&s.op, o):
			s.memory, s.address = true, a.home(v)
		default:
			r[o.role] = a.need(o.reg, v.born == a.now)
			if o.access == Both {
				written |= v.at.set()
			}
		}
	}
	for _, o := range operands {
		if o.access == Use {
			a.finishWith(o)
		}
	}
	for _, o := range operands {
		if o.access == Def {
			r[o.role] = a.define(o.reg, written)
			written |= r[o.role].set()
		}
	}
	a.write(&s.form, &r)
	for _, o := range operands {
		if o.access != Use {
			a.dirty |= r[o.role].set()
			a.finishWith(o)
		}
	}
}

func (a *allocator) finishWith(o operand) {
	if o.dies {
		a.release(&a.values[o.reg])
	}
}

// worksInMemory reports whether an r/m operand may be the home of its value.
// A write to less than 64 bits may not, as it would clear the rest of a register.
func (a *allocator) worksInMemory(op *Op, o operand) bool {
	whole := op.Encoding == Legacy && op.W == W1
	return op.Flags&NoMemory == 0 && a.values[o.reg].born != a.now && (o.access == Use || whole)
}

// commute makes r/m the operand that is not in a register.
func (a *allocator) commute(operands []operand) {
	rm := &operands[len(operands)-1]
	if rm.role != roleRM || a.values[rm.reg].at == nowhere {
		return
	}
	for i := range operands {
		if o := &operands[i]; o.role == roleV && a.values[o.reg].at == nowhere {
			o.role, rm.role = roleRM, roleV
			return
		}
	}
}

func (a *allocator) placeFixed(operands []operand) {
	homes := [roles]phys{roleAX: rax, roleDX: rdx}
	a.locked = fixedRegisters
	for _, o := range operands {
		v, p := &a.values[o.reg], homes[o.role]
		if o.role > roleDX || v.at == p {
			continue
		}
		a.vacate(p)
		if v.born == a.now && v.at == nowhere {
			a.assign(o.reg, p, true)
		} else {
			a.bring(o.reg, p)
		}
	}
}

func (a *allocator) copy(dst, src operand) {
	to, from := &a.values[dst.reg], &a.values[src.reg]
	a.release(to)
	p := from.at
	switch {
	case dst.dies:
	case src.dies && a.allowed(to).has(p):
		a.release(from)
		a.assign(dst.reg, p, true)
	default:
		a.locked = p.set()
		a.fetch(a.define(dst.reg, a.locked), from)
	}
	a.finishWith(src)
}

// need gets a value into a register, and claims that. Garbage need not be loaded.
func (a *allocator) need(r Reg, garbage bool) phys {
	v := &a.values[r]
	switch {
	case v.at != nowhere:
	case garbage:
		a.assign(r, a.take(v, a.locked), true)
	default:
		a.bring(r, a.take(v, a.locked))
	}
	a.locked |= v.at.set()
	return v.at
}

// define finds a register for a result, and claims it.
func (a *allocator) define(r Reg, except registers) phys {
	v := &a.values[r]
	if v.at == nowhere {
		a.assign(r, a.take(v, except), true)
	}
	a.locked |= v.at.set()
	return v.at
}

// take returns a free register for a value. If there is none it frees that which is needed last.
func (a *allocator) take(v *value, except registers) phys {
	allowed := a.allowed(v) &^ except
	if free := allowed &^ a.held; free != 0 {
		return a.choose(v, free)
	}
	victim, farthest := nowhere, int64(-1)
	for p := range allowed.all {
		if d := a.distance(p); d > farthest {
			victim, farthest = p, d
		}
	}
	if victim == nowhere {
		panic("asm: an instruction names more registers than the processor has")
	}
	a.vacate(victim)
	return victim
}

// choose returns the best of some free registers for a value.
func (a *allocator) choose(v *value, free registers) phys {
	// A value that will be copied to a variable had best start where that belongs.
	const copies = 4
	for heir, n := v, 0; n < copies; n++ {
		if free.has(heir.prefers) {
			return heir.prefers
		}
		if heir.low {
			free = free.preferring(^highVectors)
		}
		if heir.copiedTo == 0 {
			break
		}
		heir = &a.values[heir.copiedTo]
	}
	free = free.preferring(^a.scopes[a.loop].entry.held)
	if a.fixes {
		free = free.preferring(^fixedRegisters)
	}
	if v.class == Vec64 {
		free = free.preferring(highVectors) // they cost it nothing, and others cannot use them
	}
	return free.first()
}

// vacate frees a register, by a move if there is anywhere to go.
func (a *allocator) vacate(p phys) {
	if !a.held.has(p) {
		return
	}
	v := a.valueIn(p)
	if free := a.allowed(v) &^ a.held &^ a.locked; free != 0 {
		a.bring(a.holder[p], a.choose(v, free))
	} else {
		a.spill(p)
	}
}

// distance returns how long it is until the value in a register is needed, less if it would cost a store.
func (a *allocator) distance(p phys) int64 {
	const scale = 1 << 16
	v, loop := a.valueIn(p), &a.scopes[a.loop]
	next := a.upcoming(&v.lists[hotUses]).position
	if a.scope().rare {
		next = min(next, a.upcoming(&v.lists[rareUses]).position)
	}
	kept := v.keptBy == loop.start+1 && a.loop != 0
	if kept {
		next = min(next, loop.end)
	}
	d := int64(next - a.now)
	switch {
	case !a.dirty.has(p):
		return d * scale
	case kept:
		return d // that store would come in every turn
	}
	return d * scale / 2
}

// upcoming returns the first entry of a list that lies ahead, and drops those before it.
func (a *allocator) upcoming(l *list) *mention {
	for a.mentions[l.head].position <= a.now {
		l.head = a.mentions[l.head].next
	}
	return &a.mentions[l.head]
}
