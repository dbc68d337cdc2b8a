package kernel

import (
	"unsafe"

	"github.com/strided/strided/internal/mem"
)

// Line is the size of a cache line.
const Line = 64

// Stream copies n bytes. Where the level allows, whole lines of dst are written
// without being read into the cache first; Fence must then follow before
// another thread reads them.
func Stream(dst, src unsafe.Pointer, n int) {
	to, from := mem.BytesAt(dst, n), mem.BytesAt(src, n)
	head := int(-uintptr(dst) % Line)
	lines := (n - head) / Line
	if level == Portable || lines <= 0 {
		copy(to, from)
		return
	}
	if head > 0 {
		copy(to[:head], from)
	}
	streamLines(unsafe.Add(dst, head), unsafe.Add(src, head), lines)
	if done := head + lines*Line; done < n {
		copy(to[done:], from[done:])
	}
}
