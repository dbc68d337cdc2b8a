package npy

import (
	"strings"

	"github.com/strided/strided/internal/mem"
)

// renamed returns a Go type with the field names that it has in files. If stored is
// not nil, a name takes the case of the one field there that it matches.
func renamed(t, stored *mem.Type) *mem.Type {
	if t.Kind != mem.Struct && t.Kind != mem.Array {
		return t
	}
	copied := t.WithoutParts()
	if stored == nil || stored.Kind != t.Kind {
		stored = &mem.Type{}
	}
	if t.Kind == mem.Array {
		copied.Elem = renamed(t.Elem, stored.Elem)
	}
	for _, field := range t.Fields {
		declared, _ := t.Go.FieldByName(field.Name)
		if tag := declared.Tag.Get("npy"); tag != "" {
			field.Name = tag
		}
		match := matching(stored.Fields, field.Name)
		copied.Fields = append(copied.Fields, mem.Field{Name: match.Name, Offset: field.Offset, Type: renamed(field.Type, match.Type)})
	}
	return copied
}

func matching(fields []mem.Field, name string) mem.Field {
	var alike []mem.Field
	for _, field := range fields {
		if field.Name == name {
			return field
		}
		if strings.EqualFold(field.Name, name) {
			alike = append(alike, field)
		}
	}
	if len(alike) == 1 {
		return alike[0]
	}
	return mem.Field{Name: name}
}
