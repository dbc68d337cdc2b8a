package checkpoint

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
)

// plan is how the values of one Go type are saved.
type plan struct {
	kind      container.Kind
	typ       reflect.Type
	memory    *mem.Type
	name      string // without packages
	path      string // of the last package in that
	size      int
	len       int // of an Array or NumberArray
	key, elem *plan
	fields    []field
	numbers   *mem.Type // the elements of the kinds that have a record
	saved     *mem.Type // what the record has of those
	opened    *plan     // saves a struct that has its own marshalling field by field
	why       string    // it is Unsupported

	skips    bool // some of its fields
	replaced bool // by a load, and never loaded through
	refers   bool // to other memory or to a time zone, in any part
	whole    bool // a load sets all of it, so that the old value is not needed
}

type field struct {
	name   string
	offset int
	*plan
}

// minNumberArray is the size from which a Go array of numbers gets a record.
const minNumberArray = 64

var plans struct {
	sync.Map  // reflect.Type to *plan
	compiling sync.Mutex
}

func planFor(t reflect.Type) *plan {
	if p, known := plans.Load(t); known {
		return p.(*plan)
	}
	plans.compiling.Lock()
	defer plans.compiling.Unlock()
	compiled := compiler{}
	root := compiled.planFor(t)
	for _, p := range compiled {
		p.summarise()
	}
	for t, p := range compiled {
		plans.Store(t, p)
	}
	return root
}

// compiler holds new plans until they are complete, since types may lead to each other.
type compiler map[reflect.Type]*plan

// qualifier matches the packages in the name of a type.
var qualifier = regexp.MustCompile(`[\pL\d_./~%-]*[\pL\d_]\.`)

func nameOf(t reflect.Type) string { return qualifier.ReplaceAllString(t.String(), "") }

func (c compiler) planFor(t reflect.Type) *plan {
	if p, known := plans.Load(t); known {
		return p.(*plan)
	}
	if c[t] != nil {
		return c[t]
	}
	p := &plan{typ: t, memory: mem.TypeOf(t), size: int(t.Size()), name: nameOf(t), path: packageOf(t), replaced: isReplaced(t)}
	c[t] = p
	if elem, ok := mem.Face[mem.Desc](t); ok {
		p.kind, p.numbers = container.View, mem.TypeOf(elem)
	} else if elem, ok := mem.Face[mem.Chunked](t); ok {
		p.kind, p.numbers = container.Dynamic, mem.TypeOf(elem)
	} else if marshals(t) {
		c.compileMarshaller(p)
	} else {
		c.compileByKind(p)
	}
	return p
}

func (c compiler) compileMarshaller(p *plan) {
	p.kind = container.Binary
	switch {
	case p.typ == reflect.TypeFor[time.Time]():
		p.kind = container.Time
	case p.typ.Kind() == reflect.Struct:
		p.opened = new(*p)
		c.compileStruct(p.opened)
	}
}

func (c compiler) compileByKind(p *plan) {
	switch t := p.typ; t.Kind() {
	case reflect.String:
		p.kind = container.String
	case reflect.Interface:
		p.kind = container.Interface
		if t == reflect.TypeFor[error]() {
			p.kind = container.Error
		}
	case reflect.Pointer:
		p.kind, p.elem = container.Pointer, c.planFor(t.Elem())
	case reflect.Map:
		p.kind, p.key, p.elem = container.Map, c.planFor(t.Key()), c.planFor(t.Elem())
	case reflect.Slice:
		p.kind, p.elem = container.Slice, c.planFor(t.Elem())
		if fitsRecord(t.Elem()) {
			p.kind, p.numbers = container.NumberSlice, mem.TypeOf(t.Elem())
		}
	case reflect.Array:
		p.kind, p.len, p.elem = container.Array, t.Len(), c.planFor(t.Elem())
		if fitsRecord(t.Elem()) && p.len >= minNumberArray {
			p.kind, p.numbers = container.NumberArray, mem.TypeOf(t.Elem())
		}
	case reflect.Struct:
		c.compileStruct(p)
	default:
		p.kind = container.Kind(mem.KindOf(t))
		if p.kind.Scalar() == mem.Opaque {
			p.refuse("a %s cannot be saved; the tag `checkpoint:\"-\"` skips a field", t)
		}
	}
}

func (p *plan) refuse(format string, args ...any) {
	p.kind, p.fields, p.why = container.Unsupported, nil, fmt.Sprintf(format, args...)
}

func (c compiler) compileStruct(p *plan) {
	if p.typ == reflect.TypeFor[time.Location]() { // its fields are caches of the machine's database
		p.refuse("a time.Location cannot be saved; save its name")
		return
	}
	p.kind = container.Struct
	for f := range p.typ.Fields() {
		name, saved := savedName(f)
		if !saved || isLock(p.typ) {
			p.skips = true
			continue
		}
		if slices.ContainsFunc(p.fields, func(other field) bool { return other.name == name }) {
			p.refuse("%s has two fields named %q", p.typ, name)
			return
		}
		p.fields = append(p.fields, field{name, int(f.Offset), c.planFor(f.Type)})
	}
}

// summarise sets what follows from all the parts of a plan.
func (p *plan) summarise() {
	p.refers = p.has(func(part *plan) bool {
		return part.kind.Refers() || part.kind == container.Time || part.opened != nil && part.memory.Pointers
	})
	p.whole = !p.has(func(part *plan) bool {
		return part.skips || part.kind.Refers() || family(part.kind) == container.Binary
	})
	if p.numbers != nil {
		p.saved = savedElement(p.numbers.Go)
	}
	if p.opened != nil {
		p.opened.summarise()
	}
}

// has reports whether a plan matches, or that of any field or array element within.
func (p *plan) has(matches func(*plan) bool) bool {
	return matches(p) || p.kind == container.Array && p.elem.has(matches) ||
		slices.ContainsFunc(p.fields, func(f field) bool { return f.has(matches) })
}

// isPlain reports whether values are just numbers and strings, all saved, and with no record.
func (p *plan) isPlain() bool {
	return p.whole && !p.has(func(part *plan) bool { return part.numbers != nil || part.kind == container.Unsupported })
}

func (p *plan) isInterface() bool { return p.typ.Kind() == reflect.Interface }

func (p *plan) isPointer() bool { return p.kind == container.Pointer }

func (p *plan) isSlice() bool { return p.kind == container.Slice || p.kind == container.NumberSlice }

// fitsRecord reports whether a record can hold values of a type with nothing lost.
func fitsRecord(t reflect.Type) bool {
	_, err := record.CodecFor(mem.TypeOf(t))
	return err == nil && hasNoRules(t)
}

func hasNoRules(t reflect.Type) bool {
	switch {
	case isLock(t) || marshals(t):
		return false
	case t.Kind() == reflect.Array:
		return hasNoRules(t.Elem())
	case t.Kind() == reflect.Struct:
		for f := range t.Fields() {
			if f.Tag.Get("checkpoint") != "" || !hasNoRules(f.Type) {
				return false
			}
		}
	}
	return true
}
