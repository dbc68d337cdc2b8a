//go:build !unix || aix

package atomicfile

import "os"

// lockOpenFile takes no lock. Windows needs none, since it removes no open file.
func lockOpenFile(*os.File) (unlock func(), err error) { return nil, ErrNoLocks }
