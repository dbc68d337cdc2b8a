package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/workload"
	"github.com/strided/strided/npy"
)

type operation struct {
	name, against string
	setups        []setup // one for each element type
}

type (
	f32 = float32
	f64 = float64
)

func operations(dir string) []operation {
	moving := func(name string, setups ...setup) operation { return operation{name, "copy", setups} }
	calling := func(name string, setups ...setup) operation { return operation{name, "nested At and Set", setups} }
	path := filepath.Join(dir, "file")
	return append([]operation{
		moving("Copy", copying[uint8], copying[uint16], copying[[3]uint8], copying[f32], copying[[3]uint16], copying[f64], copying[[3]f32], copying[complex128], copying[[3]f64]),
		moving("Clone", cloning[uint8], cloning[f64]),
		moving("Resized", resizing[uint8], resizing[f64]),
		moving("Roll", rolling[uint8], rolling[f64]),
		moving("Fill", filling[uint8], filling[f32], filling[[3]f64]),
		moving("Equal", comparing[uint8], comparing[f32], comparing[f64]),
		moving("AllClose", closeness[f32], closeness[f64]),
		moving("Convert", converting[f32, uint8], converting[f64, f32], converting[f32, f64], converting[int16, f32]),
		moving("Add, Sub, Mul, Div", binary[f32], binary[f64]),
		moving("Add of other types", adding[uint8], adding[int32], adding[int], adding[complex128]),
		moving("Combine", combining[f32], combining[f64]),
		moving("Sum, Mean, Min, Max", reducing[f32], reducing[f64]),
		moving("SumAs, Max of integers", reducingIntegers[uint8], reducingIntegers[int32], reducingIntegers[int]),
		moving("Dot", dotting[f32], dotting[f64]),
		moving("SumAxes, MinAxes, MaxAxes", alongAxes[f32], alongAxes[f64]),
		calling("Map", mapping),
		calling("Zip", zipping),
		calling("FillFunc", fillingByIndex),
		calling("All, Values", iterating),
		moving("AppendBinary", encoding[uint8], encoding[f64]),
		moving("UnmarshalBinary in place", decoding[uint8], decoding[f64]),
		{"checkpoint.Save", "a dense view", []setup{writing(path, func(v *strided.View[f64]) error { return checkpoint.Save(path, v) })}},
		{"npy.WriteFile", "a dense view", []setup{writing(path, func(v *strided.View[f64]) error { return npy.WriteFile(path, v) })}},
		{"checkpoint.Load in place", "a dense view", []setup{loading(path)}},
	}, subcommands(dir)...)
}

func copying[T any](d *draw) workload.Pair {
	dst, src := view[T](d, true), view[T](d, false)
	return timed(func() { strided.Copy(dst, src) })
}

func cloning[T any](d *draw) workload.Pair {
	v := view[T](d, false)
	d.traffic *= 2
	return timed(func() { v.Clone(strided.Right) })
}

func resizing[T any](d *draw) workload.Pair {
	v, extents := view[T](d, false), slices.Clone(d.extents)
	extents[d.IntN(len(extents))]++
	d.traffic *= 3 // the new memory is cleared first
	return timed(func() { v.Resized(extents...) })
}

func rolling[T any](d *draw) workload.Pair {
	dst, src := view[T](d, true), view[T](d, false)
	shifts := make([]int, dst.Rank())
	shifts[d.IntN(len(shifts))], shifts[d.IntN(len(shifts))] = d.Int(), d.Int()
	return timed(func() { strided.Roll(dst, src, shifts...) })
}

func filling[T any](d *draw) workload.Pair {
	v := view[T](d, true)
	x := v.At(make([]int, v.Rank())...)
	return timed(func() { v.Fill(x) })
}

func twins[T any](d *draw) (a, b *strided.View[T]) {
	a, b = view[T](d, true), view[T](d, false)
	strided.Copy(a, b)
	return a, b
}

