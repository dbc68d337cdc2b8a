package checkpoint_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/model"
)

const twoBlocks = 1<<17 + 9

// stepAt returns the step of the pair at a path, which must be whole.
func stepAt(t *testing.T, path string) int {
	var p pair
	require.NoError(t, checkpoint.Load(path, &p))
	require.Equal(t, []float64{float64(p.Step), float64(p.Step)}, []float64{strided.Min(p.V), strided.Max(p.V)})
	return p.Step
}

func namesIn(dir string) (names []string) {
	for _, entry := range model.Must(os.ReadDir(dir)) {
		names = append(names, entry.Name())
	}
	return names
}

func TestEveryOperationFails(t *testing.T) {
	old, next := newPair(1, 10), newPair(2, twoBlocks)
	for _, persistently := range []bool{false, true} {
		for n, failed := 0, true; failed; n++ {
			path := tempPath(t)
			require.NoError(t, checkpoint.Save(path, old))
			disk, restore := useFaultyDisk(t, filepath.Dir(path))
			calls, first := 0, ""
			disk.hook = func(operation string) error {
				if calls++; calls-1 == n {
					first = operation
				} else if calls <= n || !persistently {
					return nil
				}
				return syscall.EIO
			}
			err := checkpoint.Save(path, next)
			restore()
			switch failed = first != ""; {
			case !failed, first == "list" && !persistently: // sweeping is optional
				require.NoError(t, err)
				require.Equal(t, 2, stepAt(t, path))
			case first == "sync folder":
				require.ErrorIs(t, err, syscall.EIO)
				require.Equal(t, 2, stepAt(t, path))
			default:
				require.ErrorIs(t, err, syscall.EIO, first)
				require.Equal(t, 1, stepAt(t, path))
			}
			if persistently {
				require.NoError(t, checkpoint.Save(path, old))
			}
			require.Equal(t, []string{"run.ckpt"}, namesIn(filepath.Dir(path)), first)
		}
	}
}

func TestPowerCutAtEveryStep(t *testing.T) {
	path := tempPath(t)
	old, next := encoded(t, newPair(1, 10)), encoded(t, newPair(2, twoBlocks))
	require.NoError(t, os.WriteFile(path, old, 0o600))
	disk, _ := useFaultyDisk(t, filepath.Dir(path))
	disk.hook = func(operation string) error {
		for _, files := range disk.afterPowerCut() {
			require.True(t, bytes.Equal(files["run.ckpt"], old) || bytes.Equal(files["run.ckpt"], next), "before %s", operation)
		}
		return nil
	}
	require.NoError(t, checkpoint.Save(path, newPair(2, twoBlocks)))
	for _, files := range disk.afterPowerCut() {
		require.True(t, bytes.Equal(files["run.ckpt"], next))
	}
}

func TestFullDisk(t *testing.T) {
	path := tempPath(t)
	require.NoError(t, checkpoint.Save(path, newPair(1, 10)))
	disk, _ := useFaultyDisk(t, filepath.Dir(path))
	next := newPair(2, twoBlocks)
	for _, disk.room = range []int{0, 40, 1 << 20, int(model.Must(checkpoint.Size(next))) - 1} {
		require.ErrorIs(t, checkpoint.Save(path, next), syscall.ENOSPC)
		require.Equal(t, 1, stepAt(t, path))
		require.Equal(t, []string{"run.ckpt"}, namesIn(filepath.Dir(path)))
	}
}

// saverVariable makes the test binary save to a folder until it is killed.
const saverVariable = "STRIDED_TEST_SAVER"

func saveForever(dir string) {
	for step := 0; ; step++ {
		if err := checkpoint.Save(filepath.Join(dir, "run.ckpt"), newPair(step, 4*twoBlocks)); err != nil {
			panic(err)
		}
		fmt.Println(step)
	}
}

func TestKilledSaves(t *testing.T) {
	if testing.Short() {
		t.Skip("starts processes")
	}
	path := tempPath(t)
	dir := filepath.Dir(path)
	for round, caught := 0, 0; caught < 3; round++ {
		require.Less(t, round, 200, "no kill landed inside a save")
		child := exec.CommandContext(t.Context(), model.Must(os.Executable()))
		child.Env = append(os.Environ(), saverVariable+"="+dir)
		saved := bufio.NewScanner(model.Must(child.StdoutPipe()))
		require.NoError(t, child.Start())
		require.True(t, saved.Scan())
		for len(namesIn(dir)) == 1 {
			time.Sleep(100 * time.Microsecond)
		}
		time.Sleep(rand.N(3 * time.Millisecond))
		require.NoError(t, child.Process.Kill())
		require.Error(t, child.Wait())

		stepAt(t, path)
		caught += len(namesIn(dir)) - 1
		require.NoError(t, checkpoint.Save(path, newPair(0, 1)))
		require.Equal(t, []string{"run.ckpt"}, namesIn(dir))
	}
}

func TestRacingSavers(t *testing.T) {
	path := tempPath(t)
	var savers sync.WaitGroup
	for step := range 4 {
		savers.Go(func() {
			for range 15 {
				assert.NoError(t, checkpoint.Save(path, newPair(step, 5000)))
			}
		})
	}
	savers.Wait()
	stepAt(t, path)

	// A save that starts and ends inside another must not sweep its file.
	var once sync.Once
	require.NoError(t, checkpoint.Save(path, newPair(7, 10), checkpoint.Progress(func(int64, int64) {
		once.Do(func() { assert.NoError(t, checkpoint.Save(path, newPair(8, 10))) })
	})))
	assert.Equal(t, 7, stepAt(t, path))
	assert.Equal(t, []string{"run.ckpt"}, namesIn(filepath.Dir(path)))
}

func TestModesAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes and links")
	}
	dir := t.TempDir()
	target, link := filepath.Join(dir, "store", "real"), filepath.Join(dir, "link")
	require.NoError(t, os.Mkdir(filepath.Dir(target), 0o700))
	require.NoError(t, os.Symlink("store/real", link))
	require.NoError(t, checkpoint.Save(link, newPair(1, 1)), "a dangling link")
	require.NoError(t, os.Chmod(target, 0o640))
	require.NoError(t, checkpoint.Save(link, newPair(2, 1)))
	assert.Equal(t, 2, stepAt(t, target))
	assert.Equal(t, fs.FileMode(0o640), model.Must(os.Stat(target)).Mode())
	assert.Equal(t, "store/real", model.Must(os.Readlink(link)))

	require.ErrorContains(t, checkpoint.Save(dir, 1), "not a regular file")
	require.ErrorIs(t, checkpoint.Save(filepath.Join(dir, "none", "x"), 1), fs.ErrNotExist)
	require.ErrorIs(t, checkpoint.Load(filepath.Join(dir, "none"), new(int)), fs.ErrNotExist)
	require.ErrorContains(t, checkpoint.Load(dir, new(int)), "directory")
}
