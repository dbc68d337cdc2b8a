package checkpoint

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
)

// immutables is the standard types of which a program shares values that never change.
// Loading through a pointer to one would change it for everybody.
var immutables = []string{
	"encoding/base32.Encoding", "encoding/base64.Encoding", "errors.errorString", "errors.joinError", "fmt.wrapError",
	"fmt.wrapErrors", "hash/crc32.Table", "hash/crc64.Table", "net.IP", "net.IPMask", "net/url.Userinfo", "regexp.Regexp",
	"strings.Replacer", "unicode.RangeTable", "unicode.SpecialCase",
}

func isImmutable(t reflect.Type) bool { return slices.Contains(immutables, t.PkgPath()+"."+t.Name()) }

// isReplaced reports whether a load replaces a type's values without regard to the old ones.
func isReplaced(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		return isImmutable(t.Elem())
	}
	// The unmarshaller of a ChaCha8 keeps what is left of the bytes from its last Read.
	return isImmutable(t) || isHandle(t) || t == reflect.TypeFor[rand.ChaCha8]()
}

func isHandle(t reflect.Type) bool {
	return t.PkgPath() == "unique" && strings.HasPrefix(t.Name(), "Handle[")
}

// replace loads an immutable value, or a pointer to one, without regard to the old one.
// A pointer stays if its target is equal.
func (l *loader) replace(b *binding, at address, depth int) {
	box := b.allocate()
	old, loaded := b.value(at), b.value(box)
	store := func() {
		if b.kind != container.Pointer || !reflect.DeepEqual(old.Interface(), loaded.Interface()) {
			old.Set(loaded)
		}
	}
	switch {
	case isHandle(b.typ):
		store = l.intern(old, loaded, spot{l.Offset, depth})
	case b.typ == reflect.TypeFor[strings.Replacer]():
		store = func() {
			old.Set(loaded)
			b.spendOnce(at)
		}
	}
	l.aside(func() { l.byKind(b, box, depth) }, store)
}

// intern returns how to set a unique.Handle to the one that has the value of a loaded one.
func (l *loader) intern(old, loaded reflect.Value, start spot) (store func()) {
	maker, known := l.listed.makers[old.Type()]
	if !known {
		maker, known = standard().makers[old.Type()]
	}
	if !known {
		before := old.Interface()
		l.checkLater(start, func() error {
			if loaded.IsZero() || reflect.DeepEqual(before, loaded.Interface()) {
				return nil
			}
			return fault.New(fault.ErrType, "a %s cannot be made by reflection; give Types the function unique.Make for its type", old.Type())
		})
	}
	return func() {
		if loaded.IsZero() {
			old.SetZero()
		} else if known {
			old.Set(maker.Call(loaded.MethodByName("Value").Call(nil))[0])
		}
	}
}

// A strings.Replacer builds an algorithm on its first use, under a sync.Once, keeps that in
// an interface, and forgets its pairs.

// algorithmOf returns what a Replacer has built, if anything.
func algorithmOf(replacer reflect.Value) reflect.Value {
	for _, field := range replacer.Fields() {
		if field.Kind() == reflect.Interface {
			return field.Elem()
		}
	}
	return reflect.Value{}
}

// algorithmsOfReplacers returns a value of each type that a Replacer may build.
func algorithmsOfReplacers() (values []any) {
	for _, pairs := range [][]string{{"a", "b"}, {"a", "bc"}, {"ab", "c"}, {"ab", "c", "de", "f"}} {
		r := strings.NewReplacer(pairs...)
		r.Replace("")
		if built := algorithmOf(reflect.ValueOf(r).Elem()); built.IsValid() {
			values = append(values, reflect.Zero(built.Type()).Interface())
		}
	}
	return values
}

// spendOnce keeps a Replacer that was saved after its first use from building again.
func (p *plan) spendOnce(at address) {
	for f := range p.typ.Fields() {
		if f.Type == reflect.TypeFor[sync.Once]() && algorithmOf(p.value(at)).IsValid() {
			planFor(f.Type).value(part(at, int(f.Offset))).Addr().Interface().(*sync.Once).Do(func() {})
		}
	}
}
