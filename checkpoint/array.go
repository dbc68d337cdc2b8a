package checkpoint

import (
	"unsafe"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
)

// array is where a record will be loaded.
type array struct {
	recoder  *flat.Recoder // nil if it is dropped
	view     *mem.Desc
	regrowth *record.Regrowth
	bytes    int // of a new view, unless it shares them
	object   int32
	when     moment
	rebuilt  bool // the View gets a new Desc
}

// moment is when an array is filled.
type moment uint8

const (
	first  moment = iota // as it is verified, since its memory is new
	during               // as the values are applied, since only then is its place known
	after                // those
	alone                // after those, and apart from others, whose memory it shares
)

// nextArray starts the survey of a record. It returns nil at an error.
func (l *loader) nextArray(b *binding, id int) (*array, *container.Record) {
	i := l.NextRecord()
	if id == len(l.objects) {
		l.addObject()
	}
	if l.Err != nil {
		return nil, nil
	}
	a, rec := &l.arrays[i], &l.file.Index[i]
	if !l.applying {
		var err error
		if a.recoder, err = elementRecoder(l.file, rec, b.numbers.Go, l.fieldRules); err != nil {
			l.Err = err
			return nil, nil
		}
		if a.object = int32(id); id >= 0 {
			l.objects[id].binding, l.objects[id].record = b, int32(i)
		}
	}
	return a, rec
}

func (l *loader) view(b *binding, at unsafe.Pointer) {
	l.Bytes(1)
	id := l.NextObject()
	a, rec := l.nextArray(b, id)
	switch old := (*mem.Desc)(at); {
	case a == nil:
	case l.applying:
		if a.rebuilt && old != a.view {
			*old = *a.view
		}
	case old == nil || old.IsZero():
		a.view, a.rebuilt = new(mem.Desc), true
		l.spend(int(unsafe.Sizeof(*a.view)))
		l.fail(rec.Fresh(a.view, b.numbers))
		a.bytes = mem.Add(a.view.Span(), len(a.view.Label))
	default:
		if a.view, a.when = old, after; l.reused(at) {
			a.view = new(*old)
		}
		l.objects[id].inPlace = true
		if l.misfits(rec.Fits(old)); l.misfit == nil && old.Len > 0 {
			l.regions = push(l.regions, viewRegion(id, a.view))
			l.checkRepeats(a, rec)
		}
	}
}

// checkRepeats accepts a view whose elements overlap only if it was saved so.
func (l *loader) checkRepeats(a *array, rec *container.Record) {
	if !a.view.Repeats() {
		return
	}
	var saved mem.Desc
	if exact, err := rec.Original(&saved, a.view.Elem); err != nil || !exact || !sameOverlap(&saved, a.view) {
		l.misfits(fault.New(fault.ErrExtents, "the elements of the %s overlap each other, and the stored ones did not in that way", a.view.Describe()))
	}
	a.when = alone
}

// sameOverlap reports whether view repeats no element where saved did not.
func sameOverlap(saved, view *mem.Desc) bool {
	rest := *view
	for axis, pitch := range view.Pitches() {
		if pitch == 0 && saved.Pitch[axis] == 0 {
			rest.Narrow(axis, 0, 1)
		}
	}
	return saved.Pitch == view.Pitch || !rest.Repeats()
}

func (l *loader) dynamic(b *binding, at unsafe.Pointer) {
	chunk, limit := l.Growth()
	id := l.NextObject()
	a, rec := l.nextArray(b, id)
	if a == nil {
		return
	}
	old := (*mem.Chunked)(at)
	if l.applying {
		a.regrowth.Commit(old)
		return
	}
	if old == nil {
		old = new(mem.Chunked)
	}
	regrowth, err := rec.Regrow(old, b.numbers, record.Growth{Chunk: chunk, Limit: limit})
	a.regrowth = &regrowth
	if l.fail(err); l.spend(regrowth.Memory) && regrowth.Kept().Len > 0 {
		a.when, l.objects[id].inPlace = after, true
		l.regions = appendChunkRegions(l.regions, id, regrowth.Kept())
	}
}

