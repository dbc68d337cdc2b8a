package checkpoint

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
)

// encoder turns a state into a manifest and a list of arrays.
type encoder struct {
	container.Contents
	types   map[*plan]int
	objects identities
	open    []int // the objects that are being saved, in rising order: meeting one again is a cycle
	regions []region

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
	var at unsafe.Pointer
	if pointed {
		at = v.Addr().UnsafePointer()
	} else {
		at = addressable(v)
	}
	root := planFor(v.Type())
	e := &encoder{types: map[*plan]int{}, open: []int{0}}
	e.Version = 1
	e.typeOf(root)
	e.newObject(planFor(reflect.PointerTo(v.Type())), at, 1)
	e.occupy(0, root, at, 1)
	if e.value(root, at, 0); e.err != nil {
		return nil, container.In(e.NameAt(e.offset, e.depth), e.err)
	}
	e.ObjectHint, e.Shared = len(e.objects.known), e.sharedBlocks()
	return &e.Contents, e.Seal()
}

// typeOf returns the number of a type, and lists it and its parts if they are new.
func (e *encoder) typeOf(p *plan) int {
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

func (e *encoder) number(n uint64) { e.Values = binary.AppendUvarint(e.Values, n) }

// value appends the value at an address, or else notes why it cannot.
func (e *encoder) value(p *plan, at unsafe.Pointer, depth int) {
	if e.err != nil {
		return
	}
	start := len(e.Values)
	if cap(e.Values)-start < 64 {
		e.Values = slices.Grow(e.Values, start+64) // append alone grows too slowly
	}
	if scalar := p.kind.Scalar(); scalar != mem.Opaque && depth <= container.MaxDepth {
		e.Values = appendScalar(e.Values, scalar, p.size, at)
	} else if err := e.composite(p, at, depth); err != nil && e.err == nil {
		e.err, e.offset, e.depth = err, start, depth
	}
}

func (e *encoder) composite(p *plan, at unsafe.Pointer, depth int) error {
	if depth > container.MaxDepth {
		return fault.New(fault.ErrLimit, "values nest deeper than %d", container.MaxDepth)
	}
	switch p.kind {
	case container.String:
		e.number(uint64(len(*(*string)(at))))
		e.Values = append(e.Values, *(*string)(at)...)
	case container.Binary:
		data, err := p.marshaller(at).MarshalBinary()
		e.number(uint64(len(data)))
		e.Values = append(e.Values, data...)
		return err
	case container.Struct:
		if len(p.fields) == 0 {
			e.number(0)
		}
		for i := range p.fields {
			e.value(p.fields[i].plan, unsafe.Add(at, p.fields[i].offset), depth+1)
		}
	case container.Array:
		if p.len == 0 {
			e.number(0)
		}
		e.elements(p.elem, at, p.len, depth+1)
	case container.Interface:
		e.concrete(p.value(at).Elem(), depth+1)
	case container.Pointer, container.Slice, container.NumberSlice, container.Map:
		return e.reference(p, at, depth)
	case container.View, container.Dynamic, container.NumberArray:
		return e.array(p, at)
	default:
		return fault.New(fault.ErrType, "%s", p.why)
	}
	return nil
}

func (e *encoder) elements(p *plan, first unsafe.Pointer, n, depth int) {
	for i := range n {
		e.value(p, unsafe.Add(first, i*p.size), depth)
	}
}

func (e *encoder) concrete(v reflect.Value, depth int) {
	if !v.IsValid() {
		e.number(0)
		return
	}
	p := planFor(v.Type())
	e.number(1 + uint64(e.typeOf(p)))
	e.value(p, addressable(v), depth)
}

// reference appends a pointer, slice or map, and the first time what it refers to.
func (e *encoder) reference(p *plan, at unsafe.Pointer, depth int) (err error) {
	target, n := *(*unsafe.Pointer)(at), 1
	if p.kind == container.Slice || p.kind == container.NumberSlice {
		n = (*sliceHeader)(at).len
	}
	if target == nil {
		e.number(container.Nil)
		return nil
	}
	id, repeats := e.newObject(p, target, n)
	if repeats {
		if _, open := slices.BinarySearch(e.open, id); open {
			return fault.New(fault.ErrType, "a cycle cannot be saved: it leads back to %s", container.Describe(e.NameOfObject(id)))
		}
		e.number(container.FirstRepeat + uint64(id))
		return nil
	}
	e.number(container.New)
	e.open = append(e.open, id)
	if p.kind != container.Map {
		e.occupy(id, p.elem, target, n)
	}
	switch p.kind {
	case container.Pointer:
		e.value(p.elem, target, depth+1)
	case container.Slice:
		e.number(uint64(n))
		e.elements(p.elem, target, n, depth+1)
	case container.NumberSlice:
		err = e.Add(container.Source{Elem: p.numbers, Start: target, Len: n})
	default:
		err = e.entries(p, p.value(at), depth+1)
	}
	e.open = e.open[:len(e.open)-1]
	return err
}

// newObject numbers the object that a reference leads to, unless it has been seen.
// Those without memory are never the same as another.
func (e *encoder) newObject(p *plan, target unsafe.Pointer, n int) (id int, repeats bool) {
	if p.kind == container.Map || n > 0 && p.elem.size > 0 {
		return e.objects.number(identity{p, target, n})
	}
	return e.objects.anonymous(), false
}

// occupy notes the memory of n values that belong to an object.
func (e *encoder) occupy(id int, elem *plan, start unsafe.Pointer, n int) {
	if n*elem.size > 0 {
		e.regions = push(e.regions, runRegion(id, elem.memory, start, n))
	}
}

// maxSortedKeys bounds the time spent on making equal states give equal files.
const maxSortedKeys = 1 << 14

func (e *encoder) entries(p *plan, m reflect.Value, depth int) error {
	n := m.Len()
	if n > 0 && p.key.needsInterface() {
		return fault.New(fault.ErrType, "the keys of a %s hold interfaces, which could not be loaded", p.typ)
	}
	e.number(uint64(n))
	// Arrays among the values are written later, so each value gets its own copy.
	keys, values := reflect.MakeSlice(reflect.SliceOf(p.key.typ), n, n), reflect.MakeSlice(reflect.SliceOf(p.elem.typ), n, n)
	order := make([]int, n)
	for i, entry := 0, m.MapRange(); i < n && entry.Next(); i++ {
		keys.Index(i).SetIterKey(entry)
		values.Index(i).SetIterValue(entry)
		order[i] = i
	}
	if n <= maxSortedKeys {
		slices.SortFunc(order, func(a, b int) int { return compareKeys(keys.Index(a), keys.Index(b)) })
	}
	for _, i := range order {
		e.value(p.key, unsafe.Add(keys.UnsafePointer(), i*p.key.size), depth)
		e.value(p.elem, unsafe.Add(values.UnsafePointer(), i*p.elem.size), depth)
	}
	return nil
}

func compareKeys(a, b reflect.Value) (order int) {
	switch {
	case a.Kind() == reflect.String:
		return cmp.Compare(a.String(), b.String())
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	case a.Kind() == reflect.Bool && a.Bool() != b.Bool():
		return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
	case a.Kind() == reflect.Array:
		for i := 0; i < a.Len() && order == 0; i++ {
			order = compareKeys(a.Index(i), b.Index(i))
		}
	case a.Kind() == reflect.Struct:
		for i := 0; i < a.NumField() && order == 0; i++ {
			order = compareKeys(a.Field(i), b.Field(i))
		}
	}
	return order
}

// array appends a View, a Dynamic or a NumberArray.
func (e *encoder) array(p *plan, at unsafe.Pointer) error {
	source := container.Source{Elem: savedElement(p.numbers.Go)}
	switch p.kind {
	case container.View:
		view, id := (*mem.Desc)(at), e.objects.anonymous()
		source.View, source.Len = view, view.Len
		if e.number(0); view.Len > 0 {
			e.regions = push(e.regions, viewRegion(id, view))
		}
	case container.Dynamic:
		chunks := (*mem.Chunked)(at)
		source.Chunks, source.Len = chunks, chunks.Len
		growth := record.GrowthOf(chunks)
		e.number(growth.Chunk)
		e.number(growth.Limit)
		e.regions = appendChunkRegions(e.regions, e.objects.anonymous(), chunks)
	default:
		e.number(0)
		source.Start, source.Len = at, p.len
	}
	return e.Add(source)
}
