package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
	"unique"

	"github.com/strided/strided"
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

func isImmutable(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
		return slices.Contains(immutables, t.PkgPath()+"."+t.Name())
	}
	return slices.Contains(immutables, t.PkgPath()+"."+t.Name()) || isHandle(t)
}

func isHandle(t reflect.Type) bool {
	return t.PkgPath() == "unique" && strings.HasPrefix(t.Name(), "Handle[")
}

// standard returns what needs no listing.
var standard = sync.OnceValue(func() *listing {
	l := new(listing)
	for _, value := range slices.Concat(
		scalar[bool](), scalar[int](), scalar[int8](), scalar[int16](), scalar[int32](), scalar[int64](),
		scalar[uint](), scalar[uint8](), scalar[uint16](), scalar[uint32](), scalar[uint64](), scalar[uintptr](),
		scalar[float32](), scalar[float64](), scalar[complex64](), scalar[complex128](),
		[]any{"", unique.Make[string], struct{}{}, new(any), new(error), time.Time{}, time.Second, new(sync.Mutex), new(sync.RWMutex)},
		[]any{fmt.Errorf("%w", io.EOF), fmt.Errorf("%w%w", io.EOF, io.EOF), errors.Join(io.EOF), new(fs.PathError), syscall.Errno(0)},
		[]any{io.EOF, io.ErrUnexpectedEOF, io.ErrShortWrite, io.ErrShortBuffer, io.ErrClosedPipe, io.ErrNoProgress, errors.ErrUnsupported},
		[]any{fs.ErrInvalid, fs.ErrPermission, fs.ErrExist, fs.ErrNotExist, fs.ErrClosed, os.ErrDeadlineExceeded, context.Canceled, context.DeadlineExceeded},
		[]any{fault.ErrFormat, fault.ErrChecksum, fault.ErrTruncated, fault.ErrVersion, fault.ErrType, fault.ErrExtents, fault.ErrLimit},
		algorithmsOfReplacers(),
	) {
		l.add(value)
	}
	return l
})

func scalar[T comparable]() []any {
	return []any{*new(T), strided.View[T]{}, strided.Dynamic[T]{}, unique.Make[T]}
}

// algorithmsOfReplacers returns a value of each type that a used strings.Replacer may hold.
func algorithmsOfReplacers() (values []any) {
	for _, pairs := range [][]string{{"a", "b"}, {"a", "bc"}, {"ab", "c"}, {"ab", "c", "de", "f"}} {
		r := strings.NewReplacer(pairs...)
		r.Replace("")
		values = append(values, reflect.Zero(algorithmOf(r).Elem().Type()).Interface())
	}
	return values
}

// algorithmOf returns the interface in which a Replacer keeps what its first use builds.
func algorithmOf(r *strings.Replacer) reflect.Value {
	return reflect.ValueOf(r).Elem().FieldByName("r")
}

// replace loads an immutable value, or a pointer to one, without regard to the old one.
// A pointer stays if its target is equal.
func (l *loader) replace(b *binding, at address, place container.Place) {
	box := b.allocate()
	old, loaded := b.value(at), b.value(box)
	store := func() {
		if b.kind != container.Pointer || !reflect.DeepEqual(old.Interface(), loaded.Interface()) {
			old.Set(loaded)
		}
	}
	switch {
	case isHandle(b.typ):
		store = l.intern(old, loaded, place)
	case b.typ == reflect.TypeFor[strings.Replacer]():
		store = func() { storeReplacer(old, loaded) }
	}
	l.aside(func() { l.byKind(b, box, &place) }, store)
}

// intern returns how to set a unique.Handle to the one that has the value of a loaded one.
func (l *loader) intern(old, loaded reflect.Value, place container.Place) (store func()) {
	makers := slices.Concat(l.listed.makers, standard().makers)
	i := slices.IndexFunc(makers, func(maker reflect.Value) bool { return maker.Type().Out(0) == old.Type() })
	if i < 0 {
		before := old.Interface()
		l.checks = append(l.checks, func() error {
			if loaded.IsZero() || reflect.DeepEqual(before, loaded.Interface()) {
				return nil
			}
			return l.errorAt(place, fault.New(fault.ErrType, "a %s cannot be made by reflection; give Types the function unique.Make for its type", old.Type()))
		})
	}
	return func() {
		if loaded.IsZero() {
			old.SetZero()
		} else if i >= 0 {
			old.Set(makers[i].Call(loaded.MethodByName("Value").Call(nil))[0])
		}
	}
}

// storeReplacer sets a Replacer. If that was saved after its first use, it has forgotten its
// pairs, so its sync.Once must not build from them again.
func storeReplacer(old, loaded reflect.Value) {
	old.Set(loaded)
	if r := old.Addr().Interface().(*strings.Replacer); !algorithmOf(r).IsNil() {
		once := old.FieldByName("once")
		reflect.NewAt(once.Type(), once.Addr().UnsafePointer()).Interface().(*sync.Once).Do(func() {})
	}
}
