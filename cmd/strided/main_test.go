package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"math"
	"os"
	"strings"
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

func TestMain(m *testing.M) { model.Main(m) }

type state struct {
	Step    int
	Name    string
	Started time.Time
	U, Same *strided.View[float64]
	Counts  []int64
	Stars   *strided.View[star]
	None    *strided.View[int]
}

type star struct {
	ID int8
	At [2]float32
}

func newState() *state {
	u := model.Counting[float64](strided.Left, 2, 3, 4).WithLabel("rho")
	return &state{7, "run\x1b[31m", time.Unix(1e9, 0).UTC(), u, u, []int64{1<<62 + 1, 1 << 62}, strided.Of([]star{{1, [2]float32{2, 4}}}), nil}
}

// inFolder moves to a new folder that holds run.ckpt.
func inFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, checkpoint.Save("run.ckpt", newState()))
}

// command runs a command line, whose arguments are split at bars, and requires an
// exit status. It returns all that is printed, without spaces at the ends of lines.
func command(t require.TestingT, status int, line string) string {
	var out bytes.Buffer
	require.Equal(t, status, run(strings.Split(line, "|"), &out, &out), "%s", &out)
	require.NotContains(t, out.String(), "\x1b")
	var trimmed []string
	for line := range strings.Lines(out.String()) {
		trimmed = append(trimmed, strings.TrimRight(line, " \n"))
	}
	return strings.Join(trimmed, "\n")
}

func TestLs(t *testing.T) {
	inFolder(t)
	assert.Equal(t, `NAME     TYPE                               EXTENTS  LAYOUT  SIZE
Step     int                                                        7
Name     string                                                     "run\x1b[31m"
Started  Time                                                       2001-09-09T01:46:40Z
U        float64                            [2 3 4]  Left    192 B  label "rho"
Same     float64                            [2 3 4]  Left    192 B  the same as U
Counts   int64                              [2]      Right   16 B
Stars    struct { ID int8; At [2]float32 }  [1]      Right   9 B
None     *View[int]                                                 nil`, command(t, 0, "ls|run.ckpt"))

	var listed []listedItem
	require.NoError(t, json.Unmarshal([]byte(command(t, 0, "ls|--json|run.ckpt")), &listed))
	assert.Equal(t, listedItem{Name: "U", Type: "float64", Extents: &[]int{2, 3, 4}, Layout: "Left", Label: "rho", Bytes: 192, Stored: 292}, listed[3])
}

func TestSeriesFolder(t *testing.T) {
	inFolder(t)
	series := model.Must(checkpoint.OpenSeries("run", 0))
	defer series.Close()
	assert.Contains(t, command(t, 1, "ls|run"), "no checkpoints")
	require.NoError(t, series.Save(9, 90))
	require.NoError(t, series.Save(10, 100))
	assert.Regexp(t, `^STEP .*\n9 +step-0000000009.ckpt .*\n10 `, command(t, 0, "ls|run"))
	assert.Equal(t, "100", command(t, 0, "show|run"))
	assert.Equal(t, 2, strings.Count(command(t, 0, "verify|run"), ": ok"))
}

func TestShow(t *testing.T) {
	inFolder(t)
	for line, want := range map[string]string{
		"U[1, :, 2:8]":   "[[14 15]\n [18 19]\n [22 23]]",
		"Same[-1,...,0]": "[12 16 20]",
		"U[0, 0, ::3]":   "[0 3]",
		"U[0, 1, 2]":     "6",
		"Step":           "7",
		"Stars":          "[{1 [2 4]}]",
		"U[1]|--stats":   "U[1]: count 12, min 12, max 23, mean 17.5, std 3.45205252953",
		"Stars|--stats":  "Stars.ID: count 1, min 1, max 1, mean 1, std 0\nStars.At: count 2, min 2, max 4, mean 3, std 1",
		"Counts|--stats": "Counts: count 2, min 4611686018427387904, max 4611686018427387905, mean 4.61168601843e+18, std 0",
	} {
		assert.Equal(t, want, command(t, 0, "show|run.ckpt|"+line), line)
	}
	assert.Contains(t, command(t, 0, "show|run.ckpt"), "Step: 7\nName: ")
	for line, want := range map[string]string{
		"V": `no entry "V"`, "U[2]": "index 2 out of range", "U[-3]": "index -3", "U[0,0,0,0]": "4 indices for rank 3", "U[::-1]": "positive step", "U[a]": `"a" is neither`, "Name[0]": "not an array",
	} {
		message := command(t, 1, "show|run.ckpt|"+line)
		assert.Contains(t, message, want)
		assert.NotContains(t, message, "\n")
	}

	large := model.Counting[float32](strided.Right, 700, 1000)
	large.Set(float32(math.NaN()), 0, 0)
	require.NoError(t, npy.WriteCompressedArchive("large", npy.Named("u", large)))
	assert.Equal(t, fmt.Sprint(large), command(t, 0, "show|large"))
	assert.Equal(t, "u: count 700000, min 1, max 699999, mean 350000, std 202072.305541 (without 1 NaN and 0 infinite)", command(t, 0, "show|large|--stats"))
}

