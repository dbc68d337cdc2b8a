package model

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/walk"
)

// Main runs a package's tests with a fixed seed, unless -rapid.seed gives another.
func Main(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// AtEveryLevel runs a test with each set of kernels that the processor has.
func AtEveryLevel(t *testing.T, test func(t *testing.T)) {
	for _, level := range kernel.Levels() {
		t.Run(level.String(), func(t *testing.T) {
			defer kernel.Use(kernel.Use(level))
			test(t)
		})
	}
}

// Check tests a property at every kernel level, both with the planner as it is
// tuned and with small views sent down the paths of large ones.
func Check(t *testing.T, property func(t *rapid.T)) {
	AtEveryLevel(t, func(t *testing.T) {
		rapid.Check(t, func(t *rapid.T) {
			if rapid.Bool().Draw(t, "shrunk") {
				defer walk.Shrink()()
			}
			property(t)
		})
	})
}

// Random returns a source of random numbers, whose seed is drawn.
func Random(t *rapid.T) *rand.Rand { return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)) }

// Extents draws extents of rank 0 to 8, with up to about most elements. Some are
// 0 or 1, and many lie beside a power of two.
func Extents(t *rapid.T, most int) []int {
	random := Random(t)
	extents := make([]int, []int{0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8}[random.IntN(16)])
	for axis := range extents {
		limit := 1
		for Len(slices.Repeat([]int{limit}, len(extents)-axis)) < most {
			limit += 1 + limit/8
		}
		switch n := 1 + random.IntN(2*limit); random.IntN(40) / 4 {
		case 0:
			extents[axis] = min(random.IntN(4), 1)
		case 1, 2:
			extents[axis] = 2 + random.IntN(3)
		case 3, 4, 5:
			extents[axis] = max(1<<random.IntN(9)+random.IntN(3)-1, 1)
			extents[axis] = min(extents[axis], max(most, 1))
		default:
			extents[axis] = n
		}
		most /= max(extents[axis], 1)
	}
	random.Shuffle(len(extents), func(i, j int) { extents[i], extents[j] = extents[j], extents[i] })
	t.Log("extents", extents)
	return extents
}

// Case is a view with its model, over a backing slice whose other elements are guards.
type Case[T any] struct {
	View    *strided.View[T]
	Backing []T
	Array
}

// Values returns the elements in index order, as the model finds them.
func (c Case[T]) Values() []T { return Values(c.Array, c.Backing) }

// Expect notes the backing slice, and returns a check that it has since changed
// to hold want in the view's elements and is otherwise as it was.
func (c Case[T]) Expect(t require.TestingT, want []T) (check func()) {
	expected := slices.Clone(c.Backing)
	for n, cell := range c.Cells {
		expected[cell] = want[n]
	}
	return func() { Same(t, expected, c.Backing) }
}

// Draw returns a view of the given extents in a random layout: permuted, padded,
// stepped and flipped, and if it need not be writable, broadcast. value makes
// the elements and the guards.
func Draw[T any](t *rapid.T, extents []int, writable bool, value func(*rand.Rand) T) Case[T] {
	random := Random(t)
	rank, plain := len(extents), random.IntN(3) == 0
	sometimes := func(n int) bool { return !plain && random.IntN(n) == 0 }
	axes := Flat([]int{rank}).Cells
	if random.IntN(3) > 0 {
		axes = random.Perm(rank)
	}
	type cut struct{ first, count, step int }
	cuts, outer, room := make([]cut, rank), make([]int, rank), 6
	for d, axis := range axes {
		c := cut{count: extents[d], step: 1}
		if !writable && sometimes(6) {
			c.count = 1
		}
		if room > 0 && sometimes(5) {
			c.step, room = 2+random.IntN(2), room-3
		}
		if outer[axis] = c.count * c.step; room > 0 && sometimes(2) {
			c.first, room = random.IntN(2), room-1
			outer[axis] += c.first + random.IntN(2)
		}
		cuts[d] = c
	}
	margin := random.IntN(9) // which also varies the alignment
	c := Case[T]{Backing: make([]T, margin+Len(outer)+8), Array: Flat(outer)}
	for i := range c.Backing {
		c.Backing[i] = value(random)
	}
	for n := range c.Cells {
		c.Cells[n] += margin
	}
	whole, err := strided.Wrap(c.Backing[margin:][:Len(outer)], strided.Right, outer...)
	require.NoError(t, err)
	c.View, c.Array = whole.Permute(axes...), c.Permute(axes)
	for d, cut := range cuts {
		c.View = c.View.SliceAxis(d, strided.Range(cut.first, cut.first+cut.count*cut.step).Step(cut.step))
		if sometimes(5) {
			c.View, cut.first, cut.step = c.View.Flip(d), cut.first+(cut.count-1)*cut.step, -cut.step
		}
		if cut.count != extents[d] {
			cut.step = 0
		}
		if cut.step != 1 || extents[d] != c.Extents[d] {
			c.Array = c.Range(d, cut.first, extents[d], cut.step)
		}
	}
	c.View = c.View.Broadcast(extents...)
	t.Log("pitches", c.View.Pitches())
	return c
}

// Alias returns another view of c's memory with the same extents: c itself, or c
// shifted, flipped or with two axes exchanged.
func Alias[T any](t *rapid.T, c Case[T]) Case[T] {
	random := Random(t)
	if len(c.Extents) == 0 || len(c.Cells) == 0 {
		return c
	}
	a, b := random.IntN(len(c.Extents)), random.IntN(len(c.Extents))
	switch random.IntN(4) {
	case 0:
		return Case[T]{c.View.Flip(a), c.Backing, c.Range(a, c.Extents[a]-1, c.Extents[a], -1)}
	case 1:
		shift := 1 + random.IntN(8)
		view, err := strided.Wrap(c.Backing[slices.Min(c.Cells)+shift:], strided.Stride(c.View.Pitches()...), c.Extents...)
		require.NoError(t, err)
		shifted := Case[T]{view, c.Backing, Array{c.Extents, slices.Clone(c.Cells)}}
		for n := range shifted.Cells {
			shifted.Cells[n] += shift
		}
		return shifted
	case 2:
		if c.Extents[a] == c.Extents[b] {
			axes := Flat([]int{len(c.Extents)}).Cells
			axes[a], axes[b] = b, a
			return Case[T]{c.View.Permute(axes...), c.Backing, c.Permute(axes)}
		}
	}
	return c
}

// Source draws a source for dst: often in other memory, sometimes overlapping it.
func Source[T any](t *rapid.T, dst Case[T], value func(*rand.Rand) T) Case[T] {
	if Random(t).IntN(4) == 0 {
		return Alias(t, dst)
	}
	return Draw(t, dst.Extents, false, value)
}

// Same requires two lists to print alike, which tells zeros apart but not NaNs.
func Same[T any](t require.TestingT, want, got []T) {
	require.Len(t, got, len(want))
	if slices.Equal(Bytes(want), Bytes(got)) {
		return
	}
	for n := range want {
		if !slices.Equal(Bytes(want[n:n+1]), Bytes(got[n:n+1])) {
			require.Equal(t, fmt.Sprint(want[n]), fmt.Sprint(got[n]), "element %d of %d", n, len(want))
		}
	}
}
