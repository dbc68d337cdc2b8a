package main

import (
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
)

func TestMatchesThePublishedFlowAndDrawsIt(t *testing.T) {
	*side, *pixels = 33, 40
	if testing.Short() {
		*side = 16
	}
	*picture = filepath.Join(t.TempDir(), "flow.png")
	require.NoError(t, run())

	file, err := os.Open(*picture)
	require.NoError(t, err)
	defer file.Close()
	drawn, err := png.Decode(file)
	require.NoError(t, err)
	lid, _, _, _ := drawn.At(20, 0).RGBA()
	floor, _, _, _ := drawn.At(20, 39).RGBA()
	assert.Greater(t, lid, floor, "the fast fluid at the top is redder")
}

func TestAWrongFlowIsAnError(t *testing.T) {
	c := newCavity(16)
	c.lap()
	assert.ErrorContains(t, compare(io.Discard, c.flow()), "the difference is above")

	c.F.Fill(math.NaN())
	c.lap()
	assert.False(t, c.moving())
	assert.ErrorContains(t, compare(io.Discard, c.flow()), "the difference is above")
}

func TestResumesOnTheSameBits(t *testing.T) {
	unbroken, err := solve(t.TempDir(), 16, 2)
	require.NoError(t, err)

	folder := t.TempDir()
	_, err = solve(folder, 16, 1)
	require.NoError(t, err)
	loaded, err := solve(folder, 16, 0)
	require.NoError(t, err)
	require.Equal(t, 1, loaded.Laps)
	resumed, err := solve(folder, 16, 2)
	require.NoError(t, err)
	assert.True(t, strided.Equal(unbroken.F, resumed.F))
	assert.Equal(t, unbroken.Change, resumed.Change)

	_, err = solve(folder, 17, 3)
	assert.ErrorContains(t, err, "16")
}