func TestRecordsByContent(t *testing.T) {
	inFolder(t)
	list := strided.NewDynamic[[2]int16](4, 0)
	list.Append([2]int16{1, -2})
	require.NoError(t, os.WriteFile("a.npy", model.Must(list.MarshalBinary()), 0o600))
	require.NoError(t, os.WriteFile("b.npz", model.Must(newState().U.MarshalBinary()), 0o600))
	assert.Equal(t, "[[ 1 -2]]", command(t, 0, "show|a.npy"))
	assert.Equal(t, "23", command(t, 0, "show|b.npz|[1,2,3]"))
	assert.Equal(t, "23", command(t, 0, "show|b.npz|rho[1,2,3]"))
	command(t, 0, "convert|a.npy|c.npy")
	command(t, 0, "convert|a.npy|c.ckpt")
	command(t, 0, "diff|c.npy|c.ckpt")
	var loaded strided.Dynamic[[2]int16]
	require.NoError(t, checkpoint.Load("c.ckpt", &loaded))
	assert.Equal(t, list.String(), loaded.String())
}

func TestVerify(t *testing.T) {
	inFolder(t)
	command(t, 0, "convert|run.ckpt|run.npz|--allow-drop")
	command(t, 0, "convert|run.ckpt|run.npy|U")
	assert.Equal(t, "run.ckpt: ok\nrun.npz: ok\nrun.npy: ok", command(t, 0, "verify|run.ckpt|run.npz|run.npy"))
	for _, name := range []string{"run.ckpt", "run.npz"} {
		data := model.Must(os.ReadFile(name))
		data[bytes.Index(data, []byte("\x01\x00\x00\x00\x00\x00\x00\x40"))] ^= 2
		require.NoError(t, os.WriteFile(name, data, 0o600))
		assert.Regexp(t, "^strided: "+name+": Counts: checksum mismatch.*\nrun.npy: ok$", command(t, 1, "verify|"+name+"|run.npy"))
		command(t, 0, "ls|"+name)
		command(t, 2, "diff|"+name+"|"+name)
		command(t, 1, "convert|"+name+"|copy.ckpt|--allow-drop")
		assert.NoFileExists(t, "copy.ckpt")
	}
	require.NoError(t, os.Truncate("run.npy", 200))
	require.NoError(t, os.WriteFile("text", []byte("hello"), 0o600))
	assert.Regexp(t, "promises 192 bytes.*\n.*not a checkpoint.*\n.*none", command(t, 1, "verify|run.npy|text|none"))
}

