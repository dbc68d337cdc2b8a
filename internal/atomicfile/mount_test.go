package atomicfile_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/model"
)

var realDisk = atomicfile.Disk

// mount is the real file system with the habits of another, as one process sees it.
type mount struct {
	atomicfile.FileSystem
	self atomicfile.Process

	noLocks        bool // as on Lustre with noflock
	localLocks     bool // the locks of others do not show, as on NFS with nolock
	mandatoryLocks bool // a lock bars writing through other descriptors, as on SMB
	pinsOpenFiles  bool // an open file cannot be renamed, replaced or removed, as on Windows
	// refusedLocks are kinds that the caller may not take.
	refusedLocks map[atomicfile.LockKind]error

	beforeLock   func(path string)
	beforeRename func()
	renameError  error // is returned by a rename that succeeds

	mu      sync.Mutex
	handles map[string]int // by path
	locks   map[string]int // those with descriptors of their own
	listed  int            // names in all listings
}

// use puts m in the place of the file system until the test ends.
func use(t *testing.T, m *mount) *mount {
	m.FileSystem = realDisk
	m.self = realDisk.Self()
	m.handles = map[string]int{}
	m.locks = map[string]int{}
	atomicfile.Disk = m
	t.Cleanup(func() { atomicfile.Disk = realDisk })
	return m
}

// mounts returns a new mount of each kind.
func mounts() map[string]*mount {
	return map[string]*mount{
		"local":           {},
		"no locks":        {noLocks: true},
		"local locks":     {localLocks: true},
		"mandatory locks": {mandatoryLocks: true},
		"pinned files":    {pinsOpenFiles: true},
	}
}

// as runs f as a process that differs from this one.
func (m *mount) as(change func(*atomicfile.Process), f func()) {
	defer func(self atomicfile.Process) { m.self = self }(m.self)
	change(&m.self)
	f()
}

func otherMachine(p *atomicfile.Process)   { p.Machine++ }
func otherContainer(p *atomicfile.Process) { p.Space++ }

// count adds to a count, and returns the sum.
func (m *mount) count(counts map[string]int, path string, n int) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	counts[path] += n
	return counts[path]
}

// open counts a handle until the function that it returns is first called.
func (m *mount) open(path string) (closeHandle func()) {
	m.count(m.handles, path, 1)
	return sync.OnceFunc(func() { m.count(m.handles, path, -1) })
}

func (m *mount) isPinned(path string) bool { return m.pinsOpenFiles && m.count(m.handles, path, 0) > 0 }

func (m *mount) Self() atomicfile.Process { return m.self }

func (m *mount) List(dir string) ([]string, error) {
	names, err := m.FileSystem.List(dir)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.listed += len(names)
	return names, err
}

func (m *mount) Remove(path string) error {
	if m.isPinned(path) {
		return syscall.EBUSY
	}
	return m.FileSystem.Remove(path)
}

func (m *mount) Rename(from, to string) error {
	if hook := m.beforeRename; hook != nil {
		m.beforeRename = nil
		hook()
	}
	if m.isPinned(from) || m.isPinned(to) {
		return syscall.EBUSY
	}
	return errors.Join(m.FileSystem.Rename(from, to), m.renameError)
}

func (m *mount) Lock(path string, kind atomicfile.LockKind) (func() error, error) {
	switch {
	case m.refusedLocks[kind] != nil:
		return nil, m.refusedLocks[kind]
	case m.noLocks:
		return nil, atomicfile.ErrNoLocks
	case m.localLocks:
		return func() error { return nil }, nil
	}
	unlock, err := m.FileSystem.Lock(path, kind)
	if err != nil {
		return nil, err
	}
	closeHandle := m.open(path)
	m.count(m.locks, path, 1)
	return func() error {
		closeHandle()
		m.count(m.locks, path, -1)
		return unlock()
	}, nil
}

func (m *mount) Create(path string, perm fs.FileMode) (atomicfile.File, error) {
	f, err := m.FileSystem.Create(path, perm)
	if err != nil {
		return nil, err
	}
	return &mountedFile{File: f, mount: m, path: path, closeHandle: m.open(path), closeLock: func() {}}, nil
}

type mountedFile struct {
	atomicfile.File
	mount                  *mount
	path                   string
	closeHandle, closeLock func()
}

func (f *mountedFile) Write(p []byte) (int, error) {
	if f.mount.mandatoryLocks && f.mount.count(f.mount.locks, f.path, 0) > 0 {
		return 0, syscall.EACCES
	}
	return f.File.Write(p)
}

func (f *mountedFile) Close() error {
	f.closeHandle()
	return f.File.Close()
}

func (f *mountedFile) Lock() error {
	if hook := f.mount.beforeLock; hook != nil {
		f.mount.beforeLock = nil
		hook(f.path)
	}
	if f.mount.noLocks {
		return atomicfile.ErrNoLocks
	}
	f.closeLock = f.mount.open(f.path)
	return f.File.Lock()
}

func (f *mountedFile) Unlock() {
	f.closeLock()
	f.File.Unlock()
}

// writeAround writes a file's own name into it, and calls meanwhile when it has.
func writeAround(path string, meanwhile func()) error {
	return atomicfile.Write(path, 0, func(w io.Writer) error {
		_, err := io.WriteString(w, filepath.Base(path))
		meanwhile()
		return err
	})
}

func write(path string) error { return writeAround(path, func() {}) }

func requireWritten(t *testing.T, path string) {
	t.Helper()
	require.Equal(t, filepath.Base(path), string(model.Must(os.ReadFile(path))))
}

func namesIn(dir string) (names []string) {
	for _, entry := range model.Must(os.ReadDir(dir)) {
		names = append(names, entry.Name())
	}
	return names
}

// These variables make the test binary stop in the middle of a job on a mount without
// locks, until its input ends. They give the file to write or the folder to lock.
const (
	writerVariable = "STRIDED_TEST_WRITER"
	lockerVariable = "STRIDED_TEST_LOCKER"
)

func TestMain(m *testing.M) {
	path, dir := os.Getenv(writerVariable), os.Getenv(lockerVariable)
	if path == "" && dir == "" {
		os.Exit(m.Run())
	}
	atomicfile.Disk = &mount{FileSystem: realDisk, self: realDisk.Self(), noLocks: true, handles: map[string]int{}}
	pause := func() {
		fmt.Println("paused")
		_, _ = io.Copy(io.Discard, os.Stdin)
	}
	if dir != "" {
		model.Must(atomicfile.LockFolder(dir))
		pause()
	} else if err := writeAround(path, pause); err != nil {
		panic(err)
	}
}

// startChild returns once the child has paused.
func startChild(t *testing.T, variable, path string) (kill func()) {
	if testing.Short() {
		t.Skip("starts a process")
	}
	child := exec.CommandContext(t.Context(), model.Must(os.Executable()))
	child.Env = append(os.Environ(), variable+"="+path)
	model.Must(child.StdinPipe())
	output := bufio.NewScanner(model.Must(child.StdoutPipe()))
	require.NoError(t, child.Start())
	require.True(t, output.Scan())
	return func() {
		require.NoError(t, child.Process.Kill())
		require.Error(t, child.Wait())
	}
}
