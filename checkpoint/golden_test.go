package checkpoint_test

import (
	"errors"
	"io"
	"math/bits"
	"math/rand/v2"
	"sync"
	"testing"
	"time"
	"unique"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/cpu"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/model"
)

type golden struct {
	Step     int
	Interior grid
	Grid     grid
	Again    grid
	Name     string
	Started  time.Time
	Log      *strided.Dynamic[int16]
	Fields   map[string][]float32
	Method   any
}

func newGolden() *golden {
	g := &golden{Step: -3, Grid: counting(left, 6, 8).WithLabel("u"), Name: "golden", Started: time.Unix(1e9, 0).UTC(), Method: euler{2}}
	g.Interior, g.Again = g.Grid.Slice(strided.Trim(1, 1), strided.Trim(1, 1)), g.Grid
	g.Log, g.Fields = strided.NewDynamic[int16](4, 9), map[string][]float32{"a": {1.5}, "b": nil}
	g.Log.Append(1, 2)
	return g
}

func TestGoldenFiles(t *testing.T) {
	written := model.Golden(t, "testdata/v2/plain.ckpt", encoded(t, newGolden()))
	for _, path := range []string{"v1/plain", "v1/zstd", "v2/plain", "v2/zstd"} {
		var loaded golden
		require.NoError(t, checkpoint.Load("testdata/"+path+".ckpt", &loaded, checkpoint.Types(euler{})))
		assert.Equal(t, written, encoded(t, loaded), path)
	}
}

type (
	// kinds has what version 2 stores differently.
	kinds struct {
		Chosen  *member
		Members []member
		Some    []member
		Windows [][]float64
		Newest  *float64
		Log     *strided.Dynamic[float64]
		Sites   *strided.View[site]
		Once    sync.Once
		Locks   map[string]*sync.Mutex
		Phase   unique.Handle[string]
		Noon    time.Time
		End     error
		Options map[string]any
	}
	member struct {
		Name   string
		U      strided.View[float32]
		Random *rand.Rand
	}
	site struct {
		Mass    float64 `checkpoint:"m"`
		Scratch float64 `checkpoint:"-"`
	}
)

func newKinds(seed int) *kinds {
	k := &kinds{Members: make([]member, 4), Log: strided.NewDynamic[float64](2, 0), Sites: strided.Of([]site{{Mass: float64(seed)}})}
	for i := range k.Members {
		k.Members[i] = member{string(rune('a' + seed + i)), *strided.Of([]float32{float32(seed * i)}), rand.New(rand.NewPCG(uint64(seed), uint64(i)))}
	}
	k.Chosen, k.Some = &k.Members[1], k.Members[2:]
	cells := counting(right, 50).Row()
	cells[20] = float64(seed)
	k.Windows = [][]float64{cells[:46:46], cells[2:48:48], cells[4:]}
	k.Log.Append(1, 2, float64(seed))
	k.Newest = k.Log.Ptr(2)
	k.Locks, k.Phase = map[string]*sync.Mutex{"io": {}}, unique.Make(k.Chosen.Name)
	k.Noon, k.Options = time.Date(2020+seed, 1, 1, 12, 0, 0, 0, time.FixedZone("", 3600)), map[string]any{"dt": 0.5 * float64(seed)}
	k.End = errors.New("unfinished")
	if seed == 1 {
		k.End = io.EOF
	}
	return k
}

func TestGoldenFilesOfEveryKind(t *testing.T) {
	if bits.UintSize != 64 || cpu.IsBigEndian {
		t.Skip("the files share values that are laid out for another machine")
	}
	written := model.Golden(t, "testdata/v2/kinds.ckpt", encoded(t, newKinds(1)))
	for _, version := range []string{"v1", "v2"} {
		for _, loaded := range []*kinds{{}, newKinds(2)} {
			require.NoError(t, checkpoint.Load("testdata/"+version+"/kinds.ckpt", loaded, checkpoint.Types(rand.PCG{})))
			assert.Equal(t, written, encoded(t, loaded), version)
			assert.Same(t, io.EOF, loaded.End)
			assert.Equal(t, unique.Make("c"), loaded.Phase)
		}
	}
}

// The file has 66 views of the numbers up to 131. View i is i and 131 - i, so none overlap.
func TestViewsThatVersion1TookForShared(t *testing.T) {
	loaded := make([]grid, 66)
	for i := range loaded {
		loaded[i] = counting(right, 2)
	}
	require.NoError(t, checkpoint.Load("testdata/v1/nested.ckpt", &loaded))
	assert.Equal(t, []float64{7, 124}, model.List(loaded[7]))
}
