package kernel

import (
	"bytes"
	"math"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/strided/strided/internal/mem"
)

// Equal is the Loop that compares two operands with ==.
func Equal[T comparable](p *Panel) bool {
	cols := p.Cols
	for r := range p.Rows {
		a, b := RowOf[T](&p.Ops[0], r), RowOf[T](&p.Ops[1], r)
		for c := range cols {
			if *a.At(c) != *b.At(c) {
				return false
			}
		}
	}
	return true
}

// equalBits compares long runs of integers as bytes.
func equalBits[T constraints.Integer](p *Panel) bool {
	size := int(unsafe.Sizeof(T(0)))
	if p.Cols < 8 || p.Ops[0].Col != size || p.Ops[1].Col != size {
		return Equal[T](p)
	}
	for r := range p.Rows {
		a, b := RowOf[T](&p.Ops[0], r), RowOf[T](&p.Ops[1], r)
		if !bytes.Equal(mem.BytesAt(a.start, p.Cols*size), mem.BytesAt(b.start, p.Cols*size)) {
			return false
		}
	}
	return true
}

func closeTo[T constraints.Float](p *Panel) bool {
	atol, rtol := ValueOf[T](&p.Ops[0].Weight), ValueOf[T](&p.Ops[1].Weight)
	for r := range p.Rows {
		a, b := RowOf[T](&p.Ops[0], r), RowOf[T](&p.Ops[1], r)
		for c := range p.Cols {
			if !Close(*a.At(c), *b.At(c), rtol, atol) {
				return false
			}
		}
	}
	return true
}

// Close reports whether x equals y, or differs from it by a finite amount of at
// most atol + rtol·|y|.
func Close[T constraints.Float](x, y, rtol, atol T) bool {
	distance := math.Abs(float64(x - y))
	return x == y || distance <= float64(atol+T(rtol*T(math.Abs(float64(y))))) && distance <= math.MaxFloat64
}
