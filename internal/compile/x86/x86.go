// Package x86 turns kernels into machine code for amd64 with AVX2 or AVX-512.
//
// A survey (survey.go) finds the instructions whose work their users can do, as part of an address,
// as an operand in memory, or in the flags. Then one walk (select.go) chooses instructions on virtual
// registers, and package asm does the rest. What the processor lacks is written in terms of other
// operations on a [value], so that one sequence serves scalars, vectors of any length, and both levels.
package x86

import (
	"errors"

	"golang.org/x/sys/cpu"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/compile/x86/asm"
	"github.com/strided/strided/internal/kernel"
)

// Available reports whether this build and processor can run machine code at the kernel level in use.
func Available() bool { return usable && kernel.Current() > kernel.Portable }

var usable = asm.Supported && cpu.X86.HasFMA && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

func runs(level kernel.Level) bool {
	return usable && level > kernel.Portable && int(level) < len(kernel.Levels())
}

// Code is a compiled kernel, whose memory is freed when it is unreachable. Its frame has the
// kernel's own words first: the Params, and the words that it outputs to.
type Code = asm.Code

// Compile returns the machine code of a kernel. It fails if that could not run here, or if executable memory is refused.
func Compile(p *ir.Program, level kernel.Level) (*Code, error) {
	if !runs(level) {
		return nil, errors.New("machine code cannot run at level " + level.String() + " in this build or on this processor")
	}
	return assemble(p, level == kernel.AVX512).Load()
}
