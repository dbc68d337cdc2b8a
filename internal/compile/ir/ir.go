// Package ir is the language in which the stages of the loop compiler talk.
//
// A program is a list of instructions, some of which hold lists of their own. Each
// defines at most one value, once. There are two dialects, which share arithmetic,
// variables and control flow:
//
//   - A nest is what a user's loop means. It is scalar, reaches memory by checked
//     indices into operands, and knows nothing of layouts or processors. It is what
//     [Parse] reads and a generated file holds.
//   - A kernel is a nest made ready for one layout and one width of vector. It has
//     values of several lanes, and reaches memory by unchecked addresses.
//
// A value is visible to all that follows it, up to the end of the loop that holds it.
// That includes what follows the end of an If: where the condition was false the value
// is unspecified, and a Select chooses something else.
package ir

import (
	"iter"
	"slices"
)

// Program is a nest or a kernel.
type Program struct {
	Operands []Operand
	// Params are the values that a caller supplies. A kernel's are the first words
	// of its frame, in the form of [Instr.Bits].
	Params []Parameter
	Body   []*Instr
	// Results are the variables, declared at the top of a nest's Body, that it reduces
	// into. Each starts as a Param, and is only ever given to Fold, with one operation.
	Results []*Instr
	// Values is above the ID of every instruction.
	Values int
}

// Operand is a view, or an array or a slice as a view of rank 1.
type Operand struct {
	Name string // as the user wrote it
	Rank int
	Len  int // of an array; 0 for a slice or a view
	// Table is set for an array or a slice, whose bad indices have Go's message.
	Table bool
}

// Parameter is a value that does not change during a call.
type Parameter struct {
	Name string // as the user wrote it
	Type Type
}

// Instr is an instruction, and the value that it defines. [Op] says which fields it uses.
// It is small, since fresh memory is much of what the first call of a loop costs.
type Instr struct {
	Op    Op
	Type  Type  // Void if it defines no value
	Pos   int32 // where the front end found it, as a token.Pos; not in the text form
	Lanes int   // 1 for a scalar; a power of two up to 64. An effect has the lanes of its arguments.
	ID    int   // unique in the program, for tables on the side
	Args  []*Instr
	// Attr is never nil in a program. Only an If or a For is sure to have its own:
	// to change that of another instruction, replace it.
	*Attr

	// These serve the Builder.
	block *block
	users *Instr // the first of the pure instructions whose newest argument this is
	next  *Instr // in such a list
}

// Attr is what only some instructions have.
type Attr struct {
	// Bits is a Const: an integer extended to 64 bits as its type says, the bits of a
	// float extended with zeros, or 0 or 1.
	Bits   uint64
	N      int // the number of a parameter, an operand, a lane, a site or a slot
	Offset int // bytes to add to an address
	Scale  int // bytes for each unit of an index in an address: 1, 2, 4 or 8
	Step   int // of a For; for Read and Write, bytes from one lane to the next
	With   Op  // how Fold combines
	Fault  Fault
	Hint   Hint
	Table  *[]uint64 // of Lookup, in the form of Bits
	Body   []*Instr  // of If and For
	Name   string    // of a For's index or a Var, as the user wrote it; may be empty
}

// noAttr is shared by the instructions that have no attributes.
var noAttr Attr

// Fault is the reason for a panic.
type Fault uint8

// The faults.
const (
	NoFault       Fault = iota
	BadIndex            // of an array that is no operand
	DivideByZero        // of integers
	NegativeShift       // count
)

// Hint is advice that changes no result.
type Hint uint8

// The hints.
const (
	// Rare marks an If that is seldom taken.
	Rare Hint = 1 << iota
	// Stream marks a Write, of adjacent lanes without a mask, that should pass the
	// cache by. Its address is a multiple of its size, or of 64 if that is less.
	Stream
	// Prefix marks a Read or a Write whose mask is true for the first lanes only.
	Prefix
)

// IsConst reports whether in is a constant.
func (in *Instr) IsConst() bool { return in.Op == Const }

// Int returns the value of an integer constant.
func (in *Instr) Int() int64 { return int64(in.Bits) }

// Is reports whether in is the integer constant n, or a Bool one where n is 0 or 1.
func (in *Instr) Is(n int64) bool { return in.Op == Const && !in.Type.IsFloat() && in.Int() == n }

// Indices returns the indices of a Load, a Store or an AddTo.
func (in *Instr) Indices() []*Instr {
	if in.Op == Load {
		return in.Args
	}
	return in.Args[1:]
}

// Accessed returns the type of what an access of either dialect reads or writes.
func (in *Instr) Accessed() Type {
	if in.Type != Void {
		return in.Type
	}
	return in.Args[0].Type
}

// Mask returns the mask of a kernel's access to memory, or nil if all lanes take part.
func (in *Instr) Mask() *Instr {
	if last := ops[in.Op].args; len(in.Args) > last {
		return in.Args[last]
	}
	return nil
}

// IsWholeRead reports whether in is a Read of adjacent lanes without a mask, which is one move from memory.
func (in *Instr) IsWholeRead() bool {
	return in.Op == Read && in.Mask() == nil && (in.Lanes == 1 || in.Step == in.Type.Size())
}

// All yields the instructions of a body in order, each before those that it holds.
func All(body []*Instr) iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) { visit(body, yield) }
}

func visit(body []*Instr, yield func(*Instr) bool) bool {
	for _, in := range body {
		if !yield(in) || in.Body != nil && !visit(in.Body, yield) {
			return false
		}
	}
	return true
}

// Backward yields what [All] does, in the opposite order.
func Backward(body []*Instr) iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) { visitBackward(body, yield) }
}

func visitBackward(body []*Instr, yield func(*Instr) bool) bool {
	for _, in := range slices.Backward(body) {
		if in.Body != nil && !visitBackward(in.Body, yield) || !yield(in) {
			return false
		}
	}
	return true
}

// Loops returns the For instructions in order. A loop's place in this list is its number.
// Loop 0 of a nest holds all the others, and all accesses to memory.
func (p *Program) Loops() (loops []*Instr) {
	for in := range All(p.Body) {
		if in.Op == For {
			loops = append(loops, in)
		}
	}
	return loops
}
