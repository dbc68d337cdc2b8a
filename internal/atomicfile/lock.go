package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"strings"
	"time"
)

// lockEnding is the whole name of a folder's lock file, and ends those of claims.
const lockEnding = ".lock"

// LockFolder gives dir to the caller until unlock is called or the process ends, and
// removes the leftovers there. The error wraps [ErrLocked] if another writer has it.
//
// The lock is that of a file, which stays. A writer who may not write that file, or
// cannot lock it, also makes a claim: an owned file, which all writers look for.
func LockFolder(dir string) (unlock func() error, err error) {
	const tries = 5 // since two writers who come at once see each other, and both withdraw
	for try := 1; ; try++ {
		unlock, err = tryLockFolder(dir)
		if !errors.Is(err, errClaimed) || try == tries {
			return unlock, err
		}
		time.Sleep(rand.N(20 * time.Millisecond))
	}
}

var errClaimed = fmt.Errorf("%w, by the file", ErrLocked)

func tryLockFolder(dir string) (unlock func() error, err error) {
	unlockFile, enough, err := lockFile(dir)
	if err != nil {
		return nil, err
	}
	var claim *ownedFile
	unlock = func() error {
		if claim != nil {
			claim.release()
		}
		return unlockFile()
	}
	if !enough {
		claim, err = createOwned(dir, lockEnding, 0o666)
	}
	if err == nil {
		err = clearFolder(dir, claim)
	}
	if err != nil {
		return nil, errors.Join(err, unlock())
	}
	return unlock, nil
}

// lockFile takes the best lock that is to be had, if any, and reports whether that
// is enough without a claim.
func lockFile(dir string) (unlock func() error, enough bool, err error) {
	path := Join(dir, lockEnding)
	if err := createLockFile(path, dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, false, err
	}
	for _, kind := range []LockKind{Exclusive, ExclusiveReadOnly, Shared} {
		unlock, err = Disk.Lock(path, kind)
		if err == nil || errors.Is(err, ErrLocked) {
			return unlock, kind == Exclusive, err
		}
	}
	if errors.Is(err, ErrNoLocks) {
		return noUnlock, false, nil
	}
	return nil, false, err
}

func createLockFile(path, dir string) error {
	folder, err := Disk.Lstat(dir)
	if err != nil {
		return err
	}
	f, err := Disk.Create(path, 0o666)
	if err != nil {
		return err
	}
	f.ShareWith(folder)
	return f.Close()
}

// clearFolder fails if a living writer has a claim other than own, which may be nil.
// Otherwise it removes the other claims, and the leftovers of saves.
func clearFolder(dir string, own *ownedFile) error {
	names, err := Disk.List(dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !strings.HasSuffix(name, lockEnding) {
			continue
		}
		path := Join(dir, name)
		owner, ok := ownerOf(name)
		if !ok || own != nil && path == own.path {
			continue
		}
		state, unlock := examine(path, owner)
		if state == ownerAlive {
			return fmt.Errorf("%w %s", errClaimed, name)
		}
		removeAndUnlock(path, unlock) // even if unknown: a killed job resumes on any machine
	}
	sweep(dir, names)
	return nil
}
