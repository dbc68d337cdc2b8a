//go:build unix

package atomicfile

import (
	"errors"
	"os"
	"syscall"
)

// openWarily is for a name that may be a link or a FIFO.
const openWarily = syscall.O_NOFOLLOW | syscall.O_NONBLOCK

// errSharing is an SMB server's refusal to rename or remove an open file, besides EBUSY.
const errSharing = syscall.ETXTBSY

// isConflict also knows EACCES, which is how SMB and record locks tell of one.
func isConflict(err error) bool {
	return errors.Is(err, syscall.EWOULDBLOCK) || errors.Is(err, syscall.EACCES)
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
