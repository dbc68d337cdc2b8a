package checkpoint

import (
	"context"
	"math"

	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/memlimit"
)

// Option changes how a state is saved or loaded. One that does not apply is ignored.
type Option func(*options)

type options struct {
	compress                 bool
	maxBytes                 int64
	allowMissing, allowExtra bool
	listed                   listing
	progress                 func(done, total int64)
	context                  context.Context //nolint:containedctx // the signatures take it as an Option
}

// Zstd compresses the arrays, a block at a time. Loading needs no option.
func Zstd() Option { return func(o *options) { o.compress = true } }

// MaxBytes bounds the memory that one load allocates, apart from some tens of MiB
// of buffers. It is checked before the memory is allocated. The default is the
// machine's memory, or the limit of the process's cgroup if that is less.
func MaxBytes(n int64) Option { return func(o *options) { o.maxBytes = n } }

// AllowMissing lets the state have fields that the file lacks. They keep their values.
func AllowMissing() Option { return func(o *options) { o.allowMissing = true } }

// AllowExtra lets the file have fields that the state lacks. They are verified and dropped.
func AllowExtra() Option { return func(o *options) { o.allowExtra = true } }

// Progress has f told of the bytes that are done, before any compression. It is
// called often, one call at a time, and last with done equal to total. Of a Series
// that calls it, it may call only Steps.
func Progress(f func(done, total int64)) Option { return func(o *options) { o.progress = f } }

// WithContext stops a save or a load when ctx is done, with the file or the state
// as it was. A load that has begun to change the state finishes.
func WithContext(ctx context.Context) Option { return func(o *options) { o.context = ctx } }

func gather(opts []Option) *options {
	o := &options{maxBytes: memlimit.Bytes()}
	for _, opt := range opts {
		opt(o)
	}
	return o
}

func (o *options) meter() *container.Meter {
	return &container.Meter{Context: o.context, Progress: o.progress}
}

func (o *options) budget() *container.Budget {
	return &container.Budget{Max: min(o.maxBytes, math.MaxInt)}
}
