package main

import (
	"math"

	"github.com/strided/strided"
)

func clamp[T int | float32 | float64](x, lo, hi T) T {
	if x < lo {
		return lo
	}
	if x > hi {
		return hi
	}
	return x
}

func split(x float64) (whole int, rest float64, _ bool) {
	if x < 0 {
		rest = x
		return
	}
	whole = int(x)
	return whole + 1, float64(whole), true
}

func join(whole int, rest float64, ok bool) float64 {
	if !ok {
		return -rest
	}
	return float64(whole) + rest
}

func find(v *floats, row int, above float64) (int, [2]float64) {
	for j := range v.Extent(1) {
		for k := range j {
			if x := v.At(row, j) + v.At(row, k); x > above {
				return j, [2]float64{x, float64(k)}
			}
		}
	}
	return -1, [2]float64{}
}

func total(first float64, rest ...float64) float64 {
	for _, x := range rest {
		first += x
	}
	return first * float64(len(rest)+1)
}

//nest:compiled
func results(w *world) {
	for i := range w.n {
		at, found := find(w.a, i, 2)
		w.k.Set(clamp(at, 1, 7), i)
		w.x.Set(join(split(3*w.x.At(i)))+clamp(found[0], 0, 2.5)+found[1], i)
		w.y.Set(total(1)+total(w.y.At(i), 2, 3)+total(0, found[:]...), i)
		w.narrow.Set(clamp(w.narrow.At(i), 0.1, 0.7), i)
	}
}

type vector[T ~float32 | ~float64] struct{ X, Y T }

func (v vector[T]) dot(u vector[T]) T { return v.X*u.X + v.Y*u.Y*0.1 }
func (v *vector[E]) scale(by E)       { v.X, v.Y = v.X*by, v.Y*by }

func (v vector[T]) spoilt() T {
	type pair [2]T
	p := pair{v.X, T(2)}
	v.X = 0
	return p[0] / p[1]
}

type metres float32

type marker struct {
	vector[float64]
	*settings
	weight metres
}

type settings struct {
	gain  float64
	table [4]float64
	field *floats
}

func (s *settings) amplify(x float64) float64 { return s.gain * x }
func (s settings) entry(k int) float64        { return s.table[k%4] }

type dotter[V any] interface{ dot(V) float64 }

func norm[V dotter[V]](v V) float64 { return v.dot(v) }

func first[T any](v *strided.View[T], i int) T { return v.At(i) }

//nest:compiled
func methods(w *world) {
	s := &settings{gain: 3, table: [4]float64{1, 2, 3, 4}, field: w.y}
	for i := range w.n {
		m := marker{vector: vector[float64]{w.x.At(i), 2}, settings: s, weight: 0.1}
		m.scale(m.amplify(m.field.At(i)))
		small := &vector[metres]{X: metres(first(w.narrow, i))}
		small.scale(m.weight)
		dot := m.dot
		m.X++
		w.x.Set(m.spoilt()+norm(m.vector)+m.entry(i)+float64(small.spoilt())+dot(m.vector), i)
	}
}

func twice(f func(float64) float64, x float64) float64 { return f(f(x)) }
func halve(x float64) float64                          { return x / 2 }
func adder(by float64) func(float64) float64           { return func(x float64) float64 { return x + by } }

//nest:compiled
func functionValues(w *world) {
	offset := 3.0
	shifted := func(i int) float64 { return w.x.At((i+1)%w.n) + offset }
	alias := halve
	offset++
	for i := range w.n {
		calls := 0
		count := func(x float64) float64 {
			calls++
			return x * float64(calls)
		}
		x := twice(count, shifted(i)) + twice(adder(w.x.At(i)), alias(1))
		func() {
			if x < 4 {
				return
			}
			x = twice(func(x float64) float64 { return twice(halve, x) }, x)
		}()
		w.y.Set(x+float64(calls), i)
	}
}

func next(counter *int) int {
	*counter++
	return *counter
}

func identity(k int) int { return k }

//nest:compiled
func orderOfCalls(w *world) {
	for i := range w.n {
		k := i
		sum := identity(k) + 10*next(&k) - 100*next(&k)
		k += next(&k)
		if k > 9 && next(&k) > 12 {
			sum++
		}
		w.k.Set(sum+k, i)
	}
}

func (b *body) move(axis int, by float64) {
	if !b.Alive {
		return
	}
	b.Position[axis] += by
	b.cell.I--
}

//nest:compiled
func elements(w *world) {
	resting := body{Mass: 1, Position: [3]float64{1, 2, 3}}
	for i := range w.n {
		p := w.bodies.Ptr(i)
		p.move(i%3, w.bodies.At(w.k.At(i)).Position[(i+1)%3])
		mass := &p.Mass
		*mass -= 0.5
		copied := *p
		copied.move(w.m.At(i)%3, 1)
		copied.Position[i%2] = 0
		if copied == *p || copied.Position != [3]float64{} && i == 5 {
			copied = resting
		}
		index := [2]int{i, w.m.At(i)}
		w.a.Set(copied.Position[1], index[:]...)
		w.bodies.Set(copied, w.m.At(i))
	}
}

//nest:compiled
func viewsInArrays(w *world) {
	views := [9]*floats{w.x, w.y, w.x, w.y, w.x, w.y, w.x, w.y, w.x}
	byValue := struct{ v floats }{*w.a}
	for i := range w.n {
		for q := range 9 {
			byValue.v.Set(views[q].At(i)*float64(byValue.v.Rank()), i, q)
		}
	}
}

func convert[To, From int | float64](x From) To { return To(x) }

func orZero(v *floats, i int, f func(float64) float64, name string) float64 {
	if v == nil || f == nil || name == "" {
		return 0
	}
	return f(v.At(i))
}

func sumOf(values []float64) (sum float64) {
	for _, x := range values[:] {
		sum += x
	}
	return sum
}

//nest:compiled
func nilsAndLiterals(w *world) {
	root := math.Sqrt
	scalar := strided.New[float64](strided.Right)
	scalar.Set(2)
	for i := range w.n {
		var name string
		var none []int
		list := []*vector[float64]{{X: 1}, {Y: convert[float64, int](i)}}
		x := orZero(nil, i, halve, "x") + orZero(w.x, i, nil, "x") + orZero(w.x, i, halve, name) + orZero(w.x, i, halve, "x")
		if list[1] != nil {
			x += list[1].Y + root(scalar.At(none...)) + sumOf(nil) + sumOf([]float64{2: x})
		}
		var pairs [2][2]float64
		pairs[i%2] = [2]float64{x, 1}
		pairs[w.k.At(i)%2][1] *= 3
		w.y.Set(pairs[w.m.At(i)%2][0]+pairs[0][1], i)
	}
}
