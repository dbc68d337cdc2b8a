package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// FileSystem is every operation that a save depends on.
type FileSystem interface {
	// Create makes a new file, which RemoveAbandoned spares until it is unlocked
	// or its process ends.
	Create(path string, perm fs.FileMode) (File, error)
	RemoveAbandoned(path string) error
	Remove(path string) error
	Rename(from, to string) error
	SyncDir(dir string) error
	List(dir string) ([]string, error)
	Lstat(path string) (fs.FileInfo, error)
	Readlink(path string) (string, error)
}

// File is a file that is being written from start to end.
type File interface {
	io.WriteCloser
	// Inherit takes the mode of another file and, where allowed, its owner.
	Inherit(old fs.FileInfo) error
	// Reserve sets space aside, without changing the length.
	Reserve(size int64) error
	Sync() error
	Unlock()
}

// Disk is the file system in use. Tests put a faulty one in its place.
var Disk FileSystem = osDisk{}

// errSwept is a new file that another process took for an abandoned one.
var errSwept = errors.New("the temporary file was removed by another writer")

type osDisk struct{}

func (osDisk) Remove(path string) error               { return os.Remove(path) }
func (osDisk) Rename(from, to string) error           { return os.Rename(from, to) }
func (osDisk) Lstat(path string) (fs.FileInfo, error) { return os.Lstat(path) }
func (osDisk) Readlink(path string) (string, error)   { return os.Readlink(path) }

func (osDisk) List(dir string) ([]string, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	names, err := f.Readdirnames(-1)
	return names, errors.Join(err, f.Close())
}

func (osDisk) Create(path string, perm fs.FileMode) (File, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return nil, err
	}
	unlock, err := claim(path)
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &osFile{file: f, unlock: unlock}, nil
}

type osFile struct {
	file             *os.File
	unlock           func()
	written, flushed int64
}

func (f *osFile) Sync() error  { return f.file.Sync() }
func (f *osFile) Close() error { return f.file.Close() }
func (f *osFile) Unlock()      { f.unlock() }

func (f *osFile) Reserve(size int64) error { return Reserve(f.file, size) }

func (f *osFile) Inherit(old fs.FileInfo) error {
	inheritOwner(f.file, old)
	info, err := f.file.Stat()
	if err != nil || info.Mode() == old.Mode() { // some file systems refuse every chmod
		return err
	}
	return f.file.Chmod(old.Mode())
}

// Write keeps the disk busy from the start, so that little is left for Sync.
func (f *osFile) Write(p []byte) (int, error) {
	const batch = 8 << 20
	n, err := f.file.Write(p)
	f.written += int64(n)
	if end := f.written / batch * batch; end > f.flushed {
		startWriteBack(f.file, f.flushed, end-f.flushed)
		f.flushed = end
	}
	return n, err
}
