package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
	"unique"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/fault"
)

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
