//go:build unix

package difftest

import (
	"os"

	"golang.org/x/sys/unix"
)

// allocate returns bytes between two pages that must not be touched, and right against one of them.
func allocate(size int, atEnd bool) (bytes []byte, free func()) {
	page := os.Getpagesize()
	room := (size/page + 1) * page
	all, err := unix.Mmap(-1, 0, room+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	check(err)
	inner := all[page : page+room]
	check(unix.Mprotect(inner, unix.PROT_READ|unix.PROT_WRITE))
	if atEnd {
		inner = inner[room-size:]
	}
	return inner[:size:size], func() { check(unix.Munmap(all)) }
}
