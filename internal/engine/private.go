package engine

import (
	"math"
	"unsafe"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/walk"
)

// copies is private memory for adds that may collide. Each part but the first adds to its own copy of
// the colliding operands, which has their pitches and starts with nothing added. They are joined in order.
type copies struct {
	memory []uint64
	stride int // bytes from the copies of one part to those of the next
	fields []mem.Desc
	views  []*mem.Desc
}

// privateBytes returns the size of one part's copies.
func (c *Call) privateBytes() (bytes int) {
	for _, operand := range c.verdict.colliding {
		bytes = mem.Add(bytes, c.layout.spans[operand].room())
	}
	if bytes < 0 {
		return math.MaxInt
	}
	return bytes
}

// room returns the whole cache lines that hold a span, wherever in a line it starts.
func (s span) room() int { return mem.Mul(mem.CeilDiv(s.high-s.low, kernel.Line)+1, kernel.Line) }

func (p *copies) reserve(c *Call) {
	p.stride = c.privateBytes()
	if words := (c.plan.Parts - 1) * p.stride / 8; len(p.memory) < words {
		p.memory = alignedWords(words)
	}
}

// origin returns that of a part's copy of a colliding operand, which is aligned as the operand is.
// The copy lies within the room that reserve counted for it.
func (p *copies) origin(c *Call, part, operand int) unsafe.Pointer {
	start := (part - 1) * p.stride
	for _, other := range c.verdict.colliding {
		if other < operand {
			start += c.layout.spans[other].room()
		}
	}
	within := int(uintptr(c.operands[operand].view.Lowest()) % kernel.Line)
	return unsafe.Add(mem.Start(p.memory), start+within-c.layout.spans[operand].low)
}

// lend readies the copies of a part, and puts them in its frame in place of the operands.
func (p *copies) lend(c *Call, part int, frame []uint64) {
	for _, operand := range c.verdict.colliding {
		if c.layout.spans[operand] == (span{}) {
			continue
		}
		origin := p.origin(c, part, operand)
		frame[c.program.lowered.Frame.Operands[operand]] = uint64(uintptr(origin))
		for _, f := range c.program.survey.operands[operand].fields {
			cells := f.of(c.operands[operand].view, origin)
			nothing := cells
			nothing.Origin, nothing.Pitch = adders[f.typ].nothing, [mem.MaxRank]int{}
			walk.MoveBlock(&cells, &nothing)
		}
	}
}

// join adds all copies to the operands.
func (p *copies) join(c *Call) {
	for _, operand := range c.verdict.colliding {
		if c.layout.spans[operand] == (span{}) {
			continue
		}
		view := c.operands[operand].view
		for _, f := range c.program.survey.operands[operand].fields {
			p.fields = append(p.fields[:0], f.of(view, view.Origin))
			for part := 1; part < c.plan.Parts; part++ {
				p.fields = append(p.fields, f.of(view, p.origin(c, part, operand)))
			}
			p.views = p.views[:0]
			for i := range p.fields {
				p.views = append(p.views, &p.fields[i])
			}
			walk.ApplyMany(adders[f.typ].join, p.views, 1, nil)
			clear(p.fields)
		}
	}
}

// of returns the field of each element of a view, if that had another origin. It lies within the element.
func (f field) of(view *mem.Desc, origin unsafe.Pointer) mem.Desc {
	d := *view
	d.Origin = unsafe.Add(origin, f.offset)
	d.Elem = adders[f.typ].elem
	d.Layout = mem.Derived
	return d
}

// adder is how copies of one type of number are readied and joined.
type adder struct {
	elem    *mem.Type
	nothing unsafe.Pointer // to the number that changes no sum
	join    *kernel.Op
}

var adders = [...]adder{
	ir.Int8: adderOf[uint8](uint8(0)), ir.Uint8: adderOf[uint8](uint8(0)),
	ir.Int16: adderOf[uint16](uint16(0)), ir.Uint16: adderOf[uint16](uint16(0)),
	ir.Int32: adderOf[uint32](uint32(0)), ir.Uint32: adderOf[uint32](uint32(0)),
	ir.Int64: adderOf[uint64](uint64(0)), ir.Uint64: adderOf[uint64](uint64(0)),
	ir.Float32: adderOf[float32](uint32(1 << 31)), ir.Float64: adderOf[float64](uint64(1 << 63)),
}

// adderOf returns the adder for T, given the bits of its nothing. Joining leaves alone the cells
// to which nothing was added: they may be another goroutine's.
func adderOf[T kernel.Number, Bits comparable](nothing Bits) adder {
	join := func(p *kernel.Panel) bool {
		nothing, cols := nothing, p.Cols
		for r := range p.Rows {
			sums := kernel.RowOf[T](&p.Ops[0], r)
			for i := 1; i < len(p.Ops); i++ {
				terms, bits := kernel.RowOf[T](&p.Ops[i], r), kernel.RowOf[Bits](&p.Ops[i], r)
				for c := range cols {
					if *bits.At(c) != nothing {
						*sums.At(c) += *terms.At(c)
					}
				}
			}
		}
		return true
	}
	return adder{mem.TypeFor[T](), unsafe.Pointer(&nothing), kernel.NewOp(join)}
}
