package container

import (
	"github.com/strided/strided/internal/format/pipeline"
	"github.com/strided/strided/internal/mem"
)

// ReadWindow reads what picks select of a record, from the blocks that hold it. The
// target numbers the selected elements in the record's order of axes. serial is as
// in Pass.
func (r *Reader) ReadWindow(record int, picks *[mem.MaxRank]mem.Pick, target Target, serial bool) error {
	window, _ := r.window(record)
	var p parts
	p.add(record, pipeline.PartFor(window.Select(picks, r.Index[record].Order()), target))
	return r.gather(p, serial, &Meter{})
}

// parts is parts of records that have one host.
type parts struct {
	list    []pipeline.Part
	records []int
}

func (p *parts) add(record int, part pipeline.Part) {
	p.list = append(p.list, part)
	p.records = append(p.records, record)
}

func (r *Reader) gather(p parts, serial bool, meter *Meter) error {
	i, isExcerpt := r.HostOf(p.records[0])
	host := &r.Index[i]
	g := pipeline.Gatherer{
		Cut:   host.Cut(),
		Parts: p.list,
		Fetch: func(room *pipeline.Room, _, k int) ([]byte, error) {
			elements, _, err := r.block(room, host, k)
			return elements, err
		},
		Serial:   serial,
		Explain:  func(part int, err error) error { return r.inRecord(p.records[part], err) },
		Progress: meter.Add,
	}
	// Small excerpts are often read one by one, and neighbours lie in one block. So the
	// Reader keeps the last, which only one caller at a time has.
	if first, end := g.Blocks(); isExcerpt && (serial || end-first <= 2) {
		held := r.recent.Swap(nil)
		if held == nil {
			held = new(heldBlock)
		}
		defer r.recent.Store(held)
		g.Serial = true
		g.Fetch = func(_ *pipeline.Room, _, k int) ([]byte, error) {
			err := held.load(r, host, k)
			return held.elements, err
		}
	}
	return g.Run()
}

// heldBlock is the verified block that was loaded last.
type heldBlock struct {
	room     pipeline.Room
	record   *Record // nil if there is none
	k        int
	elements []byte
}

func (h *heldBlock) load(r *Reader, rec *Record, k int) (err error) {
	if h.record == rec && h.k == k {
		return nil
	}
	h.record = nil
	if h.elements, _, err = r.block(&h.room, rec, k); err != nil {
		return err
	}
	h.record, h.k = rec, k
	return nil
}
