package checkpoint

import (
	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
)

// binding is a stored type matched with a Go type.
type binding struct {
	*plan
	stored int
	// kind is the stored one. It differs from the plan's where a struct has changed so
	// that a slice or array of it gets a record now, or no longer does.
	kind      container.Kind
	numbers   *mem.Type
	ready     bool
	key, elem *binding
	fields    []boundField // in the stored order
	// mismatch is why no value can be loaded; missing is the field that it is about.
	mismatch error
	missing  string
}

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
	key := bindingKey{stored, p}
	if l.bindings[key] == nil {
		l.bindings[key] = &binding{plan: p, stored: stored, kind: p.kind, numbers: p.numbers}
	}
	return l.bindings[key]
}

func (l *loader) match(b *binding) {
	b.ready = true
	t := &l.Types[b.stored]
	switch [2]container.Kind{t.Kind, b.kind} {
	case [2]container.Kind{container.Slice, container.NumberSlice}, [2]container.Kind{container.Array, container.NumberArray}:
		b.kind, b.numbers = t.Kind, nil
	case [2]container.Kind{container.NumberSlice, container.Slice}, [2]container.Kind{container.NumberArray, container.Array}:
		b.kind, b.numbers = t.Kind, b.plan.elem.saved()
	}
	switch {
	case b.kind == container.Unsupported:
		b.mismatch = fault.New(fault.ErrType, "%s", b.why)
	case t.Kind != b.kind || t.Len != b.len:
		b.mismatch = fault.New(fault.ErrType, "the file has %s (%s), and the state has %s (%s)", mem.Printable(t.Name), t.Kind, b.name, b.kind)
	case b.kind == container.Struct:
		l.matchFields(b, t)
	case b.plan.elem != nil && b.numbers == nil:
		if b.elem = l.bind(t.Elem, b.plan.elem); b.plan.key != nil {
			b.key = l.bind(t.Key, b.plan.key)
		}
	}
}

func (l *loader) matchFields(b *binding, t *container.Type) {
	unmatched := make(map[string]field, len(b.plan.fields))
	for _, f := range b.plan.fields {
		unmatched[f.name] = f
	}
	for _, stored := range t.Fields {
		bound := boundField{storedType: stored.Type}
		if f, found := unmatched[stored.Name]; found {
			bound.binding, bound.offset = l.bind(stored.Type, f.plan), f.offset
			delete(unmatched, stored.Name)
		} else if !l.allowExtra {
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
