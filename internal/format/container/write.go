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
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/par"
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

	excerpt bool
}

// sizes returns those of the record's header and of the rest, without compression.
func (s *Source) sizes() (head, body int, err error) {
	codec, err := record.CodecFor(s.Elem)
	if err != nil {
		return 0, 0, err
	}
	if s.View != nil {
		return codec.Sizes(s.View.Rank, s.View.Label, s.Len)
	}
	return codec.Sizes(1, "", s.Len)
}

// stored returns the number and the size of the elements in the record's own blocks.
func (s *Source) stored() (n, size int) {
	codec, _ := record.CodecFor(s.Elem) // which Add has checked
	if s.excerpt {
		return 0, codec.Stored.Size
	}
	return s.Len, codec.Stored.Size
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
	pieces  []piece
	bytes   int64
	schema  []byte
}

// Add appends the next record.
func (c *Contents) Add(s Source) error {
	if _, _, err := s.sizes(); err != nil {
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
	for _, e := range c.Excerpts {
		if e.Record >= 0 && e.Record < len(c.sources) {
			c.sources[e.Record].excerpt = true
		}
	}
	c.pieces, c.bytes = nil, 0
	inRun := false
	for i := range c.sources {
		head, body, _ := c.sources[i].sizes() // which Add has checked
		if c.sources[i].excerpt {
			body = 0
		}
		c.bytes += int64(head + body)
		if head+body <= smallBytes {
			c.pieces, inRun = addSmall(c.pieces, i, head+body, inRun), true
			continue
		}
		n, size := c.sources[i].stored()
		blocks := max(mem.CeilDiv(n, flat.BlockLen(size)), 1)
		for k := range blocks {
			lo, hi := par.Share(head+body, blocks, k)
			c.pieces = append(c.pieces, piece{i, i + 1, k, 1, hi - lo})
		}
		inRun = false
	}
	c.schema, err = cbor.Marshal(&c.Manifest)
	return err
}

// Size returns the length of the file without compression.
func (c *Contents) Size() int64 {
	return PreambleBytes + int64(len(c.schema)+len(c.Values)) + c.bytes + 2*record.SumBytes
}

// Snapshot is memory for copies of arrays, which serves one save after another.
type Snapshot struct{ memory []byte }

// Release gives the memory up.
func (s *Snapshot) Release() { s.memory = nil }

// Detach copies the arrays, so that their memory may change while c is written.
func (c *Contents) Detach(room *Snapshot) {
	copies, total := make([][]byte, len(c.sources)), 0
	payload := func(s *Source) int {
		n, size := s.stored()
		return n * size
	}
	for i := range c.sources {
		total = mem.Add(total, payload(&c.sources[i]))
	}
	if len(room.memory) < total {
		room.memory = mem.BytesAt(mem.Uncleared(total), total)
	}
	slab := room.memory
	for i := range copies {
		n := payload(&c.sources[i])
		copies[i], slab = slab[:n], slab[n:]
	}
	par.Run(len(c.pieces), flat.Threads(), func(_, n int) {
		var head []byte
		for p, i := c.pieces[n], c.pieces[n].first; i < p.end; i++ {
			var out record.Output
			if head, out, _ = c.sources[i].begin(head[:0], record.Options{}); len(copies[i]) > 0 {
				lo, hi := out.Block(p.block)
				out.Array.Pack(copies[i][lo*out.ElemSize():hi*out.ElemSize()], lo, hi)
			}
		}
	})
	for i := range c.sources {
		s, stored := &c.sources[i], copies[i]
		if s.Chunks = nil; s.View != nil {
			s.View = new(*s.View)
		}
		size := len(stored) / max(s.Len, 1)
		s.Fetch = func(lo, hi int, _ *flat.Buffer) ([]byte, error) { return stored[lo*size : hi*size], nil }
	}
}

// Write writes the file. Other threads prepare the pieces ahead of the caller's.
func (c *Contents) Write(w io.Writer, compress bool, meter *Meter) error {
	meter.Total = c.Size()
	out := writer{Contents: c, w: w, compress: compress, meter: meter}
	preamble := le.AppendUint32([]byte(Magic), uint32(cmp.Or(c.Version, Version)))
	preamble = le.AppendUint64(le.AppendUint64(preamble, uint64(len(c.schema)+len(c.Values))), uint64(c.Size()))
	sum := crc32.ChecksumIEEE(preamble)
	out.salt = crc32.Update(crc32.Update(sum, crc32.IEEETable, c.schema), crc32.IEEETable, c.Values)
	out.file = record.Chain(out.salt)
	if err := out.put(slices.Concat(le.AppendUint32(preamble, sum), c.schema), c.Values, le.AppendUint32(nil, out.salt)); err != nil {
		return err
	}
	if err := meter.Add(c.Size() - c.bytes - record.SumBytes); err != nil {
		return err
	}
	slots := make([]slot, flat.Threads()+1)
	if c.Sequential {
		slots = slots[:1]
	}
	err := par.Ordered(len(c.pieces), len(slots),
		func(s, n int) { slots[s].err = out.prepare(&slots[s], c.pieces[n]) },
		func(s, n int) error { return out.emit(&slots[s], c.pieces[n]) })
	if err != nil {
		return err
	}
	if err := out.put(le.AppendUint32(nil, uint32(out.file))); err != nil {
		return err
	}
	return meter.Add(record.SumBytes)
}

type writer struct {
	*Contents
	w            io.Writer
	compress     bool
	meter        *Meter
	salt         uint32
	file, blocks record.Chain
}

// slot is a piece on its way out: head, then body, then the checksums.
type slot struct {
	head, body []byte
	sums       []uint32      // the last of each record that head holds whole
	open       record.Header // or else the record that the piece is a block of,
	sum        uint32        // and the block's checksum
	header     []byte
	buffer     flat.Buffer
	err        error
}

func (w *writer) prepare(s *slot, p piece) error {
	s.head, s.body, s.sums = s.head[:0], nil, s.sums[:0]
	for i := p.first; i < p.end; i++ {
		source, options := &w.sources[i], record.Options{Salt: w.salt + uint32(i)}
		if codec, _ := record.CodecFor(source.Elem); w.compress && !source.excerpt && source.Len*codec.Stored.Size >= minCompressed {
			options.Compression = shuffleWidth(codec.Stored)
		}
		header, out, err := source.begin(s.header[:0], options)
		if s.header = header; err != nil {
			return err
		}
		if p.block == 0 {
			s.head = append(s.head, header...)
		}
		if out.Len == 0 || source.excerpt {
			s.sums = append(s.sums, out.Sum())
			continue
		}
		stored, err := s.fetch(source, &out, p.block)
		if err != nil {
			return err
		}
		switch start := len(s.head); {
		case options.Compression != 0:
			s.head = appendCompressed(s.head, stored, out.Compression())
			stored = s.head[start+lengthBytes:]
		case len(stored) <= smallBytes && out.Blocks() == 1:
			s.head = append(s.head, stored...)
		default:
			s.body = stored
		}
		if s.sum = out.BlockSum(p.block, stored); s.body != nil || out.Blocks() > 1 {
			s.open = out.Header
			break
		}
		s.head, s.sums = le.AppendUint32(s.head, s.sum), append(s.sums, s.sum)
	}
	return nil
}

func (s *slot) fetch(source *Source, out *record.Output, block int) ([]byte, error) {
	lo, hi := out.Block(block)
	if source.Fetch != nil {
		return source.Fetch(lo, hi, &s.buffer)
	}
	return out.Array.Stored(lo, hi, &s.buffer), nil
}

func (w *writer) emit(s *slot, p piece) error {
	if s.err != nil {
		return s.err
	}
	var tail []byte
	for _, sum := range s.sums {
		w.file.Add(sum)
	}
	if len(s.sums) == 0 {
		if p.block == 0 {
			w.blocks = record.Chain(s.open.Sum())
		}
		tail = s.open.AppendSums(nil, p.block, s.sum, &w.blocks)
		if p.block == s.open.Blocks()-1 {
			w.file.Add(le.Uint32(tail[len(tail)-record.SumBytes:]))
		}
	}
	if err := w.put(s.head, s.body, tail); err != nil {
		return err
	}
	return w.meter.Add(int64(p.bytes))
}

func (w *writer) put(parts ...[]byte) error {
	_, err := flat.Write(w.w, parts...)
	return err
}
