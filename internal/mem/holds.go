package mem

import (
	"reflect"
	"slices"
)

// Holds reports whether it is safe to use the bytes at an offset in a t as a value of
// another type: both have their pointers in the same places, with the same types.
func (t *Type) Holds(part *Type, offset int) bool {
	switch {
	case offset < 0 || part.Size > t.Size-offset:
		return false
	case !t.Pointers && !part.Pointers || part.Size == 0 || t.isLike(part):
		return true
	case t.Go == reflect.TypeFor[Desc]() || t.Go == reflect.TypeFor[Chunked](): // their numbers guard their pointers
		return false
	case t.Kind == Array && offset%t.Elem.Size+part.Size <= t.Elem.Size:
		return t.Elem.Holds(part, offset%t.Elem.Size)
	}
	for _, field := range t.Fields {
		if offset >= field.Offset && offset+part.Size <= field.Offset+field.Type.Size {
			return field.Type.Holds(part, offset-field.Offset)
		}
	}
	return t.holdsPartsOf(part, offset)
}

// isLike reports whether two types differ in their names at most.
func (t *Type) isLike(other *Type) bool {
	if t.Go == nil || other.Go == nil {
		return false
	}
	kind := t.Go.Kind()
	return t.Go == other.Go || kind == other.Go.Kind() && kind != reflect.Interface && t.Go.ConvertibleTo(other.Go)
}

// holdsPartsOf is Holds for each element or field of a value.
func (t *Type) holdsPartsOf(whole *Type, offset int) bool {
	if whole.Kind != Array {
		lacks := func(f Field) bool { return !t.Holds(f.Type, offset+f.Offset) }
		return whole.Kind == Struct && !slices.ContainsFunc(whole.Fields, lacks)
	}
	for i := range whole.Len {
		if !t.Holds(whole.Elem, offset+i*whole.Elem.Size) {
			return false
		}
	}
	return true
}
