package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// longestPause makes the pauses of a rename, which double, add up to two seconds.
const longestPause = 1024 * time.Millisecond

// Rename is [os.Rename] that waits a little for a reader or a virus scanner to close
// either file, on systems where that is in the way.
func Rename(from, to string) error { return rename(from, to, func() {}) }

// rename calls letGo before each pause.
func rename(from, to string, letGo func()) error {
	moving, err := Disk.Lstat(from)
	if err != nil {
		return err
	}
	for pause := time.Millisecond; ; pause *= 2 {
		err := Disk.Rename(from, to)
		if err == nil || isAt(to, moving) { // NFS may fail a rename that it has done
			return nil
		}
		if !mayBeOpen(err) || pause > longestPause {
			return err
		}
		letGo()
		time.Sleep(pause)
	}
}

// isAt compares times too, since the number of a removed file is given out again.
func isAt(path string, file fs.FileInfo) bool {
	found, err := Disk.Lstat(path)
	return err == nil && os.SameFile(found, file) && found.ModTime().Equal(file.ModTime())
}

// mayBeOpen reports whether Windows or SMB could have given err for an open file.
func mayBeOpen(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EBUSY) || errors.Is(err, errSharing)
}
