package ir

import (
	"cmp"
	"math"
)

// Builder writes a program from first to last. It simplifies pure instructions, makes
// each only once, and puts it before every loop that cannot change it.
// The zero Builder is ready for use.
type Builder struct {
	Program
	Pos int // is given to the instructions that follow

	open   []*block // from the top of the program to where it grows
	known  knownValues
	instrs batch[Instr]
	attrs  batch[Attr]
	lists  batch[*Instr] // of arguments, and bodies
}

// block is the Body of the program, of an If or of a For.
type block struct {
	body   []*Instr
	parent *block
	depth  int
	loop   bool
	rare   bool
	closed bool
}

func (b *Builder) current() *block {
	if b.open == nil {
		b.open = append(make([]*block, 0, 16), new(block))
	}
	return b.open[len(b.open)-1]
}

// Finish returns the program, without the instructions that nothing needs.
func (b *Builder) Finish() *Program {
	p := b.Program
	p.Body = b.current().body
	p.Prune()
	return &p
}

// Emit adds an instruction with the fields of in, and the given arguments. For a pure one it may
// return another value that is always equal. in.Attr may be nil, and is not kept.
func (b *Builder) Emit(in Instr, args ...*Instr) *Instr {
	in.Lanes = max(in.Lanes, 1)
	if in.Attr == nil {
		in.Attr = &noAttr
	}
	return b.add(&in, nil, args)
}

// Copy is Emit for an instruction of another program, with which it shares the attributes. It takes no If or For.
func (b *Builder) Copy(old *Instr, args ...*Instr) *Instr { return b.add(old, old.Attr, args) }

// add is Emit for an instruction whose attributes are shared, or else are copied from in.
func (b *Builder) add(in *Instr, shared *Attr, args []*Instr) *Instr {
	if !in.Op.Pure() {
		return b.place(b.create(in, shared, args), b.current())
	}
	if len(args) == 2 && args[0].IsConst() && !args[1].IsConst() && commutes(in.Op, args[0].Type) {
		return b.add(in, shared, []*Instr{args[1], args[0]})
	}
	if simpler := b.simplify(in, args); simpler != nil {
		return simpler
	}
	list := b.known.listFor(in, args)
	if old := findIn(*list, in, args); old != nil && b.Reaches(old) {
		return old
	}
	made := b.place(b.create(in, shared, args), b.home(args))
	made.next, *list = *list, made
	return made
}

// At calls build as if the Ifs and Fors that are open below some depth had not yet begun.
// What it adds comes before them.
func (b *Builder) At(depth int, build func()) {
	b.current()
	open := b.open
	b.open = open[: depth+1 : depth+1]
	build()
	b.open = open
}

// Reaches reports whether an instruction is sure to have run, whenever the next one does.
func (b *Builder) Reaches(in *Instr) bool {
	at := in.block
	return at.depth < len(b.open) && b.open[at.depth] == at
}

// Depth returns the number of Ifs and Fors that are open.
func (b *Builder) Depth() int { return b.current().depth }

// DepthOf returns the least depth at which a value is visible.
func (b *Builder) DepthOf(in *Instr) int {
	at := in.block
	for at.closed {
		at = at.parent
	}
	return at.depth
}

func (b *Builder) create(like *Instr, shared *Attr, args []*Instr) *Instr {
	in := &b.instrs.take(1)[0]
	in.Op, in.Type, in.Lanes = like.Op, like.Type, like.Lanes
	in.Pos = cmp.Or(like.Pos, int32(b.Pos))
	in.ID = b.Values
	b.Values++
	in.Args = b.lists.take(len(args))
	copy(in.Args, args)
	switch {
	case shared != nil:
		in.Attr = shared
	case like.Attr == &noAttr:
		in.Attr = &noAttr
	default:
		in.Attr = &b.attrs.take(1)[0]
		*in.Attr = *like.Attr
	}
	return in
}

func (b *Builder) place(in *Instr, at *block) *Instr {
	in.block = at
	b.extend(at, in)
	return in
}

func (b *Builder) extend(at *block, in *Instr) {
	if len(at.body) == cap(at.body) {
		room := b.lists.take(max(2*len(at.body), 8))
		at.body = room[:copy(room, at.body)]
	}
	at.body = append(at.body, in)
}

// home returns the block for a pure instruction: that which holds the outermost loop that cannot
// change its arguments. Only what takes no arguments leaves a Rare block.
func (b *Builder) home(args []*Instr) *block {
	home := b.current()
	if len(args) == 0 {
		return b.open[0]
	}
	depth := 0
	for _, arg := range args {
		depth = max(depth, b.DepthOf(arg))
	}
	for at := home; at.depth > depth && !at.rare; at = at.parent {
		if at.loop {
			home = at.parent
		}
	}
	return home
}

