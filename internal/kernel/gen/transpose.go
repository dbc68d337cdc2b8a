package main

import (
	"fmt"
	"math/bits"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func transposeKernels(g *gen) {
	for _, g.isa = range []isa{avx512, avx2, {avx2.name, lane}} {
		for slot := 1; slot <= lane && slot < g.width; slot *= 2 {
			for _, widens := range []bool{false, true} {
				if widens && (g.isa != avx512 || slot == 1) {
					continue
				}
				g.transpose(slot, widens, false)
				if g.width > lane {
					g.transpose(slot, widens, true)
				}
			}
		}
	}
}

// transposer is the state of a kernel.Transposition that is being emitted. Its
// elements fill, or are widened to, slots of some size. A block is one vector wide
// in the destination. In the source it is as wide, or else one lane.
type transposer struct {
	*gen
	t                    reg.Register
	slot, lanes, perLane int
	srcRows, dstRows     reg.Register // the block's parts of the tables
	from, to             reg.Register // its columns

	widens                     bool
	widen, narrow              reg.VecVirtual
	laneMask, srcMask, dstMask reg.Register
}

func (g *gen) transpose(slot int, widens, square bool) {
	x := &transposer{gen: g, slot: slot, lanes: g.width / lane, perLane: lane / slot, widens: widens}
	srcRows, dstRows, block := x.lanes*x.perLane, x.perLane, x.narrowBlock
	perVector := 1 + x.lanes + bits.Len(uint(x.perLane))/2
	if square {
		dstRows, block, perVector = srcRows, x.squareBlock, 2+bits.Len(uint(x.perLane))/3
	}
	name := fmt.Sprintf("transpose%dx%dOf%d%s", dstRows, srcRows, slot, g.name)
	if widens {
		name, perVector = fmt.Sprintf("transpose%dx%dBelow%d%s", dstRows, srcRows, slot, g.name), perVector+2
	}
	g.function(name, "(t *Transposition, dst, src unsafe.Pointer, lo, hi int)", "writes rows lo to hi of t's destination.")
	g.register("transposers[%d] = append(transposers[%[1]d], transposer{%s, %t, %d, %d, %d, %s})", slot, g.name, widens, dstRows, srcRows, dstRows*perVector, name)

	x.t = g.argument("t")
	dst, src := g.argument("dst"), g.argument("src")
	if widens {
		x.laneMask, x.srcMask, x.dstMask = g.mask(x.own("laneMask")), g.mask(x.own("srcMask")), g.mask(x.own("dstMask"))
		x.widen = g.value(map[bool]string{true: "VMOVUPS", false: "VBROADCASTI32X4"}[square], x.own("widen"))
		x.narrow = g.value("VMOVUPS", x.own("narrow"))
	}
	x.blocks("SrcRows", g.word(imm(0)), g.word(g.length(x.t, "Transposition.SrcRows")), srcRows, dst, func(rows, column reg.Register) {
		x.srcRows, x.to = rows, column
		x.blocks("DstRows", g.argument("lo"), g.argument("hi"), dstRows, src, func(rows, column reg.Register) {
			x.dstRows, x.from = rows, column
			block()
		})
	})
	g.leave()
}

func (x *transposer) own(field string) operand.Mem { return x.field(x.t, "Transposition."+field) }

// blocks emits a loop over rows i to end of a table, whose last block overlaps
// the one before. body gets the block's part of the table, and its column in other.
func (x *transposer) blocks(table string, i, end reg.Register, step int, other reg.Register, body func(rows, column reg.Register)) {
	last, top := end, x.label()
	x.SUBQ(imm(step), last)
	x.here(top)
	rows, column := x.word(x.own(table)), x.word(i)
	x.LEAQ(at(rows, i, 8), rows)
	if x.widens {
		x.IMULQ(x.own("spacing").Offset(x.layout(map[string]string{"SrcRows": "Spacing.Dst", "DstRows": "Spacing.Src"}[table])), column)
	} else if x.slot > 1 {
		x.SHLQ(operand.U8(bits.TrailingZeros(uint(x.slot))), column)
	}
	x.ADDQ(other, column)
	body(rows, column)
	x.CMPQ(i, last)
	x.unless("JE", func() {
		x.ADDQ(imm(step), i)
		x.CMPQ(i, last)
		x.CMOVQGT(last, i)
		x.JMP(top)
	})
}

func (x *transposer) source(row int) operand.Mem {
	return at(x.from, x.word(operand.Mem{Base: x.srcRows, Disp: 8 * row}), 1)
}

func (x *transposer) store(v reg.VecVirtual, row int) {
	to := at(x.to, x.word(operand.Mem{Base: x.dstRows, Disp: 8 * row}), 1)
	if x.widens {
		x.VMOVDQU8(x.value("VPERMB", v, x.narrow), x.dstMask, to)
	} else {
		x.VMOVUPS(v, to)
	}
}

// narrowBlock loads each lane of a vector from another source row, so that only
// shuffles within lanes remain.
func (x *transposer) narrowBlock() {
	x.withinLanes(func(n int) reg.VecVirtual {
		if x.widens {
			v := x.widen // any vector, since every lane is replaced
			for l := range x.lanes {
				v = x.value("VINSERTI32X4", operand.U8(l), x.sizedValue(lane, "VMOVDQU8_Z", x.source(l*x.perLane+n), x.laneMask), v)
			}
			return x.value("VPSHUFB", x.widen, v)
		}
		v := x.value(map[int]string{1: "VMOVUPS", 2: "VBROADCASTI128", 4: "VBROADCASTI32X4"}[x.lanes], x.source(n))
		for l := 1; l < x.lanes; l++ {
			x.emit(map[int]string{2: "VINSERTI128", 4: "VINSERTI32X4"}[x.lanes], operand.U8(l), x.source(l*x.perLane+n), v, v)
		}
		return v
	}, x.store)
}

// squareBlock reads each source row once, whole. It transposes within the lanes
// of each group of rows, and then the lanes across the groups. In between, the
// vectors wait on the stack if half the registers cannot hold them.
func (x *transposer) squareBlock() {
	waiting := make([]operand.Op, x.lanes*x.perLane)
	var stack reg.Register
	if len(waiting) > x.width/4 {
		stack = x.GP64()
		x.LEAQ(x.AllocLocal((len(waiting)+1)*x.width).Offset(x.width-1), stack)
		x.ANDQ(imm(-x.width), stack)
	}
	for first := 0; first < len(waiting); first += x.perLane {
		x.withinLanes(func(n int) reg.VecVirtual {
			if x.widens {
				return x.value("VPERMB", x.value("VMOVDQU8_Z", x.source(first+n), x.srcMask), x.widen)
			}
			return x.value("VMOVUPS", x.source(first+n))
		}, func(v reg.VecVirtual, n int) {
			if waiting[first+n] = v; stack != nil {
				waiting[first+n] = operand.Mem{Base: stack, Disp: (first + n) * x.width}
				x.VMOVUPS(v, waiting[first+n])
			}
		})
	}
	for n := range x.perLane {
		groups := vectors(x.lanes, func(l int) reg.VecVirtual {
			if v, ok := waiting[l*x.perLane+n].(reg.VecVirtual); ok {
				return v
			}
			return x.value("VMOVUPS", waiting[l*x.perLane+n])
		})
		for l, v := range x.acrossLanes(groups) {
			x.store(v, l*x.perLane+n)
		}
	}
}

// acrossLanes transposes vectors as a matrix of lanes, by rounds that each deal
// the lanes of two neighbours out into the even and the odd ones.
func (x *transposer) acrossLanes(rows []reg.VecVirtual) []reg.VecVirtual {
	name, picks := "VSHUFI64X2", []operand.U8{0b10001000, 0b11011101}
	if x.lanes == 2 {
		name, picks = "VPERM2I128", []operand.U8{0x20, 0x31}
	}
	for round := x.lanes / 2; round > 0; round /= 2 {
		previous := rows
		rows = vectors(x.lanes, func(i int) reg.VecVirtual {
			pair := 2 * (i % (x.lanes / 2))
			return x.value(name, picks[i/(x.lanes/2)], previous[pair+1], previous[pair])
		})
	}
	return rows
}

// withinLanes transposes perLane vectors within their lanes, by rounds that each
// interleave the first half of them with the second.
func (x *transposer) withinLanes(input func(n int) reg.VecVirtual, output func(v reg.VecVirtual, n int)) {
	n, batch := x.perLane, x.perLane
	if n == 1 {
		output(input(0), 0)
		return
	}
	if x.name == avx2.name { // sixteen registers cannot shuffle sixteen rows: load them twice
		batch = min(batch, 8)
	}
	suffix := map[int]string{1: "BW", 2: "WD", 4: "DQ", 8: "QDQ"}[x.slot]
	for first := 0; first < n; first += batch {
		rows := make([]reg.VecVirtual, n)
		for round := n / 2; round > 0; round /= 2 {
			next := make([]reg.VecVirtual, n)
			for i := range n / 2 {
				a, b := rows[i], rows[i+n/2]
				if round == n/2 {
					a, b = input(i), input(i+n/2)
				}
				// The first half of the results needs only the low halves of the
				// first round, and the second half only the high ones.
				for half, name := range []string{"VPUNPCKL", "VPUNPCKH"} {
					if a != nil && (round < batch || half == first/batch) {
						next[2*i+half] = x.value(name+suffix, b, a)
					}
				}
			}
			rows = next
		}
		for i := first; i < first+batch; i++ {
			output(rows[i], i)
		}
	}
}
