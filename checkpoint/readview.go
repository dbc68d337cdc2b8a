package checkpoint

import (
	"errors"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
)

// ReadView returns an array, or the part that selectors pick as in
// [strided.View.Slice], in new memory. It reads and verifies only the blocks that it
// needs. A part has the stored axis order and no gaps. T may be any type that holds
// every value of the stored one. An unknown name gives an error that wraps
// fs.ErrNotExist.
func ReadView[T any](f *File, name string, s ...strided.Selector) (*strided.View[T], error) {
	v := new(strided.View[T])
	if err := ReadInto(v, f, name, s...); err != nil {
		return nil, err
	}
	return v, nil
}

// ReadInto is [ReadView] into an existing view of any layout, which must have the
// extents of the array or part. A zero dst is allocated. Fields that a checkpoint
// skips keep their values. Elements of dst may overlap only as the stored ones did.
//
// The blocks are verified first and so read twice. After an error dst is unchanged,
// unless the second reading fails.
func ReadInto[T any](dst *strided.View[T], f *File, name string, s ...strided.Selector) error {
	return describe("read", f.file.Name(), f.readInto(mem.DescOf(dst), mem.TypeFor[T](), name, mem.Selectors(s)))
}

func (f *File) readInto(dst *mem.Desc, elem *mem.Type, name string, selectors []mem.Selector) error {
	if dst == nil {
		return errors.New("the destination is nil")
	}
	n, found := f.directory.Find(name)
	if !found {
		return noEntry(name)
	}
	e := &f.directory.Entries[n]
	if e.Record < 0 {
		return fault.New(fault.ErrType, "%s, a %s, holds no array", container.Describe(name), e.TypeName())
	}
	part, err := selectFrom(f.reader, e.Record, elem, selectors)
	if err != nil {
		return container.In(name, err)
	}
	if !dst.IsZero() {
		if err := part.fits(dst); err != nil {
			return container.In(name, err)
		}
		return part.overwrite(dst)
	}
	fresh, err := part.allocate()
	if err != nil {
		return container.In(name, err)
	}
	if err := part.read(fresh, true); err != nil {
		return err
	}
	*dst = *fresh
	return nil
}

// arrayPart is all of a record or a part of it, as elements of a Go type.
type arrayPart struct {
	reader  *container.Reader
	record  int
	recoder *flat.Recoder
	picks   *[mem.MaxRank]mem.Pick // nil for all
	// saved describes what is selected of the view that was saved, without memory.
	saved mem.Desc
	exact bool      // its pitches are those that it had
	order mem.Order // of its axes in the file
}

func selectFrom(reader *container.Reader, i int, elem *mem.Type, selectors []mem.Selector) (_ *arrayPart, err error) {
	rec := &reader.Index[i]
	p := &arrayPart{reader: reader, record: i, order: rec.Order()}
	if p.recoder, err = elementRecoder(reader, rec, elem.Go, flat.Rules{}); err != nil {
		return nil, err
	}
	if p.exact, err = rec.Original(&p.saved, elem); err != nil || len(selectors) == 0 {
		return p, err
	}
	p.picks = new([mem.MaxRank]mem.Pick)
	if err := p.saved.Resolve(p.picks, selectors); err != nil {
		return nil, err
	}
	picks := *p.picks
	for axis := range picks {
		picks[axis].First = 0 // there is no origin to move
	}
	p.saved.Select(picks[:rec.Rank()])
	p.order = withoutDropped(p.order, picks[:rec.Rank()])
	return p, nil
}

// withoutDropped returns the order of the axes that picks keep, under their new numbers.
func withoutDropped(order mem.Order, picks []mem.Pick) mem.Order {
	var numbers, rest mem.Order
	kept := uint8(0)
	for axis, pick := range picks {
		if !pick.Drop {
			numbers[axis] = kept
			kept++
		}
	}
	next := 0
	for _, axis := range order[:len(picks)] {
		if !picks[axis].Drop {
			rest[next] = numbers[axis]
			next++
		}
	}
	return rest
}

// fits returns an error unless the part can fill a view.
func (p *arrayPart) fits(view *mem.Desc) error {
	if p.picks == nil {
		if err := p.reader.Index[p.record].Fits(view); err != nil {
			return err
		}
	} else if !p.saved.SameExtents(view) {
		return fault.New(fault.ErrExtents, "extents %s are selected, which cannot fill %s", mem.List(p.saved.Extents()), view.Describe())
	}
	return record.CheckOverlap(view, &p.saved, p.exact)
}

func (p *arrayPart) overwrite(view *mem.Desc) error {
	if err := p.read(view, false); err != nil {
		return err
	}
	return p.read(view, true)
}

// allocate returns a view for the part.
func (p *arrayPart) allocate() (*mem.Desc, error) {
	budget := gather(nil).budget()
	if err := budget.Spend(p.saved.Bytes()); err != nil {
		return nil, err
	}
	view := new(mem.Desc)
	if p.picks != nil {
		*view = p.saved.Dense(p.order)
	} else if err := p.reader.Index[p.record].Fresh(view, p.saved.Elem); err != nil {
		return nil, err
	}
	if err := budget.Spend(view.Span() - view.Bytes()); err != nil {
		return nil, err
	}
	record.Allocate(view, p.recoder)
	return view, nil
}

// read verifies the part, and writes it to the view if asked to.
func (p *arrayPart) read(view *mem.Desc, write bool) error {
	target := container.Target{Array: flat.OfView(view, p.order, p.recoder), Write: write}
	serial := write && view.Repeats()
	if p.picks != nil {
		return p.reader.ReadWindow(p.record, p.picks, target, serial)
	}
	pass := container.Pass{Meter: &container.Meter{}, Serial: serial, Target: func(int) container.Target { return target }}
	return p.reader.Read(p.record, p.record+1, pass)
}
