package kernel

import (
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/strided/strided/internal/mem"
)

// Sums are repeatable because every level adds in the same order. A row is cut
// into blocks. Within a block, element i is added to lane i mod the number of
// lanes, starting from zero. Then the upper half of the lanes is added to the
// lower half until one is left. The sums of the blocks form a new row.
const (
	lanesBytes = 256 // of all lanes together
	// MaxDepth is the most numbers that are added one after another.
	MaxDepth   = 32
	blockBytes = lanesBytes * MaxDepth
	maxBlocks  = 32
	// MaxRowBytes is the longest row that Fold.Rows accepts.
	MaxRowBytes = blockBytes * maxBlocks
)

// Fold is a reduction: a sum, a dot product, a minimum or a maximum. Its panels
// have adjacent elements in each row, at least one of them, and a destination
// with one dimension, whose step is its Col.
type Fold struct {
	Size int // of an element
	// Few reduces a whole panel of any layout, of at most MaxDepth elements.
	Few      Loop
	rows     [levels]Loop // one result for each row of at most a block
	columns  Op           // one result for each column
	anyOrder bool         // gives the same result
	partials *Fold        // what joins this fold's results, if not itself
}

func newFold[T Number](few, rows, columns Loop) Fold {
	return Fold{Size: int(unsafe.Sizeof(T(0))), Few: few, rows: [levels]Loop{Portable: rows}, columns: Op{portable: columns}}
}

// Partials returns the fold that joins partial results of f.
func (f *Fold) Partials() *Fold {
	if f.partials != nil {
		return f.partials
	}
	return f
}

// Columns reduces each column, from the top down. The destination may be
// the first row.
func (f *Fold) Columns(p *Panel) { f.columns.Run(p, true) }

// Rows reduces each row.
func (f *Fold) Rows(p *Panel) {
	if f.anyOrder && f.columns.Vectorised() && p.Cols*f.Size >= 2*Line {
		for r := range p.Rows {
			f.rowAsColumns(p, r)
		}
		return
	}
	if p.Cols*f.Size <= blockBytes {
		f.blocks(p)
		return
	}
	for r := range p.Rows {
		f.longRow(p, r)
	}
}

func (f *Fold) blocks(p *Panel) {
	loop := f.rows[level]
	if loop == nil {
		loop = f.rows[Portable]
	}
	loop.Run(p)
}

// rowAsColumns folds a row into ever fewer columns, until those are few.
func (f *Fold) rowAsColumns(p *Panel, r int) {
	var room [2 * lanesBytes / 8]uint64
	row, bytes, spare := RowOf[byte](&p.Ops[1], r).start, p.Cols*f.Size, unsafe.Pointer(Unescaped(&room))
	ops := [2]Operand{{Ptr: spare, Col: f.Size}, {Col: f.Size}}
	for _, width := range [...]int{lanesBytes, Line / 2} {
		if bytes < 2*width {
			continue
		}
		ops[1].Ptr, ops[1].Row = row, width
		f.Columns(&Panel{Ops: ops[:], Rows: bytes / width, Cols: width / f.Size})
		rest := bytes % width
		copy(mem.BytesAt(spare, width+rest)[width:], mem.BytesAt(row, bytes)[bytes-rest:])
		row, bytes = spare, width+rest
	}
	ops[0].Ptr, ops[1].Ptr = unsafe.Add(p.Ops[0].Ptr, r*p.Ops[0].Col), row
	f.blocks(&Panel{Ops: ops[:], Rows: 1, Cols: bytes / f.Size})
}

func (f *Fold) longRow(p *Panel, r int) {
	var sums [maxBlocks]Scalar
	var ops [3]Operand
	ops[0] = Operand{Ptr: unsafe.Pointer(&sums), Col: f.Size}
	for i := 1; i < len(p.Ops); i++ {
		ops[i] = Operand{Ptr: RowOf[byte](&p.Ops[i], r).start, Row: blockBytes, Col: f.Size}
	}
	perBlock := blockBytes / f.Size
	whole, rest := p.Cols/perBlock, p.Cols%perBlock
	part := Panel{Ops: ops[:len(p.Ops)], Rows: whole, Cols: perBlock}
	f.blocks(&part)
	if rest > 0 {
		ops[0].Ptr = unsafe.Add(ops[0].Ptr, whole*f.Size)
		for i := 1; i < len(p.Ops); i++ {
			ops[i].Ptr = unsafe.Add(ops[i].Ptr, whole*blockBytes)
		}
		part.Rows, part.Cols = 1, rest
		f.blocks(&part)
	}
	ops[0].Ptr = unsafe.Add(p.Ops[0].Ptr, r*p.Ops[0].Col)
	ops[1].Ptr = unsafe.Pointer(&sums)
	f.Partials().blocks(&Panel{Ops: ops[:2], Rows: 1, Cols: whole + min(rest, 1)})
}

func sumFew[T Number](p *Panel) bool {
	return foldFew(p, 0, func(sum T, a, _ *T) T { return sum + *a })
}

