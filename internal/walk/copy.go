package walk

import (
	"unsafe"

	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
)

// Copy copies src to dst, which has the same element type, under any overlap.
// name is the caller's, for panics.
func Copy(name string, dst, src *mem.Desc) {
	var ops [2]kernel.Operand
	p, views := kernel.Panel{Ops: ops[:]}, []*mem.Desc{dst, src}
	if adjacent, ok := small(&p, ops[:], views, true); ok {
		size := dst.Elem.Size
		if adjacent && p.Rows == 1 && !dst.Elem.Pointers {
			size, p.Cols = size*p.Cols, 1
		}
		moveElements(&p, size, dst.Elem)
		return
	}
	switch work, direct := admit(name, Source, views); {
	case !direct:
		Indirectly(dst, func(spare *mem.Desc) { Move(spare, src) })
	case work && !dst.SameCells(src):
		Move(dst, src)
	}
}

// Move is Copy for views that are known to match and not to overlap.
func Move(dst, src *mem.Desc) { move(dst, src, false) }

// MoveBlock is Move for a part of some larger work that has its own threads.
// If dst's own elements overlap, each byte
// ends up with one of the values meant for it.
func MoveBlock(dst, src *mem.Desc) { move(dst, src, true) }

func move(dst, src *mem.Desc, block bool) {
	if dst.Len == 0 {
		return
	}
	var ops [2]operand
	n := nest{ops: ops[:]}
	n.load([]*mem.Desc{dst, src})
	if block && dst.Repeats() {
		n.movePlainly(dst.Elem)
		return
	}
	n.move(dst.Elem, block)
}

// Fill copies dst's first element to all the others.
func Fill(dst *mem.Desc) {
	first := *dst
	first.Pitch = perAxis{}
	if dst.Len > minVectorMove { // threads must not read what another is writing
		original := mem.Row(dst.Elem, dst.Origin, 1)
		single := original
		single.Allocate()
		Move(&single, &original)
		first.Origin = single.Origin
	}
	Move(dst, &first)
}

// move copies the nest's second operand to its first.
func (n *nest) move(elem *mem.Type, block bool) {
	n.follow(0)
	if count := n.len(); count > minVectorMove && (count*elem.Size > tuned.perThread || !n.adjacent() || n.rank > 2) {
		copyTiles(n, elem, block)
	} else {
		n.movePlainly(elem)
	}
}

func (n *nest) movePlainly(elem *mem.Type) {
	size := elem.Size
	if !elem.Pointers {
		size = n.joinAdjacent()
	}
	var ops [2]kernel.Operand
	n.sweep(&kernel.Panel{Ops: ops[:]}, func(p *kernel.Panel) bool {
		moveElements(p, size, elem)
		return true
	})
}

// copyJob is a copy in tiles. A large one is staged: each tile is rearranged
// into a buffer, which is then streamed out in whole cache lines while the
// source of the next tile is prefetched.
type copyJob struct {
	grid
	elem    *mem.Type
	route   route
	stage   stage
	workers []*copyWorker
}

type route uint8

const (
	direct   route = iota
	streamed       // runs so long that they need no buffer
	staged
)

type copyWorker struct {
	plans  shapes[copyPlan]
	buffer scratch
}

type copyPlan struct {
	mover
	dst, src runs
}

var copyJobs pool[copyJob]

func copyTiles(n *nest, elem *mem.Type, block bool) {
	j := copyJobs.get()
	j.copyOf(n)
	j.elem = elem
	workers := 1
	if !block {
		workers = j.grid.workers()
	}
	uncached := tuned.stream
	if j.ops[1].pitch == (perAxis{}) {
		uncached = tuned.streamFill
	}
	switch run, _ := j.run(0); {
	case elem.Pointers || run == 1 || j.len()*elem.Size < uncached || run*elem.Size < tuned.stagedRun:
		j.route = direct
		j.cut(tuned.direct)
	case j.adjacent() && j.extent[0]*elem.Size >= tuned.streamedRun:
		j.route = streamed
		j.cut(tuned.plain)
	default:
		j.route = staged
		j.cut(tuned.staged)
		j.stage.lay(&j.grid)
	}
	j.workers = extend(j.workers, workers)
	for _, w := range j.workers[:workers] {
		w.plans.reset()
	}
	spreadOver(workers, j.tiles(), j)
	clear(j.ops)
	copyJobs.put(j)
}

func (j *copyJob) do(worker, lo, hi int) {
	w := j.workers[worker]
	if j.route == staged {
		j.doStaged(w, lo, hi)
		return
	}
	var b box
	for tile := lo; tile < hi; tile++ {
		j.locate(&b, tile)
		plan := j.plan(w, &b)
		if j.route == direct {
			plan.move(j.corner(0, &b), j.corner(1, &b))
			continue
		}
		for i, offset := range plan.dst.offsets {
			kernel.Stream(unsafe.Add(j.corner(0, &b), offset), unsafe.Add(j.corner(1, &b), plan.src.offsets[i]), plan.dst.bytes)
		}
	}
	if j.route == streamed {
		kernel.Fence()
	}
}

func (j *copyJob) plan(w *copyWorker, b *box) *copyPlan {
	plan, fresh := w.plans.get(b.shape)
	if !fresh {
		return plan
	}
	switch j.route {
	case direct:
		plan.prepare(j.rank, &b.extent, &j.ops[0], &j.ops[1], j.elem, false)
	case streamed:
		plan.dst.exact(&j.grid, 0, b, 1)
		plan.src.exact(&j.grid, 1, b, 1)
	case staged:
		buffer := j.stage.operand(&j.grid, b)
		plan.prepare(j.rank, &b.extent, &buffer, &j.ops[1], j.elem, true)
		plan.dst.exact(&j.grid, 0, b, j.stage.runAxes)
		plan.src.covering(&j.grid, 1, b)
	}
	return plan
}

func (j *copyJob) doStaged(w *copyWorker, lo, hi int) {
	buffer := j.stage.hold(&w.buffer)
	var b, next box
	var held struct { // what the buffer has, which a broadcast source may use again
		src  unsafe.Pointer
		plan *copyPlan
	}
	j.locate(&next, lo)
	for tile := lo; tile < hi; tile++ {
		b = next
		plan, src := j.plan(w, &b), j.corner(1, &b)
		out := drain{stage: &j.stage, runs: &plan.dst, dst: j.corner(0, &b), buffer: buffer}
		out.resumes = tile > lo && j.stage.continues(&b)
		var ahead prefetcher
		if tile+1 < hi {
			j.locate(&next, tile+1)
			out.pauses = j.stage.continues(&next)
			if nextSrc := j.corner(1, &next); nextSrc != src {
				ahead = prefetcher{runs: &j.plan(w, &next).src, corner: nextSrc}
			}
		}
		out.prefetchEdges()
		if held.src != src || held.plan != plan {
			plan.move(buffer, src)
			held.src, held.plan = src, plan
		}
		out.write(&ahead)
	}
	kernel.Fence()
}
