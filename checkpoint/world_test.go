package checkpoint_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/model"
)

// world is a generated state. Each field points to that of its name in a struct whose
// fields have a random order.
type world struct {
	Slice  *[]float64
	Slices *[][]float64
	Cell   **float64
	Cells  *[]*float64
	View   *strided.View[float64]
	Views  *[]grid
	Log    **strided.Dynamic[float64]
	Table  *[70]float64
	Bodies *[]body
	Active *[]body
	Leader **body
	Team   *[]*body
	Fields *map[string]grid
	Ranks  *map[*body]*float64
	Any    *map[string]any
	Random **rand.Rand
	Tally  *tally
	Matrix **mat.Dense
}

type body struct {
	Mass    float64
	Name    string
	Path    []float64
	U       strided.View[float64]
	Extra   any
	Scratch int `checkpoint:"-"`
}

// tally has its own marshalling, which fills its memory in place before it may fail.
type tally struct{ counts []byte }

// failures is how many calls of tally's UnmarshalBinary succeed before one fails; below 0, all do.
var failures = -1

func (t *tally) MarshalBinary() ([]byte, error) { return t.counts, nil }

func (t *tally) UnmarshalBinary(data []byte) error {
	t.counts = append(t.counts[:0], data...)
	failures--
	if failures == -1 {
		return errors.New("no good")
	}
	return nil
}

var worldTypes = checkpoint.Types(body{}, rand.PCG{}, tally{})

// zeroWorld returns a pointer to a zero struct with the fields of a world, and that world.
func zeroWorld(order uint64) (state any, w *world) {
	var fields []reflect.StructField
	for f := range reflect.TypeFor[world]().Fields() {
		fields = append(fields, reflect.StructField{Name: f.Name, Type: f.Type.Elem()})
	}
	rand.New(rand.NewPCG(order, 0)).Shuffle(len(fields), reflect.Swapper(fields))
	value, w := reflect.New(reflect.StructOf(fields)), new(world)
	for _, f := range fields {
		reflect.ValueOf(w).Elem().FieldByName(f.Name).Set(value.Elem().FieldByName(f.Name).Addr())
	}
	return value.Interface(), w
}

// builder fills a world. What is shared with what depends on shape alone.
type builder struct {
	shape, values *rand.Rand
	sharing       int // in percent
	slices        [][]float64
	views         []grid
	cells         []*float64
}

func newWorld(order, shape, values uint64) (state any, w *world) {
	state, w = zeroWorld(order)
	b := &builder{shape: rand.New(rand.NewPCG(shape, 1)), values: rand.New(rand.NewPCG(values, 2))}
	b.sharing = b.shape.IntN(90)
	b.slices = append(b.slices, b.filled(w.Table[:]))
	if b.shape.IntN(4) > 0 {
		*w.Log = strided.NewDynamic[float64](1<<b.shape.IntN(4), 0)
		(*w.Log).Append(b.filled(make([]float64, b.shape.IntN(10)))...)
		b.views = slices.AppendSeq(b.views, (*w.Log).Chunks())
	}
	b.bodies(w)
	*w.Slice, *w.Cell, *w.View = b.slice(), b.cell(), *b.view()
	*w.Slices, *w.Cells, *w.Views = several(b, b.slice), several(b, b.cell), several(b, b.view)
	*w.Fields, *w.Any, *w.Ranks = map[string]grid{}, map[string]any{}, map[*body]*float64{}
	for i := range b.shape.IntN(4) {
		(*w.Fields)[fmt.Sprint(i)], (*w.Any)[fmt.Sprint(i)] = b.view(), b.anything()
	}
	for _, member := range *w.Team {
		(*w.Ranks)[member] = b.cell()
	}
	*w.Random, *w.Tally = rand.New(rand.NewPCG(b.values.Uint64(), 3)), b.tally()
	if data := b.slice(); len(data) >= 4 {
		*w.Matrix = mat.NewDense(2, 2, data[:4:4])
	}
	return state, w
}

