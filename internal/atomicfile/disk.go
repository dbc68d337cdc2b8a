package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/gofrs/flock"
)

// FileSystem is every operation that a save depends on.
type FileSystem interface {
	// Create makes a file that does not exist yet.
	Create(path string, perm fs.FileMode) (File, error)
	// Lock opens a file and locks it, without waiting. If the file could be opened,
	// an error wraps ErrLocked or ErrNoLocks.
	Lock(path string, kind LockKind) (unlock func() error, err error)
	Mkdir(path string, perm fs.FileMode) error
	Remove(path string) error
	Rename(from, to string) error
	SyncDir(dir string) error
	List(dir string) ([]string, error)
	Lstat(path string) (fs.FileInfo, error)
	Readlink(path string) (string, error)
	// Self returns the calling process.
	Self() Process
}

// File is a file that is being written from start to end.
type File interface {
	io.WriteCloser
	// Inherit gives the file the owner, group, mode and ACL of the one at path. Where
	// it may not, it gives less access, never more.
	Inherit(path string, old fs.FileInfo) error
	// ShareWith opens the file to those who may write in a folder, as far as it can.
	ShareWith(folder fs.FileInfo)
	// Reserve sets space aside, without changing the length.
	Reserve(size int64) error
	Sync() error
	// Lock takes an exclusive lock that outlasts Close. Even a mandatory one lets this
	// File write. An error wraps ErrLocked or ErrNoLocks.
	Lock() error
	// Unlock does nothing if there is no lock.
	Unlock()
}

// LockKind is a way to open and lock a file.
type LockKind int

// The kinds of lock.
const (
	Exclusive         LockKind = iota // needs the right to write the file
	ExclusiveReadOnly                 // does not, and NFS refuses it
	Shared
)

// The reasons why an open file cannot be locked.
var (
	ErrLocked  = errors.New("another writer has it locked")
	ErrNoLocks = errors.New("the file system has no such lock")
)

// Disk is the file system in use. Tests put a faulty one in its place.
var Disk FileSystem = osDisk{}

type osDisk struct{}

func (osDisk) Mkdir(path string, perm fs.FileMode) error { return os.Mkdir(path, perm) }
func (osDisk) Remove(path string) error                  { return os.Remove(path) }
func (osDisk) Rename(from, to string) error              { return os.Rename(from, to) }
func (osDisk) Lstat(path string) (fs.FileInfo, error)    { return os.Lstat(path) }
func (osDisk) Readlink(path string) (string, error)      { return os.Readlink(path) }
func (osDisk) Self() Process                             { return thisProcess() }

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
	return &osFile{file: f}, nil
}

func (osDisk) Lock(path string, kind LockKind) (unlock func() error, err error) {
	flags := [...]int{Exclusive: os.O_RDWR, ExclusiveReadOnly: os.O_RDONLY, Shared: os.O_RDONLY | openWarily}
	lock := flock.New(path, flock.SetFlag(flags[kind]))
	try := lock.TryLock
	if kind == Shared {
		try = lock.TryRLock
	}
	locked, err := try()
	if locked {
		return lock.Unlock, nil
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Op == "open" {
		return nil, err
	}
	return nil, whyNotLocked(err)
}

// whyNotLocked classifies the refusal of a lock, where nil stands for a conflict.
func whyNotLocked(err error) error {
	if err == nil || isConflict(err) {
		return ErrLocked
	}
	return fmt.Errorf("%w: %w", ErrNoLocks, err)
}

type osFile struct {
	file             *os.File
	unlock           func() // nil without a lock
	written, flushed int64
}

func (f *osFile) Sync() error  { return f.file.Sync() }
func (f *osFile) Close() error { return f.file.Close() }

func (f *osFile) Reserve(size int64) error { return Reserve(f.file, size) }

func (f *osFile) Lock() (err error) {
	f.unlock, err = lockOpenFile(f.file)
	return err
}

func (f *osFile) Unlock() {
	if f.unlock != nil {
		f.unlock()
		f.unlock = nil
	}
}

// setMode spares the call where it can, since some file systems refuse every chmod.
func (f *osFile) setMode(mode fs.FileMode) error {
	info, err := f.file.Stat()
	if err != nil || info.Mode() == mode {
		return err
	}
	return f.file.Chmod(mode)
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
