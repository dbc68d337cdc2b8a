//go:build !unix

package atomicfile

import "io/fs"

// These systems have no owners or groups in a file's mode.

func isOwn(fs.FileInfo) bool { return true }

func (f *osFile) ShareWith(fs.FileInfo) {}

func (f *osFile) Inherit(path string, old fs.FileInfo) error {
	if err := copyACL(f.file.Name(), path); err != nil {
		return err
	}
	return f.setMode(old.Mode())
}
