package checkpoint_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"text/template"
	"time"
	_ "time/tzdata"
	"unique"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/model"
)

func TestBuiltInTypesNeedNoListing(t *testing.T) {
	roundTrip(t, map[string]any{
		"dt": 0.1, "name": "a", "nil": nil, "wait": time.Second, "when": time.Unix(5, 0).UTC(), "bytes": []byte{1}, "rune": 'x',
		"list": []any{1, []string{"b"}, map[string]any{"on": true}}, "pointer": new(new(7)), "array": [2][70]uint8{{1}},
		"table": map[[2]int][]time.Duration{{1, 2}: {3}}, "errors": []error{io.EOF}, "set": map[int]struct{}{1: {}},
	})
	loaded := []any{"other", nil}
	require.NoError(t, transfer(t, []any{counting(right, 3), strided.NewDynamic[int8](2, 5)}, &loaded))
	assert.Equal(t, "*strided.View[float64] [0 1 2] *strided.Dynamic[int8]", fmt.Sprintf("%T %[1]v %T", loaded...))

	var root any
	require.NoError(t, transfer(t, []int{1}, &root))
	assert.Equal(t, []int{1}, root)
}

// Duration has the name of a built-in type.
type Duration float32

func TestListedTypes(t *testing.T) {
	saved := []any{euler{1}, &verlet{2}, map[string][]*euler{"a": {{3}}}, Duration(4), time.Second}
	for _, loaded := range [][]any{nil, {verlet{}, euler{}, 1, time.Second, Duration(0)}} {
		require.NoError(t, transfer(t, saved, &loaded, checkpoint.Types(new(euler), nil), checkpoint.Types(verlet{}, Duration(0))))
		assert.Equal(t, saved, loaded)
	}
	refused(t, []any{Duration(4)}, new([]any), "[0]: ", "Duration", "Types")
	refused(t, []any{1}, new([]fmt.Stringer), "int, which is no Stringer")

	outer := euler{}
	type euler struct{ Order int }
	require.ErrorContains(t, transfer(t, saved[:1], new([]any), checkpoint.Types(outer, euler{})), "2 types that are named euler")
}

type divergence struct{ Step int }

func (d *divergence) Error() string { return fmt.Sprint("diverged at step ", d.Step) }

func TestErrorsLoadIntoNil(t *testing.T) {
	errOwn := errors.New("own")
	_, missing := os.Open(tempPath(t))
	saved := []error{fmt.Errorf("late: %w", context.Canceled), errors.Join(io.EOF, errOwn), missing, &divergence{3}, errOwn}
	var plain, listed []error
	require.NoError(t, transfer(t, saved, &plain))
	require.NoError(t, transfer(t, saved, &listed, checkpoint.Types(new(divergence), errOwn)))
	for _, loaded := range [][]error{plain, listed} {
		assert.Equal(t, fmt.Sprint(saved), fmt.Sprint(loaded))
		require.ErrorIs(t, loaded[0], context.Canceled)
		require.ErrorIs(t, loaded[1], io.EOF)
		require.ErrorIs(t, loaded[2], fs.ErrNotExist)
	}
	assert.Equal(t, &divergence{3}, listed[3])
	assert.Same(t, errOwn, listed[4])

	held := []any{io.ErrShortWrite}
	require.NoError(t, transfer(t, []any{io.EOF}, &held))
	assert.Same(t, io.EOF, held[0])
	assert.Equal(t, "short write", io.ErrShortWrite.Error())
}

func TestImmutableValuesAreReplaced(t *testing.T) {
	type state struct {
		Pattern  *regexp.Regexp
		ByValue  regexp.Regexp
		Encoding *base64.Encoding
		Same     *base64.Encoding
		Address  net.IP
		Used     []*strings.Replacer
	}
	pattern, unused := regexp.MustCompile("a+"), strings.NewReplacer("a", "b")
	saved := state{regexp.MustCompile("b+"), *regexp.MustCompile("c+"), base64.URLEncoding, base64.RawStdEncoding, net.IPv4(1, 2, 3, 4), nil}
	for _, pairs := range [][]string{{"x", "y"}, {"x", "yy"}, {"xx", "y"}, {"xx", "y", "zz", "w"}} {
		saved.Used = append(saved.Used, strings.NewReplacer(pairs...), strings.NewReplacer(pairs...))
		saved.Used[len(saved.Used)-1].Replace("")
	}
	loaded := state{pattern, *pattern, base64.StdEncoding, base64.RawStdEncoding, net.IPv4zero, []*strings.Replacer{unused}}
	require.NoError(t, transfer(t, &saved, &loaded))
	assert.Equal(t, "bb cc _w== 1.2.3.4", fmt.Sprintf("%s %s %s %s", loaded.Pattern.FindString("abbcc"), loaded.ByValue.FindString("abbcc"), loaded.Encoding.EncodeToString([]byte{255}), loaded.Address))
	assert.Equal(t, "a /w== 0.0.0.0 b", fmt.Sprintf("%s %s %s %s", pattern.FindString("abbcc"), base64.StdEncoding.EncodeToString([]byte{255}), net.IPv4zero, unused.Replace("a")))
	assert.Same(t, base64.RawStdEncoding, loaded.Same)
	for i, r := range saved.Used {
		assert.Equal(t, r.Replace("xxzz"), loaded.Used[i].Replace("xxzz"))
	}
}

