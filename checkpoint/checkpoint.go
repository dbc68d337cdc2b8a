package checkpoint

import (
	"io"
	"os"

	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
)

// Save writes state, which is a view, a struct, a map or any other value that the
// package can save, or a pointer to one. The state must not change meanwhile.
//
// On Unix, the save is atomic and durable: on success the new file is on the disk,
// and after any error or crash, path holds the old or the new file, whole. No one
// gains access to the file, a symbolic link is followed, and the temporary files of
// killed saves are removed from the folder.
func Save(path string, state any, opts ...Option) error {
	contents, err := encode(state)
	if err == nil {
		err = save(path, contents, gather(opts))
	}
	return describe("save", path, err)
}

func save(path string, contents *container.Contents, o *options) error {
	size := contents.Size()
	if o.compress {
		size = 0
	}
	return atomicfile.Write(path, size, func(w io.Writer) error { return contents.Write(w, o.compress, o.meter()) })
}

// Write writes the bytes that [Save] would to w.
func Write(w io.Writer, state any, opts ...Option) error {
	contents, err := encode(state)
	if o := gather(opts); err == nil {
		err = contents.Write(w, o.compress, o.meter())
	}
	return describe("write", "", err)
}

// Size returns the exact length of state's checkpoint, without compression.
func Size(state any) (int64, error) {
	contents, err := encode(state)
	if err != nil {
		return 0, describe("size", "", err)
	}
	return contents.Size(), nil
}

// Load reads the file at path into what state points to.
func Load(path string, state any, opts ...Option) error {
	return describe("load", path, load(path, state, gather(opts)))
}

func load(path string, state any, o *options) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return read(f, state, o)
}

// Read is [Load] from r, which it reads to its end. Since all is checked before
// the state changes, parts are read twice. So a stream of over 32 MiB that cannot
// seek goes through a private temporary file.
func Read(r io.Reader, state any, opts ...Option) error {
	return describe("read", "", read(r, state, gather(opts)))
}

func read(r io.Reader, state any, o *options) error {
	if err := checkTarget(state); err != nil {
		return err
	}
	budget := o.budget()
	src, release, err := seekable(r, budget, o.meter())
	if err != nil {
		return err
	}
	defer release() //nolint:errcheck // of a file that was only read back
	file, err := container.Open(src, src.Size(), budget)
	if err != nil {
		return err
	}
	outline, err := file.Outline(budget)
	if err != nil {
		return err
	}
	return newLoader(file, outline, o, budget).loadAll(state)
}

func describe(task, path string, err error) error { return fault.During("checkpoint", task, path, err) }
