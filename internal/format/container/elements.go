package container

import (
	"io"

	"github.com/strided/strided/internal/format/flat"
)

// Elements returns a reader of a record's payload, for one goroutine. It verifies
// each block, and the record as a whole if all are read in order.
func (r *Reader) Elements(record int) *Elements {
	return &Elements{blockReader: r.newBlockReader(), record: record, at: -1}
}

// Elements reads the payload of one record.
type Elements struct {
	blockReader
	record int
	at     int // the number of the block that is held
	held   []byte
	sums   []uint32 // of the blocks so far
}

// Close gives up the buffers.
func (e *Elements) Close() error {
	e.release()
	return nil
}

// ReadAt implements io.ReaderAt.
func (e *Elements) ReadAt(p []byte, offset int64) (int, error) {
	rec := &e.Index[e.record]
	blockBytes := int64(flat.BlockLen(rec.ElemSize()) * rec.ElemSize())
	for done := 0; done < len(p); {
		at := offset + int64(done)
		if at >= int64(rec.Payload()) {
			return done, io.EOF
		}
		if err := e.load(rec, int(at/blockBytes)); err != nil {
			return done, err
		}
		done += copy(p[done:], e.held[at%blockBytes:])
	}
	return len(p), nil
}

func (e *Elements) load(rec *Record, k int) (err error) {
	if k == e.at {
		return nil
	}
	var sum uint32
	e.at = -1
	if rec.excerpt != nil {
		lo, hi := rec.Block(k)
		e.held = e.plain.Hold((hi - lo) * rec.ElemSize())
		if err := e.collect(e.held, e.record, lo, hi); err != nil {
			return err
		}
		e.at = k
		return nil
	}
	if e.held, sum, err = e.block(rec, k, nil); err != nil {
		return e.inRecord(e.record, err)
	}
	if e.at = k; k != len(e.sums) {
		return nil
	}
	if e.sums = append(e.sums, sum); k > 0 && k == rec.Blocks()-1 {
		return e.inRecord(e.record, e.checkTrailer(rec, e.sums))
	}
	return nil
}
