package asm

import (
	"fmt"
	"runtime"
)

// Program is finished machine code, which may lie at any multiple of 64 bytes.
type Program struct {
	// Image is the instructions, which start at byte 0, and then the pool.
	Image []byte
	// TextBytes is the length of the instructions.
	TextBytes int
	frame     frameLayout
}

type frameLayout struct {
	words int
	trap  int // the first word of the report of a Trap
	bias  int // the bytes from the start of the frame to where RBP points
}

// Code is a Program in executable memory, which is freed once the Code is unreachable.
// It is safe for concurrent use with different frames.
type Code struct {
	entry uintptr
	frame frameLayout
}

// FrameWords returns the least length of a frame.
func (c *Code) FrameWords() int { return c.frame.words }

// Load returns p in executable memory, or an error if the system refuses that.
// The memory is never writable and executable at once.
func (p *Program) Load() (*Code, error) {
	memory, err := mapExecutable(p.Image)
	if err != nil {
		return nil, fmt.Errorf("no executable memory: %w", err)
	}
	c := &Code{entry: memory.start(), frame: p.frame}
	runtime.AddCleanup(c, mapping.free, memory)
	return c, nil
}

// Run runs the code to its end or to a Trap. The frame should be aligned to 64 bytes, for speed.
// The caller must keep alive all memory whose address the code has. Neither that nor the frame may be on
// a stack, as stacks can move during a pause.
func (c *Code) Run(frame []uint64) (trapped bool, site int, value int64) {
	return c.run(frame, stackGuard())
}

// run is Run for code that pauses while the word at guard is negative.
func (c *Code) run(frame []uint64, guard uintptr) (trapped bool, site int, value int64) {
	report := (*[trapWords]uint64)(frame[c.frame.trap:c.frame.words:len(frame)])
	report[siteWord], report[guardWord] = 0, uint64(guard)
	for next := c.entry; next != 0; {
		next = enter(next, &frame[0], c.frame.bias)
	}
	runtime.KeepAlive(c)
	if report[siteWord] == 0 {
		return false, 0, 0
	}
	return true, int(report[siteWord] - 1), int64(report[valueWord])
}
