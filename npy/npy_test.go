package npy_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/model"
	"github.com/strided/strided/npy"
)

func TestMain(m *testing.M) { model.Main(m) }

var right, left = strided.Right, strided.Left

// file returns a .npy file of version 1 with any header.
func file(header, data string) []byte {
	return append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), header+data...)
}

func header(descr, shape string) string {
	return fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s}", descr, shape)
}

func stream(data []byte) io.Reader { return iotest.HalfReader(bytes.NewReader(data)) }

// read reads a file both as one that can seek and as a stream.
func read[T any](t require.TestingT, data []byte) (*strided.View[T], error) {
	v, err := npy.Read[T](bytes.NewReader(data))
	streamed, streamErr := npy.Read[T](stream(data))
	require.Equal(t, fmt.Sprint(err), fmt.Sprint(streamErr))
	if err == nil {
		model.Same(t, model.List(v), model.List(streamed))
	}
	return v, err
}

func written[T any](t require.TestingT, v *strided.View[T]) []byte {
	var out bytes.Buffer
	require.NoError(t, npy.Write(&out, v))
	return out.Bytes()
}

func TestHeadersAsWritersSpellThem(t *testing.T) {
	for _, text := range []string{
		"{'descr': '|i1', 'fortran_order': False, 'shape': (2,), }          \n",
		"{'descr': '<i1', 'fortran_order': False, 'shape': (2L,), }\n",
		`{"shape":(2,),"fortran_order":True,"descr":">i1"}`,
		" { u'descr' :\tu'i1' ,\r\n 'fortran_order' : False , 'shape' : ( 2 , ) , }\x00\x00",
		`{'descr': '\x69\061', 'fortran_order': False, 'shape': [2]}`,
		header("'int8'", "(2)"), header("('b', (2,))", "()"),
	} {
		v, err := read[int8](t, file(text, "\x01\xff"))
		require.NoError(t, err, text)
		assert.Equal(t, []int8{1, -1}, model.List(v), text)
	}
	assert.Contains(t, string(written(t, strided.Of([]int{1, 2, 3}))), "'shape': (3,)")
}

func TestWhatIsRefused(t *testing.T) {
	for message, c := range map[string]struct {
		data  []byte
		class error
	}{
		"pickled Python objects":            {file(header("'|O'", "(1,)"), "x"), strided.ErrType},
		`strings ("<U3")`:                   {file(header("'<U3'", "()"), ""), strided.ErrType},
		"field when: wrong type":            {file(header("[('when', '<M8[s]')]", "()"), ""), strided.ErrType},
		"are int64, not float64":            {file(header("'<i8'", "()"), "12345678"), strided.ErrType},
		"are complex64, not float64":        {file(header("'<c8'", "()"), "12345678"), strided.ErrType},
		"rank 9":                            {file(header("'<f8'", "(1,1,1,1,1,1,1,1,1)"), "12345678"), strided.ErrLimit},
		"overflows":                         {file(header("'<f8'", "(4294967296, 4294967296)"), ""), strided.ErrLimit},
		"overflows int":                     {file(header("'<f8'", "(99999999999999999999,)"), ""), strided.ErrLimit},
		"nests deeper":                      {file(strings.Repeat("(", 60000), ""), strided.ErrLimit},
		"4294967295 bytes is larger":        {[]byte("\x93NUMPY\x02\x00\xff\xff\xff\xff"), strided.ErrLimit},
		"32 bytes of elements, but 24":      {file(header("'<f8'", "(4,)"), strings.Repeat("x", 24)), strided.ErrTruncated},
		"2000000000 bytes of elements, but": {file(header("'<f8'", "(250000000,)"), "x"), strided.ErrTruncated},
		"version 4.0":                       {[]byte("\x93NUMPY\x04\x00\x00\x00"), strided.ErrVersion},
		"as a .npz archive":                 {[]byte("PK\x03\x04...."), strided.ErrFormat},
		"shape is missing":                  {file(header("'<f8'", "(-1,)"), ""), strided.ErrFormat},
		"fortran_order is missing":          {file("{'descr': '<f8', 'shape': ()}", ""), strided.ErrFormat},
		"closing quote":                     {file("{'descr", ""), strided.ErrFormat},
	} {
		assert.Less(t, model.Allocated(func() {
			_, err := read[float64](t, c.data)
			require.ErrorIs(t, err, c.class, message)
			require.ErrorContains(t, err, message)
		}), uint64(4<<20), message)
	}
	whole := written(t, strided.Of([]float64{1, 2}))
	for n := 1; n < len(whole); n++ {
		_, err := read[float64](t, whole[:n])
		require.ErrorIs(t, err, strided.ErrTruncated)
	}
	require.ErrorIs(t, npy.Write(io.Discard, strided.Of([]string{""})), strided.ErrType)
	require.ErrorContains(t, npy.Write(io.Discard, new(strided.View[int])), "zero View")
}

