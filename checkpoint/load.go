package checkpoint

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/strided/strided/internal/container"
	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/flat"
)

// loader passes over a file's values twice. The survey changes nothing: it checks
// types and extents, and decides where each object will be. Then memory is
// allocated and every block is verified, those of new arrays being read into them.
// Only then does the second pass apply the values, and fill the other arrays.
type loader struct {
	*options
	container.Cursor
	file     *container.Reader
	budget   *container.Budget
	bindings map[bindingKey]*binding
	applying bool
	// fieldRules lets the struct elements of slices change as any struct may.
	fieldRules flat.Rules
	progressed *container.Meter
	scratch    region // holds each value of the innermost map in turn

	root   *plan
	rootAt unsafe.Pointer
	adopt  func() // hands a new root to the caller

	objects []object
	arrays  []array // one for each record
	regions []region
	// taken is the memory of the state that objects have been given, and contested
	// that which a second one asked for.
	taken     identities
	contested map[identity]bool
	// offers is memory of the state that repeated references to an object lead to.
	offers, chosen map[int]sliceHeader
	// dropped is where the objects inside dropped fields are stored.
	dropped map[int]droppedObject
	named   bool // the error has its field's name
}

// object is a pointer's target, a slice, a map, or the elements of an array.
type object struct {
	binding *binding
	at      unsafe.Pointer // nil until it is allocated
	len     int
	record  int32
	inPlace bool // at is memory that the state had
	grows   bool // it is a slice that needs more memory than it had
	visited bool // in this pass
}

type droppedObject struct {
	at         container.Position
	storedType int
}

func newLoader(state any, o *options) (*loader, error) {
	v := reflect.ValueOf(state)
	if v.Kind() != reflect.Pointer || v.IsNil() {
		return nil, fmt.Errorf("the state must be a pointer that is not nil, not a %T", state)
	}
	l := &loader{options: o, budget: o.budget(), bindings: map[bindingKey]*binding{}, adopt: func() {}, progressed: o.meter()}
	l.fieldRules = flat.Rules{AllowMissing: o.allowMissing, AllowExtra: o.allowExtra}
	for range container.MaxDepth {
		inner := v.Elem()
		if inner.Kind() == reflect.Interface && inner.Elem().Kind() == reflect.Pointer && !inner.Elem().IsNil() {
			inner = inner.Elem()
		}
		if inner.Kind() != reflect.Pointer {
			break
		}
		if v = inner; v.IsNil() {
			fresh, outer := reflect.New(v.Type().Elem()), l.adopt
			v, l.adopt = fresh, func() { inner.Set(fresh); outer() }
		}
	}
	l.root, l.rootAt = planFor(v.Type().Elem()), v.UnsafePointer()
	return l, nil
}

func (l *loader) load(file *container.Reader) error {
	l.file = file
	spent := l.budget.Spent
	err := l.survey()
	if l.chooseOffers() {
		l.budget.Spent = spent
		err = l.survey()
	}
	if err != nil {
		return err
	}
	blocks, err := l.arrange()
	if err != nil {
		return err
	}
	if err := l.readFirst(blocks); err != nil {
		return err
	}
	if err := l.progressed.Add(0); err != nil {
		return err
	}
	l.progressed.Context = nil
	if err := l.pass(true); err != nil {
		return err
	}
	l.adopt()
	return l.readInPlace()
}

func (l *loader) survey() error {
	if err := l.budget.Spend(len(l.file.Index) * int(unsafe.Sizeof(array{}))); err != nil {
		return err
	}
	pointer := planFor(reflect.PointerTo(l.root.typ))
	hint := min(int64(l.file.ObjectHint), int64(len(l.file.Values)), (l.budget.Max-l.budget.Spent)/bookkeeping)
	l.objects = append(slices.Grow(l.objects[:0], int(max(hint, 0))), object{binding: &binding{plan: pointer}, at: l.rootAt, len: 1, inPlace: true})
	l.arrays, l.regions = make([]array, len(l.file.Index)), l.regions[:0]
	l.taken, l.contested = identities{}, map[identity]bool{}
	l.offers, l.dropped = map[int]sliceHeader{}, map[int]droppedObject{}
	l.occupy(0, l.root, l.rootAt, 1)
	return l.pass(false)
}

func (l *loader) pass(applying bool) error {
	l.Cursor, l.applying, l.named = l.file.Start(), applying, false
	for i := range l.objects {
		l.objects[i].visited = i == 0
	}
	l.value(l.bind(0, l.root), l.rootAt, 0)
	return l.Finish()
}

// chooseOffers finds the objects that are better loaded through a later reference
// to them, whose memory nothing took: those that would be allocated, or have taken
// what another needs, as when the program has swapped two buffers since it began.
// It reports whether there are any.
func (l *loader) chooseOffers() bool {
	l.chosen = map[int]sliceHeader{}
	for _, id := range slices.Sorted(maps.Keys(l.offers)) {
		o, offer := &l.objects[id], l.offers[id]
		contested := l.contested[identity{o.binding.plan, o.at, offer.len}]
		if (!o.inPlace || contested) && l.take(o.binding.plan, offer) {
			l.chosen[id] = offer
		}
	}
	return len(l.chosen) > 0
}

