package strided_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/model"
)

func TestMain(m *testing.M) { model.Main(m) }

var (
	right, left = strided.Right, strided.Left
	all         = strided.All
)

func address[T any](p *T) int { return int(uintptr(unsafe.Pointer(p))) }

func TestNew(t *testing.T) {
	v := strided.New[float32](right, 42, 10, 2)
	assert.Equal(t, []int{3, 840, 10, 3360}, []int{v.Rank(), v.Len(), v.Extent(1), v.Span()})
	assert.Equal(t, make([]float32, 840), model.List(v))

	v.Extents()[0], v.Pitches()[0] = 1, 1
	assert.Equal(t, []int{42, 10, 2}, v.Extents(), "Extents returns a copy")
	assert.Equal(t, []int{80, 8, 4}, v.Pitches(), "Pitches returns a copy")
}

func TestNewRefuses(t *testing.T) {
	const half = 1 << (unsafe.Sizeof(0) * 4)
	for message, f := range map[string]func(){
		"extent -1 of axis 1":     func() { strided.New[int](right, 2, -1) },
		"rank 9":                  func() { strided.New[int](right, 1, 1, 1, 1, 1, 1, 1, 1, 1) },
		"overflow":                func() { strided.New[byte](right, half, half) },
		"8-byte elements":         func() { strided.New[int64](left, math.MaxInt/4) },
		"with pitches":            func() { strided.New[byte](strided.Stride(math.MaxInt), 3) },
		"struct {} has no size":   func() { strided.New[struct{}](right, 3) },
		"1 pitches for 2 extents": func() { strided.New[int](strided.Stride(8), 2, 2) },
		"pitch 6 of axis 0":       func() { strided.New[int32](strided.Stride(6), 2) },
		"as string needs":         func() { strided.New[string](strided.Stride(int(unsafe.Sizeof(""))*3/2), 2) },
		"axis 2 out of range":     func() { strided.New[int](right, 2, 2).Extent(2) },
	} {
		t.Run(message, func(t *testing.T) { model.PanicsWith(t, f, "strided: ", message) })
	}
}

func TestRankZeroAndEmpty(t *testing.T) {
	scalar := strided.New[float64](right)
	scalar.Set(7.5)
	assert.Equal(t, []float64{7.5}, model.List(scalar))
	assert.Equal(t, []int{0, 1, 8}, []int{scalar.Rank(), scalar.Len(), scalar.Span()})

	empty := model.Counting[int](left, 4, 3).Slice(strided.Range(4, 4))
	assert.Equal(t, []int{0, 3}, empty.Extents())
	assert.Zero(t, empty.Span())
	strided.Copy(empty, strided.New[int](right, 0, 3))
	assert.Empty(t, model.List(empty))
}

func TestZeroView(t *testing.T) {
	var v strided.View[float64]
	assert.Equal(t, []int{0, 0, 0}, []int{v.Rank(), v.Len(), v.Span()})
	model.PanicsWith(t, func() { v.At() }, "zero View")
	model.PanicsWith(t, func() { strided.At1(&v, 0) }, "zero View")
	model.PanicsWith(t, func() { strided.Copy(strided.New[float64](right), &v) }, "zero View")
	model.PanicsWith(t, func() { v.Broadcast(2) }, "zero View")
	v.Fill(1)
	strided.Add(&v, &v, &v)
	for _, derived := range []*strided.View[float64]{v.Slice(), v.Transpose(), v.Clone(left), v.Resized(), strided.NewLike[float64](&v)} {
		assert.Empty(t, model.List(derived))
		assert.True(t, strided.Equal(&v, derived))
	}
	assert.Zero(t, strided.Sum(&v))
	assert.Equal(t, "[]", v.String())
}

func TestLabel(t *testing.T) {
	plain := strided.New[int](left.Padded(64), 2, 2)
	labelled := plain.WithLabel("rho")
	labelled.Set(5, 1, 1)
	assert.Equal(t, 5, plain.At(1, 1))
	assert.Empty(t, plain.Label())
	assert.Equal(t, plain.Layout(), labelled.Layout())
	assert.Equal(t, "rho", labelled.Transpose().Slice(strided.Index(0)).Clone(right).Resized(3).Label())
}