func comparing[T comparable](d *draw) workload.Pair {
	a, b := twins[T](d)
	return timed(func() { strided.Equal(a, b) })
}

func closeness[T f32 | f64](d *draw) workload.Pair {
	a, b := twins[T](d)
	return timed(func() { strided.AllClose(a, b, 1e-6, 0) })
}

func converting[D, S strided.Real](d *draw) workload.Pair {
	dst, src := view[D](d, true), view[S](d, false)
	return timed(func() { strided.Convert(dst, src) })
}

func binary[T strided.Number](d *draw) workload.Pair {
	dst, a, b := view[T](d, true), view[T](d, false), view[T](d, false)
	op := []func(dst, a, b *strided.View[T]){strided.Add[T], strided.Sub[T], strided.Mul[T], strided.Div[T]}[d.IntN(4)]
	return timed(func() { op(dst, a, b) })
}

func adding[T strided.Number](d *draw) workload.Pair {
	dst, a, b := view[T](d, true), view[T](d, false), view[T](d, false)
	return timed(func() { strided.Add(dst, a, b) })
}

func combining[T f32 | f64](d *draw) workload.Pair {
	dst, terms := view[T](d, true), make([]strided.Term[T], 1+d.IntN(3))
	for i := range terms {
		terms[i] = strided.Scaled(0.3, view[T](d, false))
	}
	return timed(func() { strided.Combine(dst, terms...) })
}

func reducing[T f32 | f64](d *draw) workload.Pair {
	v := view[T](d, false)
	return timed([]func(){func() { strided.Sum(v) }, func() { strided.Mean(v) }, func() { strided.Min(v) }, func() { strided.Max(v) }}[d.IntN(4)])
}

func reducingIntegers[T strided.Real](d *draw) workload.Pair {
	v := view[T](d, false)
	return timed([]func(){func() { strided.SumAs[int](v) }, func() { strided.Max(v) }}[d.IntN(2)])
}

func dotting[T f32 | f64](d *draw) workload.Pair {
	a, b := view[T](d, false), view[T](d, false)
	return timed(func() { strided.Dot(a, b) })
}

func alongAxes[T f32 | f64](d *draw) workload.Pair {
	v := view[T](d, false)
	axes := d.Perm(v.Rank())[:1+d.IntN(max(v.Rank()-1, 1))]
	kept := make([]strided.Selector, v.Rank())
	for _, axis := range axes {
		kept[axis] = strided.Index(0)
	}
	dst := strided.NewLike[T](v.Slice(kept...))
	d.traffic += dst.Span()
	d.description += fmt.Sprint(" along ", axes)
	op := []func(dst, src *strided.View[T], axes ...int){strided.SumAxes[T, T], strided.MinAxes[T, T], strided.MaxAxes[T, T]}[d.IntN(3)]
	return timed(func() { op(dst, v, axes...) })
}

// nested calls f with every index, as loops written by hand would.
func nested(extents []int, f func(index []int)) func() {
	index := make([]int, len(extents))
	var loop func(axis int)
	loop = func(axis int) {
		for index[axis] = 0; index[axis] < extents[axis]; index[axis]++ {
			if axis == len(extents)-1 {
				f(index)
			} else {
				loop(axis + 1)
			}
		}
	}
	return func() { loop(0) }
}

func mapping(d *draw) workload.Pair {
	dst, src, f := view[f64](d, true), view[f64](d, false), func(x f64) f64 { return 2 * x }
	return workload.Pair{Ours: func() { strided.Map(dst, src, f) }, Baseline: nested(d.extents, func(i []int) { dst.Set(f(src.At(i...)), i...) })}
}

func zipping(d *draw) workload.Pair {
	dst, a, b, f := view[f64](d, true), view[f64](d, false), view[f64](d, false), func(x, y f64) f64 { return x + y }
	return workload.Pair{Ours: func() { strided.Zip(dst, a, b, f) }, Baseline: nested(d.extents, func(i []int) { dst.Set(f(a.At(i...), b.At(i...)), i...) })}
}

