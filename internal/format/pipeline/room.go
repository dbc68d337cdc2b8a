package pipeline

import "github.com/strided/strided/internal/format/flat"

// Room is the memory in which one thread works on one piece.
type Room struct {
	Piece Piece
	// Stored and Spare are the format's, for a block as it is in the file and for
	// a step of its compression.
	Stored, Spare flat.Buffer
	// Ahead is nil at the start of a piece. A format may keep there what it has read
	// for several small arrays at once.
	Ahead []byte
	// Out is empty at the start of a piece. A format may append there what it will write.
	Out []byte

	plain flat.Buffer
	place []byte // where the next block belongs, if that is known
}

// slack is the capacity beyond a block in a buffer, for a checksum that follows it.
const slack = 8

// Place returns the best memory to fetch the next block to, which has n bytes. It may
// be the array's own, so it is not for blocks that must be verified before that
// changes. Any capacity beyond n is free to use too.
func (r *Room) Place(n int) []byte {
	if r.place != nil {
		return r.place
	}
	return r.plain.Hold(n + slack)[:n]
}

var rooms flat.Pool[Room]

// GetRoom returns a room that the caller should Release.
func GetRoom() *Room { return rooms.Get() }

// Release gives the room up for reuse.
func (r *Room) Release() {
	r.Piece = Piece{}
	r.Ahead = nil
	r.place = nil
	rooms.Put(r)
}