func TestHandlesAreInterned(t *testing.T) {
	idle, done := unique.Make("idle"), unique.Make("done")
	loaded := []unique.Handle[string]{idle, idle, idle}
	require.NoError(t, transfer(t, []unique.Handle[string]{done, {}, done}, &loaded))
	assert.True(t, loaded[0] == done && loaded[1] == unique.Handle[string]{} && loaded[2] == done)
	assert.Equal(t, "idle", idle.Value())

	var counts map[unique.Handle[string]]int
	require.NoError(t, transfer(t, map[unique.Handle[string]]int{idle: 1, done: 2}, &counts))
	assert.Equal(t, 2, counts[done])

	a, b := unique.Make(key{1, "a"}), unique.Make(key{2, "b"})
	own := a
	require.NoError(t, transfer(t, a, &own))
	refused(t, b, &own, "unique.Make")
	require.NoError(t, transfer(t, b, &own, checkpoint.Types(unique.Make[key])))
	assert.True(t, own == b && a.Value().Name == "a")
}

func TestTimesKeepTheirZones(t *testing.T) {
	newYork := model.Must(time.LoadLocation("America/New_York"))
	for _, zone := range []*time.Location{newYork, time.UTC, time.Local, time.FixedZone("Mars", -1234), model.Must(time.LoadLocation("Etc/GMT+5"))} {
		saved := time.Date(2026, 1, 1, 0, 0, 0, 0, zone)
		for _, loaded := range []time.Time{{}, time.Unix(0, 0).In(zone), time.Unix(0, 0).In(time.FixedZone("Mars", 60))} {
			require.NoError(t, transfer(t, saved, &loaded))
			assert.Equal(t, saved.AddDate(0, 6, 0).String(), loaded.AddDate(0, 6, 0).String())
		}
	}

	// This zone file has one offset and no changes.
	data := "TZif" + strings.Repeat("\x00", 35) + "\x01\x00\x00\x00\x04" + "\x00\x00\x0e\x10\x00\x00" + "LAB\x00"
	own := model.Must(time.LoadLocationFromTZData("The/Lab", []byte(data)))
	var loaded time.Time
	refused(t, time.Unix(0, 0).In(own), &loaded, `"The/Lab"`, "tzdata")
	require.NoError(t, transfer(t, time.Unix(0, 0).In(own), &loaded, checkpoint.Types(own)))
	assert.Same(t, own, loaded.Location())
}

func TestLocksAndCachesAreLeftAlone(t *testing.T) {
	type (
		guarded struct {
			sync.Mutex
			N int
		}
		state struct {
			Once    sync.Once
			Cache   *template.Template `checkpoint:"-"`
			Locks   map[string]*sync.Mutex
			Guarded map[int]*guarded
		}
	)
	saved := &state{Locks: map[string]*sync.Mutex{"a": {}}, Guarded: map[int]*guarded{1: {N: 5}}}
	saved.Once.Do(func() { saved.Cache = template.New("cache") })
	saved.Locks["a"].Lock()
	saved.Guarded[1].Lock()
	loaded := new(state)
	require.NoError(t, transfer(t, saved, loaded))
	loaded.Once.Do(func() { loaded.Cache = template.New("again") })
	assert.NotNil(t, loaded.Cache)
	assert.True(t, loaded.Locks["a"].TryLock() && loaded.Guarded[1].TryLock() && loaded.Guarded[1].N == 5)
}

func TestTimesThatWereEqualStillAre(t *testing.T) {
	type state struct {
		Rain map[time.Time]int
		Now  time.Time
	}
	for _, zone := range []*time.Location{model.Must(time.LoadLocation("America/New_York")), time.FixedZone("Mars", 90)} {
		now := time.Unix(1e9, 0).In(zone)
		for _, loaded := range []*state{{}, {Now: now.Add(1)}, {Rain: map[time.Time]int{now.Add(1): 1}}} {
			hadZone := loaded.Rain != nil || !loaded.Now.IsZero()
			require.NoError(t, transfer(t, state{map[time.Time]int{now: 7}, now}, loaded))
			assert.Equal(t, 7, loaded.Rain[loaded.Now])
			assert.Equal(t, hadZone, loaded.Rain[now] == 7, "the state's own zone serves")
		}
	}
}

type residual struct{ Values []float64 }

func (*residual) Error() string { return "no convergence" }

func TestErrorsThatAreRepeatedOrShare(t *testing.T) {
	errBase := errors.New("base")
	errWrapped, unlisted := fmt.Errorf("wrapped: %w", errBase), &divergence{1}
	saved := []error{errWrapped, errWrapped, errBase, unlisted, unlisted}
	var loaded []error
	require.NoError(t, transfer(t, saved, &loaded, checkpoint.Types(errWrapped, errBase)))
	assert.True(t, slices.Equal(saved[:3], loaded[:3]))
	assert.Same(t, loaded[3], loaded[4])

	loaded = []error{nil, errBase}
	require.NoError(t, transfer(t, []error{errBase, errBase}, &loaded))
	assert.Same(t, errBase, loaded[0])

	type state struct {
		Values []float64
		Err    error
	}
	values, target := []float64{1, 2}, state{make([]float64, 2), &residual{make([]float64, 2)}}
	require.NoError(t, transfer(t, state{values, &residual{values}}, &target))
	assert.Equal(t, &residual{values}, target.Err)
}

func TestAGeneratorForgetsItsLastRead(t *testing.T) {
	saved, loaded := rand.NewChaCha8([32]byte{1}), rand.NewChaCha8([32]byte{2})
	model.Must(loaded.Read(make([]byte, 3)))
	require.NoError(t, transfer(t, saved, loaded))
	assert.Equal(t, model.Must(io.ReadAll(io.LimitReader(saved, 9))), model.Must(io.ReadAll(io.LimitReader(loaded, 9))))
}
