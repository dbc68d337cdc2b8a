package main

import (
	"fmt"
	"math/bits"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// panel is the state of a kernel.Loop that is being emitted.
type panel struct {
	*gen
	p, ops    reg.Register
	row, col  reg.Register
	lanes     int          // elements in a vector
	partial   reg.Register // the lanes in use, or nil for all
	streaming bool
}

// loop starts a kernel.Loop.
func (g *gen) loop(name, doc string, lanes int) *panel {
	g.imports = memPackage
	g.function(name, "(p *Panel) bool", doc)
	p := g.argument("p")
	return &panel{gen: g, p: p, ops: g.word(g.field(p, "Panel.Ops")), lanes: lanes}
}

// op starts the vector loop of the kernel.Op that target names within a Numeric.
func (g *gen) op(name string, t number, target, doc string, lanes int) *panel {
	name += g.name
	op := fmt.Sprintf("numerics[mem.%s].%s", t.name, target)
	multiple := lanes
	if g.isa == avx512 {
		multiple = 1
	}
	g.register("%s.vector[%s], %[1]s.lanes[%[2]s] = %s, %d", op, g.name, name, multiple)
	return g.loop(name, doc, lanes)
}

func (p *panel) finish(result bool) {
	value := p.GP8()
	p.MOVB(operand.U8(map[bool]int{true: 1}[result]), value)
	p.Store(value, p.ReturnIndex(0))
	p.leave()
}

func (p *panel) operand(n int, field string) operand.Mem {
	return p.field(p.ops, "Operand."+field).Offset(n * p.layout("Operand"))
}

// rowOf returns the start of the current row of the nth operand after base.
func (p *panel) rowOf(base reg.Register, n int) reg.Register {
	offset := n * p.layout("Operand")
	start := p.word(p.row)
	p.IMULQ(p.field(base, "Operand.Row").Offset(offset), start)
	p.ADDQ(p.field(base, "Operand.Ptr").Offset(offset), start)
	return start
}

func (p *panel) rows(body func()) {
	p.count(p.field(p.p, "Panel.Rows"), func(row reg.Register) {
		p.row = row
		body()
	})
}

// cell addresses the nth vector from the current column of a row.
func (p *panel) cell(row reg.Register, t number, n int) operand.Mem {
	return at(row, p.col, t.size).Offset(n * p.lanes * t.size)
}

// read emits an instruction that loads, leaving lanes that are not in use zero.
func (p *panel) read(width int, name string, from operand.Mem) reg.VecVirtual {
	if p.partial != nil {
		return p.sizedValue(width, name+"_Z", from, p.partial)
	}
	return p.sizedValue(width, name, from)
}

func (p *panel) load(row reg.Register, t number, n int) reg.VecVirtual {
	name := "VMOVUPS"
	if p.partial != nil {
		name = fmt.Sprint("VMOVDQU", 8*t.size)
	}
	return p.read(p.lanes*t.size, name, p.cell(row, t, n))
}

// source is load, as a memory operand where that is possible.
func (p *panel) source(row reg.Register, t number, n int) operand.Op {
	if p.partial == nil {
		return p.cell(row, t, n)
	}
	return p.load(row, t, n)
}

func (p *panel) store(v reg.Register, row reg.Register, t number, n int) {
	to := p.cell(row, t, n)
	switch width := p.lanes * t.size; {
	case p.partial != nil:
		p.emit(fmt.Sprint("VMOVDQU", 8*t.size), v, p.partial, to)
	case width < lane:
		p.emit("VMOV"+unit(width), v, to)
	case p.streaming:
		p.VMOVNTDQ(v, to)
	default:
		p.VMOVUPS(v, to)
	}
}

// columns emits the rest of a row. body(n) handles n vectors at the current
// column, for each n in unroll, which ends with 1.
func (p *panel) columns(unroll []int, body func(n int)) {
	cols := p.field(p.p, "Panel.Cols")
	for _, n := range unroll {
		p.while(p.col, n*p.lanes, cols, func() { body(n) })
	}
	if p.isa == avx512 {
		rest := p.word(cols)
		p.SUBQ(p.col, rest)
		p.unless("JZ", func() { p.some(rest, body) })
	}
}

// some emits body for the first count lanes of one vector.
func (p *panel) some(count reg.Register, body func(n int)) {
	p.partial = p.mask(p.lowBits(count))
	body(1)
	p.partial = nil
}

// write emits a whole row of the destination, of type t. compute(n) returns n
// vectors of it.
func (p *panel) write(t number, unroll []int, compute func(n int) []reg.VecVirtual) {
	dst := p.rowOf(p.ops, 0)
	p.col = p.word(imm(0))
	body := func(n int) {
		for i, v := range compute(n) {
			p.store(v, dst, t, i)
		}
	}
	if p.lanes*t.size >= lane {
		p.CMPB(p.field(p.p, "Panel.Stream"), operand.U8(0))
		p.unless("JE", func() { p.streamed(dst, t, unroll, body) })
	}
	p.columns(unroll, body)
}

// streamed emits the aligned part of a row with stores that bypass the cache.
// Without masks to reach alignment, it serves only rows that begin aligned.
func (p *panel) streamed(dst reg.Register, t number, unroll []int, body func(n int)) {
	cols, skip := p.field(p.p, "Panel.Cols"), p.label()
	head := p.word(dst)
	p.NEGQ(head)
	p.ANDQ(imm(p.lanes*t.size-1), head)
	if p.isa == avx2 {
		p.JNZ(skip)
	} else {
		p.unless("JZ", func() {
			p.SHRQ(operand.U8(bits.TrailingZeros(uint(t.size))), head)
			p.CMPQ(head, cols)
			p.JGE(skip)
			// The lines at both ends of a row are read: ask for those of a later one.
			ahead := p.word(p.operand(0, "Row"))
			p.LEAQ(at(dst, ahead, 4), ahead)
			p.PREFETCHT0(operand.Mem{Base: ahead})
			p.PREFETCHT0(at(ahead, p.word(cols), t.size))
			p.some(head, body)
			p.MOVQ(head, p.col)
		})
	}
	p.streaming = true
	for _, n := range unroll {
		p.while(p.col, n*p.lanes, cols, func() { body(n) })
	}
	p.streaming = false
	p.here(skip)
}

func vectors(n int, each func(i int) reg.VecVirtual) []reg.VecVirtual {
	all := make([]reg.VecVirtual, n)
	for i := range all {
		all[i] = each(i)
	}
	return all
}
