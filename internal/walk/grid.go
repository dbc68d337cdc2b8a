package walk

import (
	"sync"
	"unsafe"

	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/par"
)

// tasksPerWorker lets threads that start late or run slowly even out.
const tasksPerWorker = 8

// grid is a nest cut into tiles.
type grid struct {
	nest
	tile perAxis // the extents of a whole tile
}

// box is one tile of a grid.
type box struct {
	first, extent perAxis
	shape         uint8 // the axes on which it is smaller than a whole tile
}

// tiling is what tiles should be like, in bytes: the runs of nearby memory in the
// first operand and in the others, and the least and most of any one operand.
type tiling struct{ dstRun, srcRun, least, most int }

// cut chooses the tile. Runs are shortened until it fits.
func (g *grid) cut(want tiling) {
	size := 1
	for i := range g.ops {
		size = max(size, g.ops[i].size)
	}
	var axes perAxis
	for {
		g.tile = perAxis{1, 1, 1, 1, 1, 1, 1, 1}
		for i := range g.ops {
			run := want.srcRun
			if i == 0 {
				run = want.dstRun
			}
			g.grow(g.nearest(i, &axes), run/g.ops[i].size)
		}
		if n := volume(&g.tile, g.rank); n == 1 || n <= want.most/size {
			break
		}
		if want.srcRun > want.dstRun {
			want.srcRun /= 2
		} else {
			want.dstRun /= 2
		}
	}
	g.fill(want.least / size)
}

// grow widens the tile along axes, in turn, until they cover a run of elements.
func (g *grid) grow(axes []int, run int) {
	for _, axis := range axes {
		if run <= 1 {
			return
		}
		g.widen(axis, run)
		run = mem.CeilDiv(run, g.tile[axis])
	}
}

// fill widens the tile from the innermost axis out, until it has n elements.
func (g *grid) fill(n int) {
	for axis := range g.rank {
		if times := n / volume(&g.tile, g.rank); times > 1 {
			g.widen(axis, g.tile[axis]*times)
		}
	}
}

// widen gives the tile an extent of at least n on one axis, and leaves no sliver
// of a short axis over.
func (g *grid) widen(axis, n int) {
	if g.tile[axis] = max(g.tile[axis], n); g.extent[axis] <= n+n/2 {
		g.tile[axis] = g.extent[axis]
	}
}

func (g *grid) count(axis int) int { return mem.CeilDiv(g.extent[axis], g.tile[axis]) }

func (g *grid) tiles() int {
	n := 1
	for axis := range g.rank {
		n *= g.count(axis)
	}
	return n
}

// locate finds a tile by its number, which counts the innermost axis fastest.
func (g *grid) locate(b *box, tile int) {
	b.shape = 0
	for axis := range g.rank {
		tile = g.place(b, axis, tile)
	}
}

// place sets one axis of b from the lowest digit of tile, and returns the rest.
func (g *grid) place(b *box, axis, tile int) int {
	whole := g.tile[axis]
	b.first[axis], b.extent[axis] = 0, whole
	b.shape &^= 1 << axis
	if whole == g.extent[axis] {
		return tile
	}
	count := g.count(axis)
	b.first[axis] = tile % count * whole
	if rest := g.extent[axis] - b.first[axis]; rest < whole {
		b.extent[axis] = rest
		b.shape |= 1 << axis
	}
	return tile / count
}

// corner returns the first element of a tile in one operand.
func (g *grid) corner(op int, b *box) unsafe.Pointer {
	o, offset := &g.ops[op], 0
	for axis, first := range b.first[:g.rank] {
		offset += first * o.pitch[axis]
	}
	return unsafe.Add(o.origin, offset)
}

// workers returns how many threads pay for the whole grid.
func (g *grid) workers() int {
	size := 0
	for i := range g.ops {
		size += g.ops[i].size
	}
	return par.Workers(g.len(), mem.CeilDiv(tuned.perThread, size))
}

// ranger is a job whose tiles can be done in any order.
type ranger interface {
	// do works through a range of tiles.
	do(worker, lo, hi int)
}

func spreadOver(workers, tiles int, job ranger) {
	if workers == 1 {
		job.do(0, 0, tiles)
		return
	}
	tasks := min(tiles, workers*tasksPerWorker)
	par.Run(tasks, workers, func(worker, task int) {
		lo, hi := par.Share(tiles, tasks, task)
		job.do(worker, lo, hi)
	})
}

// pool keeps jobs, with their buffers and tables, between calls. A job must
// hold no pointer to a user's data when it is put back.
type pool[J any] struct{ jobs sync.Pool }

func (p *pool[J]) get() *J {
	if job, ok := p.jobs.Get().(*J); ok {
		return job
	}
	return new(J)
}

func (p *pool[J]) put(job *J) { p.jobs.Put(job) }

// shapes holds a worker's plan for each shape of tile that it has met.
type shapes[P any] struct {
	keys  []uint8
	plans []*P // and spare ones
}

// get returns the plan for a shape, and whether the caller must prepare it.
func (s *shapes[P]) get(shape uint8) (plan *P, fresh bool) {
	for i, key := range s.keys {
		if key == shape {
			return s.plans[i], false
		}
	}
	if s.keys = append(s.keys, shape); len(s.plans) < len(s.keys) {
		s.plans = append(s.plans, new(P))
	}
	return s.plans[len(s.keys)-1], true
}

func (s *shapes[P]) reset() { s.keys = s.keys[:0] }

// extend returns s with at least n values, keeping those that it has.
func extend[T any](s []*T, n int) []*T {
	for len(s) < n {
		s = append(s, new(T))
	}
	return s
}

// scratch is a buffer for elements without pointers.
type scratch []byte

// hold returns room for n bytes, aligned to a cache line.
func (s *scratch) hold(n int) unsafe.Pointer {
	if len(*s) < n+kernel.Line {
		*s = make([]byte, n+kernel.Line)
	}
	start := mem.Start(*s)
	return unsafe.Add(start, -uintptr(start)%kernel.Line)
}
