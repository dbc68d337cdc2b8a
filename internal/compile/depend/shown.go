package depend

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// Shown returns a dependence between the turns of loop 0 that the source shows: one that is there
// whatever the parameters are, unless they make the loops trivially short. A condition on data is no excuse,
// since it cannot be decided at a call either. Shown tries many values, and is too slow for run time.
func Shown(p *ir.Program) (c Conflict, shown bool) {
	n := survey(p, &Facts{})
	defer n.release()
	l := &n.loops[0]
	if l.chained {
		return n.chain(l)
	}
	for _, a := range n.accesses {
		for _, b := range n.accesses {
			suspect := a.Op != ir.Load && a.class == b.class && overlap(a.Instr, b.Instr) && n.ifMet(a, b, false) == Carried
			if suspect && !n.optional(a) && !n.optional(b) && n.mayMeet(a, b, l) && n.alwaysMeet(a, b) {
				return Conflict{a.Instr, b.Instr}, true
			}
		}
	}
	return Conflict{}, false
}

// chain finds the Break or the variable that ties the turns of loop 0 together.
func (n *nest) chain(l *loop) (c Conflict, found bool) {
	if stop := findBreak(l.Body); stop != nil {
		return Conflict{stop, stop}, true
	}
	var uses []*ir.Instr
	for in := range ir.All(l.Body) {
		if (in.Op == ir.Get || in.Op == ir.Set || in.Op == ir.Fold) && n.invariant(in.Args[0], l) {
			uses = append(uses, in)
		}
	}
	for _, write := range uses {
		for _, other := range uses {
			foldTogether := write.Op == ir.Fold && other.Op == ir.Fold && write.With == other.With
			if write.Op != ir.Get && write.Args[0] == other.Args[0] && !foldTogether {
				return Conflict{write, other}, true
			}
		}
	}
	return Conflict{}, false
}

func findBreak(body []*ir.Instr) *ir.Instr {
	for _, in := range body {
		if in.Op == ir.Break {
			return in
		}
		if in.Op != ir.If {
			continue
		}
		if stop := findBreak(in.Body); stop != nil {
			return stop
		}
	}
	return nil
}

// optional reports whether a condition on parameters alone bears on an access. Trying values could miss its case.
func (n *nest) optional(a *access) bool {
	values := slices.Clone(a.Indices())
	for s := a.scope; s != nil; s = s.outer {
		if s.Op == ir.If {
			values = append(values, s.Args[0])
		}
	}
	seen := make([]bool, n.Values)
	for i := 0; i < len(values); i++ {
		in := values[i]
		if in.Type == ir.Bool && n.traits[in.ID].from == fromParam {
			return true
		}
		if !seen[in.ID] && in.Op.Pure() {
			seen[in.ID] = true
			values = append(values, in.Args...)
		}
	}
	return false
}