func (b *builder) shares(choices int) bool { return choices > 0 && b.shape.IntN(100) < b.sharing }

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func several[T any](b *builder, one func() T) []T {
	all := make([]T, b.shape.IntN(5))
	for i := range all {
		all[i] = one()
	}
	return all
}

// window returns a random part of a slice, up to its capacity.
func window[T any](random *rand.Rand, s []T) []T {
	if random.IntN(4) == 0 {
		return s
	}
	ends := []int{random.IntN(cap(s) + 1), random.IntN(cap(s) + 1), pick(random, []int{cap(s), random.IntN(cap(s) + 1)})}
	slices.Sort(ends)
	return s[ends[0]:ends[1]:ends[2]]
}

func (b *builder) filled(s []float64) []float64 {
	for i := range s {
		s[i] = float64(b.values.IntN(1000))
	}
	return s
}

func (b *builder) tally() tally { return tally{[]byte{byte(b.values.IntN(256)), 7}} }

func (b *builder) slice() (s []float64) {
	if b.shares(len(b.slices)) {
		s = window(b.shape, pick(b.shape, b.slices))
	} else {
		s = window(b.shape, b.filled(make([]float64, b.shape.IntN(pick(b.shape, []int{8, 200})))))
	}
	b.slices = append(b.slices, s)
	return s
}

func (b *builder) view() (v grid) {
	switch {
	case b.shares(len(b.views)):
		v = pick(b.shape, b.views)
		if axis := b.shape.IntN(v.Rank()); v.Extent(axis) > 0 && b.shape.IntN(4) > 0 {
			v = v.SliceAxis(axis, strided.Trim(b.shape.IntN(2), 0).Step(1+b.shape.IntN(2))).Flip(axis).Permute(b.shape.Perm(v.Rank())...)
		}
	case b.shares(1):
		v = strided.Of(b.slice())
	default:
		v = strided.New[float64](pick(b.shape, []strided.Layout{left, right, right.Padded(64)}), 1+b.shape.IntN(12), 1+b.shape.IntN(12))
		strided.Copy(v, model.Must(strided.Wrap(b.filled(make([]float64, v.Len())), right, v.Extents()...)))
	}
	b.views = append(b.views, v)
	return v
}

func (b *builder) cell() *float64 {
	cells := b.cells
	switch b.shape.IntN(3) {
	case 0:
		cells = cellsOf(strided.Of(pick(b.shape, b.slices)))
	case 1:
		cells = cellsOf(b.view())
	}
	if !b.shares(len(cells)) {
		cells = []*float64{&b.filled(make([]float64, 1))[0]}
	}
	b.cells = append(b.cells, pick(b.shape, cells))
	return b.cells[len(b.cells)-1]
}

func cellsOf(v grid) (cells []*float64) {
	for index := range v.All() {
		cells = append(cells, v.Ptr(index...))
	}
	return cells
}

func (b *builder) anything() any {
	return pick(b.shape, []func() any{
		func() any { return nil },
		func() any { return b.values.Float64() },
		func() any { return b.slice() },
		func() any { return b.cell() },
		func() any { return b.view() },
		func() any { return *b.view() },
		func() any { return b.tally() },
		func() any { return new(b.tally()) },
		func() any { return body{Path: b.slice()} },
	})()
}

func (b *builder) body() body {
	return body{b.values.Float64(), fmt.Sprint(b.values.Uint32()), b.slice(), *b.view(), b.anything(), 0}
}

