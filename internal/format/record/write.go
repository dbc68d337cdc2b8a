package record

import (
	"io"

	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/format/pipeline"
)

// LengthBytes precede each block of a compressed record. A block that did not
// shrink is stored as it is, which its length shows.
const LengthBytes = 4

// Writer writes records one after the other.
type Writer struct {
	To io.Writer
	// Begin appends the header of a record to b, and describes in source the elements
	// that follow. It is called for each block, from any thread.
	Begin func(b []byte, record int, source *pipeline.Source) ([]byte, Header, error)
	// Compress appends the stored bytes of a block whose header asks for compression.
	Compress func(b, plain []byte, width int, spare *flat.Buffer) []byte
	// Progress, unless nil, is told of the planned bytes that are done. Its error ends the work.
	Progress func(bytes int64) error

	LastSums Chain // gains the last checksum of each record
	Written  int64 // bytes
	blocks   Chain // of the record that is being written
}

// Write writes the records of a plan.
func (w *Writer) Write(plan *pipeline.Plan, pace pipeline.Pace) error {
	return plan.Write(pace, func(room *pipeline.Room) pipeline.Framer { return &framer{Writer: w, room: room} })
}

// framer holds a piece on its way out, as room.Out, body and tail. Only a large block that
// needs no compression is a body, which saves copying it.
type framer struct {
	*Writer
	room       *pipeline.Room
	body, tail []byte
	sums       []uint32 // the last of each record in the piece

	// The record that was begun last.
	source      pipeline.Source
	header      Header
	headerBytes []byte
}

func (f *framer) Begin(record int) (_ *pipeline.Source, err error) {
	f.headerBytes, f.header, err = f.Writer.Begin(f.headerBytes[:0], record, &f.source)
	if err != nil {
		return nil, err
	}
	if f.room.Piece.Block == 0 {
		f.room.Out = append(f.room.Out, f.headerBytes...)
	}
	if f.source.Len == 0 {
		f.sums = append(f.sums, f.header.Sum())
	}
	return &f.source, nil
}

func (f *framer) Frame(elements []byte) {
	stored, end := elements, &f.room.Out
	switch width := f.header.Compression(); {
	case width != 0:
		start := len(f.room.Out) + LengthBytes
		f.room.Out = f.Compress(le.AppendUint32(f.room.Out, 0), elements, width, &f.room.Spare)
		stored = f.room.Out[start:]
		le.PutUint32(f.room.Out[start-LengthBytes:], uint32(len(stored)))
	case len(elements) <= pipeline.SmallBytes:
		f.room.Out = append(f.room.Out, elements...)
	default:
		f.body = elements
		end = &f.tail
	}
	sum := f.header.BlockSum(f.room.Piece.Block, stored)
	*end = le.AppendUint32(*end, sum)
	f.sums = append(f.sums, sum)
}

func (f *framer) Flush() error {
	if f.source.Blocks() > 1 {
		f.chainBlock(f.room.Piece.Block)
	}
	for _, sum := range f.sums {
		f.LastSums.Add(sum)
	}
	n, err := flat.Write(f.To, f.room.Out, f.body, f.tail)
	f.Written += n
	f.body = nil
	f.tail = f.tail[:0]
	f.sums = f.sums[:0]
	if err != nil || f.Progress == nil {
		return err
	}
	return f.Progress(int64(f.room.Piece.Bytes))
}

// chainBlock takes the sum of block k, which is one of several, for the trailer. That
// follows the last block, and is the record's last sum.
func (f *framer) chainBlock(k int) {
	if k == 0 {
		f.blocks = Chain(f.header.Sum())
	}
	f.blocks.Add(f.sums[0])
	f.sums = f.sums[:0]
	if k == f.source.Blocks()-1 {
		f.tail = le.AppendUint32(f.tail, uint32(f.blocks))
		f.sums = append(f.sums, uint32(f.blocks))
	}
}

// Write writes head, which ends with the header, and then the rest.
func (o *Output) Write(w io.Writer, head []byte) (written int64, err error) {
	if o.Payload() < pipeline.SmallBytes {
		return flat.Write(w, o.Append(head))
	}
	var plan pipeline.Plan
	plan.Add(0, o.Cut(), 0)
	out := *o
	writer := Writer{To: w, Begin: func(b []byte, _ int, source *pipeline.Source) ([]byte, Header, error) {
		*source = pipeline.Source{Cut: out.Cut(), Array: out.Array}
		return append(b, head...), out.Header, nil
	}}
	err = writer.Write(&plan, pipeline.Frugal)
	return writer.Written, err
}
