package main

import (
	"math"
	"strings"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Predicates of VCMPPS.
const (
	equal        = operand.U8(0x00)
	ordered      = operand.U8(0x07)
	greaterEqual = operand.U8(0x1d)
	less         = operand.U8(0x11)
	lessEqual    = operand.U8(0x12)
)

func arithKernels(g *gen) {
	for _, g.isa = range isas {
		for _, t := range floats {
			for _, name := range []string{"Add", "Sub", "Mul", "Div"} {
				g.binary(name, t)
			}
			g.combine(t)
			g.compare("Equal", t)
			g.compare("Close", t)
		}
		g.combinePairs(float64s)
		for _, t := range integers {
			g.binary("Add", t)
			g.binary("Sub", t)
		}
	}
}

// elementwise starts the vector twin of a portable loop on one type.
func (g *gen) elementwise(name string, t number) *panel {
	return g.op(strings.ToLower(name[:1])+name[1:]+t.name, t, name, "is Numeric."+name+".", g.width/t.size)
}

func (g *gen) binary(name string, t number) {
	p := g.elementwise(name, t)
	p.rows(func() {
		a, b := p.rowOf(p.ops, 1), p.rowOf(p.ops, 2)
		p.write(t, []int{1}, func(int) []reg.VecVirtual {
			return []reg.VecVirtual{p.value(t.instruction(name), p.source(b, t, 0), p.load(a, t, 0))}
		})
	})
	p.finish(true)
}

func (g *gen) broadcast(t number, from operand.Mem) reg.VecVirtual {
	return g.value("VBROADCASTS"+t.packed[1:], from)
}

func (g *gen) combine(t number) {
	p := g.elementwise("Combine", t)
	products := func(base reg.Register, term, n int, use func(i int, product reg.VecVirtual)) {
		row, weight := p.term(t, base, term)
		for i := range n {
			use(i, p.value("VMUL"+t.packed, p.source(row, t, i), weight))
		}
	}
	p.rows(func() {
		prefetch := p.lead(t, 0)
		p.write(t, []int{4, 2, 1}, func(n int) []reg.VecVirtual {
			prefetch(n)
			sums := make([]reg.VecVirtual, n)
			products(p.ops, 1, n, func(i int, product reg.VecVirtual) { sums[i] = product })
			p.each(p.p, "Panel.Ops", "Operand", 2, 1, func(term reg.Register) {
				products(term, 0, n, func(i int, product reg.VecVirtual) { p.emit("VADD"+t.packed, product, sums[i], sums[i]) })
			})
			return sums
		})
	})
	p.finish(true)
}

func (g *gen) combinePairs(t number) {
	p := g.elementwise("CombinePairs", t)
	products := func(base reg.Register, term, n int, use func(i int, product reg.VecVirtual)) {
		values, w := p.term(t, base, term)
		tangents := p.rowOf(base, term+1)
		tangentWeight := p.field(base, "Operand.Weight").Offset((term + 1) * p.layout("Operand"))
		end := p.label()
		magnitude := p.word(tangentWeight)
		p.ADDQ(magnitude, magnitude) // drops the sign
		p.unless("JZ", func() {
			dw := p.broadcast(t, tangentWeight)
			for i := range n {
				x := p.load(values, t, i)
				use(i, p.value("VMUL"+t.packed, x, w))
				use(n+i, p.value("VADD"+t.packed, p.value("VMUL"+t.packed, x, dw), p.value("VMUL"+t.packed, p.source(tangents, t, i), w)))
			}
			p.JMP(end)
		})
		for i := range n { // the weight is a constant
			use(i, p.value("VMUL"+t.packed, p.source(values, t, i), w))
			use(n+i, p.value("VMUL"+t.packed, p.source(tangents, t, i), w))
		}
		p.here(end)
	}
	p.rows(func() {
		prefetch, prefetchTangent := p.lead(t, 0), p.lead(t, 1)
		p.write(t, []int{4, 2, 1}, func(n int) []reg.VecVirtual {
			prefetch(n)
			prefetchTangent(n)
			sums := vectors(2*n, func(int) reg.VecVirtual { return p.vector(p.width) })
			products(p.ops, 2, n, func(i int, product reg.VecVirtual) { p.VMOVAPD(product, sums[i]) })
			p.each(p.p, "Panel.Ops", "Operand", 4, 2, func(term reg.Register) {
				products(term, 0, n, func(i int, product reg.VecVirtual) { p.emit("VADD"+t.packed, product, sums[i], sums[i]) })
			})
			tangents := p.rowOf(p.ops, 1)
			for i, sum := range sums[n:] {
				p.store(sum, tangents, t, i)
			}
			return sums[:n]
		})
	})
	p.finish(true)
}

// term returns the current row and the weight of the nth operand after base.
func (p *panel) term(t number, base reg.Register, n int) (reg.Register, reg.VecVirtual) {
	return p.rowOf(base, n), p.broadcast(t, p.field(base, "Operand.Weight").Offset(n*p.layout("Operand")))
}

// lead returns what prefetches ahead of n vectors of operand Lead xor flip, while
// the loop streams.
func (p *panel) lead(t number, flip int) func(n int) {
	lead := p.word(p.field(p.p, "Panel.Lead"))
	p.XORQ(imm(flip), lead)
	p.IMUL3Q(operand.U32(p.layout("Operand")), lead, lead)
	p.ADDQ(p.ops, lead)
	row := p.rowOf(lead, 0)
	return func(n int) {
		for i := 0; p.streaming && i < n; i += line / p.width {
			p.PREFETCHT1(p.cell(row, t, i).Offset(prefetchDistance))
		}
	}
}

// constant returns a vector of one float.
func (g *gen) constant(t number, x float64) reg.VecVirtual {
	if t == float32s {
		return g.splat(t.size, uint64(math.Float32bits(float32(x))))
	}
	return g.splat(t.size, math.Float64bits(x))
}

// test returns the lanes where "a predicate b", as the bits of a word.
func (g *gen) test(t number, a operand.Op, predicate operand.U8, b operand.Op) reg.Register {
	bits := g.GP32()
	if g.isa == avx512 {
		k := g.K()
		g.emit("VCMP"+t.packed, predicate, b, a, k)
		g.KMOVW(k, bits)
	} else {
		g.emit("VMOVMSK"+t.packed, g.value("VCMP"+t.packed, predicate, b, a), bits)
	}
	return bits
}

// compare emits Equal or Close. Lanes that are not in use hold zeros, which pass.
func (g *gen) compare(name string, t number) {
	p := g.elementwise(name, t)
	orClose := func(reg.Register, reg.VecVirtual, reg.VecVirtual) {}
	if name == "Close" {
		atol, rtol := p.broadcast(t, p.operand(0, "Weight")), p.broadcast(t, p.operand(1, "Weight"))
		sign, infinity := p.constant(t, math.Copysign(0, -1)), p.constant(t, math.Inf(1))
		orClose = func(passed reg.Register, x, y reg.VecVirtual) {
			distance := p.value("VANDNPS", p.value("VSUB"+t.packed, y, x), sign)
			tolerance := p.value("VADD"+t.packed, atol, p.value("VMUL"+t.packed, rtol, p.value("VANDNPS", y, sign)))
			near := p.test(t, distance, lessEqual, tolerance)
			p.ANDL(p.test(t, distance, less, infinity), near)
			p.ORL(near, passed)
		}
	}
	mismatch := p.label()
	p.rows(func() {
		a, b := p.rowOf(p.ops, 0), p.rowOf(p.ops, 1)
		p.col = p.word(imm(0))
		p.columns([]int{1}, func(int) {
			x, y := p.load(a, t, 0), p.load(b, t, 0)
			passed := p.test(t, x, equal, y)
			orClose(passed, x, y)
			p.CMPL(passed, operand.U32(1<<p.lanes-1))
			p.JNE(mismatch)
		})
	})
	p.finish(true)
	p.here(mismatch)
	p.finish(false)
}