func TestWrap(t *testing.T) {
	data := []int32{0, 1, 2, 3, 4, 5}
	assert.Equal(t, []int32{0, 2, 4, 1, 3, 5}, model.List(model.Must(strided.Wrap(data, left, 2, 3))))
	assert.Equal(t, []int32{4, 2, 0}, model.List(model.Must(strided.Wrap(data, strided.Stride(-8), 3))))
	assert.Equal(t, []int32{0, 1, 4, 5}, model.List(model.Must(strided.Wrap(data, right.Padded(16), 2, 2))))
	assert.Zero(t, model.Must(strided.Wrap[int32](nil, right, 0, 3)).Len())
	assert.Zero(t, strided.Of[int](nil).Len())
	strided.Of(data).Set(9, 5)
	assert.EqualValues(t, 9, data[5])

	for _, l := range []strided.Layout{right, left, strided.Stride(16, 8)} {
		_, err := strided.Wrap(data, l, 2, 2)
		assert.ErrorContains(t, err, "but the data has 24", "%v", l)
	}
	_, err := strided.Wrap(data, right, math.MaxInt/2, 4)
	assert.ErrorContains(t, err, "overflow")
}

func TestWrapBytes(t *testing.T) {
	raw := model.Bytes(make([]uint64, 200))
	pixels := model.Must(strided.WrapBytes[[3]float32](raw, strided.Stride(512, 12), 4, 5))
	assert.Equal(t, 1584, address(pixels.Ptr(3, 4))-address(&raw[0]))
	assert.Equal(t, 1596, pixels.Span())

	_, err := strided.WrapBytes[uint32](raw[1:5], right, 1)
	assert.ErrorContains(t, err, "not aligned")
	_, err = strided.WrapBytes[*int](raw, strided.Stride(8), 1)
	assert.ErrorContains(t, err, "holds pointers")
}

func TestNewLike(t *testing.T) {
	v := strided.New[int64](right, 4, 6, 8).Slice(all, all.Step(2)).Permute(2, 0, 1).Flip(1)
	assert.Equal(t, []int{1, 24, 8}, strided.NewLike[byte](v).Pitches())
	assert.Equal(t, left, strided.NewLike[byte](strided.New[int](left.Padded(64), 3, 1)).Layout())
	assert.Equal(t, right, strided.NewLike[int](strided.Of([]int{1, 2}).Broadcast(4, 2)).Layout())
}

func TestCollectorSeesElements(t *testing.T) {
	type cell struct {
		tag  byte
		text *string
	}
	v := strided.New[cell](right.Padded(40), 40, 30)
	v.FillFunc(func(index []int) cell {
		text := fmt.Sprint(index)
		return cell{1, &text}
	})
	for range 4 {
		v = v.Flip(0).Clone(left)
		strided.Copy(v, v.Flip(1))
		runtime.GC()
	}
	for index, x := range v.All() {
		require.Equal(t, fmt.Sprint(index), *x.text)
	}
}

// derive applies one random step to a view and to its model.
func derive(t *rapid.T, c model.Case[int32]) model.Case[int32] {
	v, rank := c.View, len(c.Extents)
	pick := func(lo, hi int) int { return rapid.IntRange(lo, hi).Draw(t, "n") }
	step := pick(0, 7)
	if step == 0 && rank < strided.MaxRank {
		axis, extent := pick(0, rank), pick(0, 3)
		c.View = v.InsertAxis(axis, extent)
		c.Array = c.Remap(slices.Insert(slices.Clone(c.Extents), axis, extent), func(i []int) []int { return slices.Delete(i, axis, axis+1) })
	}
	if rank == 0 {
		return c
	}
	axis := pick(0, rank-1)
	extent := c.Extents[axis]
	switch step {
	case 1, 2:
		lo, by := pick(0, extent/2), pick(1, 3)
		hi := extent - pick(0, extent-lo)
		selector := []strided.Selector{strided.Range(lo, hi), strided.Trim(lo, extent-hi)}[step-1]
		c.View, c.Array = v.SliceAxis(axis, selector.Step(by)), c.Range(axis, lo, (hi-lo+by-1)/by, by)
	case 3:
		if extent > 0 {
			at := pick(0, extent-1)
			c.View = v.Slice(append(make([]strided.Selector, axis), strided.Index(at))...)
			c.Array = c.Remap(slices.Delete(slices.Clone(c.Extents), axis, axis+1), func(i []int) []int { return slices.Insert(i, axis, at) })
		}
	case 4:
		axes := model.Random(t).Perm(rank)
		c.View, c.Array = v.Permute(axes...), c.Permute(axes)
	case 5:
		c.View, c.Array = v.Flip(axis), c.Range(axis, extent-1, extent, -1)
	case 6:
		c.View, c.Array = v.Transpose(), c.Permute([]int{7, 6, 5, 4, 3, 2, 1, 0}[8-rank:])
	case 7:
		extents := slices.Clone(c.Extents)
		if axis > 0 {
			extents = slices.Replace(extents, axis-1, axis+1, extents[axis-1]*extent)
		} else if rank < strided.MaxRank && extent%2 == 0 {
			extents = slices.Replace(extents, 0, 1, 2, extent/2)
		}
		reshaped, err := v.Reshape(extents...)
		require.Equal(t, evenlySpaced(model.Array{Extents: extents, Cells: c.Cells}), err == nil, "%v", err)
		if err == nil {
			c.View, c.Extents = reshaped, extents
		}
	}
	return c
}

