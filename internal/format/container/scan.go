package container

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"sync"
	"sync/atomic"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/record"
)

// Reader is a checkpoint whose manifest and record headers have been checked.
type Reader struct {
	Manifest
	Index []Record
	Size  int64
	src   io.ReaderAt

	recent atomic.Pointer[heldBlock] // the last that a small excerpt needed
	whole  sync.Map                  // hosts whose trailers are checked, as a set
}

// Record is where an array lies in the file.
type Record struct {
	record.Header
	body, end int64
	blocks    []int64 // if compressed: where the length of each lies, and the end of the last
	excerpt   *Excerpt
}

// Stored returns the bytes that the record takes in the file.
func (r *Record) Stored() int64 { return r.end - r.body + int64(len(r.Bytes())) }

// Budget is the memory that may still be allocated.
type Budget struct{ Max, Spent int64 }

// Spend takes bytes from the budget; a negative number is one that overflowed.
func (b *Budget) Spend(bytes int) error {
	if bytes < 0 || int64(bytes) > b.Max-b.Spent {
		return b.refuse(bytes)
	}
	b.Spent += int64(bytes)
	return nil
}

func (b *Budget) refuse(bytes int) error {
	if bytes < 0 {
		bytes = math.MaxInt
	}
	return fault.New(fault.ErrLimit, "loading needs %d bytes of memory or more, and MaxBytes is %d", uint64(b.Spent)+uint64(bytes), b.Max)
}

// Preamble is the checked start of a file.
type Preamble struct {
	manifest, plain int64
	version         int
	sum             uint32
}

// ParsePreamble checks the start of a file, which is short only if the file is.
func ParsePreamble(b []byte) (Preamble, error) {
	if n := min(len(b), len(Magic)); string(b[:n]) != Magic[:n] {
		return Preamble{}, fault.New(fault.ErrFormat, "not a checkpoint: it starts with %q", b[:n])
	}
	if len(b) < PreambleBytes {
		return Preamble{}, fault.Short("the start of a checkpoint", PreambleBytes, int64(len(b)))
	}
	p := Preamble{
		version:  int(min(le.Uint32(b[8:]), math.MaxInt32)),
		manifest: int64(le.Uint64(b[12:])),
		plain:    int64(le.Uint64(b[20:])),
		sum:      le.Uint32(b[28:]),
	}
	switch {
	case p.sum != crc32.ChecksumIEEE(b[:28]):
		return p, fault.New(fault.ErrChecksum, "in the start of the checkpoint")
	case p.version < 1 || p.version > Version:
		return p, fault.Newer("the checkpoint", p.version, Version)
	case p.manifest < 0 || p.plain < p.manifest || p.plain > 1<<60:
		return p, fault.New(fault.ErrFormat, "the checkpoint's sizes are impossible")
	}
	return p, nil
}

// Longest returns a bound on the length of the file: compression may add a few
// bytes to each block.
func (p Preamble) Longest() int64 { return p.plain + p.plain/minCompressed*record.LengthBytes }

// Open reads and checks all but the blocks.
func Open(src io.ReaderAt, size int64, budget *Budget) (*Reader, error) {
	r := &Reader{Size: size, src: src}
	s := scanner{Reader: r, budget: budget}
	salt, err := s.manifest()
	if err != nil {
		return nil, err
	}
	if err := r.checkExcerptList(); err != nil {
		return nil, err
	}
	s.excerpts = r.Excerpts
	const indexBytes = 96 // for each record, beside its header
	records := int(min(int64(r.Records), size/record.PrefixBytes))
	if err := budget.Spend(records * indexBytes); err != nil {
		return nil, err
	}
	r.Index = make([]Record, 0, records)
	chain := record.Chain(salt)
	for i := range r.Records {
		sum, err := s.record(salt + uint32(i))
		if err != nil {
			return nil, r.inRecord(i, err)
		}
		chain.Add(sum)
	}
	for _, e := range r.Excerpts {
		if err := r.checkExcerpt(e.Record); err != nil {
			return nil, r.inRecord(e.Record, err)
		}
	}
	stored, err := s.take(record.SumBytes)
	if err != nil {
		return nil, err
	}
	if err := chain.Check(stored); err != nil {
		return nil, r.blame(err)
	}
	if s.offset < size {
		return nil, fault.New(fault.ErrFormat, "%d bytes follow the end of the checkpoint", size-s.offset)
	}
	return r, nil
}

// OpenRecord opens the binary form of a view or a Dynamic, as a checkpoint of that.
// Its elements are whole, as in version 1.
func OpenRecord(src io.ReaderAt, size int64) (*Reader, error) {
	r := &Reader{Manifest: Manifest{Version: 1, Types: []Type{{Kind: View}}, Records: 1, Values: []byte{0}}, Size: size, src: src}
	s := scanner{Reader: r, budget: &Budget{Max: math.MaxInt}}
	start, err := s.peek(record.PrefaceBytes)
	salt := uint32(0)
	if err == nil && bytes.HasPrefix(start, []byte(record.DynamicMagic)) {
		var growth record.Growth
		growth, salt, err = record.ParsePreface(start)
		r.Types[0].Kind, r.Values = Dynamic, binary.AppendUvarint(binary.AppendUvarint(nil, growth.Chunk), growth.Limit)
		s.offset = record.PrefaceBytes
	}
	if err == nil {
		_, err = s.record(salt)
	}
	if err == nil && s.offset < size {
		err = fault.New(fault.ErrFormat, "%d bytes follow the record", size-s.offset)
	}
	return r, err
}

