package walk

import (
	"unsafe"

	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
)

// runs is a tile of one operand, as pieces of memory of one length.
type runs struct {
	offsets []int // from the tile's corner
	bytes   int
}

// exact describes a tile whose innermost axes are known to be adjacent.
func (r *runs) exact(g *grid, op int, b *box, axes int) {
	r.bytes, r.offsets = volume(&b.extent, axes)*g.ops[op].size, append(r.offsets[:0], 0)
	for axis := axes; axis < g.rank; axis++ {
		r.offsets = spread(r.offsets, b.extent[axis], g.ops[op].pitch[axis])
	}
}

// covering describes the cache lines of any tile: a run may include short gaps.
func (r *runs) covering(g *grid, op int, b *box) {
	r.bytes, r.offsets = g.ops[op].size, append(r.offsets[:0], 0)
	var axes perAxis
	for _, axis := range g.nearest(op, &axes) {
		pitch := g.ops[op].pitch[axis]
		if len(r.offsets) > 1 || mem.Abs(pitch) > r.bytes+kernel.Line {
			r.offsets = spread(r.offsets, b.extent[axis], pitch)
			continue
		}
		reach := (b.extent[axis] - 1) * pitch
		r.offsets[0] += min(reach, 0)
		r.bytes += mem.Abs(reach)
	}
}

// prefetcher asks for a tile's memory a little at a time.
type prefetcher struct {
	runs      *runs // nil for nothing
	corner    unsafe.Pointer
	run, done int
	pace      int // bytes at each step
}

// spread sets the pace that covers the tile in n steps.
func (p *prefetcher) spread(n int) {
	if p.runs != nil {
		p.pace = mem.CeilDiv(mem.CeilDiv(len(p.runs.offsets)*p.runs.bytes, n), kernel.Line) * kernel.Line
	}
}

func (p *prefetcher) advance() {
	bytes := p.pace
	for bytes > 0 && p.run < len(p.runs.offsets) {
		n := min(bytes, p.runs.bytes-p.done)
		kernel.Prefetch(unsafe.Add(p.corner, p.runs.offsets[p.run]+p.done), n)
		bytes -= n
		if p.done += n; p.done == p.runs.bytes {
			p.run, p.done = p.run+1, 0
		}
	}
}

// stage is the layout of a buffer that holds a tile of the destination, a run
// in each row. Rows are an odd number of cache lines apart, so that they spread
// over the cache, and a spare line precedes each.
type stage struct {
	runAxes  int // the innermost axes, which make up a run
	rowPitch int
	rows     int
	long     bool // a whole run has at least a cache line
}

func (s *stage) lay(g *grid) {
	_, adjacent := g.run(0)
	s.runAxes = 1
	for s.runAxes < adjacent && g.tile[s.runAxes-1] == g.extent[s.runAxes-1] {
		s.runAxes++
	}
	run := volume(&g.tile, s.runAxes)
	s.rowPitch = (mem.CeilDiv(run*g.ops[0].size, kernel.Line) + 1 | 1) * kernel.Line
	s.rows, s.long = volume(&g.tile, g.rank)/run, run*g.ops[0].size >= kernel.Line
}

func (s *stage) hold(buffer *scratch) unsafe.Pointer {
	return unsafe.Add(buffer.hold(s.rows*s.rowPitch+kernel.Line), kernel.Line)
}

func (s *stage) operand(g *grid, b *box) operand {
	o := operand{size: g.ops[0].size}
	next := o.size
	for axis := range g.rank {
		if axis == s.runAxes {
			next = s.rowPitch
		}
		o.pitch[axis] = next
		next *= b.extent[axis]
	}
	return o
}

// continues reports whether each run of b follows a run, of a cache line or more,
// of the tile before it.
func (s *stage) continues(b *box) bool { return s.long && b.first[s.runAxes-1] > 0 }

// drain streams a staged tile out. Writing part of a cache line means reading
// it first. So where the next tile continues the runs, the drain pauses at the
// last whole line and keeps the rest in the spare line, and the next resumes there.
type drain struct {
	stage           *stage
	runs            *runs
	dst, buffer     unsafe.Pointer
	resumes, pauses bool
}

// prefetchEdges asks for the lines that will be written in part.
func (d *drain) prefetchEdges() {
	if d.resumes && d.pauses {
		return
	}
	for _, offset := range d.runs.offsets {
		start := unsafe.Add(d.dst, offset)
		if !d.resumes && uintptr(start)%kernel.Line != 0 {
			kernel.Prefetch(start, 1)
		}
		if !d.pauses && (uintptr(start)+uintptr(d.runs.bytes))%kernel.Line != 0 {
			kernel.Prefetch(unsafe.Add(start, d.runs.bytes-1), 1)
		}
	}
}

// write drains the tile, and prefetches the next at the same pace, so that
// reads and writes of memory overlap.
func (d *drain) write(ahead *prefetcher) {
	const piece = 1024
	ahead.spread(len(d.runs.offsets) * max(d.runs.bytes/piece, 1))
	for row, offset := range d.runs.offsets {
		dst, src := unsafe.Add(d.dst, offset), unsafe.Add(d.buffer, row*d.stage.rowPitch)
		skew := int(uintptr(dst) % kernel.Line)
		at, end := 0, d.runs.bytes
		if d.resumes {
			at = -skew
		}
		if d.pauses {
			end -= (skew + end) % kernel.Line
		}
		for next := piece - skew; at < end; at, next = next, next+piece {
			if end-next < piece/2 {
				next = end
			}
			ahead.advance()
			kernel.Stream(unsafe.Add(dst, at), unsafe.Add(src, at), next-at)
		}
		if d.pauses && end < d.runs.bytes {
			last := *(*[kernel.Line]byte)(unsafe.Add(src, d.runs.bytes-kernel.Line))
			*(*[kernel.Line]byte)(unsafe.Add(src, -kernel.Line)) = last
		}
	}
}
