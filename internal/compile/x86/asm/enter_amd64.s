//go:build !purego && (unix || windows)

#include "funcdata.h"
#include "textflag.h"

// The code may change every register but SP, and this is why the runtime does not mind:
//
//   - The wrapper between Go and an assembly function restores R14 and X15. A signal handler
//     finds the goroutine in thread-local storage, and has a stack of its own.
//   - The runtime never preempts, scans or moves a goroutine at an address that it does not
//     know, nor in an assembly function. It waits for the next check of the stack's bound, which
//     this function has because it is not NOSPLIT.
//   - The profiler unwinds by tables and SP. It gives up at an unknown address, and counts the sample
//     as external code. Only a goroutine that is running Go, or is stopped, is unwound by BP.

// func enter(pc uintptr, frame *uint64, bias int) (next uintptr)
TEXT ·enter(SB), 0, $8-32
	NO_LOCAL_POINTERS
	MOVQ pc+0(FP), AX
	MOVQ frame+8(FP), BX
	ADDQ bias+16(FP), BX
	MOVQ BP, 0(SP)
	MOVQ BX, BP
	CALL AX
	MOVQ 0(SP), BP
	MOVQ AX, next+24(FP)
	RET

// The bound is the third word of the goroutine, stackguard0. The assembler builds that
// offset into the start of every function, enter's too.

// func stackGuard() uintptr
TEXT ·stackGuard(SB), NOSPLIT, $0-8
	MOVQ TLS, CX
	MOVQ 0(CX)(TLS*1), AX
	ADDQ $16, AX
	MOVQ AX, ret+0(FP)
	RET
