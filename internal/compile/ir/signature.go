package ir

import (
	"errors"
	"fmt"
)

// typeSet has a bit for each type in it.
type typeSet uint16

const (
	boolType    typeSet = 1 << Bool
	signedTypes typeSet = 1<<Int8 | 1<<Int16 | 1<<Int32 | 1<<Int64
	intTypes            = signedTypes | 1<<Uint8 | 1<<Uint16 | 1<<Uint32 | 1<<Uint64
	floatTypes  typeSet = 1<<Float32 | 1<<Float64
	numberTypes         = intTypes | floatTypes
	valueTypes          = numberTypes | boolType
)

func (s typeSet) has(t Type) bool { return s>>t&1 != 0 }

func validLanes(n int) bool { return 1 <= n && n <= 64 && n&(n-1) == 0 }

// defines reports whether op has a value for what follows it. That of a For is for its body.
func (op Op) defines() bool { return op <= Get || op == Load || op == Read || op == Gather }

// worksOn returns the types of op's result, or of the value that it compares or writes.
func (op Op) worksOn() typeSet {
	switch op {
	case Add, Sub, Mul, Div, Neg, Min, Max, Lt, Le, Convert, Bitcast, AddTo, ScatterAdd:
		return numberTypes
	case MulHigh, Rem, Shl, Shr, Iota:
		return intTypes
	case And, Or, Xor, Not:
		return intTypes | boolType
	case Abs:
		return signedTypes | floatTypes
	case Sqrt, Floor, Ceil, Trunc, RoundToEven, FMA, Fastest:
		return floatTypes
	case MathMin, MathMax, Exp, Log, Pow, Sin, Cos, Tanh:
		return 1 << Float64
	case Any, If, Require, Trap:
		return boolType
	case For, Check, TrapIndex, Prefetch:
		return 1 << Int64
	}
	return valueTypes
}

// checkTypes checks an instruction against its arguments. The error is a sentence without its subject.
func (p *Program) checkTypes(in *Instr) error {
	if !validLanes(in.Lanes) {
		return fmt.Errorf("cannot have %d lanes", in.Lanes)
	}
	if err := p.checkAttributes(in); err != nil {
		return err
	}
	if want := p.arity(in); len(in.Args) != want {
		return fmt.Errorf("has %d arguments, and needs %d", len(in.Args), want)
	}
	subject := in.Type
	if len(in.Args) > 0 && (in.Op.Compares() || in.Type == Void) {
		subject = in.Args[0].Type
	}
	switch {
	case (in.Type != Void) != (in.Op.defines() || in.Op == For), in.Op.Compares() && in.Type != Bool:
		return fmt.Errorf("cannot give %s", in.Type)
	case in.Op != Break && in.Op != Poll && !in.Op.worksOn().has(subject), in.Op == Fold && !in.With.worksOn().has(subject):
		return fmt.Errorf("does not work on %s", subject)
	case in.Lanes > 1 && in.Op.scalar():
		return fmt.Errorf("cannot have %d lanes", in.Lanes)
	}
	for i, arg := range in.Args {
		wantVariable := i == 0 && (in.Op == Get || in.Op == Set || in.Op == Fold)
		switch {
		case wantVariable && arg.Op != Var:
			return errors.New("needs a variable")
		case !wantVariable && arg.Op == Var:
			return errors.New("cannot take a variable")
		case !accepts(in, subject, i):
			return fmt.Errorf("of %s cannot take %s as argument %d", kind{subject, in.Lanes}, arg.kind(), i)
		}
	}
	return nil
}

// scalar reports whether op always has one lane.
func (op Op) scalar() bool {
	switch op {
	case Param, Any, If, For, Break, Prefetch, TrapIndex, Poll, Output:
		return true
	}
	return MathMin <= op && op <= Pick || Fold <= op && op <= Require
}

// addresses reports whether op reads or writes the memory of a kernel.
func (op Op) addresses() bool { return Read <= op && op <= ScatterAdd }

func (p *Program) arity(in *Instr) int {
	fixed := ops[in.Op].args
	switch {
	case in.Op == Pick:
		return max(len(in.Args), 2)
	case in.Op == Pack:
		return in.Lanes
	case in.Op == Load:
		return p.Operands[in.N].Rank
	case in.Op.Accesses():
		return p.Operands[in.N].Rank + 1
	case in.Op.addresses() && in.Lanes > 1 && len(in.Args) > fixed:
		return fixed + 1
	}
	return fixed
}

