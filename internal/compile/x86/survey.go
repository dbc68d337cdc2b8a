package x86

import (
	"math"
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// role is a set of ways in which a value is used.
type role uint8

const (
	asValue     role = 1 << iota
	asAddress        // as a base or an index, whose constant term can be a displacement
	asScaled         // where it can be multiplied by 2, 4 or 8 for nothing
	asCondition      // to branch or to choose, for which the flags will do
	asTerm           // of an FMA, which can change its sign for nothing
	asReport         // only on the way out of a trap
)

// facts is what selection must know of an instruction before it gets there.
type facts struct {
	loop     *facts // the innermost For that holds it, or nil
	site     *facts // the last instruction whose code needs the value
	position int32
	end      int32 // of a For: a position after all of its body
	stretch  int32 // is shared by instructions with no store and no edge of a block between them
	uses     int32
	nextSet  int32 // of a Var: the position of the first Set after the instruction in hand
	roles    role
	hoisted  bool  // it is used in a loop that does not hold it
	maskSize uint8 // of a Bool vector: the largest size of lanes that it stems from

	deferred bool // its users do its work, so it has no code at its own place
	shared   bool // of a Get: the variable keeps this value for as long as it is needed
	leaves   bool // of a For: it has a Break that is not the last thing in a turn
	closes   bool // of a Break or an If: nothing follows it in the turn
}

// survey holds the facts of a kernel, by ID.
type survey struct {
	facts []facts
	words int // the kernel's own, at the start of the frame
	// fields has the Writes that together fill memory, by address, under the last to run.
	fields  map[*ir.Instr][]*ir.Instr
	records map[*ir.Instr]*record
	recent  []*record // that further Reads may join

	position, stretch int32
}

func newSurvey(p *ir.Program) survey {
	v := survey{facts: make([]facts, p.Values), words: len(p.Params)}
	v.number(p.Body, nil, false)
	v.weigh(p.Body)
	return v
}

func (v *survey) of(in *ir.Instr) *facts { return &v.facts[in.ID] }

// number goes from first to last, and notes where each instruction is.
func (v *survey) number(body []*ir.Instr, loop *facts, closes bool) {
	for i, in := range body {
		f := v.of(in)
		v.position++
		f.position = v.position
		f.stretch = v.stretch
		f.loop = loop
		f.closes = closes && i == len(body)-1
		if in.Lanes > 1 && (in.Type == ir.Bool || in.Op == ir.Set) {
			v.traceMask(in)
		}
		switch in.Op {
		case ir.If:
			v.stretch++
			v.number(in.Body, loop, f.closes)
			v.stretch++
		case ir.For:
			v.stretch++
			v.number(in.Body, f, true)
			v.stretch++
			v.position++
			f.end = v.position
		case ir.Read:
			v.findRecord(in)
		case ir.Write:
			v.stretch++
			v.findFields(body[i:])
		case ir.Scatter, ir.ScatterAdd:
			v.stretch++
		case ir.Var:
			f.nextSet = math.MaxInt32
		case ir.Break:
			loop.leaves = loop.leaves || !f.closes
		case ir.Output:
			v.words = max(v.words, in.N+1)
		}
	}
}

// traceMask passes on the size of the lanes that were compared, so that a variable can keep a mask in that form.
func (v *survey) traceMask(in *ir.Instr) {
	f := v.of(in)
	if in.Op == ir.Set {
		f = v.of(in.Args[0])
	}
	for _, arg := range in.Args {
		f.maskSize = max(f.maskSize, v.of(arg).maskSize)
		if in.Op.Compares() {
			f.maskSize = max(f.maskSize, uint8(arg.Type.Size()))
		}
	}
}

// weigh goes from last to first, so that it has met all users of an instruction when it decides on that.
func (v *survey) weigh(body []*ir.Instr) {
	for _, in := range slices.Backward(body) {
		f := v.of(in)
		v.weigh(in.Body)
		switch {
		case in.Op == ir.Set:
			v.of(in.Args[0]).nextSet = f.position
		case in.Op == ir.Get:
			f.shared = f.lastUse() <= v.of(in.Args[0]).nextSet
		case in.Op != ir.Write && f.uses > 0:
			f.deferred = canDefer(in, f)
		}
		for i, arg := range in.Args {
			v.use(arg, f, roleOf(in, f, i))
		}
		if in.Op == ir.For {
			v.use(in.Args[1], &facts{position: f.end, loop: f.loop, stretch: -1}, asValue)
		}
	}
}

// use notes that user needs a value.
func (v *survey) use(arg *ir.Instr, user *facts, r role) {
	f := v.of(arg)
	site, times := user, int32(1)
	if user.deferred {
		site, times = user.site, max(user.uses, 1)
	}
	f.uses = min(f.uses+times, math.MaxInt16)
	f.roles |= r
	f.hoisted = f.hoisted || user.loop != f.loop
	if f.site == nil || site.position > f.site.position {
		f.site = site
	}
}

// lastUse returns the position up to which a value is needed. A loop that uses it needs it to its end.
func (f *facts) lastUse() int32 {
	if f.site == nil {
		return f.position
	}
	last := f.site.position
	for loop := f.site.loop; loop != f.loop; loop = loop.loop {
		last = loop.end
	}
	return last
}

// canDefer reports whether the users of an instruction can do its work for less than it costs alone.
func canDefer(in *ir.Instr, f *facts) bool {
	switch {
	case in.Op == ir.Read:
		return in.IsWholeRead() && f.uses == 1 && f.site.stretch == f.stretch
	case !in.Op.Pure() || len(in.Args) == 0:
		return false
	case f.roles == asReport:
		return f.uses == 1 || in.Op == ir.Convert || in.Op == ir.Splat
	case in.Op == ir.Neg:
		return f.roles == asTerm
	case in.Lanes > 1:
		return false
	case hasConstantTerm(in):
		return f.roles&^asReport == asAddress
	case scaleOf(in) > 1:
		return f.roles&^asReport == asScaled && !f.hoisted
	case f.roles != asCondition || f.hoisted:
		return false
	case in.Op.Compares():
		return true
	}
	return f.uses == 1 && (in.Op == ir.And || in.Op == ir.Or || in.Op == ir.Not || in.Op == ir.Any)
}

// roleOf returns the way in which an instruction uses its argument i.
func roleOf(in *ir.Instr, f *facts, i int) role {
	if f.deferred && f.roles == asReport {
		return asReport
	}
	switch in.Op {
	case ir.Write, ir.Scatter, ir.ScatterAdd:
		return addressRole(in, in.Args[i], i-1)
	case ir.Read, ir.Gather, ir.Prefetch:
		return addressRole(in, in.Args[i], i)
	case ir.If, ir.Select, ir.Trap:
		if i == 0 && in.Args[0].Lanes == 1 {
			return asCondition
		}
		if i == 1 && in.Op == ir.Trap {
			return asReport
		}
	case ir.FMA:
		return asTerm
	case ir.And, ir.Or, ir.Not:
		if f.deferred {
			return asCondition
		}
	case ir.Add:
		if f.deferred {
			return asAddress
		}
		if scaleOf(in.Args[i]) > 1 {
			return asScaled
		}
	}
	return asValue
}

// addressRole is roleOf for an access, where the base is argument 0.
func addressRole(in, arg *ir.Instr, i int) role {
	switch factor := scaleOf(arg); {
	case i == 1 && factor > 1 && factor*in.Scale <= 8:
		return asScaled
	case i == 0 || i == 1:
		return asAddress
	}
	return asValue
}

// hasConstantTerm reports whether in adds a constant to a scalar Int64.
func hasConstantTerm(in *ir.Instr) bool {
	return in.Op == ir.Add && in.Type == ir.Int64 && in.Lanes == 1 && in.Args[1].IsConst()
}

// scaleOf returns 2, 4 or 8 if in multiplies a scalar Int64 by that, and otherwise 1.
func scaleOf(in *ir.Instr) int {
	if in.Op != ir.Mul && in.Op != ir.Shl || in.Type != ir.Int64 || in.Lanes > 1 || !in.Args[1].IsConst() {
		return 1
	}
	factor := in.Args[1].Bits
	if in.Op == ir.Shl {
		factor = 1 << factor
	}
	if factor == 2 || factor == 4 || factor == 8 {
		return int(factor)
	}
	return 1
}
