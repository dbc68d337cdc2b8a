// Package gonumview turns gonum's matrices and vectors into views and back, without
// a copy: both sides share their elements.
package gonumview

import (
	"fmt"
	"unsafe"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/mem"
)

const size = 8 // of a float64

// FromDense returns a view of m, which may be a sub-matrix.
func FromDense(m *mat.Dense) *strided.View[float64] {
	raw := m.RawMatrix()
	return wrap(raw.Data, strided.Stride(raw.Stride*size, size), raw.Rows, raw.Cols)
}

// FromVecDense returns a view of rank 1 of v, which may be a column of a matrix.
func FromVecDense(v *mat.VecDense) *strided.View[float64] {
	raw := v.RawVector()
	return wrap(raw.Data, strided.Stride(raw.Inc*size), raw.N)
}

func wrap(data []float64, l strided.Layout, extents ...int) *strided.View[float64] {
	v, err := strided.Wrap(data, l, extents...)
	if err != nil { // the caller has set raw data that gonum could not use either
		panic(err)
	}
	return v.Slice() // which reports Right where that is true
}

// FromMatrix returns a view of rank 2 of a *mat.Dense or a *mat.VecDense, or of the
// transpose of one. Any other matrix is an error.
func FromMatrix(m mat.Matrix) (*strided.View[float64], error) {
	switch m := m.(type) {
	case *mat.Dense:
		return FromDense(m), nil
	case *mat.VecDense:
		return FromVecDense(m).InsertAxis(1, 1), nil
	case mat.Untransposer:
		v, err := FromMatrix(m.Untranspose())
		if err != nil {
			return nil, err
		}
		return v.Transpose(), nil
	}
	return nil, fmt.Errorf("gonumview: a %T does not store every element; use mat.DenseCopyOf", m)
}

// ToDense returns a matrix of v, which must have rank 2, elements, and contiguous
// rows that follow each other upwards in memory. For a Left view, see [ToMatrix].
func ToDense(v *strided.View[float64]) (*mat.Dense, error) {
	if err := mustHave(v, 2); err != nil {
		return nil, err
	}
	rows, cols := v.Extent(0), v.Extent(1)
	stride, ok := step(v, 0, cols)
	if !ok || cols > 1 && v.Pitches()[1] != size {
		return nil, refuse(v, "gonum needs rows that are contiguous and do not overlap, in rising order")
	}
	m := new(mat.Dense)
	m.SetRawMatrix(blas64.General{Rows: rows, Cols: cols, Stride: stride, Data: span(v)})
	return m, nil
}

// ToMatrix is [ToDense] that also accepts contiguous columns, as in a Left view, for
// which it returns the transpose of a *mat.Dense.
func ToMatrix(v *strided.View[float64]) (mat.Matrix, error) {
	m, err := ToDense(v)
	if err == nil {
		return m, nil
	}
	if m, transposedErr := ToDense(v.Transpose()); transposedErr == nil {
		return m.T(), nil
	}
	return nil, err
}

// ToVecDense returns a vector of v, which must have rank 1, elements, and a positive pitch.
func ToVecDense(v *strided.View[float64]) (*mat.VecDense, error) {
	if err := mustHave(v, 1); err != nil {
		return nil, err
	}
	inc, ok := step(v, 0, 1)
	if !ok {
		return nil, refuse(v, "gonum needs a positive whole number of elements from one to the next")
	}
	vector := new(mat.VecDense)
	vector.SetRawVector(blas64.Vector{N: v.Len(), Inc: inc, Data: span(v)})
	return vector, nil
}

func mustHave(v *strided.View[float64], rank int) error {
	switch {
	case v.Rank() != rank:
		return refuse(v, fmt.Sprintf("its rank is not %d", rank))
	case v.Len() == 0:
		return refuse(v, "it is empty")
	}
	return nil
}

func refuse(v *strided.View[float64], why string) error {
	return fmt.Errorf("gonumview: cannot share %s and pitches %v: %s", mem.DescOf(v).Describe(), v.Pitches(), why)
}

// step returns the pitch of an axis in elements, and whether that is whole and at
// least least. The pitch of an axis of extent 1 does not matter.
func step(v *strided.View[float64], axis, least int) (int, bool) {
	if pitch := v.Pitches()[axis]; pitch%size == 0 && pitch/size >= least {
		return pitch / size, true // as gonum's test for overlap needs, even of one row
	}
	return least, v.Extent(axis) == 1
}

// span returns the memory from a view's first element to its last, which is inside
// one allocation. gonum touches only the elements, not the gaps.
func span(v *strided.View[float64]) []float64 {
	return unsafe.Slice((*float64)(mem.DescOf(v).Origin), v.Span()/size)
}
