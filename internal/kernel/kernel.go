// Package kernel holds the inner loops. Each is written in portable Go, and
// some have twins in amd64 assembly, which the purego build tag leaves out.
// Callers check extents and overlap; the loops check nothing.
package kernel

//go:generate go run -C gen . -dir ..

import "unsafe"

// Level is a set of kernels.
type Level int

// AVX512 stands for its F, BW, DQ, VL and VBMI parts.
const (
	Portable Level = iota
	AVX2
	AVX512
	levels
)

func (l Level) String() string { return [...]string{"portable", "AVX2", "AVX-512"}[l] }

var level = bestLevel()

// Levels returns the levels that this processor and build have.
func Levels() []Level { return []Level{Portable, AVX2, AVX512}[:bestLevel()+1] }

// Current returns the level in use.
func Current() Level { return level }

// Use selects one of the Levels, for tests and benchmarks, and returns the
// previous one. No kernel may be running.
func Use(l Level) Level {
	previous := level
	level = l
	return previous
}

// Loop works through a panel. A comparison returns false at a mismatch; every
// other loop returns true. A Loop does not keep p.
type Loop func(p *Panel) bool

// Run calls the loop, letting p and its operands stay on the caller's stack.
func (loop Loop) Run(p *Panel) bool { return loop(Unescaped(p)) }

// Unescaped returns p, hidden from escape analysis. That is safe as long as the
// result is used by this goroutine alone, and only while p's frame is live: it
// is still a pointer, so it is updated when the stack moves.
func Unescaped[T any](p *T) *T { return (*T)(launder(unsafe.Pointer(p))) }

// launder must not be inlined: the caller would then keep the integer, which is not
// updated when the stack moves, in place of the pointer. Its own stack cannot move.
//
//go:noinline
//go:nosplit
func launder(p unsafe.Pointer) unsafe.Pointer {
	address := uintptr(p)
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}

// Op is an operation on elements of known types.
type Op struct {
	portable Loop
	// A vector loop needs adjacent elements in each row, and a multiple of
	// lanes of them.
	vector [levels]Loop
	lanes  [levels]int
}

// NewOp returns an operation that has no vector loops.
func NewOp(portable Loop) *Op { return &Op{portable: portable} }

// Portable returns op without its vector loops.
func (op *Op) Portable() *Op { return &Op{portable: op.portable} }

// Vectorised reports whether op gains from rows of adjacent elements.
func (op *Op) Vectorised() bool { return op.vector[level] != nil }

// Run works through a panel. If adjacent, the elements of each row follow each
// other in every operand.
func (op *Op) Run(p *Panel, adjacent bool) bool {
	vector := op.vector[level]
	if !adjacent || vector == nil || p.Cols < op.lanes[level] {
		return op.portable.Run(p)
	}
	cols, rest := p.Cols, p.Cols&(op.lanes[level]-1)
	p.Cols -= rest
	ok := vector.Run(p)
	if ok && rest > 0 {
		p.skip(cols - rest)
		p.Cols = rest
		ok = op.portable.Run(p)
		p.skip(rest - cols)
	}
	p.Cols = cols
	return ok
}

func (p *Panel) skip(cols int) {
	for i := range p.Ops {
		p.Ops[i].Ptr = unsafe.Add(p.Ops[i].Ptr, cols*p.Ops[i].Col)
	}
}

// Cursor is a row of an operand, as elements of type T.
type Cursor[T any] struct {
	start unsafe.Pointer
	step  int
}

// RowOf returns row r of an operand.
func RowOf[T any](o *Operand, r int) Cursor[T] {
	return Cursor[T]{unsafe.Add(o.Ptr, r*o.Row), o.Col}
}

// At returns the element in column c.
func (row Cursor[T]) At(c int) *T { return (*T)(unsafe.Add(row.start, c*row.step)) }

// Adjacent returns the first n elements as a slice, if they are one, or else nil.
func (row Cursor[T]) Adjacent(n int) []T {
	if row.step != int(unsafe.Sizeof(*row.At(0))) {
		return nil
	}
	return unsafe.Slice(row.At(0), n)
}

// ScalarOf stores x.
func ScalarOf[T Number](x T) (s Scalar) {
	*(*T)(unsafe.Pointer(&s)) = x
	return s
}

// ValueOf returns the number that s holds, which must be a T.
func ValueOf[T Number](s *Scalar) T { return *(*T)(unsafe.Pointer(s)) }
