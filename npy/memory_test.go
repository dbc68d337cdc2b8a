package npy_test

import (
	"io"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/memlimit"
	"github.com/strided/strided/internal/model"
	"github.com/strided/strided/npy"
)

func TestTheCgroupLimitsWhatIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "zeros.npz")
	require.NoError(t, npy.WriteCompressedArchive(path, npy.Named("u", strided.New[uint8](strided.Right, 6<<20))))
	archive := model.Must(npy.OpenArchive(path))
	defer archive.Close()
	defer memlimit.Pretend(2 << 20)()
	assert.Less(t, model.Allocated(func() {
		_, err := npy.ReadView[uint8](archive, "u")
		require.ErrorIs(t, err, strided.ErrLimit)
	}), uint64(1<<20))
}

func TestBuffersDoNotGrowWithTheProcessors(t *testing.T) {
	if testing.Short() {
		t.Skip("transposes 128 MiB")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(64))
	plain := strided.New[float64](strided.Right, 256, 256, 256).Permute(2, 0, 1)
	assert.Less(t, model.Allocated(func() { require.NoError(t, npy.Write(io.Discard, plain)) }), uint64(64<<20))
}
