package kernel

import (
	"math"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/strided/strided/internal/mem"
)

// Real is the ordered numbers.
type Real interface {
	constraints.Integer | constraints.Float
}

// Number is the types that have arithmetic.
type Number interface{ Real | constraints.Complex }

// Numeric is the operations on one kind of number.
type Numeric struct {
	Add, Sub, Mul, Div Op
	Combine            Op // operand 0 = Σ Weight·operand, from the left, each product rounded
	// CombinePairs is Combine on dual numbers, for float64. Operands come in pairs, a
	// value and its tangent, as do their weights. The first pair is written. A
	// tangent of zero adds nothing, even beside a value that is not finite. Its vector
	// loops need weights whose values are finite.
	CombinePairs       Op
	Equal              Op
	Close              Op // |a-b| ≤ atol + rtol·|b|, with atol and rtol as the two weights
	From               [mem.Kinds]Op
	Sum, Dot, Min, Max Fold
}

var numerics = [mem.Kinds]*Numeric{
	mem.Int8: integerOps[int8](), mem.Uint8: integerOps[uint8](),
	mem.Int16: integerOps[int16](), mem.Uint16: integerOps[uint16](),
	mem.Int32: integerOps[int32](), mem.Uint32: integerOps[uint32](),
	mem.Int64: integerOps[int64](), mem.Uint64: integerOps[uint64](),
	mem.Float32: floatOps[float32](), mem.Complex64: complexOps[complex64](),
	mem.Float64: floatOps[float64](), mem.Complex128: complexOps[complex128](),
}

// For returns the operations on a kind with a definite size, or nil if it is
// not a number.
func For(kind mem.Kind) *Numeric { return numerics[kind] }

func numberOps[T Number]() *Numeric {
	n := new(Numeric)
	n.Add.portable, n.Sub.portable, n.Mul.portable, n.Div.portable = add[T], sub[T], mul[T], div[T]
	n.Combine.portable, n.Equal.portable = combine[T], Equal[T]
	n.Sum = newFold[T](sumFew[T], sumRows[T], sumColumns[T])
	n.Dot = newFold[T](dotFew[T], dotRows[T], nil)
	n.Dot.partials = &n.Sum
	return n
}

func realOps[T Real]() *Numeric {
	n := numberOps[T]()
	n.Min, n.Max = newFold[T](minFew[T], minRows[T], minColumns[T]), newFold[T](maxFew[T], maxRows[T], maxColumns[T])
	for kind, loop := range conversions[T]() {
		n.From[kind].portable = loop
	}
	return n
}

func integerOps[T constraints.Integer]() *Numeric {
	n := realOps[T]()
	n.Equal.portable = equalBits[T]
	n.Sum.rows[Portable], n.Dot.rows[Portable] = sumIntegerRows[T], dotIntegerRows[T]
	n.Sum.anyOrder, n.Min.anyOrder, n.Max.anyOrder = true, true, true
	if unsafe.Sizeof(T(0)) == 1 {
		n.Min.rows[Portable], n.Max.rows[Portable] = minByteRows[T], maxByteRows[T]
	}
	return n
}

func floatOps[T constraints.Float]() *Numeric {
	n := realOps[T]()
	n.Close.portable = closeTo[T]
	n.CombinePairs.portable = combinePairs[T]
	return n
}

func add[T Number](p *Panel) bool { return binary(p, func(x, y T) T { return x + y }) }
func sub[T Number](p *Panel) bool { return binary(p, func(x, y T) T { return x - y }) }
func mul[T Number](p *Panel) bool { return binary(p, func(x, y T) T { return x * y }) }
func div[T Number](p *Panel) bool { return binary(p, func(x, y T) T { return x / y }) }

// inline calls f. A closure that is called once is inlined whatever its cost up
// to 800, so a loop written inside one is compiled anew for each function that
// it is given, with that function's body in place of the call.
func inline(f func()) bool { f(); return true }

func binary[T Number](p *Panel, f func(x, y T) T) bool {
	return inline(func() {
		cols := p.Cols
		for r := range p.Rows {
			dst, a, b := RowOf[T](&p.Ops[0], r), RowOf[T](&p.Ops[1], r), RowOf[T](&p.Ops[2], r)
			for c := range cols {
				*dst.At(c) = f(*a.At(c), *b.At(c))
			}
		}
	})
}

// The conversions of products below forbid fused multiply-add, which would
// round differently on some architectures.

func combine[T Number](p *Panel) bool {
	terms := p.Ops[1:]
	for r := range p.Rows {
		dst := RowOf[T](&p.Ops[0], r)
		c := 0
		for ; c+4 <= p.Cols; c += 4 {
			w, x := term[T](&terms[0], r, c)
			s0, s1, s2, s3 := T(w**x.At(0)), T(w**x.At(1)), T(w**x.At(2)), T(w**x.At(3))
			for t := 1; t < len(terms); t++ {
				w, x = term[T](&terms[t], r, c)
				s0, s1, s2, s3 = s0+T(w**x.At(0)), s1+T(w**x.At(1)), s2+T(w**x.At(2)), s3+T(w**x.At(3))
			}
			*dst.At(c), *dst.At(c + 1), *dst.At(c + 2), *dst.At(c + 3) = s0, s1, s2, s3
		}
		for ; c < p.Cols; c++ {
			w, x := term[T](&terms[0], r, c)
			sum := T(w * *x.At(0))
			for t := 1; t < len(terms); t++ {
				w, x = term[T](&terms[t], r, c)
				sum += T(w * *x.At(0))
			}
			*dst.At(c) = sum
		}
	}
	return true
}

// Chain returns factor·tangent, rounded. A tangent of zero gives zero even if the
// factor is not finite, since what does not vary has no part in a derivative.
func Chain[T constraints.Float](factor, tangent T) T {
	product := T(factor * tangent)
	if math.IsNaN(float64(product)) && tangent == 0 {
		return 0
	}
	return product
}

func combinePairs[T constraints.Float](p *Panel) bool {
	product := func(t, r, c int) (value, tangent T) {
		w, x := term[T](&p.Ops[t], r, c)
		dw, dx := term[T](&p.Ops[t+1], r, c)
		tangent = Chain(w, *dx.At(0))
		if dw != 0 {
			tangent += T(dw * *x.At(0))
		}
		return T(w * *x.At(0)), tangent
	}
	for r := range p.Rows {
		values, tangents := RowOf[T](&p.Ops[0], r), RowOf[T](&p.Ops[1], r)
		for c := range p.Cols {
			value, tangent := product(2, r, c)
			for t := 4; t < len(p.Ops); t += 2 {
				x, dx := product(t, r, c)
				value, tangent = value+x, tangent+dx
			}
			*values.At(c), *tangents.At(c) = value, tangent
		}
	}
	return true
}

// term returns an operand's weight, and its row r from column c on.
func term[T Number](o *Operand, r, c int) (T, Cursor[T]) {
	return ValueOf[T](&o.Weight), Cursor[T]{unsafe.Add(o.Ptr, r*o.Row+c*o.Col), o.Col}
}
