package atomicfile

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// Reserve sets space aside for the next size bytes of a file, without changing
// its length. That makes writing faster, and finds a full disk at once.
func Reserve(f *os.File, size int64) error {
	const worthwhile = 1 << 20
	if size < worthwhile {
		return nil
	}
	offset, err := f.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil //nolint:nilerr // a pipe has no space to reserve
	}
	if err := unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_KEEP_SIZE, offset, size); errors.Is(err, unix.ENOSPC) {
		return &os.PathError{Op: "reserve", Path: f.Name(), Err: err}
	}
	return nil
}

// startWriteBack does not wait, and so leaves errors for the sync to report.
func startWriteBack(f *os.File, offset, n int64) {
	_ = unix.SyncFileRange(int(f.Fd()), offset, n, unix.SYNC_FILE_RANGE_WRITE)
}
