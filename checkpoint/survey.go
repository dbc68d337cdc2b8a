package checkpoint

import (
	"reflect"

	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/share"
)

// survey passes over a state before it is encoded, to learn which of its objects may
// share memory. The encoder then keeps track of those alone.
type survey struct {
	// found, if not nil, also learns what a load needs to know of the state.
	found *holdings

	census  share.Census
	opened  map[*plan]bool    // the marshallers that are saved field by field
	entered map[identity]bool // suspects, which need no further visit
	long    []identity        // slices that are worth storing as parts of others
	visits  map[*plan]visits  // to the elements of those
	recent  *plan             // of the last value in an interface
	tooDeep bool              // to see all, so that everything is a suspect
}

func newSurvey(opened map[*plan]bool, found *holdings) *survey {
	return &survey{found: found, opened: opened, entered: map[identity]bool{}, visits: map[*plan]visits{}}
}

// identity is the same for references that are stored as one object.
type identity struct {
	plan *plan
	sliceHeader
}

// minShared is the size above which elements that are shared are stored only once.
const minShared = 256

func (s *survey) suspects(r share.Region) bool { return s.tooDeep || s.census.Suspects(r) }

// planOf is planFor for a value in an interface, which is often like the one before.
func (s *survey) planOf(held reflect.Value) *plan {
	if s.recent == nil || s.recent.typ != held.Type() {
		s.recent = planFor(held.Type())
	}
	return s.recent
}

func (s *survey) value(p *plan, at address, depth int) {
	if depth > container.MaxDepth {
		s.tooDeep = true
		return
	}
	switch p.kind {
	case container.Struct:
		for i := range p.fields {
			if f := &p.fields[i]; f.refers {
				s.value(f.plan, part(at, f.offset), depth+1)
			}
		}
	case container.Array:
		s.elements(p.elem, at, p.len, depth+1)
	case container.Interface, container.Error:
		if held := p.value(at).Elem(); held.IsValid() && s.planOf(held).refers {
			s.value(s.planOf(held), addressable(held), depth+1)
		}
	case container.Pointer, container.Slice, container.NumberSlice, container.Map:
		s.reference(p, p.referent(at), depth+1)
	case container.Binary:
		if s.opened[p] {
			s.value(p.opened, at, depth)
		} else {
			s.count(p.hiddenArrays(at)...)
		}
	case container.Time:
		s.found.addZone(*p.time(at))
	case container.View:
		if view := p.view(at); view.Len > 0 {
			s.count(share.View(view))
		}
	case container.Dynamic:
		s.count(chunkRegions(p.chunks(at))...)
	}
}

// count notes the memory of arrays that cannot move.
func (s *survey) count(regions ...share.Region) {
	for _, r := range regions {
		s.census.Add(r)
		s.found.addArray(r)
	}
}

// chunkRegions returns the whole chunks, since appending may use the rest of the last.
func chunkRegions(c *mem.Chunked) []share.Region {
	regions := make([]share.Region, len(c.Chunks))
	for i, chunk := range c.Chunks {
		regions[i] = share.Run(chunk, c.Elem.Size<<c.Shift)
	}
	return regions
}

func (s *survey) elements(p *plan, first address, n, depth int) {
	for i := 0; i < n && p.refers; i++ {
		s.value(p, p.index(first, i), depth)
	}
}

// reference visits an object twice at most: the second time makes it a suspect.
func (s *survey) reference(p *plan, target sliceHeader, depth int) {
	region, hasMemory := p.region(target)
	id := identity{p, target}
	if !hasMemory {
		return
	}
	suspect := s.census.Add(region)
	if suspect && (p.kind == container.Map || p.elem.refers) {
		if s.entered[id] {
			return
		}
		s.entered[id] = true
	}
	switch {
	case p.kind == container.Slice && target.len*p.elem.size > minShared:
		s.long = append(s.long, id)
		s.longElements(p.elem, target, depth)
	case p.kind != container.Map:
		s.elements(p.elem, target.data, target.len, depth)
	case p.key.refers || p.elem.refers:
		keys, values, n := p.copyEntries(target.data)
		s.elements(p.key, keys, n, depth)
		s.elements(p.elem, values, n, depth)
	}
}
