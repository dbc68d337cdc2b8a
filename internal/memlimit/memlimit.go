// Package memlimit tells how much memory the process may use.
package memlimit

import (
	"math"

	"github.com/pbnjay/memory"
)

// Bytes returns the limit, or the largest int64 if none is known.
func Bytes() int64 {
	if total := memory.TotalMemory(); total > 0 {
		return int64(total)
	}
	return math.MaxInt64
}
