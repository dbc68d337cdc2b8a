package lower

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// place is the addresses of an access: first + lane·step + scattered.
type place struct {
	first     form // of the kernel's scalars
	step      int64
	scattered form // of the kernel's vectors
}

func (p place) even() bool { return len(p.scattered.terms) == 0 }

func (p place) single() bool { return p.even() && p.step == 0 }

func (p place) adjacent(t ir.Type) bool { return p.even() && p.step == int64(t.Size()) }

func (e *emitter) origin(operand int) *ir.Instr { return e.Param(e.nest.Frame.Operands[operand]) }

func (e *emitter) locate(access *ir.Instr) place {
	p := place{first: atom(e.origin(access.N)).shifted(int64(access.Offset))}
	indices := access.Indices()
	for axis, index := range indices {
		scalars, slope, vectors := e.translate(e.forms.of(index))
		if pitch := int64(e.shape.Pitch[access.N][axis]); pitch != AnyPitch {
			p = place{p.first.plus(scalars, pitch), p.step + slope*pitch, p.scattered.plus(vectors, pitch)}
			continue
		}
		pitch := e.Param(e.nest.Frame.Operands[access.N] + 1 + len(indices) + axis)
		if slope != 0 {
			vectors = vectors.plus(atom(e.ramp(ir.Int64, 1)), slope)
		}
		p.first = p.first.plus(e.times(scalars, pitch), 1).plus(atom(pitch), scalars.constant)
		p.scattered = p.scattered.plus(e.times(vectors, pitch), 1)
	}
	return p
}

// times returns the terms of f, multiplied by a scalar.
func (e *emitter) times(f form, factor *ir.Instr) (product form) {
	for _, t := range f.terms {
		x := e.Do(ir.Mul, e.Convert(ir.Int64, t.atom), e.Splat(factor, t.atom.Lanes))
		product = product.plus(form{terms: []term{{x, 1}}}, t.times)
	}
	return product
}

// reach adds a Read or a Write, or if the lanes do not lie evenly, the other instruction. x is nil for a Read.
func (e *emitter) reach(in ir.Instr, uneven ir.Op, hint ir.Hint, p place, x, mask *ir.Instr) *ir.Instr {
	var room fewArgs
	args := room[:0]
	if x != nil {
		args = append(args, x)
	}
	in.Attr = &ir.Attr{Offset: int(p.first.constant), Hint: hint}
	p.first.constant = 0
	if p.even() && in.Op != uneven {
		// The term that changes most often is the index, so that accesses share it and their bases stay put.
		index := p.first.latest(&e.Builder)
		_, base := p.first.split(index.atom)
		in.Scale, in.Step = scaleOf(index), int(p.step)
		index.times /= int64(in.Scale)
		args = append(args, base.build(&e.Builder), index.build(&e.Builder))
	} else {
		var indices *ir.Instr
		indices, in.Scale = e.offsets(p)
		in.Op, in.Hint = uneven, 0
		args = append(args, p.first.build(&e.Builder), indices)
	}
	if mask != nil {
		args = append(args, mask)
	}
	if mask != nil && mask == e.lanes.tail && in.Op != uneven {
		in.Hint |= ir.Prefix
	}
	return e.Emit(in, args...)
}

// scaleOf returns the greatest scale of an address that divides the multiples in some terms.
func scaleOf(terms ...term) int {
	all := int64(8)
	for _, t := range terms {
		all |= t.times
	}
	return int(all & -all)
}

// offsets returns the part of the addresses that differs between lanes.
func (e *emitter) offsets(p place) (indices *ir.Instr, scale int) {
	f := p.scattered
	if p.step != 0 {
		f = f.plus(atom(e.ramp(ir.Int64, 1)), p.step)
	}
	if len(f.terms) == 0 {
		return e.Const(ir.Int32, e.lanes.count, 0), 1
	}
	scale = scaleOf(f.terms...)
	if only := f.terms[0]; len(f.terms) == 1 && only.times == int64(scale) && held(only.atom.Type).within(held(ir.Int32)) {
		return e.Convert(ir.Int32, only.atom), scale
	}
	var scaled form
	for _, t := range f.terms {
		scaled.terms = append(scaled.terms, term{t.atom, t.times / int64(scale)})
	}
	return scaled.build(&e.Builder), scale
}

