package checkpoint

import (
	"encoding/binary"
	"errors"
	"reflect"
	"slices"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/share"
)

// encoder turns a state into a manifest and a list of arrays.
type encoder struct {
	container.Contents
	*survey
	types   map[*plan]int
	objects int              // how many there are so far
	known   map[identity]int // the numbers of those that the survey suspects
	open    []int            // those of them that are being saved, in rising order

	hosts     map[identity]identity // of the slices that are stored as parts
	partHosts []identity            // the same for each of Parts
	occupants []*occupant

	err           error
	offset, depth int // of the value at fault
}

func encode(state any) (*container.Contents, error) {
	v, pointed := reflect.ValueOf(state), false
	for depth := 0; (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) && depth < container.MaxDepth; depth++ {
		v, pointed = v.Elem(), v.Kind() == reflect.Pointer
	}
	if !v.IsValid() {
		return nil, errors.New("the state is nil")
	}
	root := identity{planFor(reflect.PointerTo(v.Type())), sliceHeader{len: 1, cap: 1}}
	if pointed {
		root.data = v.Addr().UnsafePointer()
	} else {
		root.data = addressable(v)
	}
	e, err := encodeOpening(root, map[*plan]bool{})
	if err != nil {
		return nil, err
	}
	slices.Sort(e.Repeated)
	e.Repeated = slices.Compact(e.Repeated)
	contents := e.Contents // a copy, which does not keep the encoder's tables
	return &contents, contents.Seal()
}

// encodeOpening encodes what root points to, with some marshallers saved field by field.
// If others turn out to share the arrays inside them, it starts again with those too.
func encodeOpening(root identity, opened map[*plan]bool) (*encoder, error) {
	s := newSurvey(opened, nil)
	s.reference(root.plan, root.sliceHeader, 0)
	e := &encoder{survey: s, types: map[*plan]int{}, known: map[identity]int{}, hosts: s.hosts()}
	e.concreteType(root.plan.elem)
	e.newObject(root)
	e.value(root.plan.elem, root.data, 0)
	if e.err != nil {
		return nil, container.In(e.NameAt(e.offset, e.depth), e.err)
	}
	sets := e.sharing()
	if found, why := e.openSharing(sets); found {
		again, err := encodeOpening(root, opened)
		if err == nil {
			return again, nil
		}
		if why != nil {
			return nil, errors.Join(why, err)
		}
	}
	return e, e.describeSharing(sets)
}

// typeOf returns the number of a type, and lists it and its parts if they are new.
func (e *encoder) typeOf(p *plan) int {
	if e.opened[p] {
		p = p.opened
	}
	if n, listed := e.types[p]; listed || p == nil {
		return n
	}
	n := len(e.Types)
	e.types[p], e.Types = n, append(e.Types, container.Type{})
	t := container.Type{Kind: p.kind, Name: p.name, Len: p.len}
	if p.numbers == nil {
		t.Key, t.Elem = e.typeOf(p.key), e.typeOf(p.elem)
	}
	for _, f := range p.fields {
		t.Fields = append(t.Fields, container.Field{Name: f.name, Type: e.typeOf(f.plan)})
	}
	e.Types[n] = t
	return n
}

// concreteType is typeOf for a type that a load may have to find by its name.
func (e *encoder) concreteType(p *plan) int {
	n := e.typeOf(p)
	e.Types[n].Package = p.path
	return n
}

func (e *encoder) number(n int) { e.Values = binary.AppendUvarint(e.Values, uint64(n)) }

func (e *encoder) text(s string) {
	e.number(len(s))
	e.Values = append(e.Values, s...)
}

// value appends the value at an address, or else notes why it cannot.
func (e *encoder) value(p *plan, at address, depth int) {
	if e.err != nil {
		return
	}
	start := len(e.Values)
	if cap(e.Values)-start < 64 {
		e.Values = slices.Grow(e.Values, start+64) // append alone grows too slowly
	}
	var err error
	switch scalar := p.kind.Scalar(); {
	case depth > container.MaxDepth:
		err = fault.New(fault.ErrLimit, "values nest deeper than %d", container.MaxDepth)
	case scalar != mem.Opaque:
		e.Values = appendScalar(e.Values, scalar, p.size, at)
	case p.kind == container.String:
		e.text(*p.text(at))
	default:
		err = e.composite(p, at, depth)
	}
	if err != nil && e.err == nil {
		e.err, e.offset, e.depth = err, start, depth
	}
}

