package npy_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/model"
	"github.com/strided/strided/npy"
)

func TestWriteToAnOpenFile(t *testing.T) {
	large := model.Counting[float64](right, 400, 500)
	views := []*strided.View[float64]{
		large,
		large.Transpose(),
		large.Flip(1),
		model.Counting[float64](right, 3, 0),
		model.Counting[float64](right),
	}
	for name, flags := range map[string]int{"overwriting": 0, "appending": os.O_APPEND} {
		t.Run(name, func(t *testing.T) {
			f, err := os.OpenFile(filepath.Join(t.TempDir(), "all.npy"), os.O_CREATE|os.O_RDWR|flags, 0o600)
			require.NoError(t, err)
			defer f.Close()
			var want []byte
			for _, v := range views {
				require.NoError(t, npy.Write(f, v))
				want = append(want, written(t, v)...)
			}
			require.True(t, slices.Equal(want, model.Must(os.ReadFile(f.Name()))), "a file gets other bytes than a buffer")

			model.Must(f.Seek(0, io.SeekStart))
			for _, v := range views {
				assert.True(t, strided.Equal(v, model.Must(npy.Read[float64](f))))
			}
			_, err = npy.Read[float64](f)
			assert.ErrorIs(t, err, io.EOF)
		})
	}
}

func TestWriteToAPipe(t *testing.T) {
	r, w, err := os.Pipe()
	require.NoError(t, err)
	defer r.Close()
	v := model.Counting[int32](left, 300, 200)
	var writer sync.WaitGroup
	writer.Go(func() {
		assert.NoError(t, npy.Write(w, v))
		assert.NoError(t, w.Close())
	})
	assert.Equal(t, written(t, v), model.Must(io.ReadAll(r)))
	writer.Wait()
}

func TestWriteToAFileThatRefuses(t *testing.T) {
	path := filepath.Join(t.TempDir(), "empty.npy")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	readOnly := model.Must(os.Open(path))
	defer readOnly.Close()
	assert.Error(t, npy.Write(readOnly, model.Counting[float64](right, 4)))
}

func TestArchiveFromManyGoroutines(t *testing.T) {
	var views []*strided.View[int32]
	var members []npy.Member
	for i := range 3 {
		views = append(views, model.Counting[int32](left, 40+i, 200))
		members = append(members, npy.Named(fmt.Sprint("v", i), views[i]))
	}
	for name, write := range map[string]func(string, ...npy.Member) error{"stored": npy.WriteArchive, "deflated": npy.WriteCompressedArchive} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "all.npz")
			require.NoError(t, write(path, members...))
			archive := model.Must(npy.OpenArchive(path))
			defer archive.Close()
			var readers sync.WaitGroup
			for reader := range 8 {
				readers.Go(func() {
					for round := range 4 {
						i := (reader + round) % len(views)
						entry := archive.Entries()[i]
						assert.Equal(t, views[i].Extents(), entry.Extents)
						entry.Extents[0] = -1 // each caller has its own
						got, err := npy.ReadView[int32](archive, entry.Name)
						assert.True(t, err == nil && strided.Equal(views[i], got), "%s: %v", entry.Name, err)
					}
				})
			}
			readers.Wait()
		})
	}
}
