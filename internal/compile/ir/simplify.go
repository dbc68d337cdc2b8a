package ir

import "math"

// commutes reports whether the arguments may change places. Those of floats
// may if one is a constant, which is the only case that is asked about.
func commutes(op Op, t Type) bool {
	switch op {
	case Add, Mul, Eq, Ne:
		return true
	case And, Or, Xor, Min, Max, MulHigh:
		return !t.IsFloat()
	}
	return false
}

// simplify returns a value that always equals a pure instruction and costs less, or nil.
func (b *Builder) simplify(in *Instr, args []*Instr) *Instr {
	if len(args) == 0 {
		return nil
	}
	if folded := b.evaluate(in, args); folded != nil {
		return folded
	}
	x := args[0]
	switch in.Op {
	case Select:
		return b.simplifySelect(x, args[1], args[2])
	case Pick:
		if x.IsConst() {
			return args[1+x.Bits%uint64(len(args)-1)]
		}
	case Splat, Lane, Any:
		if x.IsConst() {
			return b.Const(in.Type, in.Lanes, x.Bits)
		}
		if x.Op == Splat {
			return b.Splat(x.Args[0], in.Lanes)
		}
		if x.Lanes == in.Lanes {
			return x
		}
	case Convert, Bitcast:
		return b.simplifyConversion(in, x)
	case Not, Neg:
		if x.Op == in.Op {
			return x.Args[0]
		}
	default:
		if len(args) == 2 && in.Op.Arithmetic() && x.Type.IsFloat() {
			return b.simplifyFloats(in.Op, x, args[1])
		}
		if len(args) == 2 && in.Op.Arithmetic() {
			return b.simplifyIntegers(in.Op, x, args[1])
		}
	}
	return nil
}

// evaluate returns the result of arithmetic on constants, unless that could depend on the processor.
func (b *Builder) evaluate(in *Instr, args []*Instr) *Instr {
	if !in.Op.Arithmetic() || in.Op.Approximate() {
		return nil
	}
	var bits [3]uint64
	for i, arg := range args {
		if !arg.IsConst() {
			return nil
		}
		bits[i] = arg.Bits
	}
	result := Eval(in.Op, in.Type, args[len(args)-1].Type, bits[0], bits[1], bits[2])
	if in.Type.IsFloat() && in.Op != Bitcast && math.IsNaN(in.Type.Float(result)) {
		return nil
	}
	return b.Const(in.Type, in.Lanes, result)
}

func (b *Builder) simplifySelect(condition, yes, no *Instr) *Instr {
	switch {
	case condition.Is(1) || yes == no:
		return yes
	case condition.Is(0):
		return no
	case condition.Op == Not:
		return b.Do(Select, condition.Args[0], no, yes)
	case yes.Op == Select && yes.Args[0] == condition:
		return b.Do(Select, condition, yes.Args[1], no)
	case no.Op == Select && no.Args[0] == condition:
		return b.Do(Select, condition, yes, no.Args[2])
	case yes.Type != Bool:
		return nil
	case yes.Is(1):
		return b.Do(Or, condition, no)
	case no.Is(0):
		return b.Do(And, condition, yes)
	case yes.Is(0):
		return b.Do(And, b.Do(Not, condition), no)
	case no.Is(1):
		return b.Do(Or, b.Do(Not, condition), yes)
	}
	return nil
}

func (b *Builder) simplifyConversion(in, x *Instr) *Instr {
	if x.Type == in.Type {
		return x
	}
	if x.Op != in.Op {
		return nil
	}
	first := x.Args[0]
	if in.Op == Bitcast {
		return b.Bitcast(in.Type, first)
	}
	if !first.Type.IsInt() || !x.Type.IsInt() {
		return nil
	}
	keepsValue := x.Type.Size() > first.Type.Size() && (x.Type.IsSigned() || !first.Type.IsSigned())
	if keepsValue || in.Type.IsInt() && in.Type.Size() <= x.Type.Size() {
		return b.Convert(in.Type, first)
	}
	return nil
}

// simplifyFloats drops products with 1 and -1, and makes a division by a power of two a product. All that is exact.
func (b *Builder) simplifyFloats(op Op, x, y *Instr) *Instr {
	is := func(in *Instr, value float64) bool { return in.IsConst() && in.Bits == in.Type.FloatBits(value) }
	negates := func(in *Instr) bool { return in.Op == Mul && is(in.Args[1], -1) }
	switch {
	case op == Mul && is(y, 1):
		return x
	case op == Add && negates(y):
		return b.Do(Sub, x, y.Args[0])
	case op == Add && negates(x):
		return b.Do(Sub, y, x.Args[0])
	case op != Div || !y.IsConst():
		return nil
	}
	divisor := y.Type.Float(y.Bits)
	if fraction, exponent := math.Frexp(divisor); math.Abs(fraction) == 0.5 && -100 < exponent && exponent < 100 {
		return b.Do(Mul, x, b.FloatLike(y, 1/divisor))
	}
	return nil
}

// simplifyIntegers takes Bool too.
func (b *Builder) simplifyIntegers(op Op, x, y *Instr) *Instr {
	if x == y {
		switch op {
		case And, Or, Min, Max:
			return x
		case Sub, Xor:
			return b.IntLike(x, 0)
		case Eq, Le, Ne, Lt:
			return b.Const(Bool, x.Lanes, truth(op == Eq || op == Le))
		}
	}
	if opposite := x.Op == Not && x.Args[0] == y || y.Op == Not && y.Args[0] == x; opposite && (op == And || op == Or) {
		return b.Const(x.Type, x.Lanes, Identity(And, x.Type)*truth(op == Or))
	}
	if !y.IsConst() {
		return nil
	}
	ones := y.Bits == Identity(And, y.Type)
	switch {
	case y.Is(0) && (op == Add || op == Or || op == Xor || op == Shl || op == Shr),
		y.Is(1) && (op == Mul || op == Div),
		ones && op == And:
		return x
	case y.Is(0) && (op == Mul || op == And), ones && op == Or:
		return y
	case y.Is(1) && op == Rem:
		return b.IntLike(x, 0)
	case op == Sub:
		return b.Do(Add, x, b.IntLike(y, -y.Int()))
	case op == Add && x.Op == Add && x.Args[1].IsConst():
		return b.Do(Add, x.Args[0], b.IntLike(y, x.Args[1].Int()+y.Int()))
	}
	return nil
}
