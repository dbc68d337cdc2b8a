package depend

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// Static returns what holds for all values of the parameters, if the operands share no memory that is written.
func Static(p *ir.Program) Report { return Concrete(p, &Facts{}) }

// Concrete returns what holds for one call. It keeps no reference to f.
func Concrete(p *ir.Program, f *Facts) Report {
	n := survey(p, f)
	defer n.release()
	r := Report{Loops: make([]Loop, len(n.loops)), Settled: true, Params: n.steering()}
	for i := range n.loops {
		v := n.judge(&n.loops[i])
		r.Loops[i] = Loop{v.kind, n.addedTo(&n.loops[i], v)}
		if v.unsettled && f.Params == nil && len(r.Params) > 0 {
			r.Settled = false
		}
	}
	return r
}

// verdict is what has been found against a loop.
type verdict struct {
	kind      Kind
	colliding []int // classes
	unsettled bool
}

func (n *nest) judge(l *loop) (v verdict) {
	if l.chained {
		return verdict{kind: Carried}
	}
	group := make([]*access, 0, 32)
	for class, written := range n.written {
		if !written {
			continue
		}
		group = group[:0]
		for _, a := range n.accesses[l.first:l.end] {
			if a.class == class {
				group = append(group, a)
			}
		}
		if len(group) == 0 || n.inStep(group, l) {
			continue
		}
		kind := n.judgeOperand(group, l, &v)
		if kind == Adds {
			v.colliding = append(v.colliding, class)
		}
		v.kind = max(v.kind, kind)
		if v.kind == Carried {
			break
		}
	}
	return v
}

// judgeOperand returns the worst that can be said of the accesses of l to one class.
func (n *nest) judgeOperand(group []*access, l *loop, v *verdict) (worst Kind) {
	onlyAdded := !slices.ContainsFunc(group, func(a *access) bool { return a.Op != ir.AddTo })
	for i, a := range group {
		if a.Op == ir.Load {
			continue
		}
		for j, b := range group {
			if j < i && b.Op != ir.Load || n.glance(a, b, l) == 0 || !overlap(a.Instr, b.Instr) {
				continue
			}
			kind := n.ifMet(a, b, onlyAdded)
			if kind <= worst || !n.mayMeet(a, b, l) {
				continue
			}
			worst = kind
			v.unsettled = v.unsettled || n.valuesMayHelp(a, b)
			if worst == Carried {
				return worst
			}
		}
	}
	return worst
}

// ifMet returns what two accesses make of a loop if they meet in it.
func (n *nest) ifMet(a, b *access, onlyAdded bool) Kind {
	switch {
	case commute(a.Instr, b.Instr) && onlyAdded:
		return Adds
	case commute(a.Instr, b.Instr), n.byData(a), n.byData(b):
		return Ordered
	}
	return Carried
}

func (n *nest) mayMeet(a, b *access, l *loop) bool {
	possible := n.glance(a, b, l)
	if possible&forwards != 0 && n.ask(a, b, l) {
		return true
	}
	return possible&backwards != 0 && a != b && n.ask(b, a, l)
}

func (n *nest) byData(a *access) bool {
	return slices.ContainsFunc(a.Indices(), func(index *ir.Instr) bool { return n.traits[index.ID].from&fromData != 0 })
}

// valuesMayHelp reports whether the values of the parameters could keep two accesses apart,
// other than by cutting a loop short. A parameter is of no use in an index that only data moves.
func (n *nest) valuesMayHelp(a, b *access) bool {
	helps := func(index *ir.Instr) bool {
		from := n.traits[index.ID].from
		return from&fromParam != 0 && from != fromParam|fromData
	}
	return !n.byData(a) && !n.byData(b) || slices.ContainsFunc(a.Indices(), helps) || slices.ContainsFunc(b.Indices(), helps)
}

// addedTo returns [Loop.Colliding]. For a loop that must keep its order, that is all to which it adds.
func (n *nest) addedTo(l *loop, v verdict) (operands []int) {
	for _, a := range n.accesses[l.first:l.end] {
		collides := v.kind > Adds || slices.Contains(v.colliding, a.class)
		if a.Op == ir.AddTo && collides && !slices.Contains(operands, a.N) {
			operands = append(operands, a.N)
		}
	}
	slices.Sort(operands)
	return operands
}

// steering returns [Report.Params].
func (n *nest) steering() (params []int) {
	var mark func(values []*ir.Instr)
	mark = func(values []*ir.Instr) {
		for _, in := range values {
			t := &n.traits[in.ID]
			if t.steers || t.from&fromParam == 0 || in.Type.IsFloat() {
				continue
			}
			t.steers = true
			if in.Op == ir.Param {
				params = append(params, in.N)
			}
			mark(in.Args)
		}
	}
	for _, a := range n.accesses {
		mark(a.Indices())
		for s := a.scope; s != nil && !n.traits[s.ID].steers; s = s.outer {
			n.traits[s.ID].steers = true
			mark(s.Args)
		}
	}
	for _, l := range n.loops {
		mark(l.Args)
	}
	slices.Sort(params)
	return slices.Compact(params)
}
