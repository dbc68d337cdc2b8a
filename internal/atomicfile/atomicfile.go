// Package atomicfile replaces files so that a crash leaves the old or the new one.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
)

// temporary matches the names of unfinished files, for any target.
var temporary = regexp.MustCompile(`^\.strided-[A-Z2-7]{26}\.tmp$`)

// Write replaces the file at path, or the one that a symbolic link there leads to,
// with what write writes. size is the length of that, or 0 if it is not known.
//
// On success the new file is on the disk, with the old one's mode. After an error
// or a crash, the path holds one of the two, whole. What killed writers have left
// in the folder is removed.
func Write(path string, size int64, write func(io.Writer) error) error {
	path, old, err := resolve(path)
	if err != nil {
		return err
	}
	dir, _ := filepath.Split(path)
	sweep(dir)
	perm := fs.FileMode(0o666)
	if old != nil {
		perm = 0o600 // until it has the old owner
	}
	temp, file, err := create(dir, perm)
	if err != nil {
		return err
	}
	placed := false
	defer func() { // also if write panics
		if !placed {
			_ = file.Close()
			_ = Disk.Remove(temp) // or else the next sweep does
		}
		file.Unlock()
	}()
	if err := fill(file, old, size, write); err != nil {
		return err
	}
	if err := Disk.Rename(temp, path); err != nil {
		return err
	}
	placed = true
	return Disk.SyncDir(dir + ".")
}

func fill(file File, old fs.FileInfo, size int64, write func(io.Writer) error) error {
	if old != nil {
		if err := file.Inherit(old); err != nil {
			return err
		}
	}
	if err := file.Reserve(size); err != nil {
		return err
	}
	if err := write(file); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return file.Close()
}

// resolve follows links to a regular file, or to where one can be made. It does
// not clean paths, since .. after a linked folder is not where it seems to be.
func resolve(path string) (target string, old fs.FileInfo, err error) {
	const maxLinks = 40
	for range maxLinks {
		info, err := Disk.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist) && path != "":
			return path, nil, nil
		case err != nil:
			return "", nil, err
		case info.Mode().IsRegular():
			return path, info, nil
		case info.Mode()&fs.ModeSymlink == 0:
			return "", nil, fmt.Errorf("%q is not a regular file", path)
		}
		link, err := Disk.Readlink(path)
		if err != nil {
			return "", nil, err
		}
		if dir, _ := filepath.Split(path); !filepath.IsAbs(link) {
			link = dir + link
		}
		path = link
	}
	return "", nil, fmt.Errorf("%q is behind over %d symbolic links", path, maxLinks)
}

func create(dir string, perm fs.FileMode) (temp string, file File, err error) {
	for range 100 {
		temp = dir + ".strided-" + rand.Text()[:26] + ".tmp"
		if file, err = Disk.Create(temp, perm); !errors.Is(err, errSwept) {
			break
		}
	}
	return temp, file, err
}

// sweep is housekeeping, whose failure must not cost a save.
func sweep(dir string) {
	names, _ := Disk.List(dir + ".")
	for _, name := range names {
		if strings.HasSuffix(name, ".tmp") && temporary.MatchString(name) {
			_ = Disk.RemoveAbandoned(dir + name)
		}
	}
}
