package checkpoint

import (
	"fmt"
	"io/fs"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
)

// ReadView returns an array, or the part that selectors pick as in
// [strided.View.Slice], in new memory. It reads and verifies only the blocks that it
// needs. A part has the stored axis order and no gaps. An unknown name gives an
// error that wraps fs.ErrNotExist.
func ReadView[T any](f *File, name string, s ...strided.Selector) (*strided.View[T], error) {
	v := new(strided.View[T])
	if err := f.readView(mem.DescOf(v), mem.TypeFor[T](), name, mem.Selectors(s)); err != nil {
		return nil, describe("read", f.file.Name(), err)
	}
	return v, nil
}

func (f *File) readView(view *mem.Desc, elem *mem.Type, name string, selectors []mem.Selector) error {
	n, found := f.directory.Find(name)
	if !found {
		return fmt.Errorf("it has no entry %q: %w", name, fs.ErrNotExist)
	}
	e := &f.directory.Entries[n]
	if e.Record < 0 {
		return fault.New(fault.ErrType, "%s, a %s, holds no array", container.Describe(name), e.TypeName())
	}
	rec := &f.reader.Index[e.Record]
	recoder, err := elementRecoder(f.reader, rec, elem.Go, flat.Rules{})
	if err != nil {
		return container.In(name, err)
	}
	if err := rec.Fresh(view, elem); err != nil {
		return err
	}
	budget := gather(nil).budget()
	if len(selectors) == 0 {
		if err := budget.Spend(view.Span()); err != nil {
			return err
		}
		record.Allocate(view, recoder)
		return f.reader.ReadInto(e.Record, flat.OfView(view, rec.Order(), recoder), &container.Meter{})
	}
	var picks [mem.MaxRank]mem.Pick
	if err := view.Resolve(&picks, selectors); err != nil {
		return container.In(name, err)
	}
	var counts [mem.MaxRank]int
	for axis, pick := range picks[:view.Rank] {
		counts[axis] = pick.Count
	}
	if err := view.SetExtents(counts[:view.Rank]); err != nil {
		return err
	}
	if err := budget.Spend(view.Bytes()); err != nil {
		return err
	}
	*view = view.Dense(rec.Order())
	view.Allocate()
	target := container.Target{Array: flat.OfRun(view.Origin, recoder), Write: true}
	var all [mem.MaxRank]mem.Pick
	for axis, pick := range picks[:view.Rank] {
		all[axis] = mem.Pick{Count: pick.Count, Step: 1, Drop: pick.Drop}
	}
	view.Select(all[:view.Rank])
	return f.reader.ReadWindow(e.Record, &picks, target, false)
}
