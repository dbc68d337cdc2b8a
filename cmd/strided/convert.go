package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/flat"
	npyfile "github.com/strided/strided/internal/format/npy"
	"github.com/strided/strided/internal/format/pipeline"
	"github.com/strided/strided/internal/mem"
)

type convertCommand struct {
	In        string `arg:"" help:"A file, or a series for its newest step."`
	Out       string `arg:"" help:"The file to write: .ckpt, .npy or .npz."`
	Entry     string `arg:"" optional:"" name:"name" help:"The one entry to convert."`
	Compress  bool   `help:"Compress: deflate for .npz, Zstandard for a checkpoint."`
	AllowDrop bool   `help:"Leave out what the target cannot hold, and convert the rest."`
	Force     bool   `short:"f" help:"Replace the file if it exists."`
}

// endings is those of the files that convert writes.
var endings = []string{".ckpt", ".npy", ".npz"}

func (convert *convertCommand) ending() string { return strings.ToLower(filepath.Ext(convert.Out)) }

func mustNotExist(string) error { return errors.New("exists") }

// conversion is one run of convert.
type conversion struct {
	*convertCommand
	*dataset
	progress *progress
	notes    []string // on what the target cannot hold
}

func (convert *convertCommand) Run(c *console) error {
	if !slices.Contains(endings, convert.ending()) {
		return fmt.Errorf("%s: the ending says which format to write, and must be one of %s", mem.Printable(convert.Out), strings.Join(endings, ", "))
	}
	d, err := c.open(convert.In)
	if err != nil {
		return err
	}
	defer d.Close()
	job := conversion{convertCommand: convert, dataset: d, progress: c.progress("converting", 0)}
	err = create(convert.Out, convert.Force, mustNotExist, func(w io.Writer) error { return failed(convert.In, job.write(w)) })
	job.progress.finish()
	if err == nil {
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
	ending := job.ending()
	numpy := ending != ".ckpt"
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
	}
	return job.writeNpy(w, arrays[0])
}

// arrays returns the items to convert. It fails if there are others, unless they may be dropped.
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
	var dropped []string
	for _, it := range items {
		if _, damage := it.digest(); damage != nil {
			return nil, damage
		}
		if loss := lossOf(it); loss != "" {
			dropped = append(dropped, it.title()+": "+loss)
		}
		if it.array == nil {
			continue
		}
		arrays = append(arrays, it)
		if numpy && it.shape.Label != "" {
			job.note(it, "NumPy has no place for its label %q", it.shape.Label)
		}
	}
	if err := job.admit(arrays, dropped); err != nil {
		return nil, err
	}
	for _, loss := range dropped {
		job.notes = append(job.notes, "left out "+loss)
	}
	if len(arrays) > 1 && job.sharesMemory(arrays) {
		job.notes = append(job.notes, "arrays that shared memory become separate copies")
	}
	return arrays, nil
}

func (job *conversion) sharesMemory(arrays []*item) bool {
	isRepeat := func(it *item) bool { return it.sameAs != "" }
	r := job.checkpoint
	return r != nil && (len(r.Shared) > 0 || len(r.Excerpts) > 0 || slices.ContainsFunc(arrays, isRepeat))
}

// lossOf says why no target can hold all of an item, or returns nothing.
func lossOf(it *item) string {
	switch {
	case it.err != nil:
		return it.err.Error()
	case it.array == nil:
		return "the target holds only arrays and numbers, not a " + it.typeName
	case it.unread != nil:
		return "the bytes that follow the array"
	}
	return ""
}

// admit checks that the target can be made of the arrays, without what is dropped.
func (job *conversion) admit(arrays []*item, dropped []string) error {
	single := job.ending() == ".npy"
	switch {
	case len(arrays) == 0 && len(dropped) > 0:
		return errors.New("there is no array to convert; " + dropped[0])
	case len(arrays) == 0 && single:
		return errors.New("there is no array to convert")
	case len(arrays) > 1 && single:
		return fmt.Errorf("it has %d arrays, such as %s and %s, and a .npy file holds one: name it, or write a .npz", len(arrays), arrays[0].title(), arrays[1].title())
	case len(dropped) == 0 || job.AllowDrop:
		return nil
	case len(dropped) == 1:
		return fmt.Errorf("this would be left out, which takes --allow-drop: %s", dropped[0])
	}
	return fmt.Errorf("%d entries would be left out, which takes --allow-drop; the first is %s", len(dropped), dropped[0])
}

func (job *conversion) writeNpy(w io.Writer, it *item) error {
	order, fortran := npyfile.OrderFor(new(it.dense(it.order)))
	source, err := it.inOrder(order, atomicfile.Dir(job.Out), job.progress)
	if err != nil {
		return err
	}
	defer source.Close()
	if _, err := flat.Write(w, npyfile.FormatHeader(it.elem, it.shape.Extents(), fortran)); err != nil {
		return err
	}
	fetch := func(lo, hi int, buffer *flat.Buffer) ([]byte, error) { return it.read(source, lo, hi, buffer) }
	return pipeline.Write(w, pipeline.Source{Cut: it.cut(), Fetch: fetch}, pipeline.Serial, job.progress.count)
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
	if job.checkpoint != nil {
		c.Version = job.checkpoint.Version // which says how the fields of elements are named
	}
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
		block, err = a.read(open, lo, hi, buffer)
		if err != nil || hi == view.Len {
			err, open = errors.Join(err, open.Close()), nil
		}
		return block, err
	}}
}
