package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"
)

// Crowd is the most entries that a folder may have and still be listed at each save.
const Crowd = 256

// patience is how long a temporary file must lie unchanged before it is removed, if
// nothing can be told of its owner.
const patience = time.Hour

const temporaryEnding = ".tmp"

// anonymous matches the temporary files of the first release, which name no owner.
var anonymous = regexp.MustCompile(`^\.strided-[A-Z2-7]{26}\.tmp$`)

// crowded holds the folders in which this process has found more than Crowd entries.
// Their temporary files go into an annex: a subfolder that exists while it is in use,
// and is quick to list.
var crowded sync.Map

// annexName differs between users, who have no say over each other's folders.
var annexName = fmt.Sprintf(".strided-user%d%s", max(os.Geteuid(), 0), temporaryEnding)

// createTemporary removes the leftovers in dir, and makes a file that can be renamed into it.
func createTemporary(dir string, perm fs.FileMode) (*ownedFile, error) {
	if isCrowded(dir) {
		sweepAnnex(dir)
	} else if names, err := Disk.List(orCurrent(dir)); err == nil {
		sweep(dir, names)
	}
	if isCrowded(dir) {
		if f := createInAnnex(dir, perm); f != nil {
			return f, nil
		}
	}
	return createOwned(dir, temporaryEnding, perm)
}

func isCrowded(dir string) bool {
	_, found := crowded.Load(Join(dir, annexName))
	return found
}

// createInAnnex returns nil if the annex cannot be used, and then leaves no empty one.
func createInAnnex(dir string, perm fs.FileMode) *ownedFile {
	const tries = 8 // since any writer that finishes removes an empty annex
	annex := Join(dir, annexName)
	for range tries {
		if err := Disk.Mkdir(annex, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil
		}
		f, err := createOwned(annex, temporaryEnding, perm)
		if err != nil {
			continue
		}
		if !isOwnFolder(annex) { // which is settled only now that it is not empty
			f.release()
			return nil
		}
		f.folder = annex
		return f
	}
	sweepAnnex(dir)
	return nil
}

func isOwnFolder(path string) bool {
	info, err := Disk.Lstat(path)
	return err == nil && info.IsDir() && isOwn(info)
}

// sweep removes the leftovers among all the names of a folder. It is housekeeping,
// whose failure must not cost a save.
func sweep(dir string, names []string) {
	if len(names) > Crowd {
		crowded.Store(Join(dir, annexName), true)
	}
	for _, name := range names {
		if name == annexName {
			sweepAnnex(dir)
		} else {
			removeIfLeftOver(dir, name)
		}
	}
}

func sweepAnnex(dir string) {
	annex := Join(dir, annexName)
	if !isOwnFolder(annex) {
		return
	}
	names, _ := Disk.List(annex)
	for _, name := range names {
		removeIfLeftOver(annex, name)
	}
	_ = Disk.Remove(annex)
}

func removeIfLeftOver(dir, name string) {
	if !strings.HasSuffix(name, temporaryEnding) {
		return
	}
	owner, ok := ownerOf(name)
	if anonymous.MatchString(name) {
		self := Disk.Self()
		owner = Process{Machine: self.Machine, Space: ^self.Space} // so that its lock decides
	} else if !ok {
		return
	}
	path := Join(dir, name)
	state, unlock := examine(path, owner)
	if state == ownerGone || state == ownerUnknown && isStale(path) {
		removeAndUnlock(path, unlock)
	} else {
		_ = unlock()
	}
}

func isStale(path string) bool {
	info, err := Disk.Lstat(path)
	return err == nil && time.Since(info.ModTime()) > patience
}

// removeAndUnlock removes a file under its lock, so that an owner who has only just
// made it finds out. Where an open file cannot be removed, it does so afterwards.
func removeAndUnlock(path string, unlock func() error) {
	err := Disk.Remove(path)
	_ = unlock()
	if mayBeOpen(err) {
		_ = Disk.Remove(path)
	}
}
