package strided

import (
	"golang.org/x/exp/constraints"

	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/walk"
)

// Real is the ordered numbers.
type Real interface {
	constraints.Integer | constraints.Float
}

// Number is the types that have arithmetic.
type Number interface{ Real | constraints.Complex }

// elemOf describes T, without a look-up unless v is the zero View.
func elemOf[T any](v *View[T]) *mem.Type {
	if v.d.IsZero() {
		return mem.TypeFor[T]()
	}
	return v.d.Elem
}

func numeric[T Number](v *View[T]) *kernel.Numeric { return kernel.For(elemOf(v).Number) }

// Add sets dst to a + b, element by element. Like every function with a
// destination, it panics before it writes anything unless all extents match.
func Add[T Number](dst, a, b *View[T]) {
	walk.Apply("Add", &numeric(dst).Add, []*mem.Desc{&dst.d, &a.d, &b.d}, nil)
}

// Sub sets dst to a - b, element by element.
func Sub[T Number](dst, a, b *View[T]) {
	walk.Apply("Sub", &numeric(dst).Sub, []*mem.Desc{&dst.d, &a.d, &b.d}, nil)
}

// Mul sets dst to a · b, element by element.
func Mul[T Number](dst, a, b *View[T]) {
	walk.Apply("Mul", &numeric(dst).Mul, []*mem.Desc{&dst.d, &a.d, &b.d}, nil)
}

// Div sets dst to a / b, element by element. An integer division by zero panics
// as it does in Go, with a runtime.Error and with dst partly written.
func Div[T Number](dst, a, b *View[T]) {
	walk.Apply("Div", &numeric(dst).Div, []*mem.Desc{&dst.d, &a.d, &b.d}, nil)
}

// Term is a view with a weight, for [Combine].
type Term[T Number] struct {
	weight T
	view   *View[T]
}

// Scaled returns the term weight·v. It computes nothing.
func Scaled[T Number](weight T, v *View[T]) Term[T] { return Term[T]{weight, v} }

// Combine sets dst to the sum of the terms, in one pass: an axpy, or with shifted
// slices of one view, a stencil. Each product is rounded, and they are added from
// the left. With no terms, dst becomes zero. If a term has other extents than dst,
// the panic gives its number, counting from 1.
//
// dst may be one of the terms at no cost. If it overlaps one in any other way,
// Combine goes through a temporary array.
func Combine[T Number](dst *View[T], terms ...Term[T]) {
	if len(terms) == 0 {
		dst.Fill(0)
		return
	}
	// Up to a 27-point stencil, the lists are on the stack. Longer ones hold
	// copies of the views, so that the originals never escape.
	var few [28]*mem.Desc
	var fewWeights [len(few)]kernel.Scalar
	n := min(1+len(terms), len(few))
	few[0] = &dst.d
	for i, term := range terms[:n-1] {
		few[1+i], fewWeights[1+i] = &term.view.d, kernel.ScalarOf(term.weight)
	}
	views, weights := few[:n], fewWeights[:n]
	if len(terms) >= n {
		many := []*mem.Desc{new(dst.d)}
		weights = weights[:1]
		for _, term := range terms {
			many, weights = append(many, new(term.view.d)), append(weights, kernel.ScalarOf(term.weight))
		}
		views = many
	}
	walk.Apply("Combine", &numeric(dst).Combine, views, weights)
}

// Convert copies src to dst, converting as Go does, except that a float outside
// an integer type's range gives the nearest end of it, and NaN gives 0.
func Convert[D, S Real](dst *View[D], src *View[S]) {
	to, from := elemOf(dst).Number, elemOf(src).Number
	if to == from {
		walk.Copy("Convert", &dst.d, &src.d)
		return
	}
	walk.Apply("Convert", &kernel.For(to).From[from], []*mem.Desc{&dst.d, &src.d}, nil)
}
