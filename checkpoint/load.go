package checkpoint

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/flat"
)

// loader passes over a file's values twice. The survey changes nothing: it checks
// types and extents, and decides where each object will be. Then memory is
// allocated and every block is verified, those of new arrays being read into them.
// Only then does the second pass apply the values, and fill the other arrays.
type loader struct {
	*options
	container.Cursor
	file       *container.Reader
	budget     *container.Budget
	progressed *container.Meter
	fieldRules flat.Rules // lets the struct elements of slices change as any struct may
	bindings   map[bindingKey]*binding

	root   *plan
	rootAt unsafe.Pointer
	adopt  func() // hands a new root to the caller

	findings
	// covered is the objects that lie in another, which has all their values: they are
	// only pointed there. chosen is where to load objects that have several references.
	covered map[int]int
	chosen  map[int]offer

	applying bool
	lists    int    // the slices, arrays and maps that the value is inside
	scratch  region // holds each value of the innermost map in turn
	named    bool   // the error has its field's name
	misfit   error  // of the value that is being surveyed
}

// findings is what one survey learns.
type findings struct {
	objects []object
	arrays  []array  // one for each record
	regions []region // of the state, that will be loaded into
	// taken is the memory of the state that objects have been given, and contested
	// that which a second one asked for.
	taken     identities
	contested map[identity]bool
	offers    map[int]offer
	grown     map[int]sliceHeader   // the old memory of slices that need more
	dropped   map[int]droppedObject // where the objects are that were passed over
	// firstMisfit is an error that other choices of memory may avoid.
	firstMisfit error
}

// object is a pointer's target, a slice, a map, or the elements of an array.
type object struct {
	binding *binding
	at      unsafe.Pointer // nil until it is allocated
	len     int
	record  int32
	inPlace bool // at is memory that the state had
	inList  bool // its first reference is inside a slice, array or map
	shares  bool // memory with others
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
		if inner.Kind() == reflect.Interface && !inner.IsNil() {
			copied, outer := reflect.NewAt(inner.Elem().Type(), addressable(inner.Elem())), l.adopt
			v, l.adopt = copied, func() { inner.Set(copied.Elem()); outer() }
			continue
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
	if err := l.surveyUntilSettled(); err != nil {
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

// surveyUntilSettled surveys again while that changes what is loaded where.
func (l *loader) surveyUntilSettled() error {
	l.covered, l.chosen = map[int]int{}, map[int]offer{}
	for _, block := range l.file.Shared {
		for _, m := range block {
			if m.Cover > 0 && m.Object > 0 {
				l.covered[m.Object] = m.Cover - 1
			}
		}
	}
	const mostRounds = 4
	for round, spent := 1, l.budget.Spent; ; round++ {
		l.budget.Spent = spent
		if err := l.survey(); err != nil {
			return cmp.Or(l.firstMisfit, err)
		}
		if l.uncover(round >= mostRounds) {
			continue
		}
		if round >= mostRounds || !l.chooseOffers() {
			return l.firstMisfit
		}
	}
}

func (l *loader) survey() error {
	if err := l.budget.Spend(len(l.file.Index) * int(unsafe.Sizeof(array{}))); err != nil {
		return err
	}
	hint := min(int64(l.file.ObjectHint), int64(len(l.file.Values)), (l.budget.Max-l.budget.Spent)/bookkeeping)
	l.findings = findings{
		objects: slices.Grow(l.objects[:0], int(max(hint, 0))), arrays: make([]array, len(l.file.Index)),
		contested: map[identity]bool{}, offers: map[int]offer{}, grown: map[int]sliceHeader{}, dropped: map[int]droppedObject{},
	}
	for _, offer := range l.chosen {
		l.take(offer.plan, offer.sliceHeader)
	}
	root := &binding{plan: planFor(reflect.PointerTo(l.root.typ)), kind: container.Pointer}
	l.objects = append(l.objects, object{binding: root, at: l.rootAt, len: 1, inPlace: true})
	l.occupy(0, l.root, l.rootAt, 1)
	return l.pass(false)
}

// uncover has objects loaded by themselves if their cover is not loaded, and then
// if this is the last chance, all. It reports whether there were any.
func (l *loader) uncover(last bool) bool {
	before := len(l.covered)
	maps.DeleteFunc(l.covered, func(id, cover int) bool {
		_, itself := l.covered[cover]
		return id < len(l.objects) && l.objects[id].binding != nil && (cover >= len(l.objects) || l.objects[cover].binding == nil || itself)
	})
	changed := len(l.covered) < before
	if changed && last {
		clear(l.covered)
	}
	return changed
}

func (l *loader) pass(applying bool) error {
	l.Cursor, l.applying, l.named = l.file.Start(), applying, false
	for i := range l.objects {
		l.objects[i].visited = i == 0
	}
	l.value(l.bind(0, l.root), l.rootAt, 0)
	return l.Finish()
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
	if l.misfit != nil {
		if l.firstMisfit == nil {
			l.firstMisfit = container.In(l.NameAt(start, depth), l.misfit)
		}
		l.misfit = nil
	}
	if l.Err != nil && !l.named {
		name := []byte(l.NameAt(start, depth))
		if field != "" {
			name = container.AppendField(name, field)
		}
		l.Err, l.named = container.In(string(name), l.Err), true
	}
}

// misfits notes that a value does not suit the memory that it would be loaded into.
// The survey goes on, since it may find other memory for it.
func (l *loader) misfits(err error) {
	if l.applying {
		l.fail(err)
	} else {
		l.misfit = err
	}
}

// elements surveys or applies n values, of which the first few have memory.
func (l *loader) elements(b *binding, first unsafe.Pointer, few, n, depth int) {
	l.lists++
	for i := 0; i < n && l.Err == nil; i++ {
		if i == few {
			first = nil
		}
		l.value(b, part(first, i*b.size), depth)
	}
	l.lists--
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
		l.elements(b.elem, at, b.len, b.len, depth+1)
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
			l.dropped[v.Object] = droppedObject{v.Position, v.Type}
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
