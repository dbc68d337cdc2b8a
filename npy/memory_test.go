package npy_test

import (
	"path/filepath"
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