// blame finds the record that explains an error in the file's last checksum.
func (r *Reader) blame(err error) error {
	if found := r.Verify(&Meter{}); found != nil {
		return found
	}
	return err
}

// readAt fills b, which was within the file when that was opened.
func (r *Reader) readAt(b []byte, offset int64) error {
	n, err := r.src.ReadAt(b, offset)
	switch {
	case n == len(b):
		return nil
	case errors.Is(err, io.EOF):
		return fault.Short("the file", offset+int64(len(b)), offset+int64(n))
	}
	return err
}

// scanner reads a little at each of many places, in order.
type scanner struct {
	*Reader
	budget   *Budget
	offset   int64
	window   []byte
	windowAt int64
	headers  []byte    // room for copies
	excerpts []Excerpt // those still to come
}

// peek returns the next n bytes, or as many as there are.
func (s *scanner) peek(n int) ([]byte, error) {
	const readAhead = 16 << 10
	n = int(min(int64(n), s.Size-s.offset))
	if s.offset < s.windowAt || s.offset+int64(n) > s.windowAt+int64(len(s.window)) {
		size := int(min(int64(max(n, readAhead)), s.Size-s.offset))
		if cap(s.window) < size {
			s.window = make([]byte, size)
		}
		s.window, s.windowAt = s.window[:size], s.offset
		if err := s.readAt(s.window, s.offset); err != nil {
			return nil, err
		}
	}
	return s.window[s.offset-s.windowAt:][:n], nil
}

func (s *scanner) skip(n int64) error {
	if n > s.Size-s.offset {
		return fault.Short("the file", s.offset+n, s.Size)
	}
	s.offset += n
	return nil
}

func (s *scanner) take(n int) ([]byte, error) {
	b, err := s.peek(n)
	if err != nil {
		return nil, err
	}
	return b, s.skip(int64(n))
}

func (s *scanner) manifest() (sum uint32, err error) {
	start, err := s.peek(PreambleBytes)
	if err != nil {
		return 0, err
	}
	preamble, err := ParsePreamble(start)
	if err != nil {
		return 0, err
	}
	if err := s.skip(PreambleBytes + preamble.manifest + record.SumBytes); err != nil {
		return 0, err
	}
	length := int(min(preamble.manifest, math.MaxInt-record.SumBytes))
	if err := s.budget.Spend(length); err != nil {
		return 0, err
	}
	data := make([]byte, length+record.SumBytes)
	if err := s.readAt(data, PreambleBytes); err != nil {
		return 0, err
	}
	if sum = le.Uint32(data[length:]); sum != crc32.Update(preamble.sum, crc32.IEEETable, data[:length]) {
		return 0, fault.New(fault.ErrChecksum, "in the manifest")
	}
	s.Version = preamble.version
	return sum, s.parse(data[:length])
}

// record indexes the next record, and returns its last checksum.
func (s *scanner) record(salt uint32) (sum uint32, err error) {
	h, err := s.header(salt)
	if err != nil {
		return 0, err
	}
	r := Record{Header: h, body: s.offset}
	switch {
	case len(s.excerpts) > 0 && s.excerpts[0].Record == len(s.Index):
		r.excerpt = &s.excerpts[0]
		s.excerpts = s.excerpts[1:]
	case h.Compression() != 0:
		err = s.compressedBlocks(&r)
	case int64(h.BodySize()) > s.Size-s.offset:
		err = h.Short(s.Size - s.offset)
	default:
		s.offset += int64(h.BodySize())
	}
	r.end = s.offset
	s.Index = append(s.Index, r)
	if err != nil || r.end == r.body {
		return h.Sum(), err
	}
	s.offset -= record.SumBytes
	last, err := s.take(record.SumBytes)
	if err != nil {
		return 0, err
	}
	return le.Uint32(last), nil
}

func (s *scanner) header(salt uint32) (record.Header, error) {
	raw, err := s.peek(record.PrefixBytes)
	if err != nil {
		return record.Header{}, err
	}
	size, err := record.HeaderSize(raw)
	if err != nil {
		return record.Header{}, err
	}
	if raw, err = s.take(size); err != nil {
		return record.Header{}, err
	}
	if err := s.budget.Spend(size); err != nil {
		return record.Header{}, err
	}
	if len(s.headers) < size {
		s.headers = make([]byte, size*min(s.Records-len(s.Index), max(64<<10/size, 1)))
	}
	kept := s.headers[:copy(s.headers, raw)]
	s.headers = s.headers[size:]
	return record.ParseHeader(kept, salt)
}

func (s *scanner) compressedBlocks(r *Record) error {
	if r.ElemSize()%r.Compression() != 0 {
		return fault.New(fault.ErrFormat, "elements of %d bytes cannot be shuffled by %d", r.ElemSize(), r.Compression())
	}
	for k := range r.Blocks() {
		r.blocks = append(r.blocks, s.offset)
		prefix, err := s.take(record.LengthBytes)
		if err != nil {
			return err
		}
		length := int64(le.Uint32(prefix))
		if _, plain := r.BlockSpan(k); length > int64(plain) {
			return fault.New(fault.ErrFormat, "block %d claims %d bytes, and is %d without compression", k+1, length, plain)
		}
		if err := s.skip(length + record.SumBytes); err != nil {
			return err
		}
	}
	r.blocks = append(r.blocks, s.offset)
	return s.skip(int64(r.TrailerSize()))
}
