package checkpoint

import (
	"errors"
	"reflect"
	"slices"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
)

// heldType reads the start of an interface: the stored type that it holds, or -1 if
// it is nil, and the text of an error.
func (l *loader) heldType(kind container.Kind) (stored int, text []byte) {
	stored = l.Concrete()
	if stored >= 0 && kind == container.Error {
		text = l.Text()
	}
	return stored, text
}

// concrete loads an interface. An error of a type that is not known becomes one with its text.
func (l *loader) concrete(b *binding, at address, depth int) {
	stored, text := l.heldType(b.kind)
	if stored < 0 {
		l.write(b.value(at).SetZero)
		return
	}
	p, err := l.concretePlan(b.plan, at, stored)
	if err != nil && b.kind == container.Error && b.plan.kind == container.Error && l.spend(len(text)) {
		l.Skip(stored, depth+1)
		standIn := l.errorWith(string(text), errors.New(string(text)))
		l.write(func() { b.value(at).Set(reflect.ValueOf(standIn)) })
		return
	}
	l.Check(err)
	l.hold(b.plan, at, p, func(held *plan, box address) { l.value(l.bind(stored, held), box, depth+1) })
}

// hold has an interface hold a value of a concrete type, which decode loads over a copy of
// the one that it holds now. An error may be one like io.EOF, which the whole program
// shares, so it is never loaded over.
func (l *loader) hold(p *plan, at address, concrete *plan, decode func(concrete *plan, box address)) {
	if l.Err != nil || !l.spend(concrete.size) {
		return
	}
	slot, box := p.value(at), concrete.allocate()
	if held := slot.Elem(); held.IsValid() && held.Type() == concrete.typ && p.kind != container.Error {
		concrete.value(box).Set(held)
	} else if old, isError := slot.Interface().(error); isError {
		l.errorWith(errorText(old), old)
	}
	l.aside(func() { decode(concrete, box) }, func() {
		loaded := concrete.value(box)
		if p.kind == container.Error || concrete.replaced {
			loaded = reflect.ValueOf(l.known(loaded.Interface(), slot.Interface()))
		}
		slot.Set(loaded)
	})
}

// concretePlan returns the type with which to fill an interface: the one that it holds, if
// that has the stored name, or else one that is listed or built in.
func (l *loader) concretePlan(p *plan, at address, stored int) (*plan, error) {
	var held *plan
	if value := p.value(at).Elem(); value.IsValid() {
		held = planFor(value.Type())
	}
	t := &l.Types[stored]
	sameName := held != nil && held.name == t.Name
	if sameName && (l.Version == 1 || held.path == t.Package) {
		return held, nil
	}
	if l.concretes[stored] == nil {
		found, err := l.listed.find(t.Name, t.Package)
		if err != nil {
			return nil, err
		}
		if found != nil {
			l.concretes[stored] = planFor(found)
		}
	}
	found := l.concretes[stored]
	switch {
	case found != nil && found.typ.Implements(p.typ) && (!sameName || found.path == t.Package):
		return found, nil
	case sameName: // its package has moved
		return held, nil
	case found != nil:
		return nil, fault.New(fault.ErrType, "the file has %s, which is no %s", found.name, p.name)
	case held != nil:
		return nil, fault.New(fault.ErrType, "the file has %s, and the interface holds %s; list the stored type with Types to replace it", mem.Printable(t.Name), held.name)
	}
	return nil, fault.New(fault.ErrType, "the interface is nil, and the file has %s; list that type with Types, or give the interface such a value first", mem.Printable(t.Name))
}

// errorWith returns the first error that has been noted with a text.
func (l *loader) errorWith(text string, err error) any {
	if l.errors[text] == nil {
		l.errors[text] = err
	}
	return l.errors[text]
}

// known returns the value that a loaded one equals: the old, another error of the state,
// or one that is listed or standard. Otherwise it returns the loaded one.
func (l *loader) known(loaded, old any) any {
	candidates := []any{old}
	if err, isError := loaded.(error); isError {
		candidates = slices.Concat(candidates, []any{l.errors[errorText(err)]}, l.listed.errors, standard().errors)
	}
	for _, candidate := range candidates {
		if reflect.DeepEqual(loaded, candidate) {
			return candidate
		}
	}
	return loaded
}

// errorText returns the text of an error, which may be a nil pointer that has none.
func errorText(err error) (text string) {
	defer func() { _ = recover() }()
	return err.Error()
}
