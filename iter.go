package strided

import (
	"iter"
	"unsafe"

	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/walk"
)

// All yields each index with its element, in index order: the last index is the
// fastest on every layout. The slice is reused, so keep a copy of it if needed.
func (v *View[T]) All() iter.Seq2[[]int, T] {
	return func(yield func([]int, T) bool) {
		rows := rowsOf(&v.d)
		index := make([]int, rows.rank)
		for row, more := first[T](&rows); more; row, more = next[T](&rows) {
			for c := range rows.cols {
				if !yield(rows.index(index, c), *row.At(c)) {
					return
				}
			}
		}
	}
}

// Values yields each element in index order.
func (v *View[T]) Values() iter.Seq[T] {
	return func(yield func(T) bool) {
		rows := rowsOf(&v.d)
		for row, more := first[T](&rows); more; row, more = next[T](&rows) {
			for c := range rows.cols {
				if !yield(*row.At(c)) {
					return
				}
			}
		}
	}
}

// FillFunc sets each element to f of its index, in index order. The slice is reused.
func (v *View[T]) FillFunc(f func(index []int) T) {
	walk.MustBeWritable("FillFunc", &v.d)
	rows := rowsOf(&v.d)
	index := make([]int, rows.rank)
	for row, more := first[T](&rows); more; row, more = next[T](&rows) {
		for c := range rows.cols {
			*row.At(c) = f(rows.index(index, c))
		}
	}
}

// rowCursor steps through the rows of a view in index order. It keeps the index
// to itself, so that no callback can lead it out of the view.
type rowCursor struct {
	view       *mem.Desc
	rank, cols int
	outer      [MaxRank]int
	row        kernel.Operand
}

func rowsOf(d *mem.Desc) rowCursor {
	rows := rowCursor{view: d, rank: d.Rank, cols: 1, row: kernel.Operand{Ptr: d.Origin}}
	if d.Rank > 0 {
		rows.cols, rows.row.Col = d.Extent[d.Rank-1], d.Pitch[d.Rank-1]
	}
	return rows
}

func first[T any](r *rowCursor) (kernel.Cursor[T], bool) {
	return kernel.RowOf[T](&r.row, 0), r.view.Len > 0
}

func next[T any](r *rowCursor) (kernel.Cursor[T], bool) {
	more := r.advance()
	return kernel.RowOf[T](&r.row, 0), more
}

func (r *rowCursor) advance() bool {
	for axis := r.rank - 2; axis >= 0; axis-- {
		if r.outer[axis]+1 < r.view.Extent[axis] {
			r.outer[axis]++
			r.row.Ptr = unsafe.Add(r.row.Ptr, r.view.Pitch[axis])
			return true
		}
		r.row.Ptr = unsafe.Add(r.row.Ptr, -r.outer[axis]*r.view.Pitch[axis])
		r.outer[axis] = 0
	}
	return false
}

// index writes the index of column c of the current row to out, and returns that.
func (r *rowCursor) index(out []int, c int) []int {
	for axis := range out {
		out[axis] = r.outer[axis]
	}
	if len(out) > 0 {
		out[len(out)-1] = c
	}
	return out
}
