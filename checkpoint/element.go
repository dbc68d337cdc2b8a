package checkpoint

import (
	"cmp"
	"reflect"
	"slices"
	"sync"

	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/mem"
)

// lockStructs is the types of package sync that hold no data. A Once is among them so
// that a cache which it guards, and which is not saved, is built again.
var lockStructs = []reflect.Type{
	reflect.TypeFor[sync.Mutex](),
	reflect.TypeFor[sync.RWMutex](),
	reflect.TypeFor[sync.Cond](),
	reflect.TypeFor[sync.WaitGroup](),
	reflect.TypeFor[sync.Once](),
	reflect.TypeFor[sync.Pool](),
}

// isLock reports whether a type only coordinates goroutines, and so is neither saved
// nor loaded: a Locker, one of lockStructs under any name, or a pointer, array or
// slice that leads to those.
func isLock(t reflect.Type) bool {
	var passed []reflect.Type // a type such as `type T []T` leads to itself
	for !slices.Contains(passed, t) {
		switch t.Kind() {
		case reflect.Pointer, reflect.Array, reflect.Slice:
			passed = append(passed, t)
			t = t.Elem()
		case reflect.Struct:
			return slices.ContainsFunc(lockStructs, t.ConvertibleTo)
		default:
			return t == reflect.TypeFor[sync.Locker]()
		}
	}
	return false
}

// savedName returns the name that a field has in checkpoints, if it is saved.
func savedName(f reflect.StructField) (name string, saved bool) {
	name = cmp.Or(f.Tag.Get("checkpoint"), f.Name)
	if name == "-" || f.Name == "_" || isLock(f.Type) {
		return "", false
	}
	return name, true
}

var savedElements sync.Map // reflect.Type to *mem.Type

// savedElement describes an element of an array as it lies in memory, but with only
// its saved fields, under their saved names. It is for records alone: the Elem of a
// view is always mem.TypeOf(t), which this returns if there is no difference.
func savedElement(t reflect.Type) *mem.Type {
	saved, known := savedElements.Load(t)
	if !known {
		saved, _ = savedElements.LoadOrStore(t, describeSaved(t))
	}
	return saved.(*mem.Type)
}

func describeSaved(t reflect.Type) *mem.Type {
	whole := mem.TypeOf(t)
	saved := whole.WithoutParts()
	switch {
	case whole.Kind == mem.Array:
		saved.Elem = savedElement(t.Elem())
	case whole.Kind == mem.Struct && !isLock(t):
		for f := range t.Fields() {
			if name, ok := savedName(f); ok {
				saved.Fields = append(saved.Fields, mem.Field{Name: name, Offset: int(f.Offset), Type: savedElement(f.Type)})
			}
		}
	}
	if saved.Elem == whole.Elem && slices.Equal(saved.Fields, whole.Fields) {
		return whole
	}
	return saved
}

// elementRecoder returns the translation of a record's elements to savedElement(elem).
// Numbers widen, and rules says whether structs may gain and lose fields.
func elementRecoder(reader *container.Reader, rec *container.Record, elem reflect.Type, rules flat.Rules) (*flat.Recoder, error) {
	rules.Widen = true
	saved := savedElement(elem)
	if reader.Version > 1 || saved == mem.TypeOf(elem) {
		return rec.Recoder(saved, &rules)
	}
	stored, err := rec.Type()
	if err != nil {
		return nil, err
	}
	return flat.NewRecoder(saved, withSavedNames(stored, elem), rules)
}

// withSavedNames returns an element type of version 1, which stored every field under
// its Go name, with the names that t saves them under and without those that it skips.
func withSavedNames(stored *mem.Type, t reflect.Type) *mem.Type {
	renamed := stored.WithoutParts()
	switch {
	case stored.Kind == mem.Array && t.Kind() == reflect.Array:
		renamed.Elem = withSavedNames(stored.Elem, t.Elem())
	case stored.Kind != mem.Struct || t.Kind() != reflect.Struct:
		return stored
	case !isLock(t):
		renamed.Fields = fieldsWithSavedNames(stored.Fields, t)
	}
	return renamed
}

// fieldsWithSavedNames finds each saved field of t by its Go name, or else by its tag.
// Stored fields that t knows nothing of remain, as extra ones.
func fieldsWithSavedNames(stored []mem.Field, t reflect.Type) (fields []mem.Field) {
	rest := slices.Clone(stored)
	claim := func(f reflect.StructField, storedName, name string) bool {
		i := slices.IndexFunc(rest, isFieldNamed(storedName))
		if i >= 0 {
			fields = append(fields, mem.Field{Name: name, Offset: rest[i].Offset, Type: withSavedNames(rest[i].Type, f.Type)})
			rest = slices.Delete(rest, i, i+1)
		}
		return i >= 0
	}
	var unmatched []reflect.StructField
	for f := range t.Fields() {
		if name, saved := savedName(f); !saved || !claim(f, f.Name, name) {
			unmatched = append(unmatched, f)
		}
	}
	for _, f := range unmatched {
		if name, saved := savedName(f); saved {
			claim(f, name, name)
		}
	}
	for _, f := range unmatched {
		rest = slices.DeleteFunc(rest, isFieldNamed(f.Name))
	}
	for _, extra := range rest {
		for slices.ContainsFunc(fields, isFieldNamed(extra.Name)) { // a tag has taken its name
			extra.Name += "'"
		}
		fields = append(fields, extra)
	}
	return fields
}

func isFieldNamed(name string) func(mem.Field) bool {
	return func(f mem.Field) bool { return f.Name == name }
}
