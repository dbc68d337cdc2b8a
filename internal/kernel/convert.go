package kernel

import (
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/strided/strided/internal/mem"
)

// conversions returns the loops that convert each real kind to D.
func conversions[D Real]() [mem.Kinds]Loop {
	loops := [mem.Kinds]Loop{
		mem.Int8: convert[D, int8], mem.Uint8: convert[D, uint8],
		mem.Int16: convert[D, int16], mem.Uint16: convert[D, uint16],
		mem.Int32: convert[D, int32], mem.Uint32: convert[D, uint32],
		mem.Int64: convert[D, int64], mem.Uint64: convert[D, uint64],
		mem.Float32: convert[D, float32], mem.Float64: convert[D, float64],
	}
	if isInteger := D(1)/2 == 0; isInteger {
		loops[mem.Float32], loops[mem.Float64] = saturate[D, float32], saturate[D, float64]
	}
	return loops
}

func convert[D, S Real](p *Panel) bool { return unary(p, func(x S) D { return D(x) }) }

// saturate converts floats to the integer type D.
func saturate[D Real, S constraints.Float](p *Panel) bool {
	ones := ^uint64(0) >> (64 - 8*unsafe.Sizeof(D(0)))
	lowest, highest := D(0), D(ones)
	if highest < 0 {
		highest = D(ones >> 1)
		lowest = -highest - 1
	}
	// Where S cannot hold highest, it rounds up to the first value out of range.
	low, high := S(lowest), S(highest)
	return unary(p, func(x S) D {
		switch {
		case x > low && x < high:
			return D(x)
		case x >= high:
			return highest
		case x <= low:
			return lowest
		}
		return 0
	})
}

func unary[D, S Real](p *Panel, f func(S) D) bool {
	return inline(func() {
		cols := p.Cols
		for r := range p.Rows {
			dst, src := RowOf[D](&p.Ops[0], r), RowOf[S](&p.Ops[1], r)
			for c := range cols {
				*dst.At(c) = f(*src.At(c))
			}
		}
	})
}
