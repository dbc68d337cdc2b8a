package container

import (
	"cmp"
	"slices"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/format/pipeline"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
)

// HostOf returns the record whose blocks hold a record's elements: another if it is
// an excerpt, and otherwise itself.
func (r *Reader) HostOf(record int) (host int, isExcerpt bool) {
	if e := r.Index[record].excerpt; e != nil {
		return e.Host, true
	}
	return record, false
}

// userOf returns a record that has a name: the given one, or for a pool one of its excerpts.
func (m *Manifest) userOf(record int) int {
	if record >= m.Records-m.Pools {
		if i := slices.IndexFunc(m.Excerpts, func(e Excerpt) bool { return e.Host == record }); i >= 0 {
			return m.Excerpts[i].Record
		}
	}
	return record
}

// checkExcerptList checks what the manifest alone can show.
func (m *Manifest) checkExcerptList() error {
	if m.Version == 1 && (m.Pools > 0 || len(m.Excerpts) > 0) {
		return fault.New(fault.ErrFormat, "a checkpoint of version 1 has no excerpts or pools")
	}
	last := -1
	for _, e := range m.Excerpts {
		if e.Record <= last || e.Record >= m.Records-m.Pools || e.Host < 0 || e.Host >= m.Records {
			return fault.New(fault.ErrFormat, "the manifest cannot list record %d as an excerpt of record %d", e.Record, e.Host)
		}
		last = e.Record
	}
	return nil
}

// checkExcerpt compares an excerpt with its host, once all headers are read.
func (r *Reader) checkExcerpt(i int) error {
	rec := &r.Index[i]
	host := &r.Index[rec.excerpt.Host]
	switch _, inside := r.window(i); {
	case rec.Compression() != 0:
		return fault.New(fault.ErrFormat, "an excerpt has no blocks to compress")
	case host.excerpt != nil:
		return fault.New(fault.ErrFormat, "the host of an excerpt is an excerpt itself")
	case !rec.SameType(host.Header):
		return fault.New(fault.ErrFormat, "an excerpt and its host have different types of elements")
	case !inside:
		return fault.New(fault.ErrFormat, "an excerpt with extents %s does not lie within the %d elements of its host", mem.List(rec.Extents()), host.Len)
	}
	return nil
}

// window returns where a record's elements lie among those of its host. Open has
// made sure that they are inside.
func (r *Reader) window(i int) (w flat.Window, inside bool) {
	rec := &r.Index[i]
	switch e := rec.excerpt; {
	case rec.IsZeroView():
		return flat.Whole([]int{0}, mem.Order{}), true
	case e != nil:
		return flat.NewWindow(e.First, rec.Extents(), e.Steps, rec.Order(), r.Index[e.Host].Len)
	}
	return flat.Whole(rec.Extents(), rec.Order()), true
}

// readExcerpts is Read for excerpts. Those that lie near each other in one host are
// read together, so that a block serves all of them.
func (r *Reader) readExcerpts(excerpts []int, pass Pass) error {
	const together = 4096
	slices.SortFunc(excerpts, func(i, j int) int {
		a, b := r.Index[i].excerpt, r.Index[j].excerpt
		return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.First, b.First), cmp.Compare(i, j))
	})
	for len(excerpts) > 0 {
		host, _ := r.HostOf(excerpts[0])
		n := 1
		for n < min(len(excerpts), together) && r.Index[excerpts[n]].excerpt.Host == host {
			n++
		}
		if err := r.readNeighbours(excerpts[:n], pass); err != nil {
			return err
		}
		excerpts = excerpts[n:]
	}
	return nil
}

// readNeighbours is Read for excerpts of one host.
func (r *Reader) readNeighbours(excerpts []int, pass Pass) error {
	var p parts
	unread := int64(0)
	for _, i := range excerpts {
		if target := pass.Target(i); target.Array.Recoder != nil {
			window, _ := r.window(i)
			p.add(i, pipeline.PartFor(window, target))
		} else {
			unread += int64(r.Index[i].Payload())
		}
	}
	if err := pass.Meter.Add(unread); err != nil || len(p.list) == 0 {
		return err
	}
	return r.gatherExcerpts(p, pass.Serial, pass.Meter)
}

// collect fills stored with elements lo to hi of an excerpt.
func (r *Reader) collect(stored []byte, i, lo, hi int) error {
	size := r.Index[i].ElemSize()
	window, _ := r.window(i)
	var p parts
	for lo < hi {
		picks, n := flat.NextBox(window.Extents(), lo, hi)
		box := stored[:n*size]
		receive := func(elements []byte, from, _ int) error {
			copy(box[from*size:], elements)
			return nil
		}
		p.add(i, pipeline.Part{Window: window.Select(&picks, mem.OrderOf(mem.Right, mem.MaxRank)), Receive: receive})
		stored = stored[len(box):]
		lo += n
	}
	return r.gatherExcerpts(p, true, &Meter{})
}

// gatherExcerpts is gather for excerpts that are read whole. Like any other record,
// they must not be a mix of two saves, which only the trailer of their host can tell.
func (r *Reader) gatherExcerpts(p parts, serial bool, meter *Meter) error {
	if err := r.gather(p, serial, meter); err != nil {
		return err
	}
	host, _ := r.HostOf(p.records[0])
	return r.inRecord(p.records[0], r.checkWhole(host))
}

// checkWhole checks a record's trailer from the checksums of its blocks alone.
func (r *Reader) checkWhole(i int) error {
	rec := &r.Index[i]
	if _, checked := r.whole.Load(i); checked || rec.Blocks() <= 1 {
		return nil
	}
	sums, stored := make([]uint32, rec.Blocks()), make([]byte, record.SumBytes)
	for k := range sums {
		offset, size := rec.span(k)
		if err := r.readAt(stored, offset+int64(size)); err != nil {
			return err
		}
		sums[k] = le.Uint32(stored)
	}
	if err := r.checkTrailer(rec, sums); err != nil {
		return err
	}
	r.whole.Store(i, nil)
	return nil
}
