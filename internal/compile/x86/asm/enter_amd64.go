//go:build !purego && (unix || windows)

package asm

// Supported reports whether this build can run machine code.
const Supported = true

// enter calls the code at pc with RBP at bias bytes into the frame. It returns
// the address at which to go on after a pause, or 0.
func enter(pc uintptr, frame *uint64, bias int) (next uintptr)

// stackGuard returns the address of the bound that the goroutine's functions check their stack against.
// The runtime makes that negative to ask for a pause. The address holds for the life of the goroutine.
func stackGuard() uintptr
