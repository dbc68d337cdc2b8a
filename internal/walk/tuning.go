package walk

import "github.com/strided/strided/internal/kernel"

// tuning is the sizes, in bytes, at which the planner changes its ways. None of
// them affects a result.
type tuning struct {
	perThread   int // the least memory traffic that pays for a thread
	stream      int // a destination that would not stay in the cache
	streamFill  int // the same when nothing is read, which the cache absorbs for longer
	stagedRun   int // the shortest run of destination that is worth streaming
	streamedRun int // runs so long that they are streamed without a buffer

	direct   tiling // a copy that stays in the cache
	staged   tiling // a copy through a buffer
	plain    tiling // operands in one order
	buffered tiling // arithmetic on operands in different orders
}

var tuned = tuning{
	perThread:   384 << 10,
	stream:      8 << 20,
	streamFill:  64 << 20,
	stagedRun:   4 * kernel.Line,
	streamedRun: 16 << 10,
	direct:      tiling{dstRun: 2048, srcRun: 1024, least: 16 << 10, most: 256 << 10},
	staged:      tiling{dstRun: 512, srcRun: 1024, least: 16 << 10, most: 256 << 10},
	plain:       tiling{dstRun: 128 << 10, most: 256 << 10},
	buffered:    tiling{dstRun: 1024, srcRun: 1024, least: 16 << 10, most: 256 << 10},
}

// Shrink makes small views take the paths of large ones, for tests, until restore
// is called. No operation may be running at either time.
func Shrink() (restore func()) {
	previous, tiles := tuned, tiling{dstRun: 128, srcRun: 128, least: 512, most: 4096}
	tuned = tuning{512, 1024, 1024, 16, 512, tiles, tiles, tiles, tiles}
	return func() { tuned = previous }
}
