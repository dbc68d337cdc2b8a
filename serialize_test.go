package strided_test

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"testing/iotest"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/model"
)

// stream hides every method of a reader but Read.
func stream(data []byte) io.Reader { return iotest.HalfReader(bytes.NewReader(data)) }

func requireIdentical[T any](t require.TestingT, want, got *strided.View[T]) {
	require.Equal(t, want.Label(), got.Label())
	require.Equal(t, want.Layout(), got.Layout())
	require.Equal(t, want.Extents(), got.Extents())
	require.Equal(t, want.Pitches(), got.Pitches())
	require.Equal(t, model.Bytes(model.List(want)), model.Bytes(model.List(got)))
}

// roundTrip encodes and decodes in both ways, and returns the decoded view.
func roundTrip[T any](t require.TestingT, v *strided.View[T]) *strided.View[T] {
	data, err := v.AppendBinary([]byte("xyz"))
	require.NoError(t, err)
	var written bytes.Buffer
	n, err := v.WriteTo(&written)
	require.NoError(t, err)
	require.True(t, bytes.Equal(data[3:], written.Bytes()))
	require.EqualValues(t, written.Len(), n)

	var decoded, read strided.View[T]
	require.NoError(t, decoded.UnmarshalBinary(data[3:]))
	rest := stream(append(written.Bytes(), "next"...))
	m, err := read.ReadFrom(rest)
	require.NoError(t, err)
	require.Equal(t, n, m)
	require.Equal(t, "next", string(model.Must(io.ReadAll(rest))))
	requireIdentical(t, &decoded, &read)
	return &decoded
}

func testRoundTrips[T any](t *testing.T) {
	random, size := rand.New(rand.NewPCG(7, 8)), int(unsafe.Sizeof(*new(T)))
	for rank := 1; rank <= 3; rank++ {
		gaps := strided.Stride([]int{2 * size, -13 * size, 50 * size}[:rank]...)
		for _, l := range []strided.Layout{left, right, right.Padded(64), gaps} {
			v := strided.New[T](l, []int{5, 3, 2}[:rank]...).WithLabel("a \x00\xff label")
			v.FillFunc(func([]int) T { return model.Bits[T](random) })
			requireIdentical(t, v, roundTrip(t, v))
		}
	}
	d := strided.NewDynamic[T](3, 100)
	for range 10 {
		d.Append(model.Bits[T](random))
	}
	requireIdentical(t, d.Clone(), dynamicRoundTrip(t, d).Clone())
}

func testStaticAndDynamicExtents[T any](t *testing.T) {
	t.Run(fmt.Sprintf("%T", *new(T)), func(t *testing.T) {
		testRoundTrips[T](t)
		testRoundTrips[[1]T](t)
		testRoundTrips[[4]T](t)
		testRoundTrips[[9]T](t)
	})
}

// Random bits include NaNs with payloads.
func TestRoundTrips(t *testing.T) {
	testStaticAndDynamicExtents[int](t)
	testStaticAndDynamicExtents[uint](t)
	testStaticAndDynamicExtents[int32](t)
	testStaticAndDynamicExtents[int64](t)
	testStaticAndDynamicExtents[float32](t)
	testStaticAndDynamicExtents[float64](t)
	testRoundTrips[complex64](t)
	testRoundTrips[[2][3]uint16](t)
	signalling := strided.Of([]float32{math.Float32frombits(0x7f800001), math.Float32frombits(0xffc12345)})
	requireIdentical(t, signalling, roundTrip(t, signalling))
}

type mixed struct {
	OK    bool
	parts [2]particle
	_     int16
	Z     complex128
	N     int
}

func randomMixed(r *rand.Rand) mixed {
	return mixed{OK: r.IntN(2) == 0, parts: [2]particle{1: {int8(r.Int()), [3]float32{r.Float32()}, r.Float64()}}, Z: complex(r.Float64(), 1), N: int(r.Int32()) - 1<<30}
}

func checkCodec[T any](t *rapid.T, value func(*rand.Rand) T) {
	src := model.Draw(t, model.Extents(t, 500), false, value)
	data := model.Must(src.View.MarshalBinary())
	var decoded strided.View[T]
	require.NoError(t, decoded.UnmarshalBinary(data))
	model.Same(t, src.Values(), model.List(&decoded))
	require.Equal(t, src.View.Extents(), decoded.Extents())
	if distinct(src.Cells) {
		require.Equal(t, src.View.Pitches(), decoded.Pitches())
		require.Equal(t, src.View.Layout(), decoded.Layout())
	}
	dst := model.Draw(t, src.Extents, true, value)
	defer dst.Expect(t, src.Values())()
	if rapid.Bool().Draw(t, "stream") {
		model.Must(dst.View.ReadFrom(stream(data)))
	} else {
		require.NoError(t, dst.View.UnmarshalBinary(data))
	}
}

