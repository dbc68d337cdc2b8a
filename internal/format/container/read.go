package container

import (
	"github.com/strided/strided/internal/format/pipeline"
	"github.com/strided/strided/internal/format/record"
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
type Target = pipeline.Target

// Verify reads and checks every block.
func (r *Reader) Verify(meter *Meter) error {
	return r.Read(0, len(r.Index), Pass{Meter: meter, Target: func(int) Target { return Target{} }})
}

// Read reads a range of records, from several threads. The arrays that are written
// must not overlap each other. An excerpt is read from the blocks of its host, in the
// range or not, and only if its Target has a Recoder.
func (r *Reader) Read(first, end int, pass Pass) error {
	var excerpts, long []int
	sums := map[int][]uint32{} // of the blocks of the long records, which have trailers
	reader := pipeline.Reader{
		Array: func(i int) (pipeline.Cut, Target) { return r.Index[i].Cut(), pass.Target(i) },
		Fetch: func(room *pipeline.Room, i, k int) ([]byte, error) {
			elements, sum, err := r.block(room, &r.Index[i], k)
			if sums := sums[i]; sums != nil {
				sums[k] = sum
			}
			return elements, err
		},
		Serial:   pass.Serial,
		Explain:  r.inRecord,
		Progress: pass.Meter.Add,
	}
	for i := first; i < end; i++ {
		switch rec := &r.Index[i]; {
		case pass.Skips != nil && pass.Skips(i):
		case rec.excerpt != nil:
			excerpts = append(excerpts, i)
		default:
			cut := rec.Cut()
			reader.Add(i, cut, len(rec.Bytes()))
			if cut.Blocks() > 1 {
				long = append(long, i)
				sums[i] = make([]uint32, rec.Blocks())
			}
		}
	}
	if err := reader.Run(); err != nil {
		return err
	}
	for _, i := range long {
		if err := r.checkTrailer(&r.Index[i], sums[i]); err != nil {
			return r.inRecord(i, err)
		}
	}
	return r.readExcerpts(excerpts, pass)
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

// span returns where block k's stored bytes lie. Its checksum follows them.
func (r *Record) span(k int) (offset int64, size int) {
	if r.blocks != nil {
		return r.blocks[k] + record.LengthBytes, int(r.blocks[k+1]-r.blocks[k]) - record.LengthBytes - record.SumBytes
	}
	within, size := r.BlockSpan(k)
	return r.body + int64(within), size
}

// shrank reports whether block k is stored as a Zstandard frame.
func (r *Record) shrank(k int) bool {
	return r.blocks != nil && r.blocks[k+1]-r.blocks[k] < int64(record.LengthBytes+r.Cut().BlockBytes(k)+record.SumBytes)
}

// block returns the verified elements of a block, and its checksum.
func (r *Reader) block(room *pipeline.Room, rec *Record, k int) (elements []byte, sum uint32, err error) {
	stored, after, err := r.storedBlock(room, rec, k)
	if err != nil {
		return nil, 0, err
	}
	if err := rec.CheckBlock(k, stored, after); err != nil {
		return nil, 0, err
	}
	elements = stored
	if rec.shrank(k) {
		elements = room.Place(rec.Cut().BlockBytes(k))
		err = decompress(elements, stored, rec.Compression(), &room.Spare)
	}
	return elements, le.Uint32(after), err
}

// storedBlock returns a block and its checksum as the file has them.
func (r *Reader) storedBlock(room *pipeline.Room, rec *Record, k int) (stored, sum []byte, err error) {
	offset, size := rec.span(k)
	var both []byte
	switch piece := &room.Piece; {
	case piece.End > piece.First+1: // small records, which one call reads together
		start := r.Index[piece.First].body
		if room.Ahead == nil {
			room.Ahead = room.Stored.Hold(int(r.Index[piece.End-1].end - start))
			err = r.readAt(room.Ahead, start)
		}
		both = room.Ahead[offset-start:]
		return both[:size], both[size:], err
	case rec.shrank(k):
		both = room.Stored.Hold(size + record.SumBytes)
	default:
		both = room.Place(size)
	}
	if cap(both) >= size+record.SumBytes {
		both = both[:size+record.SumBytes]
		return both[:size], both[size:], r.readAt(both, offset)
	}
	sum = room.Stored.Hold(record.SumBytes) // the array's own memory has no room for it
	if err := r.readAt(both, offset); err != nil {
		return nil, nil, err
	}
	return both, sum, r.readAt(sum, offset+int64(size))
}
