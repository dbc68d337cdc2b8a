package pipeline

import (
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/par"
)

// Fetch returns the elements of one block of an array in their file form, verified as
// far as the format can. They may lie in the room or anywhere else.
type Fetch func(room *Room, array, block int) ([]byte, error)

// Target says what to do with an array's elements once they are verified.
type Target struct {
	Array flat.Array // with a Recoder, if its numbers must fit a Go type
	Write bool       // to the array, which may then hold any bytes after an error
}

// Receive takes elements lo to hi in their file form.
func (t *Target) Receive(elements []byte, lo, hi int) error {
	if t.Array.Recoder == nil {
		return nil
	}
	if err := t.Array.Check(elements); err != nil {
		return err
	}
	if t.Write {
		t.Array.Unpack(elements, lo, hi)
	}
	return nil
}

// Read reads every block of one array, which Fetch knows as 0. serial is as in Reader.
func Read(cut Cut, target Target, fetch Fetch, serial bool) error {
	r := Reader{Fetch: fetch, Serial: serial, Array: func(int) (Cut, Target) { return cut, target }}
	r.Add(0, cut, 0)
	return r.Run()
}

// Reader reads every block of some arrays, which must not overlap each other.
type Reader struct {
	Fetch Fetch
	// Array is called once for each array, from any thread.
	Array func(array int) (Cut, Target)
	// Serial has the caller's goroutine fetch and write the blocks, in order.
	Serial bool
	// Explain, unless nil, says which array an error is about.
	Explain func(array int, err error) error
	// Progress, unless nil, is told of the bytes of elements that are done, from any
	// thread. Its error ends the work.
	Progress func(bytes int64) error

	plan  Plan
	large map[int]incoming // what Array has returned for those of several pieces
}

type incoming struct {
	Cut
	Target
}

// Add appends an array, as Plan.Add does.
func (r *Reader) Add(array int, cut Cut, overhead int) {
	if cut.Blocks() <= 1 {
		r.plan.Add(array, cut, overhead)
		return
	}
	if r.large == nil {
		r.large = map[int]incoming{}
	}
	_, target := r.Array(array)
	r.large[array] = incoming{cut, target}
	group := 1
	if target.Write && !r.Serial {
		group, _ = target.Array.Group(cut.Size, bufferBytes/threads(0, false)-formatBytes)
	}
	r.plan.addLarge(array, cut, overhead, group)
}

// Run reads the arrays that were added. It stops at an error.
func (r *Reader) Run() error {
	return par.Each(r.plan.pieces, threads(r.plan.blockBytes, r.Serial), func(_, n int) error {
		room := GetRoom()
		defer room.Release()
		room.Piece = r.plan.piece(n)
		return r.readPiece(room)
	})
}

func (r *Reader) readPiece(room *Room) error {
	done := 0
	for array := room.Piece.First; array < room.Piece.End; array++ {
		in, isLarge := r.large[array]
		if !isLarge {
			in.Cut, in.Target = r.Array(array)
		}
		lo, hi := room.Piece.of(in.Cut)
		if lo == hi {
			continue
		}
		var elements []byte
		var err error
		if in.Write && in.Bytes() > SmallBytes {
			elements, err = r.fetchToWrite(room, &in, lo, hi)
		} else {
			elements, err = r.Fetch(room, array, room.Piece.Block)
		}
		if err == nil && elements != nil {
			err = in.Receive(elements, lo, hi)
		}
		if err != nil {
			return explain(r.Explain, array, err)
		}
		done += (hi - lo) * in.Size
	}
	return report(r.Progress, int64(done))
}

// fetchToWrite returns elements lo to hi of a large array, which may be several blocks,
// or nil if they have gone straight to its memory.
func (r *Reader) fetchToWrite(room *Room, in *incoming, lo, hi int) ([]byte, error) {
	direct := in.Array.Direct(lo, hi)
	if direct == nil && room.Piece.blocks == 1 {
		return r.Fetch(room, room.Piece.First, room.Piece.Block)
	}
	all := direct
	if all == nil {
		all = room.Place((hi - lo) * in.Size)
	}
	for k, rest := room.Piece.Block, all; len(rest) > 0; k++ {
		room.place = rest[:in.BlockBytes(k)]
		block, err := r.Fetch(room, room.Piece.First, k)
		if err != nil {
			return nil, err
		}
		if &block[0] != &rest[0] {
			copy(rest, block)
		}
		rest = rest[len(block):]
	}
	if direct != nil {
		return nil, nil
	}
	return all, nil
}

func report(progress func(bytes int64) error, bytes int64) error {
	if progress == nil {
		return nil
	}
	return progress(bytes)
}
