//go:build unix && !linux

package atomicfile

import (
	"io/fs"
	"os"
)

// inheritACL copies none: these systems keep their ACLs behind the C library.
func inheritACL(_ *os.File, _ string, old fs.FileMode, sameGroup bool) (fs.FileMode, error) {
	return permWithoutACL(old, sameGroup), nil
}
