//go:build !unix && !windows

package atomicfile

import "crypto/rand"

// processSpace is one of its own for each process, since none can see another.
func processSpace() string { return rand.Text() }

func startOf(int) (start uint64, exists bool) { return 0, true }
