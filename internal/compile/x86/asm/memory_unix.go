//go:build amd64 && !purego && unix

package asm

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// mapping is pages outside the Go heap.
type mapping []byte

func mapExecutable(image []byte) (mapping, error) {
	pages, err := unix.Mmap(-1, 0, len(image), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, os.NewSyscallError("mmap", err)
	}
	copy(pages, image)
	err = unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC)
	if err != nil {
		mapping(pages).free()
		return nil, os.NewSyscallError("mprotect", err)
	}
	return pages, nil
}

// start may return a number, as the collector neither moves nor frees the pages.
func (m mapping) start() uintptr { return uintptr(unsafe.Pointer(&m[0])) }

// free has nobody to report a failure to, which would only leave the pages mapped.
func (m mapping) free() { _ = unix.Munmap(m) }
