package checkpoint_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/gonumview"
	"github.com/strided/strided/internal/model"
)

func TestMatricesOfGonum(t *testing.T) {
	type state struct {
		Full *mat.Dense
		Zero mat.Dense
	}
	saved := &state{Full: mat.NewDense(1, 2, []float64{1, 2})}
	for _, loaded := range []*state{{}, {mat.NewDense(1, 2, nil), *mat.NewDense(3, 3, nil)}, {Full: mat.NewDense(4, 4, nil)}} {
		before := loaded.Full
		require.NoError(t, transfer(t, saved, loaded))
		assert.True(t, mat.Equal(saved.Full, loaded.Full) && loaded.Zero.IsEmpty())
		assert.True(t, before == nil || before == loaded.Full)
	}
}

func TestMarshallersShareMemoryAgain(t *testing.T) {
	type state struct {
		M, Corner *mat.Dense
		U         grid
	}
	build := func(x float64) *state {
		u := counting(right.Padded(64), 3, 3)
		u.Set(x, 2, 2)
		m := model.Must(gonumview.ToDense(u))
		return &state{m, m.Slice(1, 3, 1, 3).(*mat.Dense), u}
	}
	for _, loaded := range []*state{{}, build(1)} {
		require.NoError(t, transfer(t, build(7), loaded))
		loaded.M.Set(1, 1, -1)
		assert.Equal(t, []float64{-1, -1, 7}, []float64{loaded.U.At(1, 1), loaded.Corner.At(0, 0), loaded.Corner.At(1, 1)})
	}

	withoutView := build(7)
	withoutView.U = nil
	var loaded state
	require.NoError(t, transfer(t, withoutView, &loaded))
	loaded.M.Set(1, 1, -1)
	assert.InDelta(t, -1, loaded.Corner.At(0, 0), 0)

	type wrapped struct {
		W wrapper
		U grid
	}
	u := counting(right, 3)
	refused(t, &wrapped{wrapper{*counting(right, 3)}, counting(right, 3)}, &wrapped{wrapper{*u}, u}, "U and W share memory")
}

// sealed cannot be saved field by field.
type sealed struct {
	data   []byte
	notify func()
}

func (s *sealed) MarshalBinary() ([]byte, error) { return s.data, nil }

func (s *sealed) UnmarshalBinary(data []byte) error {
	if len(data) != len(s.data) || s.notify == nil {
		return errors.New("another size")
	}
	copy(s.data, data)
	return nil
}

func newSealed(text string) *sealed { return &sealed{[]byte(text), func() {}} }

func TestMarshallerThatSharesAndCannotBeOpened(t *testing.T) {
	s := newSealed("abc")
	err := sizeError(struct {
		S *sealed
		V *strided.View[byte]
	}{s, strided.Of(s.data)})
	require.ErrorContains(t, err, "S shares memory with V")
	require.ErrorContains(t, err, "S.notify: ")
	require.NoError(t, sizeError([]*sealed{s, {s.data, nil}}), "among themselves, it is their business")
}

func TestUnmarshallersThatNeedTheirConstructor(t *testing.T) {
	type state struct {
		Step     int
		First, R *sealed
		U        grid
	}
	loaded := &state{1, newSealed("ab"), newSealed("cd"), strided.Of([]float64{5})}
	alias := loaded.First.data
	refused(t, &state{2, newSealed("xy"), newSealed("longer"), strided.Of([]float64{6})}, loaded, "R: ", "another size")
	assert.Equal(t, "ab", string(alias))
	require.NoError(t, transfer(t, &state{2, newSealed("xy"), newSealed("zw"), strided.Of([]float64{6})}, loaded))
	assert.Equal(t, "xy", string(alias))
}

func sizeError(state any) error {
	_, err := checkpoint.Size(state)
	return err
}
