// The corpus is loops that compile. The test adds a copy of each marked function with its loop
// translated, and the program then prints for each how it ended, or how the two differ.
package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/compile/front/testdata/loop"
	"github.com/strided/strided/internal/compile/interp"
)

const size = 12

type (
	floats = strided.View[float64]
	ints   = strided.View[int]
)

type body struct {
	Mass     float32
	_        int16
	Alive    bool
	Position [3]float64
	cell     struct{ I, J int8 }
}

// world is what a function works on.
type world struct {
	n         int     // size
	x, y, odd *floats // of size elements; odd has special values
	a, b      *floats // size × size
	k, m      *ints   // in [0, size)
	narrow    *strided.View[float32]
	bodies    *strided.View[body]
	results   []any
}

func (w *world) keep(results ...any) { w.results = append(w.results, results...) }

func filled[T any](next func() T, extents ...int) *strided.View[T] {
	v := strided.New[T](strided.Right, extents...)
	v.FillFunc(func([]int) T { return next() })
	return v
}

func newWorld(seed uint64) *world {
	r := rand.New(rand.NewPCG(seed, 0))
	index := func() int { return r.IntN(size) }
	specials := []float64{0, math.Copysign(0, -1), 0.5, -0.5, 1.5, 2.5, -2.5, 0.49999999999999994, 1 << 52, math.Inf(1), math.Inf(-1), math.NaN()}
	r.Shuffle(size, func(i, j int) { specials[i], specials[j] = specials[j], specials[i] })
	return &world{
		n: size, x: filled(r.NormFloat64, size), y: filled(r.NormFloat64, size), odd: strided.Of(specials),
		a: filled(r.NormFloat64, size, size), b: filled(r.NormFloat64, size, size),
		k: filled(index, size), m: filled(index, size), narrow: filled(r.Float32, size),
		bodies: filled(func() body {
			return body{Mass: r.Float32(), Alive: r.IntN(3) > 0, Position: [3]float64{r.Float64(), r.Float64(), r.Float64()}}
		}, size),
	}
}

func data[T any](v *strided.View[T]) []T {
	elements, _ := v.Data(strided.Right)
	return elements
}

// run returns all that a function leaves behind, or "panics".
func run(f func(*world), seed uint64) (state string) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *interp.Panic:
			state = "panics"
		default:
			state = "panics"
			if loop.Last == loop.Compiled {
				state = fmt.Sprint(cause)
			}
		}
	}()
	w := newWorld(seed)
	loop.Last = loop.Plain
	f(w)
	return fmt.Sprintln(w.results, data(w.x), data(w.y), data(w.odd), data(w.k), data(w.m), data(w.narrow), data(w.bodies), data(w.a), data(w.b))
}

func compare(plain, translated func(*world)) (outcome string) {
	for seed := range uint64(8) {
		want := run(plain, seed)
		for _, loop.Wanted = range []int{loop.Threaded, loop.Compiled} {
			if got := run(translated, seed); got != want {
				return fmt.Sprintf("way %d with seed %d gives\n%.900s\nand not\n%.900s", loop.Wanted, seed, got, want)
			}
		}
		switch {
		case want == "panics":
			return want
		case loop.Last == loop.Plain:
			return "plain"
		}
	}
	return "compiled"
}

var pairs = map[string][2]func(*world){}

func register(name string, plain, translated func(*world)) bool {
	pairs[name] = [2]func(*world){plain, translated}
	return true
}

func main() {
	outcomes := map[string]string{}
	for name, pair := range pairs {
		outcomes[name] = compare(pair[0], pair[1])
	}
	if err := json.NewEncoder(os.Stdout).Encode(outcomes); err != nil {
		panic(err)
	}
}
