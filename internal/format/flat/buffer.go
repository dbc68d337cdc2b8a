package flat

import (
	"sync"
	"weak"

	"github.com/strided/strided/internal/mem"
)

// Buffer is reusable memory, aligned for any element.
type Buffer struct{ words []uint64 }

// smallBuffer is the size up to which each processor may keep a buffer for itself.
const smallBuffer = 64 << 10

var (
	smallBuffers = sync.Pool{New: func() any { return new(Buffer) }}
	largeBuffers Pool[Buffer]
)

// GetBuffer returns a buffer that suits n bytes, which the caller should Release.
func GetBuffer(n int) *Buffer {
	if n <= smallBuffer {
		return smallBuffers.Get().(*Buffer)
	}
	return largeBuffers.Get()
}

// Release gives the buffer up for reuse.
func (b *Buffer) Release() {
	if 8*len(b.words) <= smallBuffer {
		smallBuffers.Put(b)
	} else {
		largeBuffers.Put(b)
	}
}

// Hold returns n bytes with any contents.
func (b *Buffer) Hold(n int) []byte {
	if n > 8*len(b.words) {
		size := n
		if n > smallBuffer { // compressed blocks differ in size, and each larger one would leave garbage
			size = max(n, BlockBytes+smallBuffer/8)
		}
		b.words = make([]uint64, mem.CeilDiv(size, 8))
	}
	return mem.BytesAt(mem.Start(b.words), n)
}

// Pool keeps large values for reuse until the next garbage collection. It never has
// more than were in use at one time, where a sync.Pool may have one for each processor.
type Pool[T any] struct {
	mu   sync.Mutex
	free []weak.Pointer[T]
}

// Get returns a value that was put back, or else a zero one.
func (p *Pool[T]) Get() *T {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.free) > 0 {
		last := len(p.free) - 1
		x := p.free[last].Value()
		p.free = p.free[:last]
		if x != nil {
			return x
		}
	}
	return new(T)
}

// Put gives a value up for reuse.
func (p *Pool[T]) Put(x *T) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, weak.Make(x))
}
