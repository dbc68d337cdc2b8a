package x86

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/compile/interp"
	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/kernel"
)

var (
	integers   = []ir.Type{ir.Int8, ir.Int16, ir.Int32, ir.Int64, ir.Uint8, ir.Uint16, ir.Uint32, ir.Uint64}
	floats     = []ir.Type{ir.Float32, ir.Float64}
	numbers    = slices.Concat(integers, floats)
	allTypes   = slices.Concat(numbers, []ir.Type{ir.Bool})
	laneCounts = []int{1, 2, 4, 8, 16, 32, 64}
)

// atEachLevel runs a test at the levels at which machine code can run.
func atEachLevel(t *testing.T, test func(t *testing.T, level kernel.Level)) {
	if !Available() {
		t.Skip("machine code cannot run here")
	}
	for _, level := range kernel.Levels()[1:] {
		t.Run(level.String(), func(t *testing.T) { test(t, level) })
	}
}

// retained keeps memory on the heap, where it does not move.
var retained []uint64

// aligned returns words on the heap that start a cache line.
func aligned(words int) []uint64 {
	retained = make([]uint64, words+7)
	skipped := -uintptr(unsafe.Pointer(&retained[0])) % 64 / 8
	return retained[skipped:][:words]
}

func newMemory(bytes int) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&aligned(bytes/8 + 1)[0])), bytes)
}

func addressOf(memory []byte) uint64 { return interp.Region{Bytes: memory}.Address() }

func newFrame(code *Code, params ...uint64) []uint64 {
	frame := aligned(code.FrameWords())
	for i := range frame {
		frame[i] = 0xa5a5_a5a5_a5a5_a5a5
	}
	copy(frame, params)
	return frame
}

func put(memory []byte, t ir.Type, i int, bits uint64) {
	for b := range t.Size() {
		memory[i*t.Size()+b] = byte(bits >> (8 * b))
	}
}

func fetch(memory []byte, t ir.Type, i int) (bits uint64) {
	for b := range t.Size() {
		bits |= uint64(memory[i*t.Size()+b]) << (8 * b)
	}
	return t.Wrap(bits)
}

// read adds a Read of adjacent lanes.
func read(b *ir.Builder, t ir.Type, lanes int, base, index *ir.Instr, offset int) *ir.Instr {
	attr := ir.Attr{Offset: offset, Scale: t.Size(), Step: t.Size()}
	return b.Emit(ir.Instr{Op: ir.Read, Type: t, Lanes: lanes, Attr: &attr}, base, index)
}

func write(b *ir.Builder, x, base, index *ir.Instr, offset int) {
	attr := ir.Attr{Offset: offset, Scale: x.Type.Size(), Step: x.Type.Size()}
	b.Emit(ir.Instr{Op: ir.Write, Lanes: x.Lanes, Attr: &attr}, x, base, index)
}

// specials returns the values of a type at which arithmetic changes its ways.
func specials(t ir.Type) (values []uint64) {
	switch {
	case t == ir.Bool:
		return []uint64{0, 1}
	case t.IsFloat():
		for _, x := range []float64{
			0, 0.5, 1, 1.5, 2.5, 255.5, 1<<31 - 0.5, 1 << 31, 1 << 32, 1<<51 - 0.5, 1 << 51, 1 << 52, 1 << 63, 1 << 64,
			1e-40, 1e-310, math.Inf(1), math.NaN(),
		} {
			values = append(values, t.FloatBits(x), t.FloatBits(-x))
		}
		return values
	}
	top := uint64(1) << (8*t.Size() - 1)
	for _, n := range []uint64{0, 1, 2, 3, 7, 8, 10, 31, 32, 63, 64, 255, 1 << 31, 1 << 32, 1<<51 - 1, 1 << 51, 1<<62 + 1<<38 + 1, top - 1, top} {
		values = append(values, t.Wrap(n), t.Wrap(-n))
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// drawBits returns a value of a type, which has up to some digits before its point.
func drawBits(r *rand.Rand, t ir.Type, digits int) uint64 {
	n := r.Int64() >> (63 - r.IntN(digits))
	if r.IntN(2) == 0 && (digits == 64 || t.IsSigned() || t.IsFloat()) {
		n = -n
	}
	switch {
	case t == ir.Bool:
		return r.Uint64() & 1
	case t.IsFloat():
		return t.FloatBits(float64(n) + r.Float64())
	}
	return t.Wrap(uint64(n))
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// agree requires that the code of a kernel does what the interpreter does, to memory and to the frame.
func agree(t require.TestingT, p *ir.Program, code *Code, memory []byte, params ...uint64) {
	before := slices.Clone(memory)
	wantFrame, frame := newFrame(code, params...), newFrame(code, params...)
	want, err := interp.Kernel(p, wantFrame, []interp.Region{{Bytes: memory, Writable: true}})
	require.NoError(t, err, p)
	wantMemory := slices.Clone(memory)

	copy(memory, before)
	trapped, site, value := code.Run(frame)
	require.Equal(t, want.Trapped, trapped, p)
	if trapped {
		require.Equal(t, want.Site, site, p)
		require.Equal(t, want.Value, value, p)
	}
	words := newSurvey(p).words
	require.Equal(t, wantFrame[:words], frame[:words], p)
	if !slices.Equal(wantMemory, memory) {
		at := 0
		for wantMemory[at] == memory[at] {
			at++
		}
		require.Failf(t, "memory differs", "byte %d is %#x, not %#x, after\n%v", at, memory[at], wantMemory[at], p)
	}
}

func compile(t require.TestingT, p *ir.Program, level kernel.Level) *Code {
	require.NoError(t, p.Verify())
	code, err := Compile(p, level)
	require.NoError(t, err)
	return code
}

func TestPortableLevelHasNoMachineCode(t *testing.T) {
	defer kernel.Use(kernel.Use(kernel.Portable))
	assert.False(t, Available())
	_, err := Compile(&ir.Program{}, kernel.Portable)
	assert.ErrorContains(t, err, "level portable")
}
