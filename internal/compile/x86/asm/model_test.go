package asm

import (
	"math/bits"
	"math/rand/v2"
	"slices"
)

// The words of a random program's frame.
const (
	paramWords  = 8
	outputWords = 8 * 64
)

// oracle runs a random program on virtual registers.
type oracle struct {
	regs    map[Reg][8]uint64
	frame   []uint64
	leaving bool // the innermost loop
	trapped bool
	site    int
	value   int64
}

// block is what some code does to an oracle.
type block []func(*oracle)

func (b block) run(m *oracle) {
	for _, do := range b {
		if !m.leaving && !m.trapped {
			do(m)
		}
	}
}

func (m *oracle) word(r Reg) uint64 { return m.regs[r][0] }

func (m *oracle) set(r Reg, word uint64) { m.regs[r] = [8]uint64{word} }

// author writes a random program, and the same for the oracle.
type author struct {
	*Builder
	*rand.Rand
	vector  Class
	crowd   int // how many registers of a class may be visible
	budget  int // of statements
	loops   int // that are open
	visible [classes][]Reg
	fixed   map[Reg]bool // those that must not be written
	start   map[Reg][8]uint64
	block   block
}

func newAuthor(seed uint64, avx512 bool, statements int) *author {
	a := &author{
		Builder: NewBuilder(paramWords+outputWords, avx512, 4*statements), Rand: rand.New(rand.NewPCG(seed, 0)),
		vector: Vec32, budget: statements, fixed: map[Reg]bool{}, start: map[Reg][8]uint64{},
	}
	if avx512 && a.IntN(2) == 0 {
		a.vector = Vec64
	}
	a.crowd = 2 + a.IntN(46)
	for range a.crowd {
		a.offer(a.clone(a.constant(General)))
		a.offer(a.clone(a.constant(a.vector)))
		if avx512 {
			a.offer(a.clone(a.constant(Mask)))
		}
	}
	for a.budget > 0 {
		a.statement(0)
	}
	a.report()
	return a
}

// run returns the oracle after it has run on a copy of a frame.
func (a *author) run(frame []uint64) *oracle {
	m := &oracle{regs: map[Reg][8]uint64{}, frame: slices.Clone(frame)}
	for r, lanes := range a.start {
		m.regs[r] = lanes
	}
	a.block.run(m)
	return m
}

func (a *author) lanes() int { return a.vector.Bytes() / 8 }

func (a *author) do(f func(*oracle)) { a.block = append(a.block, f) }

// report writes some of the visible registers to the frame.
func (a *author) report() {
	word := paramWords
	for _, r := range slices.Concat(a.visible[:]...) {
		at, n := word, a.Class(r).Bytes()/8
		word += n
		if a.IntN(4) > 0 {
			output(a.Builder, at, r)
			a.do(func(m *oracle) {
				lanes := m.regs[r]
				copy(m.frame[at:], lanes[:n])
			})
		}
	}
}

func (a *author) constant(c Class) Reg {
	var lanes [8]uint64
	shift := []int{0, 0, 32, 40, 64}[a.IntN(5)]
	for i := range c.Bytes() / 8 {
		lanes[i] = uint64(int64(a.Uint64())>>shift) * uint64(bit(shift < 64))
	}
	return a.constantOf(c, lanes)
}

func (a *author) constantOf(c Class, lanes [8]uint64) Reg {
	r := a.Constant(c, bytesOf(lanes[:]...))
	a.start[r] = lanes
	a.fixed[r] = true
	return r
}

// offer makes a register visible to what follows, perhaps in place of another.
func (a *author) offer(r Reg) {
	visible := &a.visible[a.Class(r)]
	if len(*visible) < a.crowd {
		*visible = append(*visible, r)
	} else {
		(*visible)[a.IntN(a.crowd)] = r
	}
}

func (a *author) pick(c Class) Reg { return a.visible[c][a.IntN(len(a.visible[c]))] }

