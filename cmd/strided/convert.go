package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/flat"
	npyfile "github.com/strided/strided/internal/format/npy"
	"github.com/strided/strided/internal/mem"
)

type convertCommand struct {
	In       string `arg:"" help:"A file, or a series for its newest step."`
	Out      string `arg:"" help:"The file to write: .npy, .npz, or with any other ending a checkpoint."`
	Entry    string `arg:"" optional:"" name:"name" help:"The one entry to convert."`
	Compress bool   `help:"Compress: deflate for .npz, Zstandard for a checkpoint."`
	Force    bool   `short:"f" help:"Replace the file if it exists."`
}

// create writes a file atomically. Unless forced, it refuses one that exists at the
// start or at the end of the work.
func create(path string, force bool, write func(io.Writer) error) error {
	absent := func() error {
		if _, err := os.Lstat(path); !force && !errors.Is(err, fs.ErrNotExist) {
			return cmp.Or(err, fmt.Errorf("%s exists; --force replaces it", mem.Printable(path)))
		}
		return nil
	}
	if err := absent(); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return err
	}
	return atomicfile.Write(path, 0, func(w io.Writer) error {
		if err := write(w); err != nil {
			return err
		}
		return absent()
	})
}

// conversion is one run of convert.
type conversion struct {
	*convertCommand
	*dataset
	progress *progress
	notes    []string // on what the target cannot hold
}

func (convert *convertCommand) Run(c *console) error {
	d, err := c.open(convert.In)
	if err != nil {
		return err
	}
	defer d.Close()
	job := conversion{convertCommand: convert, dataset: d, progress: c.progress("converting", 0)}
	err = create(convert.Out, convert.Force, func(w io.Writer) error { return failed(convert.In, job.write(w)) })
	if job.progress.finish(); err == nil {
		for _, note := range job.notes {
			c.remark("%s", note)
		}
	}
	return err
}

func (job *conversion) note(it *item, format string, args ...any) {
	job.notes = append(job.notes, it.title()+": "+fmt.Sprintf(format, args...))
}

func (job *conversion) write(w io.Writer) error {
	ending := strings.ToLower(filepath.Ext(job.Out))
	numpy := ending == ".npy" || ending == ".npz"
	if !numpy && ending != ".ckpt" && ending != "" {
		job.notes = append(job.notes, job.Out+" is a checkpoint, since it ends in neither .npy nor .npz")
	}
	if !numpy && job.checkpoint != nil && job.Entry == "" {
		return job.copyCheckpoint(w)
	}
	arrays, err := job.arrays(numpy)
	if err != nil {
		return err
	}
	job.progress.total = totalBytes(arrays)
	switch {
	case !numpy:
		return job.writeCheckpoint(w, arrays)
	case ending == ".npz":
		return job.writeNpz(w, arrays)
	case job.Compress:
		return errors.New("a .npy file cannot be compressed; write a .npz")
	case len(arrays) > 1:
		return fmt.Errorf("it has %d arrays, such as %s and %s, and a .npy file holds one: name it, or write a .npz", len(arrays), arrays[0].title(), arrays[1].title())
	}
	return job.writeNpy(w, arrays[0])
}

// arrays returns the items to convert, and notes the others.
func (job *conversion) arrays(numpy bool) (arrays []*item, err error) {
	items := job.items
	if name := job.Entry; name != "" {
		s, err := job.choose(name)
		if err != nil {
			return nil, err
		}
		if s.selectors != nil {
			return nil, errors.New("convert takes whole entries")
		}
		items = []*item{s.item}
	}
	for _, it := range items {
		switch {
		case it.err != nil:
			if _, damage := it.checksum(job.progress); damage != nil {
				return nil, damage
			}
			job.note(it, "left out: %v", it.err)
		case it.array == nil:
			job.note(it, "left out: the target holds only arrays and numbers, not a %s", it.typeName)
		default:
			if arrays = append(arrays, it); numpy && it.shape.Label != "" {
				job.note(it, "NumPy has no place for its label %q", it.shape.Label)
			}
		}
	}
	if len(arrays) == 0 && (len(items) > 0 || strings.EqualFold(filepath.Ext(job.Out), ".npy")) {
		return nil, errors.New(strings.Join(append([]string{"there is no array to convert"}, job.notes[:min(len(job.notes), 1)]...), "; "))
	}
	if r := job.checkpoint; r != nil && len(arrays) > 1 && (len(r.Shared) > 0 || len(r.Excerpts) > 0 || slices.ContainsFunc(arrays, func(it *item) bool { return it.sameAs != "" })) {
		job.notes = append(job.notes, "arrays that shared memory become separate copies")
	}
	return arrays, nil
}

