package atomicfile

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// copyACL gives the file dst the discretionary ACL of src, where the volume has such.
func copyACL(dst, src string) error {
	descriptor, err := windows.GetNamedSecurityInfo(src, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err == nil && descriptor != nil {
		err = setACL(dst, descriptor)
	}
	for _, nothingToCopy := range []error{nil, fs.ErrNotExist, errors.ErrUnsupported, windows.ERROR_INVALID_FUNCTION, windows.ERROR_OBJECT_NOT_FOUND} {
		if errors.Is(err, nothingToCopy) {
			return nil
		}
	}
	return &os.PathError{Op: "copy the ACL of", Path: src, Err: err}
}

func setACL(path string, descriptor *windows.SECURITY_DESCRIPTOR) error {
	acl, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	control, _, err := descriptor.Control()
	if err != nil {
		return err
	}
	parts := windows.SECURITY_INFORMATION(windows.DACL_SECURITY_INFORMATION)
	if control&windows.SE_DACL_PROTECTED != 0 { // from the entries of the folder
		parts |= windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	return windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, parts, nil, nil, acl, nil)
}