// nest runs build to fill the Body of an If or a For.
func (b *Builder) nest(in *Instr, build func()) {
	outer := b.current()
	inner := &block{parent: outer, depth: outer.depth + 1, loop: in.Op == For, rare: in.Hint&Rare != 0}
	in.block = inner
	b.open = append(b.open, inner)
	build()
	b.open = b.open[:len(b.open)-1]
	inner.closed = true
	in.Body = inner.body
	b.extend(outer, in)
}

// If adds an If whose body is what build adds. build is called whatever the condition.
func (b *Builder) If(condition *Instr, hint Hint, build func()) {
	if condition.Is(1) {
		build()
		return
	}
	b.nest(b.create(&Instr{Op: If, Lanes: 1, Attr: &Attr{Hint: hint}}, nil, []*Instr{condition}), build)
}

// For adds a loop whose body is what build adds.
func (b *Builder) For(name string, lo, hi *Instr, step int, build func(index *Instr)) {
	in := b.create(&Instr{Op: For, Type: Int64, Lanes: 1, Attr: &Attr{Name: name, Step: step}}, nil, []*Instr{lo, hi})
	b.nest(in, func() { build(in) })
}

// Const returns a constant in the form of [Instr.Bits].
func (b *Builder) Const(t Type, lanes int, bits uint64) *Instr {
	if t.IsInt() {
		bits = t.Wrap(bits)
	}
	return b.Emit(Instr{Op: Const, Type: t, Lanes: lanes, Attr: &Attr{Bits: bits}})
}

// Int returns a scalar Int64 constant.
func (b *Builder) Int(n int64) *Instr { return b.Const(Int64, 1, uint64(n)) }

// Bool returns a scalar Bool constant.
func (b *Builder) Bool(x bool) *Instr { return b.Const(Bool, 1, truth(x)) }

// IntLike returns an integer constant with the type and lanes of like.
func (b *Builder) IntLike(like *Instr, n int64) *Instr {
	return b.Const(like.Type, like.Lanes, uint64(n))
}

// FloatLike returns a float constant with the type and lanes of like.
func (b *Builder) FloatLike(like *Instr, x float64) *Instr {
	return b.Const(like.Type, like.Lanes, like.Type.FloatBits(x))
}

// NewParam adds a parameter, and returns its value.
func (b *Builder) NewParam(name string, t Type) *Instr {
	b.Params = append(b.Params, Parameter{name, t})
	return b.Param(len(b.Params) - 1)
}

// Param returns the value of a parameter.
func (b *Builder) Param(n int) *Instr {
	return b.Emit(Instr{Op: Param, Type: b.Params[n].Type, Attr: &Attr{N: n}})
}

// Do adds an instruction without attributes, whose type and lanes follow from its last argument.
func (b *Builder) Do(op Op, args ...*Instr) *Instr {
	in := Instr{Op: op, Lanes: 1, Attr: &noAttr}
	if len(args) > 0 {
		last := args[len(args)-1]
		in.Type, in.Lanes = last.Type, last.Lanes
	}
	switch {
	case op == Any:
		in.Lanes = 1
	case op.Compares():
		in.Type = Bool
	case !op.Pure() && op != Var && op != Get:
		in.Type = Void
	}
	return b.add(&in, nil, args)
}

// Convert returns x converted to a number type.
func (b *Builder) Convert(t Type, x *Instr) *Instr {
	return b.Emit(Instr{Op: Convert, Type: t, Lanes: x.Lanes}, x)
}

// Bitcast returns the bits of x as a number of the same size.
func (b *Builder) Bitcast(t Type, x *Instr) *Instr {
	return b.Emit(Instr{Op: Bitcast, Type: t, Lanes: x.Lanes}, x)
}

// Splat returns a scalar in each of some lanes. It returns a vector as it is.
func (b *Builder) Splat(x *Instr, lanes int) *Instr {
	if x.Lanes == lanes {
		return x
	}
	return b.Emit(Instr{Op: Splat, Type: x.Type, Lanes: lanes}, x)
}

// Copysign returns the Float64 x with the sign of y.
func (b *Builder) Copysign(x, y *Instr) *Instr {
	size, sign := b.Bitcast(Int64, b.Do(Abs, x)), b.Bitcast(Int64, y)
	sign = b.Do(And, sign, b.IntLike(sign, math.MinInt64))
	return b.Bitcast(Float64, b.Do(Or, size, sign))
}
