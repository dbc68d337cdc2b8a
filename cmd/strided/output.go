package main

import (
	"fmt"
	"io"
	"os"

	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/mem"
)

// create writes a file atomically. Unless forced, it fails if guard objects to what is
// at the path, at the start or at the end of the work.
func create(path string, force bool, guard func(path string) error, write func(io.Writer) error) error {
	check := func() error {
		if force || isGone(path) {
			return nil
		}
		if _, err := os.Lstat(path); err != nil {
			return err
		}
		if err := guard(path); err != nil {
			return fmt.Errorf("%s %w; --force replaces it", mem.Printable(path), err)
		}
		return nil
	}
	if err := check(); err != nil {
		return err
	}
	if _, err := os.Stat(atomicfile.Dir(path)); err != nil {
		return err
	}
	return atomicfile.Write(path, 0, func(w io.Writer) error {
		if err := write(w); err != nil {
			return err
		}
		return check()
	})
}
