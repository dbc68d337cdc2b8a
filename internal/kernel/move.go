package kernel

import (
	"unsafe"

	"github.com/strided/strided/internal/mem"
)

// Move copies a panel of elements of any size that hold no pointers. It is the
// portable twin of Transposition and Shuffle.
func Move(p *Panel, size int) {
	dst, src := &p.Ops[0], &p.Ops[1]
	switch {
	case src.Col == 0 && dst.Col == size && p.Cols >= MinSplat:
		splat(p, size)
	case size == 1:
		moveWhole[[1]byte](p)
	case size == 2:
		moveWhole[[2]byte](p)
	case size == 4:
		moveWhole[[4]byte](p)
	case size == 8:
		moveWhole[[8]byte](p)
	case size == 16:
		moveWhole[[16]byte](p)
	case size < 4:
		moveEnds[[2]byte](p, size)
	case size < 8:
		moveEnds[[4]byte](p, size)
	case size < 16:
		moveEnds[[8]byte](p, size)
	case size <= 32:
		moveEnds[[16]byte](p, size)
	default:
		for r := range p.Rows {
			to, from := RowOf[byte](dst, r), RowOf[byte](src, r)
			for c := range p.Cols {
				copy(unsafe.Slice(to.At(c), size), unsafe.Slice(from.At(c), size))
			}
		}
	}
}

func moveWhole[E any](p *Panel) {
	cols := p.Cols
	for r := range p.Rows {
		to, from := RowOf[E](&p.Ops[0], r), RowOf[E](&p.Ops[1], r)
		c := 0
		for ; c+4 <= cols; c += 4 {
			to, from := Cursor[E]{unsafe.Pointer(to.At(c)), to.step}, Cursor[E]{unsafe.Pointer(from.At(c)), from.step}
			*to.At(0) = *from.At(0)
			*to.At(1) = *from.At(1)
			*to.At(2) = *from.At(2)
			*to.At(3) = *from.At(3)
		}
		for ; c < cols; c++ {
			*to.At(c) = *from.At(c)
		}
	}
}

// moveEnds copies each element as two pieces of type E, which may overlap.
func moveEnds[E any](p *Panel, size int) {
	var piece E
	cols, second := p.Cols, size-int(unsafe.Sizeof(piece))
	for r := range p.Rows {
		dst, src := RowOf[E](&p.Ops[0], r), RowOf[E](&p.Ops[1], r)
		for c := range cols {
			to, from := dst.At(c), src.At(c)
			*to = *from
			*(*E)(unsafe.Add(unsafe.Pointer(to), second)) = *(*E)(unsafe.Add(unsafe.Pointer(from), second))
		}
	}
}

// MinSplat is the row length from which Move repeats one element at the speed
// of a plain copy.
const MinSplat = 64

// splat fills each row by doubling what it has written, up to a piece that
// stays in the first-level cache.
func splat(p *Panel, size int) {
	for r := range p.Rows {
		row := mem.BytesAt(RowOf[byte](&p.Ops[0], r).start, p.Cols*size)
		piece := copy(row, mem.BytesAt(RowOf[byte](&p.Ops[1], r).start, size))
		for done := piece; done < len(row); {
			done += copy(row[done:], row[:piece])
			if piece < 4<<10 {
				piece = done
			}
		}
	}
}
