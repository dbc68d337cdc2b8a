package asm

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// summing returns a function that adds up the numbers below turns in more registers than there are,
// so that it overwrites all that it may. Word 0 gets 16 times the sum from general registers, and word 1 from vectors.
func summing(turns int64) *Builder {
	b := NewBuilder(8, false, 0)
	var scalars, vectors [16]Reg
	for n := range 16 {
		scalars[n], vectors[n] = b.clone(b.Int(0)), b.clone(b.Constant(Vec32, nil))
	}
	count(b, turns, func(i Reg) {
		lane := b.New(Vec32)
		b.Emit(Inst{Op: vmovqIn, Reg: lane, RM: i})
		for n := range 16 {
			b.Emit(Inst{Op: add, Reg: scalars[n], RM: i})
			accumulate(b, vectors[n], lane)
		}
		b.Poll()
	})
	for n := 1; n < 16; n++ {
		b.Emit(Inst{Op: add, Reg: scalars[0], RM: scalars[n]})
		accumulate(b, vectors[0], vectors[n])
	}
	output(b, 0, scalars[0])
	output(b, 1, vectors[0])
	return b
}

// deep calls do below some frames, so that the stack grows, and is later shrunk.
func deep(frames int, do func()) {
	if frames == 0 {
		do()
		return
	}
	deep(frames-1, do)
}

func TestCodeRunsUnderTheProfilerAndTheCollector(t *testing.T) {
	const turns = 200_000
	code := load(t, summing(turns))
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for round := range 10 {
				frame := make([]uint64, code.FrameWords())
				deep(round%3*500, func() { code.Run(frame) })
				const want = 16 * turns * (turns - 1) / 2
				assert.Equal(t, []uint64{want, want}, frame[:2])
				runtime.GC()
			}
		})
	}
	group.Wait()
}

var negative = -1

// alwaysPause returns a guard at which every Poll pauses.
func alwaysPause() uintptr { return uintptr(unsafe.Pointer(&negative)) }

func TestPollPausesOnlyWhenAsked(t *testing.T) {
	code := load(t, summing(30))
	frame := make([]uint64, code.FrameWords())
	pauses := func(guard uintptr) int {
		frame[code.frame.trap+guardWord] = uint64(guard)
		count := -1
		for next := code.entry; next != 0; count++ {
			next = enter(next, &frame[0], code.frame.bias)
		}
		assert.EqualValues(t, 16*30*29/2, frame[0])
		return count
	}
	assert.Equal(t, 30, pauses(alwaysPause()))
	assert.Zero(t, pauses(uintptr(unsafe.Pointer(&frame[2]))))
	runtime.KeepAlive(code)
}

// With one thread, the code ends only if another goroutine gets to stop the world meanwhile.
func TestPausesLetTheWorldStop(t *testing.T) {
	b := NewBuilder(1, false, 0)
	b.Loop(func() Cond {
		b.Poll()
		b.Emit(Inst{Op: testImm, Mem: b.Word(0), Imm: 1})
		return Equal
	})
	code := load(t, b)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	frame := make([]uint64, code.FrameWords())
	go func() {
		runtime.GC()
		atomic.StoreUint64(&frame[0], 1)
	}()
	trapped, _, _ := code.Run(frame)
	assert.False(t, trapped)
}

func TestEveryReturnFencesStreamedStores(t *testing.T) {
	b := NewBuilder(4, false, 0)
	b.Streams()
	b.Emit(Inst{Op: vmovntps.Sized(32), Reg: vectorConstant(b, 0), Mem: b.Word(0)})
	b.Poll()
	b.Trap(Sign, 0, b.Int(0))
	p := b.Finish()
	lines := disassemble(t, p.Image[:p.TextBytes])
	assert.Equal(t, 3, matches(lines, "^ret"))
	assert.Equal(t, 3, matches(lines, "^sfence\nvzeroupper\nret"))
}

func TestRunAllocatesNothingAndChecksTheFrame(t *testing.T) {
	code := load(t, summing(10))
	frame := make([]uint64, code.FrameWords())
	assert.Zero(t, testing.AllocsPerRun(10, func() { code.Run(frame) }))
	assert.Panics(t, func() { code.Run(frame[:len(frame)-1]) })
}

func TestLoadReportsARefusal(t *testing.T) {
	_, err := new(Program).Load() // no system maps 0 bytes
	assert.ErrorContains(t, err, "no executable memory: ")
}

// protection returns that of the page at an address, as Linux prints it, or "" if there is no such page.
func protection(t *testing.T, address uintptr) string {
	maps, err := os.ReadFile("/proc/self/maps")
	require.NoError(t, err)
	for line := range bytes.Lines(maps) {
		var start, end uintptr
		var mode string
		_, err := fmt.Sscanf(string(line), "%x-%x %s", &start, &end, &mode)
		require.NoError(t, err)
		if start <= address && address < end {
			return mode
		}
	}
	return ""
}

func TestCodeIsReadOnlyAndFreed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	code := load(t, summing(1))
	entry := code.entry
	assert.Equal(t, "r-xp", protection(t, entry))
	runtime.KeepAlive(code)
	for tries := 0; strings.Contains(protection(t, entry), "x"); tries++ {
		require.Less(t, tries, 1000, "the code is still mapped")
		runtime.GC()
	}
}

func BenchmarkRun(b *testing.B) {
	code := load(b, NewBuilder(0, false, 0))
	frame := make([]uint64, code.FrameWords())
	for b.Loop() {
		code.Run(frame)
	}
}
