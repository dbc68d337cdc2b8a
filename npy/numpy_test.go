package npy_test

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/model"
	"github.com/strided/strided/npy"
)

// elementType is what the tests do with one type, which NumPy knows by the same name.
type elementType struct {
	// summary returns the shape and the CRC-32 of a file or an archive's member.
	summary func(path, member string) (string, error)
	// exchange checks the files that NumPy wrote, and writes its own.
	exchange func(t *testing.T, stem string)
}

// layouts has a Python twin in TestWithNumPy.
func layouts[T any](v *strided.View[T]) []*strided.View[T] {
	return []*strided.View[T]{
		v, v.Clone(left), v.Permute(1, 2, 0), v.Flip(1).Slice(strided.All, strided.All, strided.All.Step(2)),
		v.Slice(strided.Index(1), strided.Index(2), strided.Index(3)), v.Slice(strided.Range(0, 0)), v.Slice(strided.Index(0), strided.Index(0)).Broadcast(3, 4),
	}
}

func typeOf[T comparable](value func(n int) T) elementType {
	summary := func(path, member string) (string, error) {
		v, err := npy.ReadFile[T](path)
		if member != "-" {
			a := model.Must(npy.OpenArchive(path))
			defer a.Close()
			v, err = npy.ReadView[T](a, member)
		}
		if err != nil {
			return "", err
		}
		data := model.Must(binary.Append(nil, binary.LittleEndian, model.List(v)))
		return fmt.Sprintf("%s %08x", strings.ReplaceAll(fmt.Sprint(v.Extents()), " ", ","), crc32.ChecksumIEEE(data)), nil
	}
	return elementType{summary, func(t *testing.T, stem string) {
		whole := strided.New[T](right, 2, 3, 4)
		whole.FillFunc(func(index []int) T { return value(model.Number(whole.Extents(), index)) })
		a := model.Must(npy.OpenArchive(stem + ".npz"))
		defer a.Close()
		var members []npy.Member
		for i, v := range layouts(whole) {
			path := fmt.Sprint(stem, "-", i)
			for _, variant := range []string{".npy", "-big.npy", "-v2.npy", "-v3.npy"} {
				require.True(t, strided.Equal(v, model.Must(npy.ReadFile[T](path+variant))), path+variant)
			}
			require.True(t, strided.Equal(v, model.Must(npy.ReadView[T](a, fmt.Sprint("arr_", i)))))
			require.Equal(t, string(model.Must(os.ReadFile(path+".npy"))), string(written(t, v)), "the very bytes of numpy.save")
			members = append(members, npy.Named(fmt.Sprint("arr_", i), v))
		}
		require.NoError(t, npy.WriteArchive(stem+"-stored.npz", members...))
		require.NoError(t, npy.WriteCompressedArchive(stem+"-deflated.npz", members...))
	}}
}

func realType[T strided.Real]() elementType { return typeOf(func(n int) T { return T(n) }) }

var elementTypes = map[string]elementType{
	"int8": realType[int8](), "int16": realType[int16](), "int32": realType[int32](), "int64": realType[int64](),
	"uint8": realType[uint8](), "uint16": realType[uint16](), "uint32": realType[uint32](), "uint64": realType[uint64](),
	"float32": realType[float32](), "float64": realType[float64](), "bool": typeOf(func(n int) bool { return n > 0 }),
	"complex64":  typeOf(func(n int) complex64 { return complex(float32(n), float32(2*n)) }),
	"complex128": typeOf(func(n int) complex128 { return complex(float64(n), float64(2*n)) }),
	"star": typeOf(func(n int) star {
		return star{int16(n), [2]float32{float32(n), float32(n)}, struct{ Bright bool }{n > 0}}
	}),
}

const numpyArrays = `
import numpy as np
star = np.dtype([("ID", "<i2"), ("pos", "<f4", (2,)), ("Kind", [("Bright", "?")])])
def arrays():
    for name in "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 bool complex64 complex128 star".split():
        a = np.arange(24).reshape(2, 3, 4)
        a = (a * (1+2j) if "complex" in name else a).astype(star if name == "star" else name)
        yield name, [a, np.asfortranarray(a), a.transpose(1, 2, 0), a[:, ::-1, ::2], a[1, 2, 3, ...], a[:0], np.broadcast_to(a[0, 0], (3, 4))]
`

func TestWithNumPy(t *testing.T) {
	dir := t.TempDir()
	model.Python(t, dir, numpyArrays+`
for name, views in arrays():
    np.savez_compressed(name, *views)
    for i, a in enumerate(views):
        np.save(f"{name}-{i}", a)
        np.save(f"{name}-{i}-big", a.astype(a.dtype.newbyteorder(">")))
        for version in 2, 3:
            with open(f"{name}-{i}-v{version}.npy", "wb") as f:
                np.lib.format.write_array(f, a, (version, 0))
np.save("halves", np.array([0.1, 65504], "f2"))
np.save("aligned", np.array([(7, 2.5, 3)], np.dtype([("größe", "u1"), ("x", "f8"), ("it's", "i2")], align=True)))
np.save("greek", np.array([(4,)], [("ρ", "f4")]))
`)
	for name, elem := range elementTypes {
		t.Run(name, func(t *testing.T) { elem.exchange(t, filepath.Join(dir, name)) })
	}
	assert.Equal(t, []float32{0.099975586, 65504}, model.List(model.Must(npy.ReadFile[float32](filepath.Join(dir, "halves.npy")))))
	type odd struct {
		X     float64
		Größe int32
		Its   int16 `npy:"it's"`
	}
	odds := model.Must(npy.ReadFile[odd](filepath.Join(dir, "aligned.npy")))
	assert.Equal(t, odd{2.5, 7, 3}, odds.At(0))
	require.NoError(t, npy.WriteFile(filepath.Join(dir, "odd.npy"), odds))
	greek := model.Must(npy.ReadFile[struct{ ρ float32 }](filepath.Join(dir, "greek.npy")))
	assert.Equal(t, model.Must(os.ReadFile(filepath.Join(dir, "greek.npy"))), written(t, greek))

	model.Python(t, dir, numpyArrays+`
for name, views in arrays():
    for archive in np.load(name + "-stored.npz"), np.load(name + "-deflated.npz"):
        for i, a in enumerate(views):
            b = archive[f"arr_{i}"]
            assert a.dtype == b.dtype and np.array_equal(a, b), (name, i)
odd = np.load("odd.npy")
assert odd.dtype.names == ("X", "Größe", "it's") and odd.tolist() == [(2.5, 7, 3)]
`)
}

// The files of other projects are not part of this one. expected.tsv beside them
// has NumPy's shape and CRC-32 for each.
func TestPublicFiles(t *testing.T) {
	const dir = "../../shared/files"
	table, err := os.ReadFile(filepath.Join(dir, "expected.tsv"))
	if err != nil {
		t.Skip("needs the public test files in ", dir)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		cells := strings.Split(row, "\t")
		if path := filepath.Join(dir, cells[0]); cells[2] == "pickle" {
			_, err := elementTypes["float64"].summary(path, cells[1])
			require.ErrorContains(t, err, "pickled Python objects", row)
		} else {
			got, err := elementTypes[cells[2]].summary(path, cells[1])
			require.NoError(t, err, row)
			require.Equal(t, cells[3]+" "+cells[4], got, row)
		}
	}
}
