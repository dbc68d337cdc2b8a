package container

import (
	"context"
	"sync"
)

// Meter reports progress, and stops work that is cancelled. Its fields may be nil.
type Meter struct {
	Context  context.Context //nolint:containedctx // a Meter lives for one call
	Progress func(done, total int64)
	Total    int64

	mu   sync.Mutex
	done int64
}

// Finish reports that all is done, if there was nothing to count.
func (m *Meter) Finish() {
	if m.Progress != nil && m.done == 0 {
		m.Progress(0, 0)
	}
}

// Add counts some bytes as done.
func (m *Meter) Add(bytes int64) error {
	if m.Progress != nil && bytes > 0 {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.done += bytes
		m.Progress(m.done, m.Total)
	}
	if m.Context != nil {
		return m.Context.Err()
	}
	return nil
}
