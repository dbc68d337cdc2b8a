package main

import (
	"bytes"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/model"
)

// saveExcerpts writes a struct of two parts of one grid twice: to pooled.ckpt as
// excerpts of a pool, and to plain.ckpt as copies.
func saveExcerpts(t *testing.T) {
	grid := model.Counting[float64](strided.Right, 20, 30)
	parts := struct{ Upturned, Column *strided.View[float64] }{grid.Flip(0), grid.Slice(strided.Trim(0, 0), strided.Index(7))}
	var c container.Contents
	c.Types = []container.Type{{Kind: container.Struct, Fields: []container.Field{{Name: "Upturned", Type: 1}, {Name: "Column", Type: 1}}}, {Kind: container.View}}
	c.Values = []byte{0, 0}
	for _, v := range []*strided.View[float64]{parts.Upturned, parts.Column, grid} {
		require.NoError(t, c.Add(container.Source{Elem: mem.TypeFor[float64](), View: mem.DescOf(v), Len: v.Len()}))
	}
	c.Pools = 1
	c.Excerpts = []container.Excerpt{{Record: 0, Host: 2, First: 570, Steps: []int{-30, 1}}, {Record: 1, Host: 2, First: 7, Steps: []int{30}}}
	require.NoError(t, c.Seal())
	var file bytes.Buffer
	require.NoError(t, c.Write(&file, false, &container.Meter{}))
	require.NoError(t, os.WriteFile("pooled.ckpt", file.Bytes(), 0o600))

	parts.Upturned, parts.Column = parts.Upturned.Clone(strided.Right), parts.Column.Clone(strided.Right)
	require.NoError(t, checkpoint.Save("plain.ckpt", parts))
}

func TestExcerptsReadLikeOtherArrays(t *testing.T) {
	t.Chdir(t.TempDir())
	saveExcerpts(t)
	command(t, 0, "convert|--compress|pooled.ckpt|small.ckpt")
	for _, file := range []string{"pooled.ckpt", "small.ckpt"} {
		assert.Regexp(t, `Upturned +float64 +\[20 30\]`, command(t, 0, "ls|"+file))
		for _, arguments := range []string{"", "|--stats", "|Upturned[3:9:2, 5]", "|Upturned[1:, ::7]|--stats"} {
			assert.Equal(t, command(t, 0, "show|plain.ckpt"+arguments), command(t, 0, "show|"+file+arguments))
		}
		command(t, 0, "verify|"+file)
		command(t, 0, "diff|plain.ckpt|"+file)
		command(t, 0, "convert|-f|"+file+"|out.npy|Upturned")
		assert.Equal(t, command(t, 0, "show|plain.ckpt|Upturned"), command(t, 0, "show|out.npy"))
	}
	command(t, 0, "convert|small.ckpt|again.ckpt")
	assert.Equal(t, model.Must(os.ReadFile("pooled.ckpt")), model.Must(os.ReadFile("again.ckpt")))
}

func TestConvertKeepsTheVersion(t *testing.T) {
	old := model.Must(os.ReadFile("../../checkpoint/testdata/v1/plain.ckpt"))
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("old.ckpt", old, 0o600))
	command(t, 0, "convert|--compress|old.ckpt|new.ckpt")
	file := bytes.NewReader(model.Must(os.ReadFile("new.ckpt")))
	assert.Equal(t, 1, model.Must(container.Open(file, file.Size(), &container.Budget{Max: math.MaxInt})).Version)
}
