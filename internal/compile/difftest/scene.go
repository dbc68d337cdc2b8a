package difftest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// scene is the arguments of one call.
type scene struct {
	random   *rand.Rand
	sizes    []int
	shrunk   bool // small loops take the paths of large ones
	operands []*operand
	buffers  [][]byte
	frees    []func()
	oddities []string // what there is in the way of aliasing and bad indices
}

// operand is an argument in memory.
type operand struct {
	Arg
	place
	typ     reflect.Type
	element reflect.Type
	view    *Element // nil for a slice or a value
	size    int      // of an element
	fields  []field
	buffer  int
}

// guardByte fills the gaps between elements.
const guardByte = 0xa5

func newScene(c *Case, number uint64, elements []Element) *scene {
	s := &scene{random: rand.New(rand.NewPCG(c.Seed, number))}
	s.chooseSizes(&c.Spec)
	for i, arg := range c.Args {
		s.operands = append(s.operands, s.newOperand(arg, reflect.TypeOf(c.Plain).In(i), elements))
	}
	if s.chance(12) {
		s.shorten()
	}
	if s.chance(4) {
		s.alias()
	}
	s.layOut()
	s.fill()
	if s.chance(12) {
		s.spoilIndex()
	}
	return s
}

func (s *scene) close() {
	for _, free := range s.frees {
		free()
	}
}

func (s *scene) chance(oneIn int) bool { return s.random.IntN(oneIn) == 0 }

func (s *scene) notef(format string, args ...any) {
	s.oddities = append(s.oddities, fmt.Sprintf(format, args...))
}

func (s *scene) chooseSizes(spec *Spec) {
	s.shrunk = s.chance(2)
	large := s.chance(24)
	for range spec.Powers {
		size := oneOf(s.random, 2, 4, 4, 8, 8, 16, 16, 32, 64, 128) + s.random.IntN(5) - 1
		switch {
		case large:
			size = oneOf(s.random, 9, 50, 250, 1024, 1<<16)
		case s.chance(30):
			size = 0
		case s.chance(4):
			size = 1 + s.random.IntN(100)
		}
		s.sizes = append(s.sizes, size)
	}
	budget := 10_000.0
	if large {
		budget = 200_000
	}
	for spec.cost(s.sizes) > budget && slices.Max(s.sizes) > 3 {
		k := s.random.IntN(len(s.sizes))
		s.sizes[k] = max(s.sizes[k]/2, min(s.sizes[k], 3))
	}
}

func (s *scene) newOperand(arg Arg, t reflect.Type, elements []Element) *operand {
	o := &operand{Arg: arg, typ: t, buffer: -1}
	switch t.Kind() {
	case reflect.Pointer:
		o.view = &elements[slices.IndexFunc(elements, func(e Element) bool { return e.view == t })]
		t = o.view.element
	case reflect.Slice:
		t = t.Elem()
	}
	o.element, o.size, o.fields = t, int(t.Size()), fieldsOf(t, 0)
	for _, extent := range arg.Extents {
		o.extents = append(o.extents, extent.in(s.sizes))
	}
	return o
}

// someView returns one of the views and slices that pass a test, or nil.
func (s *scene) someView(test func(*operand) bool) *operand {
	for _, i := range s.random.Perm(len(s.operands)) {
		if o := s.operands[i]; o.extents != nil && test(o) {
			return o
		}
	}
	return nil
}

func (s *scene) shorten() {
	o := s.someView(func(o *operand) bool { return o.view != nil && !slices.Contains(o.extents, 0) })
	if o != nil {
		o.extents[s.random.IntN(len(o.extents))]--
		s.notef("%s is short", o.Name)
	}
}

func (s *scene) spoilIndex() {
	o := s.someView(func(o *operand) bool { return o.Role == Index && !slices.Contains(o.extents, 0) })
	if o != nil {
		offset := oneOf(s.random, slices.Collect(o.offsets())...)
		bad := oneOf(s.random, -1, o.Limit.in(s.sizes), o.Limit.in(s.sizes)+2)
		o.fields[0].set(s.buffers[o.buffer][offset:], float64(bad))
		s.notef("%s holds %d", o.Name, bad)
	}
}

