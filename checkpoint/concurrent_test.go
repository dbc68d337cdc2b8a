package checkpoint_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/model"
)

func TestOneFileServesManyGoroutines(t *testing.T) {
	const rows = 6
	state := struct {
		U    grid
		Rows []grid
	}{U: counting(right, rows, 50_000)}
	for i := range rows {
		state.Rows = append(state.Rows, state.U.Slice(strided.Index(i), strided.Range(0, 100)))
	}
	for _, opts := range [][]checkpoint.Option{nil, {checkpoint.Zstd()}} {
		f, _ := opened(t, state, opts...)
		var readers sync.WaitGroup
		for i := range rows {
			readers.Go(func() {
				assert.Len(t, f.Entries(), 1+rows)
				assert.NoError(t, f.Verify())
				whole := strided.New[float64](left, rows, 50_000)
				assert.NoError(t, checkpoint.ReadInto(whole, f, "U"))
				assert.True(t, strided.Equal(state.U, whole))
				for step := range rows {
					row := (i + step) % rows
					assert.True(t, strided.Equal(state.Rows[row], model.Must(checkpoint.ReadView[float64](f, fmt.Sprintf("Rows[%d]", row)))))
					assert.True(t, strided.Equal(state.Rows[row], model.Must(checkpoint.ReadView[float64](f, "U", strided.Index(row), strided.Range(0, 100)))))
				}
			})
		}
		readers.Wait()
	}
}