// evenlySpaced reports whether some pitches describe the array.
func evenlySpaced(a model.Array) bool {
	for n, index := range model.Indices(a.Extents) {
		cell := a.Cells[0]
		for axis, i := range index {
			if i > 0 {
				cell += i * (a.Cells[model.Len(a.Extents[axis+1:])] - a.Cells[0])
			}
		}
		if cell != a.Cells[n] {
			return false
		}
	}
	return true
}

func TestChainsOfDerivedViews(t *testing.T) {
	model.Check(t, func(t *rapid.T) {
		c := model.Draw(t, model.Extents(t, 300), true, model.Bits[int32])
		for range rapid.IntRange(0, 6).Draw(t, "steps") {
			c = derive(t, c)
		}
		v := c.View
		require.Equal(t, fmt.Sprint(c.Extents), fmt.Sprint(v.Extents()))
		require.Equal(t, c.Values(), model.List(v))
		n := 0
		for index, x := range v.All() {
			require.Equal(t, n, model.Number(c.Extents, index))
			require.Same(t, &c.Backing[c.Cells[n]], v.Ptr(index...))
			require.Equal(t, x, v.At(index...))
			clear(index) // which must not disturb the iteration
			n++
		}
		require.Equal(t, len(c.Cells), n)
		if n == 0 {
			return
		}
		require.Equal(t, 4*(slices.Max(c.Cells)-slices.Min(c.Cells)+1), v.Span())
		data, dense := v.Data(right)
		require.Equal(t, slices.IsSorted(c.Cells) && c.Cells[n-1]-c.Cells[0] == n-1 && distinct(c.Cells), dense)
		if dense {
			require.Equal(t, c.Values(), data)
		}
		if !distinct(c.Cells) {
			require.Panics(t, func() { v.Fill(7) })
			return
		}
		defer c.Expect(t, slices.Repeat([]int32{7}, n))()
		v.Fill(7)
	})
}

func distinct(cells []int) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(cells)))) == len(cells)
}

func TestDerivedViewCases(t *testing.T) {
	assert.Equal(t, []int{0, 12, 1, 13}, model.List(model.Counting[int](right, 2, 3, 4).Permute(1, 2, 0))[:4])
	assert.Equal(t, []int{1, 2}, strided.New[int](right, 1, 5).Slice(all, strided.Range(0, 2)).Extents())
	assert.Equal(t, []int{1, 1, 2, 2, 1, 1, 2, 2}, model.List(model.Must(strided.Wrap([]int{1, 2}, right, 2, 1)).Broadcast(2, 2, 2)))
	assert.Equal(t, []int{0, 6}, model.List(model.Counting[int](right, 9).Slice(all.Step(2).Step(3))))
	assert.Equal(t, []int{0}, model.List(model.Counting[int](right, 9).Slice(all.Step(math.MaxInt).Step(4))))
}

