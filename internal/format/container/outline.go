package container

import (
	"slices"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/mem"
)

// Object is where an object is stored that is repeated, or that shared memory.
type Object struct {
	Place
	End Position
	// Cap is the capacity of a slice, and 1 for a pointer.
	Cap int
	// Seats is where it is listed in Shared: once at most, or for a Dynamic once a chunk.
	Seats []Seat
}

// Seat is a place in Manifest.Shared.
type Seat struct{ Block, Member int }

// Outline lists objects by their numbers. It has nil for the ordinary ones, which have
// one reference and memory of their own.
type Outline []*Object

// Of returns an object, or nil if it is ordinary.
func (o Outline) Of(object int) *Object {
	if object < 0 || object >= len(o) {
		return nil
	}
	return o[object]
}

// Outline finds the objects that are not ordinary.
func (r *Reader) Outline(budget *Budget) (Outline, error) {
	outline, err := r.listObjects(budget)
	if err != nil || len(outline) == 0 {
		return nil, err
	}
	var open []*Object
	cursor := r.Start()
	w := Walker{Cursor: &cursor}
	w.Visit = func(v *Value) {
		for len(open) > 0 && open[len(open)-1].Depth >= v.Depth {
			open[len(open)-1].End, open = v.Position, open[:len(open)-1]
		}
		o := outline.Of(v.Object)
		if o == nil || v.Repeats || w.Err != nil {
			return
		}
		o.Place, open = v.Place, append(open, o)
		switch r.Types[v.Type].Kind {
		case Slice:
			o.Cap = v.Len + v.Spare
		case NumberSlice:
			o.Cap = r.Index[v.Record].Len + v.Spare
		}
	}
	w.Walk(0, 0)
	for _, o := range open {
		o.End = cursor.Position
	}
	if len(outline) > cursor.Objects {
		cursor.Fail(fault.ErrFormat, "the manifest lists an object that it does not have")
	}
	return outline, cursor.Err
}

// listObjects returns the outline without the places.
func (r *Reader) listObjects(budget *Budget) (Outline, error) {
	listed := slices.Clone(r.Repeated)
	if r.Version == 1 {
		cursor := r.Start()
		w := Walker{Cursor: &cursor, Visit: func(v *Value) {
			if v.Repeats {
				listed = append(listed, v.Object)
			}
		}}
		w.Walk(0, 0)
		if cursor.Err != nil {
			return nil, cursor.Err
		}
	}
	for _, block := range r.Shared {
		for _, m := range block {
			if m.Offset < 0 || m.Chunk < 0 {
				return nil, fault.New(fault.ErrFormat, "a shared block has an impossible member")
			}
			listed = append(listed, m.Object)
		}
	}
	slices.Sort(listed)
	listed = slices.Compact(listed)
	if len(listed) == 0 {
		return nil, nil
	}
	last := listed[len(listed)-1]
	if listed[0] < 0 || last > len(r.Values) { // each takes a byte or more
		return nil, fault.New(fault.ErrFormat, "the manifest lists an object that it does not have")
	}
	const placeBytes, objectBytes = 16, 128
	if err := budget.Spend(mem.Add(mem.Mul(last, placeBytes), mem.Mul(len(listed), objectBytes))); err != nil {
		return nil, err
	}
	outline, objects := make(Outline, last+1), make([]Object, len(listed))
	for i, number := range listed {
		objects[i].Cap = 1
		outline[number] = &objects[i]
	}
	for b, block := range r.Shared {
		for i, m := range block {
			outline[m.Object].Seats = append(outline[m.Object].Seats, Seat{b, i})
		}
	}
	return outline, nil
}
