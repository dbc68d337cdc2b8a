package lower

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// steering marks, by ID, the indices, the bounds and the conditions of a nest, and all that they are
// computed from. It leaves out the conditions of some Ifs.
func steering(p *ir.Program, ignored map[*ir.Instr]bool) []bool {
	marked := make([]bool, p.Values)
	for again := true; again; { // what is put into a variable may be met before that is marked
		again = false
		for in := range ir.Backward(p.Body) {
			for _, input := range steeringInputs(in, marked, ignored) {
				again = again || input.Op == ir.Var && !marked[input.ID]
				marked[input.ID] = true
			}
		}
	}
	return marked
}

func steeringInputs(in *ir.Instr, marked []bool, ignored map[*ir.Instr]bool) []*ir.Instr {
	steers := true
	switch {
	case in.Op.Accesses():
		return in.Indices()
	case in.Op == ir.Set || in.Op == ir.Fold:
		steers = marked[in.Args[0].ID]
	case in.Op.Pure() || in.Op == ir.Var || in.Op == ir.Get:
		steers = marked[in.ID]
	case in.Op == ir.If:
		steers = !ignored[in]
	}
	if !steers {
		return nil
	}
	return in.Args
}

// changesAny reports whether the nest may write the memory of a marked Load.
func (n *Nest) changesAny(marked []bool, aliased bool) bool {
	for in := range ir.All(n.program.Body) {
		if in.Op == ir.Load && marked[in.ID] && n.changes(in.N, aliased) {
			return true
		}
	}
	return false
}

// ifsWithoutChecks returns the Ifs that have no say in whether a nest panics, as in a clamp in place: they
// only compute, reduce into results, and reach elements that have been reached before.
func ifsWithoutChecks(p *ir.Program) map[*ir.Instr]bool {
	found := map[*ir.Instr]bool{}
	var search func(body, reached []*ir.Instr) (harmless bool)
	search = func(body, reached []*ir.Instr) bool {
		harmless := true
		for _, in := range body {
			switch {
			case in.Op == ir.If:
				found[in] = search(in.Body, reached)
				harmless = harmless && found[in]
			case in.Op == ir.For:
				search(in.Body, reached)
				harmless = false
			case in.Op.Accesses():
				sameElement := func(other *ir.Instr) bool { return other.N == in.N && slices.Equal(other.Indices(), in.Indices()) }
				harmless = harmless && slices.ContainsFunc(reached[max(len(reached)-maxTracked, 0):], sameElement)
				reached = append(reached, in)
			case in.Op == ir.Fold:
				harmless = harmless && slices.Contains(p.Results, in.Args[0])
			default:
				harmless = harmless && in.Op.Pure()
			}
		}
		return harmless
	}
	search(p.Body, nil)
	return found
}
