package container

import (
	"sync"

	"github.com/strided/strided/internal/flat"
	"github.com/strided/strided/internal/par"
	"github.com/strided/strided/internal/record"
)

// Pass is one reading of some records.
type Pass struct {
	Meter  *Meter                // counts their payloads
	Skips  func(record int) bool // may be nil
	Serial bool                  // an array's own elements overlap, so one thread must write them
	// Target is called once for each record, from any thread.
	Target func(record int) Target
}

// Target says what to do with a record once it is verified.
type Target struct {
	Array flat.Array // with a Recoder, if its numbers must fit a Go type
	Write bool       // to the array, which may then hold any bytes after an error
}

// span returns where block k's stored bytes lie. Its checksum follows them.
func (r *Record) span(k int) (offset int64, size int) {
	if r.blocks != nil {
		return r.blocks[k] + lengthBytes, int(r.blocks[k+1]-r.blocks[k]) - lengthBytes - record.SumBytes
	}
	within, size := r.BlockSpan(k)
	return r.body + int64(within), size
}

// Verify reads and checks every block.
func (r *Reader) Verify(meter *Meter) error {
	return r.Read(0, len(r.Index), Pass{Meter: meter, Target: func(int) Target { return Target{} }})
}

// ReadInto reads one record into an array.
func (r *Reader) ReadInto(i int, array flat.Array, meter *Meter) error {
	return r.Read(i, i+1, Pass{Meter: meter, Target: func(int) Target { return Target{array, true} }})
}

// Read reads a range of records, from several threads. The arrays that are written
// must not overlap each other.
func (r *Reader) Read(first, end int, pass Pass) error {
	var pieces []piece
	large, inRun := map[int]func() Target{}, false
	for i := first; i < end; i++ {
		switch rec := &r.Index[i]; {
		case pass.Skips != nil && pass.Skips(i):
			inRun = false
		case rec.Payload() <= smallBytes:
			pieces, inRun = addSmall(pieces, i, int(rec.Stored()), inRun), true
		default:
			for k := range rec.Blocks() {
				pieces = append(pieces, piece{first: i, end: i + 1, block: k})
			}
			large[i], inRun = sync.OnceValue(func() Target { return pass.Target(i) }), false
		}
	}
	workers, sums := threads(), make([]uint32, len(pieces))
	if pass.Serial {
		workers = 1
	}
	err := par.Each(len(pieces), workers, func(_, n int) (err error) {
		b := r.newBlockReader()
		defer b.release()
		if target := large[pieces[n].first]; target != nil {
			sums[n], err = b.readLarge(pieces[n], target(), pass.Meter)
			return err
		}
		return b.readRun(pieces[n], pass.Target, pass.Meter)
	})
	if err != nil {
		return err
	}
	for n, p := range pieces {
		if rec := &r.Index[p.first]; p.block == 0 && rec.Blocks() > 1 {
			if err := r.checkTrailer(rec, sums[n:n+rec.Blocks()]); err != nil {
				return In(r.NameOfRecord(p.first), err)
			}
		}
	}
	return nil
}

func (r *Reader) checkTrailer(rec *Record, sums []uint32) error {
	chain, stored := record.Chain(rec.Sum()), make([]byte, record.SumBytes)
	for _, sum := range sums {
		chain.Add(sum)
	}
	if err := r.readAt(stored, rec.end-record.SumBytes); err != nil {
		return err
	}
	return chain.Check(stored)
}

type blockReader struct {
	*Reader
	stored, plain *flat.Buffer
}

func (r *Reader) newBlockReader() blockReader {
	return blockReader{r, flat.GetBuffer(), flat.GetBuffer()}
}

func (b blockReader) release() {
	b.stored.Release()
	b.plain.Release()
}

// readRun reads several small records with one call.
func (b blockReader) readRun(p piece, target func(int) Target, meter *Meter) error {
	start, payload := b.Index[p.first].body, 0
	data := b.stored.Hold(int(b.Index[p.end-1].end - start))
	if err := b.readAt(data, start); err != nil {
		return In(b.NameOfRecord(p.first), err)
	}
	for i := p.first; i < p.end; i++ {
		rec, t := &b.Index[i], target(i)
		if payload += rec.Payload(); rec.Len == 0 {
			continue
		}
		offset, size := rec.span(0)
		block := data[offset-start:]
		plain, err := b.open(rec, 0, block[:size], block[size:])
		if err == nil {
			err = t.receive(plain, 0, rec.Len)
		}
		if err != nil {
			return In(b.NameOfRecord(i), err)
		}
	}
	return meter.Add(int64(payload))
}

// readLarge reads one block, if it can straight into its array, and returns its checksum.
func (b blockReader) readLarge(p piece, t Target, meter *Meter) (uint32, error) {
	rec := &b.Index[p.first]
	lo, hi := rec.Block(p.block)
	var direct []byte
	if t.Write {
		direct = t.Array.Direct(lo, hi)
	}
	plain, sum, err := b.block(rec, p.block, direct)
	if err == nil && (direct == nil || &plain[0] != &direct[0]) {
		err = t.receive(plain, lo, hi)
	}
	if err != nil {
		return 0, In(b.NameOfRecord(p.first), err)
	}
	return sum, meter.Add(int64(len(plain)))
}

// block returns the checked elements of a block, in a buffer or else in direct.
func (b blockReader) block(rec *Record, k int, direct []byte) (plain []byte, sum uint32, err error) {
	offset, size := rec.span(k)
	var stored, after []byte
	if len(direct) == size && size > 0 {
		stored, after = direct, b.stored.Hold(record.SumBytes)
		if err = b.readAt(stored, offset); err == nil {
			err = b.readAt(after, offset+int64(size))
		}
	} else {
		both := b.stored.Hold(size + record.SumBytes)
		stored, after, err = both[:size], both[size:], b.readAt(both, offset)
	}
	if err != nil {
		return nil, 0, err
	}
	plain, err = b.open(rec, k, stored, after)
	return plain, le.Uint32(after), err
}

// open checks a block, and decompresses it if need be.
func (b blockReader) open(rec *Record, k int, stored, sum []byte) ([]byte, error) {
	if err := rec.CheckBlock(k, stored, sum); err != nil || rec.blocks == nil {
		return stored, err
	}
	_, size := rec.BlockSpan(k)
	if size == len(stored) {
		return stored, nil
	}
	plain := b.plain.Hold(size)
	return plain, decompress(plain, stored, rec.Compression())
}

func (t *Target) receive(plain []byte, lo, hi int) error {
	if t.Array.Recoder == nil {
		return nil
	}
	if err := t.Array.Check(plain); err != nil || !t.Write {
		return err
	}
	t.Array.Unpack(plain, lo, hi)
	return nil
}

// ReadWindow fills a window on a record from the blocks that it needs.
func (r *Reader) ReadWindow(record int, w *flat.Window) error {
	rec := &r.Index[record]
	return par.Each(rec.Blocks(), threads(), func(_, k int) error {
		lo, hi := rec.Block(k)
		if !w.Needs(lo, hi) {
			return nil
		}
		b := r.newBlockReader()
		defer b.release()
		plain, _, err := b.block(rec, k, nil)
		if err == nil {
			err = w.Take(plain, lo, hi)
		}
		if err != nil {
			return In(r.NameOfRecord(record), err)
		}
		return nil
	})
}
