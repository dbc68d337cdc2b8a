package record

import (
	"hash/crc32"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/mem"
)

// Blocks returns the number of blocks.
func (h Header) Blocks() int { return blocks(h.Len, h.ElemSize()) }

func blocks(n, size int) int {
	if n*size <= flat.BlockBytes {
		return min(n, 1)
	}
	return mem.CeilDiv(n, flat.BlockLen(size))
}

// Block returns the range of elements in block k.
func (h Header) Block(k int) (lo, hi int) {
	if h.Payload() <= flat.BlockBytes {
		return 0, h.Len
	}
	n := flat.BlockLen(h.ElemSize())
	return k * n, k*n + min(n, h.Len-k*n)
}

// BlockSpan returns where block k lies after the header, and its size without
// its checksum, if there is no compression.
func (h Header) BlockSpan(k int) (offset, size int) {
	lo, hi := h.Block(k)
	return lo*h.ElemSize() + k*SumBytes, (hi - lo) * h.ElemSize()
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
	sums := blocks(n, size)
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

// Group returns how many blocks to unpack at a time: more than one where each
// would touch little of many cache lines of the array.
func (h Header) Group(a *flat.Array) int {
	return a.Grain(h.ElemSize(), flat.GatherBytes/flat.Threads()) / flat.BlockLen(h.ElemSize())
}

// UnpackGroup unpacks up to n blocks from the first on, which block returns in turn.
func (h Header) UnpackGroup(a *flat.Array, first, n int, block func(k int) ([]byte, error)) error {
	end := min(first+n, h.Blocks())
	lo, _ := h.Block(first)
	_, hi := h.Block(end - 1)
	var all []byte
	if n > 1 {
		buffer := flat.GetBuffer()
		defer buffer.Release()
		all = buffer.Hold((hi - lo) * h.ElemSize())[:0]
	}
	for k := first; k < end; k++ {
		stored, err := block(k)
		if err != nil {
			return err
		}
		if n == 1 {
			all = stored
		} else {
			all = append(all, stored...)
		}
	}
	a.Unpack(all, lo, hi)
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
