package checkpoint_test

import (
	"path/filepath"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/memlimit"
	"github.com/strided/strided/internal/model"
)

func TestTheCgroupLimitsALoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "zeros.ckpt")
	require.NoError(t, checkpoint.Save(path, strided.New[uint8](strided.Right, 6<<20), checkpoint.Zstd()))
	f := model.Must(checkpoint.Open(path))
	defer f.Close()
	defer memlimit.Pretend(2 << 20)()

	require.ErrorIs(t, checkpoint.Load(path, new(strided.View[uint8])), strided.ErrLimit)
	_, err := checkpoint.ReadView[uint8](f, "")
	require.ErrorIs(t, err, strided.ErrLimit)
	_, err = checkpoint.ReadView[uint8](f, "", strided.Range(0, 1<<20))
	require.NoError(t, err)
	assert.NoError(t, checkpoint.Load(path, strided.New[uint8](strided.Right, 6<<20)), "in place")
}

// peak returns the most memory that f can take: all that it allocates, if nothing is freed.
func peak(f func()) int {
	runtime.GC()
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	return int(model.Allocated(f))
}

func TestBackgroundSavesShareOneCopy(t *testing.T) {
	if testing.Short() {
		t.Skip("writes 130 MiB")
	}
	memory := make([]byte, 31<<20)
	series := model.Must(checkpoint.OpenSeries(t.TempDir(), 1))
	assert.Less(t, peak(func() {
		for step, mib := range []int{20, 24, 28, 1, 30, 31} {
			require.NoError(t, series.SaveAsync(step, memory[:mib<<20]))
		}
		require.NoError(t, series.Close())
	}), len(memory)+4<<20)
}

func TestBuffersDoNotGrowWithTheProcessors(t *testing.T) {
	if testing.Short() {
		t.Skip("compresses 64 MiB")
	}
	const buffers = 64 << 20
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(64))
	saved := model.Counting[float32](strided.Right, 64, 512, 513).Slice(strided.Trim(0, 0), strided.Trim(0, 0), strided.Trim(0, 1))
	path := filepath.Join(t.TempDir(), "run.ckpt")
	assert.Less(t, peak(func() { require.NoError(t, checkpoint.Save(path, saved, checkpoint.Zstd())) }), buffers, "Save")

	crossed := strided.New[float32](strided.Left, 64, 512, 512)
	assert.Less(t, peak(func() { require.NoError(t, checkpoint.Load(path, crossed)) }), buffers, "Load")
	assert.True(t, strided.Equal(saved, crossed))

	f := model.Must(checkpoint.Open(path))
	defer f.Close()
	wide := strided.New[float64](strided.Left, 64, 512, 512)
	assert.Less(t, peak(func() { require.NoError(t, checkpoint.ReadInto(wide, f, "")) }), buffers, "ReadInto")
	assert.Less(t, peak(func() { model.Must(checkpoint.ReadView[float32](f, "", strided.Trim(1, 0))) }), 4*saved.Len()+buffers, "ReadView")
}
