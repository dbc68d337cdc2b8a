package x86

import (
	"math/bits"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/compile/x86/asm"
)

// selector chooses the instructions for one kernel.
type selector struct {
	survey
	b      *asm.Builder
	avx512 bool
	width  int // of a vector register, in bytes

	values  []value // by ID
	places  []place
	resized []resizedMask // those made in the blocks that are open
	tables  map[pooledTable]asm.Mem
	slots   []slot
	turn    int   // counts the instructions of the kernel
	limit   value // of the innermost For
	twisted bool  // the innermost For keeps its lanes out of order; see pairs.go
}

// assemble returns the machine code of a kernel.
func assemble(p *ir.Program, avx512 bool) *asm.Program {
	s := &selector{survey: newSurvey(p), avx512: avx512, width: 32, values: make([]value, p.Values)}
	if avx512 {
		s.width = 64
	}
	guess := 3 * int(s.position) / 2 // machine instructions
	s.places = make([]place, 1, 1+guess)
	s.b = asm.NewBuilder(s.words, avx512, guess)
	s.block(p.Body)
	return s.b.Finish()
}

func (s *selector) block(body []*ir.Instr) {
	for _, in := range body {
		if s.of(in).deferred {
			continue
		}
		s.turn++
		switch in.Op {
		case ir.Var:
			s.declare(in)
		case ir.Get:
			s.get(in)
		case ir.Set:
			s.set(s.values[in.Args[0].ID], s.value(in.Args[1]))
		case ir.If:
			s.ifBlock(in)
		case ir.For:
			s.forLoop(in)
		case ir.Break:
			s.breakLoop(in)
		case ir.Trap:
			s.trap(in)
		case ir.TrapIndex:
			s.trapIndex(in)
		case ir.Poll:
			s.b.Poll()
		case ir.Output:
			s.output(in)
		case ir.Write, ir.Scatter, ir.ScatterAdd:
			s.write(in)
		case ir.Prefetch:
			a := s.locate(in, in.Args, shapeOf(ir.Uint8, 1))
			s.b.Emit(asm.Inst{Op: asm.Op(prefetcht0), Mem: s.address(&a, 0)})
		default:
			s.values[in.ID] = s.lasting(s.evaluate(in))
		}
	}
}

// lasting returns v in places that later instructions do not change.
func (s *selector) lasting(v value) value {
	for i := range s.placeCount(v) {
		if s.placeOf(v, i).kind == inVariable {
			return s.clone(v)
		}
	}
	return s.load(v)
}

// value returns the result of an instruction, whose code it adds if that was deferred.
func (s *selector) value(in *ir.Instr) value {
	if s.of(in).deferred {
		return s.evaluate(in)
	}
	return s.values[in.ID]
}

// pending reports whether in is a deferred op, so that its user may work from its arguments.
func (s *selector) pending(in *ir.Instr, op ir.Op) bool { return in.Op == op && s.of(in).deferred }

// pendingComparison is pending for any comparison of scalars.
func (s *selector) pendingComparison(in *ir.Instr) bool {
	return in.Op.Compares() && in.Lanes == 1 && s.of(in).deferred
}

// dies reports whether an instruction may overwrite its argument, as far as the kernel tells.
func (s *selector) dies(arg *ir.Instr) bool {
	f := s.of(arg)
	return f.uses == 1 && !f.hoisted && !f.deferred && len(arg.Args) > 0
}

// evaluate adds the code of an instruction that defines a value.
func (s *selector) evaluate(in *ir.Instr) value {
	shape := shapeOf(in.Type, in.Lanes)
	switch in.Op {
	case ir.Const:
		return s.constant(shape, in.Bits)
	case ir.Param:
		return s.located(shape, place{reg: s.b.Param(s.class(shape), in.N)})
	case ir.Iota:
		if shape.scalar {
			return s.constant(shape, 0)
		}
		return s.table(shape, func(l int) uint64 { return uint64(l) })
	case ir.Read, ir.Gather:
		return s.read(in)
	case ir.Select:
		return s.selectBy(in.Args[0], s.value(in.Args[1]), s.value(in.Args[2]))
	case ir.FMA:
		return s.fma(in.Args[0], in.Args[1], in.Args[2])
	case ir.Pack:
		return s.packArguments(in)
	case ir.Add:
		if in.Type == ir.Int64 && shape.scalar {
			return s.sum(in.Args[0], in.Args[1])
		}
	}
	x := s.value(in.Args[0])
	if len(in.Args) == 1 {
		return s.evaluateUnary(in, x)
	}
	y := s.value(in.Args[1])
	switch in.Op {
	case ir.Permute:
		return s.permute(x, y)
	case ir.Fastest:
		return s.fastest(in.With, x, y)
	}
	return s.do(in.Op, x, y)
}

func (s *selector) evaluateUnary(in *ir.Instr, x value) value {
	switch in.Op {
	case ir.Convert:
		return s.convert(in.Type, x)
	case ir.Bitcast:
		return s.bitcast(in.Type, x)
	case ir.Splat:
		return s.splat(x, in.Lanes)
	case ir.Lane:
		if in.Lanes > 1 {
			return s.slice(x, in.N, in.Lanes)
		}
		return s.lane(x, in.N)
	case ir.Any:
		return s.truth(s.any(x))
	case ir.Lookup:
		return s.lookup(in.Type, in.Table, x)
	}
	return s.unary(in.Op, x)
}

// unary returns arithmetic on one value, in its type.
func (s *selector) unary(op ir.Op, x value) value {
	switch {
	case x.t.IsFloat():
		return s.floatUnary(op, x)
	case x.isMask():
		return x.opposite()
	case op == ir.Not:
		return s.with(ir.Xor, x, ^uint64(0))
	case op == ir.Neg:
		return s.negate(x)
	case op == ir.Abs:
		return s.absolute(x)
	}
	panic(unknown(op, x))
}

// do returns arithmetic on two values, or a comparison of them.
func (s *selector) do(op ir.Op, x, y value) value {
	switch {
	case x.isMask():
		return s.logic(op, x, y)
	case op.Compares() && x.scalar:
		return s.truth(s.flags(op, x, y))
	case op.Compares():
		return s.compare(op, x, y)
	case x.t.IsFloat():
		return s.floatBinary(op, x, y)
	}
	xBits, xKnown := s.known(x)
	yBits, yKnown := s.known(y)
	switch {
	case xKnown && yKnown:
		return s.constant(x, ir.Eval(op, x.t, x.t, xBits, yBits, 0))
	case yKnown && op == ir.Mul && isPowerOfTwo(yBits):
		return s.with(ir.Shl, x, uint64(bits.TrailingZeros64(yBits)))
	case yKnown && (op == ir.Div || op == ir.Rem):
		return s.divideByConstant(op, s.load(x), yBits)
	case yKnown && (op == ir.Shl || op == ir.Shr):
		return s.shiftByConstant(op, x, yBits)
	case op == ir.Div || op == ir.Rem:
		return s.divideByVariable(op, x, y)
	case x.scalar:
		return s.scalarBinary(op, x, y)
	}
	return s.vectorBinary(op, x, y)
}

// with is do for a constant second operand.
func (s *selector) with(op ir.Op, x value, constant uint64) value {
	return s.do(op, x, s.constant(x, constant))
}

// unknown returns the message for what is no instruction of a kernel.
func unknown(op ir.Op, x value) string { return "x86: no " + op.String() + " of " + x.t.String() }
