package walk

import (
	"sync/atomic"

	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
)

// Apply runs op from the other views into the first, under any overlap. weights
// is nil, or has a value for each view. name is the caller's, for panics.
func Apply(name string, op *kernel.Op, views []*mem.Desc, weights []kernel.Scalar) {
	if len(views) <= fewOperands {
		var ops [fewOperands]kernel.Operand
		p := kernel.Panel{Ops: ops[:len(views)]}
		if adjacent, ok := small(&p, p.Ops, views, true); ok {
			weigh(p.Ops, weights)
			op.Run(&p, adjacent)
			return
		}
	}
	role := Source
	if weights != nil {
		role = Term
	}
	writing(name, role, views, func(views []*mem.Desc) { apply(op, views, weights, 1) })
}

// ApplyMany is Apply for an op that writes the first outputs of the views. It checks nothing:
// the views must match, and an output may overlap only sources that are its very cells.
func ApplyMany(op *kernel.Op, views []*mem.Desc, outputs int, weights []kernel.Scalar) {
	if len(views) <= fewOperands {
		var ops [fewOperands]kernel.Operand
		p := kernel.Panel{Ops: ops[:len(views)]}
		if adjacent, ok := small(&p, p.Ops, views, false); ok {
			weigh(p.Ops, weights)
			op.Run(&p, adjacent)
			return
		}
	}
	if views[0].Len > 0 {
		apply(op, views, weights, outputs)
	}
}

// Holds reports whether a comparison holds for all elements of matching views.
func Holds(op *kernel.Op, views []*mem.Desc, weights []kernel.Scalar) bool {
	return views[0].Len == 0 || apply(op, views, weights, 0)
}

// InOrder is Apply for a loop that must see the elements in index order, on the
// caller's goroutine. It takes up to four views.
func InOrder(name string, views []*mem.Desc, loop kernel.Loop) {
	writing(name, Source, views, func(views []*mem.Desc) {
		var ops [fewOperands]operand
		var panel [fewOperands]kernel.Operand
		n := nest{ops: ops[:len(views)]}
		n.load(views)
		n.merge()
		n.sweep(&kernel.Panel{Ops: panel[:len(views)]}, loop)
	})
}

// writing calls write with views whose first can be written as the others are read.
func writing(name string, role Role, views []*mem.Desc, write func(views []*mem.Desc)) {
	switch work, direct := admit(name, role, views); {
	case !direct:
		Indirectly(views[0], func(spare *mem.Desc) {
			copies := make([]*mem.Desc, len(views)) // so that the originals need not escape
			for i, view := range views {
				copies[i] = new(*view)
			}
			*copies[0] = *spare
			write(copies)
		})
	case work:
		write(*kernel.Unescaped(&views))
	}
}

func weigh(ops []kernel.Operand, weights []kernel.Scalar) {
	for i, weight := range weights {
		ops[i].Weight = weight
	}
}

const (
	fewOperands   = 4   // are kept on the stack
	maxPlainLoops = 256 // elements, up to which tiles cannot pay
)

func apply(op *kernel.Op, views []*mem.Desc, weights []kernel.Scalar, outputs int) bool {
	if len(views) > fewOperands || views[0].Len > maxPlainLoops {
		return applyTiles(op, views, weights, outputs)
	}
	var ops [fewOperands]operand
	var panel [fewOperands]kernel.Operand
	weigh(panel[:], weights)
	n := nest{ops: ops[:len(views)]}
	n.load(views)
	n.follow(0)
	return n.apply(op, &kernel.Panel{Ops: panel[:len(views)]})
}

func (n *nest) apply(op *kernel.Op, p *kernel.Panel) bool {
	adjacent := n.adjacent()
	return n.sweep(p, func(p *kernel.Panel) bool { return op.Run(p, adjacent) })
}

// applyJob is an elementwise operation in tiles. A source that is scattered
// where the first operand is not gets copied to a buffer, tile by tile, so that
// the kernel sees only long adjacent rows.
type applyJob struct {
	grid
	op         *kernel.Op
	weights    []kernel.Scalar
	outputs    int         // the first operands, which are written
	buffered   []*mem.Type // for each operand, its type if it goes through a buffer
	stream     bool
	prefetches bool
	lead       int // the source at the highest address, which in a stencil reads each line first
	failed     atomic.Bool
	workers    []*applyWorker
}

type applyWorker struct {
	plans   shapes[applyPlan]
	buffers []*scratch
	panel   []kernel.Operand
	ahead   []prefetcher
}

type applyPlan struct {
	loops  nest
	movers []*mover
	runs   []*runs
}

var applyJobs pool[applyJob]

// longRun is the number of adjacent elements that keeps a vector loop busy.
const longRun = 16

func applyTiles(op *kernel.Op, views []*mem.Desc, weights []kernel.Scalar, outputs int) bool {
	j := applyJobs.get()
	j.op, j.weights = op, append(j.weights[:0], weights...)
	j.nest = nest{ops: append(j.ops[:0], make([]operand, len(views))...)}
	j.load(views)
	j.follow(0)
	j.outputs = outputs
	j.choose(views)
	workers := j.grid.workers()
	j.workers = extend(j.workers, workers)
	for _, w := range j.workers[:workers] {
		w.plans.reset()
	}
	j.failed.Store(false)
	spreadOver(workers, j.tiles(), j)
	ok := !j.failed.Load()
	clear(j.ops)
	applyJobs.put(j)
	return ok
}

func (j *applyJob) access(op int) Access {
	if op < j.outputs {
		return Written
	}
	return Read
}

