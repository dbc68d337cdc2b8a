//go:build !linux

package atomicfile

import "os"

// Reserve does nothing on this system.
func Reserve(*os.File, int64) error { return nil }

func startWriteBack(*os.File, int64, int64) {}
