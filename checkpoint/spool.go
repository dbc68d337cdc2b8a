package checkpoint

import (
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/strided/strided/internal/container"
	"github.com/strided/strided/internal/flat"
)

// maxInMemory is the longest stream that is kept in memory while it is loaded.
const maxInMemory = 32 << 20

// seekable consumes r, and returns its bytes for reading in any order.
func seekable(r io.Reader, budget *container.Budget, meter *container.Meter) (src *io.SectionReader, release func(), err error) {
	release = func() {}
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

func spool(r io.Reader) (src *io.SectionReader, release func(), err error) {
	f, err := os.CreateTemp("", "strided-")
	if err != nil {
		return nil, nil, err
	}
	removed := os.Remove(f.Name()) == nil // so that not even a crash leaves it
	release = func() {
		if _ = f.Close(); !removed {
			_ = os.Remove(f.Name())
		}
	}
	n, err := io.CopyBuffer(struct{ io.Writer }{f}, r, make([]byte, flat.BlockBytes))
	if err != nil {
		release()
		return nil, nil, err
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