func TestConversions(t *testing.T) {
	halves := file(header("'>f2'", "(3,)"), "\x3e\x00\xfc\x00\x00\x01")
	assert.Equal(t, []float64{1.5, math.Inf(-1), 0x1p-24}, model.List(model.Must(read[float64](t, halves))))
	ints := written(t, strided.Of([]int32{-1, math.MaxInt32}))
	assert.Equal(t, []float64{-1, math.MaxInt32}, model.List(model.Must(read[float64](t, ints))))
	assert.Equal(t, []complex128{-1, math.MaxInt32}, model.List(model.Must(read[complex128](t, ints))))
	assert.Equal(t, []int{-1, math.MaxInt32}, model.List(model.Must(read[int](t, ints))))
	bools := file(header("'|b1'", "(2,)"), "\x00\x07")
	assert.Equal(t, []byte{0, 1}, model.Bytes(model.List(model.Must(read[bool](t, bools)))))
	assert.Equal(t, []int16{0, 1}, model.List(model.Must(read[int16](t, bools))))

	_, lossy := read[float32](t, ints)
	_, unsigned := read[uint64](t, ints)
	_, signed := read[int8](t, written(t, strided.Of([]uint8{1})))
	_, folded := read[[3]int32](t, ints)
	for _, err := range []error{lossy, unsigned, signed, folded} {
		assert.ErrorIs(t, err, strided.ErrType)
	}
}

type star struct {
	ID       int16
	Position [2]float32 `npy:"pos"`
	Kind     struct{ Bright bool }
}

func checkRoundTrip[T any](t *rapid.T, value func(*rand.Rand) T) {
	src := model.Draw(t, model.Extents(t, 2000), false, value)
	v := model.Must(read[T](t, written(t, src.View)))
	require.Equal(t, src.View.Extents(), v.Extents())
	model.Same(t, src.Values(), model.List(v))
}

func TestEveryLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkRoundTrip(t, model.Bits[float64])
		checkRoundTrip(t, model.Bits[[2][3]uint8])
		checkRoundTrip(t, func(r *rand.Rand) star { return star{ID: model.Bits[int16](r), Position: model.Bits[[2]float32](r)} })
	})
	fortran := written(t, model.Counting[int32](left, 2, 3))
	assert.Equal(t, left, model.Must(read[int32](t, fortran)).Layout())
	assert.Equal(t, [][3]int32{{0, 1, 2}, {3, 4, 5}}, model.List(model.Must(read[[3]int32](t, fortran))))

	large, path := model.Counting[float32](right, 300, 70, 90).Permute(2, 0, 1), filepath.Join(t.TempDir(), "a.npy")
	require.NoError(t, npy.WriteFile(path, large))
	assert.True(t, strided.Equal(large, model.Must(npy.ReadFile[float32](path))))
}

func TestSeveralArraysInOneStream(t *testing.T) {
	both := append(written(t, strided.Of([]int{1})), written(t, strided.Of([]int{2, 3}))...)
	for _, r := range []io.Reader{stream(both), bytes.NewReader(both)} {
		assert.Equal(t, "[1] [2 3]", fmt.Sprint(model.Must(npy.Read[int](r)), model.Must(npy.Read[int](r))))
		_, err := npy.Read[int](r)
		assert.Equal(t, io.EOF, err)
	}
}

