package walk

import (
	"runtime"

	"github.com/strided/strided/internal/mem"
)

// Job is work on each point of a box of indices, with any number of operands that are read,
// written or added to. The planner sees neither what the work is nor where the operands are.
type Job struct {
	Flows   []Flow
	Extents []int // of the box, all positive
	Order   Order
	Cycles  float64 // about how much computing it is in all
	// Uneven is set if some points take much longer than others.
	Uneven bool
	// Pinned is set if the cuts bear on the result, and so must not depend on the number of threads.
	Pinned bool
	// Joined has the axes along which points must not run at the same time.
	Joined [mem.MaxRank]bool
	// Copy, unless it is 0, is the bytes of private memory with which a part is not bound by Joined.
	Copy int
	// Whole is set if each part should be one tile.
	Whole bool
}

// Plan cuts a Job into parts, which may run at the same time, and each part into tiles,
// which run one after the other. A Plan can be used again, and then allocates nothing.
type Plan struct {
	Workers int
	Parts   int
	// Private is set if each part but the first needs the private memory that the Job offered.
	Private bool
	// Prefetch is set if the traffic of a worker would not stay in the cache of its core.
	Prefetch bool

	stream bool // stores may pass the cache by
	order  Order
	tiles  grid // over the whole box, in that order
	parts  grid
}

// Tile is a box within a Job's, from Lo up to Hi on each of its axes.
type Tile struct{ Lo, Hi [mem.MaxRank]int }

// Light reports whether a job with at most so much computing and traffic is too small for threads.
func Light(cycles, bytes float64) bool {
	return cycles < 2*float64(tuned.threadCycles) && bytes < 2*float64(tuned.perThread)
}

// FitsTile reports whether a Light job whose innermost axis has an extent may be one tile, without a Plan.
func FitsTile(extent int) bool { return extent <= tuned.longestRow }

// Make plans a job.
func (p *Plan) Make(j *Job) {
	p.load(j)
	traffic := j.traffic()
	crossed := p.crossed()
	p.chooseTile(j, crossed)

	paid := int(min(max(j.Cycles/float64(tuned.threadCycles), traffic/float64(tuned.perThread), 1), 1<<20))
	threads := 1
	if paid > 1 {
		threads = min(paid, runtime.GOMAXPROCS(0))
	}
	p.cutParts(j, j.wantedParts(paid, threads), &j.Joined)
	p.Private = false
	if copies := j.copies(paid, threads); copies > p.Parts {
		p.cutParts(j, copies, &[mem.MaxRank]bool{})
		p.Private = p.Parts > 1
	}
	p.Workers = min(threads, p.Parts)
	p.Prefetch = traffic >= float64(2*tuned.planes*p.Workers)
	p.stream = !crossed && j.gainsByStreaming(traffic, p.Workers)
}

func (p *Plan) load(j *Job) {
	p.order = j.Order
	g := &p.tiles
	g.rank = len(j.Extents)
	for at, axis := range j.Order[:g.rank] {
		g.extent[at] = j.Extents[axis]
	}
	g.ops = g.ops[:0]
	for i := range j.Flows {
		flow := &j.Flows[i]
		op := operand{size: flow.Size}
		for at, axis := range j.Order[:g.rank] {
			op.pitch[at] = flow.Pitch[axis]
		}
		if op.pitch != (perAxis{}) {
			g.ops = append(g.ops, op)
		}
	}
}

// traffic returns about how many bytes the job moves.
func (j *Job) traffic() (bytes float64) {
	points := 1.0
	for _, extent := range j.Extents {
		points *= float64(extent)
	}
	for i := range j.Flows {
		flow := &j.Flows[i]
		bytes += min(float64(flow.Bytes), points*float64(flow.Cells)*float64(flow.Size))
	}
	return bytes
}

// gainsByStreaming reports whether the traffic would not stay in the cache, and takes longer than the computing.
// A stencil with several outputs does not gain. Where its arrays start alike within their pages, as wrapped slices
// may, its loads even wait for the streamed stores just behind them, and it can take four times as long.
func (j *Job) gainsByStreaming(traffic float64, workers int) bool {
	outputs, stencil := 0, false
	for i := range j.Flows {
		stencil = stencil || j.Flows[i].Revisited
		if j.Flows[i].Access.Streams() {
			outputs++
		}
	}
	const bytesPerCycle = 2 // the least that memory delivers
	return traffic >= float64(tuned.streamJob) && traffic/bytesPerCycle >= j.Cycles/float64(workers) && (outputs == 1 || !stencil)
}

// crossed reports whether an operand takes longer steps along the innermost axis than along another.
func (p *Plan) crossed() bool {
	var axes perAxis
	for i := range p.tiles.ops {
		if p.tiles.ops[i].pitch[0] != 0 && p.tiles.nearest(i, &axes)[0] != 0 {
			return true
		}
	}
	return false
}

// chooseTile makes tiles as large as the caches allow, since each costs a call of the kernel.
func (p *Plan) chooseTile(j *Job, crossed bool) {
	g := &p.tiles
	g.tile = g.extent
	if j.Whole {
		return
	}
	if crossed {
		g.cut(tuned.crossed)
	}
	if g.tile[0] > tuned.longestRow {
		g.tile[0] = roundUp(evenly(g.extent[0], tuned.longestRow), 4*vectorPoints)
	}
	if perPoint := j.keptBytes(); !crossed && g.rank >= 3 && perPoint > 0 {
		const fewestRows = 8 // or else too many are read twice
		g.tile[1] = evenly(g.extent[1], max(tuned.planes/perPoint/g.tile[0], fewestRows))
	}
}

// keptBytes returns the cache that a stencil needs for each point of a plane, or 0 if the job is none.
func (j *Job) keptBytes() (bytes int) {
	const planes = 3
	stencil := false
	for i := range j.Flows {
		flow := &j.Flows[i]
		switch {
		case flow.Pitch[j.Order[0]] == 0:
		case flow.Revisited:
			stencil = true
			bytes += planes * flow.Cells * flow.Size
		default:
			bytes += flow.Cells * flow.Size
		}
	}
	if !stencil {
		return 0
	}
	return bytes
}

// evenly returns the size of the fewest equal pieces of n that are no larger than most.
func evenly(n, most int) int { return mem.CeilDiv(n, mem.CeilDiv(n, most)) }

func roundUp(n, unit int) int { return max(n, mem.CeilDiv(n, unit)*unit) }

// Streams reports whether stores to an operand should pass the cache by.
func (p *Plan) Streams(flow *Flow) bool {
	row := float64(p.tiles.tile[0]) * float64(mem.Abs(flow.Pitch[p.order[0]]))
	return p.stream && flow.Access.Streams() && row >= float64(tuned.stagedRun)
}

// Tiles yields the tiles of a part. Along each axis they, and the parts, rise with their numbers.
func (p *Plan) Tiles(part int, yield func(tile Tile) bool) {
	var whole, b box
	p.parts.locate(&whole, part)
	g := grid{nest: nest{rank: p.parts.rank, extent: whole.extent}}
	for at := range g.rank {
		g.tile[at] = min(p.tiles.tile[at], g.extent[at])
	}
	for number := range g.tiles() {
		g.locate(&b, number)
		var tile Tile
		for at, axis := range p.order[:g.rank] {
			tile.Lo[axis] = whole.first[at] + b.first[at]
			tile.Hi[axis] = tile.Lo[axis] + b.extent[at]
		}
		if !yield(tile) {
			return
		}
	}
}
