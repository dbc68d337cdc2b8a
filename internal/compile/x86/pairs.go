package x86

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// AVX2 shuffles fast only within each half of a register. Taking every second lane from two registers
// therefore leaves the middle quarters swapped, and a slow permutation must put them right. A loop that
// does so often, as over complex numbers or cells of one colour, is twisted: it keeps all its vectors that way.

// twists reports whether a loop may be twisted, and gains by it.
func (s *selector) twists(loop *ir.Instr) bool {
	if s.avx512 {
		return false
	}
	spared, size := 0, 0 // permutations, and the bytes of every lane in memory
	for _, in := range loop.Body {
		if !s.ignoresOrder(in, loop) {
			return false
		}
		if in.Lanes == 1 || in.Op != ir.Read && in.Op != ir.Write {
			continue
		}
		own := in.Accessed().Size()
		if size == 0 {
			size = own
		}
		switch {
		case own != size || size < 4 || size*in.Lanes < 32 || in.Step != size && in.Step != 2*size:
			return false
		case in.Step == size:
			spared--
		case in.Op == ir.Read:
			spared++
		case s.fields[in] != nil:
			spared += 2
		}
	}
	return spared > 0
}

// ignoresOrder reports whether the order of lanes matters to an instruction in a loop only where they meet memory.
func (s *selector) ignoresOrder(in, loop *ir.Instr) bool {
	isVector := func(x *ir.Instr) bool { return x.Lanes > 1 }
	if !isVector(in) {
		return in.Body == nil && !slices.ContainsFunc(in.Args, isVector)
	}
	fromOutside := func(arg *ir.Instr) bool {
		return isVector(arg) && s.of(arg).loop != s.of(loop) && arg.Op != ir.Const && arg.Op != ir.Splat
	}
	accesses := (in.Op == ir.Read || in.Op == ir.Write) && in.Mask() == nil
	return (accesses || in.Op.Arithmetic() || in.Op == ir.Splat) && !slices.ContainsFunc(in.Args, fromOutside)
}

// swapMiddle exchanges the middle quarters of each register of x, if that is wanted.
func (s *selector) swapMiddle(wanted bool, x value) value {
	if !wanted {
		return x
	}
	return s.produce(x.shape(), vpermqImm, x, middleSwapped)
}

// laneAt returns which lane of x is at a place in its registers.
func (s *selector) laneAt(x value, place int) int {
	if !s.twisted {
		return place
	}
	quarter := 8 / int(x.size)
	return place + [...]int{0, quarter, -quarter, 0}[place/quarter%4]
}

// inPairs reports whether an access takes every second lane of whole registers with AVX2.
func (s *selector) inPairs(a *access) bool {
	return !s.avx512 && a.stride() == 2 && a.shape.size >= 4 && a.shape.bytes >= 32
}

// readPairs reads such an access. Its last load ends with the last lane.
func (s *selector) readPairs(a *access) value {
	const evenThenOdd, oddPairs = 0b11_01_10_00, 0b1100_1100
	op, chosen := vshufps, evenThenOdd
	if a.shape.size == 8 {
		op, chosen = vpblendd, oddPairs
	}
	part := a.shape.spanning(32)
	return s.fromPieces(a.shape.lanes(), part.lanes(), func(first int) value {
		origin := s.address(a, int64(first)*a.step)
		x, y := s.at(part, origin), s.at(part, origin.Plus(32-int(part.size)))
		return s.swapMiddle(!s.twisted, s.applyImm(op, x, y, chosen))
	})
}

// fieldOfPairs returns the first or the second of the pairs that fill some registers.
func (s *selector) fieldOfPairs(registers []value, field int) value {
	each := registers[0].lanes()
	return s.fromPieces(len(registers)*each/2, each, func(first int) value {
		x, y := registers[2*first/each], registers[2*first/each+1]
		op, chosen := vshufps, [...]int{evenLanes, oddLanes}[field]
		if x.size == 8 {
			op = [...]opcode{vpunpckl.of(8), vpunpckh.of(8)}[field]
		}
		return s.swapMiddle(!s.twisted, s.applyImm(op, x, y, chosen))
	})
}
