package atomicfile_test

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/model"
)

// On SMB a lock bars every other opening of the file. Duplicates share their offset.
func TestLockIsOnTheOpeningThatWrites(t *testing.T) {
	dir := model.Must(filepath.EvalSymlinks(t.TempDir()))
	require.NoError(t, writeAround(filepath.Join(dir, "abc"), func() {
		temp := filepath.Join(dir, namesIn(dir)[0])
		_, err := realDisk.Lock(temp, atomicfile.Shared)
		require.ErrorIs(t, err, atomicfile.ErrLocked)
		var offsets []int64
		for _, descriptor := range namesIn("/proc/self/fd") {
			if target, _ := os.Readlink("/proc/self/fd/" + descriptor); target == temp {
				offsets = append(offsets, model.Must(unix.Seek(model.Must(strconv.Atoi(descriptor)), 0, io.SeekCurrent)))
			}
		}
		assert.Equal(t, []int64{3, 3}, offsets)
	}))
}
