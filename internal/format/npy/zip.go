package npy

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"strings"
	"time"
	"unicode"

	"github.com/klauspost/compress/flate"

	"github.com/strided/strided/internal/fault"
)

// ZipMagic starts a .npz file.
const ZipMagic = "PK"

// Member is a file in an archive.
type Member struct {
	Name   string  // without .npy
	Header *Header // or else
	Err    error   // why it is no array that can be read
	file   *zip.File
}

// ReadArchive lists the members of an archive.
func ReadArchive(r io.ReaderAt, size int64) ([]Member, error) {
	archive, err := zip.NewReader(r, size)
	if errors.Is(err, zip.ErrFormat) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return nil, fault.New(fault.ErrFormat, "not a .npz archive, or one that is cut short")
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no name is used as a path
		return nil, err
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	var members []Member
	for _, file := range archive.File {
		// Folders and Finder's notes come with archives that were made by hand.
		if strings.HasSuffix(file.Name, "/") || strings.HasPrefix(file.Name, "__MACOSX/") {
			continue
		}
		m := Member{Name: strings.TrimSuffix(file.Name, ".npy"), file: file}
		var body io.ReadCloser
		if m.Header, body, m.Err = m.open(); m.Err == nil {
			m.Err = body.Close()
		}
		members = append(members, m)
	}
	return members, nil
}

func (m *Member) open() (*Header, io.ReadCloser, error) {
	body, err := m.OpenRaw()
	if err != nil {
		return nil, nil, err
	}
	h, err := ReadHeader(body)
	switch {
	case m.Name == m.file.Name && (errors.Is(err, io.EOF) || errors.Is(err, fault.ErrFormat)):
		err = fault.New(fault.ErrType, "it is not a .npy file")
	case errors.Is(err, io.EOF):
		err = fault.Short("the header", int64(len(Magic)), 0)
	case err == nil && uint64(h.Size+h.Payload()) > m.file.UncompressedSize64:
		err = h.Short(int64(m.file.UncompressedSize64) - int64(h.Size))
	}
	if err != nil {
		return nil, nil, errors.Join(err, body.Close())
	}
	return h, body, nil
}

// Open returns the member's elements. Its checksum is checked at their end.
func (m *Member) Open() (io.ReadCloser, error) {
	_, body, err := m.open()
	return body, err
}

// OpenRaw returns all bytes of the member, whatever it holds.
func (m *Member) OpenRaw() (io.ReadCloser, error) {
	file, err := m.file.Open()
	return classified{file}, classify(err)
}

// Size returns the bytes that OpenRaw gives.
func (m *Member) Size() int64 { return int64(m.file.UncompressedSize64) }

// Stored returns the bytes that the member takes in the archive.
func (m *Member) Stored() int64 { return int64(m.file.CompressedSize64) }

// classified gives the errors of a member the classes of this module.
type classified struct{ io.ReadCloser }

func (c classified) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	return n, classify(err)
}

func classify(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case errors.Is(err, zip.ErrChecksum):
		return fault.New(fault.ErrChecksum, "in the archive")
	case corrupt || errors.Is(err, zip.ErrFormat) || errors.Is(err, zip.ErrAlgorithm):
		return fault.New(fault.ErrFormat, "%v", err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fault.ErrTruncated
	}
	return err
}

// ArchiveWriter writes a .npz file.
type ArchiveWriter struct {
	*zip.Writer
	method uint16
	names  map[string]bool
}

// NewArchiveWriter starts an archive, which the caller must Close.
func NewArchiveWriter(w io.Writer, deflate bool) *ArchiveWriter {
	a := &ArchiveWriter{Writer: zip.NewWriter(w), names: map[string]bool{}}
	if deflate {
		a.method = zip.Deflate
		a.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.DefaultCompression) })
	}
	return a
}

// SafeName reports whether a member of that name would be unpacked inside the
// folder that it is unpacked to, on every system.
func SafeName(name string) bool {
	return fs.ValidPath(name+".npy") && !strings.ContainsAny(name, `\:`) && !strings.ContainsFunc(name, unicode.IsControl)
}

// Add starts a member.
func (a *ArchiveWriter) Add(name string) (io.Writer, error) {
	switch {
	case !SafeName(name):
		return nil, errors.New("the name is not safe as a path in an archive")
	case a.names[name]:
		return nil, errors.New("the archive has that name already")
	}
	a.names[name] = true
	// NumPy's date, so that equal arrays give equal files.
	return a.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: a.method, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)})
}
