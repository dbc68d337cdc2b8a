package asm

// Program is finished machine code, which may lie at any multiple of 64 bytes.
type Program struct {
	// Image is the instructions, which start at byte 0, and then the pool.
	Image []byte
	// TextBytes is the length of the instructions.
	TextBytes int
	frame     frameLayout
}

type frameLayout struct {
	words   int
	control int // the index of the first control word
	bias    int // the bytes from the start of the frame to where RBP points
}

// Code is a Program in executable memory, which is freed once the Code is unreachable.
// It is safe for concurrent use with different frames.
type Code struct {
	entry uintptr
	frame frameLayout
}

// FrameWords returns the least length of a frame.
func (c *Code) FrameWords() int { return c.frame.words }
