package flat

import (
	"slices"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/mem"
)

// Rules says how two element types may differ, beyond byte order, padding, the
// order of fields and the size of int.
type Rules struct {
	Widen        bool // a number may become another that holds all its values
	WidenBools   bool // and so may a bool, as 0 or 1
	AllowMissing bool // a field that only the destination has keeps its value
	AllowExtra   bool // a field that only the source has is dropped
	// WidenHalves converts float16 values, for the formats that have them.
	WidenHalves func(dst []float32, src []uint16)
}

// Recoder translates adjacent elements of one type into another. One of the two
// is a type in memory, and the other a form in a file.
type Recoder struct {
	Dst, Src *mem.Type
	steps    []step
	// Verbatim is set if the bytes need no change.
	Verbatim bool
	narrows  bool // a 64-bit int becomes a 32-bit one
	// writesAll and readsAll are set if the steps touch every byte of Dst, or of Src.
	// Other bytes may be pointers or locks, so they never pass through a buffer.
	writesAll, readsAll bool
}

// step translates count adjacent parts of each element.
type step struct {
	action             action
	dstAt, srcAt       int
	dstSize, srcSize   int
	count              int
	dstKind, srcKind   mem.Kind
	dstSwaps, srcSwaps bool   // the byte order is not this machine's
	inner              []step // of a repeat
	widenHalves        func(dst []float32, src []uint16)
}

type action uint8

const (
	keep      action = iota // copy dstSize bytes
	zero                    // clear dstSize bytes
	translate               // convert scalars
	repeat
)

// NewRecoder returns the translation of src to dst, or an error naming both.
func NewRecoder(dst, src *mem.Type, rules Rules) (*Recoder, error) {
	r := &Recoder{Dst: dst, Src: src}
	if why, ok := r.plan(&r.steps, dst, src, 0, 0, rules); !ok {
		return nil, fault.New(fault.ErrType, "the stored elements are %s, not %s%s", src, dst, why)
	}
	r.Verbatim = dst.Size == src.Size && isWhole(r.steps, dst.Size)
	written, read := touched(r.steps)
	r.writesAll = written == dst.Size
	r.readsAll = read == src.Size
	return r, nil
}

// Zeroing returns a Recoder that reads nothing, and writes zeros.
func Zeroing(dst, src *mem.Type) *Recoder {
	return &Recoder{Dst: dst, Src: src, steps: []step{{action: zero, dstSize: dst.Size}}, writesAll: true}
}

// touched returns how many bytes of an element the steps write and read.
func touched(steps []step) (written, read int) {
	for _, s := range steps {
		switch s.action {
		case keep:
			written += s.dstSize
			read += s.dstSize
		case zero:
			written += s.dstSize
		case translate:
			written += s.count * s.dstSize
			read += s.count * s.srcSize
		case repeat:
			innerWritten, innerRead := touched(s.inner)
			written += s.count * innerWritten
			read += s.count * innerRead
		}
	}
	return written, read
}

func isWhole(steps []step, size int) bool {
	return len(steps) == 1 && steps[0].action == keep && steps[0].dstSize == size
}

func (r *Recoder) plan(steps *[]step, dst, src *mem.Type, dstAt, srcAt int, rules Rules) (why string, ok bool) {
	switch {
	case dst.Kind == mem.Struct && src.Kind == mem.Struct:
		return r.planFields(steps, dst, src, dstAt, srcAt, rules)
	case dst.Kind == mem.Array && src.Kind == mem.Array && dst.Len == src.Len:
		var inner []step
		why, ok = r.plan(&inner, dst.Elem, src.Elem, 0, 0, rules)
		s := step{action: repeat, dstSize: dst.Elem.Size, srcSize: src.Elem.Size, count: dst.Len, inner: inner}
		if s.dstSize == s.srcSize && isWhole(inner, s.dstSize) {
			s = step{action: keep, dstSize: dst.Size}
		}
		add(steps, s, dstAt, srcAt)
		return why, ok
	case dst.Kind.Size() == 0 || src.Kind.Size() == 0 || dst.Kind != src.Kind && !rules.widens(dst, src):
		return "", false
	}
	s := step{action: translate, count: 1, dstSwaps: swaps(dst), srcSwaps: swaps(src), widenHalves: rules.WidenHalves}
	var dstParts int
	s.dstKind, dstParts = partsOf(dst.Number)
	s.srcKind, s.count = partsOf(src.Number)
	s.dstSize, s.srcSize = s.dstKind.Size(), s.srcKind.Size()
	r.narrows = r.narrows || s.dstSize < s.srcSize
	// Only 0 and 1 are safe to have in a bool.
	if dst.Number == src.Number && s.dstSwaps == s.srcSwaps && (dst.Kind != mem.Bool || dst.Go == nil) {
		s = step{action: keep, dstSize: dst.Size}
	}
	add(steps, s, dstAt, srcAt)
	if s.action == translate && dstParts > s.count {
		add(steps, step{action: zero, dstSize: s.dstSize}, dstAt+s.dstSize, srcAt)
	}
	return "", true
}

