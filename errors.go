package strided

import "github.com/strided/strided/internal/fault"

// The errors of all decoders in this module wrap one of these, or an I/O error.
// Test for them with errors.Is.
var (
	// ErrFormat is input that is not in the expected format at all, or that
	// contradicts itself.
	ErrFormat = fault.ErrFormat
	// ErrChecksum is input that has changed since it was written.
	ErrChecksum = fault.ErrChecksum
	// ErrTruncated is input that ends early. It wraps io.ErrUnexpectedEOF.
	ErrTruncated = fault.ErrTruncated
	// ErrVersion is input from a newer version of its format.
	ErrVersion = fault.ErrVersion
	// ErrType is a type that cannot be stored, or that differs from the stored one.
	ErrType = fault.ErrType
	// ErrExtents is a view to be filled in place whose extents are not the stored ones.
	ErrExtents = fault.ErrExtents
	// ErrLimit is input past a stated limit of size or nesting.
	ErrLimit = fault.ErrLimit
)
