package main

import (
	"math"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const lanesBytes = 256 // as in package kernel, which defines the order of sums

func foldKernels(g *gen) {
	// A window into this table masks the first bytes of a vector, without AVX-512.
	edge := g.StaticGlobal("edge")
	g.DataAttributes(attr.RODATA | attr.NOPTR)
	for offset := 0; offset < 2*lanesBytes; offset += 8 {
		g.AppendDatum(operand.I64(offset/lanesBytes - 1))
	}
	for _, g.isa = range isas {
		for _, t := range floats {
			for _, name := range []string{"Sum", "Dot", "Min", "Max"} {
				g.foldRows(name, t, edge)
				if name != "Dot" {
					g.foldColumns(name, t)
				}
			}
		}
		for _, t := range integers {
			if g.foldColumns("Sum", t); t.size < 8 || g.isa == avx512 {
				g.foldColumns("Min", t)
				g.foldColumns("Max", t)
			}
		}
	}
}

// folder emits the steps of one reduction. A maximum of floats is the negated
// minimum of the negated values.
type folder struct {
	*panel
	t      number
	name   string
	sums   bool
	negate reg.VecVirtual // the sign bit, for a maximum
}

func newFolder(p *panel, name string, t number) *folder {
	f := &folder{panel: p, t: t, name: name, sums: name == "Sum" || name == "Dot"}
	if name == "Max" && t.packed != "" {
		f.negate = p.constant(t, math.Copysign(0, -1))
	}
	return f
}

func (f *folder) signed(v reg.VecVirtual) reg.VecVirtual {
	if f.negate != nil {
		f.VXORPS(f.negate, v, v)
	}
	return v
}

// join folds x into acc. VMINPS returns one of its operands for NaNs and for two
// zeros; the union of both orders keeps the NaN and the negative zero.
func (f *folder) join(acc, x reg.Register) {
	if f.sums {
		f.emit(f.t.instruction("Add"), x, acc, acc)
		return
	}
	if f.t.packed == "" {
		f.emit(f.t.instruction(f.name), x, acc, acc)
		return
	}
	reversed := f.sizedValue(int(acc.Size()), "VMIN"+f.t.packed, acc, x)
	f.emit("VMIN"+f.t.packed, x, acc, acc)
	f.VORPS(reversed, acc, acc)
}

func (g *gen) foldRows(name string, t number, edge operand.Mem) {
	function := strings.ToLower(name) + "Rows" + t.name + g.name
	g.register("numerics[mem.%s].%s.rows[%s] = %s", t.name, name, g.name, function)
	f := newFolder(g.loop(function, "is Fold.Rows for rows of one block.", g.width/t.size), name, t)
	identity := f.zero()
	if !f.sums {
		identity = f.constant(t, math.Inf(1))
	}
	cols := f.field(f.p, "Panel.Cols")
	f.rows(func() {
		rows := []reg.Register{f.rowOf(f.ops, 1)}
		if name == "Dot" {
			rows = append(rows, f.rowOf(f.ops, 2))
		}
		term := func(load func(row reg.Register) reg.VecVirtual) reg.VecVirtual {
			if name == "Dot" {
				return f.value("VMUL"+t.packed, load(rows[1]), load(rows[0]))
			}
			return f.signed(load(rows[0]))
		}
		accs := vectors(lanesBytes/f.width, func(int) reg.VecVirtual { return f.value("VMOVUPS", identity) })
		f.col = f.word(imm(0))
		f.while(f.col, lanesBytes/t.size, cols, func() {
			for i, acc := range accs {
				f.join(acc, term(func(row reg.Register) reg.VecVirtual { return f.load(row, t, i) }))
			}
		})
		rest := f.word(cols)
		f.SUBQ(f.col, rest)
		f.unless("JZ", func() { f.tail(accs, rest, identity, edge, term) })
		dst := f.word(f.row)
		f.IMULQ(f.operand(0, "Col"), dst)
		f.ADDQ(f.operand(0, "Ptr"), dst)
		f.emit("VMOVS"+t.packed[1:], f.signed(f.across(accs)).AsX(), operand.Mem{Base: dst})
	})
	f.finish(true)
}

// tail folds the rest of a row, which is shorter than the lanes.
func (f *folder) tail(accs []reg.VecVirtual, rest reg.Register, identity reg.VecVirtual, edge operand.Mem, term func(func(reg.Register) reg.VecVirtual) reg.VecVirtual) {
	if f.isa == avx512 {
		bits := f.lowBits(rest)
		for i, acc := range accs {
			used := f.mask(bits)
			f.SHRQ(operand.U8(f.lanes), bits)
			f.partial = used
			x := term(func(row reg.Register) reg.VecVirtual { return f.load(row, f.t, i) })
			f.partial = nil
			f.join(acc, f.value("VBLENDM"+f.t.packed, x, identity, used))
		}
		return
	}
	window := f.GP64()
	f.LEAQ(edge.Offset(lanesBytes), window)
	f.NEGQ(rest)
	for i, acc := range accs {
		used := f.value("VMOVUPS", at(window, rest, f.t.size).Offset(i*f.width))
		x := term(func(row reg.Register) reg.VecVirtual { return f.value("VMASKMOVPS", f.cell(row, f.t, i), used) })
		f.join(acc, f.value("VBLENDVPS", used, x, identity))
	}
}

// across folds the upper half of the lanes into the lower until one is left.
func (f *folder) across(accs []reg.VecVirtual) reg.VecVirtual {
	for half := len(accs) / 2; half > 0; half /= 2 {
		for i := range half {
			f.join(accs[i], accs[i+half])
		}
	}
	acc := accs[0]
	if f.isa == avx512 {
		f.join(acc, f.value("VSHUFF64X2", operand.U8(0b01001110), acc, acc))
		f.join(acc, f.value("VSHUFF64X2", operand.U8(0b10110001), acc, acc))
	} else {
		f.join(acc, f.value("VPERM2F128", operand.U8(1), acc, acc))
	}
	f.join(acc, f.value("VPERMILPS", operand.U8(0b01001110), acc))
	if f.t == float32s {
		f.join(acc, f.value("VPERMILPS", operand.U8(0b10110001), acc))
	}
	return acc
}

func (g *gen) foldColumns(name string, t number) {
	f := newFolder(g.op(strings.ToLower(name)+"Columns"+t.name, t, name+".columns", "is Fold.Columns.", g.width/t.size), name, t)
	dst := f.word(f.operand(0, "Ptr"))
	f.col = f.word(imm(0))
	f.columns([]int{4, 1}, func(n int) {
		row := f.word(f.operand(1, "Ptr"))
		accs := vectors(n, func(i int) reg.VecVirtual { return f.signed(f.load(row, t, i)) })
		f.while(f.word(imm(1)), 1, f.field(f.p, "Panel.Rows"), func() {
			f.ADDQ(f.operand(1, "Row"), row)
			for i, acc := range accs {
				f.join(acc, f.signed(f.load(row, t, i)))
			}
		})
		for i, acc := range accs {
			f.store(f.signed(acc), dst, t, i)
		}
	})
	f.finish(true)
}