func (e *encoder) composite(p *plan, at address, depth int) error {
	switch p.kind {
	case container.Binary:
		return e.marshal(p, at, depth)
	case container.Time:
		return e.time(*p.time(at))
	case container.Struct:
		if len(p.fields) == 0 {
			e.number(0)
		}
		for i := range p.fields {
			e.value(p.fields[i].plan, part(at, p.fields[i].offset), depth+1)
		}
	case container.Array:
		if p.len == 0 {
			e.number(0)
		}
		e.elements(p.elem, at, p.len, depth+1)
	case container.Interface, container.Error:
		e.concrete(p, p.value(at).Elem(), depth+1)
	case container.Pointer, container.Slice, container.NumberSlice, container.Map:
		return e.reference(identity{p, p.referent(at)}, depth+1)
	case container.View, container.Dynamic, container.NumberArray:
		return e.array(p, at)
	default:
		return fault.New(fault.ErrType, "%s", p.why)
	}
	return nil
}

func (e *encoder) elements(p *plan, first address, n, depth int) {
	for i := range n {
		e.value(p, p.index(first, i), depth)
	}
}

// concrete appends what an interface holds.
func (e *encoder) concrete(p *plan, held reflect.Value, depth int) {
	if !held.IsValid() {
		e.number(0)
		return
	}
	concrete := e.planOf(held)
	e.number(1 + e.concreteType(concrete))
	if p.kind == container.Error {
		e.text(errorText(held.Interface().(error)))
	}
	e.value(concrete, addressable(held), depth)
}

// reference appends a pointer, slice or map, and the first time what it refers to.
func (e *encoder) reference(id identity, depth int) error {
	if id.data == nil {
		e.number(container.Nil)
		return nil
	}
	open := len(e.open)
	object, repeats := e.newObject(id)
	if !repeats {
		e.number(container.New)
		err := e.contents(id, object, depth)
		e.open = e.open[:open]
		return err
	}
	if _, isOpen := slices.BinarySearch(e.open, object); isOpen {
		return fault.New(fault.ErrType, "a cycle cannot be saved: it leads back to %s", container.Describe(e.NameOfObject(object)))
	}
	e.number(container.FirstRepeat + object)
	e.Repeated = push(e.Repeated, object)
	return nil
}

// newObject numbers what a reference leads to, unless that has a number already.
// Objects without memory are never the same as another.
func (e *encoder) newObject(id identity) (object int, repeats bool) {
	region, hasMemory := id.plan.region(id.sliceHeader)
	if hasMemory && e.suspects(region) {
		if object, repeats = e.known[id]; repeats {
			return object, true
		}
		e.known[id] = e.objects
		e.open = append(e.open, e.objects)
		if id.plan.kind != container.Map {
			e.occupy(region, id, 0)
		}
	}
	e.objects++
	return e.objects - 1, false
}

func (e *encoder) contents(id identity, object, depth int) error {
	switch p := id.plan; p.kind {
	case container.Pointer:
		e.value(p.elem, id.data, depth)
	case container.NumberSlice:
		e.number(id.cap - id.len)
		return e.Add(container.Source{Elem: p.numbers, Start: id.data, Len: id.len})
	case container.Slice:
		e.number(id.cap - id.len)
		e.number(id.len)
		if host, isPart := e.hosts[id]; isPart {
			first := int(uintptr(id.data)-uintptr(host.data)) / p.elem.size
			e.Parts = append(e.Parts, container.Part{Object: object, First: first})
			e.partHosts = append(e.partHosts, host)
		} else {
			e.elements(p.elem, id.data, id.len, depth)
		}
	default:
		return e.entries(p, id.data, depth)
	}
	return nil
}

// array appends a View, a Dynamic or a NumberArray.
func (e *encoder) array(p *plan, at address) error {
	source := container.Source{Elem: p.saved}
	var regions []share.Region
	switch p.kind {
	case container.View:
		source.View = p.view(at)
		source.Len = source.View.Len
		if source.Len > 0 {
			regions = []share.Region{share.View(source.View)}
		}
		e.number(0)
	case container.Dynamic:
		source.Chunks = p.chunks(at)
		source.Len = source.Chunks.Len
		regions = chunkRegions(source.Chunks)
		growth := record.GrowthOf(source.Chunks)
		e.number(int(growth.Chunk))
		e.number(int(growth.Limit))
	default:
		e.number(0)
		return e.Add(container.Source{Elem: source.Elem, Start: at, Len: p.len})
	}
	for chunk, region := range regions {
		if e.suspects(region) {
			e.occupy(region, identity{p, sliceHeader{data: at}}, chunk)
		}
	}
	e.objects++
	return e.Add(source)
}
