package mem

import (
	"reflect"
	"unsafe"
)

// DescOf returns the Desc inside a strided.View. It is safe for that type
// alone, whose only field with a size is a Desc.
func DescOf[View any](v *View) *Desc { return (*Desc)(unsafe.Pointer(v)) }

// Face recognises a typed face, struct{ _ [0]*T; d Inner }, and returns T.
// Unlike a marker method, the shape is not inherited by embedding.
func Face[Inner any](t reflect.Type) (elem reflect.Type, ok bool) {
	if t.Kind() != reflect.Struct || t.NumField() != 2 || t.Field(1).Type != reflect.TypeFor[Inner]() {
		return nil, false
	}
	return t.Field(0).Type.Elem().Elem(), true
}
