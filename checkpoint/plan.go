package checkpoint

import (
	"encoding"
	"fmt"
	"hash/crc32"
	"reflect"
	"regexp"
	"runtime"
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
	name      string
	size      int
	len       int // of an Array or NumberArray
	key, elem *plan
	fields    []field
	numbers   *mem.Type // the elements of the kinds that have a record
	why       string    // it is Unsupported

	// whole is a type of which a load replaces all, so that the old value is not needed.
	whole bool
}

type field struct {
	name   string
	offset int
	*plan
}

// minNumberArray is the size from which a Go array of numbers gets a record.
const minNumberArray = 64

var plans = struct {
	sync.Mutex
	byType map[reflect.Type]*plan
}{byType: map[reflect.Type]*plan{}}

func planFor(t reflect.Type) *plan {
	plans.Lock()
	defer plans.Unlock()
	return compile(t)
}

// qualifier matches the packages in the name of a type.
var qualifier = regexp.MustCompile(`[\pL\d_./~%-]*[\pL\d_]\.`)

func compile(t reflect.Type) *plan {
	if p := plans.byType[t]; p != nil {
		return p
	}
	p := &plan{typ: t, memory: mem.TypeOf(t), size: int(t.Size()), name: qualifier.ReplaceAllString(t.String(), "")}
	plans.byType[t] = p
	if elem, ok := mem.Face[mem.Desc](t); ok {
		p.kind, p.numbers = container.View, mem.TypeOf(elem)
	} else if elem, ok := mem.Face[mem.Chunked](t); ok {
		p.kind, p.numbers = container.Dynamic, mem.TypeOf(elem)
	} else if marshals(t) {
		p.kind = container.Binary
	} else {
		p.compileByKind()
	}
	return p
}

func (p *plan) compileByKind() {
	switch t := p.typ; t.Kind() {
	case reflect.String:
		p.kind, p.whole = container.String, true
	case reflect.Interface:
		p.kind = container.Interface
	case reflect.Pointer:
		p.kind, p.elem = container.Pointer, compile(t.Elem())
	case reflect.Map:
		p.kind, p.key, p.elem = container.Map, compile(t.Key()), compile(t.Elem())
	case reflect.Slice:
		if p.kind, p.elem = container.Slice, compile(t.Elem()); isPlain(t.Elem()) {
			p.kind, p.numbers = container.NumberSlice, mem.TypeOf(t.Elem())
		}
	case reflect.Array:
		p.kind, p.len, p.elem = container.Array, t.Len(), compile(t.Elem())
		if p.whole = p.elem.whole; isPlain(t.Elem()) && p.len >= minNumberArray {
			p.kind, p.numbers, p.whole = container.NumberArray, mem.TypeOf(t.Elem()), false
		}
	case reflect.Struct:
		p.compileStruct()
	default:
		if p.kind, p.whole = container.Kind(mem.KindOf(t)), true; p.kind.Scalar() == mem.Opaque {
			p.refuse("a %s cannot be saved; the tag `checkpoint:\"-\"` skips a field", t)
		}
	}
}

func (p *plan) refuse(format string, args ...any) {
	p.kind, p.fields, p.why = container.Unsupported, nil, fmt.Sprintf(format, args...)
}

func (p *plan) compileStruct() {
	if p.typ == reflect.TypeFor[time.Location]() { // loading through a pointer would change time.UTC
		p.refuse("a time.Location cannot be saved; save its name")
		return
	}
	p.kind = container.Struct
	whole := true // p.whole stays false meanwhile, which is right if a field leads back to it
	for f := range p.typ.Fields() {
		name, saved := savedName(f)
		if !saved {
			whole = false
			continue
		}
		if slices.ContainsFunc(p.fields, func(other field) bool { return other.name == name }) {
			p.refuse("%s has two fields named %q", p.typ, name)
			return
		}
		part := compile(f.Type)
		p.fields, whole = append(p.fields, field{name, int(f.Offset), part}), whole && part.whole
	}
	p.whole = whole
}

// needsInterface reports whether a map key has an interface in it.
func (p *plan) needsInterface() bool {
	return p.kind == container.Interface || p.kind == container.Array && p.elem.needsInterface() ||
		slices.ContainsFunc(p.fields, func(f field) bool { return f.needsInterface() })
}

// isPlain reports whether a record can hold values of a type with nothing lost.
func isPlain(t reflect.Type) bool {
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

type marshaller interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// marshals reports whether a type has binary marshalling of its own.
func marshals(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	if !pointer.Implements(reflect.TypeFor[marshaller]()) {
		return false
	}
	if t.Kind() != reflect.Struct || !slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return f.Anonymous }) {
		return true
	}
	// Reflection does not tell promoted methods from declared ones, but the
	// compiler's wrappers for them have no source file.
	declared := func(method reflect.Method, exists bool) bool {
		if !exists {
			return false
		}
		entry := method.Func.Pointer()
		file, _ := runtime.FuncForPC(entry).FileLine(entry)
		return file != "<autogenerated>"
	}
	return (declared(t.MethodByName("MarshalBinary")) || declared(pointer.MethodByName("MarshalBinary"))) &&
		declared(pointer.MethodByName("UnmarshalBinary"))
}

// saves reports whether values of type p that follow each other hold, as parts that
// are saved, some bytes of values of another type from an offset on.
func (p *plan) saves(part *plan, offset, bytes int) bool {
	if offset %= p.size; p == part {
		return offset == 0
	}
	if p.kind == container.Array || p.kind == container.NumberArray {
		return offset+bytes <= p.size && p.elem.saves(part, offset, bytes)
	}
	return slices.ContainsFunc(p.fields, func(f field) bool {
		return offset >= f.offset && offset+bytes <= f.offset+f.size && f.saves(part, offset-f.offset, bytes)
	})
}

// saved describes the parts of a value that are saved, by the names that they are
// saved under. Those that are not numbers are opaque.
func (p *plan) saved() *mem.Type {
	if p.kind.Scalar() != mem.Opaque {
		return p.memory
	}
	t := &mem.Type{Size: p.size, Align: p.memory.Align, Pointers: p.memory.Pointers, Go: p.typ}
	switch p.kind {
	case container.Array, container.NumberArray:
		t.Kind, t.Len, t.Elem = mem.Array, p.len, p.elem.saved()
	case container.Struct:
		t.Kind = mem.Struct
		for _, f := range p.fields {
			t.Fields = append(t.Fields, mem.Field{Name: f.name, Offset: f.offset, Type: f.saved()})
		}
	}
	return t
}

// layoutSums caches checksums of where types have their parts in memory.
type layoutSums map[*mem.Type]uint32

func (sums layoutSums) of(t *mem.Type) uint32 {
	if sum, known := sums[t]; known {
		return sum
	}
	text := fmt.Appendf(nil, "%d %d", t.Number, t.Size)
	if t.Kind == mem.Array {
		text = fmt.Appendf(text, " %d", sums.of(t.Elem))
	}
	for _, f := range t.Fields {
		text = fmt.Appendf(text, " %s %d %d", f.Name, f.Offset, sums.of(f.Type))
	}
	sums[t] = crc32.ChecksumIEEE(text)
	return sums[t]
}
