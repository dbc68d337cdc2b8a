// Package fault holds the errors that all file formats share. Package strided
// exports and documents them.
package fault

import (
	"errors"
	"fmt"
	"io"

	"github.com/strided/strided/internal/mem"
)

// The classes of bad input.
var (
	ErrFormat    = errors.New("invalid format")
	ErrChecksum  = errors.New("checksum mismatch")
	ErrTruncated = fmt.Errorf("truncated (%w)", io.ErrUnexpectedEOF)
	ErrVersion   = errors.New("unknown format version")
	ErrType      = errors.New("wrong type")
	ErrExtents   = errors.New("wrong extents")
	ErrLimit     = errors.New("over a limit")
)

// New returns an error of a class, with details.
func New(class error, format string, args ...any) error {
	return fmt.Errorf("%w: %s", class, fmt.Sprintf(format, args...))
}

// Short reports that something has fewer bytes than it should.
func Short(what string, want, have int64) error {
	return New(ErrTruncated, "%s needs %d bytes, but has %d", what, want, have)
}

// Newer reports a format version that this library cannot read.
func Newer(what string, version, known int) error {
	if version < known {
		return New(ErrFormat, "%s has format version %d, which never existed", what, version)
	}
	return New(ErrVersion, "%s has format version %d, newer than the %d that this library reads", what, version, known)
}

// During says which package failed at what, and on which file if path is not empty.
// It passes on nil, and the io.EOF that ends a stream.
func During(pkg, task, path string, err error) error {
	if err == nil || err == io.EOF { //nolint:errorlint // callers compare io.EOF with ==
		return err
	}
	if path != "" {
		task += " " + mem.Printable(path)
	}
	return fmt.Errorf("%s: %s: %w", pkg, task, err)
}

// IsDamage reports whether err says that stored bytes are not what was written.
func IsDamage(err error) bool {
	return errors.Is(err, ErrFormat) || errors.Is(err, ErrChecksum) || errors.Is(err, ErrTruncated)
}
