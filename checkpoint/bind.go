package checkpoint

import (
	"cmp"
	"reflect"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/mem"
)

// binding is a stored type matched with a Go type.
type binding struct {
	*plan
	stored int
	ready  bool
	// kind says how the values are read. It is the stored one as a rule, which may differ
	// from the plan's.
	kind      container.Kind
	key, elem *binding
	fields    []boundField // in the stored order
	// recoder translates a number that is stored as another, or the elements of the last record.
	recoder *flat.Recoder
	recoded *container.Record
	// plain is set if the values are only numbers and strings, with no record.
	plain bool
	// mismatch is why no value can be loaded; missing is the field that it is about.
	mismatch error
	missing  string
}

// numbersOfView is the kind of a binding that loads a Go array or a number from a view.
const numbersOfView container.Kind = 255

// boundField is a stored field. Its binding is nil if the Go struct lacks it.
type boundField struct {
	*binding
	offset, storedType int
}

type bindingKey struct {
	stored int
	plan   *plan
}

// bind returns a binding that match fills in when a value first needs it, so that
// the work is bounded by the values that there are.
func (l *loader) bind(stored int, p *plan) *binding {
	if p.opened != nil && l.Types[stored].Kind == container.Struct {
		p = p.opened
	}
	key := bindingKey{stored, p}
	if l.bindings[key] == nil {
		l.bindings[key] = &binding{plan: p, stored: stored}
	}
	return l.bindings[key]
}

// matched is bind for a part of a value, without which that cannot be matched.
func (l *loader) matched(stored int, p *plan) *binding {
	b := l.bind(stored, p)
	if !b.ready {
		l.match(b)
	}
	return b
}

func (l *loader) match(b *binding) {
	t := &l.Types[b.stored]
	b.ready, b.kind = true, t.Kind
	isView := t.Kind == container.View || t.Kind == container.Pointer && l.Types[t.Elem].Kind == container.View
	isNumber := b.plan.kind.Scalar() != mem.Opaque
	switch {
	case b.plan.kind == container.Unsupported:
		b.mismatch = fault.New(fault.ErrType, "%s", b.why)
	case isView && (isNumber || family(b.plan.kind) == container.Array):
		b.kind = numbersOfView
	case isNumber && t.Kind.Scalar() != mem.Opaque:
		l.matchNumber(b, t)
	case family(t.Kind) != family(b.plan.kind) || t.Len != b.len || t.Kind == container.Time && b.plan.kind != t.Kind:
		b.mismatch = b.unlike(t)
	case b.plan.kind == container.Time:
		b.kind = container.Time
	case t.Kind == container.String:
		b.plain = true
	case t.Kind == container.Struct:
		l.matchFields(b, t)
	case t.Kind == container.Array:
		b.elem = l.matched(t.Elem, b.plan.elem)
		b.plain = b.elem.plain
	case t.Kind == container.Map:
		b.key, b.elem = l.bind(t.Key, b.plan.key), l.bind(t.Elem, b.plan.elem)
	case t.Kind == container.Pointer || t.Kind == container.Slice:
		b.elem = l.bind(t.Elem, b.plan.elem)
	}
	b.plain = b.plain && b.mismatch == nil && !b.replaced
}

// family is the same for kinds that load into each other. A slice or an array gains or
// loses its record when its struct changes, and version 1 had fewer kinds.
func family(kind container.Kind) container.Kind {
	switch kind {
	case container.NumberSlice:
		return container.Slice
	case container.NumberArray:
		return container.Array
	}
	return kind.InVersion1()
}

func (b *binding) unlike(t *container.Type) error {
	return fault.New(fault.ErrType, "the file has %s (%s), and the state has %s (%s)", mem.Printable(t.Name), t.Kind, b.name, b.plan.kind)
}

func (l *loader) matchNumber(b *binding, t *container.Type) {
	b.plain = true
	if stored := t.Kind.Scalar(); t.Kind != b.plan.kind || stored.Size() != b.size {
		var err error
		b.recoder, err = flat.NewRecoder(b.memory, mem.Scalar(stored), flat.Rules{Widen: true})
		if err != nil {
			b.mismatch = b.unlike(t)
		}
	}
}

func (l *loader) matchFields(b *binding, t *container.Type) {
	unmatched := make(map[string]field, len(b.plan.fields))
	for _, f := range b.plan.fields {
		unmatched[f.name] = f
	}
	b.plain = true
	for _, stored := range t.Fields {
		bound := boundField{storedType: stored.Type}
		if f, found := unmatched[stored.Name]; found {
			bound.binding, bound.offset = l.matched(stored.Type, f.plan), f.offset
			b.plain = b.plain && bound.plain
			delete(unmatched, stored.Name)
		} else if !l.allowExtra && !hasLock(b.typ, stored.Name) {
			b.missing, b.mismatch = stored.Name, fault.New(fault.ErrType, "the file has this field, and %s does not; AllowExtra drops it", b.name)
		}
		b.fields = append(b.fields, bound)
	}
	for _, f := range b.plan.fields {
		if _, left := unmatched[f.name]; left && !l.allowMissing {
			b.missing, b.mismatch = f.name, fault.New(fault.ErrType, "%s has this field, and the file does not; AllowMissing leaves it as it is", b.name)
			break
		}
	}
}

// hasLock reports whether a stored field is a lock or a part of one, of which version 1 saved some.
func hasLock(t reflect.Type, name string) bool {
	for f := range t.Fields() {
		if cmp.Or(f.Tag.Get("checkpoint"), f.Name) == name && isLock(f.Type) {
			return true
		}
	}
	return isLock(t)
}
