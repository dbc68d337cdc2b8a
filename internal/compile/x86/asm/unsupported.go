//go:build !amd64 || purego || !(unix || windows)

package asm

import "errors"

// Supported reports whether this build can run machine code.
const Supported = false

type mapping struct{}

func mapExecutable([]byte) (mapping, error) {
	return mapping{}, errors.New("this build cannot run x86-64 machine code")
}

func (mapping) start() uintptr { return 0 }

func (mapping) free() {}

func enter(uintptr, *uint64, int) uintptr { panic("asm: Run of a Code that Load did not return") }

func stackGuard() uintptr { return 0 }
