package container

import (
	"math"

	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/par"
)

// ReadWindow reads what picks select of a record, from the blocks that hold it. The
// target numbers the selected elements in the record's order of axes. serial is as
// in Pass.
func (r *Reader) ReadWindow(record int, picks *[mem.MaxRank]mem.Pick, target Target, serial bool) error {
	window, _ := r.window(record)
	window = window.Select(picks, r.Index[record].Order())
	return r.gather([]part{{record, window, target.receiver()}}, serial, &Meter{})
}

// part is some elements of a record, and what takes them.
type part struct {
	record  int
	window  flat.Window                             // on the record's host
	receive func(elements []byte, lo, hi int) error // nil if it is enough to verify the blocks
}

func (t Target) receiver() func(elements []byte, lo, hi int) error {
	if t.Array.Recoder == nil || !t.Write && !t.Array.Fallible() {
		return nil
	}
	return t.receive
}

// gather reads each block that some parts of one host need, once, and deals it out.
func (r *Reader) gather(parts []part, serial bool, meter *Meter) error {
	i, isExcerpt := r.HostOf(parts[0].record)
	host := &r.Index[i]
	first, end, bytes := math.MaxInt, 0, int64(0)
	for p := range parts {
		if lo, hi := parts[p].window.Bounds(); lo < hi {
			first = min(first, lo/flat.BlockLen(host.ElemSize()))
			end = max(end, mem.CeilDiv(hi, flat.BlockLen(host.ElemSize())))
			bytes += int64(parts[p].window.Len() * host.ElemSize())
		}
	}
	blocks := max(end-first, 0)
	return par.Each(blocks, threads(serial), func(_, n int) error {
		held := r.borrowBlock(isExcerpt)
		defer r.keepBlock(held)
		if err := held.deal(i, first+n, parts); err != nil {
			return err
		}
		return meter.Add((bytes + int64(n)) / int64(blocks)) // these shares add up to bytes
	})
}

// heldBlock is a verified block. A Reader keeps the last one, since small excerpts
// are often read one by one, and neighbours lie in one block.
type heldBlock struct {
	blockReader
	record, k int
	elements  []byte // nil if there is no block
}

// borrowBlock returns a heldBlock for the caller alone, which is empty unless reuse is set.
func (r *Reader) borrowBlock(reuse bool) *heldBlock {
	held := r.recent.Swap(nil)
	if held == nil {
		return &heldBlock{blockReader: r.newBlockReader()}
	}
	if !reuse {
		held.elements = nil
	}
	return held
}

func (r *Reader) keepBlock(held *heldBlock) {
	if older := r.recent.Swap(held); older != nil {
		older.release()
	}
}

// deal gives each part what it has in block k of its host.
func (h *heldBlock) deal(host, k int, parts []part) error {
	lo, hi := h.Index[host].Block(k)
	for i := range parts {
		p := &parts[i]
		if !p.window.Needs(lo, hi) {
			continue
		}
		err := h.load(host, k)
		if err == nil && p.receive != nil {
			err = p.window.Each(h.elements, lo, hi, p.receive)
		}
		if err != nil {
			return h.inRecord(p.record, err)
		}
	}
	return nil
}

func (h *heldBlock) load(record, k int) error {
	if h.elements != nil && h.record == record && h.k == k {
		return nil
	}
	h.elements = nil
	elements, _, err := h.block(&h.Index[record], k, nil)
	if err != nil {
		return err
	}
	h.record, h.k = record, k
	h.elements = elements
	return nil
}
