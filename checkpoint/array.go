package checkpoint

import (
	"reflect"
	"slices"

	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
)

// array is where a record will be loaded: a view, a Dynamic, or a run from start.
type array struct {
	record   int
	recoder  *flat.Recoder
	view     *mem.Desc
	regrowth *record.Regrowth
	start    address
	memory   memory
	piece    *piece // may be nil
	// unallocated is set for a view that gets its memory as it is read.
	unallocated bool
}

// addArray lists an array with elements of a type, in the memory that the walk is in.
func (l *loader) addArray(a *array, b *binding, elem reflect.Type) {
	if l.Err != nil {
		return
	}
	rec := &l.file.Index[a.record]
	if b.recoder == nil || b.recoder.Dst.Go != elem || !rec.SameType(b.recoded.Header) {
		b.recoded = rec
		b.recoder, l.Err = elementRecoder(l.file, rec, elem, l.fieldRules())
	}
	a.memory, a.recoder = l.memory, b.recoder
	l.arrays = push(l.arrays, a)
	l.postponed++
}

func (l *loader) target(a *array) flat.Array {
	switch {
	case a.view != nil:
		return flat.OfView(a.view, l.file.Index[a.record].Order(), a.recoder)
	case a.regrowth != nil:
		return flat.OfChunks(a.regrowth.Reserve(), a.recoder)
	}
	return flat.OfRun(a.start, a.recoder)
}

// justify reports whether to go on with an allocation. A compressed file must prove its
// arrays before it gets much more memory than its own size.
func (l *loader) justify() bool {
	doubted := l.budget.Spent/flat.Trust > max(l.file.Size, flat.BlockBytes)
	if doubted && l.verified == 0 && !l.partial && l.Err == nil {
		for i := range l.file.Index {
			l.verified += int64(l.file.Index[i].Payload())
		}
		const mostPasses = 3
		l.meter.Total = mostPasses * l.verified
		l.Err = l.file.Verify(l.meter)
		l.named = l.Err != nil
	}
	return l.Err == nil
}

// verifyArrays checks every block, and reads those of private arrays into them.
func (l *loader) verifyArrays() error {
	if !l.justify() {
		return l.Err
	}
	l.dropCovered()
	var dropped []*array
	if !l.partial {
		dropped = l.dropped()
	}
	all := slices.Concat(dropped, l.arrays)
	l.arrays = slices.DeleteFunc(l.arrays, func(a *array) bool { return a.memory == private })
	total := l.verified + l.payload(all) + l.payload(l.arrays)
	l.meter.Total = max(l.meter.Total, total)
	if err := l.meter.Add(l.meter.Total - total); err != nil {
		return err
	}
	err := l.read(all, false, func(a *array) container.Target {
		if a.regrowth != nil {
			a.regrowth.Reserve()
		}
		if a.memory != private {
			return container.Target{Array: flat.Array{Recoder: a.recoder}}
		}
		if a.unallocated {
			record.Allocate(a.view, a.recoder)
		}
		return container.Target{Array: l.target(a), Write: true}
	})
	if err != nil {
		return err
	}
	return l.meter.Add(0)
}

// dropCovered drops the excerpts that lie in a host which is loaded.
func (l *loader) dropCovered() {
	if len(l.Excerpts) == 0 {
		return
	}
	groups := map[int]int{}
	for _, a := range l.arrays {
		if a.piece != nil && a.piece.group != 0 {
			groups[a.record] = a.piece.group
		}
	}
	l.arrays = slices.DeleteFunc(l.arrays, func(a *array) bool {
		host, isExcerpt := l.file.HostOf(a.record)
		return isExcerpt && a.piece != nil && a.piece.group != 0 && groups[host] == a.piece.group
	})
}

// dropped returns an array without a target for each record that has blocks and is not loaded.
func (l *loader) dropped() (arrays []*array) {
	loaded := make([]bool, len(l.file.Index))
	for _, a := range l.arrays {
		loaded[a.record] = true
	}
	for i := range loaded {
		if _, isExcerpt := l.file.HostOf(i); !loaded[i] && !isExcerpt {
			arrays = append(arrays, &array{record: i, memory: live})
		}
	}
	return arrays
}

func (l *loader) payload(arrays []*array) (bytes int64) {
	for _, a := range arrays {
		bytes += int64(l.file.Index[a.record].Payload())
	}
	return bytes
}

// fillArrays reads the arrays that are not private. From here on the state changes.
func (l *loader) fillArrays() error {
	l.meter.Context = nil
	for _, a := range l.arrays {
		if a.regrowth != nil { // first, since others may lie in what it clears
			a.regrowth.Cut()
		}
	}
	for _, m := range []memory{live, shared} {
		arrays := slices.DeleteFunc(slices.Clone(l.arrays), func(a *array) bool { return a.memory != m })
		err := l.read(arrays, m == shared, func(a *array) container.Target { return container.Target{Array: l.target(a), Write: true} })
		if err != nil {
			return err
		}
	}
	l.meter.Finish()
	return nil
}

// read reads the records of some arrays. One that serves several is read once for each.
func (l *loader) read(arrays []*array, serial bool, target func(*array) container.Target) error {
	for len(arrays) > 0 {
		byRecord := func(a, b *array) int { return a.record - b.record }
		first, last := slices.MinFunc(arrays, byRecord).record, slices.MaxFunc(arrays, byRecord).record
		now := make([]*array, last+1-first)
		var again []*array
		for _, a := range arrays {
			if now[a.record-first] == nil {
				now[a.record-first] = a
			} else {
				again = append(again, a)
			}
		}
		err := l.file.Read(first, last+1, container.Pass{
			Meter:  l.meter,
			Serial: serial,
			Skips:  func(i int) bool { return now[i-first] == nil },
			Target: func(i int) container.Target { return target(now[i-first]) },
		})
		if err != nil {
			return err
		}
		arrays = again
	}
	return nil
}
