package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/model"
)

func TestConvertDropsNothingUnasked(t *testing.T) {
	inFolder(t)
	require.NoError(t, checkpoint.Save("nil.ckpt", struct{ U, V *[]int }{U: &[]int{1}}))
	require.NoError(t, os.WriteFile("row.npy", inARow(t, 1, 2), 0o600))
	writeZip(t, "row.npz", "u.npy", inARow(t, 1, 2))
	writeZip(t, "text.npz", "u.npy", inARow(t, 1), []byte("\x93NUMPY\x01\x00\x37\x00{'descr': '<U1', 'fortran_order': False, 'shape': (0,)}"))
	for _, test := range []struct{ in, out, lost string }{
		{"run.ckpt", "out.npz", "Name: the target holds only arrays"},
		{"nil.ckpt", "out.npy", "V: the target holds only arrays"},
		{"row.npy", "out.ckpt", "the bytes that follow the array"},
		{"row.npz", "out.npz", "u: the bytes that follow the array"},
		{"text.npz", "out.ckpt", "U1"},
	} {
		line := "convert|" + test.in + "|" + test.out
		message := command(t, 1, line)
		assert.Contains(t, message, test.lost)
		assert.Contains(t, message, "--allow-drop")
		assert.NoFileExists(t, test.out)

		assert.Contains(t, command(t, 0, line+"|--allow-drop"), test.lost)
		require.NoError(t, os.Remove(test.out))
	}
	command(t, 0, "convert|run.ckpt|named.npz|Counts")
}

func TestConvertKnowsItsEndings(t *testing.T) {
	inFolder(t)
	for _, out := range []string{"out.h5", "out", "out.npy.gz", "npz"} {
		assert.Contains(t, command(t, 1, "convert|--force|run.ckpt|"+out), ".ckpt, .npy, .npz")
		assert.NoFileExists(t, out)
	}
	command(t, 0, "convert|run.ckpt|OUT.CKPT")
}

func TestPlotReplacesOnlyPictures(t *testing.T) {
	inFolder(t)
	data := model.Must(os.ReadFile("run.ckpt"))
	require.NoError(t, os.WriteFile("data.png", data, 0o600))
	require.NoError(t, os.Mkdir("folder.png", 0o700))
	for _, out := range []string{"data.png", "folder.png"} {
		assert.Contains(t, command(t, 1, "plot|data.png|U[0]|-o|"+out), out+" exists and is no PNG picture; --force")
	}
	assert.Equal(t, data, model.Must(os.ReadFile("data.png")))

	command(t, 0, "plot|run.ckpt|U[0]|-o|data.png|--force")
	first := model.Must(os.ReadFile("data.png"))
	command(t, 0, "plot|run.ckpt|U[1]|-o|data.png")
	assert.NotEqual(t, first, model.Must(os.ReadFile("data.png")))
}
