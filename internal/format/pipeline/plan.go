// Package pipeline moves arrays between memory and files, for every format. It cuts
// them into blocks, and packs or unpacks those on several threads in bounded memory.
//
// A format supplies only what it puts around a block, such as a checksum or
// compression: a Framer to write, and a Fetch function to read.
package pipeline

import (
	"runtime"
	"sort"

	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/par"
)

const (
	// maxThreads work on one file. More would add buffers, not speed.
	maxThreads = 8
	// threadBytes is the most that the blocks of all threads may add up to, which matters
	// only for elements that are larger than a block.
	threadBytes = 12 << 20
	// SmallBytes is the size up to which arrays share a piece.
	SmallBytes = 64 << 10
	// runBytes is the size at which a piece of small arrays is full.
	runBytes = flat.BlockBytes / 4
	// bufferBytes is what the buffers of all threads may add up to. They get near that
	// where the file's order of axes crosses an array's: one block would then touch little
	// of many cache lines, so a piece has a group of them.
	bufferBytes = 48 << 20
	// formatBytes is what a reading thread needs beside its group, to decompress a block.
	formatBytes = 3 * flat.BlockBytes
)

// threads returns how many threads may work on blocks of a size.
func threads(blockBytes int, serial bool) int {
	if serial {
		return 1
	}
	return max(min(runtime.GOMAXPROCS(0), maxThreads, threadBytes/max(blockBytes, 1)), 1)
}

// Cut is how an array's stored elements, Len of Size bytes each, are cut into blocks.
type Cut struct{ Len, Size int }

// Bytes returns the size of all the elements.
func (c Cut) Bytes() int { return c.Len * c.Size }

// Blocks returns the number of blocks.
func (c Cut) Blocks() int {
	if c.Len*c.Size <= flat.BlockBytes {
		return min(c.Len, 1)
	}
	return (c.Len-1)/flat.BlockLen(c.Size) + 1
}

// Block returns the range of elements in block k.
func (c Cut) Block(k int) (lo, hi int) {
	if c.Bytes() <= flat.BlockBytes {
		return 0, c.Len
	}
	n := flat.BlockLen(c.Size)
	return k * n, k*n + min(n, c.Len-k*n)
}

// BlockBytes returns the size of block k.
func (c Cut) BlockBytes(k int) int {
	lo, hi := c.Block(k)
	return (hi - lo) * c.Size
}

// Piece is what a thread takes on at a time: some blocks of one array, or several
// small arrays whole.
type Piece struct {
	First, End int // the arrays
	Block      int // the first
	Bytes      int // its share of the elements and overhead that were given to Add
	blocks     int
}

// of returns the range of the piece's elements in one of its arrays.
func (p *Piece) of(cut Cut) (lo, hi int) {
	if cut.Bytes() <= flat.BlockBytes {
		return 0, cut.Len
	}
	lo, _ = cut.Block(p.Block)
	return lo, lo + min(p.blocks*flat.BlockLen(cut.Size), cut.Len-lo)
}

// Plan is the pieces of some arrays, in order. The arrays are known by rising numbers.
type Plan struct {
	spans      []span
	pieces     int
	blockBytes int // of the largest
}

// span is one array and its pieces, or a piece of small arrays.
type span struct {
	Piece         // the first, but with the Bytes of all
	start, pieces int
	small         bool
}

// Add appends an array, around which the file has some bytes of overhead.
func (p *Plan) Add(array int, cut Cut, overhead int) {
	if cut.Bytes()+overhead <= SmallBytes {
		p.addSmall(array, cut.Bytes()+overhead)
	} else {
		p.addLarge(array, cut, overhead, 1)
	}
}

func (p *Plan) addSmall(array, bytes int) {
	if n := len(p.spans); n > 0 {
		if last := &p.spans[n-1]; last.small && last.End == array && last.Bytes < runBytes {
			last.End++
			last.Bytes += bytes
			return
		}
	}
	p.add(span{Piece: Piece{First: array, End: array + 1, Bytes: bytes, blocks: 1}, pieces: 1, small: true})
}

// addLarge appends an array in pieces of group blocks.
func (p *Plan) addLarge(array int, cut Cut, overhead, group int) {
	first := Piece{First: array, End: array + 1, Bytes: cut.Bytes() + overhead, blocks: group}
	p.add(span{Piece: first, pieces: max(mem.CeilDiv(cut.Blocks(), group), 1)})
	p.blockBytes = max(p.blockBytes, cut.BlockBytes(0))
}

func (p *Plan) add(s span) {
	s.start = p.pieces
	p.spans = append(p.spans, s)
	p.pieces += s.pieces
}

func (p *Plan) piece(n int) Piece {
	s := &p.spans[sort.Search(len(p.spans), func(i int) bool { return p.spans[i].start > n })-1]
	piece := s.Piece
	piece.Block = (n - s.start) * s.blocks
	lo, hi := par.Share(s.Bytes, s.pieces, n-s.start)
	piece.Bytes = hi - lo
	return piece
}

// Each calls f for every block, from several threads and in any order. It is for
// blocks that have a place in memory, and so need no buffer. An empty array counts
// as one block.
func (p *Plan) Each(f func(array, block int)) {
	par.Run(p.pieces, threads(p.blockBytes, false), func(_, n int) {
		piece := p.piece(n)
		for array := piece.First; array < piece.End; array++ {
			f(array, piece.Block)
		}
	})
}