func (job *conversion) writeNpy(w io.Writer, it *item) error {
	order, fortran := npyfile.OrderFor(new(it.dense(it.order)))
	source, err := it.inOrder(order, filepath.Dir(job.Out), job.progress)
	if err != nil {
		return err
	}
	defer source.Close()
	if _, err := flat.Write(w, npyfile.FormatHeader(it.elem, it.shape.Extents(), fortran)); err != nil {
		return err
	}
	buffer := flat.GetBuffer()
	defer buffer.Release()
	step := int64(flat.BlockLen(it.elem.Size) * it.elem.Size)
	for offset := int64(0); offset < it.bytes(); offset += step {
		block := buffer.Hold(int(min(step, it.bytes()-offset)))
		if _, err := source.ReadAt(block, offset); err != nil {
			return err
		}
		if _, err := flat.Write(w, block); err != nil {
			return err
		}
		job.progress.add(len(block))
	}
	return nil
}

func (job *conversion) writeNpz(w io.Writer, arrays []*item) error {
	archive := npyfile.NewArchiveWriter(w, job.Compress)
	for _, it := range arrays {
		name := cmp.Or(it.name, "arr_0")
		if !npyfile.SafeName(name) {
			name = url.QueryEscape(name)
			job.note(it, "renamed to %s, which is safe as a path", name)
		}
		member, err := archive.Add(name)
		if err != nil {
			return container.In(name, err)
		}
		if err := job.writeNpy(member, it); err != nil {
			return err
		}
	}
	return archive.Close()
}

// writeCheckpoint writes one array without a name as a view, and others as a struct
// of pointers to views.
func (job *conversion) writeCheckpoint(w io.Writer, arrays []*item) error {
	const state, pointer, view = 0, 1, 2
	var c container.Contents
	c.Types = []container.Type{state: {Kind: container.Struct, Name: "struct"}, pointer: {Kind: container.Pointer, Name: "*View", Elem: view}, view: {Kind: container.View, Name: "View"}}
	alone := len(arrays) == 1 && arrays[0].name == ""
	if alone {
		c.Types = c.Types[view:]
	}
	if alone || len(arrays) == 0 {
		c.Values = []byte{0}
	}
	for _, it := range arrays {
		a := it.recoded(func(kind mem.Kind) mem.Kind {
			if kind != mem.Float16 {
				return kind
			}
			job.note(it, "float16 becomes float32, which Go has")
			return mem.Float32
		})
		if !alone {
			c.Types[state].Fields = append(c.Types[state].Fields, container.Field{Name: it.name, Type: pointer})
			c.Values = append(c.Values, container.New, 0)
		}
		if err := c.Add(sourceOf(a)); err != nil {
			return container.In(it.name, err)
		}
	}
	job.notes = slices.Compact(job.notes)
	return job.finish(w, &c)
}

// copyCheckpoint writes a checkpoint anew, with or without compression.
func (job *conversion) copyCheckpoint(w io.Writer) error {
	r := job.checkpoint
	c := container.Contents{Manifest: r.Manifest}
	c.Records = 0
	for i := range r.Index {
		elem, err := r.Index[i].Type()
		if err != nil {
			return err
		}
		source := sourceOf(recordArray(r, i, elem))
		source.Header = &r.Index[i].Header
		if err := c.Add(source); err != nil {
			return err
		}
	}
	return job.finish(w, &c)
}

func (job *conversion) finish(w io.Writer, c *container.Contents) error {
	c.Sequential = true
	if err := c.Seal(); err != nil {
		return err
	}
	return c.Write(w, job.Compress, &container.Meter{Progress: job.progress.set})
}

// sourceOf returns an array as a source that must be fetched in order.
func sourceOf(a *array) container.Source {
	view := a.dense(a.order)
	view.Len = a.shape.Len
	var open elements
	return container.Source{Elem: a.elem, View: &view, Len: view.Len, Fetch: func(lo, hi int, buffer *flat.Buffer) (block []byte, err error) {
		if lo == 0 {
			if open, err = a.open(); err != nil {
				return nil, err
			}
		}
		block = buffer.Hold((hi - lo) * a.elem.Size)
		if _, err = open.ReadAt(block, int64(lo)*int64(a.elem.Size)); err != nil || hi == view.Len {
			err, open = errors.Join(err, open.Close()), nil
		}
		return block, err
	}}
}
