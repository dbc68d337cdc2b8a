package container

import (
	"cmp"
	"hash/crc32"
	"io"
	"unsafe"

	"github.com/fxamacker/cbor/v2"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/format/pipeline"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
)

// Source is an array to write: a view, a Dynamic, or Len elements from Start.
type Source struct {
	Elem   *mem.Type
	View   *mem.Desc
	Chunks *mem.Chunked
	Start  unsafe.Pointer
	Len    int
	// Header, if not nil, is copied in place of that of View.
	Header *record.Header
	// Fetch, if not nil, returns a range of elements in their file form, in place
	// of the memory above. It may use the buffer.
	Fetch func(lo, hi int, buffer *flat.Buffer) ([]byte, error)
}

// array returns the source's memory, in the order of its record.
func (s *Source) array() flat.Array {
	codec, _ := record.CodecFor(s.Elem) // which Add has checked
	switch {
	case s.View != nil:
		return flat.OfView(s.View, s.View.Order(), codec.Pack)
	case s.Chunks != nil:
		return flat.OfChunks(s.Chunks, codec.Pack)
	}
	return flat.OfRun(s.Start, codec.Pack)
}

// begin appends the source's header.
func (s *Source) begin(b []byte, options record.Options) ([]byte, record.Output, error) {
	switch {
	case s.Header != nil:
		b, h := s.Header.AppendWith(b, options)
		return b, record.Output{Header: h}, nil
	case s.View != nil:
		return record.BeginView(b, s.View, s.Elem, options)
	case s.Chunks != nil:
		return record.BeginChunks(b, s.Chunks, s.Elem, options)
	}
	return record.BeginRun(b, s.Start, s.Len, s.Elem, options)
}

// Contents is a checkpoint that is ready to be written.
type Contents struct {
	Manifest
	// Sequential is for sources that must be fetched in order.
	Sequential bool

	sources sourceList
	plan    pipeline.Plan
	bytes   int64
	schema  []byte
}

// sized is a source with the sizes of its record, without compression.
type sized struct {
	Source
	cut        pipeline.Cut // of its own blocks, of which an excerpt has none
	head, body int
}

// sourceList grows by pages, since copying a long one would slow a save of many
// small arrays.
type sourceList struct {
	pages [][]sized
	len   int
}

const pageLen = 1024

func (l *sourceList) add(s sized) {
	if l.len%pageLen == 0 {
		l.pages = append(l.pages, make([]sized, 0, min(l.len, pageLen)))
	}
	l.pages[l.len/pageLen] = append(l.pages[l.len/pageLen], s)
	l.len++
}

func (l *sourceList) at(i int) *sized { return &l.pages[i/pageLen][i%pageLen] }

// Add appends the next record.
func (c *Contents) Add(s Source) error {
	codec, err := record.CodecFor(s.Elem)
	if err != nil {
		return err
	}
	if c.Records == MaxItems {
		return fault.New(fault.ErrLimit, "a checkpoint holds at most %d arrays", MaxItems)
	}
	rank, label := 1, ""
	if s.View != nil {
		rank, label = s.View.Rank, s.View.Label
	}
	head, body, err := codec.Sizes(rank, label, s.Len)
	if err != nil {
		return err
	}
	c.sources.add(sized{s, pipeline.Cut{Len: s.Len, Size: codec.Stored.Size}, head, body})
	c.Records++
	return nil
}

// Seal ends the changes to c, and plans the file. The elements of the sources that
// Excerpts lists are never read.
func (c *Contents) Seal() (err error) {
	c.plan = pipeline.Plan{}
	c.bytes = 0
	excerpts := c.Excerpts
	for i := range c.sources.len {
		s := c.sources.at(i)
		if len(excerpts) > 0 && excerpts[0].Record == i {
			excerpts = excerpts[1:]
			s.cut.Len = 0
			s.body = 0
		}
		c.plan.Add(i, s.cut, s.head+s.body-s.cut.Bytes())
		c.bytes += int64(s.head + s.body)
	}
	c.schema, err = cbor.Marshal(&c.Manifest)
	return err
}

// Size returns the length of the file without compression.
func (c *Contents) Size() int64 {
	return PreambleBytes + int64(len(c.schema)+len(c.Values)) + c.bytes + 2*record.SumBytes
}

// Write writes the file. Other threads prepare the pieces ahead of the caller's.
func (c *Contents) Write(w io.Writer, compress bool, meter *Meter) error {
	meter.Total = c.Size()
	salt, err := c.writeManifest(w)
	if err != nil {
		return err
	}
	if err := meter.Add(c.Size() - c.bytes - record.SumBytes); err != nil {
		return err
	}
	records := record.Writer{
		To: w,
		Begin: func(b []byte, i int, elements *pipeline.Source) ([]byte, record.Header, error) {
			source, options := c.sources.at(i), record.Options{Salt: salt + uint32(i)}
			if compress && source.cut.Bytes() >= minCompressed {
				codec, _ := record.CodecFor(source.Elem) // which Add has checked
				options.Compression = shuffleWidth(codec.Stored)
			}
			b, out, err := source.begin(b, options)
			*elements = pipeline.Source{Cut: source.cut, Array: out.Array, Fetch: source.Fetch}
			return b, out.Header, err
		},
		Compress: appendCompressed,
		Progress: meter.Add,
		LastSums: record.Chain(salt),
	}
	pace := pipeline.Fast
	if c.Sequential {
		pace = pipeline.Serial
	}
	if err := records.Write(&c.plan, pace); err != nil {
		return err
	}
	if _, err := flat.Write(w, le.AppendUint32(nil, uint32(records.LastSums))); err != nil {
		return err
	}
	return meter.Add(record.SumBytes)
}

// writeManifest writes all that comes before the records, and returns its checksum.
func (c *Contents) writeManifest(w io.Writer) (sum uint32, err error) {
	preamble := le.AppendUint32([]byte(Magic), uint32(cmp.Or(c.Version, Version)))
	preamble = le.AppendUint64(preamble, uint64(len(c.schema)+len(c.Values)))
	preamble = le.AppendUint64(preamble, uint64(c.Size()))
	sum = crc32.ChecksumIEEE(preamble)
	preamble = le.AppendUint32(preamble, sum)
	sum = crc32.Update(sum, crc32.IEEETable, c.schema)
	sum = crc32.Update(sum, crc32.IEEETable, c.Values)
	_, err = flat.Write(w, append(preamble, c.schema...), c.Values, le.AppendUint32(nil, sum))
	return sum, err
}
