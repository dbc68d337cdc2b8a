package atomicfile

import (
	"errors"
	"os"
)

// Scratch returns a private file in dir, or if that is empty in the system's
// folder for such, which is gone after release. On Unix, not even a crash leaves it.
func Scratch(dir string) (f *os.File, release func() error, err error) {
	if f, err = os.CreateTemp(dir, "strided-"); err != nil {
		return nil, nil, err
	}
	if os.Remove(f.Name()) == nil {
		return f, f.Close, nil
	}
	return f, func() error { return errors.Join(f.Close(), os.Remove(f.Name())) }, nil
}
