package checkpoint

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/mem"
)

// Types lists the concrete types with which a load may fill interfaces, by a value of each.
// A type stands for the pointers, slices, arrays and maps of it too, and a pointer for its
// target. Those made of Go's own types, of time.Time and time.Duration, views of numbers
// and the errors of packages errors and fmt need no listing.
//
// Three kinds of value say more. An error that is stored and equals one that is listed is
// loaded as that one, so that errors.Is knows it. A *time.Location serves the times that
// were saved in a zone of its name. The function unique.Make[T] interns a unique.Handle[T].
func Types(values ...any) Option {
	values = slices.Clone(values)
	return func(o *options) {
		for _, value := range values {
			o.listed.add(value)
		}
	}
}

// listing is what [Types] has been given.
type listing struct {
	types  map[string][]reflect.Type // by name
	errors []any
	zones  []*time.Location
	makers map[reflect.Type]reflect.Value // by the handles that they make
}

func (l *listing) add(value any) {
	if l.types == nil {
		l.types = map[string][]reflect.Type{}
		l.makers = map[reflect.Type]reflect.Value{}
	}
	if _, isError := value.(error); isError {
		l.errors = append(l.errors, value)
	}
	t := reflect.TypeOf(value)
	switch zone, isZone := value.(*time.Location); {
	case t == nil:
		return
	case isZone:
		l.zones = append(l.zones, zone)
		return
	case t.Kind() == reflect.Func && t.NumIn() == 1 && t.NumOut() == 1 && isHandle(t.Out(0)):
		t = t.Out(0)
		l.makers[t] = reflect.ValueOf(value)
	}
	for t.Kind() == reflect.Pointer && t.Name() == "" {
		t = t.Elem()
	}
	if name := planFor(t).name; !slices.Contains(l.types[name], t) {
		l.types[name] = append(l.types[name], t)
	}
}

// packageOf returns the import path of the last type in the name of one.
func packageOf(t reflect.Type) string {
	for t.Name() == "" && slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map}, t.Kind()) {
		t = t.Elem()
	}
	return t.PkgPath()
}

// Limits on the types that are put together from a stored name.
const (
	maxTypeName  = 1000
	maxTypeBytes = 1 << 30
)

// find returns the type with a stored name and package, or nil if that is not known.
func (l *listing) find(name, path string) (reflect.Type, error) {
	if t, err := l.named(name, path); t != nil || err != nil || len(name) > maxTypeName {
		return t, err
	}
	if rest, isPointer := strings.CutPrefix(name, "*"); isPointer {
		elem, err := l.find(rest, path)
		if elem == nil {
			return nil, err
		}
		return reflect.PointerTo(elem), nil
	}
	head, inside, rest := cutBrackets(name)
	if head != "" && head != "map" || rest == "" {
		return nil, nil
	}
	elem, err := l.find(rest, path)
	switch length, lengthErr := strconv.Atoi(inside); {
	case elem == nil:
	case head == "map":
		key, err := l.find(inside, "")
		if key == nil || !key.Comparable() {
			return nil, err
		}
		return reflect.MapOf(key, elem), nil
	case inside == "":
		return reflect.SliceOf(elem), nil
	case lengthErr == nil && uint(mem.Mul(length, max(int(elem.Size()), 1))) <= maxTypeBytes:
		return reflect.ArrayOf(length, elem), nil
	}
	return nil, err
}

// cutBrackets splits a name at its first bracket and the one that closes that.
func cutBrackets(name string) (before, inside, after string) {
	open, depth := strings.IndexByte(name, '['), 0
	for i := open; open >= 0 && i < len(name); i++ {
		switch name[i] {
		case '[':
			depth++
		case ']':
			depth--
		}
		if depth == 0 {
			return name[:open], name[open+1 : i], name[i+1:]
		}
	}
	return name, "", ""
}

// named looks a name up. One listed type serves even if its package has moved.
func (l *listing) named(name, path string) (reflect.Type, error) {
	inPackage := func(t reflect.Type) bool { return packageOf(t) == path }
	listed, builtIn := l.types[name], standard().types[name]
	if exact := slices.DeleteFunc(slices.Clone(listed), func(t reflect.Type) bool { return !inPackage(t) }); len(exact) > 0 {
		listed = exact
	} else if i := slices.IndexFunc(builtIn, inPackage); i >= 0 {
		return builtIn[i], nil
	}
	switch {
	case len(listed) > 1:
		return nil, fault.New(fault.ErrType, "Types lists %d types that are named %s, and the file does not tell them apart", len(listed), name)
	case len(listed) == 1:
		return listed[0], nil
	case len(builtIn) > 0 && path == "": // version 1 stored no packages, and neither does a key
		return builtIn[0], nil
	}
	return nil, nil
}