func TestDerivedViewsRefuse(t *testing.T) {
	v := strided.New[int](right, 3, 5).WithLabel("u")
	for message, f := range map[string]func(){
		"range 2:6 out of range for axis 1 with extent 5": func() { v.Slice(all, strided.Range(2, 6)) },
		"range 2:1":            func() { v.Slice(strided.Range(2, 1)) },
		"index -1":             func() { v.Slice(strided.Index(-1)) },
		"index 3":              func() { v.Slice(strided.Index(3)) },
		"trim of 2 and 2":      func() { v.Slice(strided.Trim(2, 2)) },
		"trim of 0 and -1":     func() { v.Slice(strided.Trim(0, -1)) },
		"3 selectors":          func() { v.Slice(all, all, all) },
		"axis 2 out of range":  func() { v.SliceAxis(2, all) },
		"names axis 0":         func() { v.Permute(0, 0) },
		"1 axes for rank 2":    func() { v.Permute(0) },
		"axis -1":              func() { v.Flip(-1) },
		"no place for axis 3":  func() { v.InsertAxis(3, 1) },
		"overflow":             func() { v.InsertAxis(0, math.MaxInt) },
		"to [3 4]":             func() { v.Broadcast(3, 4) },
		"to [5]":               func() { v.Broadcast(5) },
		"1 extents for rank 2": func() { v.Resized(4) },
	} {
		t.Run(message, func(t *testing.T) { model.PanicsWith(t, f, message, `"u"`) })
	}
	model.PanicsWith(t, func() { all.Step(0) }, "not positive")
	_, err := v.Reshape(4, 4)
	assert.ErrorContains(t, err, "15 elements, not 16")
	_, err = v.Transpose().Reshape(15)
	assert.ErrorContains(t, err, "needs a copy")
}

type particle struct {
	Tag      int8
	Position [3]float32
	Mass     float64
}

func TestFieldAndUnfold(t *testing.T) {
	particles := strided.New[particle](left, 2, 2)
	strided.Field(particles, func(p *particle) *float64 { return &p.Mass }).Fill(2)
	positions := model.Must(strided.Unfold[float32](strided.Field(particles, func(p *particle) *[3]float32 { return &p.Position })))
	strided.Copy(positions, model.Counting[float32](right, 2, 2, 3))
	assert.Equal(t, particle{0, [3]float32{6, 7, 8}, 2}, particles.At(1, 0))
	assert.Zero(t, strided.Field(particles.Slice(strided.Range(2, 2)), func(p *particle) *int8 { return &p.Tag }).Len())

	nested := strided.New[[2][3]int16](right, 4)
	assert.Equal(t, []int{12, 6, 2}, model.Must(strided.Unfold[int16](nested)).Pitches())
	assert.Equal(t, []int{4, 2}, model.Must(strided.Unfold[[3]int16](nested)).Extents())
	_, err := strided.Unfold[uint16](nested)
	assert.ErrorContains(t, err, "not an array of uint16")
	_, err = strided.Unfold[int](strided.New[[1]int](right, 1, 1, 1, 1, 1, 1, 1, 1))
	assert.ErrorContains(t, err, "limit of 8")

	model.PanicsWith(t, func() { strided.Field(particles, func(*particle) *int { return new(int) }) }, "not inside")
	model.PanicsWith(t, func() { strided.Field(particles, func(*particle) *int { return nil }) }, "not inside")
}

func TestIteratorsStopEarly(t *testing.T) {
	v, seen := model.Counting[int](left, 3, 3), 0
	for x := range v.Values() {
		if seen++; x == 4 {
			break
		}
	}
	for index := range v.All() {
		if seen++; index[0] == 1 {
			break
		}
	}
	assert.Equal(t, 5+4, seen)
}

func TestPrinting(t *testing.T) {
	assert.Equal(t, "[[[ 0  1  2]\n  [ 3  4  5]]\n\n [[ 6  7  8]\n  [ 9 10 11]]]", fmt.Sprint(model.Counting[int](left, 2, 2, 3)))
	assert.Equal(t, "[0.500 2.000]", fmt.Sprintf("%.3f", strided.Of([]float64{0.5, 2})))
	assert.Equal(t, "[   0    1    2 ...  998  999 1000]", model.Counting[int](right, 1001).String())
	assert.Equal(t, "[[   0    1]\n [   2    3]\n [   4    5]\n ...\n [1194 1195]\n [1196 1197]\n [1198 1199]]", model.Counting[int](right, 600, 2).String())
	assert.Equal(t, "0", strided.New[int](right).String())
	assert.Equal(t, "[]", strided.New[int](right, 2, 0).String())
	assert.Equal(t, `["a"]`, fmt.Sprintf("%q", strided.Of([]string{"a"})))
	assert.Equal(t, "<nil>", fmt.Sprint((*strided.View[int])(nil)))
}
