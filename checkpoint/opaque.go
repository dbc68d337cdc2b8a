package checkpoint

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
)

// binary surveys or applies a value with its own marshalling.
func (l *loader) binary(b *binding, at unsafe.Pointer) {
	data := l.Text()
	if !l.spend(len(data)) {
		return
	}
	var err error
	if l.applying {
		err = b.marshaller(at).UnmarshalBinary(data)
	} else {
		err = rehearse(b.plan, at, data)
	}
	switch {
	case fault.IsDamage(err): // the file has passed its checksums: a Series must not pass over it
		l.misfits(fault.New(fault.ErrType, "%v", err))
	case err != nil:
		l.misfits(fmt.Errorf("%w: %w", fault.ErrType, err))
	}
}

// rehearse unmarshals data into a stand-in for the value at an address: a new value,
// which has first been given what the present one marshals to.
func rehearse(p *plan, at unsafe.Pointer, data []byte) error {
	standIn := p.marshaller(p.allocate())
	var present []byte
	if at != nil && !p.value(at).IsZero() && guarded(func() (err error) { present, err = p.marshaller(at).MarshalBinary(); return err }) == nil {
		if guarded(func() error { return standIn.UnmarshalBinary(present) }) != nil {
			return nil //nolint:nilerr // the type works only as its constructor makes it, so there is no stand-in
		}
	}
	return guarded(func() error { return standIn.UnmarshalBinary(data) })
}

func guarded(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("its own unmarshalling panics: %v", value)
		}
	}()
	return f()
}

// concrete loads an interface into the value that it holds.
func (l *loader) concrete(b *binding, at unsafe.Pointer, depth int) {
	stored := l.Concrete()
	if stored < 0 {
		if l.applying {
			b.value(at).SetZero()
		}
		return
	}
	name := container.Describe(l.Types[stored].Name)
	if at == nil || b.value(at).IsNil() {
		l.skip(stored, depth)
		l.misfits(fault.New(fault.ErrType, "the interface is nil, so there is no value to load into; give it a %s first", name))
		return
	}
	held := b.value(at).Elem()
	p := planFor(held.Type())
	if p.name != l.Types[stored].Name {
		l.skip(stored, depth)
		l.misfits(fault.New(fault.ErrType, "the file has %s, and the interface holds %s", name, p.name))
		return
	}
	// An error may be one like io.EOF, which the whole program shares: it is replaced
	// if it differs, and never loaded through.
	copied, isError := addressable(held), b.typ == reflect.TypeFor[error]()
	if isError {
		copied = p.allocate()
	}
	l.value(l.bind(stored, p), copied, depth)
	if loaded := p.value(copied); l.applying && (!isError || !reflect.DeepEqual(held.Interface(), loaded.Interface())) {
		b.value(at).Set(loaded)
	}
}