func dotFew[T Number](p *Panel) bool {
	return foldFew(p, 0, func(sum T, a, b *T) T { return sum + T(*a**b) })
}

func minFew[T Real](p *Panel) bool {
	return foldFew(p, *(*T)(p.Ops[1].Ptr), func(x T, a, _ *T) T { return min(x, *a) })
}

func maxFew[T Real](p *Panel) bool {
	return foldFew(p, *(*T)(p.Ops[1].Ptr), func(x T, a, _ *T) T { return max(x, *a) })
}

// foldFew folds the first and last sources into a result, in order.
func foldFew[T Number](p *Panel, start T, f func(result T, a, b *T) T) bool {
	return inline(func() {
		result := start
		for r := range p.Rows {
			a, b := RowOf[T](&p.Ops[1], r), RowOf[T](&p.Ops[len(p.Ops)-1], r)
			for c := range p.Cols {
				result = f(result, a.At(c), b.At(c))
			}
		}
		*(*T)(p.Ops[0].Ptr) = result
	})
}

func sumRows[T Number](p *Panel) bool { return sumInLanes(p, func(a, _ *T) T { return *a }) }
func dotRows[T Number](p *Panel) bool { return sumInLanes(p, func(a, b *T) T { return T(*a * *b) }) }

// sumInLanes adds up the terms that f makes of the first and last sources.
func sumInLanes[T Number](p *Panel, f func(a, b *T) T) bool {
	return inline(func() {
		var lanes [lanesBytes / 4]T
		size := int(unsafe.Sizeof(lanes[0]))
		count, cols := lanesBytes/max(size, 4), p.Cols
		for r := range p.Rows {
			a := Cursor[T]{RowOf[T](&p.Ops[1], r).start, size}
			b := Cursor[T]{RowOf[T](&p.Ops[len(p.Ops)-1], r).start, size}
			used := min(count, cols)
			clear(lanes[:used])
			for first := 0; first < cols; first += count {
				for i := range lanes[:min(count, cols-first)] {
					lanes[i] += f(a.At(first+i), b.At(first+i))
				}
			}
			for half := count / 2; half > 0; half /= 2 {
				for ; used > half; used-- {
					lanes[used-1-half] += lanes[used-1]
				}
			}
			*RowOf[T](&p.Ops[0], 0).At(r) = lanes[0]
		}
	})
}

// The order does not matter to integer sums, nor to minima and maxima.

func sumIntegerRows[T constraints.Integer](p *Panel) bool {
	return foldRows(p, func(x, y T) T { return x + y })
}

func minRows[T Real](p *Panel) bool { return foldRows(p, func(x, y T) T { return min(x, y) }) }
func maxRows[T Real](p *Panel) bool { return foldRows(p, func(x, y T) T { return max(x, y) }) }

// The compiler branches on the minimum of bytes, but not on that of ints.

func minByteRows[T constraints.Integer](p *Panel) bool {
	return foldRows(p, func(x, y T) T { return T(min(int(x), int(y))) })
}

func maxByteRows[T constraints.Integer](p *Panel) bool {
	return foldRows(p, func(x, y T) T { return T(max(int(x), int(y))) })
}

func foldRows[T Real](p *Panel, f func(x, y T) T) bool {
	return inline(func() {
		for r := range p.Rows {
			row := unsafe.Slice(RowOf[T](&p.Ops[1], r).At(0), p.Cols)
			result, c := row[0], 1
			for ; c+4 <= len(row); c += 4 {
				four := (*[4]T)(row[c : c+4])
				result = f(result, f(f(four[0], four[1]), f(four[2], four[3])))
			}
			for _, x := range row[c:] {
				result = f(result, x)
			}
			*RowOf[T](&p.Ops[0], 0).At(r) = result
		}
	})
}

func dotIntegerRows[T constraints.Integer](p *Panel) bool {
	for r := range p.Rows {
		a, b := unsafe.Slice(RowOf[T](&p.Ops[1], r).At(0), p.Cols), unsafe.Slice(RowOf[T](&p.Ops[2], r).At(0), p.Cols)
		var sum T
		for c, x := range a {
			sum += x * b[c]
		}
		*RowOf[T](&p.Ops[0], 0).At(r) = sum
	}
	return true
}

func sumColumns[T Number](p *Panel) bool { return foldColumns(p, func(x, y T) T { return x + y }) }
func minColumns[T Real](p *Panel) bool   { return foldColumns(p, func(x, y T) T { return min(x, y) }) }
func maxColumns[T Real](p *Panel) bool   { return foldColumns(p, func(x, y T) T { return max(x, y) }) }

func foldColumns[T Number](p *Panel, f func(x, y T) T) bool {
	return inline(func() {
		dst := unsafe.Slice(RowOf[T](&p.Ops[0], 0).At(0), p.Cols)
		copy(dst, unsafe.Slice(RowOf[T](&p.Ops[1], 0).At(0), len(dst)))
		for r := 1; r < p.Rows; r++ {
			for c, x := range unsafe.Slice(RowOf[T](&p.Ops[1], r).At(0), len(dst)) {
				dst[c] = f(dst[c], x)
			}
		}
	})
}
