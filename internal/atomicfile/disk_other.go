//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// Windows removes no file that is open, which serves as the lock. It cannot sync
// a folder.

func claim(string) (unlock func(), err error)    { return func() {}, nil }
func (osDisk) RemoveAbandoned(path string) error { return os.Remove(path) }
func (osDisk) SyncDir(string) error              { return nil }
func inheritOwner(*os.File, fs.FileInfo)         {}
