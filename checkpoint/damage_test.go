package checkpoint_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"testing"

	"github.com/fxamacker/cbor/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/model"
)

type pair struct {
	Step int
	U, V grid
}

func newPair(step, n int) *pair {
	p := &pair{step, counting(right, n), counting(right, n)}
	p.V.Fill(float64(step))
	return p
}

func TestEveryDamageIsTold(t *testing.T) {
	for _, opts := range [][]checkpoint.Option{nil, {checkpoint.Zstd()}} {
		file, loaded := encoded(t, newPair(1, 32), opts...), newPair(2, 32)
		before := encoded(t, loaded)
		read := func(damaged []byte) error {
			err := checkpoint.Read(bytes.NewReader(damaged), loaded)
			require.True(t, fault.IsDamage(err), "%v", err)
			return err
		}
		lastRecord := bytes.LastIndex(file, []byte("\x89SVW"))
		for bit := range 8 * len(file) {
			damaged := bytes.Clone(file)
			damaged[bit/8] ^= 1 << (bit % 8)
			if err := read(damaged); bit/8 >= lastRecord && bit/8 < len(file)-4 {
				require.ErrorContains(t, err, "V: ")
			}
		}
		for n := range file {
			require.ErrorIs(t, read(file[:n]), strided.ErrTruncated)
		}
		require.ErrorContains(t, read(append(file, 0)), "1 bytes follow")
		assert.Equal(t, before, encoded(t, loaded))
	}
}

func TestPartsOutOfPlaceAreTold(t *testing.T) {
	const n, header, block = 2 << 17, 64, 1<<20 + 4
	file, loaded, path := encoded(t, newPair(1, n)), newPair(2, n), tempPath(t)
	u := bytes.Index(file, []byte("\x89SVW"))
	v := u + header + 2*block + 4
	swap := func(a, b, n int) []byte {
		return slices.Concat(file[:a], file[b:b+n], file[a+n:b], file[a:a+n], file[b+n:])
	}
	sameManifest := newPair(1, n)
	sameManifest.U.Fill(3)
	sameManifest.V.Fill(3)
	other := encoded(t, sameManifest)
	for name, damaged := range map[string][]byte{
		"blocks of one array":  swap(u+header, u+header+block, block),
		"blocks of two arrays": swap(u+header, v+header, block),
		"whole arrays":         swap(u, v, v-u),
		"blocks of two saves":  slices.Concat(other[:u+header+block], file[u+header+block:]),
		"arrays of two saves":  slices.Concat(other[:v], file[v:]),
	} {
		require.NoError(t, os.WriteFile(path, damaged, 0o600))
		err := checkpoint.Load(path, loaded)
		require.ErrorIs(t, err, strided.ErrChecksum, name)
		require.ErrorContains(t, err, path)
	}
	assert.Equal(t, encoded(t, newPair(2, n)), encoded(t, loaded))
}

func TestNewerVersionSaysSo(t *testing.T) {
	file := encoded(t, 1)
	file[8] = 3
	binary.LittleEndian.PutUint32(file[28:], crc32.ChecksumIEEE(file[:28]))
	err := checkpoint.Read(bytes.NewReader(file), new(int))
	require.ErrorIs(t, err, strided.ErrVersion)
	assert.ErrorContains(t, err, "version 3, newer")
}

// forge returns a file with valid checksums around any manifest, and the arrays
// of another.
func forge(t require.TestingT, manifest container.Manifest, arrays *container.Reader) []byte {
	var c container.Contents
	for i := 0; arrays != nil && i < len(arrays.Index); i++ {
		elem := model.Must(arrays.Index[i].Type())
		view := arrays.Index[i].Shape(elem)
		if !view.IsZero() {
			view.Elem = elem
			require.NoError(t, view.SetPitches(view.Pitches()))
			view.Allocate()
		}
		require.NoError(t, c.Add(container.Source{Elem: elem, View: &view, Len: view.Len}))
	}
	c.Manifest = manifest
	require.NoError(t, c.Seal())
	var file bytes.Buffer
	require.NoError(t, c.Write(&file, false, &container.Meter{}))
	return file.Bytes()
}

func TestForgedManifests(t *testing.T) {
	type chain []chain
	integer := container.Type{Kind: container.Kind(mem.Int)}
	for name, c := range map[string]struct {
		manifest container.Manifest
		state    any
		want     error
	}{
		"deep nesting":     {container.Manifest{Types: []container.Type{{Kind: container.Slice}}, Values: bytes.Repeat([]byte{1, 0, 1}, 20000)}, new(chain), strided.ErrLimit},
		"a long slice":     {container.Manifest{Types: []container.Type{{Kind: container.Slice}}, Values: binary.AppendUvarint([]byte{1, 0}, 1<<40)}, new(chain), strided.ErrFormat},
		"a struct in self": {container.Manifest{Types: []container.Type{{Kind: container.Struct, Fields: []container.Field{{Name: "A"}}}}}, new(struct{}), strided.ErrLimit},
		"a long array":     {container.Manifest{Types: []container.Type{{Kind: container.Struct, Fields: []container.Field{{Name: "A", Type: 1}}}, {Kind: container.Array, Len: 1 << 30, Elem: 2}, {Kind: container.Struct}}}, new(struct{}), strided.ErrFormat},
		"many records":     {container.Manifest{Types: []container.Type{integer}, Records: 1 << 25}, new(int), strided.ErrFormat},
		"too many records": {container.Manifest{Types: []container.Type{integer}, Records: 1 << 30}, new(int), strided.ErrLimit},
		"an unknown type":  {container.Manifest{Types: []container.Type{{Kind: container.Slice, Elem: 5}}}, new(chain), strided.ErrFormat},
	} {
		file, path := forge(t, c.manifest, nil), tempPath(t)
		require.NoError(t, os.WriteFile(path, file, 0o600))
		assert.Less(t, model.Allocated(func() {
			require.ErrorIs(t, checkpoint.Load(path, c.state, checkpoint.AllowExtra()), c.want, name)
		}), uint64(16<<20), name)
		_, err := checkpoint.Open(path)
		require.ErrorIs(t, err, c.want, name)
	}
}

