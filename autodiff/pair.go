// Package autodiff takes forward-mode derivatives through view code.
//
// A [Pair] is a view with its tangent view: the derivative of each element with
// respect to one input. An index selects the same cell in both, and yields a
// dual number of gonum's num/dual. Give the input an Emag of 1, compute with dual
// numbers and the functions here, and the Emag of a result is its derivative.
//
// In the functions here, a tangent of zero adds nothing to a derivative, even if the
// value that it is multiplied by is infinite or NaN. Those of package dual give NaN.
//
// The rules of package strided hold: extents must match, and a destination may
// overlap its sources in any way.
package autodiff

import (
	"cmp"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/num/dual"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/walk"
)

// Pair is a view and its tangent. They have equal extents and any layouts, and
// must not overlap each other. Every function panics on a Pair that breaks this,
// except that indexing notices an overlap only if both start at one address.
type Pair struct{ Value, Tangent *strided.View[float64] }

// New returns a pair of zeroed views.
func New(l strided.Layout, extents ...int) Pair {
	return Pair{strided.New[float64](l, extents...), strided.New[float64](l, extents...)}
}

// Constant returns a pair that shares v, with a new tangent of zeros.
func Constant(v *strided.View[float64]) Pair { return Pair{v, strided.NewLike[float64](v)} }

func (p Pair) descs() (value, tangent *mem.Desc) { return mem.DescOf(p.Value), mem.DescOf(p.Tangent) }

// fault returns what is wrong with p, or nil.
func (p Pair) fault() error {
	if p.Value == nil || p.Tangent == nil {
		return errors.New("autodiff: a Pair needs both a value and a tangent")
	}
	switch value, tangent := p.descs(); {
	case !value.SameExtents(tangent):
		return fmt.Errorf("autodiff: the value, %s, does not match the tangent, %s", value.Describe(), tangent.Describe())
	case mem.Overlap(value, tangent):
		return fmt.Errorf("autodiff: the value, %s, overlaps the tangent, %s", value.Describe(), tangent.Describe())
	}
	return nil
}

func (p Pair) check() {
	if err := p.fault(); err != nil {
		panic(err)
	}
}

// indexError explains why a pair cannot be indexed.
//
//go:noinline
func (p Pair) indexError() error {
	return cmp.Or(p.fault(), errors.New("autodiff: an empty Pair has no elements to index"))
}

// Ref is one cell in both views of a pair.
type Ref struct{ Value, Tangent *float64 }

// Get returns the cell's number.
func (r Ref) Get() dual.Number { return dual.Number{Real: *r.Value, Emag: *r.Tangent} }

// Set stores x in the cell.
func (r Ref) Set(x dual.Number) { *r.Value, *r.Tangent = x.Real, x.Emag }

// Slice is [strided.View.Slice] on both views.
func (p Pair) Slice(s ...strided.Selector) Pair {
	p.check()
	return Pair{p.Value.Slice(s...), p.Tangent.Slice(s...)}
}

// Permute is [strided.View.Permute] on both views.
func (p Pair) Permute(axes ...int) Pair {
	p.check()
	return Pair{p.Value.Permute(axes...), p.Tangent.Permute(axes...)}
}

// Resized is [strided.View.Resized] on both views.
func (p Pair) Resized(extents ...int) Pair {
	p.check()
	return Pair{p.Value.Resized(extents...), p.Tangent.Resized(extents...)}
}

// Fill sets every element to x.
func (p Pair) Fill(x dual.Number) {
	write("Fill", p, walk.Source, nil, func(dst Pair) {
		dst.Value.Fill(x.Real)
		dst.Tangent.Fill(x.Emag)
	})
}
