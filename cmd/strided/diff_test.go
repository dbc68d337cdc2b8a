package main

import (
	"archive/zip"
	"bytes"
	"hash/crc32"
	"math"
	"net/netip"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/model"
	"github.com/strided/strided/npy"
)

type (
	point   struct{ X, Y int }
	circle  struct{ Size float64 }
	square  struct{ Size float64 }
	kelvin  float64
	celsius float64
	holder  struct{ V any }
)

func one[T any](x T) *strided.View[T] { return strided.Of([]T{x}) }

func field[T any](x T) any { return struct{ F T }{x} }

func TestDiffSeesEveryDifference(t *testing.T) {
	t.Chdir(t.TempDir())
	noon := time.Date(2020, 1, 1, 12, 0, 0, 0, time.UTC)
	for name, test := range map[string]struct {
		a, b any
		want string
		// tolerated is set if a tolerance hides the difference.
		tolerated bool
	}{
		"struct keys":      {a: map[point]bool{{1, 1}: true}, b: map[point]bool{{7, 9}: true}, want: "[{X:1,Y:1}]: only in a\n[{X:7,Y:9}]: only in b"},
		"fields of keys":   {a: map[point]bool{{1, 2}: true}, b: map[struct{ Y, X int }]bool{{1, 2}: true}, want: "[{Y:1,X:2}]: only in b"},
		"commas in keys":   {a: map[[2]string]int{{"a,b", ""}: 1}, b: map[[2]string]int{{"a", "b,"}: 1}, want: `[["a,b",""]]: only in a`},
		"marshalled keys":  {a: map[netip.Addr]int{netip.IPv6Loopback(): 1}, b: map[netip.Addr]int{{}: 1}, want: "[0x]: only in b"},
		"times as keys":    {a: map[time.Time]int{noon: 1}, b: map[time.Time]int{noon.Add(1): 1}, want: "[2020-01-01T12:00:00Z]: only in a"},
		"pointers as keys": {a: map[*point]int{{1, 1}: 1}, b: map[*point]int{{1, 2}: 1}, want: "[key#0].Y: 1 against 2"},
		"long keys":        {a: map[[64]byte]int{{63: 1}: 1}, b: map[[64]byte]int{{63: 2}: 1}, want: "[key#0]: 1 of 64 elements differ"},
		"beside NaN keys":  {a: map[[2]float64]int{{math.NaN(), 1}: 1}, b: map[[2]float64]int{{math.NaN(), 2}: 1}, want: "[key#0][1]: 1 against 2"},

		"nil and empty slice":   {a: field([]string(nil)), b: field([]string{}), want: "[]string nil against []string empty"},
		"nil and empty numbers": {a: field([]int(nil)), b: field([]int{}), want: "[]int nil against int with extents [0]"},
		"nil and empty map":     {a: field(map[int]int(nil)), b: field(map[int]int{}), want: "nil against"},
		"typed nil":             {a: holder{}, b: holder{(*point)(nil)}, want: "against *point nil"},
		"structs in interfaces": {a: holder{circle{1}}, b: holder{square{1}}, want: "V: holds a circle against a square"},
		"numbers in interfaces": {a: holder{kelvin(1)}, b: holder{celsius(1)}, want: "V: holds a kelvin against a celsius"},
		"pointer or value":      {a: holder{circle{1}}, b: holder{&circle{1}}, want: "V: holds a circle against a *circle"},
		"a state or its field":  {a: 5, b: field(5), want: "F: only in b"},
		"seconds of a zone":     {a: noon.In(time.FixedZone("", 61)), b: noon.Add(-time.Second).In(time.FixedZone("", 62)), want: "+00:01:01"},
		"UTC or no offset":      {a: noon, b: noon.In(time.FixedZone("", 0)), want: "12:00:00+00:00"},
		"arrays in elements":    {a: one(struct{ A [2][3]int8 }{}), b: one(struct{ A [3][2]int8 }{}), want: "against"},
		"complex or its parts":  {a: one(1i), b: one(struct{ real, imag float64 }{0, 1}), want: "against"},

		"signs of zero":      {one(0.0), one(math.Copysign(0, -1)), "(0 against -0)", true},
		"labels":             {one(1).WithLabel("u"), one(1).WithLabel("v"), `the labels are "u" and "v"`, true},
		"limits":             {strided.NewDynamic[int](4, 8), strided.NewDynamic[int](4, 9), "the limits are 8 and 9", true},
		"int and int64":      {one(1), one[int64](1), "the types are int and int64", true},
		"elements or axes":   {one([2]int8{}), strided.New[int8](strided.Right, 1, 2), "the types are [2]int8 and int8", true},
		"slice and array":    {field([]string{"x"}), field([1]string{"x"}), "F: the values agree, but the types are []string (a slice) and [1]string (an array)", true},
		"slice and view":     {field([]int{1}), field(one(1)), "a slice of numbers", true},
		"struct and map":     {point{1, 2}, map[string]int{"X": 1, "Y": 2}, "point (a struct)", true},
		"types of keys":      {map[int8]int{1: 1}, map[int16]int{1: 1}, "the types are int8 and int16", true},
		"interface or not":   {holder{5}, struct{ V int }{5}, "holder.V: the values agree", true},
		"number or its view": {field(0.0), field(*strided.New[float64](strided.Right)), "a view", true},
	} {
		t.Run(name, func(t *testing.T) {
			require.NoError(t, checkpoint.Save("a", test.a))
			require.NoError(t, checkpoint.Save("b", test.b))
			assert.Contains(t, command(t, 1, "diff|a|b"), test.want)
			command(t, 1, "diff|b|a")
			command(t, 0, "diff|a|a")
			command(t, 0, "diff|b|b")
			status := 1
			if test.tolerated {
				status = 0
			}
			command(t, status, "diff|a|b|--atol=1e-9")
		})
	}
}

