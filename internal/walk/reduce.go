package walk

import (
	"math/bits"
	"unsafe"

	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
)

// Reduction is a fold with the kind of number that it works in. Sources of
// another kind are converted first.
type Reduction struct {
	Fold *kernel.Fold
	Kind mem.Kind
}

// Sum returns the Reduction that adds numbers of a kind.
func Sum(kind mem.Kind) Reduction { return Reduction{&kernel.For(kind).Sum, kind} }

// Dot returns the Reduction that adds the products of two sources.
func Dot(kind mem.Kind) Reduction { return Reduction{&kernel.For(kind).Dot, kind} }

// Min returns the Reduction to the smallest.
func Min(kind mem.Kind) Reduction { return Reduction{&kernel.For(kind).Min, kind} }

// Max returns the Reduction to the largest.
func Max(kind mem.Kind) Reduction { return Reduction{&kernel.For(kind).Max, kind} }

// Total reduces one view, or for a dot product two that match, to a number. They
// must have elements.
func (r Reduction) Total(views ...*mem.Desc) (total kernel.Scalar) {
	var panel [3]kernel.Operand
	panel[0].Ptr = unsafe.Pointer(kernel.Unescaped(&total))
	p, lead := kernel.Panel{Ops: panel[:1+len(views)]}, views[0]
	unconverted := lead.Elem.Number == r.Kind
	if unconverted && lead.Len <= kernel.MaxDepth {
		if _, ok := small(&p, panel[1:], views, false); ok {
			r.Fold.Few.Run(&p)
			return total
		}
	}
	var ops [3]operand
	n := nest{ops: ops[:len(views)]}
	n.load(views)
	n.follow(0)
	if !unconverted || n.rank > 1 || !n.adjacent() || lead.Bytes() > kernel.MaxRowBytes {
		n.ops = ops[:len(views)+1]
		return r.inTiles(&n, lead.Elem, nil)
	}
	for i := range views {
		panel[1+i].Ptr = ops[i].origin
	}
	p.Rows, p.Cols = 1, lead.Len
	r.Fold.Rows(&p)
	return total
}

// Into reduces src, which has elements, into dst. dst has src's extents, with a
// pitch of 0 on the axes to reduce, and shares no memory with it.
func (r Reduction) Into(dst, src *mem.Desc) {
	var ops [2]operand
	n := nest{ops: ops[:]}
	n.load([]*mem.Desc{src, dst})
	n.follow(0)
	r.inTiles(&n, src.Elem, dst.Elem)
}

// reduceJob is a reduction in tiles. Its last operand is the destination. A tile
// gives one partial result for each of its kept cells; those of the tiles along
// the reduced axes are joined in a balanced tree. Tiles and tree depend on the
// extents and pitches alone, so the result does not depend on the threads.
type reduceJob struct {
	grid
	Reduction
	src, dst      *mem.Type // dst is nil for a total
	total         kernel.Scalar
	kept, reduced []int // axes, from near to far
	stream        bool  // the destination is large
	inPlace       bool  // tiles are matrices that the kernel can read where they are
	byRows        bool  // the matrix has a row for each kept cell, not a column
	cells         int   // kept in a whole tile
	steps         int   // tiles along the reduced axes
	segments      int   // subtrees that may go to different threads
	partials      scratch
	workers       []*reduceWorker
}

type reduceWorker struct {
	movers  shapes[[2]mover]
	buffers [3]scratch // two sources, and one after conversion
	stack   scratch
}

var reduceJobs pool[reduceJob]

const (
	minReduceTile  = 512      // elements
	maxColumnBytes = 16 << 10 // of the partial results of one tile
	bufferedCells  = 2048     // elements in a buffered tile
	enoughTasks    = 256
)

func (r Reduction) inTiles(n *nest, src, dst *mem.Type) kernel.Scalar {
	j := reduceJobs.get()
	j.copyOf(n)
	j.Reduction, j.src, j.dst = r, src, dst
	j.choose()
	outputs := j.tiles() / j.steps
	j.stream = j.along(j.kept, &j.extent)*r.Fold.Size >= tuned.stream
	workers := min(j.grid.workers(), j.tiles())
	j.workers = extend(j.workers, workers)
	for _, w := range j.workers[:workers] {
		w.movers.reset()
	}
	j.segments = 1
	for workers > 1 && 2*j.segments <= j.steps && outputs*j.segments < min(enoughTasks, workers*tasksPerWorker) {
		j.segments *= 2
	}
	if j.segments > 1 {
		j.partials.hold(outputs * j.segments * j.cells * r.Fold.Size)
	}
	spreadOver(workers, outputs*j.segments, j)
	if j.segments > 1 {
		j.joinSegments(outputs)
	}
	total := j.total
	clear(j.ops)
	reduceJobs.put(j)
	return total
}

func (j *reduceJob) sources() []operand { return j.ops[:len(j.ops)-1] }

// choose sorts the axes, and picks the tile.
func (j *reduceJob) choose() {
	j.kept, j.reduced = j.kept[:0], j.reduced[:0]
	for axis := range j.rank {
		if j.ops[len(j.ops)-1].pitch[axis] == 0 {
			j.reduced = append(j.reduced, axis)
		} else {
			j.kept = append(j.kept, axis)
		}
	}
	if j.inPlace = j.chooseInPlace(); !j.inPlace {
		all := j.ops
		j.ops = j.sources()
		j.cut(tiling{dstRun: bufferedCells * j.src.Size, srcRun: 512, least: bufferedCells * j.src.Size, most: 4 * bufferedCells * j.src.Size})
		j.ops = all
		depth := volume(&j.tile, j.rank) / j.along(j.kept, &j.tile)
		j.byRows = depth > kernel.MaxDepth || j.along(j.kept, &j.tile) < longRun
	}
	j.cells, j.steps = j.along(j.kept, &j.tile), 1
	for _, axis := range j.reduced {
		j.steps *= j.count(axis)
	}
}

