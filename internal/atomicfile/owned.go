package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"
)

// An ownedFile is of use only while its process lives. Its name says which process
// that is, and it is locked where that can be done. Neither is enough alone: locks
// may not reach other machines, and process numbers do not reach other containers.
type ownedFile struct {
	File
	path          string
	closed, moved bool
	folder        string // to be removed with the file, if that leaves it empty
}

// ownedPrefix is followed in a name by a random part, which is never used again, and an ending.
const ownedPrefix = ".strided-%08x-%08x-%d-%d-"

// inUse holds the names of the files that this process owns now.
var inUse sync.Map

// errSwept is a new file that another process took for an abandoned one.
var errSwept = errors.New("the temporary file was removed by another writer")

func createOwned(dir, ending string, perm fs.FileMode) (f *ownedFile, err error) {
	const tries = 100
	for range tries {
		f, err = tryCreateOwned(dir, ending, perm)
		if !errors.Is(err, errSwept) {
			break
		}
	}
	return f, err
}

func tryCreateOwned(dir, ending string, perm fs.FileMode) (*ownedFile, error) {
	self := Disk.Self()
	name := fmt.Sprintf(ownedPrefix, self.Machine, self.Space, self.ID, self.Start) + rand.Text()[:12] + ending
	f := &ownedFile{path: Join(dir, name)}
	inUse.Store(name, true)
	var err error
	f.File, err = Disk.Create(f.path, perm)
	if err != nil {
		inUse.Delete(name)
		return nil, err
	}
	lockErr := f.Lock()
	_, err = Disk.Lstat(f.path)
	if errors.Is(lockErr, ErrLocked) || errors.Is(err, fs.ErrNotExist) {
		err = errSwept
	}
	if err != nil {
		f.release()
		return nil, err
	}
	return f, nil
}

// ownerOf returns the process in the name of an owned file.
func ownerOf(name string) (owner Process, ok bool) {
	_, err := fmt.Sscanf(name, ownedPrefix, &owner.Machine, &owner.Space, &owner.ID, &owner.Start)
	return owner, err == nil && owner.ID > 0
}

// moveTo closes the file and renames it. It keeps the lock meanwhile, unless that
// may be what bars the way.
func (f *ownedFile) moveTo(path string) error {
	f.closed = true
	if err := f.Close(); err != nil {
		return err
	}
	err := rename(f.path, path, f.Unlock)
	f.moved = err == nil
	return err
}

// release removes the file unless it has moved. A later sweep makes up for a failure.
func (f *ownedFile) release() {
	if !f.closed {
		_ = f.Close()
	}
	f.Unlock()
	if !f.moved {
		_ = Disk.Remove(f.path)
	}
	inUse.Delete(filepath.Base(f.path))
	if f.folder != "" {
		_ = Disk.Remove(f.folder)
	}
}

// ownerState is what can be told of the owner of a file.
type ownerState int

const (
	ownerUnknown ownerState = iota
	ownerAlive
	ownerGone
)

// examine tells from the name and the lock of an owned file whether it is in use.
// If the lock was free, it is held until unlock is called.
func examine(path string, owner Process) (state ownerState, unlock func() error) {
	self := Disk.Self()
	state = stateOf(owner, self, filepath.Base(path))
	if state == ownerAlive {
		return state, noUnlock
	}
	unlock, err := Disk.Lock(path, Shared)
	switch {
	case errors.Is(err, ErrLocked):
		return ownerAlive, noUnlock
	case err != nil:
		return state, noUnlock
	case owner.Machine == self.Machine: // before a restart, or in another container
		return ownerGone, unlock
	}
	return state, unlock
}

func stateOf(owner, self Process, name string) ownerState {
	if owner.Machine != self.Machine || owner.Space != self.Space {
		return ownerUnknown
	}
	if _, used := inUse.Load(name); used || owner != self && owner.running() {
		return ownerAlive
	}
	return ownerGone
}

func noUnlock() error { return nil }
