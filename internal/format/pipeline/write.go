package pipeline

import (
	"io"

	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/par"
)

// Source is the elements of an array that is to be written.
type Source struct {
	Cut
	Array flat.Array
	// Fetch, if not nil, returns a range of elements in their file form, in place of
	// Array. It may use the buffer.
	Fetch func(lo, hi int, buffer *flat.Buffer) ([]byte, error)
}

// Framer turns the pieces in one room into the bytes of a format. Several work at once,
// and all but Flush is called on other threads.
type Framer interface {
	// Begin starts on one of the piece's arrays.
	Begin(array int) (*Source, error)
	// Frame takes the piece's elements of that array, if it has any. They stay valid until
	// the next Begin or the end of Flush.
	Frame(elements []byte)
	// Flush writes the piece. It is called for all pieces in order, on the goroutine
	// that called Write.
	Flush() error
}

// Pace is how far a writer may work ahead of the file.
type Pace int

const (
	// Serial has the caller's goroutine do all the work, in order.
	Serial Pace = 1
	// Frugal works on a few pieces at a time, which is enough without compression.
	Frugal Pace = 3
	// Fast works on one piece for each thread, and writes one more.
	Fast Pace = maxThreads + 1
)

// Write writes the planned arrays. It stops at an error.
func (p *Plan) Write(pace Pace, newFramer func(room *Room) Framer) error {
	type slot struct {
		Framer
		room *Room
		err  error
	}
	slots := make([]slot, min(int(pace), threads(p.blockBytes, false)+1, p.pieces))
	for i := range slots {
		room := GetRoom()
		defer room.Release()
		slots[i] = slot{Framer: newFramer(room), room: room}
	}
	return par.Ordered(p.pieces, len(slots), func(i, n int) {
		s := &slots[i]
		s.room.Piece = p.piece(n)
		s.room.Out = s.room.Out[:0]
		s.err = prepare(s.Framer, s.room)
	}, func(i, _ int) error {
		s := &slots[i]
		if s.err != nil {
			return s.err
		}
		return s.Flush()
	})
}

func prepare(framer Framer, room *Room) error {
	for array := room.Piece.First; array < room.Piece.End; array++ {
		source, err := framer.Begin(array)
		if err != nil {
			return err
		}
		lo, hi := room.Piece.of(source.Cut)
		if lo == hi {
			continue
		}
		elements, err := source.stored(lo, hi, &room.plain)
		if err != nil {
			return err
		}
		framer.Frame(elements)
	}
	return nil
}

func (s *Source) stored(lo, hi int, buffer *flat.Buffer) ([]byte, error) {
	if s.Fetch != nil {
		return s.Fetch(lo, hi, buffer)
	}
	return s.Array.Stored(lo, hi, buffer), nil
}

// Write writes one array with nothing around its blocks. progress may be nil; it is
// told of the bytes that are written, and its error ends the work.
func Write(w io.Writer, source Source, pace Pace, progress func(bytes int64) error) error {
	group, bytes := source.Array.Group(source.Size, bufferBytes/int(Frugal))
	var plan Plan
	plan.addLarge(0, source.Cut, 0, group)
	pace = min(pace, max(Pace(bufferBytes/bytes), Serial))
	return plan.Write(pace, func(*Room) Framer { return &bare{w: w, source: source, progress: progress} })
}

// bare is the Framer that adds nothing.
type bare struct {
	w        io.Writer
	source   Source
	progress func(bytes int64) error
	elements []byte
}

func (b *bare) Begin(int) (*Source, error) { return &b.source, nil }

func (b *bare) Frame(elements []byte) { b.elements = elements }

func (b *bare) Flush() error {
	written, err := flat.Write(b.w, b.elements)
	if err != nil {
		return err
	}
	return report(b.progress, written)
}