// alias puts a written view and another in one buffer.
func (s *scene) alias() {
	var b *operand
	a := s.someView(func(a *operand) bool {
		b = s.someView(func(b *operand) bool {
			roles := a.Role == Output && b.Role <= Output || a.Role == Tally && b.Role == Tally
			return roles && a != b && a.element == b.element && len(a.extents) == len(b.extents) && points(union(a, b)) <= 8*points(a.extents)
		})
		return b != nil
	})
	if a == nil {
		return
	}
	both := union(a, b)
	whole := slices.Clone(both)
	axis := s.random.IntN(len(whole))
	how := oneOf(s.random, "the same as", "the same as", "shifted from", "interleaved with")
	layout := oneOf(s.random, right, right, left, wild)
	if b.view == nil {
		how, layout = oneOf(s.random, "the same as", "shifted from"), right
	}
	start, step := 1, 1
	switch how {
	case "the same as":
		start = 0
		a.extents, b.extents = both, both
	case "interleaved with":
		step = 2
	}
	whole[axis] = whole[axis]*step + start
	shared, bytes := lay(s.random, layout, a.size, whole, false)
	if s.chance(2) {
		a, b = b, a
	}
	a.place, b.place = shared.part(a.extents, axis, 0, step), shared.part(b.extents, axis, start, step)
	a.buffer = s.newBuffer(bytes)
	b.buffer = a.buffer
	s.notef("%s is %s %s", b.Name, how, a.Name)
}

func union(a, b *operand) []int {
	both := slices.Clone(a.extents)
	for axis, extent := range b.extents {
		both[axis] = max(both[axis], extent)
	}
	return both
}

func points(extents []int) int {
	_, n := dense(1, extents)
	return n
}

func (s *scene) layOut() {
	common, mixed := oneOf(s.random, right, right, right, left, padded), s.chance(3)
	for _, o := range s.operands {
		if o.buffer >= 0 {
			continue
		}
		var bytes int
		switch {
		case o.view == nil:
			o.place, bytes = dense(o.size, o.extents)
		case mixed:
			mayBroadcast := !o.Role.written() || o.Role == Output && s.chance(8)
			o.place, bytes = lay(s.random, oneOf(s.random, right, left, padded, wild, wild), o.size, o.extents, mayBroadcast)
		default:
			o.place, bytes = lay(s.random, common, o.size, o.extents, false)
		}
		o.buffer = s.newBuffer(bytes)
		if o.Role.written() && slices.Contains(o.pitches, 0) {
			s.notef("%s is broadcast", o.Name)
		}
	}
}

func (s *scene) newBuffer(size int) int {
	bytes, free := allocate(size, s.chance(2))
	for i := range bytes {
		bytes[i] = guardByte
	}
	s.buffers = append(s.buffers, bytes)
	s.frees = append(s.frees, free)
	return len(s.buffers) - 1
}

func (s *scene) fill() {
	specialOneIn := oneOf(s.random, math.MaxInt, math.MaxInt, 30, 3)
	for _, o := range s.operands {
		limit := o.Limit.in(s.sizes)
		for offset := range o.offsets() {
			element := s.buffers[o.buffer][offset:]
			for _, f := range o.fields {
				switch {
				case o.Role == Size:
					f.set(element, float64(limit))
				case o.Role == Index:
					f.set(element, float64(s.random.IntN(max(min(limit, 1<<min(8*f.size-1, 30)), 1))))
				case o.Role == Tally || o.Role == RoughTally:
					f.set(element, float64(s.random.IntN(8)))
				case s.chance(specialOneIn):
					f.setSpecial(element, s.random)
				default:
					f.set(element, 20*s.random.Float64()-8)
				}
			}
		}
	}
}

// value returns the argument, which shares the memory of its buffer.
func (s *scene) value(o *operand) reflect.Value {
	bytes := s.buffers[o.buffer][o.lowest():]
	if o.view != nil {
		v, err := o.view.wrap(bytes, o.pitches, o.extents)
		check(err)
		return v
	}
	// The buffer has room for these elements, and they hold no pointers.
	start := unsafe.Pointer(unsafe.SliceData(bytes))
	if o.typ.Kind() == reflect.Slice {
		return reflect.SliceAt(o.typ.Elem(), start, o.extents[0])
	}
	return reflect.NewAt(o.typ, start).Elem()
}

func (s *scene) String() string {
	lines := []string{fmt.Sprintf("sizes %v, shrunk %v %q", s.sizes, s.shrunk, s.oddities)}
	for _, o := range s.operands {
		if o.extents == nil && o.view == nil {
			lines = append(lines, fmt.Sprintf("%s = %.100s", o.Name, fmt.Sprint(s.value(o))))
		} else {
			lines = append(lines, fmt.Sprint(o.Name, ": ", o.place))
		}
	}
	return strings.Join(lines, "\n\t")
}
