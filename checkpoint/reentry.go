package checkpoint

import (
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
)

var errReentry = errors.New("Progress may call no method of its Series but Steps")

// reentry tells a call that comes from inside Progress, and would wait for itself,
// from one that another goroutine makes meanwhile and that has to wait its turn.
// Progress is handed nothing that could mark its calls, so only the goroutine tells.
type reentry struct {
	goroutine atomic.Uint64 // the one that is inside Progress, or 0
}

// watch wraps a Progress function, which may be nil.
func (r *reentry) watch(progress func(done, total int64)) func(done, total int64) {
	if progress == nil {
		return nil
	}
	return func(done, total int64) {
		r.goroutine.Store(thisGoroutine())
		defer r.goroutine.Store(0)
		progress(done, total)
	}
}

// inside reports whether the caller was called by Progress.
func (r *reentry) inside() bool {
	goroutine := r.goroutine.Load()
	return goroutine != 0 && goroutine == thisGoroutine()
}

// thisGoroutine returns the number at the head of the caller's stack trace.
func thisGoroutine() (number uint64) {
	head := make([]byte, 32)
	head = head[:runtime.Stack(head, false)]
	_, _ = fmt.Sscanf(string(head), "goroutine %d", &number)
	return number
}
