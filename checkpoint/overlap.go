package checkpoint

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/share"
)

// occupant is memory of a state being saved that may overlap other such memory.
type occupant struct {
	region share.Region
	// identity is that of a pointer or a slice. For a View, a Dynamic or a marshaller,
	// its data is the address of that.
	identity
	object, chunk, record int
	offset                int // of a marshaller among the values
}

// occupy notes memory of the object that is about to be numbered.
func (e *encoder) occupy(region share.Region, id identity, chunk int) {
	e.occupants = push(e.occupants, &occupant{region, id, e.objects, chunk, e.Records, len(e.Values)})
}

// isHidden reports whether the memory is inside a marshaller, and so is no object's.
func (o *occupant) isHidden() bool { return o.plan.kind == container.Binary }

// array describes the elements that the occupant's record has, if another could hold them.
func (o *occupant) array() *mem.Desc {
	switch {
	case o.plan.kind == container.View && o.plan.view(o.data).Bytes() > minShared:
		return o.plan.view(o.data)
	case o.plan.kind == container.NumberSlice && o.len*o.plan.numbers.Size > minShared:
		return new(mem.Row(o.plan.numbers, o.data, o.len))
	}
	return nil
}

// sharing returns the sets of occupants that share memory. Each is in the order of
// rising address, then of falling capacity, then of falling length.
func (e *encoder) sharing() [][]*occupant {
	longestFirst := func(a, b *occupant) int { return cmp.Compare(b.len, a.len) }
	return share.Overlapping(e.occupants, func(o *occupant) share.Region { return o.region }, longestFirst)
}

// openSharing notes the marshallers whose arrays are shared, and reports whether there
// are any. If they must be opened, since they share with an object, why names a pair.
func (e *encoder) openSharing(sets [][]*occupant) (found bool, why error) {
	for _, set := range sets {
		visible := slices.IndexFunc(set, func(o *occupant) bool { return !o.isHidden() })
		for _, o := range set {
			if !o.isHidden() || visible < 0 && set[0].data == set[len(set)-1].data {
				continue
			}
			found, e.opened[o.plan] = true, true
			if visible >= 0 && why == nil {
				why = fault.New(fault.ErrType, "%s shares memory with %s, so it must be saved field by field",
					container.Describe(e.NameAt(o.offset, container.MaxDepth)), container.Describe(e.NameOfObject(set[visible].object)))
			}
		}
	}
	return found, why
}

// describeSharing adds to the manifest what is shared, and what is stored elsewhere.
func (e *encoder) describeSharing(sets [][]*occupant) error {
	sets = slices.DeleteFunc(sets, func(set []*occupant) bool { return set[0].isHidden() })
	slices.SortFunc(sets, func(a, b []*occupant) int { return cmp.Or(a[0].object-b[0].object, a[0].chunk-b[0].chunk) })
	sums := layoutSums{}
	for _, set := range sets {
		block := make([]container.Member, len(set))
		for i, o := range set {
			offset := int(o.region.Start - set[0].region.Start)
			block[i] = container.Member{Object: o.object, Chunk: o.chunk, Offset: offset, Layout: sums.of(o.plan.element())}
			if o.plan.elem != nil && o.object > 0 {
				e.Types[e.typeOf(o.plan)].ElemSize = o.plan.elem.size
			}
		}
		e.Shared = append(e.Shared, block)
		if err := e.addExcerpts(set); err != nil {
			return err
		}
	}
	slices.SortFunc(e.Excerpts, func(a, b container.Excerpt) int { return a.Record - b.Record })
	for i, host := range e.partHosts {
		object, saved := e.known[host]
		if !saved { // only the part's own elements lead to it
			return container.In(e.NameOfObject(e.Parts[i].Object), fault.New(fault.ErrType, "a cycle cannot be saved: it leads to a slice that includes itself"))
		}
		e.Parts[i].Host = object
	}
	return nil
}

// addExcerpts has the arrays of a set refer to each other for the elements that they share.
func (e *encoder) addExcerpts(set []*occupant) error {
	var types []*mem.Type
	arrays, records := map[*mem.Type][]*mem.Desc{}, map[*mem.Type][]int{}
	for _, o := range set {
		if array, elem := o.array(), o.plan.numbers; array != nil {
			if arrays[elem] == nil {
				types = append(types, elem)
			}
			arrays[elem], records[elem] = append(arrays[elem], array), append(records[elem], o.record)
		}
	}
	for _, elem := range types {
		excerpts, pools := share.Excerpts(arrays[elem])
		for _, pool := range pools {
			records[elem] = append(records[elem], e.Records)
			e.Pools++
			if err := e.Add(container.Source{Elem: savedElement(elem.Go), Start: pool.Origin, Len: pool.Len}); err != nil {
				return err
			}
		}
		for _, x := range excerpts {
			e.Excerpts = append(e.Excerpts, container.Excerpt{Record: records[elem][x.Array], Host: records[elem][x.Host], First: x.First, Steps: x.Steps})
		}
	}
	return nil
}

// element returns the type of what a pointer, slice, View or Dynamic leads to.
func (p *plan) element() *mem.Type {
	if p.elem != nil {
		return p.elem.memory
	}
	return p.numbers
}

// layoutSums caches checksums of where types have their parts in memory.
type layoutSums map[*mem.Type]uint32

func (sums layoutSums) of(t *mem.Type) uint32 {
	if sum, known := sums[t]; known {
		return sum
	}
	text := fmt.Appendf(nil, "%d %d", t.Number, t.Size)
	if t.Kind == mem.Array {
		text = fmt.Appendf(text, " %d", sums.of(t.Elem))
	}
	for _, f := range t.Fields {
		text = fmt.Appendf(text, " %s %d %d", f.Name, f.Offset, sums.of(f.Type))
	}
	sums[t] = crc32.ChecksumIEEE(text)
	return sums[t]
}
