package loop

import (
	"unsafe"

	"github.com/strided/strided/internal/engine"
)

// Part is a range of the turns of a nest's outermost loop.
type Part engine.Part

// Spread runs a Threaded call. It calls body, on several threads, for parts that do not depend on
// their number. If body panics, Spread panics with the value from the earliest such part.
func (c *Call) Spread(body func(part *Part)) {
	(*engine.Call)(c).Spread(func(part *engine.Part) { body((*Part)(part)) })
}

// Snapshot returns a pointer to a copy of *p, or nil for nil. If the body that is spread
// uses that in place of p, then *p may stay on the stack.
//
// Other goroutines may be writing fields that the body does not use, so the race detector is not told.
//
//go:norace
func Snapshot[T any](p *T) *T {
	if p == nil {
		return nil
	}
	snapshot := *p
	return &snapshot
}

// Range returns the part's first index in the program's outermost loop, and one past its last.
func (p *Part) Range() (lo, hi int) { return (*engine.Part)(p).Range() }

// Start returns the value from which a part's own variable for reduction n must start.
func Start[T Value](p *Part, n int) T { return fromBits[T]((*engine.Part)(p).Start(n)) }

// Yield hands back that variable's last value.
func Yield[T Value](p *Part, n int, x T) {
	(*engine.Part)(p).Yield(n, unsafe.Pointer(&x), uint8(unsafe.Sizeof(x)))
}
