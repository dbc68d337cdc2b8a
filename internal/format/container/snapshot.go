package container

import (
	"math/bits"
	"slices"

	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/mem"
)

// segmentBytes is the size of the parts of a large Snapshot.
const segmentBytes = 16 << 20

// Snapshot is memory for copies of arrays, which serves one save after another. It is
// in segments, so that a state that grows adds to it and leaves no garbage.
type Snapshot struct {
	segments []*segment
	// spare is what a state that has shrunk no longer needs. It serves again if the
	// state grows back before the collector has freed it.
	spare flat.Pool[segment]
}

type segment struct{ bytes []byte }

// Release gives the memory up.
func (s *Snapshot) Release() { s.segments = nil }

// lay returns a place for each block of each source. Those of the last call are void.
func (s *Snapshot) lay(sources *sourceList) [][][]byte {
	total, blocks := 0, 0
	for i := range sources.len {
		cut := sources.at(i).cut
		total += min(cut.Bytes(), segmentBytes-total)
		blocks += cut.Blocks()
	}
	size := 1 << bits.Len(uint(max(total-1, 0))) // a small state has one segment, with room to grow
	places, all := make([][][]byte, sources.len), make([][]byte, blocks)
	used, free := 0, []byte(nil)
	for i := range places {
		cut := sources.at(i).cut
		places[i], all = all[:cut.Blocks()], all[cut.Blocks():]
		for k := range places[i] {
			n := cut.BlockBytes(k)
			if len(free) < n {
				free = s.segment(used, max(size, n))
				used++
			}
			places[i][k], free = free[:n], free[n:]
		}
	}
	for _, unused := range s.segments[used:] {
		s.spare.Put(unused)
	}
	s.segments = slices.Delete(s.segments, used, len(s.segments))
	return places
}

// segment returns the memory of segment i, which is at most one past the last, with
// at least the given size.
func (s *Snapshot) segment(i, size int) []byte {
	if i == len(s.segments) {
		s.segments = append(s.segments, s.spare.Get())
	}
	if len(s.segments[i].bytes) < size {
		s.segments[i].bytes = mem.BytesAt(mem.Uncleared(size), size)
	}
	return s.segments[i].bytes
}

// Detach copies the arrays after Seal, so that their memory may change or be freed
// while c is written.
func (c *Contents) Detach(room *Snapshot) {
	copies := room.lay(&c.sources)
	c.plan.Each(func(i, k int) {
		if s := c.sources.at(i); s.cut.Len > 0 {
			array := s.array()
			lo, hi := s.cut.Block(k)
			array.Pack(copies[i][k], lo, hi)
		}
	})
	for i, blocks := range copies {
		s := c.sources.at(i)
		blockLen := flat.BlockLen(s.cut.Size)
		s.Fetch = func(lo, _ int, _ *flat.Buffer) ([]byte, error) { return blocks[lo/blockLen], nil }
		s.Start = nil
		s.Chunks = nil
		if s.View != nil {
			s.View = new(*s.View)
			s.View.Origin = nil // only its shape is read from now on
		}
	}
}
