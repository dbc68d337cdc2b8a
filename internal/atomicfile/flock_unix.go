//go:build unix && !aix

package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// lockOpenFile locks a duplicate of f's descriptor. Package flock would open the
// file again, and on SMB that lock would bar f from writing.
func lockOpenFile(f *os.File) (unlock func(), err error) {
	duplicate, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, whyNotLocked(err)
	}
	if err := unix.Flock(duplicate, unix.LOCK_EX|unix.LOCK_NB); err != nil {
		_ = unix.Close(duplicate)
		return nil, whyNotLocked(err)
	}
	return func() {
		_ = unix.Flock(duplicate, unix.LOCK_UN) // a child that is being started has a duplicate too
		_ = unix.Close(duplicate)
	}, nil
}