func TestCodecOnEveryLayout(t *testing.T) {
	model.Check(t, func(t *rapid.T) {
		checkCodec(t, model.Bits[float64])
		checkCodec(t, func(r *rand.Rand) bool { return r.IntN(2) == 0 })
		checkCodec(t, randomMixed)
	})
}

func TestSeveralBlocks(t *testing.T) {
	v := model.Counting[int32](right, 37, 101, 211).Slice(all, strided.Trim(1, 1), strided.Trim(2, 0)).Permute(1, 2, 0).Flip(1)
	requireIdentical(t, v, roundTrip(t, v))
	other := strided.New[int32](right, v.Extents()...)
	require.NoError(t, other.UnmarshalBinary(model.Must(v.MarshalBinary())))
	assert.True(t, strided.Equal(v, other))
}

func TestCodecCases(t *testing.T) {
	for _, l := range []strided.Layout{right, left, strided.Stride()} {
		scalar := strided.New[float64](l)
		scalar.Set(7.5)
		requireIdentical(t, scalar, roundTrip(t, scalar))
	}
	empty := strided.New[float32](left, 3, 0, 2)
	requireIdentical(t, empty, roundTrip(t, empty))
	assert.Equal(t, strided.View[int]{}, *roundTrip(t, new(strided.View[int])))

	repeated := roundTrip(t, strided.Of([]int{1, 2}).Broadcast(4, 2))
	assert.Equal(t, []int{1, 2, 1, 2, 1, 2, 1, 2}, model.List(repeated))
	assert.Equal(t, right, repeated.Layout())

	matrix := strided.New[float64](right, 1000, 200)
	assert.Equal(t, []int{8}, roundTrip(t, matrix.Slice(all, strided.Index(3))).Pitches(), "mostly gaps")
	assert.Equal(t, []int{1600}, roundTrip(t, matrix.Slice(strided.Range(0, 600), strided.Index(3))).Pitches(), "under 1 MiB")
	assert.Equal(t, []int{1600, 80}, roundTrip(t, matrix.Slice(all, all.Step(10))).Pitches(), "under 16 times")
}

func TestGapsAndPaddingAreNotWritten(t *testing.T) {
	secret := model.Bytes(slices.Repeat([]uint64{0xabababababababab}, 64))
	v := model.Must(strided.WrapBytes[particle](secret, strided.Stride(64), 4))
	for i := range 4 {
		p := v.Ptr(i)
		p.Tag, p.Position, p.Mass = 0, [3]float32{}, 0
	}
	assert.NotContains(t, string(model.Must(v.MarshalBinary())), "\xab\xab")
}

func TestDecoderRefusesOtherViews(t *testing.T) {
	data := model.Must(model.Counting[int64](right, 2, 3).MarshalBinary())
	err := new(strided.View[float64]).UnmarshalBinary(data)
	require.ErrorIs(t, err, strided.ErrType)
	assert.ErrorContains(t, err, "are int64, not float64")

	err = strided.New[int64](right, 3, 2).WithLabel("u").UnmarshalBinary(data)
	require.ErrorIs(t, err, strided.ErrExtents)
	assert.ErrorContains(t, err, `[2 3] are stored, which cannot fill view "u" with extents [3 2]`)

	_, err = strided.Of([]time.Time{{}}).MarshalBinary()
	require.ErrorIs(t, err, strided.ErrType)
	assert.ErrorContains(t, err, "time.Time")

	require.ErrorIs(t, new(strided.View[int64]).UnmarshalBinary(append(data, 0)), strided.ErrFormat)
	require.ErrorContains(t, (*strided.View[int64])(nil).UnmarshalBinary(data), "nil")
	_, err = new(strided.View[int64]).ReadFrom(stream(nil))
	assert.Equal(t, io.EOF, err)
	_, err = new(strided.View[int64]).ReadFrom(io.MultiReader(stream(data[:90]), iotest.ErrReader(os.ErrClosed)))
	assert.ErrorIs(t, err, os.ErrClosed)
}

