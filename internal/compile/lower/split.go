package lower

import (
	"math"

	"github.com/strided/strided/internal/compile/ir"
)

// splitter cuts each loop that is to run in vectors in two. In its interior the guesses hold and indices are
// in range, so that conditions and checks vanish and indices move evenly. Its rim, if there is one, stays scalar
// and as general as it was.
type splitter struct {
	copier
	nest     *Nest
	shape    *Shape
	forms    forms
	spans    spans
	interior *interior // while one is being written
}

func (n *Nest) split(shape *Shape, from draft) draft {
	s := &splitter{nest: n, shape: shape}
	s.start(n, from, s.instr)
	s.body(from.Body)
	return s.finish()
}

func (s *splitter) instr(old *ir.Instr) {
	switch {
	case s.interior != nil:
		s.interior.instr(old)
	case s.from.notes.get(old).plan != nil:
		s.loop(old)
	default:
		s.copy(old)
	}
}

// loop writes a loop, in as many passes as it has phases.
func (s *splitter) loop(old *ir.Instr) {
	lo, hi := s.value(old.Args[0]), s.value(old.Args[1])
	p := s.from.notes.get(old).plan
	if !p.inBox {
		hi = s.Do(ir.Max, lo, hi)
	}
	if p.phases == 1 {
		s.pass(old, lo, hi, func(index *ir.Instr) *ir.Instr { return index })
		return
	}
	phases := s.Int(int64(p.phases))
	s.For("phase", s.Int(0), phases, 1, func(phase *ir.Instr) {
		first := s.Do(ir.Add, lo, phase)
		length := s.Convert(ir.Uint64, offset(&s.Builder, s.Do(ir.Sub, hi, first), phases.Int()-1))
		turns := s.Convert(ir.Int64, s.Do(ir.Div, length, s.Convert(ir.Uint64, phases)))
		s.pass(old, s.Int(0), turns, func(turn *ir.Instr) *ir.Instr {
			return s.Do(ir.Add, first, s.Do(ir.Mul, turn, phases))
		})
	})
}

// pass writes the interior and the rim of the turns from lo to hi. index gives the old loop's index in a turn.
func (s *splitter) pass(old, lo, hi *ir.Instr, index func(turn *ir.Instr) *ir.Instr) {
	p := *s.from.notes.get(old).plan
	var first, end *ir.Instr
	s.For(old.Name, lo, hi, 1, func(turn *ir.Instr) {
		s.notes.set(turn, note{plan: &p})
		s.made[old.ID] = index(turn)
		inside := newInterior(s, turn, &p)
		s.interior = inside
		s.body(old.Body)
		s.interior = nil
		s.At(s.Depth()-1, func() {
			p.tail = p.chooseTail(s.shape.Target, inside.assumes())
			first, end = inside.bounds()
			if p.tail == overlapped {
				end = s.Do(ir.Select, s.cannotOverlap(first, end, hi, int64(p.lanes)), first, end)
			}
		})
		turn.Args[0], turn.Args[1] = first, end
	})
	if first == lo && end == hi {
		return
	}
	head := s.Do(ir.Sub, first, lo)
	turns := s.Do(ir.Add, head, s.Do(ir.Sub, hi, end))
	s.If(s.Do(ir.Ne, turns, s.Int(0)), ir.Rare, func() {
		skipped := s.Do(ir.Sub, end, first)
		s.For("rim", lo, s.Do(ir.Sub, hi, skipped), 1, func(turn *ir.Instr) {
			s.made[old.ID] = index(s.Do(ir.Select, s.Do(ir.Lt, turn, first), turn, s.Do(ir.Add, turn, skipped)))
			s.body(old.Body)
		})
	})
}

// cannotOverlap returns whether the turns from first to end, which is at most hi, are
// too few for a whole vector, or so high that the steps past the last vector would wrap.
func (s *splitter) cannotOverlap(first, end, hi *ir.Instr, lanes int64) *ir.Instr {
	few := below(&s.Builder, s.Do(ir.Sub, end, first), s.Int(lanes))
	highest := math.MaxInt64 - 2*lanes
	if s.spans.of(hi).most <= highest {
		return few
	}
	return s.Do(ir.Or, few, s.Do(ir.Lt, s.Int(highest), hi))
}
