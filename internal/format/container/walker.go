package container

import "github.com/strided/strided/internal/fault"

// Value is what a Walker finds.
type Value struct {
	Place
	Name    []byte // valid during the call
	Object  int    // its number, or -1
	Repeats bool   // it is the same as that earlier object
	Nil     bool
	InName  bool   // it is a map's key, or a part of one, that is spelt in the name of its value
	Record  int    // that holds its elements, or -1
	Len     int    // of a Slice or Map
	Spare   int    // the capacity of a slice, less its length
	Part    *Part  // for a Slice whose elements are stored in another
	Data    []byte // of a scalar, String, Binary or Time, or the text of an Error
	Zone    Zone   // of a Time
	Limit   uint64 // of a Dynamic
	Holds   int    // the type in an Interface or Error that is not nil
}

// Walker passes over values by their stored types.
type Walker struct {
	*Cursor
	// Visit is called for each value once its start is read, before its parts.
	Visit     func(v *Value)
	Names     bool // whether to keep track of them
	inName    bool
	name, key []byte
	value     Value
}

// Walk passes over one value.
func (w *Walker) Walk(storedType, depth int) {
	if w.Err != nil {
		return
	}
	t := &w.Types[storedType]
	w.begin(t, storedType, depth)
	w.Visit(&w.value)
	if w.value.Nil || w.value.Repeats || w.value.Part != nil || !w.Enter(depth) {
		return
	}
	parent := len(w.name)
	switch n := w.value.Len; t.Kind {
	case Pointer:
		w.Walk(t.Elem, depth+1)
	case Interface, Error:
		w.Walk(w.value.Holds, depth+1)
	case Struct:
		for i := 0; i < len(t.Fields) && w.Err == nil; i++ {
			if w.Names {
				w.name = AppendField(w.name[:parent], t.Fields[i].Name)
			}
			w.Walk(t.Fields[i].Type, depth+1)
		}
	case Array, Slice, Map:
		for i := 0; i < n && w.Err == nil; i++ {
			w.name = w.name[:parent]
			if t.Kind == Map {
				w.walkKey(t.Key, i, depth+1)
			} else if w.Names {
				w.name = appendIndex(w.name, "", i)
			}
			w.Walk(t.Elem, depth+1)
		}
	}
	w.name = w.name[:parent]
}

// begin reads what a value has before its parts.
func (w *Walker) begin(t *Type, storedType, depth int) {
	w.value = Value{Place: Place{w.Position, storedType, depth}, Name: w.name, InName: w.inName, Object: -1, Record: -1, Len: t.Len}
	v := &w.value
	switch t.Kind {
	case Unsupported:
		w.Fail(fault.ErrFormat, "the manifest has a value of a type that has none")
	case String, Binary:
		v.Data = w.Text()
	case Time:
		v.Data = w.Text()
		v.Zone = w.Zone()
	case Struct, Array:
		if len(t.Fields) == 0 && t.Kind == Struct || t.Len == 0 && t.Kind == Array {
			w.Bytes(1)
		}
	case Interface, Error:
		v.Holds = w.Concrete()
		v.Nil = v.Holds < 0
		if t.Kind == Error && !v.Nil {
			v.Data = w.Text()
		}
	case Pointer, Slice, Map, NumberSlice:
		w.beginReference(t.Kind, v)
	case View:
		w.Bytes(1)
		v.Object, v.Record = w.NextObject(), w.NextRecord()
	case Dynamic:
		_, v.Limit = w.Growth()
		v.Object, v.Record = w.NextObject(), w.NextRecord()
	case NumberArray:
		w.Bytes(1)
		v.Record = w.NextRecord()
	default:
		v.Data = w.Bytes(t.Kind.Scalar().Size())
	}
}

func (w *Walker) beginReference(kind Kind, v *Value) {
	tag, object := w.Reference()
	v.Nil, v.Repeats = tag == Nil, tag == FirstRepeat
	if !v.Nil {
		v.Object = object
	}
	switch {
	case tag != New:
	case kind == NumberSlice:
		v.Spare = w.Spare()
		v.Record = w.NextRecord()
	case kind == Slice:
		v.Spare = w.Spare()
		v.Len, v.Part = w.Length(object)
	case kind == Map:
		v.Len = w.Count()
	}
}

// Skip passes over one value.
func (c *Cursor) Skip(storedType, depth int) {
	w := Walker{Cursor: c, Visit: func(*Value) {}}
	w.Walk(storedType, depth)
}
