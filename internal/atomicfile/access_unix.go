//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

func ownerAndGroup(info fs.FileInfo) (owner, group int) {
	stat := info.Sys().(*syscall.Stat_t)
	return int(stat.Uid), int(stat.Gid)
}

func isOwn(info fs.FileInfo) bool {
	owner, _ := ownerAndGroup(info)
	return owner == os.Geteuid()
}

func (f *osFile) Inherit(path string, old fs.FileInfo) error {
	oldOwner, oldGroup := ownerAndGroup(old)
	_ = f.file.Chown(-1, oldGroup) // only a member may
	_ = f.file.Chown(oldOwner, -1) // only root may
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	owner, group := ownerAndGroup(info)
	perm, err := inheritACL(f.file, path, old.Mode().Perm(), group == oldGroup)
	if err != nil { // without the ACL, there is no telling whom the other bits let in
		perm = old.Mode() & 0o700
	}
	if owner == oldOwner && group == oldGroup {
		perm |= old.Mode() &^ fs.ModePerm
	}
	return f.setMode(perm)
}

// permWithoutACL returns the bits for a file that may have changed its group. That
// moves people between the group and the others, so both get what both had.
func permWithoutACL(old fs.FileMode, sameGroup bool) fs.FileMode {
	if sameGroup {
		return old
	}
	common := (old >> 3) & old & 0o7
	return old&0o700 | common<<3 | common
}

func (f *osFile) ShareWith(folder fs.FileInfo) {
	_, group := ownerAndGroup(folder)
	writers := folder.Mode() & 0o022
	if writers&0o020 != 0 && f.file.Chown(-1, group) != nil {
		writers &^= 0o020
	}
	if info, err := f.file.Stat(); err == nil {
		readers := writers << 1
		_ = f.setMode(info.Mode() | writers | readers)
	}
}