func fillingByIndex(d *draw) workload.Pair {
	v, f := view[f64](d, true), func(i []int) f64 { return f64(i[0]) }
	return workload.Pair{Ours: func() { v.FillFunc(f) }, Baseline: nested(d.extents, func(i []int) { v.Set(f(i), i...) })}
}

func iterating(d *draw) workload.Pair {
	v := view[f64](d, false)
	return workload.Pair{Baseline: nested(d.extents, func(i []int) { workload.Sink = v.At(i...) }), Ours: []func(){func() {
		for x := range v.Values() {
			workload.Sink = x
		}
	}, func() {
		for _, x := range v.All() {
			workload.Sink = x
		}
	}}[d.IntN(2)]}
}

func encoding[T any](d *draw) workload.Pair {
	v := view[T](d, false)
	buffer := workload.Must(v.MarshalBinary())
	d.traffic += len(buffer)
	return timed(func() { workload.Must(v.AppendBinary(buffer[:0])) })
}

func decoding[T any](d *draw) workload.Pair {
	data, dst := workload.Must(view[T](d, true).MarshalBinary()), view[T](d, true)
	d.traffic += len(data) // it is verified first
	return timed(func() { workload.Check(dst.UnmarshalBinary(data)) })
}

func writing(path string, write func(*strided.View[f64]) error) setup {
	return func(d *draw) workload.Pair {
		v := view[f64](d, false)
		dense := v.Clone(strided.Right)
		return workload.Pair{Ours: func() { workload.Check(write(v)) }, Baseline: func() { workload.Check(write(dense)) }, Before: workload.Remover(path)}
	}
}

func loading(path string) setup {
	return func(d *draw) workload.Pair {
		v := view[f64](d, true)
		dense := v.Clone(strided.Right)
		workload.Check(checkpoint.Save(path, dense))
		return workload.Pair{Ours: func() { workload.Check(checkpoint.Load(path, v)) }, Baseline: func() { workload.Check(checkpoint.Load(path, dense)) }}
	}
}

// subcommands runs the command on a checkpoint, against reading that file.
func subcommands(dir string) (ops []operation) {
	in, twin, out, program := filepath.Join(dir, "in"), filepath.Join(dir, "twin"), filepath.Join(dir, "out"), filepath.Join(dir, "strided")
	run := func(name string, args ...string) { workload.Check(exec.Command(name, args...).Run()) }
	build := sync.OnceFunc(func() { run("go", "build", "-C", "..", "-o", program, "./cmd/strided") })
	for _, c := range []struct {
		name string
		args []string
	}{
		{"ls", []string{"ls", in}}, {"show", []string{"show", in}}, {"show --stats", []string{"show", "--stats", in}}, {"verify", []string{"verify", in}},
		{"diff", []string{"diff", in, twin}}, {"convert", []string{"convert", "-f", in, out + ".npy"}}, {"plot", []string{"plot", in, "-o", out + ".png"}},
	} {
		ops = append(ops, operation{"strided " + c.name, "reading the file", []setup{func(d *draw) workload.Pair {
			build()
			v, args := view[f64](d, false), c.args
			workload.Check(checkpoint.Save(in, v))
			workload.Check(npy.WriteFile(twin, v))
			if c.name == "plot" {
				args = append(slices.Clone(args), "["+string(slices.Repeat([]byte("0,"), max(v.Rank()-2, 0)))+"...]")
			}
			buffer := make([]byte, 1<<20)
			return workload.Pair{Ours: func() { run(program, args...) }, Baseline: func() {
				f := workload.Must(os.Open(in))
				defer f.Close()
				workload.Must(io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{f}, buffer))
			}}
		}}})
	}
	return ops
}
