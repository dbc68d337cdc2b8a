package container

import (
	"io"

	"github.com/strided/strided/internal/format/pipeline"
)

// Elements returns a reader of a record's payload, for one goroutine. It verifies
// each block, and the record as a whole if all are read in order.
func (r *Reader) Elements(record int) *Elements {
	return &Elements{reader: r, record: record, room: pipeline.GetRoom(), at: -1}
}

// Elements reads the payload of one record.
type Elements struct {
	reader *Reader
	record int
	room   *pipeline.Room
	at     int // the number of the block that is held
	held   []byte
	sums   []uint32 // of the blocks so far
}

// Close gives up the buffers.
func (e *Elements) Close() error {
	if e.room != nil {
		e.room.Release()
		e.room = nil
	}
	return nil
}

// ReadAt implements io.ReaderAt.
func (e *Elements) ReadAt(p []byte, offset int64) (int, error) {
	cut := e.reader.Index[e.record].Cut()
	blockBytes := int64(cut.BlockBytes(0))
	for done := 0; done < len(p); {
		at := offset + int64(done)
		if at >= int64(cut.Bytes()) {
			return done, io.EOF
		}
		if k := int(at / blockBytes); k != e.at {
			e.at = -1
			if err := e.load(k); err != nil {
				return done, err
			}
			e.at = k
		}
		done += copy(p[done:], e.held[at%blockBytes:])
	}
	return len(p), nil
}

func (e *Elements) load(k int) (err error) {
	r, rec := e.reader, &e.reader.Index[e.record]
	if rec.excerpt != nil {
		lo, hi := rec.Cut().Block(k)
		e.held = e.room.Place(rec.Cut().BlockBytes(k))
		return r.collect(e.held, e.record, lo, hi)
	}
	var sum uint32
	e.held, sum, err = r.block(e.room, rec, k)
	if err == nil && k == len(e.sums) {
		e.sums = append(e.sums, sum)
		if k > 0 && k == rec.Blocks()-1 {
			err = r.checkTrailer(rec, e.sums)
		}
	}
	return r.inRecord(e.record, err)
}
