// Package engine runs compiled loops.
package engine

import (
	"unsafe"

	"github.com/strided/strided/internal/mem"
)

// Way is how a call's loops are run.
type Way int

// The ways.
const (
	Plain Way = iota
	Threaded
	Compiled
)

type (
	Nest struct{}
	Call struct{}
	Part struct{}
)

func (n *Nest) Begin(where, program string) *Call { return new(Call) }

func (c *Call) View(*mem.Desc)                 {}
func (c *Call) Slice(unsafe.Pointer, int, int) {}
func (c *Call) Array(unsafe.Pointer, int)      {}
func (c *Call) Copy(unsafe.Pointer, int)       {}
func (c *Call) Scalar(uint64, int)             {}
func (c *Call) Watch(uintptr, int)             {}
func (c *Call) Fail(any)                       {}
func (c *Call) Run() Way                       { return Plain }
func (c *Call) End()                           {}
func (c *Call) Result(int) uint64              { return 0 }
func (c *Call) Spread(func(*Part))             {}
func (p *Part) Range() (lo, hi int)            { return 0, 0 }
func (p *Part) Start(int) uint64               { return 0 }
func (p *Part) Yield(int, uint64, int)         {}