func TestForgedSharing(t *testing.T) {
	type state struct {
		Words, Some []string
		Numbers     []uintptr
		Again       []string
	}
	words := make([]string, 40)
	file := encoded(t, state{words, words[1:], make([]uintptr, 2), words})
	for name, change := range map[string]func(m *container.Manifest){
		"a repeat that is not listed": func(m *container.Manifest) { m.Repeated, m.Shared, m.Parts = nil, nil, nil },
		"an object too many":          func(m *container.Manifest) { m.Repeated = append(m.Repeated, 9) },
		"a part that shares nothing":  func(m *container.Manifest) { m.Shared = nil },
		"a part of itself":            func(m *container.Manifest) { m.Parts[0].Host = m.Parts[0].Object },
		"a negative offset":           func(m *container.Manifest) { m.Shared[0][1].Offset = -1 },
		"a vast offset":               func(m *container.Manifest) { m.Shared[0][1].Offset = math.MaxInt - 9 },
		"strings out of step":         func(m *container.Manifest) { m.Shared[0][1].Offset /= 2 },
		"numbers over strings": func(m *container.Manifest) {
			layout := fmt.Appendf(nil, "%d %d", mem.TypeFor[uintptr]().Number, mem.TypeFor[uintptr]().Size)
			m.Shared[0] = append(m.Shared[0], container.Member{Object: 3, Layout: crc32.ChecksumIEEE(layout)})
		},
	} {
		arrays := model.Must(container.Open(bytes.NewReader(file), int64(len(file)), &container.Budget{Max: 1 << 20}))
		change(&arrays.Manifest)
		var loaded state
		err := checkpoint.Read(bytes.NewReader(forge(t, arrays.Manifest, arrays)), &loaded)
		require.True(t, errors.Is(err, strided.ErrFormat) || errors.Is(err, strided.ErrExtents), "%s: %v", name, err)
		assert.Zero(t, loaded, name)
	}
}

type fuzzed struct {
	Whole, Part grid
	Data        []float64
	Keys        []key
	Selected    *key
	Name        *string
	List        *node
	Log         *strided.Dynamic[int16]
	Fields      map[string]grid
	Method      any
}

func newFuzzed() *fuzzed {
	s := &fuzzed{Whole: counting(right, 6, 6), Keys: []key{{1, "a"}, {2, "b"}}, List: list(2), Log: strided.NewDynamic[int16](2, 9), Method: rand.NewPCG(1, 2)}
	s.Part, s.Data, s.Selected, s.Name = s.Whole.Slice(inner, inner), s.Whole.Row(1), &s.Keys[1], &s.Keys[0].Name
	s.Fields = map[string]grid{"u": s.Whole, "v": counting(left, 2, 2)}
	s.Log.Append(1, 2, 3)
	return s
}

// FuzzRead reads its input as a file, and also as a manifest that it gives valid
// checksums and arrays. Whatever loads must save and load again, and whatever does
// not must leave the state alone.
func FuzzRead(f *testing.F) {
	seed := encoded(f, newFuzzed())
	arrays := model.Must(container.Open(bytes.NewReader(seed), int64(len(seed)), &container.Budget{Max: 1 << 20}))
	f.Add(seed[container.PreambleBytes:][:binary.LittleEndian.Uint64(seed[12:])])
	f.Add(encoded(f, newFuzzed(), checkpoint.Zstd()))
	f.Add(model.Must(os.ReadFile("testdata/v1/plain.ckpt")))
	f.Fuzz(func(t *testing.T, file []byte) {
		var manifest container.Manifest
		var err error
		if manifest.Values, err = cbor.UnmarshalFirst(file, &manifest); err == nil {
			file = forge(t, manifest, arrays)
		}
		if reader, err := container.Open(bytes.NewReader(file), int64(len(file)), &container.Budget{Max: 1 << 24}); err == nil {
			_, _ = reader.Directory()
		}
		for _, state := range []*fuzzed{newFuzzed(), {Method: new(rand.PCG)}} {
			before := encoded(t, state)
			if checkpoint.Read(bytes.NewReader(file), state, checkpoint.AllowExtra(), checkpoint.AllowMissing(), checkpoint.MaxBytes(1<<24)) != nil {
				require.Equal(t, before, encoded(t, state))
			} else if _, err := checkpoint.Size(state); !errors.Is(err, strided.ErrType) { // a forged cycle
				require.NoError(t, transfer(t, state, &fuzzed{Method: new(rand.PCG)}))
			}
		}
	})
}

// badSector is a file in which one byte cannot be read.
type badSector struct {
	*bytes.Reader
	offset int64
}

func (b badSector) ReadAt(p []byte, offset int64) (int, error) {
	if offset <= b.offset && b.offset < offset+int64(len(p)) {
		return 0, syscall.EIO
	}
	return b.Reader.ReadAt(p, offset)
}

func TestAnUnreadableByteChangesNothing(t *testing.T) {
	const n = 1 << 18
	file, loaded := encoded(t, newPair(1, n)), newPair(2, n)
	for offset := 0; offset < len(file); offset += len(file)/9 + 1 {
		require.ErrorIs(t, checkpoint.Read(badSector{bytes.NewReader(file), int64(offset)}, loaded), syscall.EIO)
		require.True(t, bytes.Equal(encoded(t, newPair(2, n)), encoded(t, loaded)), "at offset %d", offset)
	}
}