func (r *Recoder) planFields(steps *[]step, dst, src *mem.Type, dstAt, srcAt int, rules Rules) (why string, ok bool) {
	sources := make(map[string]mem.Field, len(src.Fields))
	for _, field := range src.Fields {
		sources[field.Name] = field
	}
	for _, to := range dst.Fields {
		from, found := sources[to.Name]
		delete(sources, to.Name)
		if !found && !rules.AllowMissing {
			return " (field " + mem.Printable(to.Name) + " is not stored)", false
		}
		if !found {
			continue
		}
		if why, ok := r.plan(steps, to.Type, from.Type, dstAt+to.Offset, srcAt+from.Offset, rules); !ok {
			return why, false
		}
	}
	extra := slices.IndexFunc(src.Fields, func(f mem.Field) bool { return sources[f.Name].Type != nil })
	if extra >= 0 && !rules.AllowExtra {
		return " (field " + mem.Printable(src.Fields[extra].Name) + " is only in the stored ones)", false
	}
	return "", true
}

// add appends a step, or lengthens the last if both keep neighbouring bytes.
func add(steps *[]step, s step, dstAt, srcAt int) {
	s.dstAt, s.srcAt = dstAt, srcAt
	if s.dstSize == 0 || s.action == repeat && (s.count == 0 || len(s.inner) == 0) {
		return
	}
	if n := len(*steps); n > 0 && s.action == keep {
		last := &(*steps)[n-1]
		if last.action == keep && last.dstAt+last.dstSize == dstAt && last.srcAt+last.dstSize == srcAt {
			last.dstSize += s.dstSize
			return
		}
	}
	*steps = append(*steps, s)
}

// partsOf splits a complex kind into its two floats.
func partsOf(kind mem.Kind) (part mem.Kind, count int) {
	if kind == mem.Complex64 || kind == mem.Complex128 {
		return kind - mem.Complex64 + mem.Float32, 2
	}
	return kind, 1
}

// widens reports whether src may be read as dst. That Check can tell whether a
// stored int64 fits lets it be read as an int on every machine.
func (rules Rules) widens(dst, src *mem.Type) bool {
	if !rules.Widen || src.Kind == mem.Bool && !rules.WidenBools {
		return false
	}
	checked := dst.Kind == mem.Int && src.Kind == mem.Int64 || dst.Kind == mem.Uint && src.Kind == mem.Uint64
	return holds(dst.Number, src.Number) || checked && !src.BigEndian
}

// holds reports whether every value of kind src is also one of kind dst.
func holds(dst, src mem.Kind) bool {
	dst, dstParts := partsOf(dst)
	src, srcParts := partsOf(src)
	d, s := ranges[dst], ranges[src]
	return dstParts >= srcParts && d.digits >= s.digits && d.class >= s.class
}

// ranges gives the binary digits of each kind, and its class: each class has
// values that those before it lack.
var ranges = [mem.Kinds]struct{ class, digits int }{
	mem.Bool:  {0, 1},
	mem.Uint8: {1, 8}, mem.Uint16: {1, 16}, mem.Uint32: {1, 32}, mem.Uint64: {1, 64},
	mem.Int8: {2, 7}, mem.Int16: {2, 15}, mem.Int32: {2, 31}, mem.Int64: {2, 63},
	mem.Float16: {3, 11}, mem.Float32: {3, 24}, mem.Float64: {3, 53},
}
