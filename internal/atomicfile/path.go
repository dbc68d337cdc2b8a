package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Nothing here cleans a path, since .. after a linked folder is not where it seems to be.

const separator = string(filepath.Separator)

// Join is [filepath.Join] that leaves .. for the system to follow.
func Join(dir, name string) string {
	if _, last := filepath.Split(dir); last == "" {
		return dir + name
	}
	return dir + separator + name
}

// Dir is [filepath.Dir] that leaves .. for the system to follow.
func Dir(path string) string {
	dir, _ := filepath.Split(path)
	return orCurrent(dir)
}

func orCurrent(dir string) string { return cmp.Or(dir, ".") }

// resolve follows links to a regular file, or to where one can be made.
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
		path = follow(path, link)
	}
	return "", nil, fmt.Errorf("%q is behind over %d symbolic links", path, maxLinks)
}

// follow returns where the link at path leads.
func follow(path, link string) string {
	if filepath.IsAbs(link) {
		return link
	}
	if strings.HasPrefix(link, separator) { // on Windows, the root of the link's volume
		return filepath.VolumeName(path) + link
	}
	dir, _ := filepath.Split(path)
	return dir + link
}

// MakeFolder is [os.MkdirAll] that also survives a power cut. It returns a name for
// the folder that holds when the program changes its working folder.
func MakeFolder(dir string) (string, error) {
	dir = orCurrent(dir)
	if err := makeFolder(dir); err != nil {
		return "", err
	}
	if runtime.GOOS == "windows" { // which takes .. out of a path before it follows links
		return filepath.Abs(dir)
	}
	if !filepath.IsAbs(dir) {
		working, err := os.Getwd()
		if err != nil {
			return "", err
		}
		dir = Join(working, dir)
	}
	return filepath.EvalSymlinks(dir)
}

func makeFolder(dir string) error {
	parent, name := filepath.Split(strings.TrimRight(filepath.FromSlash(dir), separator))
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || name == "" || name == "." && parent == "" {
		return err
	}
	parent = orCurrent(parent)
	if err := makeFolder(parent); err != nil {
		return err
	}
	if err := Disk.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return Disk.SyncDir(parent)
}