func TestDiffIgnoresHowMemoryLies(t *testing.T) {
	t.Chdir(t.TempDir())
	type before struct {
		List []int
		Log  *strided.Dynamic[int]
		Heat kelvin
	}
	type after struct {
		Heat *float64
		Log  *strided.Dynamic[int]
		List []int
	}
	require.NoError(t, checkpoint.Save("a", before{make([]int, 2, 9), strided.NewDynamic[int](4, 0), 3}))
	require.NoError(t, checkpoint.Save("b", after{new(3.0), strided.NewDynamic[int](8, 0), make([]int, 2)}))
	command(t, 0, "diff|a|b")
}

func TestMapsAgreeJustWhenTheyAreEqual(t *testing.T) {
	t.Chdir(t.TempDir())
	type key struct {
		Name string
		At   [2]int8
	}
	keys := rapid.Custom(func(t *rapid.T) key {
		small := rapid.Int8Range(0, 1)
		return key{rapid.StringOfN(rapid.RuneFrom([]rune(`",}]`)), 0, 2, -1).Draw(t, "name"), [2]int8{small.Draw(t, "x"), small.Draw(t, "y")}}
	})
	save := func(t *rapid.T, path string, m map[key]bool) {
		var file bytes.Buffer
		require.NoError(t, checkpoint.Write(&file, m))
		require.NoError(t, os.WriteFile(path, file.Bytes(), 0o600))
	}
	rapid.Check(t, func(t *rapid.T) {
		old, replacement := keys.Draw(t, "old"), keys.Draw(t, "replacement")
		m := rapid.MapOfN(keys, rapid.Just(true), 0, 3).Draw(t, "others")
		m[old] = true
		save(t, "a", m)
		delete(m, old)
		m[replacement] = true
		save(t, "b", m)
		status := 1
		if old == replacement {
			status = 0
		}
		command(t, status, "diff|a|b")
	})
}

func TestEntriesUnderKeysCanBeNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, checkpoint.Save("a", struct {
		M map[[2]int][]int
		N map[float64]int
	}{map[[2]int][]int{{1, -2}: {5, 6}}, map[float64]int{math.NaN(): 7, 0.5: 8}}))
	for name, want := range map[string]string{"M[[1,-2]]": "[5 6]", "M[[1,-2]][1]": "6", "N[0.5]": "8", "N[key#0]": "NaN", "N[#0]": "7"} {
		assert.Equal(t, want, command(t, 0, "show|a|"+name))
	}
}

// inARow returns a .npy file with an array for each number.
func inARow(t *testing.T, numbers ...int) []byte {
	var file bytes.Buffer
	for _, n := range numbers {
		require.NoError(t, npy.Write(&file, one(n)))
	}
	return file.Bytes()
}

// writeZip writes an archive whose members all have one name.
func writeZip(t *testing.T, path, name string, members ...[]byte) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, contents := range members {
		model.Must(model.Must(archive.Create(name)).Write(contents))
	}
	require.NoError(t, archive.Close())
	require.NoError(t, os.WriteFile(path, file.Bytes(), 0o600))
}

func TestDiffOfWhatFollowsAnArray(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, numbers := range map[string][]int{"a": {1, 2, 3}, "same": {1, 2, 3}, "last": {1, 2, 4}, "fewer": {1}} {
		require.NoError(t, os.WriteFile(name+".npy", inARow(t, numbers...), 0o600))
		writeZip(t, name+".npz", "u.npy", inARow(t, numbers...))
	}
	for _, ending := range []string{".npy", ".npz"} {
		command(t, 0, "diff|a.npy|same"+ending)
		assert.Contains(t, command(t, 1, "diff|a"+ending+"|last"+ending), "the bytes that follow them differ")
		command(t, 1, "diff|fewer"+ending+"|a"+ending+"|--atol=9")
	}
}

func TestDiffOfOddMembers(t *testing.T) {
	t.Chdir(t.TempDir())
	writeZip(t, "a", "u.npy", inARow(t, 1), inARow(t, 2))
	writeZip(t, "b", "u.npy", inARow(t, 1), inARow(t, 3))
	writeZip(t, "c", "u.npy", inARow(t, 1))
	command(t, 1, "diff|a|b")
	command(t, 1, "diff|a|c")

	// Any bytes that end with their own CRC have the same CRC.
	sealed := func(text string) []byte {
		return slices.Concat([]byte(text), le.AppendUint32(nil, crc32.ChecksumIEEE([]byte(text))))
	}
	writeZip(t, "a", "notes", sealed("hello"))
	writeZip(t, "b", "notes", sealed("jello"))
	assert.Contains(t, command(t, 1, "diff|a|b"), "notes: the bytes differ")
}

func TestATimeIsShownAsItLoads(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, checkpoint.Save("a", struct{ T time.Time }{time.Date(2026, 1, 1, 0, 0, 0, 0, time.FixedZone("Mars", -1234))}))
	assert.Equal(t, `2026-01-01T00:00:00-00:20:34 "Mars"`, command(t, 0, "show|a|T"))
}
