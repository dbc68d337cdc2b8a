package strided_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/model"
)

func chunkLengths[T any](d *strided.Dynamic[T]) (lengths []int) {
	for chunk := range d.Chunks() {
		lengths = append(lengths, chunk.Len())
	}
	return lengths
}

func dynamicRoundTrip[T any](t require.TestingT, d *strided.Dynamic[T]) *strided.Dynamic[T] {
	data := model.Must(d.MarshalBinary())
	var written bytes.Buffer
	require.EqualValues(t, len(data), model.Must(d.WriteTo(&written)))
	require.True(t, bytes.Equal(data, written.Bytes()))
	var decoded, read strided.Dynamic[T]
	require.NoError(t, decoded.UnmarshalBinary(data))
	require.EqualValues(t, len(data), model.Must(read.ReadFrom(stream(append(data, 1)))))
	require.True(t, bytes.Equal(data, model.Must(read.MarshalBinary())))
	require.Equal(t, d.Limit(), decoded.Limit())
	require.Equal(t, chunkLengths(d), chunkLengths(&decoded))
	return &decoded
}

func TestDynamicActsAsASlice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(lo, hi int) int { return rapid.IntRange(lo, hi).Draw(t, "n") }
		d, want, places := strided.NewDynamic[int](draw(1, 9), 0), []int{}, []*int{}
		t.Repeat(map[string]func(*rapid.T){
			"append": func(t *rapid.T) {
				added := rapid.SliceOfN(rapid.Int(), 0, 20).Draw(t, "added")
				d.Append(added...)
				want = append(want, added...)
			},
			"resize": func(*rapid.T) {
				n := draw(0, 40)
				d.Resize(n)
				want = append(want, make([]int, n)...)[:n]
			},
			"set": func(*rapid.T) {
				if len(want) > 0 {
					i := draw(0, len(want)-1)
					d.Set(-i, i)
					want[i] = -i
				}
			},
			"decode": func(t *rapid.T) {
				other := strided.NewDynamic[int](draw(1, 9), 0)
				want = rapid.SliceOfN(rapid.Int(), 0, 40).Draw(t, "stored")
				other.Append(want...)
				require.NoError(t, d.UnmarshalBinary(model.Must(other.MarshalBinary())))
			},
			"": func(t *rapid.T) {
				require.True(t, slices.Equal(want, model.List(dynamicRoundTrip(t, d).Clone())))
				places = places[:min(len(places), d.Len())]
				for i, x := range want {
					if require.Equal(t, x, d.At(i)); i == len(places) {
						places = append(places, d.Ptr(i))
					}
					require.Same(t, places[i], d.Ptr(i), "elements never move")
				}
			},
		})
	})
}

func TestDynamicCases(t *testing.T) {
	d := strided.NewDynamic[string](3, 10)
	d.Append("a", "b", "c", "d", "e", "f")
	assert.Equal(t, []int{4, 2}, chunkLengths(d))
	d.Resize(2)
	d.Resize(10)
	assert.Equal(t, `["a" "b"  ""  ""  ""  ""  ""  ""  ""  ""]`, fmt.Sprintf("%q", d))
	model.PanicsWith(t, func() { d.Append("x") }, "length 11", "limit of 10")
	model.PanicsWith(t, func() { d.At(10) }, "index 10", "length 10")
	model.PanicsWith(t, func() { d.Resize(-1) }, "negative")
	model.PanicsWith(t, func() { strided.NewDynamic[int](0, 0) }, "chunk 0")

	var zero strided.Dynamic[float32]
	assert.Equal(t, zero, *dynamicRoundTrip(t, &zero))
	zero.Append(1.5)
	assert.Equal(t, "[1.5]", zero.String())

	limited := strided.NewDynamic[float64](16, 1024)
	limited.Resize(64)
	assert.Equal(t, 1024, dynamicRoundTrip(t, limited).Limit())

	long := strided.NewDynamic[int32](1000, 0)
	long.Append(model.Counting[int32](right, 700001).Row()...)
	assert.True(t, strided.Equal(long.Clone(), dynamicRoundTrip(t, long).Clone()))
}

func TestDynamicTellsDamage(t *testing.T) {
	d := strided.NewDynamic[int8](2, 7)
	d.Append(1, 2, 3)
	data := model.Must(d.MarshalBinary())
	d.Resize(1)
	for bit := range 8 * len(data) {
		damaged := bytes.Clone(data)
		damaged[bit/8] ^= 1 << (bit % 8)
		require.Error(t, d.UnmarshalBinary(damaged))
		require.ErrorIs(t, d.UnmarshalBinary(data[:bit/8]), strided.ErrTruncated)
	}
	assert.Equal(t, "[1]", d.String())
	assert.ErrorIs(t, new(strided.View[int8]).UnmarshalBinary(data), strided.ErrFormat)
}

func TestFailedReadLeavesZerosBeyondTheLength(t *testing.T) {
	long, d := strided.NewDynamic[int64](64, 0), strided.NewDynamic[int64](64, 0)
	long.Append(slices.Repeat([]int64{7}, 200000)...)
	d.Append(1)
	data := model.Must(long.MarshalBinary())
	_, err := d.ReadFrom(stream(data[:len(data)-9]))
	require.ErrorIs(t, err, strided.ErrTruncated)
	d.Resize(3)
	assert.Equal(t, []int64{0, 0}, d.Clone().Row()[1:])
}
