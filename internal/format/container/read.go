package container

import (
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/par"
)

// Pass is one reading of some records.
type Pass struct {
	Meter  *Meter                // counts their payloads, those of excerpts too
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
// must not overlap each other. An excerpt is read from the blocks of its host, in the
// range or not, and only if its Target has a Recoder.
func (r *Reader) Read(first, end int, pass Pass) error {
	var pieces []piece
	var excerpts []int
	large, inRun := map[int]*largeRead{}, false
	for i := first; i < end; i++ {
		switch rec := &r.Index[i]; {
		case pass.Skips != nil && pass.Skips(i):
			inRun = false
		case rec.excerpt != nil:
			excerpts = append(excerpts, i)
			inRun = false
		case rec.Payload() <= smallBytes:
			pieces, inRun = addSmall(pieces, i, int(rec.Stored()), inRun), true
		default:
			large[i], inRun = &largeRead{pass.Target(i), make([]uint32, rec.Blocks())}, false
			for k, group := 0, rec.Group(&large[i].Array); k < rec.Blocks(); k += group {
				pieces = append(pieces, piece{first: i, end: i + 1, block: k, blocks: group})
			}
		}
	}
	err := par.Each(len(pieces), threads(pass.Serial), func(_, n int) error {
		b := r.newBlockReader()
		defer b.release()
		if read := large[pieces[n].first]; read != nil {
			return b.readLarge(pieces[n], read, pass.Meter)
		}
		return b.readRun(pieces[n], pass.Target, pass.Meter)
	})
	for _, p := range pieces {
		if rec := &r.Index[p.first]; err == nil && p.block == 0 && rec.Blocks() > 1 {
			err = r.inRecord(p.first, r.checkTrailer(rec, large[p.first].sums))
		}
	}
	if err != nil {
		return err
	}
	return r.readExcerpts(excerpts, pass)
}

func threads(serial bool) int {
	if serial {
		return 1
	}
	return flat.Threads()
}

// largeRead is a record that is read in several pieces.
type largeRead struct {
	Target
	sums []uint32 // of its blocks
}

// inRecord says which entry an error is about, if there is one.
func (r *Reader) inRecord(i int, err error) error {
	if err == nil {
		return nil
	}
	return In(r.NameOfRecord(r.userOf(i)), err)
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
		return b.inRecord(p.first, err)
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
			return b.inRecord(i, err)
		}
	}
	return meter.Add(int64(payload))
}

// readLarge reads a piece of a record, if it can straight into its array.
func (b blockReader) readLarge(p piece, read *largeRead, meter *Meter) (err error) {
	rec, bytes := &b.Index[p.first], 0
	block := func(k int, direct []byte) (plain []byte, err error) {
		if plain, read.sums[k], err = b.block(rec, k, direct); err == nil && read.Array.Recoder != nil {
			err = read.Array.Check(plain)
		}
		bytes += len(plain)
		return plain, err
	}
	switch lo, hi := rec.Block(p.block); {
	case !read.Write:
		_, err = block(p.block, nil)
	case rec.blocks == nil && p.blocks == 1 && read.Array.Direct(lo, hi) != nil:
		_, err = block(p.block, read.Array.Direct(lo, hi))
	default:
		err = rec.UnpackGroup(&read.Array, p.block, p.blocks, func(k int) ([]byte, error) { return block(k, nil) })
	}
	if err != nil {
		return b.inRecord(p.first, err)
	}
	return meter.Add(int64(bytes))
}

// block returns the checked elements of a block, in a buffer or else in direct.
func (b blockReader) block(rec *Record, k int, direct []byte) (plain []byte, sum uint32, err error) {
	offset, size := rec.span(k)
	var stored, after []byte
	if direct != nil {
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
