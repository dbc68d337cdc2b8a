package container_test

import (
	"bytes"
	"io"
	"runtime"
	"runtime/debug"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/model"
)

// everyKind returns contents with a source of each kind, and the start of each one's memory.
func everyKind(n int) (*container.Contents, []*int32) {
	elem := mem.TypeFor[int32]()
	view, run := model.Counting[int32](strided.Left.Padded(64), 3, n), model.Counting[int32](strided.Right, n)
	chunks := &mem.Chunked{Elem: elem, Shift: 10}
	chunks.Grow(n)
	sources := []container.Source{
		sourceOf(view),
		sourceOf(strided.New[int32](strided.Right, 0)),
		{Elem: elem, Start: mem.DescOf(run).Origin, Len: n},
		{Elem: elem, Chunks: chunks, Len: n},
	}
	return contentsOf(sources, 0), []*int32{view.Ptr(0, 0), run.Ptr(0), (*int32)(chunks.Chunks[0])}
}

func TestADetachedFileIsAsItWas(t *testing.T) {
	var snapshot container.Snapshot
	for _, n := range []int{5, 900_000, 70_000, 1_000_000} { // the largest take two segments
		c, starts := everyKind(n)
		want := written(t, c, false)
		c.Detach(&snapshot)
		for _, start := range starts {
			*start = -1
		}
		var got bytes.Buffer
		require.NoError(t, c.Write(&got, false, &container.Meter{}))
		require.True(t, bytes.Equal(want, got.Bytes()), n)
	}
}

func TestDetachLetsTheArraysGo(t *testing.T) {
	c, starts := everyKind(1000)
	var memory []weak.Pointer[int32]
	for _, start := range starts {
		memory = append(memory, weak.Make(start))
	}
	require.NoError(t, c.Seal())
	c.Detach(new(container.Snapshot))
	model.Collect()
	for i, start := range memory {
		assert.Nil(t, start.Value(), i)
	}
	runtime.KeepAlive(c)
}

// Garbage would pile up beside a large state, since the collector seldom runs then.
func TestASaveUsesTheBuffersOfTheLast(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	c := contentsOf([]container.Source{sourceOf(model.Counting[uint8](strided.Left.Padded(64), 1000, 2000))}, 0)
	c.Sequential = true
	written(t, c, true)
	assert.Less(t, model.Allocated(func() { require.NoError(t, c.Write(io.Discard, true, &container.Meter{})) }), uint64(512<<10))
}
