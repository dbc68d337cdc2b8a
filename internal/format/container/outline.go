package container

import "github.com/strided/strided/internal/fault"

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
	if r.Version > 1 && r.Repeats == 0 && len(r.Shared) == 0 {
		return nil, nil
	}
	outline, err := r.listObjects(budget)
	if err != nil {
		return nil, err
	}
	var open []*Object
	cursor := r.Start()
	w := Walker{Cursor: &cursor, Visit: func(v *Value) {
		for len(open) > 0 && open[len(open)-1].Depth >= v.Depth {
			open[len(open)-1].End, open = v.Position, open[:len(open)-1]
		}
		o := outline.Of(v.Object)
		if o == nil || v.Repeats {
			return
		}
		o.Place, open = v.Place, append(open, o)
		switch r.Types[v.Type].Kind {
		case Slice:
			o.Cap = v.Len + v.Spare
		case NumberSlice:
			o.Cap = r.Index[v.Record].Len + v.Spare
		}
	}}
	if len(outline) > 0 {
		w.Walk(0, 0)
	}
	for _, o := range open {
		o.End = cursor.Position
	}
	return outline, cursor.Err
}

// listObjects returns the outline without the places.
func (r *Reader) listObjects(budget *Budget) (outline Outline, err error) {
	cursor := r.Start()
	list := func(object int) *Object {
		const pointerBytes, objectBytes = 8, 128
		if missing := object + 1 - len(outline); missing > 0 {
			cursor.Check(budget.Spend(missing * pointerBytes))
			outline = append(outline, make(Outline, missing)...)
		}
		if outline[object] == nil {
			cursor.Check(budget.Spend(objectBytes))
			outline[object] = &Object{Cap: 1}
		}
		return outline[object]
	}
	w := Walker{Cursor: &cursor, Visit: func(v *Value) {
		if v.Repeats {
			list(v.Object)
		}
	}}
	w.Walk(0, 0)
	for b, block := range r.Shared {
		for i, m := range block {
			if m.Object < 0 || m.Object >= cursor.Objects || m.Offset < 0 || m.Chunk < 0 {
				cursor.Fail(fault.ErrFormat, "a shared block has an impossible member")
				break
			}
			o := list(m.Object)
			o.Seats = append(o.Seats, Seat{b, i})
		}
	}
	return outline, cursor.Finish()
}
