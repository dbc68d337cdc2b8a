package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const lane = 16

func copyKernels(g *gen) {
	g.imports = "unsafe"
	transposeKernels(g)
	for _, g.isa = range isas {
		g.stream()
		for siblings := 1; siblings <= 4; siblings++ {
			g.shuffle(siblings)
		}
	}
	g.prefetch()
	g.function("fence", "()", "is SFENCE.")
	g.SFENCE()
	g.RET()
}

// shuffle emits a Shuffle of some siblings, which works on several places at a time
// while it can.
func (g *gen) shuffle(siblings int) {
	name := fmt.Sprint("shuffle", siblings, g.name)
	g.function(name, "(s *Shuffle, dst, src unsafe.Pointer)", "runs s.")
	g.register("shufflers[%s][%d] = %s", g.name, siblings, name)
	s, dst, src := g.argument("s"), g.argument("dst"), g.argument("src")
	place, end := g.word(g.field(s, "Shuffle.Places")), g.GP64()
	placeSize := g.layout("Place")
	g.IMUL3Q(operand.U32(placeSize), g.length(s, "Shuffle.Places"), end)
	g.ADDQ(place, end)
	var steps shuffler
	unroll := 4
	if g.name == avx512.name {
		steps = g.shuffleAVX512(s)
	} else if steps, g.width = g.shuffleAVX2(s), lane; siblings > 2 {
		unroll = 2
	}
	for _, n := range []int{unroll, 1} {
		g.while(place, n*placeSize, end, func() {
			var offsets []reg.Register
			for i := range n {
				offsets = append(offsets, g.word(g.field(place, "Place.Src").Offset(i*placeSize)))
			}
			results := vectors(n*siblings, func(int) reg.VecVirtual { return g.zero() })
			g.each(s, "Shuffle.loads", "shuffleLoad", 0, 1, func(load reg.Register) {
				base := g.word(g.field(load, "shuffleLoad.offset"))
				g.ADDQ(src, base)
				read := steps.reader(load)
				sources := vectors(n, func(i int) reg.VecVirtual { return read(at(base, offsets[i], 1)) })
				for sibling := range siblings {
					merge := steps.merger(load, sibling, g.value("VMOVUPS", g.field(load, "shuffleLoad.from").Offset(64*sibling)))
					for i, source := range sources {
						merge(source, results[i*siblings+sibling])
					}
				}
			})
			for i := range n {
				to := g.word(g.field(place, "Place.Dst").Offset(i * placeSize))
				g.ADDQ(dst, to)
				for sibling := range siblings {
					if sibling > 0 {
						g.ADDQ(g.field(s, "Shuffle.pitch"), to)
					}
					steps.store(results[i*siblings+sibling], to)
				}
			}
		})
	}
	g.leave()
}

// shuffler is the steps of a Shuffle that depend on the instruction set.
type shuffler struct {
	reader func(load reg.Register) func(operand.Mem) reg.VecVirtual
	merger func(load reg.Register, sibling int, from reg.VecVirtual) func(source, result reg.VecVirtual)
	store  func(result reg.VecVirtual, to reg.Register)
}

func (g *gen) shuffleAVX512(s reg.Register) shuffler {
	written := g.mask(g.field(s, "Shuffle.store"))
	return shuffler{
		reader: func(load reg.Register) func(operand.Mem) reg.VecVirtual {
			read := g.mask(g.field(load, "shuffleLoad.read"))
			return func(source operand.Mem) reg.VecVirtual {
				g.PREFETCHT1(source.Offset(prefetchDistance))
				return g.value("VMOVDQU8_Z", source, read)
			}
		},
		merger: func(load reg.Register, sibling int, from reg.VecVirtual) func(source, result reg.VecVirtual) {
			keep := g.mask(g.field(load, "shuffleLoad.keep").Offset(8 * sibling))
			return func(source, result reg.VecVirtual) { g.VPERMB(source, from, keep, result) }
		},
		store: func(result reg.VecVirtual, to reg.Register) { g.VMOVDQU8(result, written, operand.Mem{Base: to}) },
	}
}

func (g *gen) shuffleAVX2(s reg.Register) shuffler {
	return shuffler{
		reader: func(reg.Register) func(operand.Mem) reg.VecVirtual {
			return func(source operand.Mem) reg.VecVirtual { return g.value("VMOVDQU", source) }
		},
		merger: func(_ reg.Register, _ int, from reg.VecVirtual) func(source, result reg.VecVirtual) {
			return func(source, result reg.VecVirtual) { g.VPOR(g.value("VPSHUFB", from, source), result, result) }
		},
		store: func(result reg.VecVirtual, to reg.Register) {
			g.VMOVLPS(result, operand.Mem{Base: to})
			g.VMOVHPS(result, at(to, g.word(g.field(s, "Shuffle.store")), 1))
		},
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
