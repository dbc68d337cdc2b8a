package flat

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/walk"
)

func swaps(t *mem.Type) bool { return t.Size > 1 && t.BigEndian != cpu.IsBigEndian }

// Run translates the elements in src, for which dst has room. It touches only the
// fields that both types have.
func (r *Recoder) Run(dst, src []byte) {
	if r.Verbatim {
		copy(dst[:len(src)], src)
		return
	}
	n := len(src) / r.Src.Size
	r.runRow(column{mem.Start(dst[:n*r.Dst.Size]), r.Dst.Size}, column{mem.Start(src), r.Src.Size}, n)
}

// RunView is Run for two views with the same extents, none of them 0.
func (r *Recoder) RunView(dst, src *mem.Desc) {
	if r.Verbatim {
		walk.MoveBlock(dst, src)
		return
	}
	along := rowAxis(dst)
	n := max(dst.Extent[along], 1) // a view of rank 0 is one row of one element
	for row := range dst.Len / n {
		r.runRow(rowOf(dst, along, row), rowOf(src, along, row), n)
	}
}

// rowAxis returns the last axis that is long enough to pay for starting a row, or
// else the longest.
func rowAxis(view *mem.Desc) (best int) {
	const longEnough = 32
	for axis, n := range view.Extents() {
		if n >= min(view.Extent[best], longEnough) {
			best = axis
		}
	}
	return best
}

// rowOf returns one of a view's rows along an axis, which lies in it by invariant 1.
func rowOf(view *mem.Desc, along, row int) column {
	offset := 0
	for axis := view.Rank - 1; axis >= 0; axis-- {
		if axis != along {
			offset += row % view.Extent[axis] * view.Pitch[axis]
			row /= view.Extent[axis]
		}
	}
	return column{view.Origin, view.Pitch[along]}.plus(offset)
}

func (r *Recoder) runRow(dst, src column, n int) {
	// Each step passes over all elements of a batch, which stays in the cache.
	batch := max(16<<10/max(r.Dst.Size, r.Src.Size), 1)
	for done := 0; done < n; done += batch {
		run(r.steps, dst.plus(done*dst.pitch), src.plus(done*src.pitch), min(batch, n-done))
	}
}

// column is the same part of several elements, all inside what Run or RunView was given.
type column struct {
	start unsafe.Pointer
	pitch int
}

func (c column) plus(bytes int) column { return column{unsafe.Add(c.start, bytes), c.pitch} }

func move(dst, src column, n, size int) {
	ops := [2]kernel.Operand{{Ptr: dst.start, Col: dst.pitch}, {Ptr: src.start, Col: src.pitch}}
	if dst.pitch == size && src.pitch == size {
		n, size = 1, n*size
	}
	kernel.Move(&kernel.Panel{Ops: ops[:], Rows: 1, Cols: n}, size)
}

func run(steps []step, dst, src column, n int) {
	for i := range steps {
		s := &steps[i]
		to, from := dst.plus(s.dstAt), src.plus(s.srcAt)
		switch s.action {
		case keep:
			move(to, from, n, s.dstSize)
		case zero:
			var nothing kernel.Scalar
			move(to, column{unsafe.Pointer(&nothing), 0}, n, s.dstSize)
		case repeat, translate:
			if n >= s.count {
				for part := range s.count {
					s.runParts(to.plus(part*s.dstSize), from.plus(part*s.srcSize), n)
				}
				continue
			}
			for e := range n {
				s.runParts(column{to.plus(e * to.pitch).start, s.dstSize}, column{from.plus(e * from.pitch).start, s.srcSize}, s.count)
			}
		}
	}
}

// runParts does one part of each of n elements.
func (s *step) runParts(dst, src column, n int) {
	if s.action == repeat {
		run(s.inner, dst, src, n)
		return
	}
	const batch = 256
	var buffers [2][batch]uint64
	a, b := unsafe.Pointer(kernel.Unescaped(&buffers[0])), unsafe.Pointer(kernel.Unescaped(&buffers[1]))
	for done := 0; done < n; done += batch {
		count, have, spare := min(batch, n-done), a, b
		move(column{have, s.srcSize}, src.plus(done*src.pitch), count, s.srcSize)
		if s.srcSwaps {
			swap(have, count, s.srcSize)
		}
		kind := s.srcKind
		switch {
		case kind == mem.Bool:
			for i, x := range mem.BytesAt(have, count) {
				mem.BytesAt(have, count)[i] = min(x, 1)
			}
			kind = mem.Uint8
		case kind == mem.Float16 && s.dstKind != kind:
			s.widenHalves(unsafe.Slice((*float32)(spare), count), unsafe.Slice((*uint16)(have), count))
			kind, have, spare = mem.Float32, spare, have
		}
		if s.dstKind != kind && s.dstKind != mem.Bool {
			ops := [2]kernel.Operand{{Ptr: spare, Col: s.dstSize}, {Ptr: have, Col: kind.Size()}}
			kernel.For(s.dstKind).From[kind].Run(&kernel.Panel{Ops: ops[:], Rows: 1, Cols: count}, true)
			have = spare
		}
		if s.dstSwaps {
			swap(have, count, s.dstSize)
		}
		move(dst.plus(done*dst.pitch), column{have, s.dstSize}, count, s.dstSize)
	}
}

// swap reverses the bytes of n numbers in an aligned buffer.
func swap(p unsafe.Pointer, n, size int) {
	for i, words := 0, unsafe.Slice((*uint64)(p), mem.CeilDiv(n*size, 8)); i < len(words); i++ {
		switch x := words[i]; size {
		case 2:
			words[i] = x&0x00ff00ff00ff00ff<<8 | x>>8&0x00ff00ff00ff00ff
		case 4:
			words[i] = bits.RotateLeft64(bits.ReverseBytes64(x), 32)
		default:
			words[i] = bits.ReverseBytes64(x)
		}
	}
}

// Fallible reports whether Check can fail.
func (r *Recoder) Fallible() bool { return r.narrows }

// Check returns an error if a little-endian int or uint in src does not fit in
// this machine's.
func (r *Recoder) Check(src []byte) error {
	if !r.narrows {
		return nil
	}
	for element := range slices.Chunk(src, r.Src.Size) {
		if err := check(r.steps, element); err != nil {
			return err
		}
	}
	return nil
}

func check(steps []step, element []byte) error {
	for _, s := range steps {
		for part := range s.count {
			src := element[s.srcAt+part*s.srcSize:]
			if err := check(s.inner, src); err != nil {
				return err
			}
			if s.action != translate || s.dstSize >= s.srcSize {
				continue
			}
			x := binary.LittleEndian.Uint64(src)
			if s.dstKind == mem.Int32 && int64(x) != int64(int32(x)) {
				return fault.New(fault.ErrType, "%d does not fit in this machine's int", int64(x))
			}
			if s.dstKind == mem.Uint32 && x != uint64(uint32(x)) {
				return fault.New(fault.ErrType, "%d does not fit in this machine's uint", x)
			}
		}
	}
	return nil
}
