package autodiff

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/num/dual"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/walk"
)

// write checks a destination and its sources, and has compute fill it, or a spare
// pair if they overlap. compute may write the tangent and then the value: each
// overlaps at most the very same cells of the sources' tangents and values.
func write(name string, dst Pair, role walk.Role, sources []Pair, compute func(dst Pair)) {
	dst.check()
	value, tangent := dst.descs()
	walk.MustBeWritable(name, value)
	walk.MustBeWritable(name, tangent)
	tangled := func(same, other, src *mem.Desc) bool {
		return mem.MayOverlap(same, src) && !same.SameCells(src) || mem.MayOverlap(other, src)
	}
	direct := true
	for i, src := range sources {
		if err := src.fault(); err != nil {
			panic(fmt.Errorf("%w, in %s's %s", err, name, role.Numbered(i, len(sources))))
		}
		srcValue, srcTangent := src.descs()
		role.MustMatch(name, value, srcValue, i, len(sources))
		direct = direct && !tangled(value, tangent, srcValue) && !tangled(tangent, value, srcTangent)
	}
	if direct {
		compute(dst)
		return
	}
	spare := Constant(strided.NewLike[float64](dst.Value))
	compute(spare)
	Copy(dst, spare)
}

// Copy copies src to dst. What dst held before has no part in any derivative.
func Copy(dst, src Pair) {
	write("Copy", dst, walk.Source, []Pair{src}, func(dst Pair) {
		strided.Copy(dst.Tangent, src.Tangent)
		strided.Copy(dst.Value, src.Value)
	})
}

// Add sets dst to a + b, element by element.
func Add(dst, a, b Pair) { linear("Add", strided.Add, dst, a, b) }

// Sub sets dst to a - b, element by element.
func Sub(dst, a, b Pair) { linear("Sub", strided.Sub, dst, a, b) }

type operation = func(dst, a, b *strided.View[float64])

func linear(name string, op operation, dst, a, b Pair) {
	write(name, dst, walk.Source, []Pair{a, b}, func(dst Pair) {
		op(dst.Tangent, a.Tangent, b.Tangent)
		op(dst.Value, a.Value, b.Value)
	})
}

// Mul sets dst to a · b, element by element.
func Mul(dst, a, b Pair) { nonlinear("Mul", strided.Mul, productRule, dst, a, b) }

// Div sets dst to a / b, element by element.
func Div(dst, a, b Pair) { nonlinear("Div", strided.Div, quotientRule, dst, a, b) }

// Quo returns a / b, which package dual lacks. Unlike the functions there, it lets an
// Emag of zero add nothing to the result's, even if a Real is not finite.
func Quo(a, b dual.Number) dual.Number {
	quotient := a.Real / b.Real
	if a.Emag == 0 && b.Emag == 0 {
		return dual.Number{Real: quotient}
	}
	return dual.Number{Real: quotient, Emag: (a.Emag - kernel.Chain(quotient, b.Emag)) / b.Real}
}

// product is dual.Mul, but that an Emag of zero adds nothing to the result's.
func product(a, b dual.Number) dual.Number {
	return dual.Number{Real: a.Real * b.Real, Emag: kernel.Chain(a.Real, b.Emag) + kernel.Chain(b.Real, a.Emag)}
}

var (
	productRule  = kernel.NewOp(func(p *kernel.Panel) bool { return tangents(p, product) })
	quotientRule = kernel.NewOp(func(p *kernel.Panel) bool { return tangents(p, Quo) })
)

// tangents sets operand 0 to the tangent of f of two pairs, which follow it.
func tangents(p *kernel.Panel, f func(a, b dual.Number) dual.Number) bool {
	return mem.Inlined(func() bool {
		for r := range p.Rows {
			dst, a, b := kernel.RowOf[float64](&p.Ops[0], r), rowOf(p, 1, 2, r), rowOf(p, 3, 4, r)
			for c := range p.Cols {
				*dst.At(c) = f(a.at(c).Get(), b.at(c).Get()).Emag
			}
		}
		return true
	})
}

