package lower

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/mem"
)

// checker puts the loops of the box in their order, and gives every index a Check of its own. A check that
// each turn of a loop makes, of an index that moves evenly, is made before the loop for its two ends.
// Loads that a loop cannot change leave it too.
type checker struct {
	copier
	nest   *Nest
	shape  *Shape
	forms  forms
	spans  spans
	scopes []*scope // by depth; nil for one that is no loop
	checks map[[2]*ir.Instr]*ir.Instr
	loads  map[cell]*ir.Instr
}

// scope is an open loop.
type scope struct {
	index   *ir.Instr
	entered *ir.Instr // whether it has a turn
	breaks  bool
	pending []bound // to be checked before it
}

// bound demands that, if when is true, the indices from low to high are at least 0 and below limit.
type bound struct {
	low, high   form
	limit, when *ir.Instr
	site        int
}

// cell names what a Load reads.
type cell struct {
	operand, offset int
	kind            ir.Type
	indices         [mem.MaxRank]int32
}

// Within these limits an index cannot leave its range and wrap round into it again.
const (
	maxSlope = 1 << 14
	maxReach = 1 << 44
)

func (n *Nest) check(s *Shape, from draft) draft {
	c := &checker{nest: n, shape: s, scopes: []*scope{nil}, checks: map[[2]*ir.Instr]*ir.Instr{}, loads: map[cell]*ir.Instr{}}
	c.start(n, from, c.instr)
	c.body(from.Body)
	return c.finish()
}

func (c *checker) instr(old *ir.Instr) {
	site := c.nest.site[old.ID]
	switch old.Op {
	case ir.For:
		if old == c.nest.loops[0] {
			c.box(c.shape.Order)
			return
		}
		lo, hi := c.value(old.Args[0]), c.value(old.Args[1])
		c.loop(old, lo, hi, c.Do(ir.Lt, lo, hi), func() { c.body(old.Body) })
	case ir.Param:
		c.param(old)
	case ir.Check:
		c.index(old.Args[0], c.value(old.Args[1]), site)
	case ir.Require:
		c.require(c.value(old.Args[0]), old.Fault, site)
	case ir.Load, ir.Store, ir.AddTo:
		c.access(old, site)
	default:
		c.copy(old)
	}
}

// param copies a parameter, in a form from which what the shape says of it can be deduced.
func (c *checker) param(old *ir.Instr) {
	c.copy(old)
	switch known, x := c.nest.paramSpan(c.shape, old), c.made[old.ID]; {
	case known.least == known.most:
		c.made[old.ID] = c.IntLike(x, known.least)
	case known != anyOf(old.Type):
		c.made[old.ID] = c.Do(ir.Max, c.Do(ir.Min, x, c.IntLike(x, known.most)), c.IntLike(x, known.least))
	}
}

// box opens the loops of some axes, the last one first, and puts all that the loops of the box hold into the innermost.
func (c *checker) box(axes []int) {
	if len(axes) > 0 {
		axis := axes[len(axes)-1]
		lo, hi := c.Param(c.nest.Frame.Box+2*axis), c.Param(c.nest.Frame.Box+2*axis+1)
		if c.nest.facts(c.shape.Guesses)[modestFact] != 0 { // which changes nothing but their spans
			lo, hi = c.Do(ir.And, lo, c.Int(maxModest)), c.Do(ir.And, hi, c.Int(maxModest))
		}
		c.loop(c.nest.loops[axis], lo, hi, c.Bool(true), func() { c.box(axes[:len(axes)-1]) })
		return
	}
	loops := c.nest.loops[:len(c.shape.Order)]
	for _, loop := range loops[:len(loops)-1] {
		c.body(loop.Body[:len(loop.Body)-1])
	}
	c.body(loops[len(loops)-1].Body)
}

func (c *checker) loop(old, lo, hi, entered *ir.Instr, body func()) {
	c.For(old.Name, lo, hi, 1, func(index *ir.Instr) {
		c.become(old, index)
		depth := c.Depth()
		s := &scope{index: index, entered: entered, breaks: holds(old.Body, ir.Break)}
		outer := len(c.scopes)
		c.scopes = append(c.scopes, make([]*scope, depth+1-outer)...)
		c.scopes[depth] = s
		body()
		c.scopes = c.scopes[:outer]
		c.At(depth-1, func() { c.leave(s) })
	})
}

// scopeAt returns the loop that is open at a depth, or nil if something else is.
func (c *checker) scopeAt(depth int) *scope {
	if depth < len(c.scopes) {
		return c.scopes[depth]
	}
	return nil
}

func (c *checker) access(old *ir.Instr, site int) {
	if old.Op == ir.Load && !c.nest.changes(old.N, c.shape.Aliased) {
		c.constantLoad(old, site)
		return
	}
	c.checkedAccess(old, site)
}

func (c *checker) checkedAccess(old *ir.Instr, site int) {
	for axis, index := range old.Indices() {
		c.index(index, c.nest.extent(&c.Builder, old.N, axis), site+axis)
	}
	c.copy(old)
}

