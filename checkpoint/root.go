package checkpoint

import (
	"maps"
	"slices"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/share"
)

// outermost is the stored value with which a load starts: the state, or one entry.
type outermost struct {
	stored, depth int
	object        int // that it is, or -1
	passed        int // the pointers and interfaces that have been looked through
}

// root loads the outermost value. It looks through the pointers and interfaces that only
// the state has, or only the file.
func (l *loader) root(p *plan, at address, o outermost) {
	kind := l.Types[o.stored].Kind
	storedInterface := family(kind) == container.Interface
	o.passed++
	switch {
	case !l.Enter(o.passed):
	case p.isInterface() && !storedInterface:
		l.hold(p, at, l.rootPlan(p, at, o.stored), func(held *plan, box address) { l.root(held, box, o) })
	case storedInterface && !p.isInterface(), kind == container.Pointer && p.kind != container.Pointer:
		l.rootWithin(p, at, o)
	case kind == container.Pointer || p.kind != container.Pointer:
		l.occupyRoot(p, at, o.object)
		if o.object < 0 && p.kind != container.Pointer && !p.isSlice() {
			start := spot{l.Offset, o.depth}
			l.checkLater(start, func() error { return l.checkNoneWithin(p, start.offset) })
		}
		l.value(l.bind(o.stored, p), at, o.depth)
	case p.referent(at).data != nil && !p.replaced:
		l.memory = live
		l.root(p.elem, p.referent(at).data, o)
	default:
		target := sliceHeader{data: p.elem.allocate()}
		l.aside(func() { l.root(p.elem, target.data, o) }, func() { p.refer(at, target) })
	}
}

// rootWithin is root for what a stored pointer or interface leads to.
func (l *loader) rootWithin(p *plan, at address, o outermost) {
	var isNil bool
	if t := &l.Types[o.stored]; t.Kind == container.Pointer {
		o.stored, o.object = t.Elem, l.follow()
		isNil = o.object < 0
	} else {
		o.stored, _ = l.heldType(t.Kind)
		o.object, isNil = -1, o.stored < 0
	}
	if outlined := l.outline.Of(o.object); outlined != nil {
		o.depth = outlined.Depth
	}
	o.depth++
	switch {
	case !isNil:
		l.root(p, at, o)
	case p.kind == container.Pointer:
		l.write(func() { p.refer(at, sliceHeader{}) })
	default:
		l.Fail(fault.ErrType, "it is nil in the file, which a %s cannot be", p.name)
	}
}

// follow reads a pointer and goes to where its target is stored. It returns that object, or -1 if nil.
func (l *loader) follow() int {
	tag, object := l.Reference()
	if o := l.outline.Of(object); tag == container.FirstRepeat && o != nil {
		l.Position = o.Position
		tag, object = l.Reference()
	}
	if tag != container.New {
		return -1
	}
	return object
}

// rootPlan is concretePlan for an outermost interface, whose value need not have the stored name.
func (l *loader) rootPlan(p *plan, at address, stored int) *plan {
	if held := p.value(at).Elem(); held.IsValid() {
		return planFor(held.Type())
	}
	concrete, err := l.concretePlan(p, at, stored)
	l.Check(err)
	return concrete
}

// occupyRoot notes the memory of the outermost value.
func (l *loader) occupyRoot(p *plan, at address, object int) {
	if p.size == 0 {
		return
	}
	root := &piece{Member: share.Member{Elem: p.memory, Len: 1, Start: at, Fixed: true}, object: max(object, 0)}
	if outlined := l.outline.Of(object); outlined != nil && len(outlined.Seats) > 0 {
		l.seat(root, outlined.Seats[0], 0)
		root.block.hosts.Place(&root.Member)
	}
	l.take(claim{region: share.Run(at, p.size), object: root.object, piece: root})
}

// checkNoneWithin returns an error if an entry may have pointed into itself. The file only
// says where that was in the object around the entry, whose layout is not known.
func (l *loader) checkNoneWithin(entry *plan, offset int) error {
	for _, number := range slices.Sorted(maps.Keys(l.blocks)) {
		b := l.blocks[number]
		host := b.stored[0].Object
		if host != 0 && (offset < l.outline[host].Offset || offset >= l.outline[host].End.Offset) {
			continue
		}
		if i := slices.IndexFunc(b.pieces, entry.mayHold); i >= 0 {
			return fault.New(fault.ErrType, "%s leads into the memory of %s, which has to be loaded whole to restore that",
				l.describe(b.pieces[i].object), l.describe(host))
		}
	}
	return nil
}

// mayHold reports whether a piece has been reached, and its type is among a plan's parts.
func (p *plan) mayHold(guest *piece) bool {
	return guest != nil && p.has(func(part *plan) bool {
		return part.typ == guest.Elem.Go || part.kind == container.NumberArray && part.elem.typ == guest.Elem.Go
	})
}
