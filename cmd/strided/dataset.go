package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/flat"
	npyfile "github.com/strided/strided/internal/format/npy"
	"github.com/strided/strided/internal/format/pipeline"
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
	interfaces []container.Held
	// isState is set for a checkpoint, as against a single record or a file of NumPy.
	isState bool
	// spare is what is wrong with a file whose items can be read all the same.
	spare error
}

// item is an entry of a dataset: an array, a scalar, which is an array of rank 0, or
// something else, which has only text.
type item struct {
	name, typeName string
	text           string
	err            error // why it cannot be read
	// unread returns the bytes that are not read as numbers, if there are any: all of a
	// member that has an err, or what follows an array. It fails at damage.
	unread func() (io.ReadCloser, error)
	sameAs string           // the earlier entry that it repeats, spelt for a message
	entry  *container.Entry // in this library's own formats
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

func (a *array) cut() pipeline.Cut { return pipeline.Cut{Len: a.shape.Len, Size: a.elem.Size} }

// read returns elements lo to hi of what open has returned, in the buffer.
func (a *array) read(source elements, lo, hi int, buffer *flat.Buffer) ([]byte, error) {
	block := buffer.Hold((hi - lo) * a.elem.Size)
	_, err := source.ReadAt(block, int64(lo)*int64(a.elem.Size))
	return block, err
}

// title spells the name for a terminal.
func (it *item) title() string { return titleOf(it.name) }

func titleOf(name string) string {
	if name == "" {
		return "."
	}
	return mem.Printable(name)
}

// digest returns a hash of the bytes that are not read as numbers.
func (it *item) digest() (string, error) {
	if it.unread == nil {
		return "", nil
	}
	body, err := it.unread()
	if err != nil {
		return "", container.In(it.name, err)
	}
	hash := sha256.New()
	_, err = io.Copy(hash, body)
	return string(hash.Sum(nil)), container.In(it.name, errors.Join(err, body.Close()))
}

// failed says which file an error is about, unless it does so itself.
func failed(path string, err error) error {
	if _, named := errors.AsType[*os.PathError](err); err == nil || named {
		return err
	}
	return fmt.Errorf("%s: %w", mem.Printable(path), err)
}

// open is openDataset that also says what the file has to spare.
func (c *console) open(path string) (*dataset, error) {
	d, err := openDataset(path)
	if err == nil && d.spare != nil {
		c.remark("%v; only that array is read as numbers", failed(d.Name(), d.spare))
	}
	return d, err
}

// openDataset opens a file, or the newest step of a series.
func openDataset(path string) (d *dataset, err error) {
	if !isSeries(path) {
		return openFile(path)
	}
	failures := visitSteps(path, newestStep, func(_ int, file string) (err error) {
		d, err = openFile(file)
		return err
	})
	return d, errors.Join(failures...)
}

func openFile(path string) (*dataset, error) {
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
		d.isState = true
		return d.readCheckpoint(container.Open(d, info.Size(), &container.Budget{Max: memlimit.Bytes()}))
	case is(npyfile.Magic):
		return d.readNpy(info.Size())
	case is(npyfile.ZipMagic):
		return d.readNpz(info.Size())
	}
	return fault.New(fault.ErrFormat, "not a checkpoint, a record, a .npy or a .npz file: it starts with %q", head)
}
