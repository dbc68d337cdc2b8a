package atomicfile_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/model"
)

// lockingMounts returns each way in which a folder can be held.
func lockingMounts() map[string]*mount {
	all := mounts()
	delete(all, "local locks") // which are ordinary ones on one machine
	all["second user"] = &mount{refusedLocks: map[atomicfile.LockKind]error{atomicfile.Exclusive: fs.ErrPermission}}
	all["second user on NFS"] = &mount{refusedLocks: map[atomicfile.LockKind]error{
		atomicfile.Exclusive:         fs.ErrPermission,
		atomicfile.ExclusiveReadOnly: atomicfile.ErrNoLocks,
	}}
	return all
}

func requireLocked(t *testing.T, dir string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { // which skips the pauses between tries
		_, err := atomicfile.LockFolder(dir)
		require.ErrorIs(t, err, atomicfile.ErrLocked)
	})
}

func requireFree(t *testing.T, dir string) {
	t.Helper()
	unlock, err := atomicfile.LockFolder(dir)
	require.NoError(t, err)
	require.NoError(t, unlock())
	require.Equal(t, []string{".lock"}, namesIn(dir))
}

func TestFolderHasOneWriter(t *testing.T) {
	for name, m := range lockingMounts() {
		t.Run(name, func(t *testing.T) {
			use(t, m)
			dir := t.TempDir()
			unlock := model.Must(atomicfile.LockFolder(dir))
			requireLocked(t, dir)
			if !m.noLocks && runtime.GOOS != "windows" { // where claims have no locks
				m.as(otherMachine, func() { requireLocked(t, dir) })
			}
			require.NoError(t, unlock())
			requireFree(t, dir)
		})
	}
}

func TestWritersWhoComeAtOnce(t *testing.T) {
	for name, m := range lockingMounts() {
		t.Run(name, func(t *testing.T) {
			use(t, m)
			dir := t.TempDir()
			var holders atomic.Int32
			var tried, writers sync.WaitGroup
			tried.Add(4)
			for range 4 {
				writers.Go(func() {
					unlock, err := atomicfile.LockFolder(dir)
					tried.Done()
					if err != nil {
						assert.ErrorIs(t, err, atomicfile.ErrLocked)
						return
					}
					holders.Add(1)
					tried.Wait()
					assert.NoError(t, unlock())
				})
			}
			writers.Wait()
			assert.LessOrEqual(t, holders.Load(), int32(1))
			requireFree(t, dir)
		})
	}
}

func TestFirstReleaseWriterIsExcludedAndExcludes(t *testing.T) {
	for name, m := range lockingMounts() {
		if m.noLocks {
			continue // where it opened no series
		}
		t.Run(name, func(t *testing.T) {
			use(t, m)
			dir := t.TempDir()
			old := flock.New(filepath.Join(dir, ".lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o644))
			require.True(t, model.Must(old.TryLock()))
			requireLocked(t, dir)
			require.NoError(t, old.Unlock())

			require.NoError(t, os.WriteFile(filepath.Join(dir, firstReleaseLeftover), nil, 0o600))
			unlock := model.Must(atomicfile.LockFolder(dir))
			assert.False(t, model.Must(old.TryLock()))
			require.NoError(t, unlock())
			assert.Equal(t, []string{".lock"}, namesIn(dir))
		})
	}
}

func TestClaimEndsWithItsProcess(t *testing.T) {
	dir := t.TempDir()
	kill := startChild(t, lockerVariable, dir)
	requireLocked(t, dir) // even to a writer who has locks
	use(t, &mount{noLocks: true})
	requireLocked(t, dir)
	kill()
	requireFree(t, dir)
}

func TestKilledJobResumesAnywhereWithoutLocks(t *testing.T) {
	m := use(t, &mount{noLocks: true})
	for _, owner := range []func(*atomicfile.Process){otherMachine, otherContainer} {
		dir := t.TempDir()
		m.as(owner, func() {
			unlock := model.Must(atomicfile.LockFolder(dir))
			claim := filepath.Join(dir, namesIn(dir)[1])
			require.NoError(t, unlock())
			require.NoError(t, os.WriteFile(claim, nil, 0o600))
		})
		requireFree(t, dir)
	}
}