func TestWideIntsOnNarrowMachines(t *testing.T) {
	data := model.Must(strided.Of([]int64{1, 1 << 40}).MarshalBinary())
	const atKind, intKind = 57, 14
	data[atKind] = intKind
	v := strided.Of([]int{7, 7})
	err := v.UnmarshalBinary(reseal(data))
	if unsafe.Sizeof(0) == 8 {
		require.NoError(t, err)
		return
	}
	require.ErrorContains(t, err, "1099511627776 does not fit")
	assert.Equal(t, []int{7, 7}, model.List(v))
}

func TestEveryFlipAndTruncationIsTold(t *testing.T) {
	data := model.Must(model.Counting[int16](left, 2, 3).WithLabel("u").MarshalBinary())
	decode := func(damaged []byte, class error) {
		v := strided.New[int16](right, 2, 3)
		_, streamed := new(strided.View[int16]).ReadFrom(stream(damaged))
		for _, err := range []error{v.UnmarshalBinary(damaged), streamed} {
			for _, other := range []error{strided.ErrFormat, strided.ErrChecksum, strided.ErrTruncated, strided.ErrVersion} {
				require.Equal(t, errors.Is(class, other), errors.Is(err, other), "%v", err)
			}
		}
		require.Equal(t, make([]int16, 6), model.List(v))
	}
	for bit := range 8 * len(data) {
		damaged := bytes.Clone(data)
		if damaged[bit/8] ^= 1 << (bit % 8); bit < 32 {
			decode(damaged, strided.ErrFormat)
		} else {
			decode(damaged, strided.ErrChecksum)
		}
	}
	for n := 1; n < len(data); n++ {
		decode(data[:n], strided.ErrTruncated)
	}
	data[4], data[8] = 2, ^byte(2)
	decode(data, strided.ErrVersion)

	four := model.Must(strided.New[float64](right, 4).MarshalBinary())
	err := new(strided.View[float64]).UnmarshalBinary(four[:len(four)-12])
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.Regexp(t, "promises 32 bytes.* 24 follow", err)
}

func TestBlocksOutOfPlaceAreTold(t *testing.T) {
	const header, block = 64, 1<<20 + 4
	v := model.Counting[int32](right, 3<<18)
	data := model.Must(v.MarshalBinary())
	swapped := slices.Concat(data[:header], data[header+block:][:block], data[header:][:block], data[header+2*block:])
	v.Fill(1)
	mixed := slices.Concat(data[:header+block], model.Must(v.MarshalBinary())[header+block:])
	for _, damaged := range [][]byte{swapped, mixed} {
		require.ErrorIs(t, v.UnmarshalBinary(damaged), strided.ErrChecksum)
		require.Equal(t, int32(1), strided.Max(v))
		_, err := new(strided.View[int32]).ReadFrom(stream(damaged))
		require.ErrorIs(t, err, strided.ErrChecksum)
	}
}

// reseal gives a record of at most one block the checksums that its bytes call for.
func reseal(data []byte) []byte {
	le := binary.LittleEndian
	if len(data) < 16 {
		return data
	}
	le.PutUint32(data[8:], ^le.Uint32(data[4:]))
	if size := int(le.Uint32(data[4:]) >> 8); size >= 16 && size <= len(data) {
		sum := crc32.ChecksumIEEE(data[16:size])
		if le.PutUint32(data[12:], sum); len(data) > size+4 {
			le.PutUint32(data[len(data)-4:], crc32.Update(sum+1, crc32.IEEETable, data[size:len(data)-4]))
		}
	}
	return data
}

func TestForgedHeaders(t *testing.T) {
	data := model.Must(model.Counting[float64](right, 2, 3).MarshalBinary())
	for at := 16; at < 76; at++ {
		for _, value := range []byte{0, 1, 9, 0x40, 0x7f, 0x80, 0xff} {
			forged := bytes.Clone(data)
			forged[at] = value
			reseal(forged)
			require.Less(t, model.Allocated(func() { checkDecoder(t, forged) }), uint64(12<<20), "byte %d set to %d", at, value)
		}
	}
	binary.LittleEndian.PutUint64(data[40:], 1<<61+2) // the product of the extents in bytes wraps to 48
	assert.ErrorIs(t, new(strided.View[float64]).UnmarshalBinary(reseal(data)), strided.ErrLimit)
}

