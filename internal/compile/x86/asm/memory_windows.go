//go:build amd64 && !purego

package asm

import (
	"os"

	"golang.org/x/sys/windows"
)

// mapping is the address of pages outside the Go heap.
type mapping uintptr

func mapExecutable(image []byte) (mapping, error) {
	size := uintptr(len(image))
	start, err := windows.VirtualAlloc(0, size, windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return 0, os.NewSyscallError("VirtualAlloc", err)
	}
	m := mapping(start)
	err = m.fill(image)
	if err != nil {
		m.free()
		return 0, err
	}
	return m, nil
}

// fill lets the system copy the image, so that no number has to become a pointer.
func (m mapping) fill(image []byte) error {
	size := uintptr(len(image))
	err := windows.WriteProcessMemory(windows.CurrentProcess(), m.start(), &image[0], size, nil)
	if err != nil {
		return os.NewSyscallError("WriteProcessMemory", err)
	}
	var old uint32
	return os.NewSyscallError("VirtualProtect", windows.VirtualProtect(m.start(), size, windows.PAGE_EXECUTE_READ, &old))
}

func (m mapping) start() uintptr { return uintptr(m) }

// free has nobody to report a failure to, which would only leave the pages mapped.
func (m mapping) free() { _ = windows.VirtualFree(m.start(), 0, windows.MEM_RELEASE) }
