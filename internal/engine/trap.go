package engine

import (
	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/mem"
)

// trap is a check that failed in a kernel, if it has sprung.
type trap struct {
	sprung bool
	site   int
	value  int64
}

// raise panics as the plain loop would at a trap. Where that is with an error of
// the runtime, it makes the same mistake, since nothing else can create one.
func (c *Call) raise(t trap) {
	site := c.program.lowered.Sites[t.site]
	zero, negative := 0, -1
	switch site.Fault {
	case ir.BadIndex:
		index(site.Limit, t.value)
	case ir.DivideByZero:
		_ = 1 / zero
	case ir.NegativeShift:
		_ = 1 << negative
	case ir.NoFault:
		declared, view := &c.program.Operands[site.Operand], c.operands[site.Operand].view
		if !declared.Table {
			panic(view.IndexError(declared.Rank, site.Axis, uint64(t.value), true))
		}
		index(view.Len, t.value)
	}
	mem.Panicf("%s: a check failed for index %d, which is in range", c.program.where, t.value)
}

// index indexes a slice of some length.
func index(length int, i int64) { _ = make([]struct{}, length)[i] }