// row is one row of both views of a pair.
type row struct{ value, tangent kernel.Cursor[float64] }

func rowOf(p *kernel.Panel, value, tangent, r int) row {
	return row{kernel.RowOf[float64](&p.Ops[value], r), kernel.RowOf[float64](&p.Ops[tangent], r)}
}

func (r row) at(c int) Ref { return Ref{r.value.At(c), r.tangent.At(c)} }

func nonlinear(name string, op operation, rule *kernel.Op, dst, a, b Pair) {
	write(name, dst, walk.Source, []Pair{a, b}, func(dst Pair) {
		applyRule(name, rule, dst.Tangent, a, b)
		op(dst.Value, a.Value, b.Value)
	})
}

func applyRule(name string, rule *kernel.Op, tangent *strided.View[float64], a, b Pair) {
	aValue, aTangent := a.descs()
	bValue, bTangent := b.descs()
	walk.Apply(name, rule, []*mem.Desc{mem.DescOf(tangent), aValue, aTangent, bValue, bTangent}, nil)
}

// Term is a pair with a weight, for [Combine].
type Term struct {
	weight dual.Number
	pair   Pair
}

// Scaled returns the term weight·p. It computes nothing.
func Scaled(weight dual.Number, p Pair) Term { return Term{weight, p} }

// Combine sets dst to the sum of the terms. Its value has the bits that
// [strided.Combine] gives.
func Combine(dst Pair, terms ...Term) {
	if len(terms) == 0 {
		dst.Fill(dual.Number{})
		return
	}
	const usual = 8
	sources := make([]Pair, 0, usual)
	for _, t := range terms {
		sources = append(sources, t.pair)
	}
	write("Combine", dst, walk.Term, sources, func(dst Pair) {
		value, tangent := dst.descs()
		views, weights := append(make([]*mem.Desc, 0, 2*usual), value, tangent), make([]kernel.Scalar, 2, 2*usual)
		op := &kernel.For(mem.Float64).CombinePairs
		for _, t := range terms {
			if math.IsNaN(t.weight.Real) || math.IsInf(t.weight.Real, 0) {
				op = op.Portable()
			}
			value, tangent := t.pair.descs()
			views, weights = append(views, value, tangent), append(weights, kernel.ScalarOf(t.weight.Real), kernel.ScalarOf(t.weight.Emag))
		}
		walk.ApplyMany(op, views, 2, weights)
	})
}

// Map sets each element of dst to f of that in src, in index order. The tangent is
// whatever f returns, for a constant too.
func Map(dst, src Pair, f func(dual.Number) dual.Number) {
	write("Map", dst, walk.Source, []Pair{src}, func(dst Pair) {
		value, tangent := dst.descs()
		srcValue, srcTangent := src.descs()
		walk.InOrder("Map", []*mem.Desc{value, tangent, srcValue, srcTangent}, func(p *kernel.Panel) bool {
			for r := range p.Rows {
				to, from := rowOf(p, 0, 1, r), rowOf(p, 2, 3, r)
				for c := range p.Cols {
					to.at(c).Set(f(from.at(c).Get()))
				}
			}
			return true
		})
	})
}

// Sum returns the sum of the elements.
func Sum(p Pair) dual.Number {
	p.check()
	return dual.Number{Real: strided.Sum(p.Value), Emag: strided.Sum(p.Tangent)}
}

// Dot returns the sum of the products of a and b, element by element.
func Dot(a, b Pair) dual.Number {
	a.check()
	b.check()
	value := strided.Dot(a.Value, b.Value)
	tangent := strided.Dot(a.Tangent, b.Value) + strided.Dot(a.Value, b.Tangent)
	if math.IsNaN(tangent) { // perhaps only from a tangent of zero times a value that is not finite
		products := strided.NewLike[float64](a.Value)
		applyRule("Dot", productRule, products, a, b)
		tangent = strided.Sum(products)
	}
	return dual.Number{Real: value, Emag: tangent}
}
