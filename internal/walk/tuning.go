package walk

import "github.com/strided/strided/internal/kernel"

// tuning is the sizes, in bytes, at which the planner changes its ways. They affect
// no result but the grouping of the float sums of a [Job].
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

	// For a Job.
	threadCycles int    // the least computing, in cycles, that pays for a thread
	streamJob    int    // traffic that would not stay in the cache
	planes       int    // what a stencil may keep in the second-level cache
	longestRow   int    // of a tile, in points
	shortestRow  int    // that is worth cutting from a longer one, in points
	copyCycles   int    // the work that pays for each byte of a private copy
	copies       int    // all private copies together
	crossed      tiling // operands in different orders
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

	threadCycles: 32 << 10,
	streamJob:    24 << 20,
	planes:       512 << 10,
	longestRow:   16 << 10,
	shortestRow:  512,
	copyCycles:   8,
	copies:       64 << 20,
	crossed:      tiling{dstRun: 512, srcRun: 512, least: 16 << 10, most: 64 << 10},
}

// Shrink makes small views take the paths of large ones, for tests, until restore
// is called. No operation may be running at either time.
func Shrink() (restore func()) {
	previous, tiles := tuned, tiling{dstRun: 128, srcRun: 128, least: 512, most: 4096}
	tuned = tuning{
		perThread: 512, stream: 1024, streamFill: 1024, stagedRun: 16, streamedRun: 512,
		direct: tiles, staged: tiles, plain: tiles, buffered: tiles, crossed: tiles,
		threadCycles: 256, streamJob: 2048, planes: 2048, longestRow: 64, shortestRow: 16, copyCycles: 1, copies: 1 << 20,
	}
	return func() { tuned = previous }
}
