package front

import (
	"fmt"
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// finish tidies the program, and writes the Go code around it. It returns nil if the pass has learnt something.
func (t *translator) finish() *Nest {
	if len(t.learnt) > 0 {
		return nil
	}
	for _, r := range t.results {
		t.b.Results = append(t.b.Results, r.fold.variable)
	}
	p := t.b.Finish()
	used := usedValues(p)
	for _, read := range t.foldReads {
		if used[read.get] {
			read.fold.fail(read.at, false)
		}
	}
	if len(p.Loops()) == 0 {
		t.learn(isIdle, "")
	}
	if len(t.learnt) > 0 {
		return nil
	}
	p.Body = tidy(p.Body, used, map[string]bool{})
	return t.describe(p)
}

func (t *translator) describe(p *ir.Program) *Nest {
	nest := &Nest{Program: p, Bind: t.bind(t.settleParams(p)), Turns: t.restate(t.outermost)}
	if !t.comparesPointers {
		nest.Snapshots = t.pointers
	}
	for _, o := range t.operands {
		p.Operands = append(p.Operands, o.Operand)
		switch {
		case o.Len == 0 || !t.knows(isStored, o.source.code.key):
		case o.source.variable == nil: // any of the pointers may lead to this array
			nest.Snapshots = nil
		case o.source.isLocal() && !slices.Contains(nest.Stored, o.source.variable):
			nest.Stored = append(nest.Stored, o.source.variable)
		}
	}
	for _, r := range t.results {
		target := t.newScript().code(r.target.code)
		nest.Reductions = append(nest.Reductions, Reduction{Target: target, Variable: r.target.variable})
	}
	if err := p.Verify(); err != nil {
		panic(err)
	}
	return nest
}

func usedValues(p *ir.Program) map[*ir.Instr]bool {
	used := map[*ir.Instr]bool{}
	for in := range ir.All(p.Body) {
		for _, arg := range in.Args {
			used[arg] = true
		}
	}
	return used
}

// tidy drops each Load whose value is not used, if another access checks its indices, and
// dissolves the Ifs that guard only a little arithmetic. checked has the elements that the bodies around this one access.
func tidy(body []*ir.Instr, used map[*ir.Instr]bool, checked map[string]bool) (kept []*ir.Instr) {
	var added []string
	check := func(in *ir.Instr) (isFirst bool) {
		key := elementKey(in)
		if checked[key] {
			return false
		}
		checked[key], added = true, append(added, key)
		return true
	}
	isIdle := func(in *ir.Instr) bool { return in.Op == ir.Load && !used[in] }
	for _, in := range body {
		if in.Op.Accesses() && !isIdle(in) {
			check(in)
		}
	}
	for _, in := range body {
		if in.Body != nil {
			in.Body = tidy(in.Body, used, checked)
		}
		switch {
		case isIdle(in) && !check(in):
		case in.Op == ir.If && isCheap(in.Body):
			kept = append(kept, in.Body...)
		default:
			kept = append(kept, in)
		}
	}
	for _, key := range added {
		delete(checked, key)
	}
	return kept
}

func elementKey(access *ir.Instr) string {
	key := []int{access.N}
	for _, index := range access.Indices() {
		key = append(key, index.ID)
	}
	return fmt.Sprint(key)
}

// isCheap reports whether it costs less to run a body in vain than to test whether to.
func isCheap(body []*ir.Instr) bool {
	const most = 8
	return len(body) <= most && !slices.ContainsFunc(body, func(in *ir.Instr) bool {
		return !in.Op.Pure() || in.Op.Approximate() || in.Op == ir.Div || in.Op == ir.Rem || in.Op == ir.Sqrt
	})
}

// settleParams makes a parameter of each invariant float formula, drops what is then unused, and returns the parameters' terms.
// The builder has put all invariants at the top.
func (t *translator) settleParams(p *ir.Program) (params []*term) {
	var formulas []*ir.Instr
	for _, in := range p.Body {
		convertsParam := in.Op == ir.Convert && in.Args[0].Op == ir.Param // which need not be passed twice
		if in.Type.IsFloat() && len(in.Args) > 0 && !convertsParam && t.computable(in) {
			t.termOf(in)
			formulas = append(formulas, in)
		}
	}
	for _, in := range formulas {
		in.Op, in.Args = ir.Param, nil
	}
	p.Prune()
	p.Params = nil
	for _, in := range p.Body {
		if in.Op != ir.Param {
			continue
		}
		x := t.termOf(in)
		if !slices.Contains(params, x) {
			params = append(params, x)
			p.Params = append(p.Params, ir.Parameter{Name: x.name, Type: in.Type})
		}
		in.Attr = &ir.Attr{N: slices.Index(params, x)}
	}
	return params
}
