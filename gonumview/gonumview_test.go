package gonumview_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/strided/strided"
	"github.com/strided/strided/gonumview"
	"github.com/strided/strided/internal/model"
)

func Example() {
	v := strided.New[float64](strided.Right, 2, 2)
	v.FillFunc(func(i []int) float64 { return float64(1 + 2*i[0] + i[1]) })
	m, _ := gonumview.ToDense(v)

	var square mat.Dense
	square.Mul(m, m)
	fmt.Println(gonumview.FromDense(&square))
	// Output:
	// [[ 7 10]
	//  [15 22]]
}

func TestFromGonum(t *testing.T) {
	m := mat.NewDense(3, 4, model.Counting[float64](strided.Right, 12).Row())
	assert.Equal(t, strided.Right, gonumview.FromDense(m).Layout())
	part := m.Slice(1, 3, 2, 4)
	assert.Equal(t, []float64{6, 7, 10, 11}, model.List(model.Must(gonumview.FromMatrix(part))))
	assert.Equal(t, []float64{6, 10, 7, 11}, model.List(model.Must(gonumview.FromMatrix(part.T()))))
	assert.Equal(t, []int{1, 3}, model.Must(gonumview.FromMatrix(m.ColView(3).T())).Extents())

	gonumview.FromVecDense(m.ColView(3).(*mat.VecDense)).Fill(-1)
	assert.Equal(t, []float64{8, 9, 10, -1}, m.RawRowView(2))
	assert.Equal(t, []int{0, 0}, gonumview.FromDense(new(mat.Dense)).Extents())
	assert.Zero(t, gonumview.FromVecDense(new(mat.VecDense)).Len())
	_, err := gonumview.FromMatrix(mat.NewSymDense(2, nil))
	assert.ErrorContains(t, err, "SymDense")
}

func TestToGonum(t *testing.T) {
	right, left := model.Counting[float64](strided.Right.Padded(64), 4, 5), model.Counting[float64](strided.Left, 4, 5)
	inner := strided.Trim(1, 1)
	for _, v := range []*strided.View[float64]{
		right, left, right.Slice(inner, inner), left.Slice(inner, inner), right.Slice(strided.All.Step(2)),
		right.Slice(strided.All, strided.Range(2, 3)), right.Slice(strided.Range(1, 2), strided.All.Step(2)), right.Slice(strided.Range(3, 4)).Flip(0),
	} {
		m := model.Must(gonumview.ToMatrix(v))
		assert.Equal(t, model.List(v), mat.DenseCopyOf(m).RawMatrix().Data)
		assert.Same(t, v.Ptr(0, 0), model.Must(gonumview.FromMatrix(m)).Ptr(0, 0))
	}
	assert.Equal(t, 8, model.Must(gonumview.ToDense(right.Slice(strided.Range(1, 2)))).RawMatrix().Stride, "one row keeps its stride")
	column := model.Must(gonumview.ToVecDense(right.SliceAxis(1, strided.Index(4))))
	column.ScaleVec(2, column)
	assert.Equal(t, []float64{15, 16, 17, 18, 38}, right.Row(3))
}

func TestWhatGonumCannotDescribe(t *testing.T) {
	v := strided.New[float64](strided.Right, 4, 6).WithLabel("u")
	for _, bad := range []*strided.View[float64]{
		v.Flip(0), v.Slice(strided.All, strided.All.Step(2)), v.Slice(strided.Index(0)).Broadcast(2, 6), v.Slice(strided.Range(0, 0)), v.InsertAxis(0, 1),
	} {
		_, err := gonumview.ToMatrix(bad)
		require.ErrorContains(t, err, `cannot share view "u"`)
	}
	_, err := gonumview.ToDense(v.Transpose())
	require.ErrorContains(t, err, "contiguous")
	_, err = gonumview.ToVecDense(v.Slice(strided.Index(0)).Flip(0))
	require.ErrorContains(t, err, "positive")
	_, err = gonumview.ToVecDense(v)
	assert.ErrorContains(t, err, "rank is not 1")
}
