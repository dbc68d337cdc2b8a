// Package atomicfile replaces files so that a crash leaves the old or the new one,
// and gives a folder to one writer.
//
// It asks little of a file system. Locks may be missing, local to one machine or
// mandatory, and a file that is open may refuse to be renamed or removed.
package atomicfile

import (
	"io"
	"io/fs"
	"path/filepath"
)

// Write replaces the file at path, or the one that a symbolic link there leads to,
// with what write writes. size is the length of that, or 0 if it is not known.
//
// On success the new file is on the disk, and is open to no one to whom the old one
// was not. After an error or a crash, the path holds one of the two, whole. What
// killed writers have left in the folder is removed.
func Write(path string, size int64, write func(io.Writer) error) error {
	path, old, err := resolve(path)
	if err != nil {
		return err
	}
	if err := replace(path, old, size, write); err != nil {
		return err
	}
	return Disk.SyncDir(Dir(path))
}

func replace(path string, old fs.FileInfo, size int64, write func(io.Writer) error) error {
	perm := fs.FileMode(0o666)
	if old != nil {
		perm = 0o600 // until it has the old one's access
	}
	dir, _ := filepath.Split(path)
	temp, err := createTemporary(dir, perm)
	if err != nil {
		return err
	}
	defer temp.release() // also if write panics
	if old != nil {
		if err := temp.Inherit(path, old); err != nil {
			return err
		}
	}
	if err := temp.Reserve(size); err != nil {
		return err
	}
	if err := write(temp.File); err != nil {
		return err
	}
	if err := temp.Sync(); err != nil {
		return err
	}
	return temp.moveTo(path)
}
