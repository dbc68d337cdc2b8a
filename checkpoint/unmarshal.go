package checkpoint

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/strided/strided/internal/fault"
)

// unmarshalling is a call of UnmarshalBinary on a value that the state has.
type unmarshalling struct {
	*plan
	at    address
	data  []byte
	start spot
}

// binary unmarshals a new value at once, and puts off an existing one.
func (l *loader) binary(b *binding, at address, depth int) {
	start := spot{l.Offset, depth}
	data := l.Text()
	switch {
	case !l.spend(len(data)):
	case l.memory == private && b.value(at).IsZero():
		l.refused(b.unmarshalNew(at, data))
	default:
		l.postponed++
		l.unmarshallings = append(l.unmarshallings, unmarshalling{b.plan, at, data, start})
	}
}

// refused reports the error of an unmarshaller, if there is one.
func (l *loader) refused(err error) {
	switch {
	case err == nil:
	case fault.IsDamage(err): // the file has passed its checksums: a Series must not pass over it
		l.Fail(fault.ErrType, "%v", err)
	default:
		l.Check(fmt.Errorf("%w: %w", fault.ErrType, err))
	}
}

// unmarshalExisting runs the unmarshallers that were put off. If one fails, it undoes all.
func (l *loader) unmarshalExisting() error {
	var undo []func() bool
	for _, u := range l.unmarshallings {
		restore, err := u.run()
		if err != nil {
			for _, restore := range slices.Backward(undo) {
				restore()
			}
			l.refused(err)
			l.blame(u.start)
			return l.Err
		}
		undo = append(undo, restore)
	}
	return nil
}

// run unmarshals the data and returns how to undo that, or else leaves the value as it was.
func (u *unmarshalling) run() (func() bool, error) {
	value := u.value(u.at)
	fields := u.value(addressable(value))
	reset := func() bool {
		value.Set(fields)
		return true
	}
	if backup, canRestore := u.backup(); canRestore {
		// What the fields lead to is restored from the value's own bytes.
		restore := func() bool {
			reset()
			defer reset()
			return u.unmarshal(u.at, backup) == nil
		}
		err := u.unmarshal(u.at, u.data)
		if err == nil {
			return restore, nil
		}
		if restore() && !u.isZeroForm(u.data) {
			return nil, err
		}
	}
	// It refuses even its own bytes: like a matrix of gonum, it may take them only when empty.
	value.SetZero()
	err := u.unmarshalNew(u.at, u.data)
	if err != nil {
		reset()
	}
	return reset, err
}

// backup returns the bytes of the value, unless that is zero or has none.
func (u *unmarshalling) backup() ([]byte, bool) {
	if u.value(u.at).IsZero() {
		return nil, false
	}
	data, err := u.marshal(u.at)
	return data, err == nil
}

// unmarshalNew is for a zero value, which it leaves so if the data are those of one.
func (p *plan) unmarshalNew(at address, data []byte) error {
	err := p.unmarshal(at, data)
	if err != nil && p.isZeroForm(data) {
		p.value(at).SetZero()
		return nil
	}
	return err
}

func (p *plan) isZeroForm(data []byte) bool {
	zero, err := p.marshal(p.allocate())
	return err == nil && bytes.Equal(zero, data)
}

// marshal returns bytes that stay as they are when the value changes.
func (p *plan) marshal(at address) (data []byte, err error) {
	defer recoverInto(&err)
	data, err = p.marshaller(at).MarshalBinary()
	return bytes.Clone(data), err
}

func (p *plan) unmarshal(at address, data []byte) (err error) {
	defer recoverInto(&err)
	return p.marshaller(at).UnmarshalBinary(data)
}

func recoverInto(err *error) {
	if value := recover(); value != nil {
		*err = fmt.Errorf("its own marshalling panics: %v", value)
	}
}
