package checkpoint

import (
	"reflect"
	"slices"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/share"
)

// view loads a View: in place if it has memory, unless it must move to that of another.
func (l *loader) view(b *binding, at address) {
	l.Bytes(1)
	id, a := l.NextObject(), &array{record: l.NextRecord()}
	l.addArray(a, b, b.numbers.Go)
	if l.Err != nil {
		return
	}
	rec, view, seats := &l.file.Index[a.record], b.view(at), l.seatsOf(id)
	if view.Len > 0 && view.Origin == nil { // it has been described, and waits for its memory
		l.Fail(fault.ErrFormat, "it is stored twice, and shares no memory with itself")
		return
	}
	if !view.IsZero() {
		l.checkFit(rec, view)
	}
	switch {
	case len(seats) > 0:
		l.seatView(a, view, &piece{Member: share.Member{Elem: b.numbers}, object: id, memory: live}, seats[0])
	case !view.IsZero():
		a.fill(view, live)
		l.claimView(view, id, nil)
	case l.memory == private:
		l.describeNew(a, view, b.numbers)
	default:
		l.describeNew(a, new(mem.Desc), b.numbers)
		l.setView(a, view, l.memory)
	}
}

// fill has an array loaded into a view that has its memory.
func (a *array) fill(view *mem.Desc, m memory) {
	a.view, a.memory = view, m
	if view.Repeats() {
		a.memory = shared
	}
}

// claimView notes the memory of a view. It keeps slices and pointers out of that if it is
// sure to stay there, and has no gaps that they could lie in.
func (l *loader) claimView(view *mem.Desc, object int, p *piece) {
	if view.Len == 0 {
		return
	}
	if c := (claim{share.View(view), object, p}); p == nil && !c.region.HasGaps() {
		l.take(c)
	} else {
		l.claims = push(l.claims, c)
	}
}

// seatView enters a view in its block, and has it loaded wherever that puts it.
func (l *loader) seatView(a *array, view *mem.Desc, p *piece, seat container.Seat) {
	if !view.IsZero() {
		p.View, p.Fixed = new(*view), true
		l.claimView(p.View, p.object, p)
	}
	rec := &l.file.Index[a.record]
	saved, known := savedView(rec, p.Elem)
	p.Saved, p.lost, p.changed = &saved, !known, !known
	l.seat(p, seat, rec.MemorySize())
	inPlace, slot := p.View, l.memory
	a.piece = p
	l.placed = append(l.placed, func() {
		if p.View == nil {
			l.describeNew(a, new(mem.Desc), p.Elem)
		} else {
			a.fill(p.View, p.memory)
		}
		if a.view != inPlace {
			l.setView(a, view, slot)
		}
	})
}

// setView makes a View the one that an array is loaded into.
func (l *loader) setView(a *array, view *mem.Desc, slot memory) {
	if slot == private {
		*view = *a.view
		a.view = view
	} else {
		l.later(func() { *view = *a.view })
	}
}

func (l *loader) seatsOf(object int) []container.Seat {
	if outlined := l.outline.Of(object); outlined != nil {
		return outlined.Seats
	}
	return nil
}

// describeNew has an array loaded into a new view, which is allocated as it is read.
func (l *loader) describeNew(a *array, view *mem.Desc, elem *mem.Type) {
	a.view, a.memory, a.unallocated = view, private, true
	rec := &l.file.Index[a.record]
	if l.spend(mem.Mul(rec.Len, elem.Size)) {
		l.Check(rec.Fresh(view, elem))
		l.spend(view.Span() - view.Bytes() + len(view.Label) + bookkeeping)
	}
	if l.Err != nil && !l.named {
		l.Err, l.named = container.In(l.NameOfRecord(a.record), l.Err), true
	}
}

// checkFit accepts a view with the stored extents, whose elements overlap only if they
// were saved so.
func (l *loader) checkFit(rec *container.Record, view *mem.Desc) {
	l.Check(rec.Fits(view))
	if l.Err == nil && view.MayRepeat {
		saved, known := savedView(rec, view.Elem)
		l.Check(record.CheckOverlap(view, &saved, known))
	}
}

