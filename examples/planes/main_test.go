package main

import (
	"bytes"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/npy"
)

func TestPlanes(t *testing.T) {
	bounds, dir := image.Rect(0, 0, 2, 1), t.TempDir()
	in, out := filepath.Join(dir, "in.png"), filepath.Join(dir, "out.npy")
	colour, grey := []float32{1, -1, -1, 1, 0, 0}, []float32{-1, 1, -1, 1, -1, 1}
	for picture, want := range map[draw.Image][]float32{
		image.NewRGBA(bounds): colour, image.NewRGBA64(bounds): colour, image.NewPaletted(bounds, palette.WebSafe): colour, image.NewGray(bounds): grey,
	} {
		picture.Set(0, 0, color.RGBA{R: 255, A: 255})
		picture.Set(1, 0, color.RGBA{G: 255, A: 255})
		var file bytes.Buffer
		require.NoError(t, png.Encode(&file, picture))
		require.NoError(t, os.WriteFile(in, file.Bytes(), 0o600))
		require.NoError(t, convert(in, out))
		planes, err := npy.ReadFile[float32](out)
		require.NoError(t, err)
		assert.Equal(t, []int{3, 1, 2}, planes.Extents())
		assert.InDeltaSlice(t, want, slices.Collect(planes.Values()), 1e-6, "%T", picture)
	}
}

func TestPixelsAreNotCopied(t *testing.T) {
	picture := image.NewNRGBA(image.Rect(0, 0, 4, 3))
	rgb, err := pixels(picture)
	require.NoError(t, err)
	assert.Same(t, &picture.Pix[picture.PixOffset(3, 2)+1], rgb.Ptr(2, 3, 1))
}
