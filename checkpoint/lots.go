package checkpoint

import (
	"slices"

	"github.com/strided/strided/internal/par"
)

// plainEntries appends the entries of a large map that number no objects and no records.
// Those can be encoded in any order and on all threads. They are dealt by their checksums
// into lots, each of which is then put in order within a cache.
func (e *encoder) plainEntries(p *plan, keys, values address, n, depth int) error {
	const count = 256
	workers := par.Workers(n, maxSortedKeys)
	dealt, errs := make([][count]lot, workers), make([]error, workers)
	par.Run(workers, workers, func(_, w int) {
		entry := new(encoder)
		for i := range dealt[w] {
			dealt[w][i].reserve(n/workers/count*5/4, p.key.size+p.elem.size)
		}
		for i, end := par.Share(n, workers, w); i < end; i++ {
			entry.Values = entry.Values[:0]
			entry.value(p.key, p.key.index(keys, i), depth)
			entry.value(p.elem, p.elem.index(values, i), depth)
			dealt[w][checksum(entry.Values)%count].add(entry.Values)
		}
		errs[w] = entry.err
	})
	starts := []int{len(e.Values)}
	for i := range count {
		starts = append(starts, starts[i])
		for w := range dealt {
			starts[i+1] += len(dealt[w][i].bytes)
		}
	}
	e.Values = slices.Grow(e.Values, starts[count]-starts[0])[:starts[count]]
	lists := make([][][]byte, workers)
	par.Run(count, workers, func(worker, i int) {
		entries := lists[worker][:0]
		for w := range dealt {
			entries = dealt[w][i].appendEntries(entries)
		}
		lists[worker] = entries
		order, _ := sortByBytes(len(entries), true, func(b []byte, k int) []byte { return append(b, entries[k]...) })
		room := e.Values[starts[i]:starts[i+1]]
		for _, k := range order {
			room = room[copy(room, entries[k]):]
		}
	})
	return errs[0] // the only one is too deep a nesting, which all entries have
}

// lot is some encoded entries of a map.
type lot struct {
	bytes []byte
	sizes []int
}

// reserve makes room for n entries of about a size.
func (l *lot) reserve(n, size int) { l.bytes, l.sizes = make([]byte, 0, n*size), make([]int, 0, n) }

func (l *lot) add(entry []byte) {
	l.bytes = append(l.bytes, entry...)
	l.sizes = append(l.sizes, len(entry))
}

func (l *lot) appendEntries(entries [][]byte) [][]byte {
	entries, rest := slices.Grow(entries, len(l.sizes)), l.bytes
	for _, size := range l.sizes {
		entries = append(entries, rest[:size])
		rest = rest[size:]
	}
	return entries
}
