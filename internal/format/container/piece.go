package container

import (
	"context"
	"sync"

	"github.com/strided/strided/internal/format/flat"
)

// piece is a unit of I/O: some blocks of a large record, or a run of small records.
type piece struct {
	first, end    int // records
	block, blocks int
	bytes         int // before compression
}

// smallBytes is the size up to which records share a piece.
const smallBytes = 64 << 10

// addSmall adds a small record to the last piece if that is a run with room for it.
func addSmall(pieces []piece, record, bytes int, run bool) []piece {
	if n := len(pieces); run && pieces[n-1].bytes < flat.BlockBytes/4 {
		pieces[n-1].end, pieces[n-1].bytes = record+1, pieces[n-1].bytes+bytes
		return pieces
	}
	return append(pieces, piece{first: record, end: record + 1, bytes: bytes})
}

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
