package x86

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// findFields looks for Writes, from the first instruction on, that fill each other's gaps and
// have only arithmetic between them. All but the last are deferred to that.
func (v *survey) findFields(rest []*ir.Instr) {
	first := rest[0]
	size := first.Args[0].Type.Size()
	count := first.Step / size
	hasGaps := first.Lanes > 1 && 2 <= count && count <= maxStride && first.Step%size == 0
	joined := v.of(first).deferred || v.fields[first] != nil
	if !hasGaps || joined {
		return
	}
	var found [maxStride]*ir.Instr
	writes := found[:0]
	for _, in := range rest {
		if in.Op.Pure() || in.Op == ir.Get {
			continue
		}
		if in.Op != ir.Write || in.Mask() != nil || !sameRow(in, first) {
			return
		}
		writes = append(writes, in)
		if len(writes) == count {
			v.joinFields(slices.Clone(writes), size)
			return
		}
	}
}

// sameRow reports whether two Writes differ in nothing that bears on addresses but their Offsets.
func sameRow(a, b *ir.Instr) bool {
	x, y := a.Args[0], b.Args[0]
	return x.Type.Size() == y.Type.Size() && x.Lanes == y.Lanes &&
		a.Args[1] == b.Args[1] && a.Args[2] == b.Args[2] && a.Scale == b.Scale && a.Step == b.Step
}

func (v *survey) joinFields(writes []*ir.Instr, size int) {
	last := writes[len(writes)-1]
	slices.SortFunc(writes, func(a, b *ir.Instr) int { return a.Offset - b.Offset })
	for i, in := range writes {
		if in.Offset != writes[0].Offset+i*size {
			return
		}
	}
	for _, in := range writes {
		v.of(in).deferred = in != last
		v.of(in).site = v.of(last)
	}
	if v.fields == nil {
		v.fields = make(map[*ir.Instr][]*ir.Instr)
	}
	v.fields[last] = writes
}

// writeFields does several Writes, which fill each other's gaps, by whole stores.
func (s *selector) writeFields(writes []*ir.Instr) {
	fields, parts := make([]value, len(writes)), make([]value, len(writes))
	for i, in := range writes {
		fields[i] = s.load(s.stored(s.value(in.Args[0]))).unsigned()
	}
	a := s.locate(writes[0], writes[0].Args[1:], fields[0])
	each := s.partLanes(a.shape)
	for first := 0; first < a.shape.lanes(); first += each {
		for i, field := range fields {
			parts[i] = s.slice(field, first, each)
		}
		for i, x := range s.interleave(parts) {
			s.store(s.at(x, s.address(&a, int64(first)*a.step+int64(i)*int64(x.bytes))), x)
		}
	}
}
