package walk

import (
	"math/bits"

	"github.com/strided/strided/internal/mem"
)

const (
	mostParts    = 256 // of a Pinned job
	mostCopies   = 16
	unevenParts  = 4  // times as many as for even work
	vectorPoints = 16 // rows are cut at multiples of this
)

// wantedParts returns the most parts that are useful, for work that would pay for some threads.
func (j *Job) wantedParts(paid, threads int) int {
	times := 1
	if j.Uneven {
		times = unevenParts
	}
	switch {
	case j.Pinned && paid > 1:
		return min(2*paid*times, mostParts)
	case threads > 1:
		return min(4*paid, threads*tasksPerWorker) * times
	}
	return 1
}

// copies returns how many parts there may be if all but the first have private memory:
// so few that it costs little beside the work.
func (j *Job) copies(paid, threads int) int {
	if j.Copy == 0 {
		return 0
	}
	most := threads
	if j.Pinned {
		most = min(paid, mostCopies)
	}
	paidCopies := min(float64(tuned.copies), j.Cycles/float64(tuned.copyCycles)) / float64(j.Copy)
	most = min(most, 1+int(paidCopies))
	if j.Pinned {
		return 1 << (bits.Len(uint(most)) - 1) // which most numbers of threads divide
	}
	return most
}

// cutParts makes at most wanted parts. It cuts between tiles first, and then through them,
// each time from the outermost axis in.
func (p *Plan) cutParts(j *Job, wanted int, joined *[mem.MaxRank]bool) {
	g := &p.parts
	g.rank, g.extent, g.tile = p.tiles.rank, p.tiles.extent, p.tiles.extent
	finest := perAxis{vectorPoints, 1, 1, 1, 1, 1, 1, 1}
	switch {
	case j.Whole:
		finest[0] = 1
	case g.rank > 1:
		finest[0] = tuned.shortestRow
	}
	for _, unit := range [...]*perAxis{&p.tiles.tile, &finest} {
		for at := g.rank - 1; at >= 0 && wanted > 1; at-- {
			pieces := wanted / (g.tiles() / g.count(at))
			if !joined[p.order[at]] && pieces > g.count(at) {
				g.tile[at] = min(g.tile[at], roundUp(mem.CeilDiv(g.extent[at], pieces), unit[at]))
			}
		}
	}
	p.Parts = g.tiles()
}
