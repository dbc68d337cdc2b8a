package pipeline

import (
	"math"

	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/par"
)

// Part is some elements of a stored array, and what takes them.
type Part struct {
	Window flat.Window
	// Receive is called as by Window.Each. It is nil if verifying the blocks is enough.
	Receive func(elements []byte, lo, hi int) error
}

// PartFor returns the part whose elements go to a target, which numbers them as the
// window does.
func PartFor(window flat.Window, target Target) Part {
	if target.Array.Recoder == nil || !target.Write && !target.Array.Fallible() {
		return Part{Window: window}
	}
	return Part{window, target.Receive}
}

// Gatherer reads parts of one array. It fetches only the blocks that they need, and
// each of those once. Its last three fields are as in Reader, but Explain is told the
// number of a part.
type Gatherer struct {
	Cut   Cut
	Parts []Part
	// Fetch knows the array as 0.
	Fetch    Fetch
	Serial   bool
	Explain  func(part int, err error) error
	Progress func(bytes int64) error
}

// Blocks returns the range of blocks from the first that a part needs to the last.
func (g *Gatherer) Blocks() (first, end int) {
	first = math.MaxInt
	for i := range g.Parts {
		if lo, hi := g.Parts[i].Window.Bounds(); lo < hi {
			first = min(first, lo/flat.BlockLen(g.Cut.Size))
			end = max(end, mem.CeilDiv(hi, flat.BlockLen(g.Cut.Size)))
		}
	}
	return min(first, end), end
}

// Run reads the parts. It stops at an error.
func (g *Gatherer) Run() error {
	bytes := int64(0)
	for i := range g.Parts {
		bytes += int64(g.Parts[i].Window.Len()) * int64(g.Cut.Size)
	}
	first, end := g.Blocks()
	return par.Each(end-first, threads(g.Cut.BlockBytes(0), g.Serial), func(_, n int) error {
		if err := g.deal(first + n); err != nil {
			return err
		}
		return report(g.Progress, (bytes+int64(n))/int64(end-first)) // these shares add up to bytes
	})
}

// deal gives each part what it has in block k.
func (g *Gatherer) deal(k int) (err error) {
	room := GetRoom()
	defer room.Release()
	lo, hi := g.Cut.Block(k)
	var elements []byte
	for i := range g.Parts {
		part := &g.Parts[i]
		if !part.Window.Needs(lo, hi) {
			continue
		}
		if elements == nil {
			elements, err = g.Fetch(room, 0, k)
		}
		if err == nil && part.Receive != nil {
			err = part.Window.Each(elements, lo, hi, &room.Spare, part.Receive)
		}
		if err != nil {
			return explain(g.Explain, i, err)
		}
	}
	return nil
}

func explain(f func(int, error) error, i int, err error) error {
	if f == nil {
		return err
	}
	return f(i, err)
}
