package atomicfile

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// The extended attributes that hold a file's ACL.
const (
	posixACL = "system.posix_acl_access"
	nfs4ACL  = "system.nfs4_acl"
)

// inheritACL gives f the ACL of the file at path, or none if that has none, and
// returns the permission bits that go with it.
func inheritACL(f *os.File, path string, old fs.FileMode, sameGroup bool) (fs.FileMode, error) {
	for _, name := range []string{posixACL, nfs4ACL} {
		acl, err := readAttribute(path, name)
		switch {
		case isAbsent(err):
			continue
		case err != nil:
			return 0, err
		case !sameGroup && name == nfs4ACL:
			return 0, errors.ErrUnsupported
		case !sameGroup:
			old = old&^0o7 | narrowForNewGroup(acl)
		}
		return old, unix.Fsetxattr(int(f.Fd()), name, acl, 0)
	}
	return permWithoutACL(old, sameGroup), removeACL(f)
}

// removeACL takes away what the folder's default ACL gave f, which the group's bits
// would switch on. It looks first, since a mount that maps users may refuse any change.
func removeACL(f *os.File) error {
	if _, err := unix.Fgetxattr(int(f.Fd()), posixACL, nil); isAbsent(err) {
		return nil
	}
	return unix.Fremovexattr(int(f.Fd()), posixACL)
}

func readAttribute(path, name string) ([]byte, error) {
	size, err := unix.Getxattr(path, name, nil)
	if err != nil {
		return nil, err
	}
	if size == 0 {
		return nil, unix.ENODATA
	}
	value := make([]byte, size)
	size, err = unix.Getxattr(path, name, value)
	return value[:max(size, 0)], err
}

// isAbsent takes a file that has gone meanwhile for an error, since it may have had an ACL.
func isAbsent(err error) bool {
	return errors.Is(err, unix.ENODATA) || errors.Is(err, errors.ErrUnsupported)
}

// A POSIX ACL is a version, and then entries of a 16-bit tag, 16 bits of rights and
// a 32-bit user or group, all little-endian.
const (
	versionBytes = 4
	entryBytes   = 8
	rightsAt     = 2

	tagOwningGroup = 0x04
	tagNamedGroup  = 0x08
	tagMask        = 0x10
	tagOthers      = 0x20
)

// narrowForNewGroup edits an ACL for a file that has another group, and returns the
// rights of the others. Members of the old group may now be among those. Members of
// the new one were in any group, or among the others.
func narrowForNewGroup(acl []byte) fs.FileMode {
	entries := slices.Chunk(acl[min(versionBytes, len(acl)):], entryBytes)
	common := func(tags ...uint16) byte {
		rights := byte(0o7)
		for entry := range entries {
			if slices.Contains(tags, binary.LittleEndian.Uint16(entry)) {
				rights &= entry[rightsAt]
			}
		}
		return rights
	}
	group := common(tagOwningGroup, tagNamedGroup, tagOthers)
	others := common(tagOwningGroup, tagMask, tagOthers)
	for entry := range entries {
		switch binary.LittleEndian.Uint16(entry) {
		case tagOwningGroup:
			entry[rightsAt] = group
		case tagOthers:
			entry[rightsAt] = others
		}
	}
	return fs.FileMode(others)
}
