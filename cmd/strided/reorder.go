package main

import (
	"errors"
	"os"
	"sort"

	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/walk"
)

// slabBytes is the most of an array that is rearranged in memory at a time.
var slabBytes = 32 << 20

// isIn reports whether the elements are stored as they would be in another order.
func (a *array) isIn(order mem.Order) bool {
	dense := a.dense(a.order)
	return dense.Contiguous(order)
}

func (a *array) dense(order mem.Order) mem.Desc {
	d := a.shape
	d.Elem = a.elem
	return d.Dense(order)
}

// inOrder opens the elements in another order of axes. If they do not fit in a slab,
// they go through a temporary file in dir: each slab of the old order is dealt out
// to the slabs of the new one, so that all is read and written just twice.
func (a *array) inOrder(order mem.Order, dir string, p *progress) (elements, error) {
	source, err := a.open()
	if err != nil || a.isIn(order) {
		return source, err
	}
	defer source.Close()
	r := &reordered{array: a, to: order, old: a.slabs(a.order), new: a.slabs(order), held: -1}
	if len(r.old) == 1 {
		whole := r.hold(&r.piece, r.old[0].box, a.order)
		_, err := source.ReadAt(bytesOf(&whole), 0)
		slab := r.hold(&r.slab, r.new[0].box, order)
		walk.Move(&slab, &whole)
		r.held, r.bytes = 0, bytesOf(&slab)
		return r, err
	}
	if r.file, r.close, err = atomicfile.Scratch(dir); err != nil {
		return nil, err
	}
	if err := r.deal(source, p); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// box is a range of indices on each axis.
type box [mem.MaxRank]mem.Pick

// slab is a box that is one run of bytes in some order.
type slab struct {
	box
	offset int64
}

func (a *array) slabs(order mem.Order) (slabs []slab) {
	permuted := a.dense(order)
	permuted.Permute(order)
	for lo, most := 0, max(slabBytes/a.elem.Size, 1); lo < a.shape.Len; {
		picks, n := flat.NextBox(permuted.Extents(), lo, lo+min(most, a.shape.Len-lo))
		s := slab{offset: int64(lo) * int64(a.elem.Size)}
		for i, axis := range order[:a.shape.Rank] {
			s.box[axis] = picks[i]
		}
		slabs, lo = append(slabs, s), lo+n
	}
	return slabs
}

type reordered struct {
	*array
	to          mem.Order
	old, new    []slab
	file        *os.File
	close       func() error
	slab, piece flat.Buffer
	held        int // the new slab that bytes is
	bytes       []byte
}

func bytesOf(d *mem.Desc) []byte { return mem.BytesAt(d.Origin, d.Bytes()) }

// hold returns a view of a buffer, with a box's extents, without gaps.
func (r *reordered) hold(buffer *flat.Buffer, b box, order mem.Order) mem.Desc {
	d := r.dense(order)
	for axis := range d.Rank {
		d.Extent[axis] = b[axis].Count
	}
	d.Recount()
	d = d.Dense(order)
	d.Origin = mem.Start(buffer.Hold(d.Bytes()))
	return d
}

// shared returns the part of a view of box b that is in another box too, and room
// for that part alone.
func (r *reordered) shared(view mem.Desc, b, other box) (part, piece mem.Desc) {
	for axis, own := range b[:view.Rank] {
		first := max(own.First, other[axis].First)
		count := min(own.First+own.Count, other[axis].First+other[axis].Count) - first
		if count <= 0 {
			return part, piece
		}
		b[axis] = mem.Pick{First: first - own.First, Count: count, Step: 1}
	}
	view.Select(b[:view.Rank])
	return view, r.hold(&r.piece, b, r.to)
}

func (r *reordered) deal(source elements, p *progress) error {
	p.total += r.array.bytes()
	filled := make([]int64, len(r.new))
	for _, old := range r.old {
		view := r.hold(&r.slab, old.box, r.order)
		if _, err := source.ReadAt(bytesOf(&view), old.offset); err != nil {
			return err
		}
		for i, next := range r.new {
			if part, piece := r.shared(view, old.box, next.box); part.Len > 0 {
				walk.Move(&piece, &part)
				if _, err := r.file.WriteAt(bytesOf(&piece), next.offset+filled[i]); err != nil {
					return err
				}
				filled[i] += int64(piece.Bytes())
			}
		}
		p.add(view.Bytes())
	}
	return nil
}

func (r *reordered) collect(i int) error {
	view, offset := r.hold(&r.slab, r.new[i].box, r.to), r.new[i].offset
	for _, old := range r.old {
		if part, piece := r.shared(view, r.new[i].box, old.box); part.Len > 0 {
			if _, err := r.file.ReadAt(bytesOf(&piece), offset); err != nil {
				return err
			}
			walk.Move(&part, &piece)
			offset += int64(piece.Bytes())
		}
	}
	r.held, r.bytes = i, bytesOf(&view)
	return nil
}

func (r *reordered) ReadAt(p []byte, offset int64) (int, error) {
	for done := 0; done < len(p); {
		at := offset + int64(done)
		if i := sort.Search(len(r.new), func(i int) bool { return r.new[i].offset > at }) - 1; i != r.held {
			if err := r.collect(i); err != nil {
				return done, err
			}
		}
		done += copy(p[done:], r.bytes[at-r.new[r.held].offset:])
	}
	return len(p), nil
}

func (r *reordered) Close() error {
	if r.close == nil {
		return nil
	}
	return r.close()
}
