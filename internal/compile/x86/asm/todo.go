package asm

type set []uint64

var (
	stores                       [classes]Op
	storeImmediate, subtractFrom Op
)

// Supported reports whether this build can run machine code.
const Supported = false

// Finish ends the function and returns its code. The Builder cannot be used again.
func (b *Builder) Finish() *Program { return &Program{} }

// Load returns p in executable memory, or an error if the system refuses that.
func (p *Program) Load() (*Code, error) { return &Code{}, nil }

// Run runs the code to its end or to a trap.
func (c *Code) Run(frame []uint64) (trapped bool, site int, value int64) { return }
