package workload

import (
	"bytes"
	"encoding/gob"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/npy"
)

// FileExtents are those of the float64 grid in files: 512 MiB.
var FileExtents = []int{256, 512, 512}

func fileGrid() grid { return Random[float64](strided.Right, FileExtents...) }

func rawBytes(v grid) []byte { return mem.BytesAt(mem.Start(data(v)), size(v)) }

// Create has write fill a new file, and syncs it if asked.
func Create(path string, sync bool, write func(*os.File) error) {
	f := Must(os.Create(path))
	Check(write(f))
	if sync {
		Check(f.Sync())
	}
	Check(f.Close())
}

// Remover returns a function that removes a file, and waits for the disk to know it.
func Remover(path string) func() {
	return func() {
		Check(os.RemoveAll(path))
		Create(path+".sync", true, func(*os.File) error { return nil })
	}
}

// writing is a job that writes a new file each time.
func writing(name, against string, target float64, setup func(path string) (ours, baseline func())) Job {
	return Job{name, against, target, func(dir string) Pair {
		path := filepath.Join(dir, "written")
		ours, baseline := setup(path)
		return Pair{ours, baseline, 512 << 20, Remover(path)}
	}}
}

// reading is a job that reads a cached file into fresh pages.
func reading(name string, target float64, write func(path string, v grid) error, read func(path string, v grid) error) Job {
	return Job{name, "os.ReadFile", target, func(dir string) Pair {
		path, v := filepath.Join(dir, "read"), fileGrid()
		Check(write(path, v))
		return Pair{func() { Check(read(path, v)) }, func() { withPlainPages(func() { Must(os.ReadFile(path)) }) }, size(v), debug.FreeOSMemory}
	}}
}

func save(path string, v grid) error { return checkpoint.Save(path, v) }

func writeNpy(path string, v grid) error {
	Create(path, false, func(f *os.File) error { return npy.Write(f, v) })
	return nil
}

// Files is checkpoints and .npy files of 512 MiB.
func Files() []Job {
	plainly := func(name, against string, target float64, sync bool, write func(string, grid) error) Job {
		return writing(name, against, target, func(path string) (ours, baseline func()) {
			v := fileGrid()
			return func() { Check(write(path, v)) }, func() {
				Create(path, sync, func(f *os.File) error { _, err := f.Write(rawBytes(v)); return err })
			}
		})
	}
	jobs := []Job{
		plainly("op=Save", "write and fsync", 0.6, true, save),
		reading("op=Load/into=new", 0.2, save, func(path string, _ grid) error { return checkpoint.Load(path, new(grid)) }),
		reading("op=Load/into=place", 0.3, save, func(path string, v grid) error { return checkpoint.Load(path, v) }),
		plainly("op=npy.Write", "write", 0, false, writeNpy),
		reading("op=npy.ReadFile", 0, npy.WriteFile, func(path string, _ grid) error { _, err := npy.ReadFile[float64](path); return err }),
	}
	inner := strided.Trim(1, 1)
	for _, format := range []struct {
		name  string
		write func(string, grid) error
	}{{"Save", save}, {"npy.Write", writeNpy}} {
		for _, view := range []struct {
			name string
			make func() grid
		}{
			{"interior", func() grid { return Random[float64](strided.Right, 258, 514, 514).Slice(inner, inner, inner) }},
			{"padded", func() grid { return Random[float64](strided.Right.Padded(4224), FileExtents...) }},
			{"permuted", func() grid { return fileGrid().Permute(2, 0, 1) }},
		} {
			jobs = append(jobs, writing("op="+format.name+"/view="+view.name, "a dense view", 1.3, func(path string) (ours, baseline func()) {
				v, dense := view.make(), fileGrid()
				return func() { Check(format.write(path, v)) }, func() { Check(format.write(path, dense)) }
			}))
		}
	}
	return jobs
}

// Record is one of a million small values.
type Record struct {
	ID     int
	Weight float64
	Name   string
}

// SmallThings is many small values or views, saved to memory and loaded, against gob.
func SmallThings() []Job {
	return []Job{
		smallRecord("stream"),
		smallRecord("message"),
		againstGob("1M-structs", func() []Record {
			return fill(1e6, func(i int) Record { return Record{i, 1 / float64(i+1), strconv.Itoa(i)} })
		}),
		againstGob("1M-pointers", func() []*Record {
			return fill(1e6, func(i int) *Record { return &Record{i, 1 / float64(i+1), strconv.Itoa(i)} })
		}),
		againstGob("1M-map-entries", func() map[string]float64 {
			m := map[string]float64{}
			for i := range int(1e6) {
				m[strconv.Itoa(i)] = 1 / float64(i+1)
			}
			return m
		}),
		againstGob("100K-views", func() []grid { return fill(1e5, func(int) grid { return Random[float64](strided.Right, 3, 3) }) }),
	}
}

// smallRecord is a 3×3 view against gob, which describes its types once in a stream,
// or in each message if that is to stand alone as a record does.
func smallRecord(form string) Job {
	return Job{"op=AppendBinary+UnmarshalBinary/shape=3x3/gob=" + form, "gob", 0.2, func(string) Pair {
		src, dst := Random[float64](strided.Right, 3, 3), Random[float64](strided.Right, 3, 3)
		type plain struct {
			Extents []int
			Data    []float64
		}
		var wire bytes.Buffer
		buffer, encoder, decoder := make([]byte, 0, 256), gob.NewEncoder(&wire), gob.NewDecoder(&wire)
		sent, received := &plain{src.Extents(), data(src)}, new(plain)
		return Pair{Bytes: size(src), Ours: func() { Check(dst.UnmarshalBinary(Must(src.AppendBinary(buffer)))) }, Baseline: func() {
			if form == "message" {
				encoder, decoder = gob.NewEncoder(&wire), gob.NewDecoder(&wire)
			}
			Check(encoder.Encode(sent))
			Check(decoder.Decode(received))
		}}
	}}
}

func fill[T any](n int, value func(i int) T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = value(i)
	}
	return all
}

func againstGob[T any](name string, build func() T) Job {
	return Job{"op=Write+Read/state=" + name, "gob", 1, func(string) Pair {
		state := build()
		var wire bytes.Buffer
		return Pair{Bytes: int(Must(checkpoint.Size(state))), Ours: func() {
			Check(checkpoint.Write(&wire, state))
			Check(checkpoint.Read(&wire, new(T)))
		}, Baseline: func() {
			Check(gob.NewEncoder(&wire).Encode(state))
			Check(gob.NewDecoder(&wire).Decode(new(T)))
		}}
	}}
}