func (l *loader) numberSlice(b *binding, id int, old sliceHeader) {
	a, rec := l.nextArray(b, id)
	if a == nil || l.applying || !l.isList(rec, rec.Len) {
		return
	}
	if l.settle(b, id, old, rec.Len); l.objects[id].inPlace {
		a.when = after
	}
}

func (l *loader) numberArray(b *binding, at unsafe.Pointer) {
	l.Bytes(1)
	a, rec := l.nextArray(b, -1)
	if a == nil || !l.isList(rec, b.len) {
		return
	}
	if a.when = during; l.applying {
		l.fail(l.file.ReadInto(l.Position.Records-1, flat.OfRun(at, a.recoder), l.progressed))
	}
}

func (l *loader) isList(rec *container.Record, n int) bool {
	if rec.Rank() != 1 || rec.Len != n {
		l.Fail(fault.ErrFormat, "its record is not a list of %d elements", n)
	}
	return l.Err == nil
}

// target returns where a record's elements go, once their memory is there.
func (l *loader) target(i int) flat.Array {
	switch a := &l.arrays[i]; {
	case a.view != nil:
		return flat.OfView(a.view, l.file.Index[i].Order(), a.recoder)
	case a.regrowth != nil:
		return flat.OfChunks(a.regrowth.Reserve(), a.recoder)
	default:
		return flat.OfRun(l.objects[a.object].at, a.recoder)
	}
}

// readFirst allocates the new arrays and reads them, and verifies the others.
func (l *loader) readFirst(blocks []sharedBlock) error {
	if err := l.chargeViews(); err != nil {
		return err
	}
	// A compressed file must prove its arrays before it gets much more than its size.
	doubted := l.budget.Spent/flat.Trust > max(l.file.Size, flat.BlockBytes)
	for i := range l.arrays {
		passes := 1
		if doubted {
			passes++
		}
		if l.arrays[i].when != first {
			passes++
		}
		l.progressed.Total += int64(passes) * int64(l.file.Index[i].Payload())
	}
	if doubted {
		if err := l.file.Verify(l.progressed); err != nil {
			return err
		}
	}
	if err := l.place(blocks); err != nil {
		return err
	}
	return l.file.Read(0, len(l.arrays), container.Pass{Meter: l.progressed, Target: func(i int) container.Target {
		a := &l.arrays[i]
		if a.regrowth != nil {
			a.regrowth.Reserve()
		}
		if a.recoder == nil || a.when != first {
			return container.Target{Array: flat.Array{Recoder: a.recoder}}
		}
		l.allocateArray(a)
		return container.Target{Array: l.target(i), Write: true}
	}})
}

// chargeViews spends the memory of the new views that share none.
func (l *loader) chargeViews() error {
	for i := range l.arrays {
		if a := &l.arrays[i]; a.view != nil && a.when == first {
			if err := l.budget.Spend(a.bytes); err != nil {
				return container.In(l.NameOfRecord(i), err)
			}
		}
	}
	return nil
}

func (l *loader) allocateArray(a *array) {
	switch {
	case a.view != nil:
		record.Allocate(a.view, a.recoder)
	case a.regrowth == nil:
		run := mem.Row(a.recoder.Dst, nil, l.objects[a.object].len)
		record.Allocate(&run, a.recoder)
		l.inherit(int(a.object), run.Origin)
	}
}

// readInPlace fills the arrays whose memory the state had, or that share theirs.
func (l *loader) readInPlace() error {
	pass := container.Pass{
		Meter:  l.progressed,
		Skips:  func(i int) bool { return l.arrays[i].when != after },
		Target: func(i int) container.Target { return container.Target{Array: l.target(i), Write: true} },
	}
	if err := l.file.Read(0, len(l.arrays), pass); err != nil {
		return err
	}
	for i, a := range l.arrays {
		if a.when == alone {
			pass.Skips, pass.Serial = nil, a.view != nil && a.view.Repeats()
			if err := l.file.Read(i, i+1, pass); err != nil {
				return err
			}
		}
	}
	l.progressed.Finish()
	return nil
}