func TestDiff(t *testing.T) {
	inFolder(t)
	other := newState()
	other.Step, other.Name, other.Counts[0], other.Same, other.Stars = 8, "b", 1<<62, other.U.Slice(strided.Index(0)), strided.Of([]star{{1, [2]float32{2, 4.25}}})
	other.U = other.U.Clone(strided.Right)
	other.U.Set(2.5, 0, 0, 2)
	other.U.Set(20, 1, 2, 3)
	require.NoError(t, checkpoint.Save("other", other, checkpoint.Zstd()))
	assert.Empty(t, command(t, 0, "diff|run.ckpt|run.ckpt"))
	assert.Equal(t, `Step: 7 against 8, a difference of 1
Name: string "run\x1b[31m" against string "b"
U: 2 of 24 elements differ; first at [0 0 2] (2 against 2.5); most, by 3, at [1 2 3] (23 against 20)
Same: float64 with extents [2 3 4] against float64 with extents [3 4]
Counts: 1 of 2 elements differ; first at [0] (4611686018427387905 against 4611686018427387904); most, by 1, at [0] (4611686018427387905 against 4611686018427387904)
Stars: 1 of 1 elements differ; first at [0].At[1] (4 against 4.25); most, by 0.25, at [0].At[1] (4 against 4.25)`, command(t, 1, "diff|run.ckpt|other"))

	require.NoError(t, npy.WriteFile("a", strided.Of([]float64{100, math.NaN()})))
	require.NoError(t, npy.WriteFile("b", strided.Of([]float64{101, math.NaN()})))
	require.NoError(t, npy.WriteFile("c", strided.Of([]float32{100, float32(math.NaN())})))
	for line, status := range map[string]int{"a|b": 1, "a|b|--atol=1": 0, "a|b|--atol=0.9": 1, "a|b|--rtol=0.01": 0, "a|c": 1, "a|c|--rtol=1e-6": 0, "a|none": 2, "a|b|--atol=-1": 2, "a": 2} {
		command(t, status, "diff|"+line)
	}
	assert.Contains(t, command(t, 1, "diff|a|run.ckpt"), "Step: only in run.ckpt")
}

func TestConvert(t *testing.T) {
	inFolder(t)
	remarks := command(t, 0, "convert|run.ckpt|run.npz|--compress|--allow-drop")
	for _, lost := range []string{"left out Name:", "left out Started:", `label "rho"`, "shared memory"} {
		assert.Contains(t, remarks, lost)
	}
	assert.Contains(t, command(t, 1, "convert|run.ckpt|run.npz"), "exists")
	command(t, 0, "convert|run.ckpt|run.npz|--force|--allow-drop")
	assert.Contains(t, command(t, 1, "convert|run.ckpt|run.npy"), "holds one")
	assert.Equal(t, "Name: only in run.ckpt\nStarted: only in run.ckpt\nNone: only in run.ckpt", command(t, 1, "diff|run.ckpt|run.npz"))

	command(t, 0, "convert|run.npz|back.ckpt")
	var back struct {
		U     *strided.View[float64]
		Stars *strided.View[star]
	}
	require.NoError(t, checkpoint.Load("back.ckpt", &back, checkpoint.AllowExtra()))
	assert.True(t, strided.Equal(back.U, newState().U) && strided.Equal(back.Stars, newState().Stars))
	assert.Equal(t, strided.Left, back.U.Layout())

	command(t, 0, "convert|run.ckpt|packed.ckpt|--compress")
	command(t, 0, "convert|packed.ckpt|plain.ckpt")
	assert.Equal(t, model.Must(os.ReadFile("run.ckpt")), model.Must(os.ReadFile("plain.ckpt")))
}

func TestNamesStayText(t *testing.T) {
	inFolder(t)
	require.NoError(t, checkpoint.Save("odd", map[string][]int{"\x1bc\a\u009b": {1}, "/etc/x": {2}}))
	assert.NotContains(t, command(t, 0, "ls|--json|odd"), "\u009b")
	assert.Contains(t, command(t, 0, "ls|odd"), `"\x1bc\a\u009b"`)
	assert.Equal(t, "[1]", command(t, 0, `show|odd|"\x1bc\a\u009b"`))
	assert.Contains(t, command(t, 0, "convert|odd|odd.npz"), "renamed to %2Fetc%2Fx")
	command(t, 1, "ls|\x1b")
}

func TestOtherOrdersThroughAFile(t *testing.T) {
	inFolder(t)
	defer func(n int) { slabBytes = n }(slabBytes)
	rapid.Check(t, func(t *rapid.T) {
		slabBytes = rapid.IntRange(40, 4000).Draw(t, "slab")
		v := model.Draw(t, model.Extents(t, 600), false, model.Bits[int32]).View
		require.NoError(t, os.WriteFile("v", model.Must(v.MarshalBinary()), 0o600))
		command(t, 0, "convert|-f|v|v.npy")
		require.True(t, strided.Equal(v, model.Must(npy.ReadFile[int32]("v.npy"))))
		command(t, 0, "diff|v|v.npy")
	})
	assert.Len(t, model.Must(os.ReadDir(".")), 3, "no temporary file is left")
}

