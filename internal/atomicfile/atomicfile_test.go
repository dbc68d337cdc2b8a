package atomicfile_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/model"
)

const firstReleaseLeftover = ".strided-ABCDEFGHIJKLMNOPQRSTUVWXYZ.tmp"

func skipOnWindows(t *testing.T, why string) {
	if runtime.GOOS == "windows" {
		t.Skip(why)
	}
}

// crowdedFolder returns a folder that is too full to list at each write, and its size.
func crowdedFolder(t *testing.T) (dir string, entries int) {
	dir = t.TempDir()
	for n := range atomicfile.Crowd + 1 {
		require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(n)), nil, 0o600))
	}
	return dir, atomicfile.Crowd + 1
}

// leaveBehind puts into dir what a writer would that is killed, and returns its path.
func leaveBehind(t *testing.T, dir string) string {
	elsewhere := t.TempDir()
	var name string
	require.NoError(t, writeAround(filepath.Join(elsewhere, "a"), func() { name = namesIn(elsewhere)[0] }))
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	return path
}

func makeOld(t *testing.T, path string) {
	longAgo := time.Now().Add(-2 * time.Hour)
	require.NoError(t, os.Chtimes(path, longAgo, longAgo))
}

func TestWritersShareAFolder(t *testing.T) {
	for name, m := range mounts() {
		t.Run(name, func(t *testing.T) {
			use(t, m)
			crowded, _ := crowdedFolder(t)
			for _, dir := range []string{t.TempDir(), crowded} {
				before := len(namesIn(dir))
				var writers sync.WaitGroup
				for _, name := range []string{"a", "b", "c", "d"} {
					writers.Go(func() {
						for range 10 {
							assert.NoError(t, write(filepath.Join(dir, name)))
						}
					})
				}
				writers.Wait()
				requireWritten(t, filepath.Join(dir, "d"))
				assert.Len(t, namesIn(dir), before+4)
			}
		})
	}
}

func TestUnfinishedFilesAreSpared(t *testing.T) {
	others := map[string]func(*atomicfile.Process){"goroutine": func(*atomicfile.Process) {}, "machine": otherMachine, "container": otherContainer}
	for other, change := range others {
		for name, m := range mounts() {
			if other == "container" && (m.localLocks || runtime.GOOS == "windows") {
				continue // those of one machine share its locks, and Windows gives each its own name
			}
			t.Run(name+" and another "+other, func(t *testing.T) {
				use(t, m)
				dir := t.TempDir()
				intrude := func() {
					m.as(change, func() { require.NoError(t, write(filepath.Join(dir, "b"))) })
				}
				require.NoError(t, writeAround(filepath.Join(dir, "a"), func() {
					intrude()
					m.beforeRename = intrude // when the file is closed
				}))
				requireWritten(t, filepath.Join(dir, "a"))
				assert.Equal(t, []string{"a", "b"}, namesIn(dir))
			})
		}
	}
}

func TestFileThatIsSweptBeforeItsLockIsMadeAgain(t *testing.T) {
	skipOnWindows(t, "an open file cannot be removed")
	m := use(t, &mount{})
	m.beforeLock = func(path string) { require.NoError(t, os.Remove(path)) }
	path := filepath.Join(t.TempDir(), "a")
	require.NoError(t, write(path))
	requireWritten(t, path)
}

func TestLeftoversGo(t *testing.T) {
	for name, c := range map[string]struct {
		mount  *mount
		owner  func(*atomicfile.Process)
		atOnce bool
	}{
		"of this process":                   {&mount{noLocks: true}, func(*atomicfile.Process) {}, true},
		"of an earlier boot":                {&mount{}, otherContainer, true},
		"of an earlier boot, pinned":        {&mount{pinsOpenFiles: true}, otherContainer, true},
		"of an earlier boot, without locks": {&mount{noLocks: true}, otherContainer, false},
		"of another machine":                {&mount{}, otherMachine, false},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			var leftover string
			use(t, c.mount).as(c.owner, func() { leftover = leaveBehind(t, dir) })
			if !c.atOnce {
				require.NoError(t, write(filepath.Join(dir, "a")))
				require.FileExists(t, leftover)
				makeOld(t, leftover)
			}
			require.NoError(t, write(filepath.Join(dir, "a")))
			assert.Equal(t, []string{"a"}, namesIn(dir))
		})
	}
}

func TestLeftoverGoesThoughItsProcessNumberIsInUseAgain(t *testing.T) {
	if realDisk.Self().Start == 0 {
		t.Skip("needs the start times of processes")
	}
	dir := t.TempDir()
	use(t, &mount{noLocks: true}).as(func(p *atomicfile.Process) { p.Start++ }, func() { leaveBehind(t, dir) })
	require.NoError(t, write(filepath.Join(dir, "a")))
	assert.Equal(t, []string{"a"}, namesIn(dir))
}

