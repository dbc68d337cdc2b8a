package record

import (
	"hash/crc32"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/pipeline"
)

// Cut returns how the elements are cut into blocks.
func (h Header) Cut() pipeline.Cut { return pipeline.Cut{Len: h.Len, Size: h.ElemSize()} }

// Blocks returns the number of blocks.
func (h Header) Blocks() int { return h.Cut().Blocks() }

// BlockSpan returns where block k lies after the header, and its size without
// its checksum, if there is no compression.
func (h Header) BlockSpan(k int) (offset, size int) {
	cut := h.Cut()
	lo, hi := cut.Block(k)
	return lo*cut.Size + k*SumBytes, (hi - lo) * cut.Size
}

// TrailerSize returns the size of what follows the last block.
func (h Header) TrailerSize() int {
	if h.Blocks() > 1 {
		return SumBytes
	}
	return 0
}

// BodySize returns the size of all that follows the header, without compression.
func (h Header) BodySize() int { return bodySize(h.Len, h.ElemSize()) }

func bodySize(n, size int) int {
	sums := pipeline.Cut{Len: n, Size: size}.Blocks()
	if sums > 1 {
		sums++
	}
	return n*size + sums*SumBytes
}

// BlockSum returns the checksum of block k's stored bytes. Each block starts
// from another value, so one that is out of place always fails.
func (h Header) BlockSum(k int, stored []byte) uint32 {
	return crc32.Update(h.Sum()+uint32(k)+1, crc32.IEEETable, stored)
}

// CheckBlock compares a block with the checksum that was stored after it.
func (h Header) CheckBlock(k int, stored, sum []byte) error {
	if h.BlockSum(k, stored) != le.Uint32(sum) {
		return fault.New(fault.ErrChecksum, "in block %d of %d", k+1, h.Blocks())
	}
	return nil
}

// Chain is a checksum of checksums. It exposes a mix of whole parts from two
// files of one shape, as an interrupted copy of one over the other leaves.
type Chain uint32

// Add includes the next checksum.
func (c *Chain) Add(sum uint32) {
	crc := ^uint32(*c) ^ sum
	for range SumBytes {
		crc = crc32.IEEETable[byte(crc)] ^ crc>>8
	}
	*c = Chain(^crc)
}

// Check compares c with its stored value.
func (c Chain) Check(stored []byte) error {
	if uint32(c) != le.Uint32(stored) {
		return fault.New(fault.ErrChecksum, "in the sum over all blocks: it is damaged, or they come from different saves")
	}
	return nil
}
