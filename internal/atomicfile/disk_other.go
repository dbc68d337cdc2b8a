//go:build !unix

package atomicfile

import "syscall"

const openWarily = 0

// errSharing is ERROR_SHARING_VIOLATION, with which Windows refuses to rename or
// remove an open file.
const errSharing = syscall.Errno(32)

// isConflict has nothing to add to what package flock knows.
func isConflict(error) bool { return false }

// SyncDir does nothing: Windows cannot sync a folder.
func (osDisk) SyncDir(string) error { return nil }
