package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const lane = 16

func copyKernels(g *gen) {
	g.imports = "unsafe"
	transposeKernels(g)
	for _, g.isa = range isas {
		g.shuffle()
		g.stream()
	}
	g.prefetch()
	g.function("fence", "()", "is SFENCE.")
	g.SFENCE()
	g.RET()
}

// shuffle emits a Shuffle, which works on four places at a time while it can.
func (g *gen) shuffle() {
	name := "shuffle" + g.name
	g.function(name, "(s *Shuffle, dst, src unsafe.Pointer)", "runs s.")
	g.register("shufflers[%s] = %s", g.name, name)
	s, dst, src := g.argument("s"), g.argument("dst"), g.argument("src")
	place, end := g.word(g.field(s, "Shuffle.Places")), g.GP64()
	placeSize := g.layout("Place")
	g.IMUL3Q(operand.U32(placeSize), g.length(s, "Shuffle.Places"), end)
	g.ADDQ(place, end)
	steps := g.shuffleAVX512
	if g.isa == avx2 {
		steps, g.width = g.shuffleAVX2, lane
	}
	pick, store := steps(s)
	for _, n := range []int{4, 1} {
		g.while(place, n*placeSize, end, func() {
			var offsets []reg.Register
			var results []reg.VecVirtual
			for i := range n {
				offsets = append(offsets, g.word(g.field(place, "Place.Src").Offset(i*placeSize)))
				results = append(results, g.zero())
			}
			g.each(s, "Shuffle.loads", "shuffleLoad", 0, 1, func(load reg.Register) {
				base := g.word(g.field(load, "shuffleLoad.offset"))
				g.ADDQ(src, base)
				into := pick(load, g.value("VMOVUPS", g.field(load, "shuffleLoad.from")))
				for i := range n {
					if g.isa == avx512 {
						g.PREFETCHT1(at(base, offsets[i], 1).Offset(prefetchDistance))
					}
					into(at(base, offsets[i], 1), results[i])
				}
			})
			for i := range n {
				to := g.word(g.field(place, "Place.Dst").Offset(i * placeSize))
				g.ADDQ(dst, to)
				store(results[i], to)
			}
		})
	}
	g.leave()
}

// picker readies one shuffleLoad, and returns what merges its bytes into a result.
type picker func(load reg.Register, from reg.VecVirtual) func(operand.Mem, reg.VecVirtual)

func (g *gen) shuffleAVX512(s reg.Register) (picker, func(reg.VecVirtual, reg.Register)) {
	written := g.mask(g.field(s, "Shuffle.store"))
	pick := func(load reg.Register, from reg.VecVirtual) func(operand.Mem, reg.VecVirtual) {
		read, keep := g.mask(g.field(load, "shuffleLoad.read")), g.mask(g.field(load, "shuffleLoad.keep"))
		return func(source operand.Mem, result reg.VecVirtual) {
			g.VPERMB(g.value("VMOVDQU8_Z", source, read), from, keep, result)
		}
	}
	return pick, func(result reg.VecVirtual, to reg.Register) { g.VMOVDQU8(result, written, operand.Mem{Base: to}) }
}

func (g *gen) shuffleAVX2(s reg.Register) (picker, func(reg.VecVirtual, reg.Register)) {
	pick := func(_ reg.Register, from reg.VecVirtual) func(operand.Mem, reg.VecVirtual) {
		return func(source operand.Mem, result reg.VecVirtual) {
			g.VPOR(g.value("VPSHUFB", from, g.value("VMOVDQU", source)), result, result)
		}
	}
	return pick, func(result reg.VecVirtual, to reg.Register) {
		g.VMOVLPS(result, operand.Mem{Base: to})
		g.ADDQ(g.field(s, "Shuffle.store"), to)
		g.VMOVHPS(result, operand.Mem{Base: to})
	}
}

const line = 64

func (g *gen) stream() {
	g.function("stream"+g.name, "(dst, src unsafe.Pointer, lines int)", "copies cache lines to an aligned dst, past the cache.")
	dst, src := operand.Mem{Base: g.argument("dst")}, operand.Mem{Base: g.argument("src")}
	g.count(g.argument("lines"), func(reg.Register) {
		for offset := 0; offset < line; offset += g.width {
			g.VMOVNTDQ(g.value("VMOVUPS", src.Offset(offset)), dst.Offset(offset))
		}
		g.ADDQ(imm(line), src.Base)
		g.ADDQ(imm(line), dst.Base)
	})
	g.leave()
}

func (g *gen) prefetch() {
	g.function("prefetch", "(p unsafe.Pointer, n int)", "asks for the lines that hold n bytes at p.")
	p, end := g.argument("p"), g.argument("n")
	g.LEAQ(at(p, end, 1).Offset(line-1), end)
	g.ANDQ(imm(-line), p)
	g.while(p, line, end, func() { g.PREFETCHT1(operand.Mem{Base: p}) })
	g.RET()
}
