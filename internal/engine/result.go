package engine

import "github.com/strided/strided/internal/compile/ir"

// reduction is a variable that a nest folds values into.
type reduction struct {
	typ   ir.Type
	with  ir.Op // Invalid if nothing is ever folded
	first int   // the parameter that is its value before the nest
}

func (r *reduction) fold(total, partial uint64) uint64 {
	if r.with == ir.Invalid {
		return total
	}
	return ir.Eval(r.with, r.typ, r.typ, total, partial, 0)
}

// fold folds each of some partial results into its total.
func (s *survey) fold(totals, partial []uint64) {
	for i := range s.results {
		totals[i] = s.results[i].fold(totals[i], partial[i])
	}
}

// startParts gives each of some parts results that nothing has been folded into.
func (c *Call) startParts(parts int) {
	c.partials = c.partials[:0]
	for range parts {
		for _, r := range c.program.survey.results {
			c.partials = append(c.partials, ir.Identity(r.with, r.typ))
		}
	}
}

func (c *Call) partial(part int) []uint64 { return c.partials[part*len(c.results):][:len(c.results)] }

// joinParts sets the results from those of the parts, in their order.
func (c *Call) joinParts(parts int) {
	for part := 1; part < parts; part++ {
		c.program.survey.fold(c.partial(0), c.partial(part))
	}
	c.finishResults(c.partial(0))
}

// finishResults sets the results from what the whole box has folded.
func (c *Call) finishResults(whole []uint64) {
	for i := range c.results {
		r := &c.program.survey.results[i]
		c.results[i] = r.fold(c.frame[r.first], whole[i])
	}
}

// Result returns a result, in the form of [ir.Attr.Bits], once a device or [Call.Spread] has done the work.
func (c *Call) Result(n int) uint64 { return c.results[n] }
