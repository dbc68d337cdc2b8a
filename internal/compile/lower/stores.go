package lower

import (
	"slices"

	"github.com/strided/strided/internal/compile/depend"
	"github.com/strided/strided/internal/compile/ir"
)

// storer holds stores back, and remembers what cells hold. So a cell is not read again, the stores to one cell
// in both arms of a branch become one that needs no mask, and those to the fields of an element end up side by side.
type storer struct {
	copier
	nest    *Nest
	shape   *Shape
	forms   forms
	twins   map[*ir.Instr]bool // the stores whose cell another store has too
	pending []content          // stores, in order
	known   []content
}

// content is a value of a cell, from some depth on.
type content struct {
	access  *ir.Instr // in the old draft
	indices []form
	x, when *ir.Instr
	depth   int
}

const (
	maxHeldStores = 4   // of those without a twin, since each ties up a register
	maxTracked    = 256 // accesses, past which comparing them all would take too long
)

// gatherStores returns a checked draft with fewer accesses to the operands that it changes.
func (n *Nest) gatherStores(shape *Shape, from draft) draft {
	var stores []*ir.Instr
	loads := 0
	for in := range ir.All(from.Body) {
		if in.Op == ir.Store || in.Op == ir.AddTo {
			stores = append(stores, in)
		}
		loads += number(in.Op == ir.Load && n.changes(in.N, false))
	}
	if shape.Aliased || len(stores)+loads > maxTracked {
		return from
	}
	s := &storer{nest: n, shape: shape, twins: twinsAmong(stores)}
	if len(s.twins) == 0 && (loads == 0 || loads+len(stores) < 3) && (len(stores) < 2 || len(stores) > maxHeldStores) {
		return from
	}
	s.start(n, from, s.instr)
	s.body(from.Body)
	return s.finish()
}

func twinsAmong(stores []*ir.Instr) map[*ir.Instr]bool {
	var known forms
	twins, cells := map[*ir.Instr]bool{}, make([]content, len(stores))
	for i, store := range stores {
		cells[i].access = store
		for _, index := range store.Indices() {
			cells[i].indices = append(cells[i].indices, known.of(index))
		}
		if earlier := slices.IndexFunc(cells[:i], cells[i].sameCell); earlier >= 0 {
			twins[store], twins[stores[earlier]] = true, true
		}
	}
	return twins
}

func (c content) sameCell(d content) bool {
	equal := func(f, g form) bool { return f.parallel(g) && f.constant == g.constant }
	a, b := c.access, d.access
	return a.N == b.N && a.Offset == b.Offset && a.Accessed() == b.Accessed() && slices.EqualFunc(c.indices, d.indices, equal)
}

// mayMeet reports whether two cells may share a byte.
func (c content) mayMeet(d content) bool {
	a, b := c.access, d.access
	if a.N != b.N || a.Offset+a.Accessed().Size() <= b.Offset || b.Offset+b.Accessed().Size() <= a.Offset {
		return false
	}
	for axis, f := range c.indices {
		if g := d.indices[axis]; f.parallel(g) && f.constant != g.constant {
			return false
		}
	}
	return true
}

func (s *storer) cellOf(access *ir.Instr) content {
	c := content{access: access, when: s.Bool(true), depth: s.Depth()}
	for _, index := range access.Indices() {
		c.indices = append(c.indices, s.forms.of(s.value(index)))
	}
	return c
}