// checkDecoder requires that whatever decodes survives a round trip.
func checkDecoder(t *testing.T, data []byte) {
	var v, streamed strided.View[float64]
	n, err := streamed.ReadFrom(stream(data))
	if v.UnmarshalBinary(data) != nil {
		require.True(t, err != nil || n < int64(len(data)))
		return
	}
	require.NoError(t, err)
	requireIdentical(t, &v, &streamed)
	requireIdentical(t, &v, roundTrip(t, &v))
}

func FuzzUnmarshalBinary(f *testing.F) {
	f.Add(model.Must(os.ReadFile("testdata/v1/float64.view")))
	f.Add(model.Must(os.ReadFile("testdata/v1/struct.view")))
	f.Add(model.Must(os.ReadFile("testdata/v1/int16.dynamic")))
	f.Add(model.Must(model.Counting[float64](left.Padded(32), 2, 1, 2).MarshalBinary()))
	f.Fuzz(func(t *testing.T, data []byte) {
		var d strided.Dynamic[int16]
		if d.UnmarshalBinary(data) == nil {
			dynamicRoundTrip(t, &d)
		}
		data = reseal(bytes.Clone(data))
		checkDecoder(t, data)
		var m strided.View[mixed]
		if m.UnmarshalBinary(data) == nil {
			model.Must(m.MarshalBinary())
		}
	})
}

func TestStreamingNeedsLittleMemory(t *testing.T) {
	v := strided.New[float64](right, 2048, 2050).Slice(all, strided.Trim(1, 1)).Transpose()
	data := model.Must(v.MarshalBinary())
	const slack = 6 << 20
	assert.Less(t, model.Allocated(func() { model.Must(v.WriteTo(io.Discard)) }), uint64(slack))
	assert.Less(t, model.Allocated(func() { model.Must(v.ReadFrom(stream(data))) }), uint64(slack))
	assert.Less(t, model.Allocated(func() { model.Must(new(strided.View[float64]).ReadFrom(stream(data))) }), uint64(v.Span()+slack))
}

func TestSmallViewsCodeWithoutAllocation(t *testing.T) {
	needInlining(t)
	grid, buffer := model.Counting[float64](right, 5, 5), make([]byte, 0, 256)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		message := model.Must(grid.Slice(strided.Range(0, 3), strided.Range(0, 3)).AppendBinary(buffer))
		if err := grid.Slice(strided.Range(2, 5), strided.Range(2, 5)).UnmarshalBinary(message); err != nil {
			t.Error(err)
		}
	}))
}

func TestGob(t *testing.T) {
	type state struct {
		Step    int
		U, None *strided.View[float32]
		Log     *strided.Dynamic[int]
	}
	sent := state{Step: 3, U: model.Counting[float32](left, 2, 3), Log: strided.NewDynamic[int](4, 0)}
	sent.Log.Append(1, 2)
	var wire bytes.Buffer
	require.NoError(t, gob.NewEncoder(&wire).Encode(sent))
	var received state
	require.NoError(t, gob.NewDecoder(&wire).Decode(&received))
	requireIdentical(t, sent.U, received.U)
	assert.Equal(t, "3 <nil> [1 2]", fmt.Sprint(received.Step, received.None, received.Log))
}

func TestGoldenFiles(t *testing.T) {
	floats := model.Counting[float64](strided.Stride(8, -24), 2, 3).WithLabel("golden")
	var decoded strided.View[float64]
	require.NoError(t, decoded.UnmarshalBinary(model.Golden(t, "testdata/v1/float64.view", model.Must(floats.MarshalBinary()))))
	requireIdentical(t, floats, &decoded)

	list := strided.NewDynamic[int16](2, 9)
	list.Append(-1, 2, 300)
	var grown strided.Dynamic[int16]
	require.NoError(t, grown.UnmarshalBinary(model.Golden(t, "testdata/v1/int16.dynamic", model.Must(list.MarshalBinary()))))
	assert.Equal(t, "[ -1   2 300] 9", fmt.Sprint(&grown, grown.Limit()))

	// The size and the pitches of these elements differ between machines.
	structs := strided.Of([]mixed{{OK: true, parts: [2]particle{{-1, [3]float32{1, 2, 3}, 4}}, Z: 5 + 6i, N: -7}, {N: 8}})
	var read strided.View[mixed]
	require.NoError(t, read.UnmarshalBinary(model.Must(os.ReadFile("testdata/v1/struct.view"))))
	assert.True(t, strided.Equal(structs, &read))
}