func (e *emitter) load(in *ir.Instr) (x *ir.Instr) {
	if entry := e.lookUp(in); entry != nil {
		return entry
	}
	p, safe := e.locate(in), e.from.notes.get(in).safe
	switch {
	case p.single() && safe:
		return e.read(in.Type, 1, p, nil)
	case p.single():
		e.unlessIdle(func() { x = e.read(in.Type, 1, p, nil) })
		return x
	case safe:
		return e.read(in.Type, e.lanes.count, p, e.lanes.tail)
	}
	return e.read(in.Type, e.lanes.count, p, e.lanes.mask)
}

func (e *emitter) leewayOf(load *ir.Instr) leeway {
	if e.nest.changes(load.N, e.shape.Aliased) {
		return sooner
	}
	return anywhere
}

func (e *emitter) read(t ir.Type, lanes int, p place, mask *ir.Instr) *ir.Instr {
	return e.reach(ir.Instr{Op: ir.Read, Type: t, Lanes: lanes}, ir.Gather, 0, p, nil, mask)
}

func (e *emitter) write(x *ir.Instr, p place, mask *ir.Instr, hint ir.Hint) {
	e.reach(ir.Instr{Op: ir.Write, Lanes: x.Lanes}, ir.Scatter, hint, p, x, mask)
}

// lookUp reads from an array that fits in a register, at an index that differs between lanes. For another Load it returns nil.
func (e *emitter) lookUp(in *ir.Instr) *ir.Instr {
	length, size := e.from.Operands[in.N].Len, in.Type.Size()
	slots := e.shape.Target.VectorBytes / size
	if length == 0 || length > slots || size < 4 || e.lanesOf(in.Args...) == 1 || e.nest.changes(in.N, e.shape.Aliased) {
		return nil
	}
	pitch := e.shape.Pitch[in.N][0]
	if pitch == AnyPitch {
		return nil
	}
	key := cell{operand: in.N, offset: in.Offset, kind: in.Type}
	if e.tables[key] == nil {
		e.At(0, func() {
			entries := make([]*ir.Instr, 0, slots)
			for i := range length {
				entries = append(entries, e.read(in.Type, 1, place{first: atom(e.origin(in.N)).shifted(int64(in.Offset + i*pitch))}, nil))
			}
			for len(entries) < slots {
				entries = append(entries, entries[0])
			}
			e.tables[key] = e.Emit(ir.Instr{Op: ir.Pack, Type: in.Type, Lanes: slots}, entries...)
		})
	}
	index := e.as(in.Args[0], only(0).narrowest(ir.Int64, size), e.lanes.count)
	return e.Emit(ir.Instr{Op: ir.Permute, Type: in.Type, Lanes: e.lanes.count}, e.tables[key], index)
}

func (e *emitter) store(in *ir.Instr) {
	var hint ir.Hint
	if e.vector != nil && e.streamed(in) {
		hint = ir.Stream
	}
	e.write(e.as(in.Args[0], in.Accessed(), e.lanes.count), e.locate(in), e.lanes.mask, hint)
}

func (e *emitter) addTo(in *ir.Instr) {
	x, p := e.as(in.Args[0], in.Accessed(), e.lanes.count), e.locate(in)
	switch {
	case x.Lanes == 1 && x.Type.IsInt():
		e.reach(ir.Instr{Op: ir.ScatterAdd}, ir.Invalid, 0, p, x, nil)
	case x.Lanes == 1 || p.even() && p.step != 0:
		e.write(e.Do(ir.Add, e.read(x.Type, x.Lanes, p, e.lanes.mask), x), p, e.lanes.mask, 0)
	case e.sameInEveryTurn(in) && slices.Contains(e.vector.loop.Body, in):
		e.accumulate(e.accumulatorFor(&e.vector.sums, e.vector.depth, in, ir.Add, x), x)
	default:
		e.reach(ir.Instr{Op: ir.ScatterAdd, Lanes: x.Lanes}, ir.ScatterAdd, 0, p, x, e.lanes.mask)
	}
}
