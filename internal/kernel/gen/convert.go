package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func convertKernels(g *gen) {
	for _, g.isa = range isas {
		g.convert(float64s, float32s, func(p *panel) conversion {
			return func(row reg.Register) reg.VecVirtual { return p.value("VCVTPS2PD", p.source(row, float32s, 0)) }
		})
		g.convert(float32s, float64s, func(p *panel) conversion {
			return func(row reg.Register) reg.VecVirtual { return p.halve("VCVTPD2PS", p.load(row, float64s, 0)) }
		})
		for _, narrow := range integers[:6] {
			for _, wide := range integers[6:] { // for sums
				g.convert(wide, narrow, func(p *panel) conversion {
					return func(row reg.Register) reg.VecVirtual { return p.widen(row, narrow, wide.size) }
				})
			}
		}
		for _, float := range floats {
			for _, integer := range integers[:5] { // which fit in int32 lanes
				g.convert(float, integer, func(p *panel) conversion { return p.toFloat(float, integer) })
				g.convert(integer, float, func(p *panel) conversion { return p.toInteger(integer, float) })
			}
		}
	}
}

// conversion returns one vector of results from a row of the source.
type conversion func(row reg.Register) reg.VecVirtual

func (g *gen) convert(to, from number, setUp func(*panel) conversion) {
	p := g.op("convert"+from.name+"To"+to.name, to, "From[mem."+from.name+"]", "is one of Numeric.From.", g.width/max(to.size, from.size))
	convert := setUp(p)
	p.rows(func() {
		src := p.rowOf(p.ops, 1)
		p.write(to, []int{1}, func(int) []reg.VecVirtual { return []reg.VecVirtual{convert(src)} })
	})
	p.finish(true)
}

// halve emits a conversion from float64 to a type of half its size.
func (p *panel) halve(name string, v reg.VecVirtual) reg.VecVirtual {
	if p.isa == avx2 {
		name += "Y"
	}
	return p.sizedValue(p.width/2, name, v)
}

// widen loads integers as ones of another size.
func (p *panel) widen(row reg.Register, from number, size int) reg.VecVirtual {
	if from.size == size {
		return p.load(row, from, 0)
	}
	name := fmt.Sprintf("VPMOV%sX%s%s", map[bool]string{true: "S", false: "Z"}[from.signed], unit(from.size), unit(size))
	return p.read(size*p.lanes, name, p.cell(row, from, 0))
}

func (p *panel) toFloat(to, from number) conversion {
	return func(row reg.Register) reg.VecVirtual { return p.value("VCVTDQ2"+to.packed, p.widen(row, from, 4)) }
}

func (p *panel) toInteger(to, from number) conversion {
	lowest, highest := 0.0, float64(int(1)<<(8*to.size)-1)
	if to.signed {
		lowest, highest = -(highest+1)/2, (highest-1)/2
	}
	low, high := p.constant(from, lowest), p.constant(from, highest)
	return func(row reg.Register) reg.VecVirtual {
		x := p.load(row, from, 0)
		x = p.value("VANDPS", p.where(from, x, ordered, x), x)
		x = p.value("VMIN"+from.packed, high, p.value("VMAX"+from.packed, low, x))
		if from == float64s {
			return p.narrow(to, p.halve("VCVTTPD2DQ", x))
		}
		words := p.value("VCVTTPS2DQ", x)
		if to.size == 4 { // high was rounded up to 2³¹, which converts to the complement of 2³¹-1
			return p.value("VXORPS", p.where(from, x, greaterEqual, high), words)
		}
		return p.narrow(to, words)
	}
}

// where returns a vector with all bits set in the lanes where "a predicate b".
func (p *panel) where(t number, a operand.Op, predicate operand.U8, b operand.Op) reg.VecVirtual {
	if p.isa == avx2 {
		return p.value("VCMP"+t.packed, predicate, b, a)
	}
	k := p.K()
	p.emit("VCMP"+t.packed, predicate, b, a, k)
	return p.value("VPMOVM2"+unit(t.size), k)
}

// narrow packs int32 lanes whose values fit in the smaller type.
func (p *panel) narrow(to number, words reg.VecVirtual) reg.VecVirtual {
	if to.size == 4 {
		return words
	}
	if p.isa == avx512 {
		return p.sizedValue(p.lanes*to.size, "VPMOVD"+unit(to.size), words)
	}
	upper, pack := words.AsX(), map[bool]string{true: "VPACKSS", false: "VPACKUS"}[to.signed]
	if p.lanes == 8 {
		upper = p.sizedValue(lane, "VEXTRACTI128", operand.U8(1), words)
	}
	packed := p.sizedValue(lane, pack+"DW", upper, words.AsX())
	if to.size == 1 {
		packed = p.sizedValue(lane, pack+"WB", packed, packed)
	}
	return packed
}
