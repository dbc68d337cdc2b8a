package flat

import (
	"errors"
	"io"
)

// Trust is how many bytes of memory each byte that has arrived may justify.
const Trust = 32

// Input is a stream whose header makes claims about its length.
type Input struct {
	r     io.Reader
	ahead [][]byte // read from r, but not yet by the caller
	// Count is the number of bytes read from the stream.
	Count int64
}

// NewInput wraps a stream.
func NewInput(r io.Reader) *Input { return &Input{r: r} }

// Remaining returns the number of unread bytes, if r can tell.
func Remaining(r io.Reader) (n int64, known bool) {
	switch r := r.(type) {
	case interface{ Len() int }:
		return int64(r.Len()), true
	case io.Seeker:
		here, err := r.Seek(0, io.SeekCurrent)
		if err != nil {
			return 0, false // a pipe
		}
		end, endErr := r.Seek(0, io.SeekEnd)
		_, err = r.Seek(here, io.SeekStart)
		return end - here, endErr == nil && err == nil
	}
	return 0, false
}

// Justify makes sure of enough of the size bytes to come to allocate memory for
// them. Unless the stream says that it has them all, that takes reading a part
// ahead. It returns io.ErrUnexpectedEOF if the stream ends first.
func (in *Input) Justify(memory, size int64) error {
	if memory <= BlockBytes {
		return nil
	}
	if n, known := Remaining(in.r); known && n >= size {
		return nil
	}
	need := min(memory/Trust, size)
	for _, piece := range in.ahead {
		need -= int64(len(piece))
	}
	for ; need > 0; need -= BlockBytes {
		piece := make([]byte, min(need, BlockBytes))
		if err := in.fill(piece); err != nil {
			return err
		}
		in.ahead = append(in.ahead, piece)
	}
	return nil
}

// ReadFull fills p, or returns io.ErrUnexpectedEOF or the stream's own error.
func (in *Input) ReadFull(p []byte) error {
	for len(in.ahead) > 0 && len(p) > 0 {
		n := copy(p, in.ahead[0])
		if p, in.ahead[0] = p[n:], in.ahead[0][n:]; len(in.ahead[0]) == 0 {
			in.ahead[0], in.ahead = nil, in.ahead[1:]
		}
	}
	return in.fill(p)
}

func (in *Input) fill(p []byte) error {
	n, err := io.ReadFull(in.r, p)
	if in.Count += int64(n); errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// Write writes each part that is not empty.
func Write(w io.Writer, parts ...[]byte) (written int64, err error) {
	for _, part := range parts {
		if len(part) == 0 {
			continue
		}
		n, err := w.Write(part)
		if written += int64(n); err != nil {
			return written, err
		}
		if n < len(part) {
			return written, io.ErrShortWrite
		}
	}
	return written, nil
}
