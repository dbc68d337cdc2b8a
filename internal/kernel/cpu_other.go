//go:build !amd64 || purego

package kernel

import "unsafe"

func bestLevel() Level { return Portable }

func streamLines(unsafe.Pointer, unsafe.Pointer, int) { panic("kernel: no streaming in this build") }

// Prefetch does nothing in this build.
func Prefetch(unsafe.Pointer, int) {}

// Fence does nothing in this build.
func Fence() {}
