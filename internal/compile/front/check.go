package front

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// check panics unless an Int64 is the index of one of count entries.
func (t *translator) check(index *ir.Instr, count int) {
	limit := t.b.Int(int64(count))
	switch {
	case index.IsConst() && index.Bits < uint64(count):
	case len(t.loops) == 0:
		t.assume(t.b.Do(ir.And, t.b.Do(ir.Le, t.b.Int(0), index), t.b.Do(ir.Lt, index, limit)), "an index is out of range")
	default:
		t.test(ir.Instr{Op: ir.Check}, index, limit)
	}
}

// require panics unless a condition holds.
func (t *translator) require(condition *ir.Instr, fault ir.Fault) {
	condition = t.refine(condition)
	switch {
	case condition.Is(1):
	case len(t.loops) == 0:
		t.assume(condition, "the loop's header panics")
	default:
		t.test(ir.Instr{Op: ir.Require, Attr: &ir.Attr{Fault: fault}}, condition)
	}
}

// test adds a Check or a Require, unless the same is sure to have passed.
func (t *translator) test(in ir.Instr, args ...*ir.Instr) {
	key := [2]*ir.Instr{args[0], args[len(args)-1]}
	if earlier := t.tested[key]; earlier == nil || !t.b.Reaches(earlier) {
		t.tested[key] = t.b.Emit(in, args...)
		t.fallible = append(t.fallible, t.tested[key])
	}
}

// mayPanic calls do, and reports whether that made an instruction that may panic where none before it would have.
func (t *translator) mayPanic(do func()) bool {
	count := len(t.fallible)
	do()
	return slices.ContainsFunc(t.fallible[count:], func(in *ir.Instr) bool {
		return !slices.ContainsFunc(t.fallible[:count], func(earlier *ir.Instr) bool {
			return sameElement(in, earlier) && t.b.Reaches(earlier)
		})
	})
}

func sameElement(a, b *ir.Instr) bool {
	return a.Op.Accesses() && b.Op.Accesses() && a.N == b.N && slices.Equal(a.Indices(), b.Indices())
}

// checkInsideNest refuses an effect in the header of the outermost loop.
func (t *translator) checkInsideNest() {
	if len(t.loops) == 0 {
		t.refuse("the header of the outermost loop runs a loop or changes something; do that before the loop, and keep the bound in a variable")
	}
}
