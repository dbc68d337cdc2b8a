package workload

import (
	"math"

	"github.com/strided/strided"
)

const large = 16 << 20 // elements

// Copies is copies that change the order of the axes.
func Copies() []Job {
	return []Job{
		permuting[float64]("type=float64/shape=4096x4096", 1.5, []int{4096, 4096}, 1, 0),
		permuting[float64]("type=float64/shape=4000x3000", 1.3, []int{4000, 3000}, 1, 0),
		permuting[float64]("type=float64/shape=256x256x256", 1.5, []int{256, 256, 256}, 2, 1, 0),
		permuting[float32]("type=float32/shape=16x16x16x16x16x16", 1.7, []int{16, 16, 16, 16, 16, 16}, 5, 4, 3, 2, 1, 0),
		permuting[uint8]("type=uint8/shape=2160x3840x3", 2, []int{2160, 3840, 3}, 2, 0, 1),
		permuting[uint8]("type=uint8/shape=3x2160x3840", 2, []int{3, 2160, 3840}, 1, 2, 0),
		permuting[float64]("type=float64/shape=256x256", 2.5, []int{256, 256}, 1, 0),
	}
}

func permuting[T strided.Real](name string, target float64, extents []int, axes ...int) Job {
	return Job{"op=Copy/" + name, "copy", target, func(string) Pair {
		src := Random[T](strided.Right, extents...).Permute(axes...)
		dst := strided.New[T](strided.Right, src.Extents()...)
		return Pair{Ours: func() { strided.Copy(dst, src) }, Baseline: PlainCopy(size(dst)), Bytes: size(dst)}
	}}
}

// Stencil returns the terms of a 7-point stencil over the interior of v.
func Stencil[V, T any](v V, slice func(V, ...strided.Selector) V, scaled func(float64, V) T) []T {
	inner := strided.Trim(1, 1)
	terms := []T{scaled(0.4, slice(v, inner, inner, inner))}
	for axis := range 3 {
		for _, shifted := range []strided.Selector{strided.Trim(0, 2), strided.Trim(2, 0)} {
			selectors := []strided.Selector{inner, inner, inner}
			selectors[axis] = shifted
			terms = append(terms, scaled(0.1, slice(v, selectors...)))
		}
	}
	return terms
}

func combine(dst, src grid) func() {
	inner := strided.Trim(1, 1)
	interior, terms := dst.Slice(inner, inner, inner), Stencil(src, grid.Slice, strided.Scaled[float64])
	return func() { strided.Combine(interior, terms...) }
}

// moving is a job whose baseline is a copy that reads and writes as many bytes.
func moving(name string, target float64, traffic int, setup func() func()) Job {
	return Job{name, "copy", target, func(string) Pair {
		return Pair{Ours: setup(), Baseline: PlainCopy(traffic / 2), Bytes: traffic}
	}}
}

func vector() grid { return Random[float64](strided.Right, large) }

// Arithmetic is elementwise operations.
func Arithmetic() []Job {
	return []Job{
		moving("op=Combine/shape=258x258x258", 1.5, 16*258*258*258, func() func() {
			return combine(Random[float64](strided.Right, 258, 258, 258), Random[float64](strided.Right, 258, 258, 258))
		}),
		{"op=Combine/shape=50x50x50", "hand-indexed slice", 0.125, func(string) Pair {
			dst, src := Random[float64](strided.Right, Side, Side, Side), Random[float64](strided.Right, Side, Side, Side)
			return Pair{Ours: combine(dst, src), Baseline: func() { flat3(data(dst), data(src), Side) }, Bytes: size(dst)}
		}},
		moving("op=Add/len=16M", 1.2, 24*large, func() func() {
			dst, a, b := vector(), vector(), vector()
			return func() { strided.Add(dst, a, b) }
		}),
		moving("op=Convert/len=16M/from=float64/to=float32", 1.2, 12*large, func() func() {
			dst, src := Random[float32](strided.Right, large), vector()
			return func() { strided.Convert(dst, src) }
		}),
		moving("op=Convert/len=16M/from=uint8/to=float32", 1.2, 5*large, func() func() {
			dst, src := Random[float32](strided.Right, large), Random[uint8](strided.Right, large)
			return func() { strided.Convert(dst, src) }
		}),
		moving("op=Fill/len=16M", 1.2, 8*large, func() func() {
			dst := vector()
			return func() { dst.Fill(1.5) }
		}),
		moving("op=Equal/len=16M", 1.2, 16*large, func() func() {
			a := vector()
			b := a.Clone(strided.Right)
			return func() { strided.Equal(a, b) }
		}),
		{"op=Map/len=1M", "plain loop", 1.2, func(string) Pair {
			dst, src := Random[float64](strided.Right, 1024, 1024), Random[float64](strided.Right, 1024, 1024)
			return Pair{Ours: func() { strided.Map(dst, src, unary) }, Bytes: size(dst), Baseline: func() {
				to, f := data(dst), unary
				for i, x := range data(src) {
					to[i] = f(x)
				}
			}}
		}},
		{"op=Zip/len=1M", "plain loop", 1.2, func(string) Pair {
			dst, a := Random[float64](strided.Right, 1024, 1024), Random[float64](strided.Right, 1024, 1024)
			b := a.Clone(strided.Right)
			return Pair{Ours: func() { strided.Zip(dst, a, b, binary) }, Bytes: size(dst), Baseline: func() {
				to, ys, f := data(dst), data(b), binary
				for i, x := range data(a) {
					to[i] = f(x, ys[i])
				}
			}}
		}},
	}
}