func TestFirstReleaseLeftoverGoesOnceUnlocked(t *testing.T) {
	dir := t.TempDir()
	leftover := filepath.Join(dir, firstReleaseLeftover)
	require.NoError(t, os.WriteFile(leftover, nil, 0o600))
	unlock := model.Must(realDisk.Lock(leftover, atomicfile.Exclusive))
	require.NoError(t, write(filepath.Join(dir, "a")))
	require.FileExists(t, leftover)
	require.NoError(t, unlock())
	require.NoError(t, write(filepath.Join(dir, "a")))
	assert.NoFileExists(t, leftover)
}

func TestOtherFilesStay(t *testing.T) {
	dir := t.TempDir()
	names := []string{".strided-notes.tmp", ".strided-user.tmp", "a", "b.tmp"}
	for _, name := range names {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		makeOld(t, filepath.Join(dir, name))
	}
	require.NoError(t, write(filepath.Join(dir, "a")))
	assert.Equal(t, names, namesIn(dir))
}

func TestKilledWriterIsKnownWithoutLocks(t *testing.T) {
	use(t, &mount{noLocks: true})
	crowded, _ := crowdedFolder(t)
	for _, dir := range []string{t.TempDir(), crowded} {
		path := filepath.Join(dir, "a")
		require.NoError(t, write(path))
		before := namesIn(dir)
		kill := startChild(t, writerVariable, filepath.Join(dir, "b"))
		require.NoError(t, write(path))
		assert.Len(t, namesIn(dir), len(before)+1)
		kill()
		require.NoError(t, write(path))
		assert.Equal(t, before, namesIn(dir))
	}
}

func TestCrowdedFolderIsListedOnce(t *testing.T) {
	dir, entries := crowdedFolder(t)
	leaveBehind(t, dir)
	m := use(t, &mount{})
	for range 5 {
		require.NoError(t, write(filepath.Join(dir, "0")))
	}
	assert.Equal(t, entries+1, m.listed)
	assert.Len(t, namesIn(dir), entries)
}

func TestAnnexIsNotUsedThroughALink(t *testing.T) {
	skipOnWindows(t, "needs links")
	dir, _ := crowdedFolder(t)
	path := filepath.Join(dir, "0")
	var annex string
	require.NoError(t, writeAround(path, func() { annex = namesIn(dir)[0] }))
	require.True(t, strings.HasPrefix(annex, ".strided-user"), annex)
	elsewhere := t.TempDir()
	require.NoError(t, os.Symlink(elsewhere, filepath.Join(dir, annex)))
	require.NoError(t, writeAround(path, func() { assert.Empty(t, namesIn(elsewhere)) }))
	requireWritten(t, path)
}

func TestRenameWaitsForAReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		path := filepath.Join(dir, "a")
		require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
		closeReader := use(t, &mount{pinsOpenFiles: true}).open(path)
		require.ErrorIs(t, write(path), syscall.EBUSY)
		assert.Equal(t, "old", string(model.Must(os.ReadFile(path))))
		assert.Equal(t, []string{"a"}, namesIn(dir))

		time.AfterFunc(time.Second, closeReader)
		require.NoError(t, write(path))
		requireWritten(t, path)
	})
}

func TestRenameThatNFSDidButDenies(t *testing.T) {
	skipOnWindows(t, "files are told apart by their paths")
	m := use(t, &mount{renameError: syscall.ENOENT})
	dir := t.TempDir()
	path := filepath.Join(dir, "a")
	require.NoError(t, write(path))
	requireWritten(t, path)

	m.renameError = nil
	m.beforeRename = func() { require.NoError(t, os.Remove(filepath.Join(dir, namesIn(dir)[0]))) }
	require.ErrorIs(t, write(path), fs.ErrNotExist, "a file that is lost has not been renamed")
}

func TestMakeFolder(t *testing.T) {
	root := t.TempDir()
	t.Chdir(root)
	for dir, want := range map[string]string{"": ".", "a/b/": "a/b", "c/../d": "d", "./e/.": "e", root + "/f//g": "f/g"} {
		made, err := atomicfile.MakeFolder(dir)
		require.NoError(t, err, dir)
		assert.True(t, filepath.IsAbs(made), made)
		assert.True(t, os.SameFile(model.Must(os.Stat(want)), model.Must(os.Stat(made))), "%q gave %q", dir, made)
	}
}
