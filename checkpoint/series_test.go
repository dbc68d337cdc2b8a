package checkpoint_test

import (
	"bytes"
	"io/fs"
	"log"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/atomicfile"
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

func captureLog(t *testing.T) *bytes.Buffer {
	logged := new(bytes.Buffer)
	log.SetOutput(logged)
	t.Cleanup(func() { log.SetOutput(os.Stderr) })
	return logged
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
	logged := captureLog(t)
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

	_ = os.Symlink("unmounted", filepath.Join(dir, container.StepName(9)))
	if slices.Contains(namesIn(dir), container.StepName(9)) { // where links can be made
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
	assert.FileExists(t, filepath.Join(dir, container.StepName(20)+".rewound"))
	require.NoError(t, s.Save(11, newPair(11, 4)))
	assert.Equal(t, []string{".lock", container.StepName(10), container.StepName(11)}, namesIn(dir))
}

func TestRewindLeavesAGoodStep(t *testing.T) {
	s, dir := seriesOf(t, 3, 800, 900, 1000)
	damage(t, dir, 800)
	before := namesIn(dir)
	for _, step := range []int{-1, 500, 800, 899} {
		require.ErrorContains(t, s.Rewind(step), "no good step", step)
		require.Equal(t, before, namesIn(dir))
	}
	require.NoError(t, s.Rewind(999))
	assert.Equal(t, 900, latest(t, s))

	empty, _ := seriesOf(t, 3)
	require.NoError(t, empty.Rewind(0), "there is nothing to lose")
}

func TestFailedRewindRenamesNothing(t *testing.T) {
	s, dir := seriesOf(t, 0, 1, 2, 3)
	before := namesIn(dir)
	disk, _ := useFaultyDisk(t, dir)
	for fault := 1; ; fault++ {
		calls := 0
		disk.hook = func(string) error {
			calls++
			if calls == fault {
				return syscall.EIO
			}
			return nil
		}
		if s.Rewind(1) == nil {
			break
		}
		require.Equal(t, before, namesIn(dir))
	}
	disk.hook = working
	assert.Equal(t, []int{1}, model.Must(s.Steps()))
}

func TestPathsMeanWhatTheSystemMeans(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix links")
	}
	s, dir := seriesOf(t, 0, 5)
	require.NoError(t, s.Close())
	work, home := filepath.Join(filepath.Dir(dir), "work"), t.TempDir()
	require.NoError(t, os.Mkdir(work, 0o700))
	require.NoError(t, os.Symlink(work, filepath.Join(home, "link")))
	for _, name := range []string{"../run", home + "/link/../run"} {
		t.Chdir(filepath.Join(home, "link"))
		require.NoError(t, checkpoint.Save(name+"/extra", newPair(7, 1)))
		assert.Equal(t, 7, stepAt(t, filepath.Join(dir, "extra")))
		assert.Equal(t, []int{5}, model.Must(checkpoint.Steps(name)))
		require.NoError(t, model.Must(checkpoint.OpenStep(name, 5)).Close())

		s := model.Must(checkpoint.OpenSeries(name, 0))
		t.Chdir(home)
		assert.Equal(t, 5, latest(t, s))
		require.NoError(t, s.Close())
	}
	assert.Equal(t, []string{"link"}, namesIn(home))
}

func TestLongSeriesIsNotListedAtEachSave(t *testing.T) {
	const existing = 2 * atomicfile.Crowd
	dir := t.TempDir()
	file := encoded(t, newPair(0, 1))
	for step := range existing {
		require.NoError(t, os.WriteFile(filepath.Join(dir, container.StepName(step)), file, 0o600))
	}
	s := model.Must(checkpoint.OpenSeries(dir, existing))
	defer s.Close()
	disk, _ := useFaultyDisk(t, dir)
	for step := existing; step < existing+3; step++ {
		require.NoError(t, s.Save(step, newPair(step, 1)))
	}
	assert.Zero(t, disk.listings)

	disk.hook = failing("sync folder", syscall.EIO)
	require.ErrorIs(t, s.Save(9000, newPair(9000, 1)), syscall.EIO)
	disk.hook = working
	require.ErrorContains(t, s.Save(8000, newPair(8000, 1)), "reached step 9000")
	steps := model.Must(s.Steps())
	assert.Equal(t, 3, steps[0])
	assert.Len(t, steps, existing+1)
}

func TestOldStepThatIsOpenGoesLater(t *testing.T) {
	logged := captureLog(t)
	s, dir := seriesOf(t, 1, 1)
	disk, _ := useFaultyDisk(t, dir)
	saveBesideReader := func(step int) {
		disk.hook = failing("remove", syscall.EBUSY)
		require.NoError(t, s.Save(step, newPair(step, 4)))
		assert.Equal(t, []int{step - 1, step}, model.Must(s.Steps()))
		disk.hook = working
	}
	saveBesideReader(2)
	assert.Contains(t, logged.String(), "steps=[1]")
	require.NoError(t, s.Save(3, newPair(3, 4)))
	assert.Equal(t, []int{3}, model.Must(s.Steps()))
	saveBesideReader(4)
	require.NoError(t, s.Close())
	assert.Equal(t, []int{4}, model.Must(checkpoint.Steps(dir)))

	s = model.Must(checkpoint.OpenSeries(dir, 1))
	saveBesideReader(5)
	require.NoError(t, s.Rewind(4))
	require.NoError(t, s.Close())
	assert.Equal(t, []string{".lock", container.StepName(4), container.StepName(5) + ".rewound"}, namesIn(dir))
}

func TestReadersOfARunningSeries(t *testing.T) {
	captureLog(t)
	s, dir := seriesOf(t, 2, 1, 2)
	before := namesIn(dir)
	assert.Equal(t, []int{1, 2}, model.Must(checkpoint.Steps(dir)))
	f := model.Must(checkpoint.OpenStep(dir, 1))
	assert.Equal(t, before, namesIn(dir))

	require.NoError(t, s.Save(3, newPair(3, 4)))
	require.NoError(t, f.Verify(), "though it is pruned")
	require.NoError(t, f.Close())
	require.NoError(t, s.Close())
	for _, step := range []int{-1, 1, 4} {
		_, err := checkpoint.OpenStep(dir, step)
		require.ErrorIs(t, err, fs.ErrNotExist)
	}
	_, err := checkpoint.Steps(filepath.Join(dir, "none"))
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestStepsWaitsForASave(t *testing.T) {
	s, dir := seriesOf(t, 1, 1)
	disk, _ := useFaultyDisk(t, dir)
	listed := make(chan []int, 1)
	disk.hook = func(operation string) error {
		if operation == "remove" { // both steps are on the disk
			go func() { listed <- model.Must(s.Steps()) }()
			time.Sleep(20 * time.Millisecond)
		}
		return nil
	}
	require.NoError(t, s.Save(2, newPair(2, 4)))
	assert.Equal(t, []int{2}, <-listed)
}

// overtakenDisk has a series move on during its first listing, which sees neither the
// step that comes nor the one that goes.
type overtakenDisk struct {
	atomicfile.FileSystem
	overtaken bool
}

func (d *overtakenDisk) List(dir string) ([]string, error) {
	if d.overtaken {
		return d.FileSystem.List(dir)
	}
	d.overtaken = true
	return []string{".lock"}, nil
}

func TestListingThatASaveOvertakes(t *testing.T) {
	_, dir := seriesOf(t, 1, 1)
	disk := &overtakenDisk{FileSystem: atomicfile.Disk}
	atomicfile.Disk = disk
	defer func() { atomicfile.Disk = disk.FileSystem }()
	assert.Equal(t, []int{1}, model.Must(checkpoint.Steps(dir)))
	assert.Empty(t, model.Must(checkpoint.Steps(t.TempDir())))
}

func TestStepThatIsRestoredCountsAgain(t *testing.T) {
	captureLog(t)
	s, dir := seriesOf(t, 2, 1, 2)
	damage(t, dir, 2)
	require.Equal(t, 1, latest(t, s))
	require.NoError(t, checkpoint.Save(filepath.Join(dir, container.StepName(2)), newPair(2, 4)))
	require.Equal(t, 2, latest(t, s))
	require.ErrorContains(t, s.Save(1, newPair(1, 4)), "reached step 2")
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