func (s *storer) instr(old *ir.Instr) {
	switch {
	case old.Op == ir.For:
		s.settle()
		s.For(old.Name, s.value(old.Args[0]), s.value(old.Args[1]), 1, func(index *ir.Instr) {
			s.become(old, index)
			s.body(old.Body)
			s.settle()
		})
	case old.Op == ir.If && !s.value(old.Args[0]).IsConst():
		s.branch(old, s.value(old.Args[0]))
	case old.Op == ir.Store:
		s.store(s.cellOf(old), s.value(old.Args[0]))
	case old.Op == ir.AddTo && !s.collides(old.N):
		c := s.cellOf(old)
		s.store(c, s.Do(ir.Add, s.load(c), s.value(old.Args[0])))
	case old.Op == ir.AddTo:
		c := s.cellOf(old)
		s.release(c.mayMeet)
		s.known = slices.DeleteFunc(s.known, c.mayMeet)
		s.copy(old)
	case old.Op == ir.Load && s.nest.changes(old.N, false):
		s.made[old.ID] = s.load(s.cellOf(old))
	default:
		s.copy(old)
	}
}

// collides reports whether different turns of some loop may add to one cell of an operand.
func (s *storer) collides(operand int) bool {
	return slices.ContainsFunc(s.shape.Loops, func(l depend.Loop) bool { return slices.Contains(l.Colliding, operand) })
}

func (s *storer) load(c content) *ir.Instr {
	if i := slices.IndexFunc(s.known, c.sameCell); i >= 0 {
		return s.known[i].x
	}
	s.release(c.mayMeet)
	c.x = s.Emit(ir.Instr{Op: ir.Load, Type: c.access.Accessed(), Attr: c.access.Attr}, s.values(nil, c.access.Indices())...)
	s.known = append(s.known, c)
	return c.x
}

func (s *storer) store(c content, x *ir.Instr) {
	c.x = x
	s.known = append(slices.DeleteFunc(s.known, c.mayMeet), c)
	s.release(func(d content) bool { return c.mayMeet(d) && !c.sameCell(d) })
	s.hold(c)
	lone := slices.DeleteFunc(slices.Clone(s.pending), func(d content) bool { return s.twins[d.access] })
	if len(lone) > maxHeldStores {
		s.release(lone[0].sameCell)
	}
}

// hold adds a store to those that are pending, in place of one to the same cell in the same block.
func (s *storer) hold(c content) {
	if i := slices.IndexFunc(s.pending, func(d content) bool { return d.depth == c.depth && c.sameCell(d) }); i >= 0 {
		earlier := s.pending[i]
		c.x, c.when = s.Do(ir.Select, c.when, c.x, earlier.x), s.Do(ir.Or, earlier.when, c.when)
		s.pending = slices.Delete(s.pending, i, i+1)
	}
	s.pending = append(s.pending, c)
}

// branch copies an If. Its stores that have twins leave it, and take its condition along.
func (s *storer) branch(old, condition *ir.Instr) {
	depth := s.Depth()
	inside := func(c content) bool { return c.depth > depth }
	s.If(condition, old.Hint, func() {
		s.body(old.Body)
		for _, c := range slices.Clone(s.pending) {
			if inside(c) && !s.twins[c.access] {
				s.release(c.sameCell)
			}
		}
	})
	s.known = slices.DeleteFunc(s.known, inside)
	leaving := slices.DeleteFunc(slices.Clone(s.pending), func(c content) bool { return !inside(c) })
	s.pending = slices.DeleteFunc(s.pending, inside)
	for _, c := range leaving {
		c.when, c.depth = s.Do(ir.And, condition, c.when), depth
		s.hold(c)
	}
}

// settle makes all pending stores, and forgets what cells hold.
func (s *storer) settle() {
	s.release(func(content) bool { return true })
	s.known = nil
}

// release makes some of the pending stores, each in its own block.
func (s *storer) release(chosen func(content) bool) {
	for _, c := range s.pending {
		if chosen(c) {
			s.At(c.depth, func() { s.write(c) })
		}
	}
	s.pending = slices.DeleteFunc(s.pending, chosen)
}

func (s *storer) write(c content) {
	s.If(c.when, 0, func() {
		args := []*ir.Instr{c.x}
		for _, f := range c.indices {
			args = append(args, f.build(&s.Builder))
		}
		s.Emit(ir.Instr{Op: ir.Store, Attr: c.access.Attr}, args...)
	})
}
