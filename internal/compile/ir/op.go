package ir

// Op is what an instruction does. Below, arguments are in parentheses, and names with
// a capital are fields of [Attr].
type Op uint8

// Arithmetic is pure, never fails, and works lane by lane. It means what it does in Go on
// amd64. Arguments have the type and lanes of the result unless that is said otherwise.
// Where several NaNs meet, it is unspecified which comes out.
const (
	Invalid Op = iota
	Const      // Bits, in every lane
	Param      // parameter N; a scalar

	Add
	Sub
	Mul
	MulHigh // the upper half of the full product of integers
	Div     // an integer result is unspecified for a divisor of 0
	Rem     // likewise
	Neg
	And // of integers or of Bool, as are the next three
	Or
	Xor
	Not
	Shl // (x, count); the count is taken as unsigned, and may pass the width
	Shr
	Min // as the built-in
	Max
	Eq // gives Bool; Eq and Ne take Bool too
	Ne
	Lt
	Le
	Select  // (condition, if true, if false)
	Convert // between any two number types
	Bitcast // between number types of one size
	Abs     // of a float or a signed integer
	Sqrt
	Floor
	Ceil
	Trunc
	RoundToEven
	FMA    // (x, y, z) is x·y + z, rounded once
	Lookup // (Int64 index) is that entry of Table; unspecified if there is none

	// These are of Float64, as in package math, and in nests only.
	MathMin
	MathMax
	Exp
	Log
	Pow
	Sin
	Cos
	Tanh

	// This is pure too, and in nests only.
	Pick // (Int64 index, values...) is the value with that index; unspecified if there is none

	// These are pure too, and in kernels only.
	Splat   // (scalar) in every lane
	Pack    // (scalars...), one for each lane
	Iota    // 0, 1, 2, ... in an integer type
	Lane    // (vector) is as many of its lanes as the result has, from lane N, which is a multiple of that
	Any     // (Bool vector) is a scalar: whether a lane is true
	Permute // (table, index) is that lane of table, which fills one register with 4- or 8-byte lanes; index is an integer of that size, with the lanes of the result; unspecified if there is none
	Fastest // (x, y) is x if x < y for With Min, or if x > y for With Max; else y. Of floats.

	// Variables and control flow.
	Var   // (first value) declares a variable, anew each time that it is reached. Only Get, Set and Fold take it.
	Get   // (variable)
	Set   // (variable, x)
	If    // (scalar Bool) runs Body if that is true
	For   // (lo, hi) runs Body for the Int64 index lo, lo+Step, ... below hi. Step is 1 in a nest. Its value is the index.
	Break // lets the innermost For start no further turn; the rest of this turn still runs

	// Effects in nests. An access names the value of a type at Offset bytes into an element
	// of operand N. It has an Int64 index for each axis, and panics if one is out of range.
	Fold    // (variable, x) sets the variable to With(variable, x): Add, Min, Max, MathMin, MathMax, And, Or or Xor
	Load    // (indices...)
	Store   // (x, indices...)
	AddTo   // (x, indices...) adds x to the value in memory
	Check   // (index, limit), both Int64, panics with BadIndex unless 0 ≤ index < limit
	Require // (Bool) panics with Fault unless that is true

	// Effects in kernels. base is an Int64 scalar. The address of lane l is
	// base + index·Scale + Offset + l·Step where index is an Int64 scalar, and
	// base + indices[l]·Scale + Offset where indices is a vector of Int32 or Int64.
	// A mask may follow the arguments of a vector access. A lane whose mask is false touches no
	// memory, and reads as an unspecified value. Lanes are written from first to last.
	Read       // (base, index); without a mask it may also read the bytes between its lanes
	Write      // (x, base, index)
	Gather     // (base, indices)
	Scatter    // (x, base, indices)
	ScatterAdd // (x, base, indices) adds one lane after the other, so they may collide
	Prefetch   // (base, index) asks for a cache line, and never fails
	Trap       // (Bool, Int64 value) ends the kernel if a lane is true, and reports site N with the value in the first such lane
	TrapIndex  // (index, limit), Int64 scalars, is a Trap that reports index unless it is below limit, both taken as unsigned
	Poll       // pauses the kernel if the Go runtime is waiting for it
	Output     // (scalar) stores to word N of the frame, in the form of Bits

	opCount
)

const variadic = -1

var ops = [opCount]struct {
	name string
	args int
}{
	Invalid: {"invalid", 0}, Const: {"const", 0}, Param: {"param", 0},
	Add: {"add", 2}, Sub: {"sub", 2}, Mul: {"mul", 2}, MulHigh: {"mulhigh", 2}, Div: {"div", 2}, Rem: {"rem", 2}, Neg: {"neg", 1},
	And: {"and", 2}, Or: {"or", 2}, Xor: {"xor", 2}, Not: {"not", 1}, Shl: {"shl", 2}, Shr: {"shr", 2},
	Min: {"min", 2}, Max: {"max", 2}, Eq: {"eq", 2}, Ne: {"ne", 2}, Lt: {"lt", 2}, Le: {"le", 2},
	Select: {"select", 3}, Convert: {"convert", 1}, Bitcast: {"bitcast", 1},
	Abs: {"abs", 1}, Sqrt: {"sqrt", 1}, Floor: {"floor", 1}, Ceil: {"ceil", 1}, Trunc: {"trunc", 1},
	RoundToEven: {"roundtoeven", 1}, FMA: {"fma", 3}, Lookup: {"lookup", 1},
	MathMin: {"mathmin", 2}, MathMax: {"mathmax", 2},
	Exp: {"exp", 1}, Log: {"log", 1}, Pow: {"pow", 2}, Sin: {"sin", 1}, Cos: {"cos", 1}, Tanh: {"tanh", 1},
	Pick:  {"pick", variadic},
	Splat: {"splat", 1}, Pack: {"pack", variadic}, Iota: {"iota", 0}, Lane: {"lane", 1}, Any: {"any", 1},
	Permute: {"permute", 2}, Fastest: {"fastest", 2},
	Var: {"var", 1}, Get: {"get", 1}, Set: {"set", 2}, If: {"if", 1}, For: {"for", 2}, Break: {"break", 0},
	Fold: {"fold", 2}, Load: {"load", variadic}, Store: {"store", variadic}, AddTo: {"addto", variadic},
	Check: {"check", 2}, Require: {"require", 1},
	Read: {"read", 2}, Write: {"write", 3}, Gather: {"gather", 2}, Scatter: {"scatter", 3}, ScatterAdd: {"scatteradd", 3},
	Prefetch: {"prefetch", 2}, Trap: {"trap", 2}, TrapIndex: {"trapindex", 2}, Poll: {"poll", 0}, Output: {"output", 1},
}

func (op Op) String() string { return ops[op].name }

// Pure reports whether the result depends on the arguments alone, and nothing else happens.
func (op Op) Pure() bool { return op < Var }

// Arithmetic reports whether [Eval] knows op.
func (op Op) Arithmetic() bool { return Add <= op && op <= Tanh && op != Lookup }

// Approximate reports whether op is one of the functions that are within 2 ulp.
func (op Op) Approximate() bool { return Exp <= op && op <= Tanh }

// Compares reports whether op is Eq, Ne, Lt or Le.
func (op Op) Compares() bool { return Eq <= op && op <= Le }

// Accesses reports whether op is Load, Store or AddTo.
func (op Op) Accesses() bool { return Load <= op && op <= AddTo }