// chooseInPlace looks for a large enough tile of two axes with long adjacent rows.
func (j *reduceJob) chooseInPlace() bool {
	sources := nest{rank: j.rank, ops: j.sources()}
	if j.src.Number != j.Kind || !sources.adjacent() || j.extent[0] < 2*longRun || len(j.reduced) == 0 {
		return false
	}
	j.tile = perAxis{1, 1, 1, 1, 1, 1, 1, 1}
	if j.byRows = j.reduced[0] == 0; j.byRows {
		most := kernel.MaxRowBytes / j.src.Size
		j.tile[0] = min(j.extent[0], most)
		if j.rank > 1 {
			j.tile[1] = min(j.extent[1], most/j.tile[0])
		}
	} else {
		j.tile[0] = min(j.extent[0], maxColumnBytes/j.src.Size)
		j.tile[j.reduced[0]] = min(j.extent[j.reduced[0]], kernel.MaxDepth/4)
	}
	return volume(&j.tile, j.rank) >= min(minReduceTile, j.len())
}

// along returns the product of some extents.
func (*reduceJob) along(axes []int, extent *perAxis) int {
	product := 1
	for _, axis := range axes {
		product *= extent[axis]
	}
	return product
}

// placeOn positions b on some axes by a tile number that counts only those.
func (j *reduceJob) placeOn(b *box, axes []int, tile int) {
	for _, axis := range axes {
		tile = j.place(b, axis, tile)
	}
}

// do reduces a range of segments, numbered within each output tile.
func (j *reduceJob) do(worker, lo, hi int) {
	w := j.workers[worker]
	stack := w.stack.hold((bits.Len(uint(j.steps)) + 1) * j.cells * j.Fold.Size)
	var b box
	for task := lo; task < hi; task++ {
		j.placeOn(&b, j.kept, task/j.segments)
		first, end := 0, j.steps
		for half := j.segments / 2; half > 0; half /= 2 {
			if middle := first + (end-first)/2; task&half == 0 {
				end = middle
			} else {
				first = middle
			}
		}
		j.tree(w, &b, first, end, stack)
		if j.segments == 1 {
			j.deliver(&b, stack)
		} else {
			bytes := j.cells * j.Fold.Size
			copy(mem.BytesAt(j.partial(task), bytes), mem.BytesAt(stack, bytes))
		}
	}
	j.fence()
}

func (j *reduceJob) fence() {
	if j.stream {
		kernel.Fence()
	}
}

func (j *reduceJob) partial(task int) unsafe.Pointer {
	return unsafe.Add(j.partials.hold(0), task*j.cells*j.Fold.Size)
}

// tree reduces a range of steps into out, using the memory above it as a stack.
func (j *reduceJob) tree(w *reduceWorker, b *box, first, end int, out unsafe.Pointer) {
	if end-first == 1 {
		j.placeOn(b, j.reduced, first)
		j.leaf(w, b, out)
		return
	}
	middle, bytes := first+(end-first)/2, j.cells*j.Fold.Size
	j.tree(w, b, first, middle, out)
	j.tree(w, b, middle, end, unsafe.Add(out, bytes))
	j.join(b, out, bytes)
}

// join folds the partial results that lie some bytes above out into those at out.
func (j *reduceJob) join(b *box, out unsafe.Pointer, bytes int) {
	ops := [2]kernel.Operand{{Ptr: out, Col: j.Fold.Size}, {Ptr: out, Row: bytes, Col: j.Fold.Size}}
	j.Fold.Partials().Columns(&kernel.Panel{Ops: ops[:], Rows: 2, Cols: j.along(j.kept, &b.extent)})
}

// joinSegments finishes the top of each tree.
func (j *reduceJob) joinSegments(outputs int) {
	var b box
	for output := range outputs {
		j.placeOn(&b, j.kept, output)
		for gap := 1; gap < j.segments; gap *= 2 {
			for segment := 0; segment < j.segments; segment += 2 * gap {
				j.join(&b, j.partial(output*j.segments+segment), gap*j.cells*j.Fold.Size)
			}
		}
		j.deliver(&b, j.partial(output*j.segments))
	}
	j.fence()
}

// deliver writes the results for the kept cells of a tile to the destination.
func (j *reduceJob) deliver(b *box, results unsafe.Pointer) {
	if j.dst == nil {
		copy(mem.BytesAt(unsafe.Pointer(&j.total), j.Fold.Size), mem.BytesAt(results, j.Fold.Size))
		return
	}
	ops := [2]operand{j.ops[1], packed(j.Fold.Size, &b.extent, j.kept)}
	ops[0].origin, ops[1].origin = j.corner(1, b), results
	n := nest{j.rank, b.extent, ops[:]}
	for _, axis := range j.reduced {
		n.extent[axis] = 1
	}
	if n.follow(0); j.stream && n.rank == 1 && n.adjacent() {
		kernel.Stream(ops[0].origin, ops[1].origin, n.extent[0]*j.dst.Size)
		return
	}
	n.move(j.dst, true)
}
