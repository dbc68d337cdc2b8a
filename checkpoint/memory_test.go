package checkpoint_test

import (
	"path/filepath"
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