func TestArchives(t *testing.T) {
	path, u := filepath.Join(t.TempDir(), "a.npz"), model.Counting[float64](left, 30, 20)
	for _, write := range []func(string, ...npy.Member) error{npy.WriteArchive, npy.WriteCompressedArchive} {
		require.NoError(t, write(path, npy.Named("u", u), npy.Named("run/é", strided.Of([]bool{true}))))
		for _, name := range []string{"../u", "/u", `a\b`, "u"} {
			require.Error(t, write(path, npy.Named("u", u), npy.Named(name, u)), name)
		}
		a := model.Must(npy.OpenArchive(path))
		assert.Equal(t, []npy.Entry{{Name: "u", Type: "float64", Extents: []int{30, 20}, Layout: left}, {Name: "run/é", Type: "bool", Extents: []int{1}}}, a.Entries())
		assert.True(t, strided.Equal(u, model.Must(npy.ReadView[float64](a, "u"))))
		_, err := npy.ReadView[float64](a, "v")
		require.ErrorIs(t, err, fs.ErrNotExist)
		require.NoError(t, a.Close())
	}

	require.NoError(t, npy.WriteArchive(path, npy.Named("u", u)))
	damaged := model.Must(os.ReadFile(path))
	damaged[1000] ^= 1
	require.NoError(t, os.WriteFile(path, damaged, 0o600))
	a := model.Must(npy.OpenArchive(path))
	defer a.Close()
	_, err := npy.ReadView[float64](a, "u")
	assert.ErrorIs(t, err, strided.ErrChecksum)
}

func TestBadMembersDoNotStopOthers(t *testing.T) {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for _, member := range [][2]string{{"objects.npy", string(file(header("'|O'", "()"), ""))}, {"notes.txt", "hello"}, {"dir/", ""}, {"good.npy", string(written(t, strided.Of([]int{7})))}} {
		model.Must(io.WriteString(model.Must(w.Create(member[0])), member[1]))
	}
	forged := file(header("'<f8'", "(250000000,)"), "")
	model.Must(model.Must(w.CreateRaw(&zip.FileHeader{Name: "forged.npy", CompressedSize64: uint64(len(forged)), UncompressedSize64: 1 << 31})).Write(forged))
	require.NoError(t, w.Close())
	path := filepath.Join(t.TempDir(), "a.npz")
	require.NoError(t, os.WriteFile(path, data.Bytes(), 0o600))

	a := model.Must(npy.OpenArchive(path))
	defer a.Close()
	require.Len(t, a.Entries(), 4)
	require.ErrorContains(t, a.Entries()[0].Err, "pickled")
	require.ErrorIs(t, a.Entries()[1].Err, strided.ErrType)
	assert.Equal(t, 7, model.Must(npy.ReadView[int](a, "good")).At(0))
	assert.Less(t, model.Allocated(func() {
		_, err := npy.ReadView[float64](a, "forged")
		require.ErrorIs(t, err, strided.ErrTruncated)
	}), uint64(4<<20))
}

func TestFiveGiB(t *testing.T) {
	if os.Getenv("STRIDED_HUGE") == "" {
		t.Skip("set STRIDED_HUGE=1 to run; it needs 11 GiB of memory and 5 of disk")
	}
	saved, path := model.Counting[float64](right, 5<<7, 1<<20), filepath.Join(t.TempDir(), "a.npz")
	require.NoError(t, npy.WriteArchive(path, npy.Named("u", saved)))
	a := model.Must(npy.OpenArchive(path))
	defer a.Close()
	assert.True(t, strided.Equal(saved, model.Must(npy.ReadView[float64](a, "u"))))
}

func fuzzAs[T any](t *testing.T, data []byte) {
	if v, err := read[T](t, data); err == nil {
		again := model.Must(read[T](t, written(t, v)))
		require.Equal(t, v.Extents(), again.Extents())
		model.Same(t, model.List(v), model.List(again))
	}
}

// FuzzHeader requires that whatever is read survives a round trip.
func FuzzHeader(f *testing.F) {
	f.Add(header("'>f2'", "(2L, 3)"))
	f.Add(`{"descr": ("<i4", (2,)), "fortran_order": True, "shape": (1, 0, 2), }`)
	f.Add(header("[('id', '>i2'), ('', '|V2'), (('t', 'pos'), '<f2', (2,)), ('kind', [('bright', '?')])]", "(2,)"))
	f.Fuzz(func(t *testing.T, text string) {
		data := file(text, strings.Repeat("\x01\xfe\x7c", 100))
		fuzzAs[float64](t, data)
		fuzzAs[[2]complex128](t, data)
		fuzzAs[star](t, data)
	})
}
