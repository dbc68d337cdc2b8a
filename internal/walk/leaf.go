package walk

import (
	"unsafe"

	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
)

// leaf reduces one tile to a partial result for each of its kept cells.
func (j *reduceJob) leaf(w *reduceWorker, b *box, out unsafe.Pointer) {
	var ops [3]kernel.Operand
	size := j.Fold.Size
	ops[0] = kernel.Operand{Ptr: out, Col: size}
	p := kernel.Panel{Ops: ops[:len(j.ops)]}
	if j.inPlace {
		j.pointAt(&p, b)
	} else {
		j.buffer(w, &p, b)
	}
	switch {
	case !j.byRows:
		j.Fold.Columns(&p)
	case p.Rows == j.along(j.kept, &b.extent):
		j.Fold.Rows(&p)
	default: // the rows are reduced too
		sums := w.buffers[0].hold(p.Rows * size)
		ops[0].Ptr = sums
		j.Fold.Rows(&p)
		ops[0].Ptr, ops[1].Ptr = out, sums
		j.Fold.Partials().Rows(&kernel.Panel{Ops: ops[:2], Rows: 1, Cols: p.Rows})
	}
}

// pointAt makes p the matrix that a tile is.
func (j *reduceJob) pointAt(p *kernel.Panel, b *box) {
	across := 1
	if !j.byRows {
		across = j.reduced[0]
	}
	p.Rows, p.Cols = max(b.extent[across], 1), b.extent[0]
	for i := range j.sources() {
		p.Ops[1+i] = kernel.Operand{Ptr: j.corner(i, b), Row: j.ops[i].pitch[across], Col: j.Fold.Size}
	}
}

// buffer makes p a matrix that holds a copy of a tile, in the fold's own kind.
func (j *reduceJob) buffer(w *reduceWorker, p *kernel.Panel, b *box) {
	inner, outer := j.kept, j.reduced
	if j.byRows {
		inner, outer = outer, inner
	}
	p.Rows, p.Cols = j.along(outer, &b.extent), j.along(inner, &b.extent)
	count := p.Rows * p.Cols
	movers, fresh := w.movers.get(b.shape)
	for i := range j.sources() {
		if fresh {
			var axes perAxis
			layout := packed(j.src.Size, &b.extent, append(append(axes[:0], inner...), outer...))
			movers[i].prepare(j.rank, &b.extent, &layout, &j.ops[i], j.src, false)
		}
		start := movers[i].fetch(&w.buffers[i], count*j.src.Size, j.corner(i, b))
		if j.src.Number != j.Kind {
			start = j.convert(w, start, count, j.src)
		}
		p.Ops[1+i] = kernel.Operand{Ptr: start, Row: p.Cols * j.Fold.Size, Col: j.Fold.Size}
	}
}

func (j *reduceJob) convert(w *reduceWorker, from unsafe.Pointer, count int, elem *mem.Type) unsafe.Pointer {
	ops := [2]kernel.Operand{{Ptr: w.buffers[2].hold(count * j.Fold.Size), Col: j.Fold.Size}, {Ptr: from, Col: elem.Size}}
	kernel.For(j.Kind).From[elem.Number].Run(&kernel.Panel{Ops: ops[:], Rows: 1, Cols: count}, true)
	return ops[0].Ptr
}
