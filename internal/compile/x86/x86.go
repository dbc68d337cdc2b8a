// Package x86 turns kernels into machine code for amd64 with AVX2 or AVX-512.
package x86

import (
	"errors"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/kernel"
)

// Available reports whether this build and processor can run machine code at the kernel level in use.
func Available() bool { return false }

// Code is a compiled kernel. It is safe for concurrent use, and its memory is freed when it is unreachable.
type Code struct{}

// Compile returns the machine code of a kernel. It fails if executable memory is refused.
func Compile(*ir.Program, kernel.Level) (*Code, error) { return nil, errors.ErrUnsupported }

// FrameWords returns the least length of a frame: the kernel's own words, then the code's scratch.
func (c *Code) FrameWords() int { return 0 }

// Run runs the kernel to its end or to a trap. The frame must be on the heap, and aligned
// to 64 bytes. Run leaves the Params in it unchanged, and allocates nothing.
func (c *Code) Run(frame []uint64) (trapped bool, site int, value int64) { return false, 0, 0 }
