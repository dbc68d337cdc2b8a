package container

import (
	"cmp"
	"hash/crc32"
	"io"
	"slices"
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

// measure returns the record's blocks, the size of its header, and that of the rest
// without compression.
func (s *Source) measure() (cut pipeline.Cut, head, body int, err error) {
	codec, err := record.CodecFor(s.Elem)
	if err != nil {
		return cut, 0, 0, err
	}
	rank, label := 1, ""
	if s.View != nil {
		rank, label = s.View.Rank, s.View.Label
	}
	head, body, err = codec.Sizes(rank, label, s.Len)
	return pipeline.Cut{Len: s.Len, Size: codec.Stored.Size}, head, body, err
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

	sources []Source
	cuts    []pipeline.Cut // of the records' own blocks, of which an excerpt has none
	plan    pipeline.Plan
	bytes   int64
	schema  []byte
}

// Add appends the next record.
func (c *Contents) Add(s Source) error {
	if _, _, _, err := s.measure(); err != nil {
		return err
	}
	if c.Records == MaxItems {
		return fault.New(fault.ErrLimit, "a checkpoint holds at most %d arrays", MaxItems)
	}
	if len(c.sources) == cap(c.sources) {
		c.sources = slices.Grow(c.sources, len(c.sources)+1)
	}
	c.sources = append(c.sources, s)
	c.Records++
	return nil
}

// Seal ends the changes to c, and plans the file. The elements of the sources that
// Excerpts lists are never read.
func (c *Contents) Seal() (err error) {
	c.cuts = make([]pipeline.Cut, len(c.sources))
	c.plan = pipeline.Plan{}
	c.bytes = 0
	excerpts := c.Excerpts
	for i := range c.sources {
		cut, head, body, _ := c.sources[i].measure() // which Add has checked
		if len(excerpts) > 0 && excerpts[0].Record == i {
			excerpts = excerpts[1:]
			cut.Len = 0
			body = 0
		}
		c.cuts[i] = cut
		c.plan.Add(i, cut, head+body-cut.Bytes())
		c.bytes += int64(head + body)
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
			source, options := &c.sources[i], record.Options{Salt: salt + uint32(i)}
			if compress && c.cuts[i].Bytes() >= minCompressed {
				codec, _ := record.CodecFor(source.Elem) // which Add has checked
				options.Compression = shuffleWidth(codec.Stored)
			}
			b, out, err := source.begin(b, options)
			*elements = pipeline.Source{Cut: c.cuts[i], Array: out.Array, Fetch: source.Fetch}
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
