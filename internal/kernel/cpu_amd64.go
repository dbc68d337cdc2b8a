//go:build !purego

package kernel

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

func bestLevel() Level {
	switch x := &cpu.X86; {
	case !x.HasAVX2:
		return Portable
	case x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512VBMI && x.HasBMI2:
		return AVX512
	}
	return AVX2
}

func streamLines(dst, src unsafe.Pointer, lines int) {
	if level == AVX512 {
		streamAVX512(dst, src, lines)
	} else {
		streamAVX2(dst, src, lines)
	}
}

// Prefetch asks for the lines that hold n bytes at p. It never faults.
func Prefetch(p unsafe.Pointer, n int) { prefetch(p, n) }

// Fence orders streamed writes before later ones.
func Fence() { fence() }
