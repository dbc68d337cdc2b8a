package record

import (
	"hash/crc32"
	"math"
	"unsafe"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/mem"
)

// A Dynamic is this preface and then a record of rank 1, salted with the CRC:
//
//	0 magic   4 u32 version   8 u64 chunk length   16 u64 limit   24 u32 CRC
const (
	DynamicMagic = "\x89SDY"
	PrefaceBytes = 28
)

// Growth is how a Dynamic grows. Chunk is 0 for the zero Dynamic.
type Growth struct{ Chunk, Limit uint64 }

// GrowthOf returns that of c.
func GrowthOf(c *mem.Chunked) Growth {
	if c.Elem == nil {
		return Growth{}
	}
	return Growth{1 << c.Shift, uint64(c.Limit)}
}

// BeginDynamic appends to b the preface and the header of a Dynamic.
func BeginDynamic(b []byte, c *mem.Chunked, elem *mem.Type) ([]byte, Output, error) {
	growth, start := GrowthOf(c), len(b)
	b = le.AppendUint32(append(b, DynamicMagic...), version)
	b = le.AppendUint64(le.AppendUint64(b, growth.Chunk), growth.Limit)
	sum := crc32.ChecksumIEEE(b[start:])
	b, out, err := BeginChunks(le.AppendUint32(b, sum), c, elem, Options{Salt: sum})
	if err != nil {
		b = b[:start]
	}
	return b, out, err
}

// ParsePreface checks the start of a Dynamic, and returns the salt of its record.
func ParsePreface(preface []byte) (growth Growth, salt uint32, err error) {
	if n := min(len(preface), len(DynamicMagic)); string(preface[:n]) != DynamicMagic[:n] {
		return growth, 0, fault.New(fault.ErrFormat, "not the binary form of a Dynamic: it starts with %q", preface[:n])
	}
	if len(preface) < PrefaceBytes {
		return growth, 0, fault.Short("the start of a Dynamic", PrefaceBytes, int64(len(preface)))
	}
	if salt = le.Uint32(preface[24:]); salt != crc32.ChecksumIEEE(preface[:24]) {
		return growth, 0, fault.New(fault.ErrChecksum, "in the start of a Dynamic")
	}
	if found := le.Uint32(preface[4:]); found != version {
		return growth, 0, fault.Newer("the Dynamic", int(found&math.MaxInt32), version)
	}
	return Growth{le.Uint64(preface[8:]), le.Uint64(preface[16:])}, salt, nil
}

// Regrowth is a checked plan to load a Dynamic.
type Regrowth struct {
	next       mem.Chunked // without the chunks that it will gain
	len        int
	savedShift uint
	// Memory is what Reserve will allocate.
	Memory int
}

// Regrow plans to give c the record's length and limit. c keeps its chunks, and
// so their size, if it has any.
func (h Header) Regrow(c *mem.Chunked, elem *mem.Type, growth Growth) (Regrowth, error) {
	switch {
	case h.Rank() != 1 || growth.Chunk&(growth.Chunk-1) != 0 || growth.Chunk == 0 && h.Len > 0 ||
		growth.Limit > 0 && uint64(h.Len) > growth.Limit:
		return Regrowth{}, fault.New(fault.ErrFormat, "the rank, chunk length or limit of a Dynamic is impossible")
	case growth.Chunk == 0:
		return Regrowth{}, nil
	}
	shift := mem.ChunkShift(int(min(growth.Chunk, mem.MaxChunkBytes)), elem.Size)
	r := Regrowth{next: mem.Chunked{Elem: elem, Shift: shift, Limit: int(min(growth.Limit, math.MaxInt))}, len: h.Len}
	r.savedShift = shift
	if c.Len > 0 {
		r.next.Chunks, r.next.Len, r.next.Shift = c.Chunks, c.Len, c.Shift
	}
	total := r.next.Footprint(h.Len)
	if total < 0 {
		return r, fault.New(fault.ErrLimit, "a Dynamic of %d elements overflows int", h.Len)
	}
	r.Memory = max(total-r.next.Footprint(r.next.Len), 0)
	return r, nil
}

// Kept returns the chunks that the Dynamic has and will go on using.
func (r *Regrowth) Kept() *mem.Chunked {
	kept := r.next
	kept.Len = min(kept.Len, r.len)
	kept.Chunks = kept.Chunks[:mem.CeilDiv(kept.Len, 1<<kept.Shift)]
	return &kept
}

// Chunks returns how many chunks were saved and the length of each, and reports whether
// each will be one chunk again.
func (r *Regrowth) Chunks() (n, length int, same bool) {
	return mem.CeilDiv(r.len, 1<<r.savedShift), 1 << r.savedShift, r.savedShift == r.next.Shift
}

// Reserve allocates the chunks that are missing, without changing the Dynamic,
// and returns all that the record will fill.
func (r *Regrowth) Reserve() *mem.Chunked {
	if r.len > r.next.Len {
		r.next.Chunks = r.next.Chunks[:len(r.next.Chunks):len(r.next.Chunks)]
		r.next.Grow(r.len)
	}
	return &r.next
}

// Move has a chunk be one that lies elsewhere, with room for as many elements.
func (r *Regrowth) Move(i int, chunk unsafe.Pointer) {
	if chunks := r.Reserve().Chunks; chunks[i] != chunk {
		chunks[i] = chunk
	}
}

// Cut drops and clears the old elements past the new length.
func (r *Regrowth) Cut() { r.cut(r.len) }

// Commit makes c what has been reserved and filled.
func (r *Regrowth) Commit(c *mem.Chunked) {
	r.Cut()
	*c = r.next
}

// cut keeps n elements, and zeroes the rest of their last chunk.
func (r *Regrowth) cut(n int) {
	if stale := r.next.Shrink(n); stale.Len > 0 {
		stale.Elem.Clear(stale.Origin, stale.Len)
	}
}

// Dynamic decodes into c.
func (d *Decoder) Dynamic(c *mem.Chunked, elem *mem.Type) error {
	preface, err := d.take(PrefaceBytes)
	if err != nil {
		return err
	}
	growth, salt, err := ParsePreface(preface)
	if err != nil {
		return err
	}
	if err := d.begin(elem, salt); err != nil {
		return err
	}
	plan, err := d.Regrow(c, elem, growth)
	if err != nil {
		return err
	}
	if err := d.secure(plan.Memory); err != nil {
		return err
	}
	array := flat.OfChunks(plan.Reserve(), d.recoder)
	if err := d.fill(&array); err != nil {
		plan.cut(c.Len)
		return err
	}
	plan.Commit(c)
	return nil
}
