package checkpoint

import (
	"bytes"
	"errors"
	"io"

	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/flat"
)

// maxInMemory is the longest stream that is kept in memory while it is loaded.
const maxInMemory = 32 << 20

// seekable consumes r, and returns its bytes for reading in any order.
func seekable(r io.Reader, budget *container.Budget, meter *container.Meter) (src *io.SectionReader, release func() error, err error) {
	release = func() error { return nil }
	switch r := r.(type) {
	case *bytes.Buffer:
		return inMemory(r.Next(r.Len())), release, nil
	case interface {
		io.ReaderAt
		io.ReadSeeker
	}:
		if n, known := flat.Remaining(r); known {
			end, err := r.Seek(0, io.SeekEnd)
			return io.NewSectionReader(r, end-n, n), release, err
		}
	}
	start, err := io.ReadAll(io.LimitReader(r, container.PreambleBytes))
	if err != nil {
		return nil, nil, err
	}
	preamble, err := container.ParsePreamble(start)
	if err != nil {
		return nil, nil, err
	}
	// One byte more than the longest file shows that something follows it.
	whole := io.LimitReader(io.MultiReader(bytes.NewReader(start), cancellable{r, meter}), preamble.Longest()+1)
	if preamble.Longest() > min(maxInMemory, budget.Max/4) {
		return spool(whole)
	}
	data, err := io.ReadAll(whole)
	return inMemory(data), release, errors.Join(err, budget.Spend(len(data)))
}

func inMemory(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func spool(r io.Reader) (src *io.SectionReader, release func() error, err error) {
	f, release, err := atomicfile.Scratch("")
	if err != nil {
		return nil, nil, err
	}
	n, err := io.CopyBuffer(struct{ io.Writer }{f}, r, make([]byte, flat.BlockBytes))
	if err != nil {
		return nil, nil, errors.Join(err, release())
	}
	return io.NewSectionReader(f, 0, n), release, nil
}

type cancellable struct {
	r     io.Reader
	meter *container.Meter
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.meter.Add(0); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}
