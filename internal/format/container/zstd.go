package container

import (
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/format/record"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/walk"
)

// minCompressed is the smallest payload that is worth compressing.
const minCompressed = 256

var (
	encoders flat.Pool[encoder]
	decoders flat.Pool[decoder]
)

type (
	encoder struct{ *zstd.Encoder }
	decoder struct{ *zstd.Decoder }
)

func getEncoder() *encoder {
	e := encoders.Get()
	if e.Encoder == nil { // the options are valid, so there is no error
		e.Encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(flat.BlockBytes), zstd.WithEncoderCRC(false), zstd.WithAllLitEntropyCompression(true))
	}
	return e
}

func getDecoder() *decoder {
	d := decoders.Get()
	if d.Decoder == nil { // the options are valid, so there is no error
		d.Decoder, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true),
			zstd.WithDecoderMaxMemory(record.MaxElemBytes))
	}
	return d
}

// shuffleWidth returns the size of the numbers that an element is made of, or of
// a struct. Bytes of equal significance compress better side by side.
func shuffleWidth(stored *mem.Type) byte {
	switch {
	case stored.Kind == mem.Array:
		return shuffleWidth(stored.Elem)
	case stored.Kind == mem.Complex64 || stored.Kind == mem.Complex128:
		return byte(stored.Size / 2)
	case stored.Size > 255:
		return 1
	}
	return byte(stored.Size)
}

var byteType = mem.Scalar(mem.Uint8)

// transpose copies a matrix of bytes with some rows, so that they become columns.
func transpose(dst, src []byte, rows int) {
	cols := len(src) / rows
	from := mem.Desc{Origin: mem.Start(src), Elem: byteType, Rank: 2, Len: len(src), Extent: [mem.MaxRank]int{rows, cols}, Pitch: [mem.MaxRank]int{cols, 1}}
	to := from
	to.Origin, to.Pitch = mem.Start(dst[:len(src)]), [mem.MaxRank]int{1, rows}
	walk.MoveBlock(&to, &from)
}

// appendCompressed appends a block's stored bytes: its plain ones, unless it shrinks.
func appendCompressed(b, plain []byte, width int, spare *flat.Buffer) []byte {
	shuffled := plain
	if width > 1 {
		shuffled = spare.Hold(len(plain))
		transpose(shuffled, plain, len(plain)/width)
	}
	encoder := getEncoder()
	defer encoders.Put(encoder)
	start := len(b)
	b = encoder.EncodeAll(shuffled, slices.Grow(b, encoder.MaxEncodedSize(len(plain))+record.SumBytes))
	if len(b)-start >= len(plain) {
		return append(b[:start], plain...)
	}
	return b
}

// decompress fills plain from a block that shrank.
func decompress(plain, stored []byte, width int, spare *flat.Buffer) error {
	shuffled := plain
	if width > 1 {
		shuffled = spare.Hold(len(plain))
	}
	decoder := getDecoder()
	defer decoders.Put(decoder)
	out, err := decoder.DecodeAll(stored, shuffled[:0:len(plain)])
	if err != nil || len(out) != len(plain) {
		return fault.New(fault.ErrFormat, "a compressed block does not give its %d bytes (%v)", len(plain), err)
	}
	if width > 1 {
		transpose(plain, out, width)
	} else {
		copy(plain, out)
	}
	return nil
}