// source returns a register to read.
func (a *author) source(c Class) Reg {
	switch n := a.IntN(12); {
	case n == 0:
		return a.constant(c)
	case n == 1 && c == General:
		word := a.IntN(paramWords)
		r := a.Param(General, word)
		a.do(func(m *oracle) { m.set(r, m.frame[word]) })
		return r
	}
	return a.pick(c)
}

// variable returns a register to read and write: an old one, or a new copy.
func (a *author) variable(c Class) Reg {
	r := a.pick(c)
	if a.fixed[r] || a.IntN(2) == 0 {
		r = a.clone(a.source(c))
		a.offer(r)
	}
	return r
}

// define calls set with an old register or a new one.
func (a *author) define(c Class, set func(Reg)) {
	r := a.pick(c)
	if !a.fixed[r] && a.IntN(3) == 0 {
		set(r)
		return
	}
	r = a.New(c)
	set(r)
	a.offer(r)
}

func (a *author) copy(dst, src Reg) {
	a.Copy(dst, src)
	a.do(func(m *oracle) { m.regs[dst] = m.regs[src] })
}

func (a *author) clone(src Reg) Reg {
	dst := a.New(a.Class(src))
	a.copy(dst, src)
	return dst
}

func (a *author) add(dst, src Reg) {
	a.Emit(Inst{Op: add, Reg: dst, RM: src})
	a.do(func(m *oracle) { m.set(dst, m.word(dst)+m.word(src)) })
}

func (a *author) immediate(op Op, r Reg, n int32, f func(x, y uint64) uint64) {
	a.Emit(Inst{Op: op, RM: r, Imm: n})
	a.do(func(m *oracle) { m.set(r, f(m.word(r), uint64(n))) })
}

// scalar adds an instruction on general registers.
func (a *author) scalar() {
	x, y := a.source(General), a.source(General)
	switch a.IntN(8) {
	case 0:
		a.immediate(addImm, a.variable(General), a.Int32(), func(x, y uint64) uint64 { return x + y })
	case 1, 2:
		a.define(General, func(r Reg) {
			a.Emit(Inst{Op: lea, Reg: r, Mem: Mem{Base: x, Index: y, Scale: 2, Disp: 77}})
			a.do(func(m *oracle) { m.set(r, m.word(x)+2*m.word(y)+77) })
		})
	case 3:
		low, high := a.variable(General), a.New(General)
		a.Emit(Inst{Op: mul, AX: low, DX: high, RM: x})
		a.do(func(m *oracle) {
			hi, lo := bits.Mul64(m.word(low), m.word(x))
			m.set(high, hi)
			m.set(low, lo)
		})
		a.offer(high)
	case 4:
		low, high, divisor := a.variable(General), a.clone(a.constantOf(General, [8]uint64{})), a.clone(x)
		a.immediate(orImm, divisor, 1, func(x, y uint64) uint64 { return x | y })
		a.Emit(Inst{Op: div, AX: low, DX: high, RM: divisor})
		a.do(func(m *oracle) {
			m.set(high, m.word(low)%m.word(divisor))
			m.set(low, m.word(low)/m.word(divisor))
		})
		a.offer(high)
	case 5:
		low := a.New(General)
		a.Emit(Inst{Op: movzx, Reg: low, RM: x})
		a.do(func(m *oracle) { m.set(low, m.word(x)&0xff) })
		a.add(a.variable(General), low)
	default:
		a.add(a.variable(General), x)
	}
}

// lanewise adds an instruction that defines a vector.
func (a *author) lanewise(in Inst, lane func(m *oracle, l int) uint64) {
	in.Op = in.Op.Sized(a.vector.Bytes())
	a.Emit(in)
	a.do(func(m *oracle) {
		result := m.regs[in.Reg]
		for l := range a.lanes() {
			switch {
			case in.Mask == 0 || m.word(in.Mask)>>l&1 != 0:
				result[l] = lane(m, l)
			case in.Zero:
				result[l] = 0
			}
		}
		m.regs[in.Reg] = result
	})
}

