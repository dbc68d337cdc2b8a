package atomicfile_test

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/model"
)

const accessACL, defaultACL = "system.posix_acl_access", "system.posix_acl_default"

// The users and groups of these tests.
const (
	owner, saver, guest, stranger      = 2001, 2002, 2003, 2004
	ownersGroup, saversGroup, visitors = 3001, 3002, 3003
)

// acl holds the rights of each entry.
type acl struct{ owner, guest, group, visitors, mask, others uint16 }

func (a acl) set(t *testing.T, path, attribute string) {
	const nobody = ^uint32(0)
	value := model.Must(binary.Append([]byte{2, 0, 0, 0}, binary.LittleEndian, []struct {
		Tag, Rights uint16
		ID          uint32
	}{{1, a.owner, nobody}, {2, a.guest, guest}, {4, a.group, nobody}, {8, a.visitors, visitors}, {16, a.mask, nobody}, {32, a.others, nobody}}))
	err := unix.Setxattr(path, attribute, value, 0)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EINVAL) {
		t.Skip("needs ACLs, and users for them to name")
	}
	require.NoError(t, err)
}

// accessOf returns a file's mode and ACL.
func accessOf(path string) []any {
	value := make([]byte, 256)
	size, _ := unix.Getxattr(path, accessACL, value)
	return []any{model.Must(os.Stat(path)).Mode(), value[:max(size, 0)]}
}

func TestACLIsKept(t *testing.T) {
	dir := t.TempDir()
	plain, listed := filepath.Join(dir, "plain"), filepath.Join(dir, "listed")
	require.NoError(t, os.WriteFile(plain, nil, 0o640))
	require.NoError(t, os.WriteFile(listed, nil, 0o600))
	acl{owner: 6, guest: 6, mask: 6}.set(t, listed, accessACL)
	acl{owner: 7, visitors: 7, mask: 7}.set(t, dir, defaultACL)
	for _, path := range []string{plain, listed} {
		before := accessOf(path)
		require.NoError(t, writeAround(path, func() {
			assert.Equal(t, before, accessOf(filepath.Join(dir, namesIn(dir)[0])), "while it is written")
		}))
		assert.Equal(t, before, accessOf(path))
	}
}

func TestNewFileInACrowdedFolderGetsTheDefaultACL(t *testing.T) {
	dir, _ := crowdedFolder(t)
	acl{owner: 7, visitors: 5, mask: 7}.set(t, dir, defaultACL)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "direct"), nil, 0o666))
	require.NoError(t, write(filepath.Join(dir, "a")))
	assert.Equal(t, accessOf(filepath.Join(dir, "direct")), accessOf(filepath.Join(dir, "a")))
}

type user struct {
	id     int
	groups []int
}

// do runs f on a thread that uses files as u, and that ends with it.
func (u user) do(f func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread()
		err := errors.Join(unix.Setgroups(u.groups), unix.Setfsgid(u.groups[0]), unix.Setfsuid(u.id))
		if err == nil {
			err = f()
		}
		result <- err
	}()
	return <-result
}

// rights returns the bits for reading and writing that the system grants u.
func (u user) rights(path string) (bits int) {
	_ = u.do(func() error {
		for bit, flag := range map[int]int{4: os.O_RDONLY, 2: os.O_WRONLY} {
			if f, err := os.OpenFile(path, flag, 0); err == nil {
				bits |= bit
				_ = f.Close()
			}
		}
		return nil
	})
	return bits
}

// enterSharedFolder makes a folder of ownersGroup the working one.
func enterSharedFolder(t *testing.T, mode fs.FileMode) {
	t.Chdir(t.TempDir())
	if os.Chown(".", owner, ownersGroup) != nil {
		t.Skip("needs root, to act as other users")
	}
	require.NoError(t, os.Chmod(".", mode))
}

func TestNoOneGainsAccess(t *testing.T) {
	enterSharedFolder(t, 0o777)
	acl{7, 7, 7, 7, 7, 7}.set(t, ".", defaultACL)
	var people []user
	for _, id := range []int{guest, stranger} {
		for _, groups := range [][]int{{1}, {ownersGroup}, {saversGroup}, {visitors}, {ownersGroup, saversGroup}, {saversGroup, visitors}} {
			people = append(people, user{id, groups})
		}
	}
	root := user{0, []int{0}}
	member := user{saver, []int{saversGroup, ownersGroup}}
	outsider := user{saver, []int{saversGroup}}
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() uint16 { return uint16(2 * random.IntN(4)) }
	for round := range 120 {
		old := acl{6, draw(), draw(), draw(), draw(), draw()}
		require.NoError(t, os.WriteFile("a", nil, 0o600))
		require.NoError(t, os.Chown("a", owner, ownersGroup))
		old.set(t, "a", accessACL)
		if round%4 == 0 {
			require.NoError(t, unix.Removexattr("a", accessACL))
		}
		before := make([]int, len(people))
		for i, person := range people {
			before[i] = person.rights("a")
		}
		writer := []user{root, member, outsider, outsider, outsider}[round%5]
		require.NoError(t, writer.do(func() error { return write("a") }))
		for i, person := range people {
			after := person.rights("a")
			require.Zero(t, after&^before[i], "%v, after %v wrote over %+v", person, writer, old)
			if len(writer.groups) > 1 || writer.id == root.id {
				require.Equal(t, before[i], after, "%v, after %v wrote over %+v", person, writer, old)
			}
		}
	}
}

func TestSecondUserLocksASharedFolder(t *testing.T) {
	enterSharedFolder(t, 0o775)
	lockAndUnlock := func() error {
		unlock, err := atomicfile.LockFolder(".")
		if err != nil {
			return err
		}
		return unlock()
	}
	first := user{owner, []int{visitors, ownersGroup}}
	second := user{saver, []int{saversGroup, ownersGroup}}
	outsider := user{stranger, []int{visitors}}
	require.NoError(t, first.do(lockAndUnlock))
	assert.Equal(t, 6, second.rights(".lock"))
	assert.Zero(t, outsider.rights(".lock")&2)

	require.NoError(t, os.Chmod(".lock", 0o644), "as the first release left it")
	require.NoError(t, second.do(lockAndUnlock))
	require.ErrorIs(t, outsider.do(lockAndUnlock), fs.ErrPermission)
}
