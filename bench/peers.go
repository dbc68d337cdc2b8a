package main

import (
	"bufio"
	"encoding/gob"
	"io"
	"os"
	"path/filepath"

	"codeberg.org/sbinet/npyio"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gorgonia.org/tensor"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/workload"
)

var modules = map[string]string{"gonum.org/v1/gonum": "gonum", "gorgonia.org/tensor": "gorgonia", "codeberg.org/sbinet/npyio": "npyio"}

// peer is another Go library's best ordinary way to do a job.
type peer struct {
	name  string
	setup func(dir string) func()
}

const large = 16 << 20

func random[T strided.Real](n int) []T { return workload.Random[T](strided.Right, n).Row() }

func dense(rows, cols int) *mat.Dense { return mat.NewDense(rows, cols, random[float64](rows*cols)) }

func newTensor[T strided.Real](extents ...int) *tensor.Dense {
	return tensor.New(tensor.WithShape(extents...), tensor.WithBacking(random[T](tensor.Shape(extents).TotalSize())))
}

var peers = map[string][]peer{
	"op=At/rank=2": {{"gonum", gonumStencil}},
	"op=At/rank=3": {{"gorgonia", gorgoniaStencil}},

	"op=Copy/type=float64/shape=4096x4096":         {gonumTranspose(4096, 4096), gorgoniaTranspose[float64]([]int{4096, 4096}, 1, 0)},
	"op=Copy/type=float64/shape=4000x3000":         {gonumTranspose(4000, 3000), gorgoniaTranspose[float64]([]int{4000, 3000}, 1, 0)},
	"op=Copy/type=float64/shape=256x256":           {gonumTranspose(256, 256), gorgoniaTranspose[float64]([]int{256, 256}, 1, 0)},
	"op=Copy/type=float64/shape=256x256x256":       {gorgoniaTranspose[float64]([]int{256, 256, 256}, 2, 1, 0)},
	"op=Copy/type=float32/shape=16x16x16x16x16x16": {gorgoniaTranspose[float32]([]int{16, 16, 16, 16, 16, 16}, 5, 4, 3, 2, 1, 0)},
	"op=Copy/type=uint8/shape=2160x3840x3":         {gorgoniaTranspose[uint8]([]int{2160, 3840, 3}, 2, 0, 1)},
	"op=Copy/type=uint8/shape=3x2160x3840":         {gorgoniaTranspose[uint8]([]int{3, 2160, 3840}, 1, 2, 0)},

	"op=Add/len=16M": {{"gonum", func(string) func() {
		dst, a, b := random[float64](large), random[float64](large), random[float64](large)
		return func() { floats.AddTo(dst, a, b) }
	}}, {"gorgonia", func(string) func() {
		dst, a, b := newTensor[float64](large), newTensor[float64](large), newTensor[float64](large)
		return func() { workload.Must(tensor.Add(a, b, tensor.WithReuse(dst))) }
	}}},
	"op=Equal/len=16M": {{"gonum", func(string) func() {
		a := random[float64](large)
		b := append([]float64(nil), a...)
		return func() { floats.Equal(a, b) }
	}}},
	"op=Sum/len=16M": {gonumReduce(large, floats.Sum), gorgoniaSum([]int{large})},
	"op=Sum/len=32K": {gonumReduce(32<<10, floats.Sum), gorgoniaSum([]int{32 << 10})},
	"op=Min/len=16M": {gonumReduce(large, floats.Min)},
	"op=Max/len=16M": {gonumReduce(large, floats.Max)},

	"op=SumAxes/shape=4096x4096/axis=0": {gorgoniaSum([]int{4096, 4096}, 0)},
	"op=SumAxes/shape=4096x4096/axis=1": {gorgoniaSum([]int{4096, 4096}, 1)},
	"op=SumAxes/shape=4Mx3/axis=0":      {gorgoniaSum([]int{4 << 20, 3}, 0)},
	"op=SumAxes/shape=4Mx3/axis=1":      {gorgoniaSum([]int{4 << 20, 3}, 1)},

	"op=Copy/shape=4x4/source=Right": {{"gonum", func(string) func() {
		dst, a := dense(4, 4), dense(4, 4)
		return func() { dst.Copy(a) }
	}}},
	"op=Add/shape=4x4/source=Right": {{"gonum", func(string) func() {
		dst, a, b := dense(4, 4), dense(4, 4), dense(4, 4)
		return func() { dst.Add(a, b) }
	}}},
	"op=Sum/shape=4x4/source=Right": {{"gonum", func(string) func() {
		a := dense(4, 4)
		return func() { workload.Sink = mat.Sum(a) }
	}}},

	"op=Save":          {gonumFormat.writer(true), gobFormat.writer(true)},
	"op=Load/into=new": {gonumFormat.reader(), gobFormat.reader()},
	"op=npy.Write":     {npyioFormat.writer(false)},
	"op=npy.ReadFile":  {npyioFormat.reader()},
}