// constantLoad reads memory that does not change: only once, and before the loops that would read the same at each turn.
func (c *checker) constantLoad(old *ir.Instr, site int) {
	key, known := cell{operand: old.N, offset: old.Offset, kind: old.Type}, 0
	for axis, index := range old.Args {
		key.indices[axis] = int32(c.value(index).ID)
		known = max(known, c.DepthOf(c.value(index)))
	}
	if load := c.loads[key]; load != nil && c.Reaches(load) {
		c.made[old.ID] = load
		return
	}
	c.hoist(known, func() { c.checkedAccess(old, site) })
	c.loads[key] = c.made[old.ID]
}

// require copies a Require, unless it has been met already.
func (c *checker) require(condition *ir.Instr, fault ir.Fault, site int) {
	key := [2]*ir.Instr{condition}
	if earlier := c.checks[key]; earlier != nil && c.Reaches(earlier) {
		return
	}
	c.hoist(c.DepthOf(condition), func() {
		c.checks[key] = c.Emit(ir.Instr{Op: ir.Require, Attr: &ir.Attr{N: site, Fault: fault}}, condition)
	})
}

// hoist adds effects that need happen only once, and whose arguments are known at some depth. They go before
// the loops that are sure to reach them, and happen if those have a turn.
func (c *checker) hoist(known int, build func()) {
	depth, when := c.Depth(), c.Bool(true)
	for c.scopeAt(depth) != nil && known < depth && c.before(depth, when) {
		c.At(depth-1, func() { when = c.Do(ir.And, when, c.scopes[depth].entered) })
		depth--
	}
	if depth == c.Depth() {
		build()
		return
	}
	scopes := c.scopes
	c.scopes = nil // so that no check is postponed past what it guards
	c.At(depth, func() { c.If(when, 0, build) })
	c.scopes = scopes
}

// index sees to the check of one index.
func (c *checker) index(old, limit *ir.Instr, site int) {
	index := c.value(old)
	if limit.IsConst() && c.spans.of(index).within(span{0, limit.Int() - 1}) {
		return
	}
	f := c.forms.of(index)
	if !c.postpone(bound{f, f, limit, c.Bool(true), site}) {
		c.checkNow(index, limit, site)
	}
}

func (c *checker) checkNow(index, limit *ir.Instr, site int) {
	key := [2]*ir.Instr{index, limit}
	if earlier := c.checks[key]; earlier == nil || !c.Reaches(earlier) {
		c.checks[key] = c.Emit(ir.Instr{Op: ir.Check, Attr: &ir.Attr{N: site}}, index, limit)
	}
}

// postpone leaves a bound to the end of the innermost loop, if it can be checked before that loop.
func (c *checker) postpone(k bound) bool {
	depth := c.Depth()
	s := c.scopeAt(depth)
	if s == nil || !c.before(depth, k.limit) || !c.before(depth, k.when) || !c.movesEvenly(k.low, s) || !c.movesEvenly(k.high, s) {
		return false
	}
	same := slices.IndexFunc(s.pending, func(p bound) bool {
		return p.limit == k.limit && p.when == k.when && p.low.parallel(k.low) && p.high.parallel(k.high)
	})
	if same < 0 {
		s.pending = append(s.pending, k)
		return true
	}
	p := &s.pending[same]
	p.low.constant = min(p.low.constant, k.low.constant)
	p.high.constant = max(p.high.constant, k.high.constant)
	return true
}

func (c *checker) movesEvenly(f form, s *scope) bool {
	for _, t := range f.terms {
		even := t.atom == s.index && !s.breaks && -maxSlope <= t.times && t.times <= maxSlope
		if !even && !c.before(c.Depth(), t.atom) {
			return false
		}
	}
	return -maxReach <= f.constant && f.constant <= maxReach
}

// leave turns the bounds of a loop's turns into bounds for the whole loop.
func (c *checker) leave(s *scope) {
	if len(s.pending) == 0 {
		return
	}
	first, last := c.ends(s.index)
	extreme := func(f form, highest bool) form {
		times, rest := f.split(s.index)
		if times > 0 == highest {
			return rest.plus(last, times)
		}
		return rest.plus(first, times)
	}
	var now []bound
	for _, k := range s.pending {
		k.low, k.high, k.when = extreme(k.low, false), extreme(k.high, true), c.Do(ir.And, k.when, s.entered)
		if !c.postpone(k) {
			now = append(now, k)
		}
	}
	c.checkBounds(now)
}

// ends returns the first and the last index of a loop, or for an absurdly long one, an index that no view has.
func (c *checker) ends(loop *ir.Instr) (first, last form) {
	first, last = c.forms.of(loop.Args[0]), c.forms.of(loop.Args[1]).shifted(-1)
	if c.spans.of(loop).within(span{-maxReach, maxReach}) {
		return first, last
	}
	reach := c.Convert(ir.Uint64, last.plus(first, -1).build(&c.Builder))
	reach = c.Convert(ir.Int64, c.Do(ir.Min, reach, c.IntLike(reach, maxReach)))
	return first, first.plus(atom(reach), 1)
}

// checkBounds makes the checks, with one If for those that have the same condition.
func (c *checker) checkBounds(bounds []bound) {
	for len(bounds) > 0 {
		when := bounds[0].when
		c.If(when, 0, func() {
			for _, k := range bounds {
				if k.when == when {
					c.checkNow(k.low.build(&c.Builder), k.limit, k.site)
					c.checkNow(k.high.build(&c.Builder), k.limit, k.site)
				}
			}
		})
		bounds = slices.DeleteFunc(bounds, func(k bound) bool { return k.when == when })
	}
}
