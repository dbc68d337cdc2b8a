package engine

import (
	"slices"
	"sync"

	"github.com/strided/strided/internal/compile/depend"
	"github.com/strided/strided/internal/mem"
)

// verdict is what may be done with the turns of a call's loops. Equal verdicts of a nest are one value.
type verdict struct {
	loops   []depend.Loop
	aliased bool

	axes       int // of the box
	repeatable bool
	// colliding lists the operands in which different points of the box may add to one cell.
	colliding []int
	// joined has the axes that threads cannot share out.
	joined [mem.MaxRank]bool
	// private is set if they can after all, if each adds to its own copy of the colliding operands.
	private bool
	// pinned is set if floats are summed across the box, so that its cuts bear on the result.
	pinned bool
}

func (v *verdict) kind() depend.Kind { return v.loops[0].Kind }

// verdicts holds all that a nest has had, which are few.
type verdicts struct {
	mutex sync.Mutex
	all   []*verdict
}

// findVerdict returns the verdict for the call's setting and aliases, or nil if that is not worth its cost.
func (c *Call) findVerdict() *verdict {
	if c.aliased {
		return c.judge(c.same)
	}
	if c.setting.verdict == nil {
		c.setting.verdict = c.judge(nil)
	}
	return c.setting.verdict
}

// judge asks package depend, unless it has lately been asked the same.
func (c *Call) judge(same []int) *verdict {
	p := c.program
	static := p.static.Settled && same == nil
	key := c.key[:len(p.static.Params)+len(c.operands)]
	clear(key)
	if !static {
		for i, param := range p.static.Params {
			key[i] = c.frame[param]
		}
	}
	for i, first := range same {
		key[len(p.static.Params)+i] = uint64(i - first)
	}
	found := c.verdicts.find(key, len(key))
	if !found.valid && !static && c.tooShortToProve() {
		found.value, found.valid = nil, true // should these arguments come again, the proof will pay
		return nil
	}
	if !found.valid || found.value == nil {
		loops := p.static.Loops
		if !static {
			loops = depend.Concrete(p.Program, &depend.Facts{Params: c.frame, Same: same}).Loops
		}
		found.value = p.verdictFor(loops, same != nil)
		found.valid = true
	}
	return found.value
}

// tooShortToProve reports whether the nest's arguments keep changing, and the plain loop
// would give the same bits in less time than a proof takes.
func (c *Call) tooShortToProve() bool {
	const proofCycles = 5000
	return len(c.verdicts.entries) == remembered && c.cycles() < proofCycles && c.program.lowered.Exact
}

func (p *program) verdictFor(loops []depend.Loop, aliased bool) *verdict {
	p.verdicts.mutex.Lock()
	defer p.verdicts.mutex.Unlock()
	equal := func(a, b depend.Loop) bool { return a.Kind == b.Kind && slices.Equal(a.Colliding, b.Colliding) }
	for _, v := range p.verdicts.all {
		if v.aliased == aliased && slices.EqualFunc(v.loops, loops, equal) {
			return v
		}
	}
	v := &verdict{loops: loops, aliased: aliased, pinned: p.survey.floatSum}
	v.axes = p.lowered.Axes(loops, aliased)
	v.repeatable = p.lowered.Repeatable(aliased)
	if v.kind() >= depend.Ordered {
		v.joined[0] = true
	} else {
		v.findCollisions(p)
	}
	p.verdicts.all = append(p.verdicts.all, v)
	return v
}

// findCollisions works out what adds that meet leave to threads.
func (v *verdict) findCollisions(p *program) {
	free := 0 // loops, before the first that is not
	for axis, loop := range v.loops[:v.axes] {
		v.colliding = append(v.colliding, loop.Colliding...)
		if loop.Kind == depend.Free && free == axis {
			free++
		}
	}
	slices.Sort(v.colliding)
	v.colliding = slices.Compact(v.colliding)
	v.private = len(v.colliding) > 0 && !v.aliased
	for _, operand := range v.colliding {
		usage := &p.survey.operands[operand]
		for axis := free; axis < v.axes; axis++ {
			v.joined[axis] = v.joined[axis] || v.aliased || !usage.separates[axis]
		}
		v.private = v.private && usage.accesses == len(usage.adds)
		v.pinned = v.pinned || slices.ContainsFunc(usage.fields, func(f field) bool { return f.typ.IsFloat() })
	}
}