func TestLargeFilesAreStreamed(t *testing.T) {
	inFolder(t)
	require.NoError(t, checkpoint.Save("large", strided.Of([]float64{1, 2}).Broadcast(2048, 2048, 2), checkpoint.Zstd()))
	for _, line := range []string{"show|large|--stats", "convert|large|large.npy", "diff|large|large.npy", "verify|large", "convert|large.npy|again.ckpt"} {
		assert.Less(t, model.Allocated(func() { command(t, 0, line) }), uint64(56<<20), line)
	}
}

func TestPlot(t *testing.T) {
	inFolder(t)
	ramp := strided.New[float64](strided.Left, 900, 2)
	ramp.FillFunc(func(i []int) float64 { return float64(i[0]) })
	require.NoError(t, npy.WriteFile("ramp", ramp))
	command(t, 0, "plot|ramp|-o|out.png")
	picture := model.Must(png.Decode(bytes.NewReader(model.Must(os.ReadFile("out.png")))))
	top, _, _, _ := picture.At(300, 60).RGBA()
	bottom, _, _, _ := picture.At(300, 620).RGBA()
	assert.Less(t, top+0x8000, bottom, "row 0 is at the top, and low values are dark")

	for _, name := range []string{"U[0]", "U[0,0]", "U[0,0:1,0:1]", "U[0,0,0:1]"} {
		command(t, 0, "plot|run.ckpt|"+name+"|-o|out.png")
	}
	for name, message := range map[string]string{"U": "one or two axes", "Stars": "cannot be drawn", "U[0,0:0]": "no finite values"} {
		assert.Contains(t, command(t, 1, "plot|run.ckpt|"+name+"|-o|bad.png"), message)
	}
	assert.Contains(t, command(t, 1, "plot|ramp|-o|ramp"), ".png")
}

func TestExtremeNumbers(t *testing.T) {
	inFolder(t)
	for want, values := range map[string][]float64{
		"mean 2e+160, std 1e+160": {1e160, 3e160}, "mean 2e-170, std 1e-170": {1e-170, 3e-170}, "mean 1.5e+308, std 1e+307": {1.4e308, 1.6e308},
	} {
		require.NoError(t, npy.WriteFile("a", strided.Of(values)))
		assert.Contains(t, command(t, 0, "show|a|--stats"), want)
		command(t, 0, "plot|a|-o|a.png")
	}
	require.NoError(t, npy.WriteFile("a", strided.Of([]int64{1<<62 + 1})))
	require.NoError(t, npy.WriteFile("b", strided.Of([]uint64{1 << 62})))
	assert.Contains(t, command(t, 1, "diff|a|b"), "most, by 1,")
}

func TestSecondPointerToAScalar(t *testing.T) {
	inFolder(t)
	p := new(5)
	require.NoError(t, checkpoint.Save("a", struct{ P, Q *int }{p, p}))
	require.NoError(t, checkpoint.Save("b", struct{ P, Q *int }{p, new(5)}))
	assert.Equal(t, "5", command(t, 0, "show|a|Q"))
	command(t, 0, "diff|a|b")
}

func TestMembersThatAreNotRead(t *testing.T) {
	inFolder(t)
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	require.NoError(t, npy.Write(model.Must(archive.Create("u.npy")), strided.Of([]int{1})))
	model.Must(model.Must(archive.CreateHeader(&zip.FileHeader{Name: "notes.txt"})).Write([]byte("hello")))
	require.NoError(t, archive.Close())
	require.NoError(t, os.WriteFile("good", data.Bytes(), 0o600))
	require.NoError(t, os.WriteFile("bad", bytes.Replace(data.Bytes(), []byte("hello"), []byte("jello"), 1), 0o600))
	assert.Contains(t, command(t, 0, "convert|good|out.ckpt|--allow-drop"), "left out notes.txt")
	assert.Contains(t, command(t, 1, "convert|-f|bad|out.ckpt|--allow-drop"), "notes.txt: checksum")
	command(t, 0, "diff|good|good")
	command(t, 2, "diff|good|bad")
}