var (
	unary  = math.Abs
	binary = func(x, y float64) float64 { return x*y + 1 }
)

// Reductions is sums and extremes.
func Reductions() []Job {
	whole := func(name string, f func(grid) float64) Job {
		return moving("op="+name+"/len=16M", 0.6, 16*large, func() func() {
			v := vector()
			return func() { Sink = f(v) }
		})
	}
	along := func(name string, rows, cols, axis int) Job {
		return Job{"op=SumAxes/" + name, "Sum", 2, func(string) Pair {
			v := Random[float64](strided.Right, rows, cols)
			sums := strided.New[float64](strided.Right, v.Extent(1-axis))
			return Pair{Ours: func() { strided.SumAxes(sums, v, axis) }, Baseline: func() { Sink = strided.Sum(v) }, Bytes: size(v)}
		}}
	}
	return []Job{
		whole("Sum", strided.Sum[float64]), whole("Min", strided.Min[float64]), whole("Max", strided.Max[float64]),
		{"op=Sum/len=32K", "plain loop", 0, func(string) Pair {
			v := Random[float64](strided.Right, 32<<10)
			return Pair{Ours: func() { Sink = strided.Sum(v) }, Baseline: func() { Sink = sumLoop(data(v), 1, v.Len()) }, Bytes: size(v)}
		}},
		along("shape=4096x4096/axis=0", 4096, 4096, 0), along("shape=4096x4096/axis=1", 4096, 4096, 1),
		along("shape=4Mx3/axis=0", 4<<20, 3, 0), along("shape=4Mx3/axis=1", 4<<20, 3, 1),
	}
}

// Small is operations on 4×4 views, dense and with a source in another layout.
func Small() (jobs []Job) {
	for _, l := range []strided.Layout{strided.Right, strided.Left.Padded(64)} {
		job := func(name string, ours func(dst, a, b grid), plain func(dst, a, b []float64, n int)) {
			jobs = append(jobs, Job{"op=" + name + "/shape=4x4/source=" + l.String(), "nested loop", 4, func(string) Pair {
				dst, a, b := Random[float64](strided.Right, 4, 4), Random[float64](l, 4, 4), Random[float64](strided.Right, 4, 4)
				to, xs, ys := data(dst), data(a.Clone(strided.Right)), data(b)
				return Pair{Ours: func() { ours(dst, a, b) }, Baseline: func() { plain(to, xs, ys, 4) }, Bytes: size(dst)}
			}})
		}
		job("Copy", func(dst, a, _ grid) { strided.Copy(dst, a) }, copyLoop)
		job("Add", strided.Add[float64], addLoop)
		job("Sum", func(_, a, _ grid) { Sink = strided.Sum(a) }, func(_, a, _ []float64, n int) { Sink = sumLoop(a, n, n) })
	}
	return jobs
}

func copyLoop(dst, a, _ []float64, n int) {
	for i := range n {
		for j := range n {
			dst[i*n+j] = a[i*n+j]
		}
	}
}

func addLoop(dst, a, b []float64, n int) {
	for i := range n {
		for j := range n {
			dst[i*n+j] = a[i*n+j] + b[i*n+j]
		}
	}
}

func sumLoop(a []float64, rows, cols int) (sum float64) {
	for i := range rows {
		for j := range cols {
			sum += a[i*cols+j]
		}
	}
	return sum
}