// savedView describes a view as it lay, without memory, in elements of today's size.
// If that is not known, it has no gaps.
func savedView(rec *container.Record, elem *mem.Type) (saved mem.Desc, known bool) {
	exact, err := rec.Original(&saved, elem)
	if exact || err != nil {
		return saved, exact
	}
	was, oldSize := rec.Shape(elem), max(rec.MemorySize(), 1)
	pitches := was.Pitches()
	for axis, pitch := range pitches {
		if pitch%oldSize != 0 || mem.Mul(mem.Abs(pitch)/oldSize, elem.Size) < 0 {
			return saved, false
		}
		pitches[axis] = pitch / oldSize * elem.Size
	}
	known = saved.SetPitches(pitches) == nil
	saved.Layout = mem.Derived
	return saved, known
}

// dynamic loads a Dynamic, whose chunks stay where they are.
func (l *loader) dynamic(b *binding, at address) {
	chunk, limit := l.Growth()
	id, a := l.NextObject(), &array{record: l.NextRecord()}
	l.addArray(a, b, b.numbers.Go)
	if l.Err != nil {
		return
	}
	rec, old := &l.file.Index[a.record], b.chunks(at)
	regrowth, err := rec.Regrow(old, b.numbers, record.Growth{Chunk: chunk, Limit: limit})
	l.Check(err)
	if !l.spend(regrowth.Memory) {
		return
	}
	kept := regrowth.Kept()
	a.regrowth, a.memory = &regrowth, private
	if kept.Len > 0 {
		a.memory = live
	}
	pieces := l.seatChunks(a, id, b.numbers)
	for i, region := range chunkRegions(kept) {
		l.claims = append(l.claims, claim{region, id, pieces[i]})
	}
	l.later(func() { regrowth.Commit(old) })
}

// seatChunks enters the chunks of a Dynamic in their blocks, and returns them by number.
func (l *loader) seatChunks(a *array, object int, elem *mem.Type) map[int]*piece {
	pieces, kept := map[int]*piece{}, a.regrowth.Kept().Chunks
	chunks, length, same := a.regrowth.Chunks()
	for _, seat := range l.seatsOf(object) {
		i := l.Shared[seat.Block][seat.Member].Chunk
		if i >= chunks {
			l.Fail(fault.ErrFormat, "a shared block has a chunk that is not stored")
			break
		}
		p := &piece{Member: share.Member{Elem: elem, Len: length}, object: object, lost: !same, changed: !same}
		if same && i < len(kept) {
			p.Start, p.Fixed = kept[i], true
		}
		pieces[i] = p
		l.seat(p, seat, l.file.Index[a.record].MemorySize())
		l.placed = append(l.placed, func() {
			if p.group != 0 && l.justify() {
				a.memory = shared
				a.regrowth.Move(i, p.Start)
			}
		})
	}
	return pieces
}

// numberArray loads a Go array that has a record.
func (l *loader) numberArray(b *binding, at address) {
	l.Bytes(1)
	record, n := l.nextList()
	if n != b.len {
		l.Fail(fault.ErrFormat, "its record is not a list of %d elements", b.len)
	}
	l.addArray(&array{record: record, start: at}, b, b.plan.elem.typ)
}

// nextList returns the next record, which must have rank 1, and its length.
func (l *loader) nextList() (record, n int) {
	record = l.NextRecord()
	if record >= 0 && l.file.Index[record].Rank() != 1 {
		l.Fail(fault.ErrFormat, "its record is not a list")
	}
	if l.Err != nil {
		return record, 0
	}
	return record, l.file.Index[record].Len
}

// numbersOfView loads a Go array from a view with its extents, or a number from one of rank 0.
func (l *loader) numbersOfView(b *binding, at address) {
	start := l.Position
	l.Skip(b.stored, 0)
	end := l.Position
	l.Position = start
	if l.Types[b.stored].Kind == container.Pointer && l.follow() < 0 {
		l.Fail(fault.ErrExtents, "a nil view is stored, which cannot fill a %s", b.name)
	}
	number := l.NextRecord()
	l.Position = end
	if l.Err != nil {
		return
	}
	rec, elem := &l.file.Index[number], b.typ
	var extents []int
	for ; len(extents) < rec.Rank() && elem.Kind() == reflect.Array; elem = elem.Elem() {
		extents = append(extents, elem.Len())
	}
	if rec.IsZeroView() || !slices.Equal(extents, rec.Extents()) {
		l.Fail(fault.ErrExtents, "a view with extents %s is stored, which cannot fill a %s", mem.List(rec.Extents()), b.name)
		return
	}
	view := &mem.Desc{Elem: mem.TypeOf(elem)}
	l.Check(view.SetExtents(extents))
	*view = view.Dense(mem.OrderOf(mem.Right, view.Rank))
	view.Origin = at
	l.addArray(&array{record: number, view: view}, b, elem)
}