func (b *builder) bodies(w *world) {
	all := slices.Concat(several(b, b.body), several(b, b.body))
	*w.Bodies, *w.Active = window(b.shape, all), window(b.shape, all)
	if n := len(all); n > 2 && b.shares(1) { // neither includes the other
		*w.Bodies, *w.Active = all[:n-1:n-1], all[1:n:n]
	} else if !b.shares(1) {
		*w.Active = several(b, b.body)
	}
	var known []*body
	for i := range all {
		known = append(known, &all[i])
	}
	someone := func() *body {
		if !b.shares(len(known)) {
			known = append(known, new(b.body()))
			return known[len(known)-1]
		}
		return pick(b.shape, known)
	}
	*w.Leader, *w.Team = someone(), several(b, someone)
	for _, one := range known {
		b.cells = append(b.cells, &one.Mass)
	}
	if b.shares(len(all)) {
		b.views = append(b.views, strided.Field(strided.Of(all), func(one *body) *float64 { return &one.Mass }))
	}
}

// sight is all that can be seen of a world, found without the package's help.
type sight struct {
	cells  []*float64
	slices []*[]float64
	caps   []int
	rest   strings.Builder
}

func see(w *world) *sight {
	s := new(sight)
	s.see(w.Slice, *w.Cell, w.View, w.Tally, strided.Of(w.Table[:]), w.Bodies, w.Active, *w.Leader)
	for i := range *w.Slices {
		s.see(&(*w.Slices)[i])
	}
	for _, cell := range *w.Cells {
		s.see(cell)
	}
	for _, v := range *w.Views {
		s.see(v)
	}
	for _, one := range *w.Team {
		s.see(one, (*w.Ranks)[one])
	}
	for _, name := range slices.Sorted(maps.Keys(*w.Fields)) {
		s.see(name, (*w.Fields)[name], (*w.Any)[name])
	}
	for i := 0; *w.Log != nil && i < (*w.Log).Len(); i++ {
		s.see((*w.Log).Ptr(i))
	}
	if *w.Matrix != nil {
		s.see(strided.Of((*w.Matrix).RawMatrix().Data))
	}
	s.see(len(*w.Slices), len(*w.Cells), len(*w.Views), len(*w.Team), len(*w.Ranks), len(*w.Any), *w.Log == nil, *w.Matrix == nil)
	return s
}

func (s *sight) see(values ...any) {
	for _, value := range values {
		fmt.Fprintf(&s.rest, "%T ", value)
		switch v := value.(type) {
		case *float64:
			s.cells = append(s.cells, v)
		case *[]float64:
			s.slices = append(s.slices, v)
			s.see(*v)
		case []float64:
			s.caps = append(s.caps, cap(v))
			s.see(v == nil, strided.Of(v))
		case strided.View[float64]:
			s.see(&v)
		case grid:
			s.cells = append(s.cells, cellsOf(v)...)
			s.see(v.Extents())
		case *[]body:
			s.caps = append(s.caps, cap(*v))
			for i := range *v {
				s.see(&(*v)[i])
			}
		case *body:
			s.see(&v.Mass, v.Name, &v.Path, &v.U, v.Extra)
		case body:
			s.see(v.Mass, v.Path)
		default:
			fmt.Fprintln(&s.rest, v)
		}
	}
}

// String gives the values, and says which cells are the same.
func (s *sight) String() string {
	text, numbers := []byte(s.rest.String()), map[*float64]int{}
	for _, cell := range s.cells {
		if numbers[cell] == 0 {
			numbers[cell] = 1 + len(numbers)
		}
		text = fmt.Appendf(text, "#%d=%v\n", numbers[cell], *cell)
	}
	return string(text)
}

// play makes random writes and appends.
func play(w *world, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 4))
	for range 12 {
		s, x := see(w), float64((*w.Random).IntN(1000))
		*pick(random, s.cells) = x
		slice := pick(random, s.slices)
		*slice = append(*slice, slices.Repeat([]float64{-x}, random.IntN(4))...)
		if *w.Log != nil {
			(*w.Log).Append(x)
		}
		if bodies := pick(random, []*[]body{w.Bodies, w.Active}); random.IntN(3) == 0 {
			*bodies = append(*bodies, body{Mass: x})
		}
	}
}