// choose decides on buffers, streaming and the tile.
func (j *applyJob) choose(views []*mem.Desc) {
	dstRun, _ := j.run(0)
	j.stream = j.access(0).Streams() && views[0].Bytes() >= tuned.stream && dstRun*j.ops[0].size >= tuned.stagedRun
	j.buffered, j.lead = append(j.buffered[:0], nil), 1
	tiles := tuned.plain
	for i := 1; i < len(views); i++ {
		var axes perAxis
		near := j.nearest(i, &axes)
		crosses := len(near) > 0 && near[0] != 0
		run, _ := j.run(i)
		elem := views[i].Elem
		if elem.Pointers || j.len() <= maxPlainLoops || run >= min(dstRun, longRun) {
			elem = nil
		}
		if j.access(i).Changes() {
			elem = nil
			j.stream = j.stream && j.ops[i].alignedLike(&j.ops[0])
		}
		if crosses || elem != nil || j.extent[0] < longRun {
			tiles = tuned.buffered
		}
		j.buffered = append(j.buffered, elem)
		if j.access(j.lead).Changes() || uintptr(j.ops[i].origin) > uintptr(j.ops[j.lead].origin) {
			j.lead = i
		}
		j.stream = j.stream && j.ops[i].origin != j.ops[0].origin // else its lines are cached anyway
	}
	j.prefetches = tiles == tuned.buffered && views[0].Bytes() >= tuned.stream/4
	j.cut(tiles)
}

func (j *applyJob) do(worker, lo, hi int) {
	w := j.workers[worker]
	w.panel = append(w.panel[:0], make([]kernel.Operand, len(j.ops))...)
	weigh(w.panel, j.weights)
	w.buffers = extend(w.buffers, len(j.ops))
	var b box
	for tile := lo; tile < hi && !j.failed.Load(); tile++ {
		j.locate(&b, tile)
		plan := j.plan(w, &b)
		for i, elem := range j.buffered {
			corner := j.corner(i, &b)
			if elem != nil {
				corner = plan.movers[i].fetch(w.buffers[i], plan.loops.len()*elem.Size, corner)
			}
			plan.loops.ops[i].origin = corner
		}
		p := kernel.Panel{Ops: w.panel, Stream: j.stream, Lead: j.lead}
		var ok bool
		if j.prefetches && tile+1 < hi {
			j.locate(&b, tile+1)
			ok = j.applyAndPrefetch(w, &plan.loops, &p, &b)
		} else {
			ok = plan.loops.apply(j.op, &p)
		}
		if !ok {
			j.failed.Store(true)
		}
		for i := range plan.loops.ops {
			plan.loops.ops[i].origin = nil
		}
	}
	clear(w.panel)
	if j.stream {
		kernel.Fence()
	}
}

// applyAndPrefetch works through one tile a few rows at a time, and asks for the
// memory of the next at the same pace.
func (j *applyJob) applyAndPrefetch(w *applyWorker, loops *nest, p *kernel.Panel, next *box) bool {
	const piece = 2048
	w.ahead = w.ahead[:0]
	for i, runs := range j.plan(w, next).runs[:len(j.ops)] {
		if i > 0 || !j.stream {
			w.ahead = append(w.ahead, prefetcher{runs: runs, corner: j.corner(i, next)})
		}
	}
	defer clear(w.ahead)
	adjacent, step := loops.adjacent(), mem.CeilDiv(piece, max(loops.extent[0], 1)*j.ops[0].size)
	steps := loops.len() / max(loops.extent[0], 1) / max(loops.extent[1], 1) * mem.CeilDiv(max(loops.extent[1], 1), step)
	for i := range w.ahead {
		w.ahead[i].spread(steps)
	}
	return loops.sweep(p, func(p *kernel.Panel) bool {
		rows, ok := p.Rows, true
		for first := 0; ok; first += step {
			for i := range w.ahead {
				w.ahead[i].advance()
			}
			p.Rows = min(step, rows-first)
			if ok = j.op.Run(p, adjacent); first+step >= rows {
				loops.step(p, 1, -first)
				break
			}
			loops.step(p, 1, step)
		}
		p.Rows = rows
		return ok
	})
}

func (j *applyJob) plan(w *applyWorker, b *box) *applyPlan {
	plan, fresh := w.plans.get(b.shape)
	if !fresh {
		return plan
	}
	loops := &plan.loops
	loops.copyOf(&j.nest)
	copy(loops.extent[:j.rank], b.extent[:])
	plan.movers, plan.runs = extend(plan.movers, len(j.ops)), extend(plan.runs, len(j.ops))
	for i, elem := range j.buffered {
		if j.prefetches {
			plan.runs[i].covering(&j.grid, i, b)
		}
		if elem != nil {
			loops.ops[i] = packed(elem.Size, &b.extent, inOrder[:j.rank])
			plan.movers[i].prepare(j.rank, &b.extent, &loops.ops[i], &j.ops[i], elem, false)
		}
	}
	loops.merge()
	if j.extent[0] < longRun && (!loops.adjacent() || !j.op.Vectorised()) {
		loops.lengthen()
	}
	return plan
}

var inOrder = perAxis{0, 1, 2, 3, 4, 5, 6, 7}

// packed returns the layout of a buffer without gaps, with axes from near to far.
func packed(size int, extent *perAxis, axes []int) operand {
	o, next := operand{size: size}, size
	for _, axis := range axes {
		o.pitch[axis] = next
		next *= extent[axis]
	}
	return o
}
