//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/gofrs/flock"
)

// claim locks a new file. Where the file system has no locks, it goes without:
// there, RemoveAbandoned gets none either.
func claim(path string) (unlock func(), err error) {
	lock := flock.New(path, flock.SetFlag(os.O_RDWR))
	unlock = func() { _ = lock.Unlock() }
	locked, err := lock.TryLock()
	if _, gone := os.Lstat(path); !locked && err == nil || gone != nil {
		unlock()
		return nil, errSwept
	}
	return unlock, nil
}

func (osDisk) RemoveAbandoned(path string) error {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK))
	if locked, err := lock.TryRLock(); !locked {
		return err
	}
	return errors.Join(os.Remove(path), lock.Unlock())
}

func (osDisk) SyncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	if err = f.Sync(); errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil // a file system that has no such thing
	}
	return errors.Join(err, f.Close())
}

// inheritOwner does what it is allowed to: only root may give a file away.
func inheritOwner(f *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = f.Chown(-1, int(stat.Gid))
		_ = f.Chown(int(stat.Uid), -1)
	}
}
