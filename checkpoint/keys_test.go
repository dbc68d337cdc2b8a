package checkpoint_test

import (
	"bytes"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
)

func requireRepeatable[K comparable](t *testing.T, n int, keyOf func(i int) K) {
	t.Helper()
	up, down := map[K]int{}, map[K]int{}
	for i := range n {
		up[keyOf(i)], down[keyOf(n-1-i)] = i, n-1-i
	}
	require.True(t, bytes.Equal(encoded(t, up), encoded(t, down)), "%d keys like %v", n, keyOf(0))
	var loaded map[K]int
	require.NoError(t, transfer(t, up, &loaded))
	require.Len(t, loaded, n)
	require.True(t, bytes.Equal(encoded(t, up), encoded(t, loaded)))
}

func TestEqualMapsGiveEqualFiles(t *testing.T) {
	for _, n := range []int{100, 16385} {
		requireRepeatable(t, n, func(i int) key { return key{int8(i), fmt.Sprint(i / 256)} })
		requireRepeatable(t, n, func(i int) string { return fmt.Sprint(i, "\x00") })
		requireRepeatable(t, n, func(i int) complex64 { return complex(float32(i%7-3), float32(i/7)) })
	}
	requireRepeatable(t, 100, func(i int) *key { return &key{Name: fmt.Sprint(i)} })
}

func TestSmallMapsAreStoredByRisingKey(t *testing.T) {
	path := tempPath(t)
	require.NoError(t, checkpoint.Save(path, map[float64]map[string]int8{2: {"ab": 0, "b": 0, "a": 0}, -10: nil, -1: nil, 0.5: nil}))
	f, err := checkpoint.Open(path)
	require.NoError(t, err)
	defer f.Close()
	var names []string
	for _, entry := range f.Entries() {
		names = append(names, entry.Name)
	}
	assert.Equal(t, []string{"[-10]", "[-1]", "[0.5]", "[2].a", "[2].ab", "[2].b"}, names)
}

func TestKeysThatWouldBecomeOne(t *testing.T) {
	type cached struct {
		X    float64
		Hint int `checkpoint:"-"`
	}
	for _, others := range []int{0, 20000} {
		m := map[cached]int{{0, 1}: 1, {math.Copysign(0, -1), 2}: 2}
		for i := range others {
			m[cached{X: float64(i + 1)}] = i
		}
		_, err := checkpoint.Size(struct{ M map[cached]int }{m})
		require.ErrorIs(t, err, strided.ErrType)
		require.ErrorContains(t, err, "M: ")
	}
	var nans map[cached]int
	require.NoError(t, transfer(t, map[cached]int{{math.NaN(), 1}: 1, {math.NaN(), 2}: 2}, &nans))
	assert.Len(t, nans, 2)

	var narrow struct{ M map[struct{ I int8 }]int }
	require.ErrorContains(t, transfer(t, struct{ M map[key]int }{map[key]int{{1, "a"}: 1, {1, "b"}: 2}}, &narrow, checkpoint.AllowExtra()), "M: ")
	require.NoError(t, transfer(t, struct{ M map[key]int }{map[key]int{{1, "a"}: 1, {2, "b"}: 2}}, &narrow, checkpoint.AllowExtra()))
	assert.Len(t, narrow.M, 2)
}
