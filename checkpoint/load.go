package checkpoint

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/share"
)

// loader reads a file into a state. It walks the stored values once, and decides once
// where each object goes. New memory it writes as it walks, and changes to the state's
// own it only lists. It commits those when nothing can fail any more.
type loader struct {
	*options
	container.Cursor
	file     *container.Reader
	outline  container.Outline
	budget   *container.Budget
	meter    *container.Meter
	partial  bool  // just one entry is loaded, so the rest is not verified
	verified int64 // the bytes that justify has had verified

	bindings  map[bindingKey]*binding
	concretes map[int]*plan // by stored type
	sums      layoutSums

	state     identity // the pointer to it
	holdings  *holdings
	errors    map[string]any // by text: the state's, or those that stand for unknown ones
	hasArrays bool           // the file has types whose arrays cannot move

	// Where the walk is.
	memory memory
	lists  int  // the slices, arrays and maps around the value
	inKey  bool // the value is in the key of a map
	named  bool // the error has the name of its value

	// Objects without a place yet.
	objects []*object // those of the outline that have been reached, by number
	reached []turn    // since the last object had its turn
	leaves  []*object
	blocks  map[int]*block
	placed  []func() // to call when all have theirs

	// The memory of the state that has been given out.
	taken  share.Marks
	claims []claim

	// What is left to do, in this order.
	checks         []func()
	arrays         []*array
	unmarshallings []unmarshalling
	edits          []edit
	commits        []func()
	earlier        [][]func() // the commits of the objects that have had their turn
	postponed      int        // counts all that has been put off
}

// memory says whose a value's memory is.
type memory uint8

const (
	private memory = iota // new, so that it may be written at any time
	live                  // the state's, which only the commit may change
	shared                // that of another object too, so written last and by one thread
)

func checkTarget(state any) error {
	if v := reflect.ValueOf(state); v.Kind() != reflect.Pointer || v.IsNil() {
		return fmt.Errorf("the state must be a pointer that is not nil, not a %T", state)
	}
	return nil
}

func newLoader(file *container.Reader, outline container.Outline, o *options, budget *container.Budget) *loader {
	return &loader{
		options: o, Cursor: file.Start(), file: file, outline: outline, budget: budget, meter: o.meter(),
		bindings: map[bindingKey]*binding{}, concretes: map[int]*plan{}, errors: map[string]any{}, sums: layoutSums{},
		objects: make([]*object, len(outline)), blocks: map[int]*block{},
	}
}

func (l *loader) loadAll(state any) error {
	l.walk(state, container.Place{Position: l.Position}, 0)
	if err := l.Finish(); err != nil {
		return err
	}
	return l.complete()
}

func (l *loader) loadEntry(into any, place container.Place) error {
	l.partial = true
	l.walk(into, place, -1)
	return l.complete()
}

func (l *loader) walk(state any, place container.Place, object int) {
	v := reflect.ValueOf(state)
	l.state = identity{planFor(v.Type()), sliceHeader{v.UnsafePointer(), 1, 1}}
	l.hasArrays = slices.ContainsFunc(l.Types, func(t container.Type) bool {
		return t.Kind == container.View || t.Kind == container.Dynamic || t.Kind == container.Binary
	})
	l.Position, l.memory = place.Position, live
	l.root(l.state.plan.elem, l.state.data, outermost{place.Type, place.Depth, object, 0})
}

// complete does what the walk has put off.
func (l *loader) complete() error {
	l.placeWaiting()
	l.placeLeaves()
	for i := 0; i < len(l.checks) && l.Err == nil; i++ {
		l.checks[i]()
	}
	if l.Err != nil {
		return l.Err
	}
	if err := l.verifyArrays(); err != nil {
		return err
	}
	if err := l.unmarshalExisting(); err != nil {
		return err
	}
	if err := l.fillArrays(); err != nil {
		return err
	}
	l.commit()
	return nil
}

func (l *loader) commit() {
	l.budget, l.memory = &container.Budget{Max: math.MaxInt64}, private
	for _, e := range l.edits {
		l.Position = e.from
		l.plainValues(e.binding, e.first, e.n)
	}
	// An object's changes come before those of the objects that lead to it, which may compare it.
	for _, changes := range slices.Backward(append(l.earlier, l.commits)) {
		for _, change := range changes {
			change()
		}
	}
}

// push is append for lists that may get millions of items, where that grows too slowly.
func push[T any](list []T, item T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, len(list)+1)
	}
	return append(list, item)
}

// later lists a change for the commit.
func (l *loader) later(change func()) {
	l.commits = push(l.commits, change)
	l.postponed++
}

// write makes a change to the value that the walk is at, as soon as its memory allows.
func (l *loader) write(change func()) {
	if l.memory == private {
		change()
	} else {
		l.later(change)
	}
}

// aside decodes into private memory what cannot be loaded where it is, such as the value
// in an interface. It writes that to its place by calling store, once it is complete.
func (l *loader) aside(decode, store func()) {
	outer, postponed := l.memory, l.postponed
	l.memory = private
	decode()
	l.memory = outer
	switch {
	case l.Err != nil:
	case l.postponed == postponed:
		l.write(store)
	default:
		l.later(store)
	}
}

// spend charges for memory that the load is about to allocate.
func (l *loader) spend(bytes int) bool {
	if err := l.budget.Spend(bytes); err != nil {
		l.Check(err)
	}
	return l.Err == nil
}

// setsAll reports whether loading a value leaves nothing of the old one.
func (l *loader) setsAll(p *plan) bool { return p.whole && !l.allowMissing }

func (l *loader) fieldRules() flat.Rules {
	return flat.Rules{AllowMissing: l.allowMissing, AllowExtra: l.allowExtra}
}

// spot is where a value starts, which is enough to find its name.
type spot struct{ offset, depth int }

func (l *loader) nameOf(s spot) string { return l.NameAt(s.offset, s.depth) }

// blame gives the loader's error the name of a value, unless it has one.
func (l *loader) blame(s spot) {
	if l.Err != nil && !l.named {
		l.Err, l.named = container.In(l.nameOf(s), l.Err), true
	}
}

// checkLater lists a check of a value that needs all objects placed.
func (l *loader) checkLater(s spot, check func() error) {
	l.checks = append(l.checks, func() {
		l.Check(check())
		l.blame(s)
	})
}