func (l *loader) fail(err error) {
	if l.Err == nil {
		l.Err = err
	}
}

// spend charges the survey for memory that the load will allocate.
func (l *loader) spend(bytes int) bool {
	if !l.applying {
		l.fail(l.budget.Spend(bytes))
	}
	return l.Err == nil
}

// value surveys or applies one value. In the survey, at is nil for a value in
// memory that is yet to be allocated.
func (l *loader) value(b *binding, at unsafe.Pointer, depth int) {
	if l.Err != nil {
		return
	}
	start, field := l.Offset, ""
	if !b.ready {
		l.match(b)
	}
	if b.mismatch != nil {
		l.Err, field = b.mismatch, b.missing
	} else if l.Enter(depth) {
		l.byKind(b, at, depth)
	}
	if l.Err != nil && !l.named {
		name := []byte(l.NameAt(start, depth))
		if field != "" {
			name = container.AppendField(name, field)
		}
		l.Err, l.named = container.In(string(name), l.Err), true
	}
}

func (l *loader) byKind(b *binding, at unsafe.Pointer, depth int) {
	switch b.kind {
	case container.String:
		if text := l.Text(); l.applying {
			*(*string)(at) = string(text)
		} else {
			l.spend(len(text))
		}
	case container.Binary:
		l.binary(b, at)
	case container.Struct:
		l.fields(b, at, depth+1)
	case container.Array:
		if b.len == 0 {
			l.Bytes(1)
		}
		for i := 0; i < b.len && l.Err == nil; i++ {
			l.value(b.elem, part(at, i*b.elem.size), depth+1)
		}
	case container.Interface:
		l.concrete(b, at, depth+1)
	case container.Pointer, container.Slice, container.NumberSlice, container.Map:
		l.reference(b, at, depth)
	case container.View:
		l.view(b, at)
	case container.Dynamic:
		l.dynamic(b, at)
	case container.NumberArray:
		l.numberArray(b, at)
	default:
		scalar := b.kind.Scalar()
		if data := l.Bytes(scalar.Size()); l.applying {
			setScalar(at, scalar, b.size, data)
		} else if !fits(scalar, b.size, data) {
			l.Fail(fault.ErrType, "%s does not fit in this machine's %s", container.AppendScalar(nil, scalar, data), scalar)
		}
	}
}

func (l *loader) fields(b *binding, at unsafe.Pointer, depth int) {
	if len(b.fields) == 0 {
		l.Bytes(1)
	}
	for i := 0; i < len(b.fields) && l.Err == nil; i++ {
		if f := &b.fields[i]; f.binding != nil {
			l.value(f.binding, part(at, f.offset), depth)
		} else {
			l.skip(f.storedType, depth)
		}
	}
}

// skip passes over a value, noting its objects in case a later field repeats one.
func (l *loader) skip(storedType, depth int) {
	w := container.Walker{Cursor: &l.Cursor, Visit: func(v *container.Value) {
		if v.Object == len(l.objects) && l.addObject() {
			l.dropped[v.Object] = droppedObject{v.Start, v.Type}
		}
	}}
	w.Walk(storedType, depth)
}

// bookkeeping is the bytes of an object with its entries in the other lists.
const bookkeeping = 160

func (l *loader) addObject() bool {
	l.objects = append(l.objects, object{})
	return l.spend(bookkeeping)
}

// binary tries a value's unmarshalling on a new one before it does the real one.
func (l *loader) binary(b *binding, at unsafe.Pointer) {
	data := l.Text()
	if l.Err != nil {
		return
	}
	if l.applying {
		l.fail(b.marshaller(at).UnmarshalBinary(data))
		return
	}
	l.spend(len(data))
	err := tryUnmarshal(b.plan, data)
	if err != nil && at != nil {
		// Some types work only as their constructor makes them. Then a new one
		// refuses even what the present one marshals to, and proves nothing.
		if present, failed := b.marshaller(at).MarshalBinary(); failed == nil && tryUnmarshal(b.plan, present) != nil {
			return
		}
	}
	l.fail(err)
}

func tryUnmarshal(p *plan, data []byte) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("UnmarshalBinary on a new %s panics: %v", p.name, value)
		}
	}()
	return p.marshaller(p.allocate()).UnmarshalBinary(data)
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
		l.Fail(fault.ErrType, "the interface is nil, so there is no value to load into; give it a %s first", name)
		return
	}
	held := b.value(at).Elem()
	p := planFor(held.Type())
	if p.name != l.Types[stored].Name {
		l.Fail(fault.ErrType, "the file has %s, and the interface holds %s", name, p.name)
		return
	}
	copied := addressable(held)
	if l.value(l.bind(stored, p), copied, depth); l.applying {
		b.value(at).Set(p.value(copied))
	}
}