func gonumStencil(string) func() {
	const n = 354
	d, s := dense(n, n), dense(n, n)
	return func() {
		for i := 1; i < n-1; i++ {
			for j := 1; j < n-1; j++ {
				d.Set(i, j, 0.4*s.At(i, j)+0.1*(s.At(i-1, j)+s.At(i+1, j)+s.At(i, j-1)+s.At(i, j+1)))
			}
		}
	}
}

func gorgoniaStencil(string) func() {
	n := workload.Side
	d, s := newTensor[float64](n, n, n), newTensor[float64](n, n, n)
	at := func(i, j, k int) float64 { return workload.Must(s.At(i, j, k)).(float64) }
	return func() {
		for i := 1; i < n-1; i++ {
			for j := 1; j < n-1; j++ {
				for k := 1; k < n-1; k++ {
					workload.Check(d.SetAt(0.4*at(i, j, k)+0.1*(at(i-1, j, k)+at(i+1, j, k)+at(i, j-1, k)+at(i, j+1, k)+at(i, j, k-1)+at(i, j, k+1)), i, j, k))
				}
			}
		}
	}
}

func gonumTranspose(rows, cols int) peer {
	return peer{"gonum", func(string) func() {
		dst, src := dense(cols, rows), dense(rows, cols)
		return func() { dst.Copy(src.T()) }
	}}
}

func gorgoniaTranspose[T strided.Real](extents []int, axes ...int) peer {
	return peer{"gorgonia", func(string) func() {
		src := newTensor[T](extents...)
		return func() { workload.Must(tensor.Transpose(src, axes...)) }
	}}
}

func gonumReduce(n int, f func([]float64) float64) peer {
	return peer{"gonum", func(string) func() {
		data := random[float64](n)
		return func() { workload.Sink = f(data) }
	}}
}

func gorgoniaSum(extents []int, axes ...int) peer {
	return peer{"gorgonia", func(string) func() {
		t := newTensor[float64](extents...)
		return func() { workload.Must(t.Sum(axes...)) }
	}}
}

// format is a way to store a matrix. Each gets a buffer of 1 MiB.
type format struct {
	name  string
	write func(io.Writer, *mat.Dense) error
	read  func(io.Reader) error
}

var (
	gonumFormat = format{"gonum",
		func(w io.Writer, m *mat.Dense) error { _, err := m.MarshalBinaryTo(w); return err },
		func(r io.Reader) error { _, err := new(mat.Dense).UnmarshalBinaryFrom(r); return err }}
	gobFormat = format{"gob",
		func(w io.Writer, m *mat.Dense) error { return gob.NewEncoder(w).Encode(m.RawMatrix().Data) },
		func(r io.Reader) error { return gob.NewDecoder(r).Decode(new([]float64)) }}
	npyioFormat = format{"npyio",
		func(w io.Writer, m *mat.Dense) error { return npyio.Write(w, m) },
		func(r io.Reader) error { return npyio.Read(r, new([]float64)) }}
)

func (f format) save(path string, m *mat.Dense, sync bool) {
	workload.Create(path, sync, func(file *os.File) error {
		w := bufio.NewWriterSize(file, 1<<20)
		workload.Check(f.write(w, m))
		return w.Flush()
	})
}

func (f format) writer(sync bool) peer {
	return peer{f.name, func(dir string) func() {
		m := dense(8192, 8192)
		return func() { f.save(filepath.Join(dir, "written"), m, sync) }
	}}
}

func (f format) reader() peer {
	return peer{f.name, func(dir string) func() {
		path := filepath.Join(dir, "peer")
		f.save(path, dense(8192, 8192), true)
		return func() {
			file := workload.Must(os.Open(path))
			defer file.Close()
			workload.Check(f.read(bufio.NewReaderSize(file, 1<<20)))
		}
	}}
}
