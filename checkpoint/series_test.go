package checkpoint_test

import (
	"bytes"
	"io/fs"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/model"
)

func seriesOf(t *testing.T, keep int, steps ...int) (*checkpoint.Series, string) {
	dir := filepath.Join(t.TempDir(), "new", "run")
	s := model.Must(checkpoint.OpenSeries(dir, keep))
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	for _, step := range steps {
		require.NoError(t, s.Save(step, newPair(step, 4)))
	}
	return s, dir
}

func latest(t *testing.T, s *checkpoint.Series) int {
	var p pair
	step, err := s.Latest(&p)
	require.NoError(t, err)
	require.Equal(t, step, p.Step)
	return step
}

func damage(t *testing.T, dir string, step int) {
	require.NoError(t, os.Truncate(filepath.Join(dir, container.StepName(step)), 200))
}

func TestSeriesKeepsTheNewest(t *testing.T) {
	s, dir := seriesOf(t, 2)
	_, err := s.Latest(new(pair))
	require.ErrorIs(t, err, fs.ErrNotExist)
	foreign := []string{"notes.txt", "step-1.ckpt", "step-0000000001.ckpt.bak", "x.rewound"}
	for _, name := range foreign {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	for _, step := range []int{0, 9, 10, 10, 100} {
		require.NoError(t, s.Save(step, newPair(step, 4)))
	}
	assert.Equal(t, []int{10, 100}, model.Must(s.Steps()))
	assert.Subset(t, namesIn(dir), foreign)
	assert.Equal(t, 100, latest(t, s))
	var p pair
	require.NoError(t, s.Load(10, &p))
	assert.Equal(t, 10, p.Step)
	require.ErrorIs(t, s.Load(9, &p), fs.ErrNotExist)
	require.ErrorContains(t, s.Save(-1, p), "negative")

	all, _ := seriesOf(t, 0, 1, 2, 3)
	assert.Equal(t, []int{1, 2, 3}, model.Must(all.Steps()))
}

func TestSeriesHasOneWriter(t *testing.T) {
	s, dir := seriesOf(t, 1, 5)
	_, err := checkpoint.OpenSeries(dir, 1)
	require.ErrorContains(t, err, "locked")
	require.NoError(t, s.Close())
	require.ErrorIs(t, s.Save(6, 1), fs.ErrClosed)
	again := model.Must(checkpoint.OpenSeries(dir, 1))
	assert.Equal(t, 5, latest(t, again))
	require.NoError(t, again.Close())
}

func TestSeriesFallsBackOnlyPastDamage(t *testing.T) {
	var logged bytes.Buffer
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	s, dir := seriesOf(t, 3, 1, 2, 3)

	var grown struct {
		Step  int
		U, V  grid
		Extra int
	}
	_, err := s.Latest(&grown)
	require.ErrorContains(t, err, "Extra")
	require.NotErrorIs(t, err, fs.ErrNotExist)
	assert.Empty(t, logged.String())

	damage(t, dir, 3)
	assert.Equal(t, 2, latest(t, s))
	assert.Contains(t, logged.String(), container.StepName(3))
	require.NoError(t, s.Save(4, newPair(4, 4)))
	assert.Equal(t, []int{1, 2, 3, 4}, model.Must(s.Steps()), "the damaged one does not count")

	for _, step := range []int{1, 2, 4} {
		damage(t, dir, step)
	}
	_, err = s.Latest(new(pair))
	require.ErrorIs(t, err, strided.ErrTruncated)
	require.NotErrorIs(t, err, fs.ErrNotExist)

	if os.Symlink("unmounted", filepath.Join(dir, container.StepName(9))) == nil {
		_, err = s.Latest(new(pair))
		require.ErrorContains(t, err, container.StepName(9))
		require.NotErrorIs(t, err, fs.ErrNotExist)
	}
}

func TestSeriesGoesBackOnlyByRewind(t *testing.T) {
	s, dir := seriesOf(t, 3, 10, 20, 30)
	require.ErrorContains(t, s.Save(15, newPair(15, 4)), "reached step 30")
	damage(t, dir, 30)
	require.NoError(t, s.Save(25, newPair(25, 4)), "a damaged step is not in the way")

	require.NoError(t, s.Rewind(15))
	assert.Equal(t, 10, latest(t, s))
	require.NoError(t, s.Rewind(-1))
	assert.Empty(t, model.Must(s.Steps()))
	assert.FileExists(t, filepath.Join(dir, container.StepName(10)+".rewound"))
	require.NoError(t, s.Save(0, newPair(0, 4)))
	assert.Equal(t, []string{".lock", container.StepName(0)}, namesIn(dir))
}

func TestSeriesAlwaysHasAGoodCheckpoint(t *testing.T) {
	s, dir := seriesOf(t, 1, 1)
	disk, _ := useFaultyDisk(t, dir)
	disk.hook = func(operation string) error {
		for _, files := range disk.afterPowerCut() {
			steps := container.Steps(slices.Collect(maps.Keys(files)))
			require.NotEmpty(t, steps, "before %s", operation)
			require.NoError(t, checkpoint.Read(bytes.NewReader(files[container.StepName(slices.Max(steps))]), new(pair)))
		}
		return nil
	}
	require.NoError(t, s.Save(2, newPair(2, 4)))
	require.NoError(t, disk.hook("the end"))
	assert.Equal(t, []int{2}, model.Must(s.Steps()))
}

func TestSaveAsync(t *testing.T) {
	s, dir := seriesOf(t, 1)
	disk, _ := useFaultyDisk(t, dir)
	changed := make(chan struct{})
	disk.hook = func(operation string) error {
		if operation == "create" {
			<-changed
		}
		return nil
	}
	state := newSimulation(6)
	require.NoError(t, s.SaveAsync(1, state))
	require.NoError(t, transfer(t, newSimulation(2), state))
	close(changed)
	model.Must(s.Latest(state))
	requireSameSimulation(t, newSimulation(6), state)

	large := newPair(2, twoBlocks)
	require.NoError(t, s.SaveAsync(2, large))
	large.V.Fill(-1)
	require.NoError(t, s.Load(2, large))
	assert.InDelta(t, 2, strided.Min(large.V), 0)

	disk.hook = func(operation string) error {
		if strings.HasPrefix(operation, "sync") {
			return syscall.EIO
		}
		return nil
	}
	require.NoError(t, s.SaveAsync(3, large))
	require.ErrorIs(t, s.SaveAsync(4, large), syscall.EIO)
	assert.Equal(t, []int{2}, model.Must(s.Steps()))
	require.NoError(t, s.SaveAsync(5, large))
	require.ErrorIs(t, s.Close(), syscall.EIO)
}