// accepts reports whether argument i has a type and lanes that suit its place.
func accepts(in *Instr, subject Type, i int) bool {
	arg := in.Args[i].kind()
	same, index := kind{subject, in.Lanes}, kind{Int64, in.Lanes}
	switch op := in.Op; {
	case op == Select && i == 0:
		return arg == kind{Bool, in.Lanes}
	case op == Convert:
		return arg.lanes == in.Lanes && numberTypes.has(arg.typ)
	case op == Bitcast:
		return arg.lanes == in.Lanes && numberTypes.has(arg.typ) && arg.typ.Size() == subject.Size()
	case op < Lookup:
		return arg == same
	case op == Lookup, op == Pick && i == 0, op == Load, op.Accesses() && i > 0, op == Trap && i == 1:
		return arg == index
	case op == Splat || op == Pack:
		return arg == kind{subject, 1}
	case op == Lane:
		return arg.typ == subject && in.N%in.Lanes == 0 && in.N <= arg.lanes-in.Lanes
	case op == Any, op == Permute && i == 0:
		return arg.typ == subject
	case op == Permute:
		return arg.lanes == in.Lanes && arg.typ.IsInt() && arg.typ.Size() == subject.Size() && subject.Size() >= 4
	case op.addresses():
		switch ops[op].args - i {
		case 0:
			return arg == kind{Bool, in.Lanes}
		case 1:
			if op == Read || op == Write {
				return arg == kind{Int64, 1}
			}
			return arg == index || arg == kind{Int32, in.Lanes}
		case 2:
			return arg == kind{Int64, 1}
		}
	}
	return arg == same && subject != Void
}

func (p *Program) checkAttributes(in *Instr) error {
	op := in.Op
	if op.Pure() && op != Param && op < Lookup && in.Attr == &noAttr {
		return nil
	}
	folds := op == Fold && (in.With == Add || And <= in.With && in.With <= Xor || in.With == MathMin || in.With == MathMax)
	orders := (op == Fold || op == Fastest) && (in.With == Min || in.With == Max)
	scaled := in.Scale == 1 || in.Scale == 2 || in.Scale == 4 || in.Scale == 8
	switch {
	case op == Const && !in.Type.holds(in.Bits):
		return fmt.Errorf("has bits %#x, which are no %s", in.Bits, in.Type)
	case op == Param && (in.N < 0 || in.N >= len(p.Params) || p.Params[in.N].Type != in.Type):
		return fmt.Errorf("%d of type %s is not declared", in.N, in.Type)
	case op.Accesses() && (in.N < 0 || in.N >= len(p.Operands)):
		return fmt.Errorf("names operand %d, which is not declared", in.N)
	case op.Accesses() && in.Offset < 0, in.N < 0:
		return errors.New("has a negative number or offset")
	case op == For && in.Step < 1:
		return fmt.Errorf("cannot have step %d", in.Step)
	case (op.addresses() || op == Prefetch) && !scaled:
		return fmt.Errorf("cannot have scale %d", in.Scale)
	case (op == Fold || op == Fastest || in.With != Invalid) && !folds && !orders:
		return errors.New("cannot combine with that operation")
	case (op == Lookup) != (in.Table != nil):
		return errors.New("has a table if, and only if, it is a lookup")
	case op == Require && in.Fault == NoFault, int(in.Fault) >= len(faultNames):
		return errors.New("needs a fault")
	case in.Hint&^hintsFor(in) != 0:
		return errors.New("has a hint that does not suit it")
	}
	return nil
}

func hintsFor(in *Instr) Hint {
	switch {
	case in.Op == If:
		return Rare
	case in.Op == Write && len(in.Args) == ops[Write].args && (in.Lanes == 1 || in.Step == in.Args[0].Type.Size()):
		return Stream | Prefix
	case in.Op == Read || in.Op == Write:
		return Prefix
	}
	return 0
}

// holds reports whether bits are a value of t in the form of [Instr.Bits].
func (t Type) holds(bits uint64) bool {
	if t == Bool {
		return bits <= 1
	}
	return t.Wrap(bits) == bits
}
