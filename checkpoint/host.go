package checkpoint

import (
	"slices"

	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/share"
)

// Objects that hold pointers cannot wait for the rest of their block, since they must be walked
// to reach it. As a rule the first includes all others, and is their host.

// isHost reports whether a piece comes first in its block, and none of its type ends after it.
func (p *piece) isHost() bool {
	own := p.block.stored[0]
	return p.seat == 0 && !slices.ContainsFunc(p.block.stored, func(m container.Member) bool {
		return m.Layout == own.Layout && m.Offset+p.block.outline[m.Object].Cap*p.Elem.Size > p.Size()
	})
}

// settleMember is settle for an object of a block.
func (l *loader) settleMember(o *object) {
	p, b := o.piece, o.piece.block
	l.takeOffer(p)
	if !p.Fixed && (b.hosts.IsEmpty() || !b.hosts.Place(&p.Member)) {
		stretch := b.stretchOf(p)
		b.hosts = share.Block{}
		if len(stretch) == 1 {
			l.settle(o, o.references)
			p.Start, p.Fixed = o.target.data, true
			b.hosts.Place(&p.Member)
			return
		}
		l.settleStretch(stretch)
	}
	if l.Err != nil {
		return
	}
	p.Fixed, o.target.data = true, p.Start
	l.take(claim{region: share.Run(p.Start, p.Size()), object: o.id, piece: p})
	l.load(o, o.references, shared)
}

// takeOffer gives a pointer's target or a slice its best offer, unless it has its place.
func (l *loader) takeOffer(p *piece) {
	if p.owner != nil && !p.Fixed {
		p.Start = l.choose(p.owner, p.owner.references).data
	}
}

// stretchOf returns a piece with those that have been reached and carry its memory on,
// as windows on a slice do.
func (b *block) stretchOf(p *piece) (stretch []*piece) {
	end := 0
	for seat := min(b.swept, p.seat); seat < len(b.pieces); seat++ {
		next := b.pieces[seat]
		if next == nil {
			continue
		}
		if next.Offset >= end && seat > p.seat {
			break
		}
		if next.Offset >= end {
			stretch, b.swept = stretch[:0], seat
		}
		if next.Offset+next.Size() > end || next == p {
			stretch, end = append(stretch, next), max(end, next.Offset+next.Size())
		}
	}
	return stretch
}

// settleStretch places pieces together, and makes them the hosts of their block.
func (l *loader) settleStretch(stretch []*piece) {
	b := stretch[0].block
	for _, p := range stretch {
		l.takeOffer(p)
	}
	if slab := l.arrange(stretch); slab != nil {
		b.slabs = append(b.slabs, slab)
		b.hosts.Place(&slab.Member)
	}
	for _, p := range stretch {
		p.Fixed = true
		b.hosts.Place(&p.Member)
	}
}