// quiet adds instructions that leave the flags alone.
func (a *author) quiet() {
	x, y, z := a.source(a.vector), a.source(a.vector), a.source(a.vector)
	sum := func(m *oracle, l int) uint64 { return m.regs[x][l] + m.regs[y][l] }
	switch n := a.IntN(12); {
	case n < 2:
		c := []Class{General, a.vector}[n]
		src := a.source(c)
		a.define(c, func(r Reg) { a.copy(r, src) })
	case n == 2:
		src, first := a.source(General), a.New(Vec8)
		a.Emit(Inst{Op: vmovqIn, Reg: first, RM: src})
		a.do(func(m *oracle) { m.set(first, m.word(src)) })
		a.quiet()
		a.define(a.vector, func(r Reg) {
			a.lanewise(Inst{Op: vpbroadcast, Reg: r, RM: first}, func(m *oracle, _ int) uint64 { return m.word(first) })
		})
	case n == 3:
		a.define(General, func(r Reg) {
			a.Emit(Inst{Op: vmovqOut, RM: r, Reg: x})
			a.do(func(m *oracle) { m.set(r, m.word(x)) })
		})
	case n == 4 && a.vector == Vec32:
		a.define(Vec32, func(r Reg) {
			a.lanewise(Inst{Op: vblendvpd, Reg: r, V: x, RM: y, Is4: z}, func(m *oracle, l int) uint64 {
				return m.regs[[]Reg{x, y}[m.regs[z][l]>>63]][l]
			})
		})
	case n == 5:
		a.gather(x)
	case n == 6 && a.avx512:
		mask := a.source(Mask)
		a.lanewise(Inst{Op: vpaddq, Reg: a.variable(a.vector), V: x, RM: y, Mask: mask, Zero: a.IntN(2) == 0}, sum)
	case n == 7 && a.avx512:
		a.define(Mask, func(r Reg) { a.greater(r, x, y) })
	case n == 8:
		a.define(a.vector, func(r Reg) {
			a.lanewise(Inst{Op: vpsubq, Reg: r, V: x, RM: y}, func(m *oracle, l int) uint64 { return m.regs[x][l] - m.regs[y][l] })
		})
	default:
		a.define(a.vector, func(r Reg) { a.lanewise(Inst{Op: vpaddq, Reg: r, V: x, RM: y}, sum) })
	}
}

func (a *author) greater(mask, x, y Reg) {
	a.Emit(Inst{Op: vpcmpgtq.Sized(a.vector.Bytes()), Reg: mask, V: x, RM: y})
	a.do(func(m *oracle) {
		var set uint64
		for l := range a.lanes() {
			set |= uint64(bit(int64(m.regs[x][l]) > int64(m.regs[y][l]))) << l
		}
		m.set(mask, set)
	})
}

// gather reads parameters at indices that come from x.
func (a *author) gather(x Reg) {
	index, r := a.New(a.vector), a.clone(x)
	const most, all = paramWords - 1, 1<<64 - 1
	limit := a.constantOf(a.vector, [8]uint64{most, most, most, most, most, most, most, most})
	a.lanewise(Inst{Op: vpand, Reg: index, V: x, RM: limit}, func(m *oracle, l int) uint64 { return m.regs[x][l] & most })
	at := a.Word(0)
	at.Index, at.Scale = index, 8
	in := Inst{Op: vpgatherqq, Reg: r, Mem: at}
	if a.vector == Vec32 {
		in.V = a.clone(a.constantOf(Vec32, [8]uint64{all, all, all, all}))
	} else {
		in.Op, in.Mask = vpgatherqqMasked, a.clone(a.constantOf(Mask, [8]uint64{all}))
	}
	a.lanewise(in, func(m *oracle, l int) uint64 { return m.frame[m.regs[index][l]] })
	a.offer(r)
}
