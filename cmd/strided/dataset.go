package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	npyfile "github.com/strided/strided/internal/format/npy"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/memlimit"
)

// dataset is an open file of any format.
type dataset struct {
	*os.File
	items []*item
	find  func(name string) (int, bool)
	// verify reads all of the file.
	verify func(p *progress) error
	// checkpoint is set for this library's own formats.
	checkpoint *container.Reader
	// spare is what is wrong with a file whose items can be read all the same.
	spare error
}

// item is an entry of a dataset: an array, a scalar, which is an array of rank 0, or
// something else, which has only text.
type item struct {
	name, typeName string
	text           string
	err            error // why it cannot be read
	// checksum verifies a member of an archive, whatever it holds, and returns its CRC.
	checksum func(p *progress) (uint32, error)
	sameAs   string // the earlier entry that it repeats, spelt for a message
	*array
}

// array is elements in a file.
type array struct {
	elem   *mem.Type // little-endian, without padding
	shape  mem.Desc  // as it was in memory
	order  mem.Order
	scalar bool
	stored int64 // bytes in the file
	// open returns the elements, in their order. Reading upwards is fastest.
	open func() (elements, error)
}

type elements interface {
	io.ReaderAt
	io.Closer
}

func (a *array) bytes() int64 { return int64(a.shape.Len) * int64(a.elem.Size) }

// title spells the name for a terminal.
func (it *item) title() string {
	if it.name == "" {
		return "."
	}
	return mem.Printable(it.name)
}

// failed says which file an error is about, unless it does so itself.
func failed(path string, err error) error {
	if _, named := errors.AsType[*os.PathError](err); err == nil || named {
		return err
	}
	return fmt.Errorf("%s: %w", mem.Printable(path), err)
}

// seriesFiles returns the steps in a folder, and their files. isSeries is false for
// anything but a folder.
func seriesFiles(path string) (steps []int, files []string, isSeries bool, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return nil, nil, false, err
	}
	names, err := atomicfile.Disk.List(path)
	steps = container.Steps(names)
	for _, step := range steps {
		files = append(files, filepath.Join(path, container.StepName(step)))
	}
	if err == nil && len(steps) == 0 {
		err = failed(path, errors.New("the folder holds no checkpoints of a series"))
	}
	return steps, files, true, err
}

// open is openDataset that also says what the file has to spare.
func (c *console) open(path string) (*dataset, error) {
	d, err := openDataset(path)
	if err == nil && d.spare != nil {
		c.remark("%v; only that array is read", failed(d.Name(), d.spare))
	}
	return d, err
}

// openDataset opens a file, or the newest step of a series.
func openDataset(path string) (*dataset, error) {
	_, files, isSeries, err := seriesFiles(path)
	if err != nil {
		return nil, err
	}
	if isSeries {
		path = files[len(files)-1]
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	d := &dataset{File: f}
	d.find = func(name string) (int, bool) {
		i := slices.IndexFunc(d.items, func(it *item) bool { return it.name == name })
		return i, i >= 0
	}
	if err := d.recognise(); err != nil {
		_ = f.Close()
		return nil, failed(path, err)
	}
	return d, nil
}

func (d *dataset) recognise() error {
	info, err := d.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	head := make([]byte, min(int64(len(container.Magic)), info.Size()))
	if _, err := d.ReadAt(head, 0); err != nil {
		return err
	}
	is := func(magic string) bool { return strings.HasPrefix(string(head), magic) }
	switch {
	case len(head) == 0:
		return fault.New(fault.ErrTruncated, "the file is empty")
	case is(record.Magic) || is(record.DynamicMagic):
		return d.readCheckpoint(container.OpenRecord(d, info.Size()))
	case is(container.Magic[:4]):
		return d.readCheckpoint(container.Open(d, info.Size(), &container.Budget{Max: memlimit.Bytes()}))
	case is(npyfile.Magic):
		return d.readNpy(info.Size())
	case is(npyfile.ZipMagic):
		return d.readNpz(info.Size())
	}
	return fault.New(fault.ErrFormat, "not a checkpoint, a record, a .npy or a .npz file: it starts with %q", head)
}
