package checkpoint_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/model"
)

// faultyDisk is the real file system with a hook before each operation. It also
// tracks what a power cut would leave of one folder.
type faultyDisk struct {
	atomicfile.FileSystem
	hook     func(operation string) error
	room     int // the bytes that may still be written, or -1 for any
	listings int

	current, synced map[string]*inode // the folder's entries
}

// working is a hook that fails nothing.
func working(string) error { return nil }

// failing returns a hook that fails one kind of operation.
func failing(kind string, err error) func(operation string) error {
	return func(operation string) error {
		if operation == kind {
			return err
		}
		return nil
	}
}

type inode struct{ written, synced []byte }

// useFaultyDisk replaces the file system until restore is called. What the
// folder holds counts as synced.
func useFaultyDisk(t *testing.T, dir string) (d *faultyDisk, restore func()) {
	d = &faultyDisk{FileSystem: atomicfile.Disk, hook: working, room: -1, current: map[string]*inode{}}
	for _, entry := range model.Must(os.ReadDir(dir)) {
		d.current[entry.Name()] = &inode{synced: model.Must(os.ReadFile(filepath.Join(dir, entry.Name())))}
	}
	d.synced, atomicfile.Disk = maps.Clone(d.current), d
	restore = func() { atomicfile.Disk = d.FileSystem }
	t.Cleanup(restore)
	return d, restore
}

// afterPowerCut returns the folder with only what was synced of each file, and with
// none, all, or only the removals of the changes since its own last sync.
func (d *faultyDisk) afterPowerCut() (outcomes []map[string][]byte) {
	removals := maps.Clone(d.synced)
	maps.DeleteFunc(removals, func(name string, _ *inode) bool { return d.current[name] == nil })
	for _, entries := range []map[string]*inode{d.synced, d.current, removals} {
		files := map[string][]byte{}
		for name, node := range entries {
			files[name] = node.synced
		}
		outcomes = append(outcomes, files)
	}
	return outcomes
}

func (d *faultyDisk) do(operation string, action func() error, track func()) error {
	err := d.hook(operation)
	if err == nil {
		err = action()
	}
	if err == nil && track != nil {
		track()
	}
	return err
}

func (d *faultyDisk) Create(path string, perm fs.FileMode) (atomicfile.File, error) {
	f := &faultyFile{disk: d, node: new(inode)}
	return f, d.do("create", func() (err error) {
		f.File, err = d.FileSystem.Create(path, perm)
		return err
	}, func() { d.current[filepath.Base(path)] = f.node })
}

func (d *faultyDisk) Remove(path string) error {
	return d.do("remove", func() error { return d.FileSystem.Remove(path) }, func() { delete(d.current, filepath.Base(path)) })
}

func (d *faultyDisk) Rename(from, to string) error {
	return d.do("rename", func() error { return d.FileSystem.Rename(from, to) }, func() {
		d.current[filepath.Base(to)] = d.current[filepath.Base(from)]
		delete(d.current, filepath.Base(from))
	})
}

func (d *faultyDisk) SyncDir(dir string) error {
	return d.do("sync folder", func() error { return d.FileSystem.SyncDir(dir) }, func() { d.synced = maps.Clone(d.current) })
}

func (d *faultyDisk) List(dir string) (names []string, err error) {
	d.listings++
	if err := d.hook("list"); err != nil {
		return nil, err
	}
	return d.FileSystem.List(dir)
}

func (d *faultyDisk) Lstat(path string) (fs.FileInfo, error) {
	if err := d.hook("stat"); err != nil {
		return nil, err
	}
	return d.FileSystem.Lstat(path)
}

type faultyFile struct {
	atomicfile.File
	disk *faultyDisk
	node *inode
}

func (f *faultyFile) Write(p []byte) (n int, err error) {
	if err := f.disk.hook("write"); err != nil {
		return 0, err
	}
	fitting := p
	if room := f.disk.room; room >= 0 {
		fitting = p[:min(len(p), room)]
		f.disk.room -= len(fitting)
	}
	f.node.written = append(f.node.written, fitting...)
	if n, err = f.File.Write(fitting); err == nil && n < len(p) {
		err = syscall.ENOSPC
	}
	return n, err
}

func (f *faultyFile) Sync() error {
	return f.disk.do("sync", f.File.Sync, func() { f.node.synced = f.node.written })
}

func (f *faultyFile) Reserve(size int64) error {
	return f.disk.do("reserve", func() error { return f.File.Reserve(size) }, nil)
}

func (f *faultyFile) Inherit(path string, old fs.FileInfo) error {
	return f.disk.do("chmod", func() error { return f.File.Inherit(path, old) }, nil)
}

// Close closes the file even if it fails, as the system call does.
func (f *faultyFile) Close() error {
	err := f.File.Close()
	return f.disk.do("close", func() error { return err }, nil)
}
